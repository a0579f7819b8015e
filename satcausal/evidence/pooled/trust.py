"""Trust: the log odds that a separation is real, and not effects that happen to cancel.

Such a coincidence makes a false collider that no test contradicts. The weights are rounded from a logistic regression
and from sweeps, both on other seeds than the docs report.
"""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from satcausal.evidence.pooled.panel import Trials
from satcausal.evidence.pooled.routes import Effects
from satcausal.graphs.mixed_graph import Pair, ordered
from satcausal.graphs.rules import Triple

LEAST_TRUST = 1.5
DENSE = 0.07
"""The share of all pairs that were joined in the graphs that the weights come from."""
NON_COLLIDER_BONUS = 1
"""False non-colliders are that much rarer than false colliders."""


class SeparationTrust:
    def __init__(self, neighbours: Mapping[Pair, Trials], effects: Effects) -> None:
        # Effects can cancel only where a second route joins the pair, which is rare in a large sparse graph.
        density = max(1, sum(map(len, effects))) / len(effects) ** 2
        self._prior = 1.5 * math.log(max(1, DENSE / density))
        self._shared_variance = {
            pair: min(0.999, np.nan_to_num(trials.effects[0]).max() ** 2) for pair, trials in neighbours.items()
        }

    def __call__(self, trials: Trials, study: int, among: np.ndarray | bool = True, middle: int = -1) -> float:
        """Of the smallest separating set `among` those tried. A triple's `middle` is not held against it."""
        odds = trials.odds[:, study]
        tried = np.flatnonzero(among & np.isfinite(odds))
        if not (odds[tried] < 0).any():
            return -math.inf
        smallest = tried[(odds[tried] < 0).argmax()]
        given = set(trials.sets[smallest])
        larger = [row for row in tried if given < set(trials.sets[row])]
        given.discard(middle)
        spare = math.prod(
            1 - max((self._shared_variance.get(ordered(end, node), 0) for node in given), default=0)
            for end in trials.pair
        )
        return float(
            self._prior
            + 0.7 * math.log(trials.rows[smallest, study] / 30)  # a coincidence is rarer with more rows,
            - 1.5 * min(2, len(given))  # is found by searching,
            + 1.5 * math.log(spare)  # is easy where a near copy of an end is given,
            - 0.8 * trials.z[smallest, study]  # fits only roughly,
            + 1.8 * (np.mean(odds[larger] < 0) if larger else 1)  # and is lost by adjusting for more
        )


def weigh_colliders(trust: Mapping[Triple, float]) -> dict[Triple, float]:
    """What each collider gains or loses by the others. The least trusted are struck out first, and count no further.

    Colliders at both ends of an edge claim a hidden common cause and no direct effect, which explains any false
    collider away. So an arrowhead at the far end counts against a collider, and others at the same node count for it.
    """
    heads: dict[Pair, set[int]] = defaultdict(set)  # for an arrowhead from a into b, the third nodes that put it there
    around: dict[int, set[Triple]] = defaultdict(set)
    for a, b, c in trust:
        heads[a, b].add(c)
        heads[c, b].add(a)
        for node in (a, b, c):
            around[node].add((a, b, c))

    def gain(a: int, b: int, c: int) -> float:
        opposed = sum(len(heads[b, end]) / (len(heads[b, end]) + len(heads[end, b])) for end in (a, c))
        return 0.85 * math.log(len(heads[a, b] | heads[c, b]) - 1) - 4 * opposed

    gains = {triple: gain(*triple) for triple in trust}
    standing = set(trust)
    while standing:
        weighed, (a, b, c) = min((trust[triple] + gains[triple], triple) for triple in standing)
        if weighed >= LEAST_TRUST:
            break
        standing.remove((a, b, c))
        heads[a, b].remove(c)
        heads[c, b].remove(a)
        gains |= {triple: gain(*triple) for triple in around[b] & standing}
    return gains
