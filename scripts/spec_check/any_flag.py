"""Checks the claim of `any_flag`: that no flag which the spec leaves out writes or runs anything."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from .flags import Arity, Commands, Flag
from .specs import Spec

KEY = "any_flag"
NEGATIONS = ("--no-", "--skip-", "--disable-")
HARMFUL_NAME = re.compile(
    r"--?(?:(?:out|output|log|report|result|pid|trace|dump)-?(?:file|dir|directory|folder)"
    r"|fix|autofix|write|in-?place|delete|exec|pager|editor|browser|plugins?"
    r"|(?!show-|list-)[\w-]+-(?:command|cmd|program|pager|editor|exec))",
    re.IGNORECASE,
)
HARMFUL_SWITCH = re.compile(
    r"(?:automatically )?(?:fix|overwrite|rewrite|delete|kill|(?:write|save) .*\bto\b.*\bfile)\b", re.IGNORECASE
)
HARMFUL_VALUE = re.compile(
    r"^(?:\S+ )?(?:write|save|store|dump|log|output|redirect)s?\b.*\b(?:to|into)(?: \S+){,2} (?:file|filename|path)\b"
    r"|\b(?:file|filename|path|directory) (?:to|where|(?:in|to) which)(?: \S+){,3}? (?:write|written|saved?|dump)\b"
    r"|^(?:\S+ ){,3}(?:output|log) ?(?:file|directory|folder)\b"
    r"|^(?:run|execute|invoke|use|specify)\b(?: \S+){,2} (?:command|program|script|pager|editor)\b(?! within)"
    r"|\b(?:command|program|script|executable|binary) to (?:run|execute|use|invoke)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Doubt:
    command: str
    spelling: str
    text: str
    kind: str = KEY

    def __str__(self) -> str:
        return f"{self.command} {self.spelling}: {self.text}"


def looks_harmful(flag: Flag) -> bool:
    return not any(spelling.startswith(NEGATIONS) for spelling in flag.spellings) and (
        any(map(HARMFUL_NAME.fullmatch, flag.spellings))
        or bool(HARMFUL_SWITCH.match(flag.description))
        or (flag.arity != Arity.SWITCH and bool(HARMFUL_VALUE.search(flag.description)))
    )


def may_read(table: dict[str, Any]) -> bool:
    """Whether a call that ends at this case, or at this spec's default, can count as a read."""
    if "when" in table and table.keys().isdisjoint({"does", "model"}):
        return False
    return table.get("does", "read") in ("read", "read_data")


def begins(phrase: list[str], words: list[str]) -> bool:
    """Whether the phrase starts the operands `words`, as in src/spec/phrases.rs."""
    if not phrase:
        return True
    if phrase[0] == "$":
        return not words
    if phrase[0] == "**":
        return any(begins(phrase[1:], words[skipped:]) for skipped in range(len(words) + 1))
    is_match = bool(words) and any(fnmatchcase(words[0], choice) for choice in phrase[0].split("|"))
    return is_match and begins(phrase[1:], words[1:])


def can_meet(case: dict[str, Any], spellings: set[str]) -> bool:
    wanted = [condition.partition("=")[0] for condition in case.get("flags", "").split()]
    return not wanted or any(fnmatchcase(spelling, flag) for flag in wanted for spelling in spellings)


def claims(spec: Spec, words: list[str], spellings: set[str]) -> bool:
    """Whether a call with the operands `words`, which takes `spellings`, can count as a read whatever its flags."""
    for case in spec.cases:
        if can_meet(case, spellings) and any(
            begins(phrase.split(), words) for phrase in case.get("verb", "").split(",")
        ):
            if may_read(case) and (KEY in case or KEY in spec.table):
                return True
            if case.keys().isdisjoint({"flags", "with", "unless"}):
                return False
    return KEY in spec.table and may_read(spec.table)


def is_accounted_for(spec: Spec, spelling: str) -> bool:
    """Whether a condition or selector names it. Listing alone gives a flag no effect."""
    listed = spec.listed(spelling)
    spellings = listed.spellings if listed else (spelling,)
    return any(fnmatchcase(own, named) for own in spellings for named in spec.named_flags)


def harmful_flags(spec: Spec, command: str, sources: dict[str, Commands]) -> Iterator[Doubt]:
    if not spec.takes_any_flag:
        return
    name = max((name for name in spec.names if f"{command} ".startswith(f"{name} ")), key=len)
    words = command.removeprefix(name).split()
    flags = [flag for commands in sources.values() for own in (name, command) for flag in commands.get(own, [])]
    spellings = {spelling for flag in flags for spelling in flag.spellings}
    # A program's own flags may stand before any verb.
    if words and not any(claims(spec, call, spellings) for call in (words, [*words, "operand"])):
        return
    harmful = {
        spelling: f"{source} says: {flag.description}"
        for source, commands in reversed(sources.items())
        for flag in filter(looks_harmful, commands.get(command, []))
        for spelling in flag.spellings
    }
    for spelling, evidence in harmful.items():
        if not is_accounted_for(spec, spelling):
            yield Doubt(command, spelling, f"any_flag lets it pass, though it seems to write or run; {evidence}")


def described(sources: dict[str, Commands]) -> set[str]:
    """The commands whose flags a source lists, and those above them."""
    commands = (command.split() for commands in sources.values() for command in commands)
    return {" ".join(words[: length + 1]) for words in commands for length in range(len(words))}


def unfounded(spec: Spec, covered: set[str]) -> Iterator[Doubt]:
    if not spec.takes_any_flag:
        return
    if not any(map(may_read, (spec.table, *spec.cases))):
        yield Doubt(spec.name, KEY, "it has no effect, since no call is a read")
        return
    for name in spec.own_names:
        if name not in covered:
            yield Doubt(name, KEY, "no source lists its flags")
