#!/usr/bin/env python3
"""Compares `hookgate ci lint` with a directory's labels.json: check_lint_labels.py HOOKGATE DIR"""

import json
import subprocess
import sys
from pathlib import Path


def main(hookgate: str, directory: Path) -> int:
    labels: dict[str, list[str]] = json.loads((directory / "labels.json").read_text())
    labelled_rules = set(labels.pop("_rules"))
    wrong = 0
    for name, expected in labels.items():
        command = [hookgate, "ci", "lint", "--format", "json", str(directory / name)]
        findings = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        for rule in sorted(({finding["rule"] for finding in findings} & labelled_rules) ^ set(expected)):
            print(f"{name}: {rule} is {'missed' if rule in expected else 'not labelled'}")
            wrong += 1
    print(f"{len(labels) * len(labelled_rules) - wrong} of {len(labels) * len(labelled_rules)} labels agree")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
