from itertools import combinations

import networkx as nx
import pytest

import satcausal as sc
from satcausal.cli.app import main
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.integrators.combine.combine import combine, csat
from satcausal.integrators.listing.methods import ion, slpr
from satcausal.questions.predict.inca import inca
from tests.integrators import mag_census
from tests.integrators.overlap_cases import Case, small_case

CHAIN = Case([("X", "Y"), ("Y", "Z"), ("Z", "W")], [["X", "Y", "W"], ["X", "Z", "W"]])
# Neither P nor Q alone separates the ends, so the four-variable rule is silent.
BYPASS = Case([("X", "P"), ("P", "Q"), ("Q", "W"), ("X", "S"), ("S", "W")], [list("XPSW"), list("XQSW")])


def are_connected(mag, a, b):
    """Given nothing, two variables are connected just if they have a common ancestor, hidden or not."""
    dag = nx.DiGraph()
    dag.add_nodes_from((a, b))
    for x, marks, y in mag:
        dag.add_edges_from({"-->": [(x, y)], "<--": [(y, x)], "<->": [((x, y), x), ((x, y), y)]}[marks])
    return bool((nx.ancestors(dag, a) | {a}) & (nx.ancestors(dag, b) | {b}))


def predicted(record):
    found = sc.predict(sc.Result(record))
    assert found.complete
    return {(one.a, one.b) for one in found}


@pytest.mark.parametrize("case", [CHAIN, BYPASS, *(small_case(seed, 5) for seed in range(6))])
def test_it_equals_the_census(case):
    mags = [mag for members in mag_census.fitting_classes(case) for mag in members]
    apart = [pair for pair in combinations(case.variables, 2) if not any(set(pair) <= set(m) for m in case.measured)]
    expected = {pair for pair in apart if all(are_connected(mag, *pair) for mag in mags)}
    for method in (combine, csat, ion):
        assert predicted(method(case.studies(), Run(), Testing())) == expected


def test_it_goes_beyond_the_four_variable_rule(tmp_path, capsys):
    assert not inca(BYPASS.studies(), Run()).predictions
    sc.Result(combine(BYPASS.studies(), Run(), Testing())).save(tmp_path / "result.json")
    main(["predict", str(tmp_path / "result.json")])
    assert capsys.readouterr().out.split()[-2:] == ["P", "Q"]


def test_a_partial_answer_predicts_nothing_unproven():
    for found in (
        sc.predict(sc.Result(ion(CHAIN.studies(), Run(), Testing(), limit=1))),
        sc.predict(sc.Result(combine(CHAIN.studies(), Run(), Testing())), time_limit=1e-9),
    ):
        assert not found and not found.complete and "Not settled" in found.notes[0]


def test_results_that_cannot_predict_are_refused():
    with pytest.raises(sc.InputError, match="'slpr'"):
        sc.predict(sc.Result(slpr(CHAIN.studies(), Run(), Testing())))
    for method in (csat, ion):
        with pytest.raises(sc.InputError, match="No graph fits"):
            sc.predict(sc.Result(method(CHAIN.studies(sc.Knowledge(not_adjacent=[["Y", "Z"]])), Run(), Testing())))
    with pytest.raises(sc.InputError, match="cannot honour 'alpha'"):
        sc.predict(sc.Result(ion(CHAIN.studies(), Run(), Testing())), alpha=0.05)
