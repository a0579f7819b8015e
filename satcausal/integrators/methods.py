"""The tables of integrators, by import path so that only the one in use is loaded."""

from collections.abc import Iterator
from typing import Protocol

from satcausal.core.run import Run
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Record, Status

INTEGRATORS = {
    "combine": "satcausal.integrators.combine.combine:combine",
    "csat": "satcausal.integrators.combine.csat:csat",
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
    "combine": "satcausal.integrators.analysis.queries:RankedQueries",
    "csat": "satcausal.integrators.analysis.queries:RankedQueries",
    "sat": "satcausal.questions.explain.weighted:ExactQueries",
    "asp": "satcausal.questions.explain.weighted:ExactQueries",
    "ion": "satcausal.questions.explain.listed:NativeQueries",
    "iod": "satcausal.questions.explain.listed:NativeQueries",
    "slpr": "satcausal.questions.explain.listed:NativeQueries",
}
SINGLE_GRAPH_QUERIES = "satcausal.questions.explain.single_graph:GraphQueries"
