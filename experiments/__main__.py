"""Remake the figures and tables of the docs: all of them, or those of the scripts named."""

import argparse
import ast
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from experiments import DATA_VARIABLE

FOLDER = Path(__file__).resolve().parent
ONLY_BY_NAME = ("fit_constants",)
"""These make no figure of the docs."""


def scripts() -> dict[str, str]:
    """The modules that can be run, each with the first line of its docstring."""
    sources = {path.stem: path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("[!_]*.py"))}
    return {
        name: (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]
        for name, source in sources.items()
        if '\nif __name__ == "__main__":' in source
    }


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m experiments", description=__doc__)
    parser.add_argument("names", nargs="*", help="scripts, or patterns such as 'le*'")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="the public data: see docs/results/index.md")
    parser.add_argument("--list", action="store_true", help="say what each script measures, and run none")
    options = parser.parse_args(arguments)
    known = scripts()
    for pattern in options.names:
        if not any(fnmatch(name, pattern) for name in known):
            parser.error(f"no script matches {pattern!r}. See --list.")
    if options.data:
        if not options.data.is_dir():
            parser.error(f"{options.data} is no folder. Give the one with the public data, or leave out --data.")
        os.environ[DATA_VARIABLE] = str(options.data.resolve())
    wanted = options.names or [name for name in known if name not in ONLY_BY_NAME]
    seconds, failed = {}, []
    for name, purpose in known.items():
        if any(fnmatch(name, pattern) for pattern in wanted):
            print(f"{name}: {purpose}", flush=True)
            if not options.list:
                started = time.perf_counter()
                # A process each, so that no script is timed with what another left in memory.
                if subprocess.run([sys.executable, "-m", f"{FOLDER.name}.{name}"], cwd=FOLDER.parent).returncode:
                    failed.append(name)
                seconds[name] = time.perf_counter() - started
                print(f"{name} took {seconds[name]:.0f} s.\n", flush=True)
    if seconds:
        print(
            f"In all {sum(seconds.values()):.0f} s:",
            ", ".join(f"{name} {spent:.0f}" for name, spent in seconds.items()),
        )
    if failed:
        sys.exit(f"These failed, so their figures may be the old ones: {', '.join(failed)}")


if __name__ == "__main__":
    main()
