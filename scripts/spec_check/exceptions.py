"""The disagreements that exceptions.toml accounts for."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from .any_flag import Doubt
from .compare import MISSING, Fault


class Excuse(NamedTuple):
    command: str
    spelling: str

    def covers(self, fault: Fault | Doubt) -> bool:
        is_meant = fault.kind == MISSING if self.spelling == "*" else self.spelling == fault.spelling
        return is_meant and f"{fault.command} ".startswith(f"{self.command} ")


def load() -> set[Excuse]:
    groups = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())["exception"]
    return {
        Excuse(command.strip(), spelling)
        for group in groups
        if group["reason"]
        for commands, spellings in group["flags"].items()
        for command in commands.split(",")
        for spelling in spellings.split()
    }
