"""What speaks for and against a claim that the findings leave open."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import directed_path
from satcausal.records.explanation import Grounds
from satcausal.records.findings import Finding, by_rank
from satcausal.records.posterior import Posterior
from satcausal.solver.kept import Kept

PATHS_COUNTED = 50


def grounds_for(claim: Finding, kept: Kept, posterior: Posterior) -> Grounds:
    """Kept findings about the pair itself or, for a cause, about the links of its commonest path."""
    a, b = claim.variables
    path = _commonest_path(claim, posterior) if claim.kind == "causes" else ()
    links = list(pairwise(path)) or [(a, b)]
    pairs = {frozenset(pair) for pair in (*links, (a, b))}
    for_it = [one for one in kept.findings if one.meaning.names_an_edge and frozenset(one.variables) in pairs]
    against = [one for study in kept.record.separations if (one := study.find(a, b)) and kept.has(one) and not path[2:]]
    if claim.kind == "confounded":
        for_it += (one for one in kept.findings if _denies(one, a, b) or _denies(one, b, a))
    elif claim.kind != "joined":
        for_it += (one for one in kept.findings if any(_denies(one, y, x) or _suggests(one, x, y) for x, y in links))
        against += (one for one in kept.findings if _suggests(one, b, a))
    arrows = [Finding("edge", link) for link in pairwise(path)]
    share = float(np.all([posterior.holds(arrow) for arrow in arrows], axis=0).mean()) if arrows else None
    return Grounds(_ranked(for_it), _ranked(against), path, share)


def nearest_pair(posterior: Posterior, holds: np.ndarray) -> tuple[int, int]:
    """The two samples, one with the claim and one without, that differ in the fewest edges."""
    sides = np.flatnonzero(holds), np.flatnonzero(~holds)
    with_it, without_it = (posterior.has[side].astype(np.float32) for side in sides)
    distances = with_it.sum(axis=1)[:, None] + without_it.sum(axis=1) - 2 * with_it @ without_it.T
    first, second = divmod(int(distances.argmin()), len(without_it))
    return int(sides[0][first]), int(sides[1][second])


def _commonest_path(claim: Finding, posterior: Posterior) -> tuple[str, ...]:
    a, b = (posterior.node[name] for name in claim.variables)
    having = np.flatnonzero(posterior.holds(claim))
    graphs = (
        MixedGraph(len(posterior.variables), posterior.graph(one))
        for one in having[:: 1 + len(having) // PATHS_COUNTED]
    )
    counts = Counter(tuple(directed_path(graph, a, 1 << b)) for graph in graphs)
    return tuple(posterior.variables[node] for node in counts.most_common(1)[0][0]) if counts else ()


def _denies(finding: Finding, x: str, y: str) -> bool:
    """Whether it says that x does not cause y."""
    if finding.kind == "collider":
        return finding.variables[1] == x and y in finding.variables
    return finding.kind in ("does-not-cause", "no-edge") and finding.variables[0] == x and y in finding.variables[1:]


def _suggests(finding: Finding, x: str, y: str) -> bool:
    """Whether it says that x causes y or one other."""
    return finding.kind == "non-collider" and finding.variables[1] == x and y in finding.variables


def _ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(by_rank(set(findings)))
