"""What only some methods find. In a file, the fields of all these stand side by side under "details"."""

from dataclasses import dataclass, field
from typing import Any, Literal

Names = list[str]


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
    """

    rules: list[Names] = field(default_factory=list)
    refused: list[Names] = field(default_factory=list)
    ambiguous: list[Names] = field(default_factory=list)
    limited: list[Names] = field(default_factory=list)
    set_aside: Names = field(default_factory=list)
    knowledge: dict[str, list[Names]] = field(default_factory=dict)
    missing_edges: Literal["definite", "apparent"] | None = None  # vcsgs
    equivalent_edges: list[Names] | None = None  # acpc
    pseudo_independent: list[Names] | None = None  # acpc
    pieces: list[Names] | None = None  # the decompositions
    p_threshold: float | None = None  # pc-fdr
    order: Names | None = None  # tpda-ii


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
