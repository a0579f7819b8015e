"""What the formats share: a graph as another tool holds it, and what such a graph cannot say."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from satcausal.core.errors import InputError
from satcausal.core.phrases import counted, listed
from satcausal.records.record import GraphKind, NamedEdges, Record
from satcausal.views.edge_filter import is_summary, is_undersold
from satcausal.views.legend import cautions

SUMMARY_TAG = "satcausal_summary"
"""Written into a file whose edges have statuses, so that it is not read back as one graph."""


@dataclass
class ForeignGraph:
    """`kind` is None where the file does not say. `variables` need not repeat the ends of the edges."""

    variables: list[str] = field(default_factory=list)
    edges: NamedEdges = field(default_factory=list)
    kind: GraphKind | None = None
    hidden: list[str] = field(default_factory=list)
    selected: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)

    def join_opposite_arrows(self) -> None:
        """Tools that have only arrows, such as bnlearn, write an undirected edge as two."""
        arrows = {(a, b) for a, marks, b in self.edges if marks == "-->"}
        self.edges = [(a, "---" if {(a, b), (b, a)} <= arrows else marks, b) for a, marks, b in self.edges]


def refuse_summary(is_one: bool) -> None:
    if is_one:
        raise InputError(
            "this is a summary of many graphs, and cannot be read as one. Load the result's .json instead."
        )


def renamed(names: Sequence[str], mend: Callable[[str], str]) -> dict[str, str]:
    """A different name for each that `mend` leaves alone. Names that need no mending keep their spelling."""
    taken = {name for name in names if mend(name) == name}
    result = {}
    for name in names:
        spelling = mend(name)
        if spelling != name:
            while spelling in taken:
                spelling += "_"
            taken.add(spelling)
        result[name] = spelling
    return result


def renaming_losses(names: dict[str, str]) -> list[str]:
    changes = [f"{old!r} as {new!r}" for old, new in names.items() if old != new]
    return [f"The format cannot hold every name; it has {listed(changes, most=10)}."] if changes else []


def is_dag(record: Record) -> bool:
    """Whether a tool that knows only DAGs would read it rightly."""
    arrows = all(edge.marks in ("-->", "<--") and edge.status == "present" for edge in record.edges)
    return arrows and record.graph in ("dag", "cpdag")


def single_graph_losses(record: Record) -> list[str]:
    """What is lost in a format that has one kind of line, and one pair of marks for each pair of variables."""
    said = cautions(record)
    if is_summary(record):
        said.append("A summary is not a PAG: do not derive adjustment sets or separations from this file.")
    if record.graph == "summary":
        said.append("Its arrowheads rule out a direct cause only; a PAG's rule out indirect causes too.")
    if unsure := sum(edge.status != "present" for edge in record.edges):
        said.append(
            f"The other tool will take {counted(unsure, 'possible or undecided edge')} for present; "
            "filter by status to leave them out."
        )
    if undersold := sum(map(is_undersold, record.edges)):
        said.append(f"Of {counted(undersold, 'pair')}, more is known than the marks can say.")
    return said
