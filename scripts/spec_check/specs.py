"""The specs, and how src/spec/parser.rs reads a flag by them."""

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .flags import Arity, Flag

NOT_SELECTORS = {"also", "help", "examples", "verb", "secret", *(arity.value for arity in Arity)}
HARMLESS = ("read", "change", "run")
OPERAND = re.compile(r"\$(?:[@*^\d.]|-\d)")


def selectors(value: object) -> Iterator[str]:
    """The text of every condition and selector."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from selectors(item)
    elif isinstance(value, dict):
        yield from selectors([item for key, item in value.items() if key not in NOT_SELECTORS])


@dataclass
class Spec:
    name: str
    file: str
    table: dict[str, Any]
    parent: "Spec | None" = None

    @cached_property
    def names(self) -> list[str]:
        """With those that it has under its program's other names, as `podman run` is `docker run`."""
        inherited = [f"{name} {self.name.split()[-1]}" for name in self.parent.names] if self.parent else []
        return list(dict.fromkeys(self.own_names + inherited))

    @property
    def own_names(self) -> list[str]:
        return [self.name, *(" ".join(name.split()) for name in self.table.get("also", "").split(",") if name)]

    @cached_property
    def own_flags(self) -> list[Flag]:
        lists = ((arity, self.table.get(arity.value, "")) for arity in Arity)
        return [Flag(tuple(flag.split("|")), arity) for arity, flags in lists for flag in flags.split()]

    @cached_property
    def flags(self) -> list[Flag]:
        return self.own_flags + (self.parent.flags if self.parent and self.parent.table.get("global") else [])

    @property
    def style(self) -> str | None:
        style: str | None = self.table.get("style")
        return style or (self.parent.style if self.parent else None)

    @cached_property
    def tested_flags(self) -> set[str]:
        """The flags that its conditions and selectors name."""
        return {flag for text in selectors(self.table) for flag in re.findall(r"(?<!\S)--?\w[\w.-]*(?![\w*.-])", text)}

    @cached_property
    def named_flags(self) -> set[str]:
        """The same with patterns, such as `--fix*`."""
        return {flag for text in selectors(self.table) for flag in re.findall(r"(?<!\S)--?[\w*][\w*.-]*", text)}

    @property
    def cases(self) -> list[dict[str, Any]]:
        return list(self.table.get("when", []))

    @property
    def takes_any_flag(self) -> bool:
        return any(table.get("any_flag") for table in (self.table, *self.cases))

    @cached_property
    def depends_on_operands(self) -> bool:
        """Whether a value mistaken for an operand could hide a harm. Elsewhere it only makes the verb unknown."""
        tables = [self.table, *self.cases]
        return (
            any("model" in table for table in tables)
            or any("verb" in table and table.get("does", "read") not in HARMLESS for table in tables)
            or any(OPERAND.search(text) for text in selectors(self.table))
        )

    def listed(self, given: str) -> Flag | None:
        tests: list[Callable[[str], bool]] = [lambda own: own == given]
        if self.style == "words":
            tests.append(lambda own: own.lstrip("-") == given.lstrip("-"))
        elif self.style == "abbreviated" and given.startswith("--") and len(given) > 3:
            tests.append(lambda own: own.startswith(given))
        return next((flag for test in tests for flag in self.flags if any(map(test, flag.spellings))), None)


def load(directory: Path) -> list[Spec]:
    specs = [
        Spec(name, file.name, table)
        for file in sorted(directory.glob("*.toml"))
        for name, table in tomllib.loads(file.read_text()).items()
    ]
    by_name = {name: spec for spec in specs for name in spec.own_names}
    for spec in specs:
        spec.parent = by_name.get(spec.name.rpartition(" ")[0])
    return specs
