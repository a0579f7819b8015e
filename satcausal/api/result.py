"""A record, joined to the solver's queries and the views."""

import os
import warnings
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from satcausal.api.reports import ConflictReport, Explanation
from satcausal.core.errors import InputError, optional, unknown
from satcausal.core.options import whole_number
from satcausal.core.run import Progress, Run
from satcausal.core.saving import Answer, Format
from satcausal.questions import overview as questions
from satcausal.questions.explain.queries import Queries, queries_for
from satcausal.records.beliefs import probability_in
from satcausal.records.findings import Finding, Kind
from satcausal.records.record import Conflict, Edge, NamedEdges, Record, Status
from satcausal.records.result_file import read_record
from satcausal.studies.inputs import keeps_inputs
from satcausal.views import files
from satcausal.views.edge_filter import select
from satcausal.views.formats import edge_table, networkx_graph
from satcausal.views.legend import overview
from satcausal.views.member import MEMBERS_TRIED, member_of
from satcausal.views.notebook import notebook_html
from satcausal.views.report.page import report
from satcausal.views.text import summary

_CLAIMS: dict[str, Kind] = {"edge": "joined", "direct": "edge", "confounded": "confounded", "causes": "causes"}


def _report(record: Record) -> str:
    return report(record, questions.overview(record.whole or record, Run()))


class Result(Answer):
    """What `integrate` and `learn` return. `record` holds all that is saved."""

    formats = files.FORMATS | {".html": Format(_report)}

    def __init__(self, record: Record, whole: "Result | None" = None) -> None:
        self.record = record
        self.inputs = frozenset(study.sha256 for study in record.studies if study.sha256)
        if whole:
            record.retest = whole.record.retest
        self._unfiltered = whole  # a filter changes what is shown, never the answer to a question

    @property
    def variables(self) -> tuple[str, ...]:
        return self.record.variables

    @property
    def edges(self) -> list[Edge]:
        return self.record.edges

    @property
    def conflicts(self) -> list[Conflict]:
        return self.record.conflicts

    @property
    def complete(self) -> bool:
        return self.record.complete

    @property
    def loss(self) -> float | None:
        """For a weighted method, the least total weight of contradicted statements."""
        return self.record.loss

    @property
    def notes(self) -> list[str]:
        """What the run guessed, left out or cut short."""
        return self.record.notes

    @property
    def best(self) -> NamedEdges | None:
        """The graph that fits all studies best, as a list of (a, marks, b). None if the method fits no graph."""
        return self._whole.record.best

    def probability(self, a: str, b: str, about: str = "edge") -> float:
        """How probable a claim is, given all the studies. `about` is "edge", "direct", "confounded" or "causes"."""
        self._whole.record.check_pair(a, b)
        if about not in _CLAIMS:
            raise unknown("kind of claim", about, _CLAIMS, "about")
        return probability_in(self._whole.record, Finding(_CLAIMS[about], (a, b)))

    def causes(self, a: str, b: str, *, time_limit: float | None = None, effort: float = 1) -> Status:
        """Whether a is an ancestor of b in every fitting graph ("present"), in some, or in none."""
        self._whole.record.check_pair(a, b)
        return self._queries.causes(a, b, Run(time_limit, effort=effort))

    @keeps_inputs
    def explain(
        self, a: str, b: str, about: str = "edge", *, time_limit: float | None = None, effort: float = 1
    ) -> Explanation:
        """Why a claim has its status: the findings that force it, or a fitting graph with it and one without.

        Parameters
        ----------
        about
            "edge": whether any edge joins the pair. "direct": a -> b. "confounded": a <-> b. "causes": whether a is
            an ancestor of b. "marks": the three claims behind the marks, a -> b, b -> a and a <-> b.
        time_limit, effort
            Seconds, or a multiple of the usual work. More of either can give a shorter list of findings.
        """
        self._whole.record.check_pair(a, b)
        if about == "marks":
            claims = [Finding("edge", (a, b)), Finding("edge", (b, a)), Finding("confounded", (a, b))]
        elif about in _CLAIMS:
            claims = [Finding(_CLAIMS[about], (a, b))]
        else:
            raise unknown("kind of claim", about, [*_CLAIMS, "marks"], "about")
        run = Run(time_limit, effort=effort)
        turns = (run.share(1 / left) for left in range(len(claims), 0, -1))
        return Explanation(self._whole.record, list(map(self._queries.explain, claims, turns)))

    @keeps_inputs
    def explain_conflicts(
        self, *, repairs: int = 0, time_limit: float | None = None, effort: float = 1, progress: Progress | None = None
    ) -> ConflictReport:
        """What each dropped finding lost to and what hangs on that, the likely causes, and which study disagrees.

        `repairs` asks for that many other ways to settle each clash.
        """
        from satcausal.questions.conflicts.clashes import analyse_conflicts  # loads the solver

        record = self._whole.record
        repairs = whole_number("repairs", repairs)
        return ConflictReport(record, analyse_conflicts(record, Run(time_limit, progress, effort), repairs))

    def graphs(self, limit: int = 100, *, time_limit: float | None = None, effort: float = 1) -> list[NamedEdges]:
        """Fitting graphs, each as a list of (a, marks, b). Fewer than `limit` means all, or a warning says not."""
        limit = whole_number("limit", limit, 1)
        found = list(self._queries.graphs(limit, run := Run(time_limit, effort=effort)))
        if run.expired and len(found) < limit:
            warnings.warn(
                f"The search ran short after {len(found)} graphs; more may fit. {run.remedy}",
                RuntimeWarning,
                stacklevel=2,
            )
        return found

    @keeps_inputs
    def member(self, *, time_limit: float | None = None, effort: float = 1) -> "Result":
        """One graph as a DAG with a node for each hidden common cause, for tools such as DoWhy.

        It is `best` where there is one, and otherwise any that fits. An effect estimated from it may differ in another.
        """
        run = Run(time_limit, effort=effort)
        return Result(member_of(self._whole.record, self._queries.graphs(MEMBERS_TRIED, run), run))

    @keeps_inputs
    def filter(
        self,
        *,
        status: str | Iterable[str] | None = None,
        min_probability: float | None = None,
        min_support: float | None = None,
        around: str | Iterable[str] | None = None,
    ) -> "Result":
        """A view of fewer edges, to print or save in any format but JSON. Its questions go to the whole result.

        Parameters
        ----------
        status
            Any of "present", "possible" and "undecided". With `min_support` the default is "present".
        min_probability
            Keep the edges that are at least this probable.
        min_support
            A claim with less support counts as possible, and a mark that rested on it becomes a circle. The view then
            shows what is proved, without probabilities.
        around
            Keep the edges at these variables.
        """
        return Result(select(self.record, status, min_support, around, min_probability), self._whole)

    def to_frame(self) -> Any:
        """A pandas data frame with a row for each edge, turned so that it reads `-->` rather than `<--`."""
        frame = optional("pandas").DataFrame(edge_table.rows(self.record), columns=edge_table.columns(self.record))
        numbers = "support", "log_p", "probability", "largest", "size", "heterogeneity"
        return frame.astype({name: float for name in frame if name.startswith(numbers)})

    def to_networkx(self) -> Any:
        """A `DiGraph` for a DAG or CPDAG, where an undirected edge is two arrows; otherwise an undirected `Graph`.

        The columns of `to_frame` are the edges' attributes. For a causal `DiGraph`, take `member()` first.
        """
        return networkx_graph.to_networkx(self.record)

    @property
    def _saved(self) -> Any:
        return self.record

    def __str__(self) -> str:
        return summary(self.record)

    def __repr__(self) -> str:
        return f"<Result of {overview(self.record)}>"

    def _repr_html_(self) -> str:
        return notebook_html(self.record)

    @property
    def _whole(self) -> "Result":
        return self._unfiltered or self

    @cached_property
    def _queries(self) -> Queries:
        if self._unfiltered:
            return self._unfiltered._queries
        return queries_for(self.record)


@keeps_inputs
def load(path: str | os.PathLike[str]) -> Result:
    """Open a result that was saved as JSON."""
    return Result(read_record(path))


def given_result(source: Any, complaint: str) -> Result:
    """A result, or the path of a saved one. Anything else gets the complaint."""
    if isinstance(source, str | os.PathLike):
        return load(source)
    if not isinstance(source, Result):
        raise InputError(complaint)
    return source
