"""ODLP* and ODLP: one target's direct causes and effects (Statnikov and others, JMLR 16, 2015).

The steps are a reconstruction.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from satcausal.core.errors import InputError
from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.learners.active.outcomes import chain_components
from satcausal.learners.active.responses import Responses
from satcausal.learners.active.strategies import Choice
from satcausal.learners.local.candidates import hiton
from satcausal.learners.local.equivalent import knowing_copies, tie_star
from satcausal.learners.local.methods import EQUIVALENCE_BASES, hiton_pc
from satcausal.learners.local.search import LocalSearch

Clusters = list[list[int]]
"""Candidate neighbours, grouped so that each group carries one piece of information about the target."""

OPEN = "open"


def single_clusters(search: LocalSearch, target: int) -> Clusters:
    """ODLP* assumes faithfulness, so each neighbour stands alone."""
    return [[member] for member in sorted(hiton_pc(search, [target])[0].variables)]


def equivalence_clusters(search: LocalSearch, target: int, *, max_blankets: int = 1000) -> Clusters:
    """ODLP takes every set of neighbours that fits."""
    knowing = knowing_copies(search)
    sets, ended = tie_star(knowing, target, EQUIVALENCE_BASES["hiton-pc"], max_blankets)
    if not ended and not search.out_of_time():
        raise InputError(f"More than {len(sets)} sets of neighbours fit. Raise max_blankets, or drop some copies.")
    candidates = sorted(frozenset().union(*sets))
    alike = MixedGraph(search.test.size)
    for a, b in combinations(candidates, 2):
        if knowing.test(target, a, [b]).independent and knowing.test(target, b, [a]).independent:
            alike.add(a, "---", b)
    clusters = [list(members(nodes)) for nodes in chain_components(alike)]
    clusters += [[candidate] for candidate in candidates if not alike.undirected[candidate]]

    def passes_symmetry(cluster: list[int]) -> bool:
        first, *twins = cluster  # a twin would separate it from the target
        found = hiton(replace(search, excluded=frozenset(twins)), [first])[first]
        return found.separator(target) is None

    return sorted(filter(passes_symmetry, clusters))


CLUSTERINGS: dict[str, Callable[..., Clusters]] = {"odlp-star": single_clusters, "odlp": equivalence_clusters}


def roles(target: int, clusters: Clusters, done: Mapping[int, Responses]) -> dict[int, str]:
    """Each candidate as a direct or indirect cause or effect, a passenger, or still open."""
    found = {member: OPEN for cluster in clusters for member in cluster}
    for cluster in clusters:
        effects = [member for member in cluster if _moves(done, target, member)]
        rest = [member for member in cluster if member not in effects]
        if len(cluster) == 1 and rest and cluster[0] in done and target in done[cluster[0]].unchanged:
            # A lone neighbour that does not move the target is its effect, unless it does not follow it either.
            found[cluster[0]] = (
                "passenger" if target in done and cluster[0] in done[target].unchanged else "direct effect"
            )
        else:
            found |= _effect_roles(effects, done) | _cause_roles(target, rest, done)
    return found


def wanted(target: int, clusters: Clusters, done: Mapping[int, Responses]) -> Iterator[Choice]:
    """The experiments that could still settle a role, best first."""
    found = roles(target, clusters, done)
    still_open = [member for member, role in found.items() if role == OPEN]
    if still_open:
        yield Choice(target, "The candidates that respond to it are its effects.")
    for member in still_open:
        yield Choice(member, "It will show whether this candidate moves the target, and which others it moves.")
    for cluster in clusters:
        if any(found[member] == OPEN for member in cluster):
            for member in (member for member in cluster if found[member] == "direct effect"):
                yield Choice(member, "The equivalent effects that respond to it are indirect.")


def _moves(done: Mapping[int, Responses], cause: int, effect: int) -> bool:
    return cause in done and effect in done[cause].responded


def _is_last(done: Mapping[int, Responses], member: int, group: Sequence[int]) -> bool:
    return all(other == member or other in done[member].unchanged for other in group)


def _effect_roles(effects: list[int], done: Mapping[int, Responses]) -> dict[int, str]:
    first = [effect for effect in effects if not any(_moves(done, other, effect) for other in effects)]
    found = dict.fromkeys(effects, "indirect effect" if first else OPEN)
    for effect in first:
        is_clear = all(other == effect or (other in done and effect in done[other].unchanged) for other in first)
        found[effect] = "direct effect" if is_clear else OPEN
    return found


def _cause_roles(target: int, rest: list[int], done: Mapping[int, Responses]) -> dict[int, str]:
    causes = [member for member in rest if _moves(done, member, target)]
    idle = [member for member in rest if member in done and target in done[member].unchanged]
    passengers = {*idle, *(member for member in rest if any(_moves(done, other, member) for other in idle))} - {*causes}
    unmarked = [member for member in rest if member not in passengers and member not in causes]
    found = dict.fromkeys(passengers, "passenger") | dict.fromkeys(unmarked, OPEN)
    # With no hidden causes, the cluster's information reaches the target through some member.
    if len(unmarked) == 1 and not causes and target in done and unmarked[0] in done[target].unchanged:
        found[unmarked[0]] = "direct cause"
    for cause in causes:
        if any(_moves(done, cause, other) for other in causes):
            found[cause] = "indirect cause"
        else:
            found[cause] = "direct cause" if _is_last(done, cause, causes + unmarked) else OPEN
    return found
