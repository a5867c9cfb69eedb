#!/usr/bin/env python3
"""Compares the shell parser with `bash -n`, which runs nothing: check_syntax.py HOOKGATE COMMANDS.jsonl"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def agrees(hookgate: Path, command: str, home: str) -> bool:
    bash = subprocess.run(["bash", "-n"], input=command.encode(), capture_output=True, check=False)
    explain = [str(hookgate), "explain", "--json", "--", command]
    ours = subprocess.run(explain, cwd=home, env={"HOME": home}, capture_output=True, check=False)
    is_rejected = any(note.startswith("syntax error") for note in json.loads(ours.stdout)["notes"])
    return is_rejected == (bash.returncode != 0)


def main(hookgate: Path, cases: Path) -> int:
    commands: list[str] = [json.loads(line)["command"] for line in cases.read_text().split("\n") if line]
    with tempfile.TemporaryDirectory() as home:
        disputed = [command for command in commands if not agrees(hookgate, command, home)]
    for command in disputed:
        print(f"disputed: {command[:300]!r}")
    print(f"{len(commands) - len(disputed)} of {len(commands)} commands agree")
    return 1 if disputed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
