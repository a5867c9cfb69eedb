let workspace = process.cwd();
const fields = (hookName, { snapshot, toolCall, input }) => ({
  hookName,
  taskId: snapshot.conversationId,
  workspaceRoots: [workspace],
  tool_call: toolCall && { id: toolCall.toolCallId, name: toolCall.toolName, input },
});

export default {
  name: "hookgate",
  manifest: { capabilities: ["hooks"] },
  setup(_api, context) {
    workspace = context?.workspaceInfo?.rootPath ?? workspace;
  },
  hooks: {
    beforeRun: async (context) => {
      const prompt = context.snapshot.messages?.findLast(({ role }) => role === "user")?.content;
      ask("UserPromptSubmit", { ...fields("UserPromptSubmit", context), userPromptSubmit: { prompt } });
    },
    beforeTool: async (context) => {
      const { refusal } = ask("PreToolUse", fields("PreToolUse", context));
      if (refusal) return { skip: true, reason: refusal };
    },
    afterTool: async (context) => {
      const ended = { ...fields("PostToolUse", context), tool_response: context.result?.output };
      const { notice, masked } = ask("PostToolUse", ended);
      if (notice) return { appendContext: notice, result: masked && { ...context.result, output: masked } };
    },
  },
};
