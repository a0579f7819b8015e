"""How much dependence a study should see through the variables that it did not measure."""

import heapq
from collections.abc import Container, Sequence

Effects = Sequence[dict[int, float]]
"""For each variable, its likely neighbours with the size of the partial correlation."""


def hidden_routes(
    effects: Effects, source: int, measured: Container[int], avoided: Container[int] = ()
) -> dict[int, float]:
    """The largest product of effects along a route of unmeasured variables to each measured one."""
    ends: dict[int, float] = {}
    best: dict[int, float] = {}
    heap = [(-1.0, source)]
    while heap:
        negated, node = heapq.heappop(heap)
        for other, effect in effects[node].items():
            product = -negated * effect
            if other in measured:
                if source not in (node, other):
                    ends[other] = max(ends.get(other, 0), product)
            elif other not in avoided and product > best.get(other, 0):
                best[other] = product
                heapq.heappush(heap, (-product, other))
    return ends
