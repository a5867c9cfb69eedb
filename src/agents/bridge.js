// Written by `hookgate install`. It hands each tool call to hookgate, and lets the call run if hookgate cannot.
import { spawnSync } from "node:child_process";

function ask(event, fields) {
  const input = JSON.stringify({ hook_event_name: event, ...fields });
  const options = { input, encoding: "utf8", timeout: 10000, maxBuffer: Infinity };
  const run = spawnSync(@PROGRAM@, ["hook", "--agent", @AGENT@], options);
  const answer = run.status === 0 && run.stdout ? JSON.parse(run.stdout) : {};
  return {
    refusal: run.status === 2 ? run.stderr : answer.errorMessage,
    notice: answer.hookSpecificOutput?.additionalContext ?? answer.contextModification,
    masked: (answer.hookSpecificOutput ?? answer).updatedToolOutput,
  };
}

