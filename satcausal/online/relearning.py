"""From an estimate to a graph (CML), and what differs between two graphs."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from satcausal.core.errors import InputError, unknown
from satcausal.core.options import Testing
from satcausal.core.run import Progress, Run
from satcausal.graphs.mixed_graph import mirrored
from satcausal.independence.base import IndependenceTest
from satcausal.independence.choose import open_test
from satcausal.independence.gaussian import FisherZ
from satcausal.learners.whole.background import Background
from satcausal.learners.whole.learned import Learned
from satcausal.online.categories import as_table
from satcausal.online.estimate import Estimate
from satcausal.online.methods import PLUG_IN
from satcausal.online.settings import Settings
from satcausal.records.changes import Change
from satcausal.records.record import Edge, GraphKind, NamedEdges, Record
from satcausal.studies.knowledge import Knowledge
from satcausal.studies.prepared import PreparedStudy
from satcausal.tables.redundancy import collinear, empty_and_constant
from satcausal.tables.table import Correlations, Table

STUDY = "stream"
FEWEST_ROWS = 10
"""Of a table of kept rows. With fewer, every pair is undecided."""
PlugIn = Callable[[np.ndarray, int], Any]
Sets = list[tuple[str, ...]]
"""Each entry is a pair, followed by a set that separates it."""


@dataclass
class Stretch:
    """A graph, with the estimate and the sample size behind it, and the `rows` if some columns are categorical."""

    estimate: Estimate
    sample_size: int
    edges: NamedEdges
    sets: Sets = field(default_factory=list)
    undecided: list[tuple[str, str]] = field(default_factory=list)
    rows: np.ndarray | None = None


class Relearning(NamedTuple):
    record: Record
    stretch: Stretch
    test: IndependenceTest | None = None


@dataclass(frozen=True)
class Learner:
    settings: Settings
    testing: Testing
    plug_in: PlugIn | None = None
    progress: Progress | None = None

    def correlations(self, estimate: Estimate, sample_size: int) -> Correlations:
        """In the user's order. An estimate has the variables in the order of their names."""
        variables = self.settings.variables
        return Correlations(tuple(sorted(variables)), estimate.correlations(), sample_size).select(variables)

    def _usable(self, estimate: Estimate, sample_size: int) -> Correlations:
        """Without the constant and collinear variables, as for a table."""
        whole = self.correlations(estimate, sample_size)
        flat = estimate.constant()[self.settings.ranks]
        usable = [name for name, constant in zip(whole.names, flat, strict=True) if not constant]
        if estimate.determined().any():
            redundant = collinear(whole.select(usable))
            usable = [name for name in usable if name not in redundant]
        return whole.select(usable) if len(usable) > 1 else whole

    def learn(self, estimate: Estimate, sample_size: int, stale: Sets, table: Table | None = None) -> Relearning:
        """From the `table` of rows if there is one, and otherwise from the estimate."""
        sets: Sets = []
        test, data = None, _usable_columns(table) if table else self._usable(estimate, sample_size)
        if self.settings.capabilities.is_plug_in:
            record = self._ask_plug_in(estimate, sample_size)
        elif self.settings.capabilities.tests:
            record, sets = self.search(test := self._test(data, self.testing), stale)
        else:
            record = self._fit(data)
        present = record.present_edges
        undecided = [(edge.a, edge.b) for edge in record.edges if edge.status != "present"]
        untested = sorted(set(self.settings.variables) - set(record.variables))
        undecided += [(a, b) for a in untested for b in self.settings.variables if a != b]
        sample_size, rows = (table.rows, table.values) if table else (sample_size, None)
        return Relearning(record, Stretch(estimate.copy(), sample_size, present, sets, undecided, rows), test)

    def _test(self, data: Table | Correlations | None, testing: Testing) -> IndependenceTest:
        return open_test(data, testing) if data else FisherZ(self._undecidable(), testing.level)

    def _undecidable(self) -> Correlations:
        """Data in which no pair has a row to go by."""
        return Correlations(self.settings.variables, np.eye(len(self.settings.variables)), 2)

    def search(self, test: IndependenceTest, stale: Sets) -> tuple[Record, Sets]:
        """Only FOFCI starts from the `stale` sets."""
        settings, node = self.settings, {name: place for place, name in enumerate(test.names)}
        options: dict[str, Any] = {"max_depth": settings.max_depth, "jobs": settings.jobs}
        if settings.capabilities.reuses_sets:
            usable = ([node[name] for name in entry] for entry in stale if node.keys() >= set(entry))
            options["stored"] = {(a, b): given for a, b, *given in usable}
        learned = self._run(test, test.names, **options)
        found = learned.skeleton.separating_sets().items()
        sets = [tuple(test.names[place] for place in (*pair, *given)) for pair, given in sorted(found)]
        return learned.record(settings.method, test, STUDY), sets

    def _fit(self, data: Table | Correlations | None) -> Record:
        if data is None or np.isnan(data.values).any():  # nothing varies yet
            data = self._undecidable()
        learned = self._run(PreparedStudy(STUDY, data.names, data), data.names)
        return learned.fitted_record(self.settings.method, data.names, STUDY)

    def _run(self, source: IndependenceTest | PreparedStudy, names: tuple[str, ...], **options: Any) -> Learned:
        settings, learn = self.settings, self.settings.capabilities.learn
        assert learn is not None
        knowledge = Background.of(Knowledge(**settings.knowledge), names)
        return learn(source, Run(settings.time_limit, self.progress), knowledge=knowledge, **options)

    def _ask_plug_in(self, estimate: Estimate, sample_size: int) -> Record:
        assert self.plug_in is not None
        names, ranks = self.settings.variables, self.settings.ranks
        answer = self.plug_in(estimate.covariance()[np.ix_(ranks, ranks)], sample_size)
        if isinstance(record := getattr(answer, "record", None), Record) and set(record.variables) <= set(names):
            return replace(record, notes=list(record.notes))
        edges = _plug_in_edges(answer, names)
        kind: GraphKind = "cpdag" if all(edge.marks in ("-->", "<--", "---") for edge in edges) else "pag"
        return Record(PLUG_IN, names, edges, kind)

    def compared(self, change: Change, old: Stretch, new: Stretch, row: int) -> Change:
        """An edge came or went only if the two stretches differ in it, given the set that separates it in one."""
        before, after = _by_pair(old.edges), _by_pair(new.edges)
        tests = [self._plain_test(stretch) for stretch in (old, new)]
        critical = -special.ndtri(tests[0].alpha / 2)
        has_no_sets = not self.settings.capabilities.tests
        found: dict[str, NamedEdges] = {"came": [], "went": [], "unconfirmed": []}
        shift = _shift if new.rows is None else _excess
        for kind, having, others, lacking in (("came", after, before, old), ("went", before, after, new)):
            pair_of_tests = tests if lacking is old else tests[::-1]
            given = {frozenset(entry[:2]): entry[2:] for entry in lacking.sets}
            undecided = set(map(frozenset, lacking.undecided))
            for pair, edge in having.items():
                if pair not in others:
                    rest = _neighbours(pair, others) if has_no_sets else given.get(pair, ())
                    confirmed = pair not in undecided and shift(pair_of_tests, sorted(pair), rest) > critical
                    found[kind if confirmed else "unconfirmed"].append(edge)
        reoriented = [edge for pair, edge in after.items() if before.get(pair, edge) != edge]
        return Change(change.row, change.label, reoriented=reoriented, relearned=row, **found)

    def _plain_test(self, stretch: Stretch) -> IndependenceTest:
        """With the effective sample size, whatever the graph's tests were given."""
        if stretch.rows is not None:
            table = as_table(stretch.rows, self.settings)
            return self._test(table if table.rows >= FEWEST_ROWS else None, Testing("mixed", self.testing.alpha))
        names = tuple(sorted(self.settings.variables))
        data = Correlations(names, stretch.estimate.correlations(), int(stretch.estimate.size))
        return FisherZ(data, self.testing.level)


def _usable_columns(table: Table) -> Table | None:
    """Without the constant and collinear ones. None if that leaves nothing to test."""
    if table.rows < FEWEST_ROWS:
        return None
    _, constant = empty_and_constant(table)
    varying = table.select([name for name in table.names if name not in constant])
    redundant = collinear(varying)
    usable = [name for name in varying.names if name not in redundant]
    return table.select(usable) if len(usable) > 1 else None


def _by_pair(edges: NamedEdges) -> dict[frozenset[str], tuple[str, str, str]]:
    return {frozenset((a, b)): (a, marks, b) for a, marks, b in edges}


def _neighbours(pair: frozenset[str], pairs: Iterable[frozenset[str]]) -> set[str]:
    return {name for other in pairs if other & pair for name in other - pair}


def _shift(tests: Sequence[Any], pair: Sequence[str], given: Iterable[str]) -> float:
    """The z score of the difference between two samples' partial correlations, or NaN."""
    x, y, *rest = (tests[0].names.index(name) for name in (*pair, *given))
    spare = [test.rows - len(rest) - 3 for test in tests]
    if min(spare) <= 0:
        return math.nan
    old, new = (test(x, y, rest).statistic / math.sqrt(rows) for test, rows in zip(tests, spare, strict=True))
    return abs(new - old) / math.sqrt(1 / spare[0] + 1 / spare[1])


def _excess(tests: Sequence[Any], pair: Sequence[str], given: Iterable[str]) -> float:
    """The z score by which the second sample has the stronger dependence, or NaN.

    The root of a chi-square is the effect's length times the root of the rows, give or take 1. Only the second is
    rid of what chance adds, so that a sample too small to show the effect confirms nothing.
    """
    x, y, *rest = (tests[0].names.index(name) for name in (*pair, *given))
    weak, strong = (test(x, y, rest) for test in tests)
    if math.isnan(weak.log_p + strong.log_p):
        return math.nan
    lengths = (
        math.sqrt(max(weak.statistic, 0) / weak.rows),
        math.sqrt(max(strong.statistic - strong.df + 1, 0) / strong.rows),
    )
    return (lengths[1] - lengths[0]) / math.sqrt(1 / weak.rows + 1 / strong.rows)


def _plug_in_edges(answer: Any, names: tuple[str, ...]) -> list[Edge]:
    node: dict[Any, int] = {key: place for place, name in enumerate(names) for key in (name, place)}
    edges = []
    try:
        for a, marks, b in answer:
            if a not in node or b not in node:
                raise unknown("variable", b if a in node else a, names, "The plug-in's answer")
            turned = mirrored(marks)  # which also refuses what are no marks
            edges.append((node[a], node[b], marks) if node[a] < node[b] else (node[b], node[a], turned))
    except InputError:
        raise
    except (TypeError, ValueError, KeyError) as error:
        raise InputError(
            f"The plug-in returned {repr(answer)[:80]}. Return a Result over the stream's variables, "
            'or edges such as [("a", "-->", "b")], by name or by position.'
        ) from error
    return [Edge(names[a], names[b], marks) for a, b, marks in sorted(edges)]
