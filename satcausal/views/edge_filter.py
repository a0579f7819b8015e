"""Which edges a view shows, in what order, and which way round."""

import math
from collections.abc import Iterable
from dataclasses import replace

from satcausal.core.errors import InputError, known_names
from satcausal.core.phrases import listed
from satcausal.graphs.mixed_graph import mirrored
from satcausal.records.posterior import LIKELY
from satcausal.records.record import Edge, Record, Status
from satcausal.views.probable import ALL_BUT_CERTAIN, UNLIKELY, believed

SHOWN: tuple[Status, ...] = ("present", "possible", "undecided")
GROUPS = ("present", "probable", "uncertain", "unexcluded", "possible", "unmeasured", "undecided")
"""An edge with probabilities is in one of the first four."""
_BACKWARD = ("<--", "<-o", "--o")
_OTHER_WAY = {"a_to_b": "b_to_a", "b_to_a": "a_to_b"}


def is_summary(record: Record) -> bool:
    return record.graph in ("summary", "mag-summary")


def has_statuses(record: Record) -> bool:
    """A learner of one graph may leave edges open too, as when a test had too few rows."""
    return is_summary(record) or any(edge.status != "present" for edge in record.edges)


def is_filtered(record: Record) -> bool:
    return bool(record.filter)


def forward(edge: Edge) -> Edge:
    """The same edge, turned so that it reads `-->`, `o->` or `o--` rather than the reverse."""
    return turned(edge) if edge.marks in _BACKWARD else edge


def turned(edge: Edge) -> Edge:
    def swapped(by_claim: dict[str, float]) -> dict[str, float]:
        return {_OTHER_WAY.get(claim, claim): value for claim, value in by_claim.items()}

    return replace(
        edge,
        a=edge.b,
        b=edge.a,
        marks=mirrored(edge.marks),
        a_to_b=edge.b_to_a,
        b_to_a=edge.a_to_b,
        support=swapped(edge.support),
        probability=edge.probability and swapped(edge.probability),
    )


def as_read(edge: Edge) -> Edge:
    """Turned so that its `believed` marks read forward. If they are alike, the likelier cause comes first."""
    marks, chance = believed(edge).marks, edge.probability
    leans_back = chance and marks == "o-o" and chance["b_to_a"] > chance["a_to_b"]
    return turned(edge) if marks in _BACKWARD or leans_back else edge


def certain_parts(edge: Edge) -> list[str]:
    """The marks of those of a -> b, b -> a and a <-> b that are present."""
    parts = (("-->", edge.a_to_b), ("<--", edge.b_to_a), ("<->", edge.confounded))
    return [marks for marks, status in parts if status == "present"]


def is_undersold(edge: Edge) -> bool:
    """Whether more is known than the marks say, as when a -> b is present beside a possible a <-> b."""
    return certain_parts(edge) not in ([], [edge.marks])


def strokes(edge: Edge) -> list[str]:
    """The lines to draw. A pair that is known to carry several edges, such as a feedback loop, gets each."""
    return parts if len(parts := certain_parts(edge)) > 1 else [edge.marks]


def group_of(edge: Edge) -> str:
    if edge.probability and edge.status != "present":
        chance = edge.probability["status"]
        return "probable" if chance >= LIKELY else "uncertain" if chance >= UNLIKELY else "unexcluded"
    return "unmeasured" if edge.status == "possible" and edge.together == 0 else edge.status


def grouped(record: Record) -> dict[str, list[Edge]]:
    """The edges, `as_read`, by `GROUPS`; in each the firmest come first."""

    def firmness(edge: Edge) -> tuple[float | str, ...]:
        if edge.probability:
            return -min(edge.probability["status"], ALL_BUT_CERTAIN + 0.001), edge.a, edge.b
        inseparable = edge.inseparable or 0
        return -edge.support.get("status", -math.inf), -inseparable / (edge.together or 1), -inseparable

    groups: dict[str, list[Edge]] = {group: [] for group in GROUPS}
    for edge in sorted(map(as_read, record.edges), key=firmness):
        groups[group_of(edge)].append(edge)
    return groups


def select(
    record: Record,
    status: str | Iterable[str] | None = None,
    min_support: float | None = None,
    around: str | Iterable[str] | None = None,
    min_probability: float | None = None,
) -> Record:
    """A record with fewer edges, which says so in `filter`. See `Result.filter`."""
    edges, variables, whole, said = record.edges, record.variables, record.whole or record, []
    if min_probability is not None:
        if not isinstance(min_probability, int | float) or not 0 <= min_probability <= 1:
            raise InputError(f"min_probability is {min_probability!r}. Give a number from 0 to 1, such as 0.9.")
        if record.posterior is None:
            raise InputError(
                f"This result of {record.method!r} holds no probabilities. Leave out min_probability, or run "
                "integrate with its default method."
            )
        edges = [edge for edge in edges if edge.probability and edge.probability["status"] >= min_probability]
        said.append(f"only edges with a probability of {min_probability:g} or more are shown")
    if min_support is not None:
        if not min_support >= 0:
            raise InputError(f"min_support is {min_support}. Give a number of 0 or more.")
        if any(edge.status == "present" for edge in edges) and not any(edge.support for edge in edges):
            raise InputError(f"This result of {record.method!r} holds no support. Leave out min_support.")
        edges = [_weakened(edge, min_support, acyclic=not record.settings.get("cycles")) for edge in edges]
        record = replace(record, posterior=None)  # the view is of what is proved, which probable marks would hide
        said.append(f"claims with support below {min_support:g} count as open")
        status = "present" if status is None else status
    if status is not None:
        wanted = _known("status", status, SHOWN)
        edges = [edge for edge in edges if edge.status in wanted]
        said.append(f"only {listed(wanted)} edges are shown")
    if around is not None:
        centres = _known("variable", around, variables)
        edges = [edge for edge in edges if edge.a in centres or edge.b in centres]
        near = {*centres, *(name for edge in edges for name in (edge.a, edge.b))}
        variables = tuple(name for name in variables if name in near)
        said.append(f"only the edges at {listed(centres)} are shown")
    if not said:
        return record
    return replace(record, variables=variables, edges=edges, filter=[*record.filter, *said], whole=whole)


def _known(what: str, names: str | Iterable[str], known: tuple[str, ...]) -> list[str]:
    if not (chosen := known_names(what, names, known)):
        raise InputError(f"No {what} is named. Give at least one, or leave the filter out.")
    return chosen


def _weakened(edge: Edge, least: float, *, acyclic: bool) -> Edge:
    """Without the weaker evidence a settled claim is open again, and so is a mark that rested on it."""
    firm = {claim: value for claim, value in edge.support.items() if value >= least}
    # Support is a lower bound, so a claim may have more than is recorded: all that of a claim that implies it.
    for claim in [claim for claim in firm if claim != "status" and getattr(edge, claim) == "present"]:
        firm.setdefault("status", firm[claim])
        if acyclic and claim in _OTHER_WAY and getattr(edge, _OTHER_WAY[claim]) == "absent":
            firm.setdefault(_OTHER_WAY[claim], firm[claim])

    def reopened(claim: str) -> Status:
        status = getattr(edge, claim)
        return "possible" if status in ("present", "absent") and claim not in firm and least > 0 else status

    if edge.a_to_b is None:
        return replace(edge, status=reopened("status"), support=firm)
    statuses = reopened("status"), reopened("a_to_b"), reopened("b_to_a"), reopened("confounded")
    marks = Edge.summarising(edge.a, edge.b, statuses).marks
    return replace(
        edge,
        marks=marks,
        status=statuses[0],
        a_to_b=statuses[1],
        b_to_a=statuses[2],
        confounded=statuses[3],
        support=firm,
        probability=None,
    )
