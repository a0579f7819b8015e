"""Findings: the statements about the causal graph that studies and knowledge make."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal[
    "adjacent", "separated", "collider", "non-collider", "dependent", "independent", "causes", "does-not-cause",
    "edge", "no-edge", "confounded", "not-confounded", "joined", "not-joined",
    "exogenous", "acts-only-on", "acts-through", "unconfounded",
]  # fmt: skip


class Meaning(NamedTuple):
    """What a kind of finding says about a graph.

    A kind that `affirms` says that what it is `about` is there, so adding an edge never makes it false. The `marks`
    are those of a kind about one edge.
    """

    about: Literal["inducing-path", "connection", "triple", "ancestry", "edge", "context"]
    affirms: bool
    opposite: Kind | None
    marks: str = ""

    @property
    def names_an_edge(self) -> bool:
        """Whether an edge between its first two variables is the plainest way for it to hold."""
        return self.affirms and self.about != "triple"


KINDS: dict[Kind, Meaning] = {
    # x, y: no set of the study's variables separates them; or one does, and `given` is the one found
    "adjacent": Meaning("inducing-path", True, "separated"),
    "separated": Meaning("inducing-path", False, "adjacent"),
    # x, y: connected given exactly `given`
    "dependent": Meaning("connection", True, "independent"),
    "independent": Meaning("connection", False, "dependent"),
    # x, z, y: z is an ancestor of x, of y or of a fixed variable
    "non-collider": Meaning("triple", True, "collider"),
    "collider": Meaning("triple", False, "non-collider"),
    # x, y, ...: x is an ancestor of at least one of the others
    "causes": Meaning("ancestry", True, "does-not-cause"),
    "does-not-cause": Meaning("ancestry", False, "causes"),
    "edge": Meaning("edge", True, "no-edge", "-->"),
    "no-edge": Meaning("edge", False, "edge", "-->"),
    "confounded": Meaning("edge", True, "not-confounded", "<->"),
    "not-confounded": Meaning("edge", False, "confounded", "<->"),
    "joined": Meaning("edge", True, "not-joined", "*-*"),
    "not-joined": Meaning("edge", False, "joined", "*-*"),
    "exogenous": Meaning("context", False, None),  # x: no arrowhead at x
    "unconfounded": Meaning("context", False, None),  # x: no hidden common cause with any variable
    "acts-only-on": Meaning("context", False, None),  # x, y, ...: x has no children but these
    "acts-through": Meaning("context", False, None),  # x, y, ...: every child of x is a child of one of the others
}

CLAIM_KINDS: tuple[Kind, ...] = ("joined", "edge", "confounded", "causes")
"""What a user can ask about a pair."""
CERTAIN = math.inf
"""The strength of knowledge."""
BY_DESIGN = "design"
"""The source of what a study's declared intervention says about its context."""
CONTEXT_PREFIX = "the intervention in "
"""With a study's name, this names its context. A finding about a context has it as the first variable."""


@dataclass(frozen=True, slots=True)
class Finding:
    """One statement about the graph, as it stands under the regime of `study`; with no study, about the graph itself.

    A claim put to the solver is a finding too, such as `Finding("no-edge", ("a", "b"))`.

    Attributes
    ----------
    given, log_p, n
        The test behind it: for "adjacent" the one that came nearest to separating, and for a collider or
        non-collider the one that separated `ends`.
    ends
        Of a discriminating path. Empty where the pair tested is the first and last of `variables`.
    strength
        Sets the rank. It is on the scale of log odds, but is no calibrated probability.
    pooled
        How many studies' data went into `log_p` and `n`.
    limited
        Depth or too few rows kept the search from trying every set.
    source
        For knowledge, the key that it came from, such as "tiers".
    """

    kind: Kind
    variables: tuple[str, ...]
    study: str | None = None
    given: tuple[str, ...] = ()
    strength: float = CERTAIN
    log_p: float | None = None
    n: int | None = None
    pooled: int = 1
    ends: tuple[str, ...] = ()
    limited: bool = False
    source: str = ""

    @property
    def rank(self) -> tuple[float, str, str, tuple[str, ...], tuple[str, ...]]:
        """Sorts the strongest first, and breaks ties without regard to input order."""
        return -self.strength, self.kind, self.study or "", self.variables, self.given

    @property
    def meaning(self) -> Meaning:
        return KINDS[self.kind]

    @property
    def tested_pair(self) -> tuple[str, str]:
        """The two variables whose independence was tested."""
        ends = self.ends or self.variables
        return ends[0], ends[-1]

    @property
    def is_fragile(self) -> bool:
        """Whether taking an edge away can make it false."""
        return self.meaning.affirms or self.kind == "acts-through"

    def denied(self) -> "Finding":
        """The claim that this one is false."""
        assert self.meaning.opposite
        return Finding(self.meaning.opposite, self.variables, self.study, self.given)


def by_rank(findings: Iterable[Finding]) -> list[Finding]:
    """The strongest first."""
    return sorted(findings, key=lambda finding: finding.rank)
