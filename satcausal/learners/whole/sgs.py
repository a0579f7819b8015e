"""Learners that try every subset of the other variables: SGS, VCSGS and IC*."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from satcausal.core.options import Depth
from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.completions import dag_with_colliders
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.rules import Orientation, Triples
from satcausal.graphs.separation import descendants, directed_path
from satcausal.graphs.zhang import away_from_collider
from satcausal.independence.base import IndependenceTest
from satcausal.learners.adjacency.colliders import classify_triples
from satcausal.learners.adjacency.possible_dsep import search_possible_dsep
from satcausal.learners.adjacency.separators import Given, Searches
from satcausal.learners.adjacency.skeleton import AdjacencySearch, Skeleton, subsets_within_depth
from satcausal.learners.whole.background import NOTHING, Background
from satcausal.learners.whole.learned import Learned
from satcausal.learners.whole.orientation import as_cpdag, as_pag

MOST_AMBIGUOUS = 10
"""VCSGS tries both readings of each ambiguous triple, so beyond this many it confirms nothing."""


def sgs(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """Learn a CPDAG (Spirtes, Glymour and Scheines 1993)."""
    return as_cpdag(_search_all_subsets(AdjacencySearch(test, run, max_depth, jobs, knowledge.known)), knowledge)


def ic_star(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """Learn a PAG's adjacencies and some of its marks (Verma and Pearl; Pearl 2000). A tail marks a genuine cause."""
    search = _search_all_subsets(AdjacencySearch(test, run, max_depth, jobs, knowledge.known))
    if search.narrowed:
        search_possible_dsep(search)
    return as_pag(search, knowledge, rules=(away_from_collider, _along_genuine_causes))


def vcsgs(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """Very conservative SGS (Spirtes and Zhang, Statistical Science 29, 2014), which does not assume faithfulness.

    Missing edges are only apparent, unless every reading of the ambiguous triples passes the Markov condition.
    """
    search = _search_all_subsets(AdjacencySearch(test, run, max_depth, jobs, knowledge.known))

    def classify(skeleton: Skeleton) -> Triples:
        def candidates(a: int, c: int) -> Iterator[Given]:
            yield from subsets_within_depth(test, max_depth, [z for z in range(test.size) if z not in (a, c)])
            for end in (a, c) if search.narrowed else ():
                yield from subsets_within_depth(test, max_depth, sorted(skeleton.graph.neighbours(end)))

        return classify_triples(skeleton, test, run, "conservative", max_depth, candidates)

    learned = as_cpdag(search, knowledge, classify)
    definite = not learned.unsettled and _is_markov_in_every_reading(learned, test, run)
    learned.cut_short |= run.expired
    learned.derivation.missing_edges = "definite" if definite else "apparent"
    if not definite:
        learned.notes.append("The Markov condition could not be confirmed, so the missing edges are only apparent.")
    return learned


def _search_all_subsets(search: AdjacencySearch) -> AdjacencySearch:
    search.test_marginals()
    size, rank = search.test.size, search.name_rank
    a, b = search.edges()
    x, y = np.where(rank[a] < rank[b], (a, b), (b, a))
    # Going twice round the variables lets every pool start just after its x, with the hole at its y.
    table = np.column_stack([x, y, rank[x] + 1, np.full(len(x), size - 2), rank[y] - rank[x] - 1])
    search.thin_fixed([Searches(table, np.tile(np.argsort(rank), 2))])
    search.narrow_to_neighbours()
    return search


def _along_genuine_causes(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """A path of genuine causes from a to b puts an arrowhead at b."""
    for a in range(graph.size):
        if graph.children[a] and (open_ends := bitset(graph.matching(a, "*-o"))):
            for b in members(descendants(graph, 1 << a) & open_ends):
                yield Orientation(a, "*->", b, "IC* 2", tuple(directed_path(graph, a, 1 << b)))


def _is_markov_in_every_reading(learned: Learned, test: IndependenceTest, run: Run) -> bool:
    ambiguous, consistent = sorted(learned.triples.ambiguous), False
    if len(ambiguous) > MOST_AMBIGUOUS:
        return False
    for reading in product((False, True), repeat=len(ambiguous)):
        chosen = {triple for triple, collider in zip(ambiguous, reading, strict=True) if collider}
        triples = replace(learned.triples, colliders=learned.triples.colliders | chosen, ambiguous=set())
        if run.expired:
            return False
        if dag := dag_with_colliders(learned.skeleton.graph, triples):
            consistent = True
            for node in range(dag.size):
                unaffected = ((1 << dag.size) - 1) & ~descendants(dag, 1 << node) & ~dag.parents[node]
                if unaffected and (
                    run.expired or not test(node, members(unaffected), members(dag.parents[node])).independent
                ):
                    return False
    return consistent
