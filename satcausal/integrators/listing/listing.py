"""The fitting PAGs one at a time, under a limit on their number and on time, and the record that sums them up."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Literal

from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import EDGE_KINDS, MixedGraph
from satcausal.graphs.partial_mag import Stopped
from satcausal.integrators.listing.completion import Fit
from satcausal.integrators.listing.conditions import Conditions
from satcausal.integrators.listing.marginals import Marginals, PairCounts
from satcausal.records.methods import PagList
from satcausal.records.record import FourStatuses, NamedEdges, Record, all_findings, status_seen

Search = Callable[[Conditions, Run], Iterator[Fit]]

ASSUMPTIONS = [
    "The edges are those of a MAG, not direct causes: a --> b says that a is an ancestor of b and that no set of "
    "the variables separates them, and a <-> b that none does although neither is an ancestor of the other.",
    "One acyclic system lies behind all the studies, with hidden common causes allowed and no selection bias.",
    "Every test is taken to be right (faithfulness), and none is dropped.",
]
_CUT_SHORT = {
    "limit": ("its limit", "limit"),
    "time": ("the time limit", "time_limit"),
    "effort": ("its budget", "effort"),
}


class Listing(Iterator[NamedEdges]):
    """An iterator over the fitting PAGs, each a list of (a, marks, b). It searches only as far as it is read.

    Attributes
    ----------
    complete
        True once every fitting PAG has been yielded.
    stopped_by
        "limit", "time" or "effort" once the list has been cut short.
    """

    def __init__(self, method: str, found: Marginals, search: Search, run: Run, limit: int) -> None:
        self.complete = False
        self.stopped_by: Literal["limit", "time", "effort"] | None = None
        self._method, self._found = method, found
        self._count = 0
        self._adjacent: Counter[tuple[int, int]] = Counter()
        self._seen: set[tuple[int, str, int]] = set()
        self._pags = self._search(search, run, limit)

    def __next__(self) -> NamedEdges:
        return next(self._pags)

    def record(self) -> Record:
        """Read the list to its end, and sum it up."""
        graphs, found = list(self), self._found
        names, counts = found.variables, PairCounts(found)
        edges = []
        for a, b in combinations(range(len(names)), 2):
            if (statuses := self._statuses(a, b))[0] != "absent":
                edges.append(counts.edge(a, b, statuses))
        assumptions = ASSUMPTIONS.copy()
        if any(finding.kind in ("edge", "no-edge", "not-joined") for finding in found.findings):
            assumptions.append("Knowledge about single edges is read as about the MAG's edges.")
        return Record(
            self._method,
            names,
            edges,
            graph="mag-summary",
            complete=self._is_conclusive,
            tests=found.tests,
            studies=found.studies,
            notes=[*self._outcome(), *found.notes()],
            assumptions=assumptions,
            pag_list=PagList(self._count, self.complete),
            none_fits=self.complete and not self._count,
            overturned=found.overturned,
            graphs=graphs,
            findings=found.findings,
            separations=found.separations,
        )

    @property
    def _is_conclusive(self) -> bool:
        # Of no graph at all, every claim would hold.
        return self.complete and self._count > 0

    def _search(self, search: Search, run: Run, limit: int) -> Iterator[NamedEdges]:
        found = self._found
        if not found.finished:
            self.stopped_by = "time"
            return
        named = edge_namer(found.variables)
        run.report("Listing the graphs that fit", 0, 0)
        try:
            for fit in (
                () if found.impossible else search(Conditions(found.variables, found.studies, all_findings(found)), run)
            ):
                if self._count == limit:
                    self.stopped_by = "limit"
                    return
                self._count += 1
                self._adjacent.update(fit.pag.pairs())
                self._seen.update(fit.edges.edges())
                run.report(f"Listing the graphs that fit, {self._count:,} so far", 0, 0)
                yield named(fit.pag)
            self.complete = True
        except Stopped:
            self.stopped_by = "effort" if run.remaining else "time"

    def _statuses(self, a: int, b: int) -> FourStatuses:
        kinds = [kind for kind in EDGE_KINDS if (a, kind, b) in self._seen]
        sometimes_apart = self._adjacent[a, b] < self._count
        a_to_b, b_to_a, confounded = (
            status_seen(kind in kinds, sometimes_apart or bool(set(kinds) - {kind}), self._is_conclusive)
            for kind in EDGE_KINDS
        )
        return status_seen(bool(kinds), sometimes_apart, self._is_conclusive), a_to_b, b_to_a, confounded

    def _outcome(self) -> list[str]:
        if self.stopped_by:
            cause, remedy = _CUT_SHORT[self.stopped_by]
            return [
                f"The list was cut short by {cause}, with {self._count:,} found, so it shows nothing to be present or "
                f"absent. Raise {remedy}, or use the method 'csat' or 'combine', which need no list."
            ]
        if self._count:
            return []
        cause = "the tests contradict each other or the knowledge"
        if self._found.impossible:
            study = self._found.impossible[0]
            cause = f"the marks of study {study!r} make no complete PAG, or one that needs selection bias"
        return [f"No graph fits: {cause}. Use the method 'combine', which drops the weakest findings and says why."]


def edge_namer(names: Sequence[str]) -> Callable[[MixedGraph], NamedEdges]:
    """Equal edges become one object, since a list of graphs may hold a million."""
    named = cache(lambda a, marks, b: (names[a], marks, names[b]))
    return lambda graph: [named(*edge) for edge in graph.edges()]
