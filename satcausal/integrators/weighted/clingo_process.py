"""clingo in a child process, because nothing else can stop it while it grounds."""

import math
import subprocess
import sys
from collections.abc import Iterable, Sequence
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from satcausal.core.errors import InputError
from satcausal.core.run import Run

MODEL = ("graph", "knowledge", "regimes", "separation", "connection")
"""The encodings that say which graphs there are and what each connects."""

_VERDICTS = {"SATISFIABLE", "UNSATISFIABLE", "OPTIMUM FOUND"}


class Program(NamedTuple):
    """An objective to add to `MODEL`. Only graphs that cost `most` or less by it are wanted."""

    encodings: tuple[str, ...]
    facts: list[str]
    most: int


class Output(NamedTuple):
    """Each model is its shown atoms. Unless `finished`, the time ran out and there may be more, or better ones."""

    models: list[list[str]]
    finished: bool


def run_clingo(encodings: Sequence[str], facts: Iterable[str], options: Sequence[str], run: Run) -> Output:
    if run.expired:
        return Output([], False)
    command = [sys.executable, "-P", "-m", "clingo", *options, "-"]
    program = "\n".join([*map(_rules, encodings), *facts]).encode()
    timeout = run.remaining if math.isfinite(run.remaining) else None
    if timeout is not None:
        command.append(f"--time-limit={math.ceil(min(timeout, 1e9)) + 5}")  # in case this process is killed
    try:
        done = subprocess.run(command, input=program, capture_output=True, timeout=timeout, check=False)
    except subprocess.TimeoutExpired as stopped:
        return Output(_models((stopped.stdout or b"").decode().rpartition("\n")[0].splitlines()), False)
    lines = done.stdout.decode().splitlines()
    if _VERDICTS.isdisjoint(lines) or b"INTERRUPTED" in done.stdout:
        complaint = done.stderr.decode(errors="replace").strip()[-500:] or f"exit status {done.returncode}"
        raise InputError(
            f"clingo stopped without an answer ({complaint}). If memory ran out, drop variables or lower max_depth."
        )
    return Output(_models(lines), True)


def _rules(name: str) -> str:
    """A wheel has `encodings/` inside the package, and a checkout beside it."""
    packed = files("satcausal") / "encodings"
    folder = packed if packed.is_dir() else Path(__file__).parents[3] / "encodings"
    return (folder / f"{name}.lp").read_text(encoding="utf-8")


def _models(lines: Sequence[str]) -> list[list[str]]:
    return [atoms.split() for heading, atoms in pairwise(lines) if heading.startswith("Answer:")]
