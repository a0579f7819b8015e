"""The graph that the observations and the experiments give together."""

from collections.abc import Sequence

from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.rules import MEEK_RULES, Triple, Triples, apply_until_stable
from satcausal.graphs.separation import descendants
from satcausal.learners.active.responses import Responses


def orient(
    start: MixedGraph,
    experiments: Sequence[Responses],
    names: Sequence[str],
    known: Sequence[tuple[int, int]],
    ambiguous: set[Triple],
) -> tuple[MixedGraph, list[str]]:
    """The graph, and a sentence for each contradiction. The order of the experiments does not matter.

    The `known` arrows rank first, then responses, then the arrows of the observations, and last the lack of a response.
    """
    seen = sorted((log_p, done.variable, other) for done in experiments for other, log_p in done.responded.items())
    missed = sorted((other, done.variable) for done in experiments for other in done.unchanged)
    arrows = [(a, b, "it is known") for a, b in known]
    arrows += [(a, b, f"{names[b]} responded to {names[a]}") for _, a, b in seen]
    arrows += [(a, b, "the observations say so") for a in range(start.size) for b in members(start.children[a])]
    arrows += [
        (a, b, f"{names[a]} did not respond to {names[b]}")
        for a, b in missed
        if (b, a) not in missed or start.has(b, "-->", a) or start.has(a, "-->", b)
    ]
    unmoved = [(a, b) for a, b in missed if a < b and (b, a) in missed and start.has(a, "---", b)]
    contradictions = [
        f"Neither of {names[a]} and {names[b]} responded to the other. They may have a hidden common cause."
        for a, b in unmoved
    ]
    graph = start.with_marks("---")
    for a, b, reason in arrows:
        if not graph.adjacent(a, b):
            continue
        if descendants(graph, 1 << b) >> a & 1:
            contradictions.append(
                f"{names[a]} --> {names[b]} ({reason}) was set aside: stronger evidence says the reverse."
            )
        else:
            graph.orient(a, "-->", b)
    for a, b in unmoved:  # no rule may direct an edge that experiments denied in both directions
        graph.remove(a, b)
    doubts = Triples(ambiguous=ambiguous | _doubtful_triples(start, unmoved))
    for clash in apply_until_stable(graph, doubts, MEEK_RULES, partial_dag=True):
        contradictions.append(
            f"{names[clash.a]} {clash.pattern} {names[clash.b]} ({clash.rule}) clashed with other arrows."
        )
    for a, b in unmoved:
        graph.add(a, "---", b)
    return graph, contradictions


def _doubtful_triples(start: MixedGraph, hidden_pairs: list[tuple[int, int]]) -> set[Triple]:
    """Where the learner left a --> b --- c unoriented, it did not trust b to be a non-collider.

    The ends of a hidden pair are adjacent, so their triples are shielded.
    """
    return {(a, b, c) for a, c in hidden_pairs for b in start.neighbours(a)} | {
        (a, b, c) for a, b, c in start.unshielded_triples() if {start.marks(a, b), start.marks(c, b)} == {"-->", "---"}
    }
