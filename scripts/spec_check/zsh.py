"""Reads zsh's completion functions, and those that Debian's packages bring for it."""

import re
import subprocess
import tempfile
from pathlib import Path

from .flags import Arity, Commands, Flag, SourceError

# (exclusions)*-flag<how the value is joined>[description]:message:action…
ARGUMENT = re.compile(
    r"!?(?:\([^)]*\))?\\?\*?(?P<name>--?[A-Za-z0-9#@.](?:[\w.-]*\w)?)(?P<joint>=-|[-+=])?"
    r"(?:\[(?P<description>(?:\\.|[^]\\])*)\])?(?P<values>:.*)?"
)
# Their files have a function for each subcommand.
WITH_SUBCOMMANDS = ("git", "tmux")


def arity_of(joint: str | None, values: str | None) -> Arity | None:
    if not values:
        return None if joint else Arity.SWITCH
    # A value that must be given is often completed only when joined, though the next word would do.
    if joint in ("-", "=-"):
        return Arity.GLUED if values.startswith("::") else None
    if values.startswith(("::", ":*")):
        return None
    return Arity.PAIR if len(re.findall(r"(?<!\\):", re.sub(r"\(.*\)|\{.*\}", "", values))) in (3, 4) else Arity.VALUE


def flags_of(words: list[str]) -> list[Flag]:
    """Spellings that share a description are one flag."""
    groups: dict[tuple[str, Arity | None], list[str]] = {}
    for word in words:
        # A bare letter is one of the options of `_arguments` itself.
        if (match := ARGUMENT.fullmatch(word)) and not re.fullmatch(r"-\w+", word):
            key = match["description"] or match["name"], arity_of(match["joint"], match["values"])
            groups.setdefault(key, []).append(match["name"])
    return [Flag(tuple(dict.fromkeys(spellings)), arity, text) for (text, arity), spellings in groups.items()]


def completion_files(debian: Path) -> dict[str, Path]:
    files = {}
    own = debian.glob("zsh-common/usr/share/zsh/functions/Completion/*/_*")
    for file in sorted(own) + sorted(debian.glob("*/usr/share/zsh/vendor-completions/_*")):
        text = file.read_text(errors="replace")
        first, *names = text.partition("\n")[0].split() or [""]
        if first == "#compdef" and re.search(r"\b_arguments\b", text):
            files.update(dict.fromkeys(names, file))
    return files


def read(sources: Path, names: set[str]) -> Commands:
    debian = sources / "debian"
    files = completion_files(debian)
    asked = [name for name in sorted(names) if name in files or name.split()[0] in WITH_SUBCOMMANDS]
    modules = next(debian.glob("zsh/usr/lib/*/zsh/*"), None)
    if not files or not modules:
        raise SourceError("zsh or its completion functions are missing")
    with tempfile.TemporaryDirectory() as home:
        output = subprocess.check_output(
            [debian / "zsh/bin/zsh", "-f", Path(__file__).with_name("zsh_arguments.zsh"), modules],
            input="".join(f"{name}\t{files[name.split()[0]]}\n" for name in asked),
            cwd=home,
            env={"HOME": home},
            text=True,
            errors="replace",
        )
    words: dict[str, list[str]] = {}
    for line in output.splitlines():
        name, _, word = line.partition("\t")
        words.setdefault(name, []).append(word)
    return {name: flags for name, own in words.items() if (flags := flags_of(own))}
