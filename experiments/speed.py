"""The wall time and peak memory of whole commands. Run it on a quiet machine."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import satcausal as sc
from experiments import real_cases
from experiments.publish import ROOT, publish, shares
from experiments.running import Row, public, run_parts, skipped_without_data, where
from satcausal.simulation.comparison import likely_edges
from satcausal.simulation.metrics import integration_counts
from satcausal.simulation.simulation import Simulation

HEALTH = ROOT / "examples/health"
PATIENCE = 90
"""Seconds, after which a command is ended."""
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
"""A child's peak memory starts from its parent's, so the parent must be small."""
SIZES: dict[str, dict[str, Any]] = {
    "100 variables": {"variables": 100},
    "1,000 variables": {"variables": 1000},
    "100 variables, degree 6": {"variables": 100, "degree": 6},
    "500 studies of 20 variables": {"variables": 20, "studies": 500},
}
TABLES = {"learn": (2000, 1000), "blanket": (10_000, 500), "check": (10, 500_000), "summarise": (100, 50_000)}
"""The variables and rows of one table."""
STREAMS = (500, 500_000)


def timed(title: str, command: str, *arguments: str | Path, output: str | None = "answer.json") -> Row:
    words = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "satcausal", command, *arguments]
    if output:
        Path(output).unlink(missing_ok=True)
        words += ["-o", output]
    row, started = {"Command": f"`{command}`", "Input": title}, time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        try:
            kilobytes, complaints = process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            return row | {"Seconds": f"over {PATIENCE}"}
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        print(complaints, file=sys.stderr)
        return row | {"Seconds": "failed"}
    row |= {"Seconds": f"{time.perf_counter() - started:.1f}", "Peak MB": f"{int(kilobytes) // 1024:,}"}
    print(*row.values(), flush=True)
    is_short = output == "answer.json" and json.loads(Path(output).read_bytes()).get("complete") is False
    return row | {"Answer": "incomplete" if is_short else ""}


def timed_integration(title: str, *inputs: str | Path, truth: Row | None = None) -> Row:
    row = timed(title, "integrate", *inputs)
    if "Answer" in row:
        edges = list(likely_edges(sc.load("answer.json").edges))
        found = f"{len(edges):,} probable edges"
        if truth:
            scores = sc.ratios(integration_counts(edges, truth))
            found += f" ({shares(scores['edge_precision'], scores['edge_recall'])})"
        row["Answer"] = ", ".join(filter(None, (found, row["Answer"])))
    return row


def simulated(variables: int, studies: int = 5, **settings: Any) -> Simulation:
    """Saved in the folder `case`."""
    design = {"confounders": variables // 10, "unmeasured": 0.15, "targets": max(1, variables // 40)}
    simulation = sc.simulate(variables=variables, studies=studies, experiments=studies - 1, **design, **settings)
    simulation.save("case", overwrite=True)
    return simulation


def one_table(variables: int, rows: int) -> str:
    table = sc.random_network(variables, degree=3).sample(rows)
    np.savetxt("table.csv", table.values, "%.6g", ",", header=",".join(table.names), comments="")
    return "table.csv"


def warm_up() -> None:
    """The first run after installing compiles the kernels."""
    sc.simulate(family="survey", variables=8).save("small")
    for studies in (HEALTH / "studies.toml", "small/studies.toml"):
        timed("a warm-up", "integrate", studies)
    for command in ("learn", "stream"):
        timed("a warm-up", command, one_table(30, 2000))


def integrations() -> Iterator[Row]:
    for title, settings in SIZES.items():
        yield timed_integration(title, "case/studies.toml", truth=simulated(**settings).truth)
    with skipped_without_data("NHANES"):
        cycles = [public(f"nhanes/nhanes_{cycle}.csv") for cycle in ("2009_10", "2011_12")]
        yield timed_integration("NHANES, two cycles with all their columns", *cycles)
    with skipped_without_data("crime"):
        parts = {f"crime{number}.csv": part for number, part in enumerate(real_cases.crime())}
        for file, part in parts.items():
            part.to_csv(file, index=False)
        yield timed_integration("Crime, 101 variables in three parts", *parts)


def questions() -> Iterator[Row]:
    title, settings = next(iter(SIZES.items()))
    simulation = simulated(**settings)
    (result := sc.integrate("case/studies.toml")).save("result.json")
    present = next(edge for edge in result.edges if edge.status == "present")
    yield timed(f"{title}, a present edge", "explain", "result.json", present.a, present.b)
    yield timed(title, "effect", "case/studies.toml", *simulation.truth["directed"][0], "--result", "result.json")
    for command, source in (("suggest", "result.json"), ("predict", "result.json"), ("stability", "case/studies.toml")):
        yield timed(title, command, source)
    yield timed(title, "invariant", "case/studies.toml", "--target", present.b)
    yield timed(f"{title}, as a report", "export", "result.json", output="report.html")
    yield timed(title, "compare", "result.json", "case/truth.json")
    yield timed("1,000 variables", "simulate", "wide", "--variables", "1000", output=None)
    yield timed("20 runs on 10 variables", "batch", ROOT / "examples/grid.toml", output="runs.csv")
    first, *others = simulation.samples
    values = first.table.values.copy()
    values[:, :3] = np.random.default_rng(0).permuted(values[:, :3], axis=0)
    faulty = replace(simulation, samples=(replace(first, table=replace(first.table, values=values)), *others))
    sc.integrate(faulty.studies).save("faulty.json")
    yield timed(f"{title}, three columns of one study shuffled", "conflicts", "faulty.json")
    with skipped_without_data("heart"):
        real_cases.heart().integrated().save("heart.json")
        yield timed("Heart", "conflicts", "heart.json")


def single_tables() -> Iterator[Row]:
    for command, (variables, rows) in TABLES.items():
        target = ["V0"] if command == "blanket" else []
        yield timed(f"{variables:,} variables, {rows:,} rows", command, one_table(variables, rows), *target)
    for rows in STREAMS:
        yield timed(f"10 variables, {rows:,} rows", "stream", one_table(10, rows))


def on_the_example() -> Iterator[Row]:
    studies, table, pair = HEALTH / "studies.toml", HEALTH / "survey.csv", ("exercise", "weight")
    sc.integrate(studies).save("health.json")
    for command, *arguments in (
        *((command, studies) for command in ("check", "integrate", "stability")),
        ("effect", studies, *pair),
        ("invariant", studies, "--target", "weight"),
        ("explain", "health.json", *pair),
        *((command, "health.json") for command in ("conflicts", "predict", "suggest")),
        ("compare", "health.json", "health.json"),
        *((command, table) for command in ("learn", "summarise")),
        ("blanket", table, "weight"),
    ):
        yield timed("The example", command, *arguments)
    yield timed("The example", "export", "health.json", output="report.html")
    yield timed("The example", "simulate", "narrow", output=None)


def commands() -> None:
    table = []
    with TemporaryDirectory() as scratch, chdir(scratch):
        warm_up()
        for rows in (integrations, questions, single_tables):
            table += rows()
            publish("speed.md", "commands", table)
        small = list(on_the_example())
        publish(
            "speed.md", "small", [{key: row.get(key) for key in ("Command", "Seconds", "Peak MB")} for row in small]
        )
    if failed := where(table + small, Seconds="failed"):
        raise RuntimeError(f"These commands failed: {failed}")


if __name__ == "__main__":
    run_parts(commands)
