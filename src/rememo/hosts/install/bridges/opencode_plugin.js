// OpenCode's events. Versions 1 and 2 load this same file, and each has its own plugin interface.
import { readdirSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, join } from "node:path"

const SHORTEST_TEMPLATE = 20 // characters; a user may well type a shorter one themselves

// What both versions tell rememo. `parentOf(id)` resolves to the session that started a subagent.
const trackSessions = (directory, parentOf, tell) => {
  const sessions = new Map()
  const rememo = connect("opencode", tell)
  const send = (name, { id, owner }, fields = {}) =>
    rememo.ask({ hook_event_name: name, session_id: owner, agent_id: id === owner ? "" : id, cwd: directory, ...fields })

  const open = async (id) => {
    const parent = await parentOf(id).catch(() => undefined)
    const session = { id, owner: parent ? (await find(parent)).owner : id }
    // The system prompt is not stored, so a resumed session needs the whole brief too.
    const { context } = await (parent ? send("SubagentStart", session) : send("SessionStart", session, { source: "attach" }))
    return Object.assign(session, { brief: context, isMain: !parent })
  }

  const find = (id) => {
    if (!sessions.has(id)) sessions.set(id, open(id))
    return sessions.get(id)
  }

  const findBriefed = async (id) => {
    const session = await find(id)
    if (session.hasLostContext && session.isMain) {
      session.hasLostContext = false
      session.brief = (await send("SessionStart", session, { source: "compact" })).context
    }
    return session
  }

  return {
    find,
    has: (id) => sessions.has(id),
    brief: async (id) => (await findBriefed(id)).brief,

    recall: async (id, prompt) => {
      const session = await findBriefed(id)
      session.wasSentBack = false
      return session.isMain && prompt ? (await send("UserPromptSubmit", session, { prompt })).context : ""
    },

    // After a compaction or an undo, the model no longer has what was recalled.
    loseContext: async (id) => Object.assign(await find(id), { hasLostContext: true }),

    beforeCompaction: async (id) => (await send("PreCompact", await find(id))).context,

    // OpenCode gives the model an error's message as the call's result.
    beforeTool: async (id, tool_name, tool_input) => {
      const { reason } = await send("PreToolUse", await find(id), { tool_name, tool_input })
      if (reason) throw new Error(reason)
    },

    afterTool: async (id, tool_name, tool_input, output, exit_code) => {
      const outcome = tool_input?.command ? { tool_response: output, exit_code } : {}
      return (await send("PostToolUse", await find(id), { tool_name, tool_input, ...outcome })).context
    },

    // Resolves to the reason why the agent should go on, if there is one.
    endTurn: async (id, { isFinal = false } = {}) => {
      const session = await find(id)
      const { reason } = await send("Stop", session, { stop_hook_active: isFinal || Boolean(session.wasSentBack) })
      if (reason) session.wasSentBack = true
      return reason
    },

    close: async () => {
      for (const session of sessions.values()) await send("SessionEnd", await session)
      await rememo.close()
    },
  }
}

const version1 = async ({ directory, client }) => {
  const parentOf = async (id) => (await client.session.get({ path: { id } })).data?.parentID
  const sessions = trackSessions(directory, parentOf, (message, variant) => client.tui.showToast({ body: { message, variant } }))
  const turnEnds = new Set()

  const endTurn = async (id) => {
    const { hasFailed, settings } = await sessions.find(id)
    const text = await sessions.endTurn(id, { isFinal: Boolean(hasFailed) })
    const body = { ...settings, parts: [{ type: "text", text, synthetic: true }] }
    if (text) await client.session.prompt({ path: { id }, body }).catch(() => {})
  }

  return {
    // OpenCode stores a command's template as the user's words. This marks what they typed.
    "command.execute.before": async ({ command, arguments: given }, { parts }) => {
      const template = parts.find((part) => part.type === "text")
      if (template) template.metadata = { ...template.metadata, rememoTyped: `/${command} ${given}`.trim() }
    },

    "chat.message": async ({ sessionID, variant }, { message, parts }) => {
      const settings = { agent: message.agent, model: message.model, variant }
      Object.assign(await sessions.find(sessionID), { hasFailed: false, settings })
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (parts.every((part) => part.synthetic)) return
      const text = await sessions.recall(sessionID, typed.map((part) => part.metadata?.rememoTyped ?? part.text).join("\n"))
      const id = `${parts.at(-1).id ?? `prt_${message.id}`}r` // Parts are ordered by id.
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID || system[0]?.startsWith("You are a title generator")) return
      const session = await sessions.find(sessionID)
      if (session.isCompacting) {
        session.isCompacting = false // This request writes the summary, which should not copy the brief.
        return void (await sessions.loseContext(sessionID))
      }
      // Each element becomes a message, and some model servers refuse a second system message.
      const brief = await sessions.brief(sessionID)
      if (brief) system.push([system.pop(), brief].filter(Boolean).join("\n\n"))
    },

    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      Object.assign(await sessions.find(sessionID), { isCompacting: true })
      const text = await sessions.beforeCompaction(sessionID)
      if (text) context.push(text)
    },

    "tool.execute.before": ({ tool, sessionID }, { args }) => sessions.beforeTool(sessionID, tool, args),

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (typeof result?.output !== "string") return // The result of an MCP tool.
      const text = await sessions.afterTool(sessionID, tool, args, result.output, result.metadata?.exit)
      if (text) result.output += `\n\n${text}`
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessions.has(sessionID)) env.OPENCODE_SESSION_ID = (await sessions.find(sessionID)).owner
    },

    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID
      if (!sessions.has(id)) return
      if (type === "message.removed") await sessions.loseContext(id)
      if (type === "session.error") Object.assign(await sessions.find(id), { hasFailed: true }) // or was interrupted
      if (type === "session.idle") {
        const ending = endTurn(id).finally(() => turnEnds.delete(ending))
        turnEnds.add(ending)
      }
    },

    dispose: async () => {
      while (turnEnds.size) await Promise.allSettled(turnEnds) // `opencode run` exits at the first idle.
      await sessions.close()
    },
  }
}

// The name and the template of each command that is defined here or in the user's settings.
function* commandTemplates(directory) {
  const folders = [join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode")]
  for (let at = directory; at !== dirname(at); at = dirname(at)) folders.push(join(at, ".opencode"))
  const places = [...folders, ...folders.slice(1).map((folder) => dirname(folder))]
  for (const file of places.flatMap((place) => [join(place, "opencode.json"), join(place, "opencode.jsonc")])) {
    try {
      const { command, commands } = (globalThis.Bun?.JSONC ?? JSON).parse(readFileSync(file, "utf8"))
      for (const [name, { template }] of Object.entries({ ...command, ...commands })) yield [name, template.trim()]
    } catch {}
  }
  for (const folder of folders.flatMap((settings) => [join(settings, "command"), join(settings, "commands")])) {
    try {
      for (const file of readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".md"))) {
        yield [file.slice(0, -3), readFileSync(join(folder, file), "utf8").replace(/^---\r?\n.*?\n---/s, "").trim()]
      }
    } catch {} // Most of these folders do not exist.
  }
}

// Version 2 gives a plugin only a command's filled-in template. This finds the `/name arguments` behind it.
const commandBehind = (text, directory) => {
  const inPattern = (piece, place) =>
    place % 2 === 0 ? piece.trim().replace(/[^\w\s]/g, "\\$&") : piece.startsWith("$") ? "(.*?)" : ".*?"
  for (const [name, template] of commandTemplates(directory)) {
    const pieces = template.split(/(\$ARGUMENTS|\$\d+|!`[^`]+`)/) // Words and placeholders take turns.
    const words = pieces.filter((piece, place) => place % 2 === 0 && piece.trim())
    if (words.join("").length < SHORTEST_TEMPLATE || !words.every((piece) => text.includes(piece.trim()))) continue
    const appended = /\$(ARGUMENTS|\d)/.test(template) ? "" : "(.*)"
    const given = text.trim().match(new RegExp(`^${pieces.map(inPattern).join("")}${appended}$`, "s"))?.slice(1)
    if (given) return [`/${name}`, ...new Set(given.map((part) => part.trim()).filter(Boolean))].join(" ")
  }
}

const version2 = async ({ location, session, tool, event }) => {
  const parentOf = async (sessionID) => (await session.get({ sessionID })).parentID
  // Its server has no toasts, but the terminal shows a message's description.
  const tell = (text, level, sessionID) =>
    level === "warning" && session.synthetic({ sessionID, text, description: text, resume: false })
  const sessions = trackSessions(location.directory, parentOf, tell)
  const textPart = (text) => ({ type: "text", text })

  // Recall is kept in the prompt's metadata, so that it is not shown as the user's words.
  await session.hook("prompt", async (given) => {
    const rememoTyped = commandBehind(given.prompt.text, location.directory)
    const rememo = await sessions.recall(given.sessionID, rememoTyped ?? given.prompt.text)
    if (rememo) given.metadata = { ...given.metadata, rememo }
    if (rememoTyped) given.metadata = { ...given.metadata, rememoTyped }
  })

  await session.hook("context", async (request) => {
    const brief = await sessions.brief(request.sessionID)
    if (brief) request.system.push(textPart(brief))
    request.messages = request.messages.map((message) =>
      message.metadata?.rememo ? { ...message, content: [...message.content, textPart(message.metadata.rememo)] } : message,
    )
  })

  await session.hook("compaction", async ({ sessionID, system }) => {
    const text = await sessions.beforeCompaction(sessionID)
    if (text) system.push(textPart(text))
    await sessions.loseContext(sessionID)
  })

  await tool.hook("execute.before", (call) => sessions.beforeTool(call.sessionID, call.tool, call.input))

  await tool.hook("execute.after", async (call) => {
    const { content, metadata } = call.result ?? {}
    if (!Array.isArray(content)) return
    const output = content.map((part) => part.text ?? "").join("\n")
    const text = await sessions.afterTool(call.sessionID, call.tool, call.input, output, metadata?.exit)
    if (text) call.result = { ...call.result, content: [...content, textPart(text)] }
  })

  await session.hook("experimental.idle", async ({ sessionID }) => {
    const text = await sessions.endTurn(sessionID)
    if (text) await session.synthetic({ sessionID, text })
  })

  const watchEvents = async () => {
    for await (const { type, data } of event.subscribe()) {
      if (!sessions.has(data?.sessionID)) continue
      if (type === "session.revert.committed") await sessions.loseContext(data.sessionID)
      if (/^session\.execution\.(failed|interrupted)$/.test(type)) await sessions.endTurn(data.sessionID, { isFinal: true })
    }
  }
  watchEvents().catch(() => {})

  return sessions.close
}

export default { id: "rememo", server: version1, setup: version2 }
