// pi's events.
export default (pi) => {
  let brief = ""
  let input // The latest prompt, before pi expanded it.
  let ui
  let wasSentBack = false
  const rememo = connect("pi", (message, level) => ui.notify(message, level))

  const hook = (name, ctx, fields = {}) => {
    ui = ctx.ui
    const session = { session_id: ctx.sessionManager.getSessionId(), transcript_path: ctx.sessionManager.getSessionFile() }
    return rememo.ask({ hook_event_name: name, cwd: ctx.cwd, ...session, ...fields })
  }

  const hidden = (content) => ({ customType: "rememo", content, display: false })

  const start = async (ctx, source) => {
    brief = (await hook("SessionStart", ctx, { source })).context
  }

  pi.on("session_start", async ({ reason }, ctx) => {
    const goesOn = ctx.sessionManager.getEntries().some((entry) => entry.type === "message")
    await start(ctx, reason === "fork" ? "fork" : goesOn ? "attach" : reason === "new" ? "clear" : "startup")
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
    const context = typed && (await hook("UserPromptSubmit", ctx, { prompt: typed })).context
    if (context) return { message: hidden(context) }
  })

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    const { reason } = await hook("PreToolUse", ctx, { tool_name: toolName, tool_input: input })
    if (reason) return { block: true, reason }
  })

  pi.on("tool_result", async ({ toolName, input, content, isError, parentToolCallId }, ctx) => {
    if (parentToolCallId) return // This result goes to a script, not to the model.
    const output = input?.command ? content.map((part) => part.text ?? "").join("\n") : ""
    const call = { tool_name: toolName, tool_input: input, tool_response: output, exit_code: Number(isError) }
    const { context: text } = await hook("PostToolUse", ctx, call)
    if (text) return { content: [...content, { type: "text", text }] }
  })

  pi.on("agent_before_settle", async ({ entries, outcome }, ctx) => {
    if (wasSentBack || outcome !== "completed") return
    const { reason } = await hook("Stop", ctx, { stop_hook_active: false })
    wasSentBack = Boolean(reason)
    if (reason) return { entries: [...entries, { type: "custom_message", ...hidden(reason) }], continue: true }
  })

  // This one also comes after an interruption, and nothing can follow it.
  pi.on("agent_settled", async (_, ctx) => {
    wasSentBack = false
    await hook("Stop", ctx, { stop_hook_active: true })
  })

  pi.on("session_before_compact", async ({ customInstructions }, ctx) => {
    await hook("PreCompact", ctx, { custom_instructions: customInstructions })
  })

  pi.on("session_compact", (_, ctx) => start(ctx, "compact"))

  pi.on("session_tree", (_, ctx) => {
    pi.appendEntry("rememo-moved") // A move in the tree reaches the file only with the next entry.
    return start(ctx, "compact")
  })

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason !== "reload") await hook("SessionEnd", ctx)
    await rememo.close()
  })
}
