#!/usr/bin/env python3
"""Compares each spec's flags with what the installed program's own help says.

check_specs.py                 checks every spec that has a `help` key and whose program is on the PATH
check_specs.py PROGRAM ARG…    prints the flags that this help command lists, as a spec would
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

KINDS = ("switches", "values", "glued", "pairs")
SPELLING = re.compile(r"(--?(?:\[no-\])?[\w?#.][\w.-]*)(.*)")
PLACEHOLDER = re.compile(r" \[\(|[=<{\"']| [<{\"']| (?!\[)[^ ]+$| [A-Z][A-Z_]+\b| \[?[A-Z_]{2,}\b\]?=")
# kubectl shows a default after each flag, and these are those of flags that need no value.
OPTIONAL_DEFAULTS = re.compile(r"=(true|false|'(none|strict|background|unchanged)'):$")


def help_text(command: list[str]) -> str:
    with tempfile.TemporaryDirectory() as home:
        environment = {"PATH": os.environ["PATH"], "HOME": home, "LC_ALL": "C.UTF-8", "COLUMNS": "200", "NO_COLOR": "1"}
        if command[0] == "git":
            subprocess.run(["git", "init", "-q"], cwd=home, env=environment, check=True)
        run = subprocess.run(
            command, cwd=home, env=environment, input="", capture_output=True, text=True, timeout=60, check=False
        )
    return run.stdout + run.stderr


def flag_of(line: str) -> tuple[list[str], str] | None:
    """The spellings that a line of help defines, and their kind."""
    definition = re.split(r"\s{2,}(?!-)|\t", line.strip())[0]
    spellings, kind = [], "switches"
    for part in re.split(r"(?:,\s*| ?[|/] ?|\s+)(?=-)", definition):
        match = SPELLING.fullmatch(part.rstrip(","))
        if not match or match[1].endswith(".") and len(match[1]) > 2 and not match[1].endswith("..."):
            break
        name, rest = match[1].replace("[no-]", "").removesuffix("..."), match[2]
        if name not in spellings:
            spellings.append(name)
        if rest.startswith("[") and not name.startswith("--"):
            kind = "glued"
        elif PLACEHOLDER.match(rest) and not OPTIONAL_DEFAULTS.match(rest):
            kind = "values"
            # In `-u, -U NUM, --unified[=NUM]`, the spellings before this one take no value.
            if not name.startswith("--") and len(spellings) > 1 and not match[0].startswith(spellings[0]):
                return [name], kind
    return (spellings, kind) if spellings else None


def listed_flags(command: list[str]) -> dict[str, str]:
    """Each flag's kind, under its spellings joined by `|`."""
    flags: dict[str, str] = {}
    seen: set[str] = set()
    for line in help_text(command).splitlines():
        flag = flag_of(line) if re.match(r"\s{0,8}-", line) else None
        if flag and seen.isdisjoint(flag[0]):
            seen.update(flag[0])
            flags["|".join(flag[0])] = flag[1]
    return flags


def disagreements(spec: dict[str, str], real: dict[str, str]) -> list[str]:
    ours = {name: kind for kind in KINDS for flag in spec.get(kind, "").split() for name in flag.split("|")}
    shared = [(name, kind) for flag, kind in real.items() for name in flag.split("|") if name in ours]
    if not shared:
        return ["its help lists none of the spec's flags"]
    opposed = [(name, kind) for name, kind in shared if {kind, ours[name]} == {"switches", "values"}]
    return [f"{name} is among the {ours[name]}, and its help has it among the {kind}" for name, kind in opposed]


def check() -> int:
    checked, absent, faults = 0, 0, 0
    for file in sorted((Path(__file__).parent.parent / "specs").glob("*.toml")):
        for name, spec in tomllib.loads(file.read_text()).items():
            command = spec.get("help", "").split()
            if not command:
                continue
            if not shutil.which(command[0]):
                absent += 1
                continue
            checked += 1
            for fault in disagreements(spec, listed_flags(command)):
                print(f"{file.name}: {name}: {fault}")
                faults += 1
    print(f"{checked} specs checked against their help, {absent} not installed, {faults} faults")
    return 1 if faults or not checked else 0


def draft(command: list[str]) -> int:
    flags = listed_flags(command)
    for kind in KINDS:
        if names := [flag for flag, own in flags.items() if own == kind]:
            print(f'{kind} = "{" ".join(names)}"')
    return 0


if __name__ == "__main__":
    sys.exit(draft(sys.argv[1:]) if sys.argv[1:] else check())
