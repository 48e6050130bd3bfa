// Written by `rememo install`, which replaces it. `rememo uninstall` removes it.
// It only passes the host's events on to `rememo hook`.
import { spawn } from "node:child_process"
import { createInterface } from "node:readline"

const LAUNCHER = ["rememo"]
const HOOK_MILLISECONDS = 10_000
const NO_ANSWER = { context: "", reason: "" }

// Keeps one `rememo hook HOST --lines`, which answers each line with a line.
// `tell(message, level, session)` shows the user a message; `level` is "info" or "warning".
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
    const { systemMessage, recalled, hookSpecificOutput, reason = "" } = JSON.parse(line || "{}")
    if (systemMessage) show(systemMessage, "warning", payload.session_id)
    if (recalled) show(recalled, "info")
    return { context: hookSpecificOutput?.additionalContext ?? "", reason }
  }

  const show = (...message) => (async () => tell(...message))().catch(() => {})

  return {
    // Resolves to `context` for the model, or a `reason` to send its work back. It never rejects.
    ask: (payload) => (queue = queue.then(() => exchange(payload)).catch(() => NO_ANSWER)),
    close: () => queue.then(() => child?.end()),
  }
}
