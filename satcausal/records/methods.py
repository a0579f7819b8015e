"""What can be asked of each method's record, and what only some methods find.

Code reads the table, and never compares the names of methods. In a file, the payloads' fields stand under "details".
"""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Basis = Literal["ranked-findings", "optimal-findings", "statements", "pag-list", "rules", "one-graph"]


class Capabilities(NamedTuple):
    """
    Attributes
    ----------
    basis
        What the statuses rest on, and so which queries answer for the record. Ranked findings also give repairs,
        suggestions and support in steps; they and a list of PAGs give predictions.
    all_or_nothing
        If any finding clashes, the method concludes nothing.
    all_marks
        A PAG of this method has every mark that the tests imply, so ION can take it.
    selection
        It honours a study's `selected_on`.
    """

    basis: Basis = "one-graph"
    all_or_nothing: bool = False
    all_marks: bool = True
    selection: bool = False


METHODS = {
    "combine": Capabilities("ranked-findings", selection=True),
    "csat": Capabilities("ranked-findings", all_or_nothing=True),
    "sat": Capabilities("statements"),
    "asp": Capabilities("statements"),
    "ion": Capabilities("pag-list"),
    "iod": Capabilities("pag-list"),
    "slpr": Capabilities("rules"),
    "rfci": Capabilities(all_marks=False),
    "ic-star": Capabilities(all_marks=False),
}
"""A method that is not listed has the defaults."""


Names = list[str]
NEAR_MISS = 0.5
"""A missing edge is listed among the `gains` if it would pay this share of its price."""


@dataclass
class Derivation:
    """How a learner came to its one graph.

    Attributes
    ----------
    rules, refused
        The steps that set marks, and those that clashed: each is a, the pattern, b, the rule, and the nodes it used.
    ambiguous, limited
        Triples that the tests leave undecided, and edges for which some sets were not tried.
    set_aside
        Variables whose edges could not be tested.
    knowledge
        As the keywords of `Knowledge`.
    fitted, gains
        Of a search by score: the best graph, as a, the marks and b; and for its edges and the near misses, the pair,
        the log likelihood that the edge adds, and its price.
    """

    rules: list[Names] = field(default_factory=list)
    refused: list[Names] = field(default_factory=list)
    ambiguous: list[Names] = field(default_factory=list)
    limited: list[Names] = field(default_factory=list)
    set_aside: Names = field(default_factory=list)
    knowledge: dict[str, list[Any]] = field(default_factory=dict)
    missing_edges: Literal["definite", "apparent"] | None = None  # vcsgs
    equivalent_edges: list[Names] | None = None  # acpc
    pseudo_independent: list[Names] | None = None  # acpc
    pieces: list[Names] | None = None  # the decompositions
    p_threshold: float | None = None  # pc-fdr
    order: Names | None = None  # tpda-ii
    fitted: list[Names] | None = None
    gains: list[tuple[str, str, float, float]] | None = None


@dataclass
class Optimality:
    """How far the least loss is proven.

    Where ranked findings were weighed, `optima` has the lightest sets to drop, as positions among all the findings,
    and `greedy_loss` is what `combine` would have dropped.
    """

    optimal: bool
    lower_bound: float
    optima: list[list[int]] | None = None
    all_optima: bool | None = None
    greedy_loss: float | None = None


@dataclass
class PagList:
    fitting_pags: int
    list_complete: bool


@dataclass
class Experimented:
    """An active learner's experiments. With `roles`, the record holds the edges of one target only."""

    experiments: list[dict[str, Any]]
    contradictions: list[str]
    roles: dict[str, str] | None = None
