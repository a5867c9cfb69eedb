#!/usr/bin/env python3
"""Checks that a release's flags still exist and its files still open: check_released.py HOOKGATE RELEASE_DIR

RELEASE_DIR holds `flags.txt`; `home`, a home directory as that release left it at /home/dev; and `restored.json`, with
the files that each snapshot there must bring back.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

LOG_KEYS = {"version", "time", "outcome", "rule", "reason", "call", "code", "cwd", "session"}
EXPLAIN_KEYS = {"verdict", "runs", "effects", "findings", "notes"}


def run(hookgate: str, home: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    command = [hookgate, *arguments]
    return subprocess.run(command, cwd=home / "work/app", env=environment, capture_output=True, text=True, check=False)


def missing_flags(hookgate: str, home: Path, listing: str) -> Iterator[str]:
    for line in listing.splitlines():
        command, flags = line.split(":")
        shown = run(hookgate, home, *command.split(), "--help")
        if shown.returncode != 0:
            yield f"`{command}` is gone"
        yield from (f"`{command} {flag}` is gone" for flag in flags.split() if flag not in shown.stdout)


def unreadable_files(hookgate: str, home: Path) -> Iterator[str]:
    if run(hookgate, home, "policy", "check").returncode != 0:
        yield "the policy does not open"
    stored = (home / ".local/state/hookgate/log.jsonl").read_text().splitlines()
    records = [json.loads(line) for line in run(hookgate, home, "log", "--json").stdout.splitlines()]
    if records != [json.loads(line) for line in stored] or any(LOG_KEYS - set(record) for record in records):
        yield "the log does not open whole"
    if run(hookgate, home, "plan", "show", "--file", str(home / "plan.json")).returncode != 0:
        yield "the plan does not open"
    explained = run(hookgate, home, "explain", "--json", "rm -rf ~")
    if explained.returncode != 2 or EXPLAIN_KEYS - set(json.loads(explained.stdout)):
        yield "`explain --json` has changed"


def unrestored_files(hookgate: str, home: Path, snapshots: dict[str, dict[str, str]]) -> Iterator[str]:
    stored = {manifest.parent.name for manifest in home.glob(".local/state/hookgate/snapshots/*/manifest.json")}
    if not snapshots or stored != set(snapshots):
        yield "restored.json does not list the stored snapshots"
    for snapshot, files in snapshots.items():
        undone = run(hookgate, home, "undo", snapshot, "--force")
        if undone.returncode != 0:
            yield f"`undo {snapshot}` fails: {undone.stderr.strip()}"
        for name, content in files.items():
            if not (home / name).is_file() or (home / name).read_text() != content:
                yield f"{name} is not restored from {snapshot}"


def main(hookgate: str, release: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve() / "home"
        shutil.copytree(release / "home", home, copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(home):
            os.chmod(folder, 0o700)
        for manifest in home.rglob("manifest.json"):
            manifest.write_text(manifest.read_text().replace("/home/dev", str(home)))
        faults = [
            *missing_flags(hookgate, home, (release / "flags.txt").read_text()),
            *unreadable_files(hookgate, home),
            *unrestored_files(hookgate, home, json.loads((release / "restored.json").read_text())),
        ]
    print("\n".join(faults) or f"everything from {release.name} still works")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2])))
