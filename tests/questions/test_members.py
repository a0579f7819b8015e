import pytest

from satcausal.api.result import Result
from tests.solver import twin


@pytest.mark.parametrize("seed", range(12))
def test_member_graphs_are_distinct_and_fit_and_a_short_list_is_whole(seed):
    findings, regimes = twin.random_case(seed)
    graphs = twin.graphs_over()
    fitting = graphs.fitting(graphs.greedy(findings, regimes), regimes)
    listed = [graphs.one(edges) for edges in Result(twin.solve(findings, regimes)).graphs(60)]
    assert len(set(listed)) == len(listed) == min(60, fitting.bit_count())
    assert all(graph & fitting for graph in listed)


@pytest.mark.parametrize("seed", range(6))
def test_the_first_member_has_no_spare_edge(seed):
    findings, regimes = twin.random_case(seed, count=10)
    graphs = twin.graphs_over()
    fitting = graphs.fitting(graphs.greedy(findings, regimes), regimes)
    (first,) = Result(twin.solve(findings, regimes)).graphs(1)
    assert graphs.one(first) & fitting
    assert not any(graphs.one(set(first) - {edge}) & fitting for edge in first)
