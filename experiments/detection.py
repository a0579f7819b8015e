"""False alarms and delays at 10 variables, of the default detector and the published one."""

from collections.abc import Callable

import numpy as np
from scipy import signal

import satcausal as sc
from experiments.publish import publish
from experiments.running import Row, gathered, measured, run_parts
from satcausal.simulation.mechanisms import additive_parts, weight_matrix
from satcausal.simulation.random_networks import random_network, rewired

WIDTH, STABLE, PATIENCE = 10, 100_000, 2_000
Rng = np.random.Generator
NOISES: dict[str, Callable[[Rng, tuple[int, int]], np.ndarray]] = {
    "Gaussian": lambda rng, shape: rng.normal(size=shape),
    "Student's t, 4 degrees of freedom": lambda rng, shape: rng.standard_t(4, shape),
    "Exponential": lambda rng, shape: rng.exponential(size=shape),
    "Log-normal": lambda rng, shape: rng.lognormal(size=shape),
    "Gaussian, autocorrelation 0.5": lambda rng, shape: signal.lfilter([1], [1, -0.5], rng.normal(size=shape), axis=0),
}
NEW, HALVED, CORRELATED, ONE_ARC = (
    "A new random graph",
    "Standard deviations halved",
    "Correlations 0 to 0.5",
    "One arrow",
)
CHANGES = [(NEW, 100), (NEW, 1_000), (NEW, 10_000), (NEW, STABLE)]
CHANGES += [(kind, age) for kind in (HALVED, CORRELATED) for age in (1_000, STABLE)]
CHANGES += [(ONE_ARC, 300), (ONE_ARC, 10_000)]


def learner(published: bool) -> sc.OnlineLearner:
    names = [f"V{number}" for number in range(WIDTH)]
    return sc.OnlineLearner(names, lambda covariance, size: [], schedule="demand", published=published)


def stable(noise: str, published: bool, seed: int) -> dict[str, int]:
    rng, stream = np.random.default_rng([1, seed]), learner(published)
    effects = weight_matrix(additive_parts(random_network(WIDTH, rng).mechanisms)).T
    stream.update(NOISES[noise](rng, (STABLE, WIDTH)) @ np.linalg.inv(np.eye(WIDTH) - effects))
    return {"alarms": len(stream.changes), "skipped": stream.skipped}


def stretches(kind: str, age: int, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    if kind == CORRELATED:
        mixing = np.linalg.cholesky(np.eye(WIDTH) / 2 + 0.5).T
        return rng.normal(size=(age, WIDTH)), rng.normal(size=(PATIENCE, WIDTH)) @ mixing
    old = random_network(WIDTH, rng)
    new = {NEW: random_network(WIDTH, rng), HALVED: old, ONE_ARC: rewired(old, 1, rng)}[kind]
    return old.sample(age, rng).values, new.sample(PATIENCE, rng).values / (2 if kind == HALVED else 1)


def changing(kind: str, age: int, published: bool, seed: int) -> dict[str, float]:
    """The published detector has reacted when it first forgets, even within the episode of an earlier false alarm."""
    before, after = stretches(kind, age, np.random.default_rng([2, seed]))
    stream = learner(published)
    stream.update(before)
    for delay, row in enumerate(after, 1):
        changes, size = len(stream.changes), stream.sample_size
        stream.update(row)
        if len(stream.changes) > changes or (published and stream.sample_size < size + 1):
            return {"delay": delay}
    return {"delay": np.inf}


def false_alarms() -> None:
    tasks = [
        {"noise": noise, "published": published, "seed": seed}
        for noise in NOISES
        for published, streams in ((False, 50 if noise == "Gaussian" else 10), (True, 3))
        for seed in range(streams)
    ]
    outcomes, rows = measured(stable, tasks), []
    for noise in NOISES:
        ours, theirs = (gathered(outcomes, "alarms", noise=noise, published=published) for published in (False, True))
        skipped = gathered(outcomes, "skipped", noise=noise, published=False)
        rows.append(
            {
                "Errors": noise,
                "Default: false alarms": f"{ours.mean():.2f} ({ours.sum()} in {len(ours)} streams)",
                "Default: rows skipped": f"{skipped.mean():.1f}",
                "As published: false alarms": f"{theirs.mean():.2f} ({theirs.sum()} in {len(theirs)} streams)",
            }
        )
    publish("streams.md", "false-alarms", rows)


def delays() -> None:
    def shown(delay: float) -> str:
        return f"{delay:,.0f}" if np.isfinite(delay) else "missed"

    tasks = [
        {"kind": kind, "age": age, "published": published, "seed": seed}
        for kind, age in CHANGES
        for published, streams in ((False, 31), (True, 5 if age == STABLE else 15))
        for seed in range(streams)
    ]
    outcomes, rows = measured(changing, tasks), []
    for kind, age in CHANGES:
        row: Row = {"Change": kind, "After rows": f"{age:,}"}
        for title, published in (("Default", False), ("As published", True)):
            found = gathered(outcomes, "delay", kind=kind, age=age, published=published)
            row[f"{title}: median"] = shown(np.median(found))
            if not published:
                row["Longest"] = shown(found.max())
            row[f"{title}: found"] = f"{np.isfinite(found).sum()} of {len(found)}"
        rows.append(row)
    publish("streams.md", "delays", rows)


if __name__ == "__main__":
    run_parts(false_alarms, delays)
