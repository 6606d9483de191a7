#!/usr/bin/env python3
"""Builds the programs of expected.toml, runs each under valgrind, and checks its report."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
VALGRIND = [
    "valgrind",
    "--quiet",
    "--leak-check=full",
    "--show-leak-kinds=all",
    "--track-fds=yes",
    "--num-callers=30",
]


def build() -> Path:
    """Builds every program, and returns the folder that holds them."""
    subprocess.run(["cargo", "build", "--locked"], cwd=HERE, check=True)
    metadata = ["cargo", "metadata", "--no-deps", "--format-version=1"]
    target = json.loads(subprocess.check_output(metadata, cwd=HERE))["target_directory"]
    return Path(target) / "debug"


def run(program: Path) -> tuple[int, str]:
    """Runs a program in an empty folder, and returns its status and standard error."""
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run(
            [*VALGRIND, str(program)],
            cwd=folder,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
            check=False,
        )
    return result.returncode, re.sub(r"(?m)^==\d+== ?", "", result.stderr)


def find_record(report: str, texts: list[str]) -> str | None:
    """Returns the first record of a report that has all the texts, in order."""
    pattern = re.compile(".*".join(map(re.escape, texts)), re.DOTALL)
    return next(filter(pattern.search, report.split("\n\n")), None)


def main() -> int:
    """Checks the chosen programs, and returns 1 if any fails."""
    table = tomllib.loads((HERE / "expected.toml").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help="default: all")
    parser.add_argument("--show", action="store_true", help="print matching records")
    args = parser.parse_args()
    names = args.programs or list(table)
    if unknown := [name for name in names if name not in table]:
        parser.error(f"not in expected.toml: {', '.join(unknown)}")

    folder = build()
    reproduced = 0
    for name in names:
        row = table[name]
        status, report = run(folder / name)
        record = find_record(report, row["valgrind"])
        if status != 0 or record is None:
            print(f"FAILED {name}: wanted status 0 and {row['valgrind']}")
            print(f"got status {status} and:\n{report}")
            continue
        reproduced += 1
        print(f"ok {name}: {row['at']} {row['rule']}")
        if args.show:
            print(record, end="\n\n")
    print(f"{reproduced} of {len(names)} reproduced")
    return int(reproduced != len(names))


if __name__ == "__main__":
    sys.exit(main())
