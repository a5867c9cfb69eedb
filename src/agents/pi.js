export default (pi) => {
  const session = (context) => ({ cwd: context.cwd, session_id: context.sessionManager.getSessionId() });
  const call = (event, context) => ({
    ...session(context),
    tool_use_id: event.toolCallId,
    tool_name: event.toolName,
    tool_input: event.input,
  });
  pi.on("before_agent_start", async (event, context) => void ask("UserPromptSubmit", { ...session(context), prompt: event.prompt }));
  pi.on("tool_call", async (event, context) => {
    const { refusal } = ask("PreToolUse", call(event, context));
    if (refusal) return { block: true, reason: refusal };
  });
  pi.on("tool_result", async (event, context) => {
    const { content, details, structuredContent } = event;
    const own = { content, details, structuredContent };
    const { notice, masked: result = own } = ask("PostToolUse", { ...call(event, context), tool_response: own });
    if (notice) return { ...result, content: [...result.content, { type: "text", text: notice }] };
  });
};
