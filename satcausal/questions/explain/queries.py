"""The outline that every answer about a claim follows, and the table of who fills it in."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pkgutil import resolve_name

from satcausal.core.run import Run
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.methods import Basis
from satcausal.records.record import NamedEdges, Record, Status

Examples = tuple[NamedEdges | None, NamedEdges | None]
QUERIES: dict[Basis, str] = {
    "ranked-findings": "ranked:RankedQueries",
    "optimal-findings": "weighted:FindingQueries",
    "statements": "weighted:StatementQueries",
    "pag-list": "listed:ListQueries",
    "rules": "listed:RuleQueries",
    "one-graph": "single_graph:GraphQueries",
}
"""By import path, so that only the solver in use is loaded."""


def queries_for(record: Record) -> "Queries":
    return resolve_name(f"{__package__}.{QUERIES[record.capabilities.basis]}")(record)


class Queries(ABC):
    """Questions answered from a record alone. A claim is of kind "joined", "edge", "confounded" or "causes"."""

    def __init__(self, record: Record) -> None:
        self._record = record

    def causes(self, a: str, b: str, run: Run) -> Status:
        return self.status(Finding("causes", (a, b)), self.bounded(run))

    def explain(self, claim: Finding, run: Run) -> Reason:
        run = self.bounded(run)
        reason = self.reason(claim, self.status(claim, run), run)
        if reason.status != "possible" or reason.withheld:
            return reason
        with_it, without_it = self.examples(claim, run)
        late = (f"An example was not found. {run.remedy}",) if run.expired and None in (with_it, without_it) else ()
        return replace(reason, steps=reason.steps + late, with_it=with_it, without_it=without_it)

    def graphs(self, limit: int, run: Run) -> Iterator[NamedEdges]:
        """If the list may be short of `limit` and yet not whole, `run` has expired by its end."""
        own = self.bounded(run, listing=True)
        yield from islice(self.members(limit, own), limit)
        if own.expired:
            run.stop()

    def bounded(self, run: Run, *, listing: bool = False) -> Run:
        """Under the limit that holds where the user set none."""
        return run

    @abstractmethod
    def status(self, claim: Finding, run: Run) -> Status: ...

    @abstractmethod
    def reason(self, claim: Finding, status: Status, run: Run) -> Reason:
        """What forces a present or absent claim, or why it is left open."""

    @abstractmethod
    def examples(self, claim: Finding, run: Run) -> Examples:
        """For a possible claim: a fitting graph with it, and one without."""

    @abstractmethod
    def members(self, limit: int, run: Run) -> Iterator[NamedEdges]:
        """The fitting graphs, of which no more than `limit` will be read."""


def refuting(claim: Finding, status: Status) -> Finding:
    """The claim that no graph fits, given this status of present or absent."""
    return claim.denied() if status == "present" else claim
