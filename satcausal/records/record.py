"""What a run found, and how."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from itertools import chain
from typing import Any, Literal, Protocol, cast

import numpy as np

from satcausal import __version__
from satcausal.core.errors import InputError, known_names
from satcausal.core.run import Run
from satcausal.records.effects import EdgeEffect
from satcausal.records.findings import Finding
from satcausal.records.methods import METHODS, Capabilities, Derivation, Experimented, Names, Optimality, PagList
from satcausal.records.posterior import Posterior
from satcausal.records.separations import Separations

Status = Literal["present", "possible", "absent", "undecided"]
GraphKind = Literal["summary", "mag-summary", "cpdag", "dag", "pag"]
NamedPair = tuple[str, str]
NamedEdges = list[tuple[str, str, str]]
"""One whole graph, as (a, marks, b). A pair may appear more than once."""
FIELDS = ("status", "a_to_b", "b_to_a", "confounded")
FourStatuses = tuple[Status, Status, Status, Status]
FEWEST_VALUES = 20


def claims_about(a: str, b: str) -> tuple[Finding, ...]:
    """The claims behind an edge's four `FIELDS`."""
    return Finding("joined", (a, b)), Finding("edge", (a, b)), Finding("edge", (b, a)), Finding("confounded", (a, b))


def status_of(can_hold: bool | None, can_fail: bool | None) -> Status:
    """None stands for a query that was not settled."""
    if can_hold is False or can_fail is False:
        return "absent" if can_hold is False else "present"
    return "possible" if can_hold and can_fail else "undecided"


def status_seen(with_it: bool, without_it: bool, seen_all: bool) -> Status:
    """From a list of fitting graphs."""
    unseen = False if seen_all else None
    return status_of(with_it or unseen, without_it or unseen)


@dataclass(frozen=True)
class Edge:
    """One pair. A learner of a single graph fills only `a`, `b`, `marks` and the weakest test.

    Attributes
    ----------
    marks
        The mark at a, "-", and the mark at b.
    status, a_to_b, b_to_a, confounded
        About any edge between the pair, a -> b, b -> a and a <-> b.
    together, inseparable
        In how many studies the pair was measured together on enough rows to tell, and in how many of them no set
        separated it.
    support
        For those of the four statuses that are present or absent, by name: the strength of the weakest finding
        needed to force it.
    probability
        Of each of the four claims, by name, where graphs were fitted. That of `status` is of any edge.
    effect
        Its sign and standardised size, pooled and in each study, where graphs were fitted and a study can give them.
    given, log_p
        The test that came nearest to removing the edge.
    """

    a: str
    b: str
    marks: str
    status: Status = "present"
    a_to_b: Status | None = None
    b_to_a: Status | None = None
    confounded: Status | None = None
    together: int | None = None
    inseparable: int | None = None
    support: dict[str, float] = field(default_factory=dict, hash=False)
    given: tuple[str, ...] | None = None
    log_p: float | None = None
    probability: dict[str, float] | None = field(default=None, hash=False)
    effect: EdgeEffect | None = None

    @classmethod
    def summarising(cls, a: str, b: str, statuses: FourStatuses, **rest: Any) -> "Edge":
        """The edge with the marks that follow from `status`, `a_to_b`, `b_to_a` and `confounded`."""
        _, a_to_b, b_to_a, confounded = statuses
        at_a = "<" if a_to_b == "absent" else "-" if b_to_a == confounded == "absent" else "o"
        at_b = ">" if b_to_a == "absent" else "-" if a_to_b == confounded == "absent" else "o"
        return cls(a, b, f"{at_a}-{at_b}", *statuses, **rest)

    def field_of(self, claim: Finding) -> str:
        """Which of the `FIELDS` holds the status of a claim about this pair."""
        if claim.kind == "edge":
            return "a_to_b" if claim.variables[0] == self.a else "b_to_a"
        return "status" if claim.kind == "joined" else "confounded"

    def status_of(self, claim: Finding) -> Status:
        return getattr(self, self.field_of(claim)) or "undecided"

    def __str__(self) -> str:
        return f"{self.a} {self.marks} {self.b}"


@dataclass(frozen=True)
class Conflict:
    """A finding that was dropped.

    `against` is a minimal set of kept findings that it contradicts, where the method worked one out. `proven` is
    false if the solver gave up before it knew whether the finding fits. `note` adds a sentence.
    """

    finding: Finding
    against: tuple[Finding, ...] = ()
    proven: bool = True
    note: str = ""


def strongest_first(conflicts: Iterable[Conflict]) -> list[Conflict]:
    return sorted(conflicts, key=lambda conflict: conflict.finding.rank)


@dataclass(frozen=True)
class Regime:
    """The conditions of one study: what was measured, cut off from its causes, and held fixed.

    A `constant` variable was either held fixed or not recorded; a graph fits if it does under either reading.
    `recorded` counts the values of each variable that has gaps.
    """

    name: str
    measured: tuple[str, ...]
    cut: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    constant: tuple[str, ...] = ()
    intervention: dict[str, str] = field(default_factory=dict, hash=False)
    rows: int | None = None
    test: str | None = None
    sha256: str = ""
    recorded: dict[str, int] | None = field(default=None, hash=False)
    selected_on: tuple[str, ...] = ()

    @property
    def sparse(self) -> set[str]:
        """The variables whose gaps leave too few values to tell anything."""
        return {name for name, count in (self.recorded or {}).items() if count < FEWEST_VALUES}

    @property
    def selection(self) -> tuple[str, ...]:
        """The node that stands for getting into the study, if anything decided that. The solver holds it fixed."""
        return (f"the selection on {' and '.join(self.selected_on)}",) if self.selected_on else ()


def selections_of(studies: Iterable[Regime]) -> dict[str, tuple[str, ...]]:
    """Each node that stands for a selection, with its causes."""
    return {name: study.selected_on for study in studies for name in study.selection}


def selection_edges(studies: Iterable[Regime]) -> NamedEdges:
    return [(cause, "-->", name) for name, causes in selections_of(studies).items() for cause in causes]


def with_selection(study: Regime) -> Regime:
    return replace(study, fixed=tuple(dict.fromkeys((*study.fixed, *study.selection))))


class Measuring(Protocol):
    @property
    def measured(self) -> Sequence[str]: ...


@dataclass(frozen=True)
class Context:
    """A variable that stands for what differs between a study and its baseline. It varies only in `regime`, which is
    the two studies together."""

    name: str
    study: str
    baseline: str
    regime: Regime


def measured_together(variables: Sequence[str], studies: Iterable[Measuring]) -> np.ndarray:
    """For each pair of the variables, how many studies measured both."""
    measured = np.array([np.isin(variables, study.measured) for study in studies], np.float32)
    measured = measured.reshape(-1, len(variables))
    return (measured.T @ measured).astype(np.int32)


def could_tell(variables: Sequence[str], studies: Iterable[Regime]) -> np.ndarray:
    """As `measured_together`, but without the studies that have only a few values of either."""
    return measured_together(variables, (replace(at, measured=(*{*at.measured} - at.sparse,)) for at in studies))


def regimes_with(studies: Sequence[Regime], contexts: Sequence[Context]) -> list[Regime]:
    """The studies' regimes and the contexts' own, with each context held fixed wherever it is not measured."""
    return [
        replace(at, fixed=(*at.fixed, *(context.name for context in contexts if context.regime is not at)))
        for at in (*studies, *(context.regime for context in contexts))
    ]


class HasFindings(Protocol):
    findings: list[Finding]
    separations: list[Separations]


@dataclass
class Record:
    """Everything that is saved.

    Attributes
    ----------
    graph
        How to read the edges: as a summary of causal graphs or of MAGs, or as one CPDAG, DAG or PAG.
    findings, separations
        All the evidence, kept or dropped. The "separated" findings are in `separations` alone.
    contexts
        Findings may name these and their regimes. They are not among `variables`, `studies` or `edges`.
    notes, assumptions
        Sentences for the reader.
    graphs
        The fitting graphs, for the methods that list them.
    best, posterior
        The graph that fits all studies best, and those sampled around it, where graphs were fitted.
    example, none_fits
        One graph that fits the findings kept, if one was found; whether it is shown that none fits them all.
    causes
        By status, the pairs whose ancestry is not absent, for the methods that settle it during the run.
    overturned
        Sentences on the tests that argumentation reversed.
    targets
        For each study with an unknown target, the estimate.
    hidden
        The variables that stand for hidden causes.
    member, filter
        Of a record made from another: the method of which it is one fitting graph; what it leaves out, in words.
    whole
        Of a filtered view, which is never saved: the record that it was made from.
    """

    method: str
    variables: tuple[str, ...]
    edges: list[Edge]
    graph: GraphKind = "summary"
    complete: bool = True
    tests: int = 0
    seconds: float = 0.0
    conflicts: list[Conflict] = field(default_factory=list)
    loss: float | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    version: str = ""
    studies: list[Regime] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    graphs: list[NamedEdges] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    separations: list[Separations] = field(default_factory=list)
    contexts: list[Context] = field(default_factory=list)
    best: NamedEdges | None = None
    posterior: Posterior | None = None

    example: NamedEdges | None = None
    none_fits: bool | None = None
    causes: dict[Status, list[Names]] | None = None
    tests_spared: int | None = None
    overturned: list[str] = field(default_factory=list)
    targets: dict[str, Names] = field(default_factory=dict)
    hidden: Names = field(default_factory=list)
    member: str | None = None
    filter: list[str] = field(default_factory=list)
    whole: "Record | None" = field(default=None, repr=False, compare=False)
    stream: dict[str, Any] | None = None
    derivation: Derivation = field(default_factory=Derivation)
    optimality: Optimality | None = None
    pag_list: PagList | None = None
    experimented: Experimented | None = None

    retest = cast(Any, None)
    """Of a run that still has its data: gives a study's verdict on x, y and the conditions. It is not saved."""

    @property
    def capabilities(self) -> Capabilities:
        if self.optimality and self.optimality.optima is not None:
            return Capabilities("optimal-findings")
        return METHODS.get(self.method, Capabilities())

    @property
    def present_edges(self) -> NamedEdges:
        return [(edge.a, edge.marks, edge.b) for edge in self.edges if edge.status == "present"]

    @property
    def dropped(self) -> set[Finding]:
        return {conflict.finding for conflict in self.conflicts}

    @property
    def is_refuted(self) -> bool:
        """Whether a clash keeps the method from concluding anything."""
        return self.capabilities.all_or_nothing and bool(self.conflicts)

    @property
    def has_conclusions(self) -> bool:
        """Of ranked findings: whether the run settled which to keep, and found a graph that fits them."""
        return self.example is not None and not self.is_refuted

    @property
    def details(self) -> Mapping[str, Any]:
        """What only some methods find, as the file has it."""
        found = _unless_default(self, DETAILS)
        for name in PAYLOADS:
            if payload := getattr(self, name):
                found |= _unless_default(payload, vars(payload))
        return found | ({} if self.example is None else {"example": list(map(list, self.example))})

    def check_pair(self, a: str, b: str) -> None:
        known_names("variable", (a, b), self.variables)
        if a == b:
            raise InputError(f"{a!r} is named twice. Give two different variables.")

    def edge_between(self, a: str, b: str) -> Edge | None:
        return next((edge for edge in self.edges if (edge.a, edge.b) in ((a, b), (b, a))), None)

    def status(self, claim: Finding) -> Status:
        """As a summary has it. Ancestry is undecided unless the run settled it."""
        if claim.kind == "causes":
            if self.causes is None:
                return "undecided"
            return next((status for status, pairs in self.causes.items() if [*claim.variables] in pairs), "absent")
        edge = self.edge_between(*claim.variables)
        return edge.status_of(claim) if edge else "absent"

    def with_contexts(self) -> "Record":
        """As the solver sees it, with the `added_nodes` among the variables and the contexts' regimes as studies."""
        if not (added := self.added_nodes) or added[0] in self.variables:
            return self
        studies = list(map(with_selection, regimes_with(self.studies, self.contexts)))
        return replace(self, variables=(*self.variables, *added), studies=studies)

    @property
    def added_nodes(self) -> tuple[str, ...]:
        """The contexts and the selections. The solver has them after the variables."""
        return *(context.name for context in self.contexts), *selections_of(self.studies)


DETAILS = (
    "example",
    "none_fits",
    "causes",
    "tests_spared",
    "overturned",
    "targets",
    "hidden",
    "member",
    "filter",
    "stream",
)
PAYLOADS = {"derivation": Derivation, "optimality": Optimality, "pag_list": PagList, "experimented": Experimented}


def _unless_default(owner: Any, names: Collection[str]) -> dict[str, Any]:
    return {
        part.name: value
        for part in fields(owner)
        if part.name in names
        and (value := getattr(owner, part.name)) is not None
        and (value or part.default_factory is MISSING)
    }


def stamp(record: Record, run: Run, settings: Mapping[str, Any], notes: tuple[str, ...] = ()) -> Record:
    """Add how the record was made. Settings that the method itself wrote down win."""
    simple = {name: value for name, value in settings.items() if isinstance(value, str | int | float | None)}
    record.settings = simple | record.settings
    record.notes = [*notes, *record.notes]
    record.version, record.seconds = __version__, round(run.seconds, 3)
    return record


def all_findings(holder: HasFindings) -> Iterator[Finding]:
    """With the separations spelled out."""
    return chain(holder.findings, *holder.separations)
