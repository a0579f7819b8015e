import random
from functools import partial
from itertools import combinations

import pytest

from satcausal.graphs.completions import Completions
from satcausal.graphs.equivalence import to_cpdag, to_mag, to_pag
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.rules import MEEK_RULES, Triples, apply_until_stable, unshielded_colliders
from tests.graphs import brute
from tests.support import random_arcs


def dags(count, size, density, most_edges):
    found = (random_arcs(random.Random(seed), size, density) for seed in range(count))
    return [MixedGraph(size, [(a, "-->", b) for a, b in arcs]) for arcs in found if len(arcs) <= most_edges]


def test_a_cpdag_has_the_marks_and_the_members_of_its_class_also_with_known_arrows():
    rules_used = set()
    kite = MixedGraph(5, [(a, "-->", b) for a, b in ((0, 1), (0, 2), (0, 3), (1, 2), (2, 3))])
    for dag in [kite, *dags(20, 5, 0.6, 7)]:
        same = brute.equivalents(dag.edges(), range(5), ("-->", "<--"))
        cpdag = to_cpdag(dag)
        assert cpdag.edges() == brute.common_marks(same, hidden=False)
        assert sorted(each.edges() for each in Completions(cpdag, Triples(), False).having()) == sorted(same)
        for known in combinations(dag.edges(), 2):
            refined, applied = cpdag.copy(), []
            for edge in known:
                refined.orient(*edge)
            assert not apply_until_stable(refined, Triples(), MEEK_RULES, partial_dag=True, applied=applied)
            assert refined.edges() == brute.common_marks([g for g in same if set(known) <= set(g)], hidden=False)
            rules_used |= {found.rule for found in applied}
    assert "Meek 4" in rules_used


def test_a_mag_follows_its_definition():
    for seed, dag in enumerate(dags(60, 7, 0.35, 10)):
        observed, selection = [3, 0, 4, 1, 2], [5] * (seed % 2)
        assert to_mag(dag, observed, selection).edges() == brute.mag(dag.edges(), observed, selection)


def outside_a_separating_set(mag, path):
    sets = brute.subsets(set(range(mag.size)) - {path[0], path[-1]})
    return path[-2] not in next(given for given in sets if brute.separated(mag.edges(), path[0], path[-1], given))


def test_a_pag_has_the_marks_and_the_members_of_its_class():
    mags = [to_mag(dag, range(5), [5] * (seed % 3 == 0)) for seed, dag in enumerate(dags(40, 7, 0.35, 10))]
    mags.append(MixedGraph(4, [(0, "---", 1), (1, "---", 2), (2, "---", 3), (0, "---", 3)]))
    mags.append(MixedGraph(4, [(0, "-->", 1), (1, "<->", 2), (2, "<->", 3), (1, "-->", 3)]))
    for mag in (mag for mag in mags if len(mag.edges()) <= 5):
        same = brute.equivalents(mag.edges(), range(mag.size), ("-->", "<--", "<->", "---"))
        pag = to_pag(mag)
        assert pag.edges() == brute.common_marks(same, hidden=True)
        if not any(marks in ("---", "--o", "o--") for _, marks, _ in pag.edges()):
            same = [graph for graph in same if all(marks != "---" for _, marks, _ in graph)]
        found = Completions(pag, Triples(on_path=partial(outside_a_separating_set, mag)), True).having()
        assert sorted(each.edges() for each in found) == sorted(same)


@pytest.mark.parametrize("first", [0, 1, 2, 3])
def test_colliders_that_clash_leave_their_edge_open_in_any_numbering(first):
    a, b, c, d = ((first + step) % 4 for step in range(4))
    graph = MixedGraph(4, [(a, "---", b), (b, "---", c), (c, "---", d)])
    triples = Triples({(min(a, c), b, max(a, c)), (min(b, d), c, max(b, d))})
    clashes = apply_until_stable(graph, triples, (unshielded_colliders, *MEEK_RULES), partial_dag=True)
    assert graph == MixedGraph(4, [(a, "-->", b), (b, "---", c), (c, "<--", d)])
    assert [{found.a, found.b} for found in clashes] == [{b, c}] * 2
