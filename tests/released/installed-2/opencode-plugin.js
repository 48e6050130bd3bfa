// Written by `rememo install`, which replaces it. `rememo uninstall` removes it.
// It only passes the host's events on to `rememo hook`.
import { spawn } from "node:child_process"
import { createInterface } from "node:readline"

const LAUNCHER = ["@PYTHON@", "-P", "-m", "rememo"]
const HOOK_MILLISECONDS = 10_000

// Keeps one `rememo hook HOST --lines`, which answers each line with a line.
// `tell(message, level)` shows the user a message; `level` is "info" or "warning".
const connect = (host, tell) => {
  let child
  let queue = Promise.resolve()

  const start = () => {
    const [program, ...args] = LAUNCHER
    const options = { stdio: ["pipe", "pipe", "ignore"], windowsHide: true }
    const process = spawn(program, [...args, "hook", host, "--lines"], options)
    const started = { process, answer: () => {} }
    started.end = () => {
      if (child === started) child = undefined // The next event starts another.
      process.kill()
      started.answer("")
    }
    process.on("error", started.end).on("close", started.end)
    process.stdin.on("error", started.end)
    createInterface({ input: process.stdout }).on("line", (line) => started.answer(line))
    // An idle child must not keep the host running. It ends when its stdin closes.
    for (const handle of [process, process.stdin, process.stdout]) handle.unref?.()
    return started
  }

  const exchange = async (payload) => {
    const current = (child ??= start())
    const timer = setTimeout(current.end, HOOK_MILLISECONDS)
    const line = await new Promise((resolve) => {
      current.answer = resolve
      current.process.stdin.write(`${JSON.stringify(payload)}\n`)
    })
    clearTimeout(timer)
    const { systemMessage, recalled, hookSpecificOutput } = JSON.parse(line || "{}")
    if (systemMessage) show(systemMessage, "warning")
    if (recalled) show(recalled, "info")
    return hookSpecificOutput?.additionalContext ?? ""
  }

  const show = (...message) => (async () => tell(...message))().catch(() => {})

  return {
    // Resolves to the context for the model, and never rejects.
    ask: (payload) => (queue = queue.then(() => exchange(payload)).catch(() => "")),
    close: () => queue.then(() => child?.end()),
  }
}

// OpenCode's events.
const TOOL_PREFIX = "rememo_"

export const Rememo = async ({ directory, client }) => {
  const sessions = new Map()
  const rememo = connect("opencode", (message, variant) => client.tui.showToast({ body: { message, variant } }))
  const hook = (name, id, fields = {}) => rememo.ask({ hook_event_name: name, session_id: id, cwd: directory, ...fields })

  const open = async (id) => {
    const found = await client.session.get({ path: { id } }).catch(() => undefined)
    const parent = found?.data?.parentID
    if (parent) {
      const { owner } = await session(parent)
      return { owner, brief: await hook("SubagentStart", owner, { agent_id: id }) }
    }
    // The system prompt is not stored, so a resumed session needs the whole brief too.
    return { owner: id, brief: await hook("SessionStart", id, { source: "attach" }) }
  }

  const session = (id) => {
    if (!sessions.has(id)) sessions.set(id, open(id))
    return sessions.get(id)
  }

  const isMain = async (id) => (await session(id)).owner === id

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (!(await isMain(sessionID))) return
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const text = await hook("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n") })
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}r` // Parts are ordered by id.
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID || system[0]?.startsWith("You are a title generator")) return
      const state = await session(sessionID)
      if (state.compaction === "next") {
        state.compaction = "done" // This request writes the summary, which should not copy the brief.
        return
      }
      if (state.compaction === "done") {
        state.compaction = undefined
        state.brief = await hook("SessionStart", sessionID, { source: "compact" })
      }
      if (state.brief) system.push(state.brief)
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      if (!(await isMain(sessionID))) return
      Object.assign(await session(sessionID), { compaction: "next" })
      await hook("PreCompact", sessionID)
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!tool.startsWith(TOOL_PREFIX)) return
      await hook("PreToolUse", (await session(sessionID)).owner, { tool_name: tool, tool_input: args })
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (typeof result?.output !== "string") return // The result of an MCP tool.
      const { owner } = await session(sessionID)
      const command = tool === "bash" ? { tool_response: result.output, exit_code: result.metadata?.exit } : {}
      const agent_id = owner === sessionID ? "" : sessionID
      const text = await hook("PostToolUse", owner, { agent_id, tool_name: tool, tool_input: args, ...command })
      if (text) result.output += `\n\n${text}`
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessions.has(sessionID)) env.OPENCODE_SESSION_ID = (await session(sessionID)).owner
    },

    event: async ({ event }) => {
      const id = event.properties?.sessionID
      if (event.type === "session.idle" && sessions.has(id) && (await isMain(id))) await hook("Stop", id)
    },

    dispose: async () => {
      for (const id of sessions.keys()) if (await isMain(id)) await hook("SessionEnd", id)
      await rememo.close()
    },
  }
}
