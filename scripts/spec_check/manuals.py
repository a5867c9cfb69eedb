"""Reads the items that define flags in manual pages, in the man and mdoc formats."""

import gzip
import re
from pathlib import Path

from .flags import Arity, Commands, Flag

MAN_ITEM = re.compile(r'^\.TP.*\n(?:\.PD.*\n)?(.+)|^\.IP "(.+)"|^\.PP\n(.+)\n\.RS|^\.SS (.+)', re.MULTILINE)
MDOC_ITEM = re.compile(r"^\.It (Fl .+)", re.MULTILINE)
SENTENCE_LENGTH = 200
SPELLING = re.compile(r"(--?[A-Za-z0-9][\w.-]*)(.*)")


def plain_man(item: str) -> str:
    macro, _, rest = item.partition(" ")
    if macro in (".B", ".I"):
        item = rest.replace('"', "")
    elif re.fullmatch(r"\.[BIR]{2}", macro):
        item = "".join(quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|((?:\\ |\S)+)', rest))
    return re.sub(r"\\f(?:\[\w*\]|\(..|.)|\\[&^|,/%:]", "", item).replace("\\-", "-").replace("\\ ", " ").strip('" ')


def plain_mdoc(item: str) -> str:
    for macro, text in (("Fl ", "-"), (" Ns ", ""), ("Op ", "["), ("Oo ", "["), ("Ar ", ""), (" ,", ",")):
        item = item.replace(macro, text)
    return item.replace("\\-", "-")


def arity_of(placeholder: str) -> Arity | None:
    if not placeholder:
        return Arity.SWITCH
    if placeholder.startswith("["):
        return Arity.GLUED
    required = re.sub(r"\[[^]]*\]", "", re.sub(r"<[^>]*>", "value", placeholder))
    return Arity.VALUE if re.fullmatch(r"[ =]\S+", required) else None


def first_sentence(text: str) -> str:
    lines = (re.sub(r"^\.\w+ ?", "", line) for line in text.splitlines())
    return " ".join(plain_man(" " + " ".join(lines)).split()).partition(". ")[0]


def flag_of(item: str, description: str) -> Flag | None:
    matches = [SPELLING.fullmatch(part.strip()) for part in re.split(r"(?:,| \|| or)? +(?=-)", item)]
    parts = [match for match in matches if match]
    # In `-bn or --buffers=n`, nothing marks where the flag ends.
    if len(parts) < len(matches) or (len(parts) > 1 and any(re.fullmatch(r"-\w\w+", part[1]) for part in parts)):
        return None
    return Flag(tuple(part[1] for part in parts), arity_of(max((part[2] for part in parts), key=len)), description)


def read(sources: Path, names: set[str]) -> Commands:
    files = sorted(sources.glob("debian/*/usr/share/man/man[18]/*.gz"))
    files += sorted(sources.glob("debian/*/usr/share/postgresql/*/man/man1/*.gz"))
    pages = {file.name.rsplit(".", 2)[0]: file for file in files if not file.is_symlink()}
    commands: Commands = {}
    for name in sorted(names):
        if page := pages.get(name.replace(" ", "-")):
            text = gzip.decompress(page.read_bytes()).decode(errors="replace")
            # Such a page only repeats the help.
            if "help2man" in text:
                continue
            items = [(plain_man("".join(match.groups(""))), match.end()) for match in MAN_ITEM.finditer(text)]
            items += [(plain_mdoc(match[1]), match.end()) for match in MDOC_ITEM.finditer(text)]
            described = (flag_of(item, first_sentence(text[end : end + SENTENCE_LENGTH])) for item, end in items)
            if flags := [flag for flag in described if flag]:
                commands[name] = flags
    return commands
