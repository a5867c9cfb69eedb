"""Reads the completion specs of the npm package @withfig/autocomplete."""

import json
import re
import subprocess
from pathlib import Path
from typing import TypedDict

from .flags import Arity, Commands, Flag


class Option(TypedDict):
    names: list[str]
    description: str
    values: int
    optional: bool
    joined: bool


def flag_of(option: Option) -> Flag:
    spellings = tuple(name.removesuffix("=") for name in option["names"] if re.fullmatch(r"--?\w[\w.-]*=?", name))
    # Fig asks for `=` wherever that is the custom, so it does not show that the next word is left alone.
    if option["optional"] or option["joined"] or any(name.endswith("=") for name in option["names"]):
        return Flag(spellings, None, option["description"])
    return Flag(
        spellings, {0: Arity.SWITCH, 1: Arity.VALUE, 2: Arity.PAIR}.get(option["values"]), option["description"]
    )


def read(sources: Path, names: set[str]) -> Commands:
    directory = sources / "npm/node_modules/@withfig/autocomplete/build"
    output = subprocess.check_output(["node", Path(__file__).with_name("fig_options.mjs"), directory, *sorted(names)])
    commands: dict[str, list[Option]] = json.loads(output)
    return {name: [flag for flag in map(flag_of, options) if flag.spellings] for name, options in commands.items()}
