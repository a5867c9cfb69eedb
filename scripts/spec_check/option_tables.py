"""Reads the option tables of getopt_long, argp, popt and MariaDB from 64-bit ELF files, without running them."""

import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_lowercase

from .flags import Arity, Commands, Flag

NAME = re.compile(rb"[\w-][\w.+-]*\0")
SHORT_OPTIONS = re.compile(rb"(?<=\0)[+-]?:?((?:[A-Za-z0-9?@#.,][:;]{0,2})+)\s*(?=\0)")
HAS_ARG = (Arity.SWITCH, Arity.VALUE, Arity.GLUED)
LOADED_SEGMENT, EXECUTABLE = 1, 1
# Shorter runs of plausible rows occur by chance.
MIN_ROWS = 3


@dataclass(frozen=True)
class Row:
    name: str | None
    # What the parser returns for it. Rows with one key are one flag, and a printable key may be its letter.
    key: int
    arity: Arity


class Image:
    def __init__(self, data: bytes) -> None:
        self.data = data
        (start,), (size, count) = struct.unpack_from("<Q", data, 32), struct.unpack_from("<HH", data, 54)
        headers = [struct.unpack_from("<IIQQQQ", data, start + size * index) for index in range(count)]
        self.segments = [
            (offset, address, length)
            for kind, permissions, offset, address, _, length in headers
            if kind == LOADED_SEGMENT and offset and not permissions & EXECUTABLE
        ]

    def offset(self, pointer: int) -> int | None:
        for offset, address, length in self.segments:
            if address <= pointer < address + length:
                return int(offset + pointer - address)
        return None

    def name(self, pointer: int) -> str | None:
        offset = self.offset(pointer)
        match = None if offset is None else NAME.match(self.data, offset)
        return match[0][:-1].decode() if match else None

    def is_null_or_pointer(self, *words: int) -> bool:
        return all(word == 0 or self.offset(word) is not None for word in words)


def getopt_rows(image: Image, offset: int, _: list[Row]) -> list[Row] | None:
    pointer, has_arg, variable, key = struct.unpack_from("<QQQq", image.data, offset)
    if has_arg > 2 or not 0 <= key < 2**32 or not (name := image.name(pointer)):
        return None
    return [Row(name, 0 if variable else key, HAS_ARG[has_arg])]


def argp_rows(image: Image, offset: int, earlier: list[Row]) -> list[Row] | None:
    optional, alias, documentation = 1, 4, 8
    pointer, key, placeholder, bits, text, _ = struct.unpack_from("<QQQQQQ", image.data, offset)
    name = image.name(pointer)
    if bits >= 64 or key >= 2**32 or not (name or text) or not image.is_null_or_pointer(pointer, placeholder, text):
        return None
    if bits & documentation or not (name or key):
        return []
    if bits & alias:
        return [replace(earlier[-1], name=name, key=key or earlier[-1].key)] if earlier else None
    return [Row(name, key, Arity.SWITCH if not placeholder else Arity.GLUED if bits & optional else Arity.VALUE)]


def popt_rows(image: Image, offset: int, _: list[Row]) -> list[Row] | None:
    no_argument, sets_constant = 0, 7
    pointer, letter, kind, _variable, _key, text, placeholder = struct.unpack_from("<QIIQQQQ", image.data, offset)
    name = image.name(pointer)
    if text or placeholder or kind > sets_constant or letter > 126 or not (name or (not pointer and letter > 32)):
        return None
    return [Row(name, letter, Arity.SWITCH if kind in (no_argument, sets_constant) else Arity.VALUE)]


def mariadb_rows(image: Image, offset: int, _: list[Row]) -> list[Row] | None:
    pointer, key, text, *_pointers, kind = struct.unpack_from("<8Q", image.data, offset)
    if kind > 2 or key >= 2**32 or not image.is_null_or_pointer(text) or not (name := image.name(pointer)):
        return None
    return [Row(name.replace("_", "-"), key, (Arity.SWITCH, Arity.GLUED, Arity.VALUE)[kind])]


@dataclass(frozen=True)
class Layout:
    size: int
    read: Callable[[Image, int, list[Row]], list[Row] | None]


GETOPT = Layout(32, getopt_rows)
# The other layouts, by a symbol that only their programs hold.
LAYOUTS = {
    b"argp_program_version_hook\0": Layout(48, argp_rows),
    b"poptGetNextOpt\0": Layout(48, popt_rows),
    b"--print-defaults": Layout(112, mariadb_rows),
}


def tables(image: Image, layout: Layout) -> Iterator[list[Row]]:
    """Each run of rows that ends in an empty one."""
    for start, _, length in image.segments:
        offset, end = start + -start % 8, start + length - layout.size
        while offset <= end:
            rows: list[Row] = []
            after = offset
            while after <= end and (more := layout.read(image, after, rows)) is not None:
                rows += more
                after += layout.size
            if len(rows) >= MIN_ROWS and not any(image.data[after : after + 12]):
                yield rows
                offset = after
            offset += 8


def holds_options(table: list[Row]) -> bool:
    """Other tables of names and numbers have the same shape."""
    initials = {row.key for row in table if row.name and row.key == ord(row.name[0])}
    return len(initials) >= MIN_ROWS or any(row.name in ("help", "version") for row in table)


def short_options(image: Image, rows: list[Row]) -> dict[str, Arity]:
    """getopt's string of letters: the one that agrees best with the long options' keys."""
    expected = {chr(row.key): row.arity for row in rows if 32 < row.key < 127}

    def letters(text: str) -> dict[str, Arity]:
        found = re.findall(r"([^:])(:*)", text.replace(";", ":"))
        # It hardly repeats a letter, and is not the alphabet.
        is_plausible = len(found) - len(dict(found)) <= len(found) // 10 and ascii_lowercase not in text
        return {letter: HAS_ARG[len(colons)] for letter, colons in reversed(found)} if is_plausible else {}

    def agreement(candidate: dict[str, Arity]) -> tuple[int, int, int]:
        shared = candidate.keys() & expected.keys()
        agreeing = sum((candidate[letter] is Arity.VALUE) == (expected[letter] is Arity.VALUE) for letter in shared)
        return agreeing, len(shared), -len(candidate)

    texts = (image.data[start : start + length] for start, _, length in image.segments)
    candidates = [letters(match[1].decode()) for text in texts for match in SHORT_OPTIONS.finditer(text)]
    best = max(candidates, key=agreement, default={})
    return best if agreement(best)[0] >= max(2, len(expected) * 0.6) else {}


def flags_of(data: bytes) -> list[Flag]:
    image = Image(data)
    layout = next((layout for symbol, layout in LAYOUTS.items() if symbol in data), GETOPT)
    if layout is GETOPT:
        found = list(filter(holds_options, tables(image, layout)))
        # Of several commands' tables, nothing says which is whose.
        if len(found) != 1:
            return []
        rows = found[0]
        letters = short_options(image, rows)
    else:
        rows = [row for table in tables(image, layout) for row in table]
        letters = {chr(row.key): row.arity for row in rows if 32 < row.key < 127}
    groups: dict[tuple[int | str | None, Arity], list[str]] = {
        (ord(letter), arity): [f"-{letter}"] for letter, arity in letters.items()
    }
    for row in rows:
        if row.name:
            groups.setdefault((row.key or row.name, row.arity), []).append(f"--{row.name}")
    return [Flag(tuple(spellings), arity) for (_, arity), spellings in groups.items()]


def read(sources: Path, programs: set[str]) -> Commands:
    commands: Commands = {}
    for file in sorted((sources / "debian").glob("*/**/*bin/*")):
        if file.name in programs and file.is_file() and not file.is_symlink():
            data = file.read_bytes()
            if data.startswith(b"\x7fELF\x02\x01") and (flags := flags_of(data)):
                commands.setdefault(file.name, flags)
    return commands
