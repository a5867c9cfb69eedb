"""What a source says of a program's flags."""

from dataclasses import dataclass, field
from enum import Enum


class Arity(Enum):
    """Each is named by the key that lists such flags in a spec."""

    VALUE = "values"
    GLUED = "glued"
    PAIR = "pairs"
    SWITCH = "switches"


@dataclass(frozen=True)
class Flag:
    spellings: tuple[str, ...]
    # None where the source cannot tell, or where the program takes the next word only if it looks like a value.
    arity: Arity | None
    description: str = field(default="", compare=False)


# Flags by the words of their command, as in `git push`.
Commands = dict[str, list[Flag]]


class SourceError(Exception):
    """A source is missing, or yields nothing."""
