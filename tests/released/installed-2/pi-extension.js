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

// pi's events.
const TOOL_PREFIX = "mcp__rememo__"

export default (pi) => {
  let brief = ""
  let input // The latest prompt, before pi expanded it.
  let ui
  const rememo = connect("pi", (message, level) => ui.notify(message, level))

  const hook = (name, ctx, fields = {}) => {
    ui = ctx.ui
    const session = { session_id: ctx.sessionManager.getSessionId(), transcript_path: ctx.sessionManager.getSessionFile() }
    return rememo.ask({ hook_event_name: name, cwd: ctx.cwd, ...session, ...fields })
  }

  const hidden = (content) => ({ customType: "rememo", content, display: false })

  pi.on("session_start", async ({ reason }, ctx) => {
    const goesOn = ctx.sessionManager.getEntries().some((entry) => entry.type === "message")
    const source = reason === "fork" ? "fork" : goesOn ? "attach" : reason === "new" ? "clear" : "startup"
    brief = await hook("SessionStart", ctx, { source })
  })

  // The brief leads each request and is never stored, so no summary copies it.
  pi.on("context", ({ messages }) => {
    if (brief) return { messages: [{ role: "custom", timestamp: 0, ...hidden(brief) }, ...messages] }
  })

  pi.on("input", (event) => {
    input = event
  })

  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    if (prompt === undefined) return // Another extension's message began this run.
    const typed = input?.source === "extension" ? "" : (input?.text ?? prompt)
    // pi stores a template's text as the user's own. This tells the transcript's reader otherwise.
    if (typed !== prompt) pi.appendEntry("rememo-typed", { text: typed })
    const context = typed && (await hook("UserPromptSubmit", ctx, { prompt: typed }))
    if (context) return { message: hidden(context) }
  })

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    if (toolName.startsWith(TOOL_PREFIX)) await hook("PreToolUse", ctx, { tool_name: toolName, tool_input: input })
  })

  pi.on("tool_result", async ({ toolName, input, content, isError, parentToolCallId }, ctx) => {
    if (parentToolCallId) return // This result goes to a script, not to the model.
    const output = input?.command ? content.map((part) => part.text ?? "").join("\n") : ""
    const call = { tool_name: toolName, tool_input: input, tool_response: output, exit_code: Number(isError) }
    const text = await hook("PostToolUse", ctx, call)
    if (text) return { content: [...content, { type: "text", text }] }
  })

  pi.on("agent_settled", async (_, ctx) => {
    await hook("Stop", ctx)
  })

  pi.on("session_before_compact", async ({ customInstructions }, ctx) => {
    await hook("PreCompact", ctx, { custom_instructions: customInstructions })
  })

  pi.on("session_compact", async (_, ctx) => {
    brief = await hook("SessionStart", ctx, { source: "compact" })
  })

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason !== "reload") await hook("SessionEnd", ctx)
    await rememo.close()
  })
}
