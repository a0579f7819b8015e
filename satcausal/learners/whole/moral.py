"""The moral graph, which joins each variable to its Markov blanket. Several learners start from it."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from satcausal.core.errors import InputError
from satcausal.core.gaussian import NEARLY_ONE, SINGULAR
from satcausal.core.run import Run
from satcausal.independence.base import IndependenceTest
from satcausal.independence.bends import WhereBent
from satcausal.independence.gaussian import FisherZ
from satcausal.independence.nonlinear import NonlinearTest
from satcausal.independence.oracle import Oracle
from satcausal.independence.threshold import Thresholded
from satcausal.learners.adjacency.separators import plain_test
from satcausal.learners.adjacency.skeleton import AdjacencySearch, largest_set
from satcausal.learners.local.grow_shrink import gsmb
from satcausal.learners.local.search import LocalSearch

FALSE_MEMBERS = 0.1
"""How many unrelated variables a blanket may be expected to take in."""


def grown_blankets(search: AdjacencySearch, nodes: Sequence[int] | None = None) -> np.ndarray:
    """Row i marks the blanket that grow-shrink finds for `nodes[i]` among these nodes, by default all."""
    test, run = search.test, search.run
    nodes = range(test.size) if nodes is None else nodes
    local = LocalSearch(
        test, run.share(1, quiet=True), search.max_depth, excluded=frozenset(range(test.size)) - set(nodes)
    )
    local.log_alpha = screening_level(test)
    blankets = np.zeros((len(nodes), len(nodes)), bool)
    for done, node in enumerate(nodes):
        if run.expired:
            break
        run.report("Finding blankets", done, len(nodes))
        blankets[done, np.searchsorted(nodes, gsmb(local, node).variables)] = True
    return blankets


def screening_level(test: IndependenceTest) -> float:
    """The log level at which a blanket takes in few variables by chance, however many are screened."""
    return min(test.log_alpha, math.log(FALSE_MEMBERS / test.size))


def can_regress(test: IndependenceTest, variables: int) -> bool:
    """Whether each variable can be tested against each other one, given all the rest."""
    return plain_test(test, variables - 1) is not None


def total_level(test: IndependenceTest) -> float:
    """The log level at which, among all pairs, about one is joined by chance."""
    return min(test.log_alpha, -math.log(max(math.comb(test.size, 2), 1)))


def total_blankets(test: IndependenceTest, run: Run, backward: bool) -> np.ndarray:
    """Row x marks the significant predictors of x among all other variables; if `backward`, after refitting."""
    test = test.plain if isinstance(test, Thresholded) else test  # the search within the blankets applies it
    linear = test.linear if isinstance(test, WhereBent) else test
    if not (can_regress(linear, test.size) or isinstance(test, Oracle | NonlinearTest)):
        raise InputError(
            "Total conditioning regresses each variable on all others, so it needs the test 'fisher-z' or 'rank' "
            "without argue, no missing values, and more rows than variables. Use the method 'gsbn'."
        )
    everyone, log_level = np.arange(test.size), total_level(test)
    log_p = given_the_rest(test, everyone, everyone)
    blankets = log_p < log_level
    for target in everyone if backward else ():
        run.report("Finding blankets", int(target), test.size)
        nodes, row = everyone, log_p[target]
        while not run.expired and len(weak := np.flatnonzero((row >= log_level) & (nodes != target))):
            # Dropping the weaker half at a time needs only a logarithmic number of fits.
            nodes = np.delete(nodes, weak[np.argsort(-row[weak], kind="stable")[: math.ceil(len(weak) / 2)]])
            (row,) = given_the_rest(test, nodes, np.flatnonzero(nodes == target))
        blankets[target] = np.isin(everyone, nodes[nodes != target])
    return blankets


def given_the_rest(test: IndependenceTest, nodes: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The log p of each target (a place in `nodes`) with each node, given all other nodes; 0 with itself."""
    if not isinstance(test, FisherZ):
        everyone = set(nodes.tolist())
        return np.array([[0 if x == y else test(x, y, everyone - {x, y}).log_p for y in nodes] for x in nodes[targets]])
    # The ridge lets a determined variable through, with those that determine it as its blanket.
    precision = np.linalg.inv(test.correlations[np.ix_(nodes, nodes)] + SINGULAR * np.eye(len(nodes)))
    scale = np.sqrt(np.abs(precision.diagonal()))
    r = np.clip(precision[targets] / scale[targets, None] / scale, -NEARLY_ONE, NEARLY_ONE)
    r[np.arange(len(targets)), targets] = 0
    df = test.rows - len(nodes)
    test.tally(len(targets) * (len(nodes) - 1) // (2 if len(targets) > 1 else 1))
    with np.errstate(divide="ignore"):
        return np.log(2 * special.stdtr(df, -np.abs(r) * np.sqrt(df / (1 - r * r))))  # the t-test of a coefficient


def moralise(
    search: AdjacencySearch, blankets: np.ndarray, nodes: Sequence[int] | None = None, log_level: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The moral graph over the nodes, and those of its edges that the blankets did not agree on.

    A pair outside it loses its edge by a test given the blanket, so that every missing edge has a test behind it.
    Where that test fails or is undecidable, the pair counts as an edge of the moral graph after all.
    """
    chosen = np.arange(search.test.size) if nodes is None else np.array(nodes)
    block, rank = np.ix_(chosen, chosen), search.name_rank[chosen]
    sets, sizes = [chosen[row].tolist() for row in blankets], blankets.sum(axis=1)
    usable = sizes <= largest_set(search.max_depth)
    turn = sizes * search.test.size + rank
    own_level, search.log_level = search.log_level, screening_level(search.test) if log_level is None else log_level
    for smaller_first in (np.less, np.greater):
        i, j = np.nonzero(search.joined[block] & ~blankets & usable[:, None] & smaller_first.outer(turn, turn))
        search.try_sets(list(zip(chosen[i].tolist(), chosen[j].tolist(), map(sets.__getitem__, i), strict=True)))
    search.log_level = own_level
    search.give_up_if_expired()
    agreed, joined = blankets & blankets.T, search.joined[block]
    return agreed | joined, joined & ~agreed
