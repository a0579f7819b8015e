"""Components, ancestors and orders of graphs that are given as matrices."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from satcausal.core.compiling import lean
from satcausal.fitting.algebra import marked
from satcausal.fitting.state import cells


@lean
def _label(edges: np.ndarray, labels: np.ndarray, found: np.ndarray) -> None:
    for variable in range(len(labels)):
        for place in range(marked(edges[variable], found)):
            a, b = variable, np.int64(found[place])
            while labels[a] != a or labels[b] != b:
                a, b = labels[a], labels[b]
            labels[a] = labels[b] = labels[variable] = a if a < b else b
    for variable in range(len(labels)):
        labels[variable] = labels[labels[variable]]


def labels_of(edges: np.ndarray) -> np.ndarray:
    """For each variable, the first of its connected component."""
    _label(np.ascontiguousarray(edges), labels := np.arange(len(edges)), np.empty(len(edges), np.uint32))
    return labels


def components(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Their members, one component after the other, and where each begins, with one more entry at the end.

    Those of the hidden common causes are called districts.
    """
    members = (labels := labels_of(edges)).argsort(kind="stable")
    return members, np.append((labels[members] == members).nonzero()[0], len(members))


def linked(edges: np.ndarray) -> list[np.ndarray]:
    """The connected components."""
    members, firsts = components(edges)
    return [members[first:last] for first, last in pairwise(firsts.tolist())]


def is_acyclic(edges: np.ndarray) -> bool:
    while not (is_inner := edges.any(axis=0) & edges.any(axis=1)).all():
        edges = edges[is_inner][:, is_inner]
    return not len(edges)


def reached(edges: np.ndarray, sources: Sequence[int] | np.ndarray) -> np.ndarray:
    """The sources, and all that steps from a row to its columns lead to."""
    seen, new = np.zeros(len(edges), bool), np.array(sources, np.int64)
    while len(new):
        seen[new] = True
        new = np.flatnonzero(edges[new].any(axis=0) & ~seen)
    return np.flatnonzero(seen)


def closure(edges: np.ndarray) -> np.ndarray:
    """Whether the row is the column, or steps lead from the one to the other (Warshall)."""
    leads = edges | np.eye(len(edges), dtype=bool)
    for between in np.flatnonzero(edges.any(axis=0) & edges.any(axis=1)).tolist():
        leads[leads[:, between].nonzero()] |= leads[between]
    return leads


def without_cycles(kept: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The `kept` edges, and those of the `wanted` that lie on no cycle of them all."""
    return np.bitwise_or(kept, wanted & ~closure(kept | wanted).T, order="C") if wanted.any() else kept


@lean
def _obey(order: np.ndarray, later: np.ndarray, firsts: np.ndarray, waiting: np.ndarray, obedient: np.ndarray) -> None:
    first = 0
    for place in range(len(order)):
        while waiting[order[first]] < 0:
            first += 1
        chosen = order[first]  # stands if knowledge goes round in a circle
        for rank in range(first, len(order)):
            if waiting[order[rank]] == 0:
                chosen = order[rank]
                break
        obedient[place], waiting[chosen] = chosen, -1
        for edge in range(firsts[chosen], firsts[chosen + 1]):
            waiting[later[edge]] -= 1


def obeying(order: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The nearest order in which each variable follows those that it must."""
    (later, earlier), size = cells(after), len(order)
    firsts = np.append(0, np.bincount(earlier, minlength=size).cumsum())
    _obey(order, later[earlier.argsort()], firsts, np.bincount(later, minlength=size), obedient := np.empty_like(order))
    return obedient
