"""Studies that say which variables decided who got in."""

import random
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

import satcausal as sc
from satcausal.evidence.selection import as_unselected
from satcausal.studies.loading import load_studies
from tests.integrators.combine.case_control import people, present, studies
from tests.integrators.weighted.brute import all_graphs

QUESTIONS = [(x, y, given) for x, y in combinations("abc", 2) for given in ((), tuple({*"abc"} - {x, y}))]


@pytest.mark.parametrize("seed", range(16))
def test_statuses_are_those_of_all_graphs_with_a_selection_node(seed):
    rng, everything = random.Random(seed), all_graphs("abcs")
    selected_on = rng.sample("abc", 1 + seed % 2)
    fitting = everything.allowed()
    for name in "abc":
        fitting &= everything.has("edge", name, "s") == (name in selected_on)
        fitting &= ~everything.has("edge", "s", name) & ~everything.has("confounded", "s", name)
    edges = sum(
        everything.has(kind, *pair).astype(int) for kind in ("edge", "confounded") for pair in permutations("abc", 2)
    )
    truth, given = rng.choice(np.flatnonzero(fitting & (edges <= 2))), []
    for name, held in [("selected", ("s",)), ("plain", ())][: 1 + (seed > 7)]:
        statements = []
        for x, y, rest in QUESTIONS if held else rng.sample(QUESTIONS, 2):
            connected = everything.connected(x, y, rest + held)
            fitting &= connected == connected[truth]
            statements.append((x, y, list(rest), "dependent" if connected[truth] else "independent", 5))
        given.append(sc.Study(statements=statements, name=name, selected_on=selected_on if held else None))
    result, expected = sc.integrate(given), everything.statuses(fitting)
    assert result.variables == tuple("abc") and not result.conflicts
    for (kind, a, b), status in expected.items():
        if "s" not in (a, b):
            found = result.causes(a, b) if kind == "causes" else result.record.status(sc.Finding(kind, (a, b)))
            assert found == status, (kind, a, b)


@pytest.fixture(scope="module")
def both():
    return sc.integrate(studies(0, survey=True))


def test_a_case_control_sample_alone_proves_no_edge_between_the_causes():
    assert sc.integrate(studies(0, declared=False)).probability("gene", "smoking") > 0.9
    result = sc.integrate(studies(0))
    assert present(result)[1] == 0 and result.record.edge_between("gene", "smoking").status == "possible"


@pytest.mark.parametrize("survey", [False, True])
def test_a_sample_of_cases_only_makes_no_edge_between_the_causes_probable(survey):
    rng = np.random.default_rng(0)
    everyone = people(rng, 20_000)
    cases = {name: values[everyone["disease"]] for name, values in everyone.items()}
    given = [sc.Study(cases, name="cases", selected_on="disease"), *[sc.Study(people(rng, 2000), name="all")] * survey]
    result = sc.integrate(given, support=False)
    assert present(result)[1] == 0 and "The selection of cases" in " ".join(result.notes)
    assert result.probability("gene", "smoking") < 0.3 if survey else result.best is None


def test_beside_a_survey_it_is_weighted_into_the_fit(both):
    table = as_unselected(load_studies(studies(0, survey=True))).studies[0].data
    population = people(np.random.default_rng(1), 100_000)
    assert np.allclose(table.correlations, np.corrcoef([population[name] for name in table.names]), atol=0.08)
    assert present(both)[1] == 0
    assert both.probability("gene", "disease") > 0.95 and both.probability("gene", "smoking") < 0.3


def test_a_selection_on_amounts_is_undone_too():
    simulation = sc.simulate(variables=5, degree=2.4, studies=2, unmeasured=0, rows=20_000, selected=1, selected_on=2)
    given = load_studies(simulation.studies)
    plain, selected, undone = (study.data.correlations for study in (*given.studies, as_unselected(given).studies[1]))
    assert np.abs(undone - plain).max() < 0.04 < 0.2 < np.abs(selected - plain).max()


def test_every_question_works_on_the_saved_result(both, tmp_path):
    both.save(tmp_path / "result.json")
    result = sc.load(tmp_path / "result.json")
    assert result.edges == both.edges and result.record.studies[0].selected_on == ("disease",)
    assert {name for graph in result.graphs(5) for a, _, b in graph for name in (a, b)} <= {*result.variables}
    assert "gene" in str(result.explain("gene", "disease")) + str(result.explain("gene", "smoking", "marks"))
    assert "selection on" not in str(sc.suggest(result, effort=0.1)) + str(result.member()) + str(result)
    assert result.explain_conflicts() and not list(sc.predict(result))
    result.save(tmp_path / "report.html")
    assert "hospital" not in [
        one.study for one in sc.effect(studies(0, survey=True), "smoking", "cough", result=result).by_study
    ]


@pytest.mark.parametrize("model", ["linear", "discrete"])
def test_simulated_selection_is_declared_and_does_no_harm(model):
    simulation = sc.simulate(variables=6, model=model, selected=1, selected_on=2, experiments=1, baseline=True, seed=1)
    (chosen,) = (study for study in simulation.studies if study.selected_on)
    assert len(chosen.selected_on) == 2
    assert simulation.score(sc.integrate(simulation.studies, support=False))["edge_precision"] == 1


@pytest.mark.parametrize("seed", [0, 4])
def test_the_faint_dependences_of_a_selected_study_alone_force_no_false_edge(seed):
    simulation = sc.simulate(variables=10, degree=3, studies=2, rows=2000, selected=1, selected_on=2, seed=seed)
    result, truth = sc.integrate(simulation.studies[1:], support=False), nx.DiGraph(simulation.truth["directed"])
    unmeasured = set(truth) - set(result.record.variables)
    for edge in (edge for edge in result.edges if edge.status == "present"):
        # Among the variables of this study alone, a trek through those that it lacks is an edge.
        route = truth.subgraph({edge.a, edge.b, *unmeasured})
        assert (nx.ancestors(route, edge.a) | {edge.a}) & (nx.ancestors(route, edge.b) | {edge.b})


def test_simulated_selection_joins_independent_variables():
    (sample,) = sc.simulate(variables=2, degree=0, studies=1, selected=1, selected_on=["V0", "V1"]).samples
    assert np.corrcoef(sample.table.values.T)[0, 1] < -0.2


def test_methods_that_cannot_honour_it_refuse(tmp_path):
    given = studies(0, survey=True)
    sc.summarise(given[0]).save(tmp_path / "site.json")
    for method in ("asp", "sat", "csat", "ion", "iod", "slpr"):
        with pytest.raises(sc.InputError, match="selected_on"):
            sc.integrate([tmp_path / "site.json", given[1]], method)
    with pytest.raises(sc.InputError, match="selected_on"):
        sc.learn(given[0])
    with pytest.raises(sc.InputError, match="unknown variable 'illness'"):
        sc.integrate([sc.Study(given[0].data, selected_on="illness")])
