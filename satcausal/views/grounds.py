"""What speaks for and against an open claim, and the graphs that come nearest on either side, in words."""

from collections.abc import Sequence

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import counted, few_of, listed
from satcausal.graphs.mixed_graph import mirrored
from satcausal.records.effects import TURNING, EdgeEffect
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Record
from satcausal.views.probable import probability_text
from satcausal.views.sentences import gist, narrowed, shared_sentence
from satcausal.views.sizes import size_text
from satcausal.views.text import wrapped

MOST_EDGES, MOST_GROUNDS = 15, 4


def ground_blocks(record: Record, reason: Reason, whole: bool) -> list[list[str]]:
    if (grounds := reason.grounds) is None:
        return []
    most, said = None if whole else MOST_GROUNDS, []
    if grounds.path and grounds.path_probability is not None:
        path, chance = " --> ".join(grounds.path), probability_text(grounds.path_probability)
        said.append(f"The sampled graphs' commonest path is {path}, with probability {chance}.")
    edge = record.edge_between(*reason.claim.variables)
    shown, doubts = _by_size(edge.effect) if edge and edge.effect else ([], [])
    if grounds.path[2:]:  # a longer path needs no link between its ends
        doubts = []
    ends = {*grounds.path, *reason.claim.variables}
    pro, con = ([narrowed(one, ends) for one in side] for side in (grounds.for_it, grounds.against))
    sides = {"For it": [*said, *shown, *_sentences(pro, most)], "Against it": [*doubts, *_sentences(con, most)]}
    return [[title, *wrapped(sentences, "  - ")] for title, sentences in sides.items() if sentences]


def _by_size(effect: EdgeEffect) -> tuple[list[str], list[str]]:
    """What the link's size says for it and against it. Studies that differ may leave no finding, but have sizes."""
    if effect.sign in TURNING:
        return [f"The effect of one on the other {TURNING[effect.sign]}."], []
    studies = counted(len(effect.by_study), "study", "studies")
    pooled = f"The link between them has the size {size_text(effect)} in {studies}"
    if effect.sign != "unclear" and effect.low * effect.high > 0:
        return [f"{pooled}."], []
    clear = sorted(
        (one for one in effect.by_study if one.low * one.high > 0), key=lambda one: -abs(one.size) / one.error
    )
    named = few_of([f"{one.study} ({one.size:+z.2f})" for one in clear])
    shown = [f"The link's interval leaves out 0 in {len(clear):,} of {studies}: {named}."] if clear else []
    return shown, [f"{pooled}, which leaves room for none."]


def _sentences(findings: Sequence[Finding], most: int | None) -> list[str]:
    """One of each kind first, so that many colliders do not crowd the rest out."""
    alike: dict[object, list[Finding]] = {}
    for finding in findings:
        alike.setdefault(gist(finding), []).append(finding)
    kinds = [group[0].kind for group in alike.values()]
    turns = [kinds[:place].count(kind) for place, kind in enumerate(kinds)]
    groups = [group for _, group in sorted(zip(turns, alike.values(), strict=True), key=lambda entry: entry[0])]
    said = [shared_sentence(first, [str(one.study) for one in rest if one.study]) for first, *rest in groups[:most]]
    return said + [f"... and {len(groups) - len(said):,} more; --all lists them"] * (len(groups) > len(said))


def example_blocks(record: Record, reason: Reason, whole: bool) -> list[list[str]]:
    """Large graphs are shown by the edges in which they differ."""
    graphs = {"with it": reason.with_it, "without it": reason.without_it}
    found = {name: forward_edges(graph) for name, graph in graphs.items() if graph is not None}
    if whole or len(found) < 2 or max(map(len, found.values())) <= MOST_EDGES:
        return [
            [f"An example of a {'fitting ' * (reason.probability is None)}graph {name}:"]
            + [f"  {plain_text(edge)}" for edge in edges or ["no edges"]]
            for name, edges in found.items()
        ]
    shared, ends = set.intersection(*map(set, found.values())), set(reason.claim.variables)
    lines = [_rival_title(record, reason, len(shared))]
    for name, graph in graphs.items():
        own = [edge for edge in graph or () if forward_edges([edge])[0] not in shared]
        near = forward_edges([edge for edge in own if ends.intersection(edge[::2])])
        far = forward_edges([edge for edge in own if ends.isdisjoint(edge[::2])])
        far = far if not far or (not near and len(far) <= MOST_GROUNDS) else [f"{counted(len(far), 'edge')} elsewhere"]
        edges = listed([*near, *far]) or "nothing more"
        lines += wrapped([f"The one {name} has {edges}."], "  - ")
    return [[*wrapped(lines[0]), *lines[1:]]]


def _rival_title(record: Record, reason: Reason, shared: int) -> str:
    both = f"Beside the {counted(shared, 'edge')} that both have:"
    if record.posterior is None or reason.probability is None:
        return f"Two fitting graphs. {both}"
    if 0 < record.posterior.share(reason.claim) < 1:
        return f"The nearest rivals among the sampled graphs. {both}"
    side = "without" if reason.probability > 0.5 else "with"
    return f"No sampled graph is {side} it, but one that fits the findings kept lies near a typical sample. {both}"


def forward_edges(graph: NamedEdges) -> list[str]:
    turned = (
        (b, mirrored(marks), a) if marks == "<--" or (marks == "<->" and b < a) else (a, marks, b)
        for a, marks, b in graph
    )
    return sorted(map(" ".join, turned))
