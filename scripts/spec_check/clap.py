"""Reads the fish completions that programs built on clap generate from their own option tables."""

import re
import subprocess
import tempfile
from pathlib import Path

from .flags import Arity, Commands, Flag, SourceError

GENERATORS = {
    "fd": "--gen-completions fish",
    "rg": "--generate complete-fish",
    "ruff": "generate-shell-completion fish",
    "uv": "generate-shell-completion fish",
    "uvx": "--generate-shell-completion fish",
    "watchexec": "--completions fish",
}
QUOTED = re.compile(r"'(?:\\.|[^'\\])*'|\"(?:\\.|[^\"\\])*\"?")
DESCRIPTION = re.compile(r" -d '((?:\\.|[^'\\])*)")
SUBCOMMAND = re.compile(r"(?:using_subcommand|(?<!not )__fish_seen_subcommand_from) ([\w-]+)")


def flag_of(line: str) -> Flag:
    bare = QUOTED.sub("", line)
    spellings = [("-" if kind == "s" else "--") + name for kind, name in re.findall(r" -([sl]) (\S+)", bare)]
    takes_value = "-r" in re.sub(r" -[sl] \S+", "", bare).split()
    description = match[1] if (match := DESCRIPTION.search(line)) else ""
    return Flag(tuple(spellings), Arity.VALUE if takes_value else Arity.SWITCH, description)


def read(sources: Path, _: set[str]) -> Commands:
    commands: Commands = {}
    for program, arguments in GENERATORS.items():
        with tempfile.TemporaryDirectory() as home:
            command = [str(sources / "conda/bin" / program), *arguments.split()]
            script = subprocess.check_output(command, cwd=home, env={"HOME": home}, text=True)
        for line in script.splitlines():
            if line.startswith("complete ") and (flag := flag_of(line)).spellings:
                commands.setdefault(" ".join([program, *SUBCOMMAND.findall(line)]), []).append(flag)
        if program not in commands:
            raise SourceError(f"the completions of {program} list no flag")
    return commands
