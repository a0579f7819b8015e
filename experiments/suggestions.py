"""How many open claims two further studies settle: those of `suggest`, random ones, and a rule of thumb's."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean

import satcausal as sc
from experiments.publish import publish
from experiments.running import Row, measured, run_parts
from satcausal.api.result import Result
from satcausal.questions.suggest.supposing import claim_statuses
from satcausal.records.findings import Finding
from satcausal.simulation.truth import Truth, read_truth
from tests.questions.suggest.cases import first_studies, integrated, run_study

VARIABLES, UNMEASURED, STUDIES = 12, 0.4, 2
CASES, RANDOM_RUNS = 6, 1
SETTINGS = [(5, 1, 2000)]
"""The panel size, how many variables a study randomises, and its rows."""
Plan = tuple[Sequence[str], Sequence[str]]


def open_claims(result: Result) -> list[Finding]:
    return [claim for claim, status in claim_statuses(result.record).items() if status == "possible"]


def is_true(claim: Finding, truth: Truth) -> bool:
    a, b = claim.variables
    return truth.claims_about(a, b)[sc.Edge(a, b, "o-o").field_of(claim)]


def one_case(seed: int, size: int, targets: int, rows: int | None) -> Row:
    network, first = first_studies(VARIABLES, UNMEASURED, seed, rows)
    start, rng = integrated(first), random.Random(seed)
    claims, truth = open_claims(start), read_truth(network)

    def suggested(result: Result) -> Plan:
        best = sc.suggest(result, panel_size=size, max_targets=targets, top=1)
        return (best[0].measure, best[0].intervene) if best else at_random(result)

    def at_random(result: Result) -> Plan:
        panel = rng.sample(result.variables, size)
        return panel, panel[:targets]

    def most_open(result: Result) -> Plan:
        count = Counter(name for claim in open_claims(result) for name in claim.variables)
        panel = sorted(result.variables, key=lambda name: -count[name])[:size]
        return panel, panel[:targets]

    def follow(choose: Callable[[Result], Plan]) -> tuple[int, int]:
        """The claims settled rightly and wrongly."""
        studies, result = list(first), start
        for step in range(STUDIES):
            studies.append(run_study(network, f"next{step}", *choose(result), rows))
            result = integrated(studies)
        statuses = claim_statuses(result.record)
        now = {claim: statuses.get(claim, "absent") for claim in claims}
        settled = {claim: status == "present" for claim, status in now.items() if status in ("present", "absent")}
        right = [holds == is_true(claim, truth) for claim, holds in settled.items()]
        return sum(right), len(right) - sum(right)

    runs = {"suggest": [follow(suggested)], "rule": [follow(most_open)]}
    runs["random"] = [follow(at_random) for _ in range(RANDOM_RUNS)]
    row: Row = {"open": len(claims)}
    for name, counts in runs.items():
        row[name], row[f"{name}, wrong"] = map(fmean, zip(*counts, strict=True))
    return row


def summary(size: int, targets: int, rows: int | None) -> Row:
    tasks = [{"seed": seed, "size": size, "targets": targets, "rows": rows} for seed in range(CASES)]
    cases = measured(one_case, tasks)

    def mean(name: str) -> float:
        return fmean(case[name] for case in cases)

    def settled(name: str) -> str:
        return f"{mean(name):.1f} ({mean(f'{name}, wrong'):.1f})"

    return {
        "Each study": f"{'randomises 1 of' if targets else 'observes'} {size}",
        "Rows": "exact" if rows is None else f"{rows:,}",
        "Open at first": f"{mean('open'):.0f}",
        "`suggest`": settled("suggest"),
        "Rule of thumb": settled("rule"),
        "Random": settled("random"),
        "Cases ahead of random": f"{sum(case['suggest'] > case['random'] for case in cases)} of {CASES}",
    }


def gain() -> None:
    publish("questions.md", "suggest", [summary(*setting) for setting in SETTINGS])


if __name__ == "__main__":
    run_parts(gain)
