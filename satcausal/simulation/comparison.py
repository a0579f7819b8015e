"""Every kind of claim that a result makes, scored against one truth."""

import json
import math
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from satcausal.api.result import Result, given_result
from satcausal.core.phrases import few_of
from satcausal.core.run import Run
from satcausal.core.saving import Answer, Format
from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph, ordered
from satcausal.graphs.separation import descendants
from satcausal.records.posterior import LIKELY
from satcausal.records.record import Edge, Record
from satcausal.simulation.metrics import Counts, graph_counts, integration_counts, ratios, score
from satcausal.simulation.truth import CAUSAL, Truth, read_truth
from satcausal.studies.inputs import inputs_of, keeps_inputs
from satcausal.views.formats.spreadsheet import to_csv
from satcausal.views.text import aligned, wrapped

ASKED = 15
"""How many pairs with a causal path, and how many without, are put to `causes`. Each can take a solver's search."""
BINS = (0.1, 0.3, 0.5, 0.7, 0.9)
FORECAST = ("status", "a_to_b", "b_to_a")
"""The claims whose probabilities are scored."""
_CLAIMS = [f"{kind}_{part}" for part in ("edges", "arrowheads") for kind in ("right", "claimed", "true")]
_DISTANCE = ["shd", "missing", "extra", "correct_undirected", "correct_directed", "wrong_directed", "wrong_undirected"]
_DENIALS = {"edges": "true_edges", "non_edges": "non_edges", "causes": "asked_causes", "non_causes": "asked_non_causes"}
"""What may be called absent, and the count of which that is a share."""
_EXCESSES = [f"excess_{number}" for number in range(1, len(BINS))]


def pooled(*rows: Mapping[str, Any]) -> dict[str, float | None]:
    """Each ratio, over the rows that have its counts."""

    def having(count: str) -> list[Mapping[str, Any]]:
        return [row for row in rows if row.get(count) is not None]

    def share(part: float, whole: str, among: Sequence[Mapping[str, Any]]) -> float | None:
        return part / total if (total := sum(row[whole] for row in among)) else None

    likely = ({name: row[f"likely_{name}"] for name in _CLAIMS} for row in having("likely_true_edges"))
    found = ratios(*having("true_edges")) | {f"likely_{name}": ratio for name, ratio in ratios(*likely).items()}
    for kind, whole in _DENIALS.items():
        among = having(f"absent_{kind}")
        found[f"{kind}_called_absent"] = share(sum(row[f"absent_{kind}"] for row in among), whole, among)
    among = having("forecasts")
    excess = sum(abs(sum(row[name] for row in among)) for name in _EXCESSES)
    return found | {"calibration_gap": share(excess, "forecasts", among)}


SCORES = (
    "against",
    *pooled(),
    "class",
    *_DISTANCE,
    *_CLAIMS,
    *(f"likely_{name}" for name in _CLAIMS),
    *(name for kind, whole in _DENIALS.items() for name in (f"absent_{kind}", whole) if name not in _CLAIMS),
    "forecasts",
    *_EXCESSES,
)
"""Every comparison has all of these, with None for those that do not apply."""


class Comparison(Answer, Mapping[str, Any]):
    """The scores by name, as in a row of a batch."""

    formats: ClassVar = {
        ".json": Format(lambda it: json.dumps(dict(it), indent=1) + "\n"),
        ".csv": Format(lambda it: to_csv([list(it), list(it.values())])),
        ".txt": Format(lambda it: f"{it}\n"),
    }

    def __init__(self, scores: Mapping[str, Any], notes: Sequence[str] = ()) -> None:
        self._scores, self.notes = {name: scores.get(name) for name in SCORES}, list(notes)

    def __getitem__(self, name: str) -> Any:
        return self._scores[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._scores)

    def __len__(self) -> int:
        return len(self._scores)

    def __repr__(self) -> str:
        rows = [[name.replace("_", " "), f"{self[name]:.3f}"] for name in pooled() if self[name] is not None]
        distance = (
            f"Structural Hamming distance to the true {self['class']}: {self['shd']:,} "
            f"({self['missing']:,} edges missing, {self['extra']:,} extra)."
            if self["class"]
            else ""
        )
        head = f"Against the {self['against']}: {self['right_edges']:,} of its {self['true_edges']:,} edges were found."
        return "\n".join([head, *aligned(rows), *wrapped(distance)])


@keeps_inputs
def compare(result: Any, truth: Any, *, format: str | None = None, time_limit: float | None = None) -> Comparison:
    """Score a result against a graph.

    Parameters
    ----------
    result
        A `Result`, or its .json file.
    truth
        A graph that `import_graph` reads, a list of edges, a truth.json, a network, a simulation or another result.
    format
        Of the truth's file, as in `import_graph`.
    time_limit
        Seconds for asking what causes what. A question left undecided denies nothing.
    """
    result = given_result(result, "Give a Result or its .json file first. For another tool's graph, use import_graph.")
    true = read_truth(truth, format)
    true.check_names(result.variables, "The truth")
    notes = []
    if lacking := [name for name in true.variables if name not in result.variables]:
        notes.append(f"The result lacks {few_of(lacking)}, whose edges count as missed.")
    if further := [name for name in result.variables if name not in (*true.variables, *result.record.hidden)]:
        notes.append(f"The truth does not name {few_of(further)}, whose edges count as false.")
    comparison = Comparison(scores(result, true, Run(time_limit)), notes)
    comparison.inputs = inputs_of(truth if isinstance(truth, Answer) else None, truth)
    return comparison


def scores(result: Result, truth: Truth, run: Run) -> dict[str, Any]:
    record = result.record
    if record.hidden:  # these nodes stand for hidden common causes; an arrow beside one counts as the arrow
        shown = read_truth(result)
        edges = {ordered(a, b): Edge(a, b, marks) for a, marks, b in reversed(shown.edges)}
        record = replace(record, variables=shown.variables, edges=list(edges.values()))
    names = sorted({*truth.variables, *record.variables})
    found: dict[str, Any] = {"against": truth.kind}
    if truth.kind != CAUSAL:
        found |= {"class": truth.kind} | graph_counts(record.edges, truth.edges)
    else:
        best_possible = score(replace(record, variables=tuple(names)), truth.pairs)
        if "shd" in best_possible:
            found |= {"class": best_possible["against"]} | {name: best_possible[name] for name in _DISTANCE}
        found |= integration_counts(record.edges, truth.pairs)
        if record.posterior is not None:
            likely = integration_counts(likely_edges(record.edges), truth.pairs)
            found |= {f"likely_{name}": count for name, count in likely.items()} | _forecasts(record.edges, truth)
    if not record.filter:  # a filter hides edges, and denies none
        found |= _denied_edges(record, truth, len(names))
    if truth.kind == CAUSAL:
        found |= _denied_causes(result, truth, names, run)
    return dict.fromkeys(SCORES) | found | pooled(found)


def likely_edges(edges: Sequence[Edge]) -> Iterator[Edge]:
    for edge in edges:
        if (chance := edge.probability) and chance["status"] >= LIKELY:
            at_a, at_b = (chance["status"] - chance[way] >= LIKELY for way in ("a_to_b", "b_to_a"))
            yield Edge(edge.a, edge.b, f"{'o<'[at_a]}-{'o>'[at_b]}")


def _forecasts(edges: Sequence[Edge], truth: Truth) -> dict[str, float]:
    """For each bin of middling probabilities, by how much their sum passes the number that came true."""
    found = {"forecasts": 0} | dict.fromkeys(_EXCESSES, 0.0)
    for edge in edges:
        outcomes = truth.claims_about(edge.a, edge.b)
        for claim, chance in (edge.probability or {}).items():
            if claim in FORECAST and BINS[0] <= chance < BINS[-1]:
                found["forecasts"] += 1
                found[f"excess_{bisect(BINS, chance)}"] += chance - outcomes[claim]
    return {name: round(value, 6) for name, value in found.items()}


def _denied_edges(record: Record, truth: Truth, variables: int) -> Counts:
    listed, known = {ordered(edge.a, edge.b) for edge in record.edges}, set(record.variables)
    joined = {ordered(a, b) for a, _, b in truth.edges}
    wrongly = sum(known.issuperset(pair) for pair in joined - listed)
    rightly = math.comb(len(known), 2) - len(listed) - wrongly
    return {"absent_edges": wrongly, "absent_non_edges": rightly, "non_edges": math.comb(variables, 2) - len(joined)}


def _denied_causes(result: Result, truth: Truth, names: Sequence[str], run: Run) -> Counts:
    graph, below = MixedGraph.from_named(truth.edges, names), np.zeros((len(names),) * 2, bool)
    for node in range(graph.size):
        below[node, list(members(descendants(graph, 1 << node)))] = True
    rng, known, counts = np.random.default_rng(0), set(result.variables), Counter[str]()
    for kind, marked in (("causes", below), ("non_causes", ~below)):
        pairs = rng.permutation(np.argwhere(marked & ~np.eye(len(names), dtype=bool)))[:ASKED]
        counts[f"asked_{kind}"], counts[f"absent_{kind}"] = len(pairs), 0
        for a, b in ((names[a], names[b]) for a, b in pairs):
            if known >= {a, b} and (seconds := run.remaining):
                counts[f"absent_{kind}"] += (
                    result.causes(a, b, time_limit=seconds if run.is_timed else None) == "absent"
                )
    return dict(counts)
