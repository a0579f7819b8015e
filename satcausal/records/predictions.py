"""Predicted dependences between variables that were never measured together."""

from dataclasses import dataclass, field
from typing import Any, Literal

from satcausal.records.findings import Finding

Rule = Literal["full", "minimal", "every-graph"]

CHAIN_TESTS: dict[str, tuple[tuple[int, ...], ...]] = {
    "full": ((0, 2, 1), (0, 2), (0, 1), (1, 2), (0, 1, 2), (1, 2, 0)),
    "minimal": ((0, 2, 1), (0, 2)),
}
"""Each rule's tests in one study: a pair and then its condition, as places in (x, the study's own variable, w).

The first must show independence, and the others dependence.
"""


@dataclass(frozen=True, slots=True)
class Quadruple:
    """x and w are dependent, and are separated by a in the first of the `studies` and by b in the second."""

    x: str
    a: str
    b: str
    w: str
    studies: tuple[str, str]
    rule: str
    log_p: tuple[list[float], list[float]]
    rows: tuple[list[int], list[int]]

    @property
    def tests(self) -> list[Finding]:
        tests = []
        for study, own, log_ps, rows in zip(self.studies, (self.a, self.b), self.log_p, self.rows, strict=True):
            for number, (places, log_p, n) in enumerate(zip(CHAIN_TESTS[self.rule], log_ps, rows, strict=True)):
                names = tuple((self.x, own, self.w)[place] for place in places)
                tests.append(
                    Finding("dependent" if number else "independent", names[:2], study, names[2:], 0, log_p, n)
                )
        return tests


@dataclass(frozen=True, slots=True)
class Prediction:
    """That a and b are dependent. A prediction from a result has no other field set.

    Attributes
    ----------
    correlation
        By FTR-S. None where it abstains, or a variable is categorical.
    matching
        The correlation by statistical matching, which assumes a and b independent given the shared variables.
    quadruples
        How many choices of x and w make the rule fire.
    because
        The one of them whose x and w are most clearly dependent.
    given
        a and b also stay dependent given that x, that w, or both. For each of these sets, the partial correlation that
        the quadruple's chain implies, or None where it implies none.
    """

    a: str
    b: str
    correlation: float | None = None
    matching: float | None = None
    quadruples: int | None = None
    because: Quadruple | None = None
    given: dict[tuple[str, ...], float | None] = field(default_factory=dict, hash=False)


@dataclass
class Forecast:
    """All that one run of `predict` found.

    `pairs` counts those never measured together. If time ran out, `complete` is false: each prediction stands, but
    others may be missing.
    """

    rule: Rule
    predictions: list[Prediction]
    pairs: int
    complete: bool = True
    tests: int = 0
    seconds: float = 0.0
    settings: dict[str, Any] = field(default_factory=dict)
    version: str = ""
    notes: list[str] = field(default_factory=list)
