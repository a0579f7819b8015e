"""The graph that a result is scored against, from any form in which a user may have it."""

import json
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from satcausal.api.exchange import read_graph
from satcausal.api.result import Result, load
from satcausal.core.errors import InputError, first_fault
from satcausal.graphs.mixed_graph import EDGE_KINDS
from satcausal.records.record import FIELDS, NamedEdges
from satcausal.simulation.metrics import causal_edges
from satcausal.simulation.network import Network, projected
from satcausal.simulation.network_files import read_network
from satcausal.simulation.simulation import TRUTH_FORMAT, Simulation
from satcausal.tables.text import decode, read_bytes
from satcausal.views.formats.foreign import ForeignGraph
from satcausal.views.formats.importing import imported

CAUSAL = "causal graph"


@dataclass(frozen=True)
class Truth:
    """The `kind` is `CAUSAL`, with edges ``-->`` and ``<->`` and perhaps cycles, or that of a result's graph."""

    variables: tuple[str, ...]
    edges: NamedEdges
    kind: str = CAUSAL

    @classmethod
    def causal(cls, variables: Sequence[str], pairs: Mapping[str, Any]) -> "Truth":
        edges = causal_edges(pairs["directed"], pairs["confounded"])
        return cls(tuple(dict.fromkeys([*variables, *(name for a, _, b in edges for name in (a, b))])), edges)

    @property
    def pairs(self) -> dict[str, list[tuple[str, str]]]:
        """Of a causal graph, as truth.json lists them."""
        kinds = {"directed": "-->", "confounded": "<->"}
        return {kind: [(a, b) for a, marks, b in self.edges if marks == wanted] for kind, wanted in kinds.items()}

    def claims_about(self, a: str, b: str) -> dict[str, bool]:
        """Of a causal graph: whether each of the claims behind an `Edge`'s `FIELDS` is true."""
        forward, back = (a, "-->", b) in self._held, (b, "-->", a) in self._held
        confounded = (a, "<->", b) in self._held or (b, "<->", a) in self._held
        return dict(zip(FIELDS, (forward or back or confounded, forward, back, confounded), strict=True))

    @cached_property
    def _held(self) -> set[tuple[str, str, str]]:
        return set(self.edges)

    def check_names(self, variables: Collection[str], place: str) -> None:
        if self.variables and {*self.variables}.isdisjoint(variables):
            raise InputError(
                f"{place}: it names no variable of the data, such as {min(variables)!r}. Use the same names."
            )


class _TruthFile(BaseModel):
    format: int = TRUTH_FORMAT
    variables: list[str] = []
    directed: list[tuple[str, str]]
    confounded: list[tuple[str, str]] = []


def read_truth(source: Any, format: str | None = None) -> Truth:
    """`format` is as in `import_graph`."""
    place = "truth"
    if isinstance(source, str | os.PathLike) and format is None:
        place, source = str(source), _opened(Path(source))
    if isinstance(source, Simulation):
        source = source.network
    if isinstance(source, Network):
        return Truth.causal(source.observed, source.truth)
    if isinstance(source, Mapping):
        return _from_pairs(source, place)
    if not isinstance(source, Result):
        return read_graph(source, format, [], _from_graph)
    record = source.record
    edges = record.present_edges
    if record.graph == "dag":
        return _without_hidden(ForeignGraph(list(record.variables), edges, hidden=record.hidden))
    return Truth(record.variables, edges, record.graph)


def _from_graph(graph: ForeignGraph) -> Truth:
    if graph.kind in (None, "dag") and {marks for _, marks, _ in graph.edges} <= {*EDGE_KINDS}:
        return _without_hidden(graph)
    return read_truth(Result(imported(graph, None, [])))


def _opened(path: Path) -> Any:
    """A .json file may hold a truth, a result or a network. Other tools' graphs are left to their readers."""
    if path.name.lower().endswith((".bif", ".gz")):
        return read_network(path)
    if path.suffix.lower() != ".json":
        return path
    try:
        content = json.loads(decode(read_bytes(path), str(path), []))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: cannot be read as JSON ({error}). Give a truth.json or a saved result.") from error
    if not isinstance(content, dict):
        return {}
    return load(path) if "method" in content else read_network(path) if "parameters" in content else content


def _from_pairs(content: Mapping[str, Any], place: str) -> Truth:
    try:
        truth = _TruthFile.model_validate(content)
    except ValidationError as error:
        remedy = 'Give lists of pairs under "directed" and "confounded".'
        raise InputError(f"{place}, {': '.join(first_fault(error))}. {remedy}") from error
    if truth.format > TRUTH_FORMAT:
        raise InputError(f"{place}: format {truth.format} is from a later release. Upgrade satcausal.")
    return Truth.causal(truth.variables, vars(truth))


def _without_hidden(graph: ForeignGraph) -> Truth:
    names = dict.fromkeys([*graph.variables, *(name for a, _, b in graph.edges for name in (a, b))])
    observed = [name for name in names if name not in graph.hidden]
    arcs: list[tuple[Any, str]] = [
        (a, b) if marks == "-->" else (b, a) for a, marks, b in graph.edges if marks != "<->"
    ]
    arcs += [((a, b), end) for a, marks, b in graph.edges if marks == "<->" for end in (a, b)]
    return Truth.causal(observed, projected(arcs, observed))
