"""Every graph on three or four nodes at once, by the definitions over paths. Shares no code with the solvers.

A property is a boolean array with one entry a graph.
"""

from functools import cache, reduce
from itertools import combinations, pairwise, permutations, product

import numpy as np


def any_of(arrays):
    return reduce(np.bitwise_or, arrays)


class AllGraphs:
    """Arrays are packed, eight graphs a byte, until they are handed out."""

    def __init__(self, names):
        self.names = names
        arrows, pairs = list(permutations(names, 2)), list(combinations(names, 2))
        codes = np.arange(2 ** (len(arrows) + len(pairs)))
        bits = [np.packbits(codes >> place & 1) for place in range(len(arrows) + len(pairs))]
        self.arrow = dict(zip(arrows, bits, strict=False))
        self.spouse = {
            ends: bit for pair, bit in zip(pairs, bits[len(arrows) :], strict=True) for ends in (pair, pair[::-1])
        }
        self.never = bits[0] & 0
        self._ancestor = cache(self._find_ancestor)

    def edge(self, a, marks, b, cut):
        if (marks[0] == "<" and a in cut) or (marks[2] == ">" and b in cut):
            return self.never
        return {"-->": self.arrow[a, b], "<--": self.arrow[b, a], "<->": self.spouse[a, b]}[marks]

    def paths(self, a, b):
        others = [name for name in self.names if name not in (a, b)]
        return [(a, *inner, b) for size in range(len(others) + 1) for inner in permutations(others, size)]

    def _find_ancestor(self, a, b, cut):
        if a == b:
            return ~self.never
        steps = ([self.edge(u, "-->", v, cut) for u, v in pairwise(path)] for path in self.paths(a, b))
        return any_of(reduce(np.bitwise_and, edges) for edges in steps)

    def connected(self, x, y, given, cut=(), sigma=False):
        found = self.never
        for path in self.paths(x, y):
            for kinds in product(("-->", "<--", "<->"), repeat=len(path) - 1):
                needs = [self.edge(a, marks, b, cut) for (a, b), marks in zip(pairwise(path), kinds, strict=True)]
                for place, (before, after) in enumerate(pairwise(kinds), 1):
                    node = path[place]
                    children = [path[place - 1]] * (before == "<--") + [path[place + 1]] * (after == "-->")
                    if not children:
                        needs.append(any_of([self.never, *(self._ancestor(node, other, cut) for other in given)]))
                    elif node in given:  # under sigma it blocks only where it points out of its own loop
                        needs += [self._ancestor(child, node, cut) if sigma else self.never for child in children]
                found = found | reduce(np.bitwise_and, needs)
        return np.unpackbits(found).astype(bool)

    def has(self, kind, a, b):
        joined = self.arrow[a, b] | self.arrow[b, a] | self.spouse[a, b]
        packed = {"edge": self.arrow[a, b], "confounded": self.spouse[a, b], "joined": joined}
        return np.unpackbits(self._ancestor(a, b, ()) if kind == "causes" else packed[kind]).astype(bool)

    def allowed(self, cycles=False, sigma=False, no_confounders=False):
        pairs = list(combinations(self.names, 2))
        cyclic = any_of(self.has("causes", a, b) & self.has("causes", b, a) for a, b in pairs)
        return ~(cyclic & (not cycles)) & ~(any_of(self.has("confounded", *pair) for pair in pairs) & no_confounders)

    def losses(self, studies, **graphs):
        """Infinite for a graph that is not allowed. A study's constant columns are read as suits each graph."""
        total = np.where(self.allowed(**graphs), 0.0, np.inf)
        for study in studies:
            readings = [held for size in range(len(study.constant) + 1) for held in combinations(study.constant, size)]
            total += np.min([self._loss(study, study.fixed + held, graphs.get("sigma")) for held in readings], axis=0)
        return total

    def _loss(self, study, held, sigma):
        loss = np.zeros(8 * len(self.never), np.float32)
        for x, y, given, independent, weight in study.statements:
            loss += np.float32(weight) * (self.connected(x, y, given + held, study.cut, sigma) == independent)
        return loss

    def statuses(self, chosen):
        def status(has):
            return "present" if has.all() else "possible" if has.any() else "absent"

        kinds = ("joined", "edge", "confounded", "causes")
        return {
            (kind, a, b): status(self.has(kind, a, b)[chosen]) for kind in kinds for a, b in permutations(self.names, 2)
        }

    def number(self, edges):
        """The position of the graph with these (a, marks, b)."""
        places = [(a, "-->", b) for a, b in permutations(self.names, 2)]
        places += [(a, "<->", b) for a, b in combinations(self.names, 2)]
        return sum(1 << places.index(tuple(edge)) for edge in edges)


all_graphs = cache(AllGraphs)
