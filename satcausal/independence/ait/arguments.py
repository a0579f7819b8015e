"""Arguments, their strength, and the test results that they start from."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from satcausal.graphs.bitsets import members
from satcausal.independence.ait.axioms import Claim
from satcausal.independence.base import IndependenceTest

EVIDENCE_PER_LOG_P = 0.5
"""Under dependence p is taken as Beta(1/2, 1), and the prior is the one that gives even odds at p = alpha."""

MOST_ODDS_OF_INDEPENDENCE = 99
"""However small alpha is, a large p-value may only mean little power."""

UNIT = 2**32
"""Doubt is -log(strength) in whole units of 1 / UNIT, so that its sums and ties do not depend on their order."""

EVEN = round(math.log(2) * UNIT)
"""The doubt of a coin toss. A weaker argument cannot overturn any test."""


class Argument(NamedTuple):
    """A test's own result, or one rule applied to the conclusions of further arguments."""

    claim: Claim
    doubt: int
    rule: str = ""
    premises: tuple["Argument", ...] = ()

    @classmethod
    def by(cls, rule: str, premises: Sequence["Argument"], claim: Claim) -> "Argument":
        """Strengths multiply. The added unit makes every argument strictly weaker than its parts."""
        return cls(claim, 1 + sum(premise.doubt for premise in premises), rule, tuple(premises))

    @property
    def strength(self) -> float:
        return math.exp(-self.doubt / UNIT)

    @property
    def log_odds(self) -> float:
        return -math.log(math.expm1(max(self.doubt, 1) / UNIT))

    def sentence(self, names: Sequence[str]) -> str:
        if not self.premises:
            return f"{in_words(self.claim, names)} ({self.strength:.3f})"
        reasons = " and ".join(f"[{premise.sentence(names)}]" for premise in self.premises)
        return f"{in_words(self.claim, names)} ({self.strength:.3f}), by {self.rule} from {reasons}"


def in_words(claim: Claim, names: Sequence[str]) -> str:
    def listed(variables: int) -> str:
        chosen = sorted(names[variable] for variable in members(variables))
        return chosen[0] if len(chosen) == 1 else "{" + ", ".join(chosen) + "}"

    left, right = sorted((listed(claim.x), listed(claim.y)))
    condition = f" given {listed(claim.z)}" if claim.z else ""
    return f"{left} and {right} are {'independent' if claim.independent else 'dependent'}{condition}"


class KnowledgeBase:
    """What the test says of each triple, asked when first needed."""

    def __init__(self, test: IndependenceTest) -> None:
        self._test = test
        self._results: dict[tuple[int, int, int], Argument | None] = {}
        self.variables = (1 << test.size) - 1
        self.least_doubt_of_independence = self._doubt(0.0)

    def result(self, claim: Claim) -> Argument | None:
        """The test's result on the claim's triple, for the claim or against it. None if it is undecidable."""
        triple = claim[:3]
        if triple not in self._results:
            verdict = self._test(*(tuple(members(part)) for part in triple))
            decided = verdict.independent or verdict.dependent
            found = Claim(*triple, verdict.independent)
            self._results[triple] = Argument(found, self._doubt(verdict.log_p)) if decided else None
        return self._results[triple]

    def support(self, claim: Claim) -> Argument | None:
        """The test's result, if it is this claim."""
        result = self.result(claim)
        return result if result and result.claim == claim else None

    def _doubt(self, log_p: float) -> int:
        log_odds = min(EVIDENCE_PER_LOG_P * (log_p - self._test.log_alpha), math.log(MOST_ODDS_OF_INDEPENDENCE))
        return min(round(np.logaddexp(0, -abs(log_odds)) * UNIT), EVEN - 1)

    def to_beat(self, argument: Argument) -> int:
        """A contrary argument is preferred if its doubt is below this. Ties go to the test's side, or dependence."""
        result = self.result(argument.claim)
        loses_ties = result.claim != argument.claim if result else argument.claim.independent
        return argument.doubt + loses_ties
