"""What the report's script needs, as compact JSON values: a large result has a hundred thousand pairs."""

import base64
import math
from collections.abc import Hashable, Iterator
from dataclasses import asdict
from itertools import chain, combinations
from typing import Any, NamedTuple

import numpy as np

from satcausal.core.escaping import plain_text
from satcausal.records.effects import TURNING, Z95, EdgeEffect
from satcausal.records.explanation import Reason
from satcausal.records.overview import ANSWERS, Overview
from satcausal.records.record import FIELDS, Edge, Record
from satcausal.views import legend
from satcausal.views.edge_filter import group_of, grouped, has_statuses, is_filtered, is_summary, select, strokes
from satcausal.views.explanation import Numbered, steps_of
from satcausal.views.placement import positions
from satcausal.views.probable import believed, probability_text
from satcausal.views.report.pair_findings import PairFindings, pairs_of, said_once
from satcausal.views.rows import tiers_of
from satcausal.views.sentences import narrowed
from satcausal.views.sizes import disagreement_words

MOST_FOR_ABSENT_PAIRS = 60
"""Variables up to which the evidence on the pairs without an edge is included too."""
MOST_SUPPORT_STEPS, MOST_GROUNDS = 20, 4
PIXELS_A_POINT = 0.72
WEAK = 0.1
"""A learner's edge is weak if its p-value is above this share of alpha."""


class _Pool:
    """Numbers each distinct value, so that it is stored once."""

    def __init__(self) -> None:
        self.numbers: dict[Hashable, int] = {}

    def __call__(self, value: Hashable) -> int:
        return self.numbers.setdefault(value, len(self.numbers))


class _Shape(NamedTuple):
    """All of an edge but its ends and its size. `claims` has a status, a probability and a support for each of
    `FIELDS`, in words, and `ways` says how probable each direction is."""

    group: str
    marks: str
    strokes: tuple[str, ...]
    wording: str
    backing: str
    claims: tuple[tuple[str, str, str], ...]
    chance: float | None
    ways: tuple[float, float]


def payload(record: Record, overview: Overview) -> dict[str, Any]:
    number, shapes = {name: place for place, name in enumerate(record.variables)}, _Pool()

    def listed(view: Record) -> list[tuple[int, int, int]]:
        edges = list(chain(*grouped(view).values()))
        if not has_statuses(record):  # a learner's firmest edges have the least p
            edges.sort(key=lambda edge: edge.log_p or 0)
        return [(number[edge.a], number[edge.b], shapes(_shape(edge, record))) for edge in edges]

    present = select(record, "present")
    return {
        "fitted": record.posterior is not None,
        "summary": is_summary(record),
        "statuses": has_statuses(record),
        "absence": _absence(record),
        "filter": [plain_text(words) for words in record.filter],
        "variables": [plain_text(name) for name in number],
        "places": [[round(x * PIXELS_A_POINT), -round(y * PIXELS_A_POINT)] for x, y in positions(record).values()],
        "tiers": [[number[name] for name in tier] for tier in tiers_of(record)],
        "hidden": [number[name] for name in record.hidden if name in number],
        "claims": _claim_wordings(record),
        "titles": legend.group_titles(record) | {"weak": weak_title(record)},
        "edges": listed(record),
        "supported": {words: listed(select(present, min_support=least)) for least, words in support_steps(record)},
        "shapes": [shape._asdict() for shape in shapes.numbers if isinstance(shape, _Shape)],
        "best": [(number[a], number[b]) for a, _, b in record.best or () if a in number and b in number],
        "effects": {_key(number[e.a], number[e.b]): _effect(e.effect) for e in record.edges if e.effect},
        **_findings(record, overview, number),
        **_answers(record, overview, number),
    }


def support_steps(record: Record) -> list[tuple[float, str]]:
    """Thresholds for the filter, from the values that occur. A result with probabilities is filtered by those."""
    values = sorted({value for edge in record.edges if (value := edge.support.get("status", 0)) > 0})
    chosen = sorted({*values[:: math.ceil(len(values) / MOST_SUPPORT_STEPS) or 1], *values[-1:]})
    return [] if record.posterior else [(value, legend.support_text(value, record)) for value in chosen]


def is_weak(edge: Edge, record: Record) -> bool:
    alpha = record.settings.get("alpha")
    return bool(alpha and edge.status == "present" and edge.log_p is not None and edge.log_p > math.log(WEAK * alpha))


def weak_title(record: Record) -> tuple[str, str]:
    return "Weak", f"a test came near to removing it, with p above {WEAK * (record.settings.get('alpha') or 0):g}"


def _key(a: int, b: int) -> str:
    return f"{min(a, b)},{max(a, b)}"


def _shape(edge: Edge, record: Record) -> _Shape:
    shown, chance = believed(edge), edge.probability
    claims = tuple(
        (
            getattr(edge, field) or "",
            probability_text(chance[field]) if chance else "",
            legend.support_text(edge.support[field], record) if field in edge.support else "",
        )
        for field in FIELDS
    )
    if chance:
        ways = chance["a_to_b"], chance["b_to_a"]
    elif edge.a_to_b:
        ways = edge.a_to_b != "absent", edge.b_to_a != "absent"
    else:
        ways = edge.marks[0] != "<", edge.marks[2] != ">"
    words = legend.wording(shown, record.graph), legend.backing(edge)
    group = "weak" if is_weak(edge, record) else group_of(edge)
    return _Shape(group, shown.marks, tuple(strokes(shown)), *words, claims, chance["status"] if chance else None, ways)


def _effect(effect: EdgeEffect) -> dict[str, Any]:
    remarks = disagreement_words(effect.heterogeneity, effect.log_p)
    if effect.sign in TURNING:
        remarks.insert(0, f"The effect {TURNING[effect.sign]}, so these are only average slopes.")
    remarks += [f"Higher {name} means {label}." for name, label in (effect.higher or {}).items()]
    return {
        **{part: getattr(effect, part) for part in ("sign", "size", "low", "high")},
        "cause": effect.cause and plain_text(effect.cause),
        "higher": [[plain_text(name), plain_text(label)] for name, label in (effect.higher or {}).items()],
        "studies": [asdict(one) | {"study": plain_text(one.study)} for one in effect.by_study],
        "remarks": plain_text(" ".join(remarks)),
    }


def _absence(record: Record) -> str:
    """What it means that a pair is not listed."""
    if is_filtered(record):
        return "This report is filtered, and shows no edge for the pair. There may still be one."
    if not legend.absent_sentence(record).startswith("Absent"):
        return "This report shows no edge for the pair, but does not rule one out."
    if is_summary(record):
        return "Absent: no graph that fits has an edge here."
    return "No edge was found. A weak one may have been missed."


def _findings(record: Record, overview: Overview, number: dict[str, int]) -> dict[str, Any]:
    pairs = {frozenset((edge.a, edge.b)) for edge in record.edges}
    pairs |= {pair for one in record.conflicts for pair in pairs_of(one.finding) if pair <= number.keys()}
    if with_absent := len(number) <= MOST_FOR_ABSENT_PAIRS:
        pairs |= set(map(frozenset, combinations(number, 2)))
    evidence, findings, about = PairFindings(record, overview.conflicts, pairs), _Pool(), {}
    for a, b in sorted(sorted(number[name] for name in pair) for pair in pairs):
        if items := evidence.about(record.variables[a], record.variables[b]):
            about[_key(a, b)] = list(map(findings, items))
    return {"withAbsent": with_absent, "about": about, "findings": list(findings.numbers)}


def _answers(record: Record, overview: Overview, number: dict[str, int]) -> dict[str, Any]:
    """A matrix is a byte for each cause and effect, which picks one of its `words`."""
    whole = record.whole or record
    node = {name: place for place, name in enumerate(whole.variables)}
    shown = np.ix_(*[[node[name] for name in number]] * 2)
    size, error, partial = overview.size[shown], overview.error[shown], overview.partial[shown]
    answers = {
        "status": _packed(overview.status[shown], ANSWERS),
        "traced": {
            f"{a},{b}": [
                *(round(float(size[a, b] + side * Z95 * error[a, b]), 4) for side in (0, -1, 1)),
                int(partial[a, b]),
            ]
            for a, b in np.argwhere(~np.isnan(size)).tolist()
        },
        "reasons": dict(_reasons(whole, overview.reasons, number)),
    }
    if whole.posterior and overview.probability is not None:
        texts = _Pool()
        codes = np.array([texts(probability_text(step / 1000)) for step in range(1001)])
        chances = codes[(overview.probability[shown] * 1000).round().astype(int)]
        answers["probability"] = _packed(chances, list(texts.numbers))
        bounds = np.where(np.isfinite(largest := whole.posterior.largest[shown]), largest * 100, 100).round()
        answers["largest"] = _packed(bounds, [*(percent / 100 for percent in range(100)), None])
    return answers


def _packed(codes: np.ndarray, words: Any) -> dict[str, Any]:
    return {"codes": base64.b64encode(codes.astype(np.uint8).tobytes()).decode(), "words": words}


def _reasons(record: Record, reasons: list[Reason], number: dict[str, int]) -> Iterator[tuple[str, dict[str, Any]]]:
    for reason in reasons:
        if all(name in number for name in reason.claim.variables):
            a, b = map(number.__getitem__, reason.claim.variables)
            numbered = Numbered(record, reason.findings, reason.argument)
            steps = steps_of(reason, numbered, record)
            key = f"causes {a},{b}" if reason.claim.kind == "causes" else f"joined {_key(a, b)}"
            yield key, {"findings": numbered.sentences(), "steps": [*map(plain_text, steps), *_grounds(reason)]}


def _grounds(reason: Reason) -> Iterator[str]:
    if (grounds := reason.grounds) is None:
        return
    ends = {*grounds.path, *reason.claim.variables}
    if grounds.path_probability is not None:
        path, chance = " → ".join(grounds.path), probability_text(grounds.path_probability)
        yield plain_text(f"The commonest shortest path in the sampled graphs is {path}, with probability {chance}.")
    for title, findings in (("For", grounds.for_it), ("Against", grounds.against)):
        yield from (
            f"{title}: {words}" for words in said_once([narrowed(one, ends) for one in findings])[:MOST_GROUNDS]
        )


def _claim_wordings(record: Record) -> list[str]:
    if record.graph == "summary":
        return ["An edge of any kind", "{a} directly causes {b}", "{b} directly causes {a}", "A hidden common cause"]
    return ["An edge of any kind", "{a} --> {b}", "{b} --> {a}", "{a} <-> {b}"]
