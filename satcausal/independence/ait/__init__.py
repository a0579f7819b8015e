"""The argumentative independence test (Bromberg and Margaritis, JMLR 10, 2009).

On small samples, test results contradict the axioms of independence. Each result is believed with some strength,
the axioms build arguments from results, and a result is overturned if a stronger argument against it survives.
"""

import threading
from collections.abc import Mapping

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.graphs.bitsets import bitset
from satcausal.independence.ait.arguments import EVIDENCE_PER_LOG_P, Argument, KnowledgeBase
from satcausal.independence.ait.axioms import Claim
from satcausal.independence.ait.versions import Approximate, Exact, TopDown
from satcausal.independence.base import Batch, IndependenceTest

__all__ = ["ArguedTest", "argue_with", "overturned_in"]

VERSIONS: dict[str, type[Approximate | TopDown | Exact]] = {
    "approximate": Approximate,
    "top-down": TopDown,
    "exact": Exact,
}

_ARGUING = threading.RLock()
"""Worker threads share one dialogue. It is plain Python, so taking turns costs them nothing."""
LEAST_MARGIN = 1e-3
"""So that an overturned result lies on the other side of alpha, and not on it."""


class ArguedTest(IndependenceTest):
    """A test whose results may be overturned. An undecidable one stays so. `count` includes the premises tested."""

    def __init__(self, test: IndependenceTest, version: str) -> None:
        if version not in VERSIONS:
            raise unknown("version", version, VERSIONS, "argue")
        most = VERSIONS[version].most_variables
        if most and test.size > most:
            raise InputError(
                f"argue={version!r} takes at most {most} variables, and there are {test.size}. "
                "Use argue='approximate', or drop columns."
            )
        super().__init__(test.names, test.alpha)
        self.test = test
        self.name = f"{test.name}, argued ({version})"
        self.cost = 5 * test.cost + 200
        self._base = KnowledgeBase(test)
        self._judge = VERSIONS[version](self._base)
        self._overturned: dict[Argument, Argument] = {}

    def overturned(self) -> list[str]:
        """A sentence for each result that was asked for and overturned, with the argument. Numbers are strengths."""
        return sorted(
            f"The test found that {result.sentence(self.names)}. Overturned: {argument.sentence(self.names)}."
            for result, argument in self._overturned.items()
        )

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        tests = zip(xs.tolist(), ys.tolist(), given.tolist(), strict=True)
        with _ARGUING:
            before = self.test.count
            log_p, rows = np.array([self._judged(*test) for test in tests]).T
            self.tally(self.test.count - before - len(xs))
        return Batch(log_p, -log_p, rows)

    def _judged(self, x: list[int], y: list[int], given: list[int]) -> tuple[float, int]:
        verdict = self.test(x, y, given)
        result = self._base.result(Claim.of(bitset(x), bitset(y), bitset(given), True))
        if not result or not (argument := self._judge.against(result)):
            return verdict.log_p, verdict.rows
        self._overturned[result] = argument
        # Only the margin of victory counts as evidence, so that a near thing ranks low among the findings.
        margin = max((argument.log_odds - result.log_odds) / EVIDENCE_PER_LOG_P, LEAST_MARGIN)
        return min(self.log_alpha + (margin if argument.claim.independent else -margin), 0.0), verdict.rows


def overturned_in(tests: Mapping[str, IndependenceTest]) -> list[str]:
    """What argumentation overturned in each study's test."""
    argued = {study: test for study, test in tests.items() if isinstance(test, ArguedTest)}
    return [f"In {study}: {sentence}" for study, test in argued.items() for sentence in test.overturned()]


def argue_with(test: IndependenceTest, version: bool | str = True) -> IndependenceTest:
    """Wrap a test in "approximate" (or True), "top-down" or "exact" argumentation. False leaves it as it is."""
    if version is False:
        return test
    return ArguedTest(test, "approximate" if version is True else version)
