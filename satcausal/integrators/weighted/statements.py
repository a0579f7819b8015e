"""From studies to weighted statements of dependence and independence."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, groupby

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.independence.ait import overturned_in
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.choose import study_tests
from satcausal.independence.tails import z_score
from satcausal.records.findings import Finding
from satcausal.studies.findings import regimes_of
from satcausal.studies.prepared import PreparedStudy, StudySet

WEIGHTS = ("log", "constant", "hard-dependencies")
HEAVIEST_TEST = 10_000.0
"""Log odds beyond this are as good as certain, and would crowd the solver's integers."""
MICROSECONDS_A_BATCH = 100_000


def check_weights(weights: str) -> None:
    if weights not in WEIGHTS:
        raise unknown("weights", weights, WEIGHTS)


def reweighted(statements: Sequence[Finding], weights: str) -> list[Finding]:
    """A hard dependence outweighs all independences together, so it gives way only where no graph can have it."""
    if weights == "log":
        return list(statements)
    heavy = 1.0 + sum(one.kind == "independent" for one in statements) * (weights == "hard-dependencies")
    return [replace(one, strength=heavy if one.kind == "dependent" else 1.0) for one in statements]


class Tester:
    """Runs the tests of the studies that have data. With `by_bic`, the level is that of BIC for each test's rows."""

    def __init__(self, studies: StudySet, testing: Testing, *, by_bic: bool = False) -> None:
        self._studies = [study for study in studies.studies if study.data is not None]
        self._measured = {study.name: set(study.measured) for study in self._studies}
        self._by_bic = by_bic and not testing.argue
        self._tests = study_tests(self._studies, testing)
        self.undecidable = 0
        if not self._studies and testing.settings != Testing(max_depth=testing.max_depth).settings:
            raise InputError("The studies are all statements, so nothing is tested. Leave out the options for tests.")
        self.regimes = regimes_of(studies, self._tests)

    @property
    def count(self) -> int:
        return sum(test.count for test in self._tests.values())

    @property
    def overturned(self) -> list[str]:
        return overturned_in(self._tests)

    def rounds(self, max_depth: int | None) -> Iterator[list[Finding]]:
        """For each size of conditioning set, a statement of dependence for each test that could be run."""
        deepest = max((len(study.measured) for study in self._studies), default=0) - 2
        for size in range(1 + (deepest if max_depth is None else min(deepest, max_depth))):
            yield [
                Finding("dependent", pair, study.name, given)
                for study in self._studies
                for pair in combinations(study.measured, 2)
                for given in combinations([name for name in study.measured if name not in pair], size)
                if not self._is_repeat(study, pair, given)
            ]

    def _is_repeat(self, study: PreparedStudy, pair: tuple[str, str], given: tuple[str, ...]) -> bool:
        """Whether the pair is copied from a study that answers the same question."""
        return any(
            set(pair) <= set(copied) and set(given) <= self._measured.get(source, set())
            for source, copied in study.copied.items()
        )

    def test(self, questions: Sequence[Finding], run: Run) -> list[Finding]:
        """The outcomes, with their log odds. Undecidable tests give none, nor do any left when the time is up."""
        found: list[Finding] = []
        for study, group in groupby(questions, lambda question: question.study):
            test, waiting = self._tests[study], list(group)
            node = {name: position for position, name in enumerate(test.names)}
            step = max(1, int(MICROSECONDS_A_BATCH / test.cost))
            for start in range(0, len(waiting), step):
                if run.expired:
                    return found
                asked = waiting[start : start + step]
                table = np.array([[node[name] for name in (*one.variables, *one.given)] for one in asked])
                batch = test.batch(table[:, 0], table[:, 1], table[:, 2:])
                odds = self._log_odds(test, batch, table.shape[1] - 2)
                for one, value, log_p, rows in zip(asked, odds.tolist(), batch.log_p.tolist(), batch.rows, strict=True):
                    if math.isnan(log_p):
                        self.undecidable += 1
                    else:
                        outcome, strength = one if value > 0 else one.denied(), min(abs(value), HEAVIEST_TEST)
                        found.append(replace(outcome, strength=strength, log_p=log_p, n=int(rows)))
        return found

    def _log_odds(self, test: IndependenceTest, batch: Batch, conditions: int) -> np.ndarray:
        """Of dependence: half of what the deviance exceeds its threshold by."""
        deviance = _deviance(batch.log_p)
        if not self._by_bic:
            return (deviance - _deviance(np.array(test.log_alpha))) / 2
        with np.errstate(divide="ignore", invalid="ignore"):
            if test.name == "fisher-z":  # -n log(1 - r**2) exactly, where r is the tanh of `angle`
                angle = batch.statistic / np.sqrt(batch.rows - conditions - 3)
                deviance = 2 * batch.rows * (np.logaddexp(angle, -angle) - math.log(2))
            return (deviance - np.log(batch.rows)) / 2


def _deviance(log_p: np.ndarray) -> np.ndarray:
    """The chi-square with one degree of freedom that has this p-value."""
    return z_score(log_p) ** 2
