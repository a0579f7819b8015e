"""Deciding which triples are colliders."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress, groupby, islice
from typing import Literal, get_args

import numpy as np

from satcausal.core.errors import unknown
from satcausal.core.options import Depth
from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import Pair
from satcausal.graphs.rules import Triple, Triples
from satcausal.independence.base import IndependenceTest
from satcausal.learners.adjacency.separators import Given, batch_size
from satcausal.learners.adjacency.skeleton import Skeleton, largest_set, subsets_within_depth

ColliderRule = Literal["standard", "checked", "conservative", "majority"]
Query = tuple[int, int, Given]
Candidates = Callable[[int, int], Iterable[Given]]
"""The sets to try for a pair."""

CHECKING_SECONDS = 0.5
"""What the rule "checked" may take once the time limit has passed, so that a partial graph still has arrows."""


def check_collider_rule(rule: ColliderRule) -> None:
    if rule not in get_args(ColliderRule):
        raise unknown("collider rule", rule, get_args(ColliderRule))


def classify_triples(
    skeleton: Skeleton,
    test: IndependenceTest,
    run: Run,
    rule: ColliderRule = "standard",
    max_depth: Depth = "auto",
    candidates: Candidates | None = None,
    cutoff: float = 0.5,
) -> Triples:
    """A middle node is a collider if it is not in the ends' separating set.

    "standard" asks the one set that the search found. "checked" adds each such collider to that set, and doubts it
    if the ends stay apart. The other rules ask every separating set among the `candidates`, by default the subsets of
    either end's neighbours: "conservative" needs them all to agree, and "majority" sets the share that
    holds the middle against the `cutoff`.
    """
    check_collider_rule(rule)
    graph, unexplained = skeleton.graph, skeleton.unexplained
    found: dict[Pair, list[Given]] = {}
    voting = rule in ("conservative", "majority")

    def among_neighbours(a: int, c: int) -> Iterator[Given]:
        return chain(*(subsets_within_depth(test, max_depth, sorted(graph.neighbours(end))) for end in (a, c)))

    def in_time(a: int, c: int) -> Iterable[Given]:
        sets = (candidates or among_neighbours)(a, c)
        return sets if skeleton.tiers is None else (given for given in sets if not skeleton.is_too_late(a, c, given))

    def gather(pairs: Iterable[Pair]) -> None:
        for pair, sets in separating_among(test, run, set(pairs) - unexplained, in_time):
            # A pair separated beyond its neighbours may have no such subset, and then its own set decides.
            found[pair] = [] if sets is None else sets or ([skeleton.sepset(*pair)] if pair in skeleton.distant else [])

    def is_collider(a: int, b: int, c: int) -> bool | None:
        if (pair := (a, c) if a < c else (c, a)) in unexplained:
            return None
        if not voting:
            return b not in skeleton.given.get(pair, ())
        if pair not in found:
            gather([pair])
        votes, sets = sum(b in given for given in found[pair]), len(found[pair])
        if math.isclose(votes, cutoff * sets) or (rule == "conservative" and 0 < votes < sets):
            return None
        return votes < cutoff * sets

    def on_path(path: Sequence[int]) -> bool | None:
        verdict = is_collider(*(triple := (path[0], path[-2], path[-1])))
        return None if verdict and doubted([triple]) else verdict

    def doubted(colliders: Iterable[Triple]) -> set[Triple]:
        return _apart_given_the_middle(skeleton, test, run, max_depth, colliders) if rule == "checked" else set()

    if voting:
        gather((a, c) for a, _, c in graph.unshielded_triples())
    triples = Triples(on_path=on_path).judge(graph, is_collider)
    triples.doubt(doubted(triples.colliders))
    return triples


def _apart_given_the_middle(
    skeleton: Skeleton, test: IndependenceTest, run: Run, max_depth: Depth, colliders: Iterable[Triple]
) -> set[Triple]:
    """Those whose ends stay separated when the middle joins their set, and those that there was no time to test."""
    most = largest_set(max_depth)
    waiting, sets = iter(colliders), skeleton.given
    grace, apart = Run(run.remaining + CHECKING_SECONDS), set[Triple]()
    while chunk := list(islice(waiting, batch_size(test))):
        if most < math.inf:
            chunk = [(a, b, c) for a, b, c in chunk if len(skeleton.sepset(a, c)) < most]
        queries = [(a, c, (*sets.get((a, c) if a < c else (c, a), ()), b)) for a, b, c in chunk]
        apart.update(chunk if grace.expired else compress(chunk, (test.each(queries).log_p >= test.log_alpha).tolist()))
    return apart


def separating_among(
    test: IndependenceTest, run: Run, pairs: Iterable[Pair], candidates: Candidates
) -> Iterator[tuple[Pair, list[Given] | None]]:
    """Each pair with those of its candidates that separate it, or None if the time ran out first."""
    waiting = sorted(pairs)
    found: dict[Pair, list[Given]] = defaultdict(list)
    queries = ((a, c, given) for a, c in waiting for given in candidates(a, c))
    undecidable: set[Query] = set()
    cut_at = None
    while chunk := list(islice(queries, batch_size(test))):
        if run.expired:
            cut_at = chunk[0][:2]
            break
        run.report("Judging colliders", len(found), len(waiting))
        for a, c, given in _separating(test, chunk, undecidable):
            found[a, c].append(given)
        undecidable = {query for query in undecidable if query[:2] == chunk[-1][:2]}
    return ((pair, None if cut_at and pair >= cut_at else found[pair]) for pair in waiting)


def _separating(test: IndependenceTest, queries: list[Query], undecidable: set[Query]) -> Iterator[Query]:
    """Smallest sets first: one that extends an `undecidable` set is undecidable too, and joins them untested."""
    for _, group in groupby(sorted(queries, key=_size), _size):
        asked = list(group)
        if undecidable:
            undecidable |= {(a, c, given) for a, c, given in asked if (a, c, given[:-1]) in undecidable}
            asked = [query for query in asked if query not in undecidable]
        log_p = test.each(asked).log_p
        undecidable.update(compress(asked, np.isnan(log_p).tolist()))
        yield from compress(asked, (log_p >= test.log_alpha).tolist())


def _size(query: Query) -> int:
    return len(query[2])
