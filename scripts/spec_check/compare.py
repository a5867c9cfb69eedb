"""Finds where a spec and the sources disagree."""

from collections.abc import Iterator
from dataclasses import dataclass

from .flags import Arity, Commands, Flag
from .specs import Spec

MISSING = "missing"
WORDS_TAKEN = {Arity.SWITCH: 0, Arity.GLUED: 0, Arity.VALUE: 1, Arity.PAIR: 2}


@dataclass(frozen=True)
class Fact:
    source: str
    flag: Flag


@dataclass(frozen=True)
class Fault:
    kind: str
    command: str
    spelling: str
    fact: Fact
    listed: Flag | None = None

    def __str__(self) -> str:
        def shown(flag: Flag) -> str:
            return "|".join(flag.spellings) + (f" among the {flag.arity.value}" if flag.arity else "")

        ours = f"the spec has {shown(self.listed)}" if self.listed else "the spec does not list it"
        return f"{self.command} {self.spelling}: {self.kind}: {ours}; {self.fact.source} has {shown(self.fact.flag)}"


def is_letter(spelling: str) -> bool:
    return len(spelling) == 2


def facts_of(command: str, sources: dict[str, Commands]) -> dict[str, Fact]:
    """For each spelling, the word of the first source that knows its arity."""
    facts: dict[str, Fact] = {}
    for source, commands in sources.items():
        own: dict[str, Flag] = {}
        for flag in commands.get(command, []):
            for spelling in flag.spellings:
                contradicts_itself = own.setdefault(spelling, flag).arity != flag.arity
                if contradicts_itself:
                    own[spelling] = Flag(flag.spellings, None)
        for spelling, flag in own.items():
            if spelling not in facts or (flag.arity and not facts[spelling].flag.arity):
                facts[spelling] = Fact(source, flag)
    return facts


def parses_alike(spelling: str, ours: Arity, theirs: Arity) -> bool:
    # After a letter, the rest of the word is a glued flag's value, but more flags after a switch.
    return ours == theirs or (not is_letter(spelling) and WORDS_TAKEN[ours] == WORDS_TAKEN[theirs])


def wrong_arities(spec: Spec, command: str, facts: dict[str, Fact]) -> Iterator[Fault]:
    for spelling, fact in facts.items():
        listed = spec.listed(spelling)
        if listed and listed.arity and fact.flag.arity and not parses_alike(spelling, listed.arity, fact.flag.arity):
            yield Fault("wrong arity", command, spelling, fact, listed)


def wrong_joins(spec: Spec, command: str, facts: dict[str, Fact]) -> Iterator[Fault]:
    """Spellings of two flags that each have both a letter and a word. Any others may be mere synonyms."""
    for listed in spec.own_flags:
        known = [(spelling, facts[spelling]) for spelling in listed.spellings if spelling in facts]
        for letter, first in known:
            for spelling, fact in known:
                is_other = letter not in fact.flag.spellings and spelling not in first.flag.spellings
                has_both = all(set(map(is_letter, own.flag.spellings)) == {True, False} for own in (first, fact))
                if is_letter(letter) and is_other and has_both:
                    yield Fault("wrongly joined", command, spelling, fact, listed)


def false_abbreviations(spec: Spec, command: str, facts: dict[str, Fact]) -> Iterator[Fault]:
    """A flag that is not listed, and so passes for a longer one that is."""
    for spelling, fact in facts.items():
        listed = spec.listed(spelling)
        if spec.style == "abbreviated" and listed and set(listed.spellings).isdisjoint(fact.flag.spellings):
            yield Fault("taken for another", command, spelling, fact, listed)


def missing_spellings(spec: Spec, command: str, facts: dict[str, Fact]) -> Iterator[Fault]:
    """A flag that a case or selector names must be recognised however it is spelled."""

    def is_tested(spelling: str) -> bool:
        listed = spec.listed(spelling)
        return not spec.tested_flags.isdisjoint(listed.spellings if listed else [spelling])

    for spelling, fact in facts.items():
        if not is_tested(spelling) and any(map(is_tested, fact.flag.spellings)):
            yield Fault("missing spelling", command, spelling, fact, spec.listed(spelling))


def missing_flags(spec: Spec, command: str, facts: dict[str, Fact]) -> Iterator[Fault]:
    """Flags that the parser would guess wrong, which moves the operands."""
    for spelling, fact in facts.items():
        if spec.listed(spelling) or not fact.flag.arity or spelling[1:].isdigit() or "--help" in fact.flag.spellings:
            continue
        guess = Arity.VALUE if spec.table.get("greedy") and not spelling.startswith("--no-") else Arity.SWITCH
        if not parses_alike(spelling, guess, fact.flag.arity):
            yield Fault(MISSING, command, spelling, fact)


def faults(spec: Spec, command: str, facts: dict[str, Fact]) -> Iterator[Fault]:
    yield from wrong_arities(spec, command, facts)
    if command in spec.names:
        yield from wrong_joins(spec, command, facts)
        yield from false_abbreviations(spec, command, facts)
        yield from missing_spellings(spec, command, facts)
        if spec.depends_on_operands:
            yield from missing_flags(spec, command, facts)
