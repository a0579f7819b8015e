"""The tables of integrators, by import path so that only the one in use is loaded."""

from collections.abc import Iterator
from typing import Protocol

from satcausal.core.run import Run
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Record, Status

INTEGRATORS = {
    "combine": "satcausal.integrators.combine.combine:combine",
    "csat": "satcausal.integrators.combine.combine:csat",
    "sat": "satcausal.integrators.weighted.methods:sat",
    "asp": "satcausal.integrators.weighted.methods:asp",
    "ion": "satcausal.integrators.listing.methods:ion",
    "iod": "satcausal.integrators.listing.methods:iod",
    "slpr": "satcausal.integrators.listing.methods:slpr",
}
"""Each takes a `StudySet`, a `Run` and a `Testing`, and its own options by keyword, and returns a `Record`."""


class Queries(Protocol):
    """Questions about a finished result. They are answered from its record alone."""

    def __init__(self, record: Record) -> None: ...

    def causes(self, a: str, b: str, run: Run) -> Status: ...

    def graphs(self, limit: int, run: Run) -> Iterator[NamedEdges]: ...

    def explain(self, claim: Finding, run: Run) -> Reason:
        """The claim is of kind "joined", "edge", "confounded" or "causes"."""


QUERIES = {
    "ranked-findings": "satcausal.questions.explain.ranked:RankedQueries",
    "optimal-findings": "satcausal.questions.explain.queries:ExactQueries",
    "statements": "satcausal.questions.explain.queries:ExactQueries",
    "pag-list": "satcausal.questions.explain.listed:NativeQueries",
    "rules": "satcausal.questions.explain.listed:NativeQueries",
    "one-graph": "satcausal.questions.explain.single_graph:GraphQueries",
}
