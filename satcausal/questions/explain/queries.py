"""Questions about a result of `asp` or `sat`, answered from its record."""

from collections.abc import Iterator
from itertools import islice

from satcausal.core.run import Run
from satcausal.integrators.methods import Queries
from satcausal.integrators.weighted.limits import DEFAULT_SECONDS, QUERY_SECONDS, bounded
from satcausal.questions.explain.weighted import StatementQueries
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Record, Status


class ExactQueries:
    """Picks the answers that go with the record's evidence."""

    def __init__(self, record: Record) -> None:
        self._answers: Queries
        if record.capabilities.basis == "optimal-findings":
            from satcausal.questions.explain.weighted import FindingQueries  # loads scipy.optimize

            self._answers = FindingQueries(record)
        else:
            self._answers = StatementQueries(record)

    def causes(self, a: str, b: str, run: Run) -> Status:
        return self._answers.causes(a, b, bounded(run, QUERY_SECONDS))

    def graphs(self, limit: int, run: Run) -> Iterator[NamedEdges]:
        own = bounded(run, DEFAULT_SECONDS)
        yield from islice(self._answers.graphs(limit, own), limit)
        if own.expired:
            run.stop()  # so that the caller knows that the list may be short

    def explain(self, claim: Finding, run: Run) -> Reason:
        return self._answers.explain(claim, bounded(run, QUERY_SECONDS))
