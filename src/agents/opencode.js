export const Hookgate = async ({ directory }) => {
  const session = (input) => ({ cwd: directory, session_id: input.sessionID });
  const call = (input, args) => ({ ...session(input), tool_use_id: input.callID, tool_name: input.tool, tool_input: args });
  return {
    "chat.message": async (input, output) => void ask("UserPromptSubmit", { ...session(input), prompt: output?.parts }),
    "tool.execute.before": async (input, output) => {
      const { refusal } = ask("PreToolUse", call(input, output.args));
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": async (input, output) => {
      const ended = { ...call(input, input.args ?? { command: "" }), tool_response: output };
      const { notice, masked } = ask("PostToolUse", ended);
      if (!notice || !output) return;
      Object.assign(output, masked);
      // The result of an MCP tool has parts in place of one text.
      if (Array.isArray(output.content)) output.content.push({ type: "text", text: notice });
      else output.output += `\n${notice}`;
    },
  };
};
