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
      const { notice } = ask("PostToolUse", call(input, input.args ?? { command: "" }));
      if (notice) output.output += `\n${notice}`;
    },
  };
};
