// Written by `hookgate install`. It hands each tool call to hookgate, and lets the call run if hookgate cannot.
import { spawnSync } from "node:child_process";

function ask(event, fields) {
  const input = JSON.stringify({ hook_event_name: event, ...fields });
  const run = spawnSync(@PROGRAM@, ["hook", "--agent", @AGENT@], { input, encoding: "utf8", timeout: 10000 });
  const answer = run.status === 0 && run.stdout ? JSON.parse(run.stdout) : {};
  return {
    refusal: run.status === 2 ? run.stderr : answer.errorMessage,
    notice: answer.hookSpecificOutput?.additionalContext ?? answer.contextModification,
  };
}

