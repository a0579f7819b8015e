"""Sets of nodes as Python integers, where bit i stands for node i."""

from collections.abc import Iterable, Iterator, Sequence


def bitset(nodes: Iterable[int]) -> int:
    result = 0
    for node in nodes:
        result |= 1 << int(node)
    return result


def members(nodes: int) -> Iterator[int]:
    """The nodes of a bitset, in rising order."""
    while nodes:
        lowest = nodes & -nodes
        yield lowest.bit_length() - 1
        nodes ^= lowest


def union(sets: Sequence[int], nodes: int) -> int:
    """The union of `sets[node]` over the nodes of a bitset."""
    result = 0
    while nodes:
        node = nodes.bit_length() - 1
        result |= sets[node]
        nodes ^= 1 << node
    return result


def closure(steps: Sequence[int], start: int, dead_ends: int = 0, barred: int = 0) -> int:
    """`start` and all that repeated steps reach, never leaving a dead end or entering a barred node."""
    reached = frontier = start
    while frontier:
        frontier = union(steps, frontier & ~dead_ends) & ~(reached | barred)
        reached |= frontier
    return reached


def shortest_path(steps: Sequence[int], source: int, targets: int, barred: int = 0) -> list[int]:
    """The nodes of a shortest path of one step or more to any target; empty if there is none."""
    layers = [1 << source]
    while not (frontier := union(steps, layers[-1]) & ~barred) & targets:
        if not frontier:
            return []
        barred |= frontier
        layers.append(frontier)
    path = [next(members(frontier & targets))]
    for layer in reversed(layers):
        path.append(next(node for node in members(layer) if steps[node] >> path[-1] & 1))
    return path[::-1]
