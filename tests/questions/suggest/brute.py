"""A study's outcomes by definition: the classes of graphs in which all its possible tests agree."""

from functools import cache
from itertools import combinations

from satcausal.api.result import Result
from satcausal.records.findings import Finding
from satcausal.records.record import Regime
from tests.solver import twin

GRAPHS = twin.graphs_over()


@cache
def case(seed, count=10):
    """A result on four variables, and the set of graphs that fit it."""
    findings, regimes = twin.random_case(seed, count=count)
    return Result(twin.solve(findings, regimes)), GRAPHS.fitting(GRAPHS.greedy(findings, regimes), regimes)


@cache
def _dependences(measure, intervene):
    regime = Regime("next", measure, intervene)
    return [
        GRAPHS.where(Finding("dependent", pair, "next", tuple(given)), regime)
        for pair in combinations(measure, 2)
        for given in twin.subsets(set(measure) - set(pair))
    ]


def classes(graphs, measure, intervene):
    parts = [graphs]
    for test in _dependences(measure, intervene):
        parts = [half for part in parts for half in (part & test, part & ~test) if half]
    return parts


def finding_all(findings, measure, intervene, graphs=GRAPHS.all):
    for finding in findings:
        graphs &= _where(finding, measure, intervene)
    return graphs


@cache
def _where(finding, measure, intervene):
    return GRAPHS.where(finding, Regime("next", measure, intervene))


def holds_in_all(claim, graphs):
    return not graphs & ~_where(claim, (), ())


def settled(claims, graphs):
    return {side for claim in claims for side in (claim, claim.denied()) if holds_in_all(side, graphs)}


def designs(size, manipulable, names=twin.NAMES):
    return [
        (measure, intervene)
        for count in range(2, size + 1)
        for measure in combinations(names, count)
        for intervene in [(), *((name,) for name in measure if name in manipulable)]
    ]
