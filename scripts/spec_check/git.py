"""Asks git for the long flags in each subcommand's option table, as its bash completion does."""

import subprocess
import tempfile
from pathlib import Path

from .flags import Arity, Commands, Flag


def read(sources: Path, names: set[str]) -> Commands:
    git = sources / "conda/bin/git"
    commands: Commands = {}
    with tempfile.TemporaryDirectory() as home:

        def output(*arguments: str) -> list[str]:
            environment = {"HOME": home, "GIT_CONFIG_NOSYSTEM": "1"}
            run = subprocess.run(
                [git, *arguments], cwd=home, env=environment, input="", capture_output=True, text=True, check=False
            )
            return run.stdout.split()

        output("init")
        for subcommand in output("--list-cmds=parseopt"):
            if f"git {subcommand}" in names:
                words = output(subcommand, "--git-completion-helper-all")
                # A flag whose value is optional looks like a switch here, and neither takes the next word.
                commands[f"git {subcommand}"] = [
                    Flag((word.removesuffix("="),), Arity.VALUE if word.endswith("=") else Arity.SWITCH)
                    for word in words
                    if word.startswith("--") and word != "--"
                ]
    return commands
