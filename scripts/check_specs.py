#!/usr/bin/env python3
"""Checks the flags in specs/ against sources that had no part in writing them.

scripts/spec_sources.sh installs the sources. Where one is wrong, spec_check/exceptions.toml says why.
"""

import argparse
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from spec_check import any_flag, clap, compare, exceptions, fig, git, manuals, option_tables, specs, zsh
from spec_check.flags import Commands, SourceError

HERE = Path(__file__).resolve().parent
# The most reliable first, each with the fewest commands that a whole installation of it describes.
READERS: dict[str, tuple[Callable[[Path, set[str]], Commands], int]] = {
    "option table": (option_tables.read, 175),
    "git": (git.read, 55),
    "clap": (clap.read, 85),
    "manual": (manuals.read, 120),
    "zsh": (zsh.read, 380),
    "fig": (fig.read, 15000),
}


def read_sources(directory: Path, names: set[str]) -> dict[str, Commands]:
    sources = {}
    for source, (read, least) in READERS.items():
        sources[source] = {command: flags for command, flags in read(directory, names).items() if flags}
        if len(sources[source]) < least:
            raise SourceError(f"{source} describes {len(sources[source])} commands, and should describe {least}")
    return sources


def commands_of(all_specs: list[specs.Spec], sources: dict[str, Commands]) -> Iterator[tuple[specs.Spec, str]]:
    """Each command that a source describes, with the spec that parses it: its own, or the nearest above it."""
    by_name = {name: spec for spec in all_specs for name in spec.names}
    by_name |= {name: spec for spec in all_specs for name in spec.own_names}
    for command in sorted({command for commands in sources.values() for command in commands}):
        name = command
        while name and name not in by_name:
            name = name.rpartition(" ")[0]
        spec = by_name.get(name)
        # A leading spec never sees its subcommands' flags, and a raw one sees no flags.
        if spec and spec.style != "raw" and (name == command or not spec.table.get("leading")):
            yield spec, command


def check(all_specs: list[specs.Spec], sources: dict[str, Commands]) -> bool:
    excuses, used = exceptions.load(), set()
    confirmed: dict[tuple[str, str], str] = {}
    covered, failures = set(), 0
    faults: list[tuple[specs.Spec, compare.Fault | any_flag.Doubt]] = []
    for spec, command in commands_of(all_specs, sources):
        facts = compare.facts_of(command, sources)
        covered.add(spec.name)
        for spelling, fact in facts.items():
            if fact.flag.arity and spec.listed(spelling):
                confirmed.setdefault((spec.name, spelling), fact.source)
        faults += [(spec, fault) for fault in compare.faults(spec, command, facts)]
        faults += [(spec, doubt) for doubt in any_flag.harmful_flags(spec, command, sources)]
    described = any_flag.described(sources)
    faults += [(spec, doubt) for spec in all_specs for doubt in any_flag.unfounded(spec, described)]

    for spec, fault in faults:
        matching = {excuse for excuse in excuses if excuse.covers(fault)}
        used |= matching
        if not matching:
            print(f"{spec.file}: {fault}")
            failures += 1
    for command, spelling in sorted(excuses - used):
        print(f"exceptions.toml: {command} {spelling} excuses nothing")
        failures += 1

    for source, count in Counter(confirmed.values()).most_common():
        print(
            f"{source}: {count} flags in {len({name for (name, _), own in confirmed.items() if own == source})} specs"
        )
    uncovered = [spec.name for spec in all_specs if spec.name not in covered and spec.style != "raw"]
    print(f"No source covers {len(uncovered)} specs: {', '.join(uncovered)}")
    print(f"{len(covered)} specs and {len(confirmed)} flags checked, {len(used)} exceptions, {failures} faults")
    return not failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="the directory that spec_sources.sh filled")
    parser.add_argument("--specs", type=Path, default=HERE.parent / "specs")
    arguments = parser.parse_args()
    all_specs = specs.load(arguments.specs)
    try:
        sources = read_sources(arguments.sources.resolve(), {name for spec in all_specs for name in spec.names})
    except (SourceError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"A source is unusable: {error}")
    return 0 if check(all_specs, sources) else 1


if __name__ == "__main__":
    sys.exit(main())
