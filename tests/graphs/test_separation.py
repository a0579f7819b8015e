import random
from itertools import combinations, pairwise, permutations

from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.chordal import eliminations
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import (
    Walks,
    ancestors,
    arrows_on_cycles,
    descendants,
    directed_path,
    has_inducing_path,
    is_acyclic,
    is_separated,
)
from tests.graphs import brute
from tests.support import random_arcs

NODES = range(6)


def causal_graphs(count, cyclic=False):
    for seed in range(count):
        rng = random.Random(seed)
        arcs = [arc for arc in permutations(NODES, 2) if rng.random() < 0.2] if cyclic else random_arcs(rng, 6, 0.35)
        spouses = [(a, "<->", b) for a, b in combinations(NODES, 2) if rng.random() < 0.15]
        yield rng, [(a, "-->", b) for a, b in arcs] + spouses


def after_intervention(edges, cut):
    return [(a, marks, b) for a, marks, b in edges if b not in cut and not (marks == "<->" and a in cut)]


def test_separation_agrees_with_all_paths_also_under_intervention_and_with_cycles():
    for rng, edges in [*causal_graphs(60), *causal_graphs(60, cyclic=True)]:
        graph, cut = MixedGraph(6, edges), rng.sample(NODES, rng.randrange(3))
        left = after_intervention(edges, cut)
        for x, y in combinations(NODES, 2):
            given = [node for node in NODES if node not in (x, y) and rng.random() < 0.4]
            assert is_separated(graph, 1 << x, 1 << y, bitset(given), bitset(cut)) == brute.separated(left, x, y, given)


def test_a_pair_has_an_inducing_path_exactly_when_no_observed_set_separates_it():
    for rng, edges in causal_graphs(200):
        x, y, *rest = rng.sample(NODES, 6)
        hidden, fixed, cut = (
            rest[: rng.randrange(3)],
            rest[2 : 2 + rng.randrange(2)],
            rng.sample(NODES, rng.randrange(2)),
        )
        sets = brute.subsets(set(rest) - {*hidden, *fixed})
        separable = any(brute.separated(after_intervention(edges, cut), x, y, given | set(fixed)) for given in sets)
        assert has_inducing_path(MixedGraph(6, edges), x, y, bitset(hidden), bitset(fixed), bitset(cut)) != separable


def test_ancestry_and_cycles():
    for _, edges in causal_graphs(100, cyclic=True):
        graph, above = MixedGraph(6, edges), [brute.ancestors(edges, [node]) for node in NODES]
        on_cycles = {(a, b) for a, marks, b in edges if marks == "-->" and b in above[a]}
        assert arrows_on_cycles(graph) == on_cycles
        assert is_acyclic(graph) == (not on_cycles)
        for a, b in permutations(NODES, 2):
            path = directed_path(graph, a, 1 << b)
            assert (
                ancestors(graph, 1 << b) >> a & 1
                == descendants(graph, 1 << a) >> b & 1
                == (a in above[b])
                == bool(path)
            )
            assert all((u, "-->", v) in edges for u, v in pairwise(path))


def test_a_shortest_walk_is_open():
    for rng, edges in causal_graphs(150):
        x, *given = rng.sample(NODES, 3)
        walks = Walks(MixedGraph(6, edges), 1 << x, ~bitset(given), bitset(given))
        for y in members(walks.reached):
            walk = walks.shortest(y)
            assert (walk[0][0], walk[-1][2]) == (x, y)
            assert set(walk) <= set(brute.both_ways(edges))
            for (_, into, node), (same, out, _) in pairwise(walk):
                assert node == same and (into[2] + out[0] == "><") == (node in given)


def test_each_separator_of_an_elimination_parts_its_branch_from_the_rest():
    for seed in range(50):
        pairs = random_arcs(random.Random(seed), 10, 0.3)
        graph = MixedGraph(10, [(a, "---", b) for a, b in pairs])
        steps = list(eliminations(dict(enumerate(graph.undirected)), range(10)))
        assert all(any(not bitset(pair) & ~(step.separator | 1 << step.node) for step in steps) for pair in pairs)
        for step in steps:
            assert not any(graph.undirected[node] & ~(step.branch | step.separator) for node in members(step.branch))


def test_a_walk_by_heads_is_not_ended_by_a_shorter_one_that_arrives_by_a_tail():
    by_tail, by_heads = [(1, "-->", 0), (4, "-->", 1)], [(2, "-->", 0), (3, "-->", 2), (3, "-->", 4)]

    def reaches(edges):
        return bool(Walks(MixedGraph(5, edges), 1, -1, 0, until=1 << 4, by_heads=True).reached >> 4 & 1)

    assert reaches(by_tail + by_heads)
    assert not reaches(by_tail)
    assert not reaches([(0, "-->", 1), (1, "-->", 4)])
