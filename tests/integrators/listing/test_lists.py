"""ION and IOD against a census of all MAGs."""

import random
from dataclasses import replace
from itertools import permutations

import networkx as nx
import numpy as np
import pytest

import satcausal as sc
from satcausal.api.fitting_pags import fitting_pags
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.integrators.combine.combine import csat
from satcausal.integrators.listing.methods import iod, ion, ion_from_pags
from satcausal.questions.explain.queries import queries_for
from satcausal.records.findings import Finding
from satcausal.studies.prepared import PreparedStudy, Statement, StudySet
from tests.integrators import mag_census
from tests.integrators.overlap_cases import Case, small_case, two_studies

CHAIN = Case([("X", "Y"), ("Y", "Z"), ("Z", "W")], [["X", "Y", "W"], ["X", "Z", "W"]])
CASES = [small_case(seed, size) for size, count in ((4, 8), (5, 10), (6, 6)) for seed in range(count)]
CASES = [case for case in CASES if len(mag_census.open_pairs(case)) <= 7]
both_methods = pytest.mark.parametrize("method", [ion, iod])


def statuses(record):
    return {(edge.a, edge.b): (edge.status, edge.a_to_b, edge.b_to_a, edge.confounded) for edge in record.edges}


def as_sorted(graphs):
    return sorted(sorted(graph) for graph in graphs)


def is_cause(mag, a, b):
    arrows = nx.DiGraph([(x, y) if marks == "-->" else (y, x) for x, marks, y in mag if marks != "<->"])
    return a in arrows and b in nx.descendants(arrows, a)


def has_edge(mag, a, b):
    return (a, "-->", b) in mag or (b, "<--", a) in mag


def assert_lists(record, classes):
    mags = [mag for members in classes for mag in members]
    assert as_sorted(record.graphs) == as_sorted(map(mag_census.shared_marks, classes))
    assert record.complete == bool(mags)
    if mags:
        assert statuses(record) == mag_census.summary(mags)
    if len(mags) < 200:
        assert as_sorted(queries_for(record).graphs(1000, Run())) == as_sorted(mags)


def learned_pag(arcs, observed, **options):
    return sc.learn(sc.Oracle(arcs, observed=observed), method="fci", **options).record


@both_methods
def test_the_chain_has_fourteen_mags_in_two_classes(method):
    record = method(CHAIN.studies(), Run(), Testing())
    assert (record.graph, len(record.graphs), len(sc.Result(record).graphs())) == ("mag-summary", 2, 14)
    assert {pair: found[0] for pair, found in statuses(record).items()} == {("Y", "Z"): "present"} | dict.fromkeys(
        [("X", "Y"), ("X", "Z"), ("W", "Y"), ("W", "Z")], "possible"
    )
    assert "not direct causes" in record.assumptions[0]


@pytest.mark.parametrize("case", CASES)
def test_lists_summaries_and_ancestry_equal_the_census(case):
    classes = mag_census.fitting_classes(case)
    assert_lists(iod(case.studies(), Run(), Testing()), classes)
    assert_lists(record := ion(case.studies(), Run(), Testing()), classes)
    assert statuses(csat(case.studies(), Run(), Testing())) == statuses(record)
    for a, b in random.Random(0).sample(list(permutations(case.variables, 2)), 3):
        seen = {is_cause(mag, a, b) for members in classes for mag in members}
        assert sc.Result(record).causes(a, b) == (
            "possible" if len(seen) > 1 else "present" if True in seen else "absent"
        )


@pytest.mark.parametrize("number", range(len(CASES)))
def test_knowledge_keeps_just_the_mags_that_obey_it(number):
    case, rng = CASES[number], random.Random(number)
    obeyed = {
        "causes": is_cause,
        "does_not_cause": lambda mag, a, b: not is_cause(mag, a, b),
        "required_edges": has_edge,
        "forbidden_edges": lambda mag, a, b: not has_edge(mag, a, b),
        "not_adjacent": lambda mag, a, b: all({x, y} != {a, b} for x, _, y in mag),
    }
    told = {key: [rng.sample(case.variables, 2)] for key in rng.sample(sorted(obeyed), 2)}
    classes = [
        [mag for mag in members if all(obeyed[key](mag, *pair) for key, (pair,) in told.items())]
        for members in mag_census.fitting_classes(case)
    ]
    assert_lists(
        (ion, iod)[number % 2](case.studies(sc.Knowledge(**told)), Run(), Testing()), list(filter(None, classes))
    )


def test_tiers_orient_the_chain():
    record = ion(CHAIN.studies(sc.Knowledge(tiers=[["X"], ["Y"], ["Z"], ["W"]], causes=[["X", "Y"]])), Run(), Testing())
    assert record.graphs == [[("W", "<--", "Z"), ("X", "-->", "Y"), ("Y", "-->", "Z")]]


@pytest.mark.parametrize("case", CASES[::3])
def test_pags_as_input_give_the_same_list(case):
    pags = [learned_pag(case.arcs, names) for names in case.measured]
    assert_lists(ion_from_pags(pags, sc.Knowledge(), Run()), mag_census.fitting_classes(case))


def test_marks_that_knowledge_gave_a_pag_are_kept():
    def oriented(*arcs):
        pag = learned_pag(arcs, sorted({name for arc in arcs for name in arc}))
        edges = [replace(edge, marks="-->" if (edge.a, edge.b) in arcs else "<--") for edge in pag.edges]
        return replace(pag, edges=edges)

    chains = ion_from_pags([oriented(("X", "Y"), ("Y", "Z")), oriented(("X", "W"), ("W", "Z"))], sc.Knowledge(), Run())
    assert as_sorted(chains.graphs) == [
        [("W", "-->", "Y"), ("W", "<--", "X"), ("Y", "-->", "Z")],
        [("W", "-->", "Z"), ("W", "<--", "Y"), ("X", "-->", "Y")],
    ]
    cycle = ion_from_pags([oriented(("A", "B")), oriented(("B", "C")), oriented(("C", "A"))], sc.Knowledge(), Run())
    assert cycle.graphs == []


def test_only_finished_fci_results_are_taken_as_pags():
    with pytest.raises(sc.InputError, match=r"Result 1 .* not a PAG"):
        ion_from_pags([sc.learn(sc.Oracle(CHAIN.arcs)).record], sc.Knowledge(), Run())
    pag = learned_pag(CHAIN.arcs, ["X", "Y"])
    with pytest.raises(sc.InputError, match=r"Result 2 .* cut short"):
        ion_from_pags([pag, replace(pag, complete=False)], sc.Knowledge(), Run())
    with pytest.raises(sc.InputError, match="unknown variable 'Q'"):
        ion_from_pags([pag], sc.Knowledge(causes=[["X", "Q"]]), Run())


def test_a_pair_that_no_test_can_decide_stays_open():
    rng = np.random.default_rng(0)
    a, gaps = rng.normal(size=400), np.full(200, np.nan)
    columns = {"A": a, "B": [*(a + rng.normal(size=400))[:200], *gaps], "C": [*gaps, *(a + rng.normal(size=400))[200:]]}
    for method in ("ion", "iod"):
        result = sc.integrate([sc.Study(columns, name="halves")], method=method)
        assert result.complete and statuses(result.record)["B", "C"][0] == "possible"


def test_a_pag_that_needs_selection_fits_nothing():
    ring = [(name, selector) for selector in ("AB", "BC", "CD", "DA") for name in selector]
    pag = sc.learn(sc.Oracle(ring, selection=["AB", "BC", "CD", "DA"]), method="fci").record
    record = ion_from_pags([pag], sc.Knowledge(), Run())
    assert record.graphs == [] and "selection bias" in record.notes[0]


@both_methods
def test_when_no_graph_fits_nothing_is_claimed(method):
    record = method(CHAIN.studies(sc.Knowledge(not_adjacent=[["Y", "Z"]])), Run(), Testing())
    assert record.graphs == [] and not record.complete
    assert "No graph fits" in record.notes[0] and "combine" in record.notes[0]
    assert {status for found in statuses(record).values() for status in found} == {"undecided"}
    assert sc.Result(record).causes("X", "W") == "undecided"


@both_methods
def test_a_list_cut_short_supports_no_present_or_absent_claim(method):
    assert method(CHAIN.studies(), Run(), Testing(), limit=2).complete
    for record in (method(CHAIN.studies(), Run(), Testing(), limit=1), method(CHAIN.studies(), Run(1e-9), Testing())):
        assert not record.complete and len(record.edges) == 6 and "cut short" in record.notes[0]
        assert {status for found in statuses(record).values() for status in found} <= {"possible", "undecided"}
        assert sc.Result(record).causes("X", "W") in ("possible", "undecided")
    assert len(sc.Result(method(CHAIN.studies(), Run(), Testing(), limit=1)).graphs()) == 14


def test_graphs_come_one_at_a_time_from_a_list_too_long_to_finish():
    case = two_studies(0, 10, 0.2)
    listing = fitting_pags([sc.learn(sc.Oracle(case.arcs, observed=names), method="fci") for names in case.measured])
    assert next(listing) != next(listing)
    assert not listing.complete and listing.stopped_by is None


@both_methods
def test_reported_statements_count_as_a_study(method):
    first, _ = CHAIN.studies().studies
    said = Statement("X", "W", ("Z",), True, 1.0), Statement("X", "W", (), False, 1.0)
    studies = StudySet((first, PreparedStudy("paper", ("W", "X", "Z"), statements=said)), tuple(CHAIN.variables))
    assert_lists(method(studies, Run(), Testing()), mag_census.fitting_classes(CHAIN))


@both_methods
@pytest.mark.parametrize(
    "change", [{"intervention": {"X": "soft"}}, {"unknown_target": True}, {"fixed": ("Z",)}, {"constant": ("Z",)}]
)
def test_experiments_and_selected_samples_are_refused(method, change):
    studies = CHAIN.studies()
    with pytest.raises(sc.InputError, match=r"'s0'.*combine"):
        method(replace(studies, studies=(replace(studies.studies[0], **change), studies.studies[1])), Run(), Testing())


def test_limits_are_checked():
    with pytest.raises(sc.InputError, match="at most 40 variables"):
        ion(two_studies(0, 41, 0.9).studies(), Run(), Testing())
    with pytest.raises(sc.InputError, match="limit is 0"):
        iod(CHAIN.studies(), Run(), Testing(), limit=0)


def test_pooling_settles_a_test_on_which_the_studies_differ():
    (study,) = Case([("A", "B")], [["A", "B"]]).studies().studies
    weak = study.data.values.copy()
    weak[0, 1] = weak[1, 0] = 0.2
    sized = [replace(study, name=f"n{rows}", data=replace(study.data, values=weak, rows=rows)) for rows in (50, 500)]
    studies = StudySet(tuple(sized), ("A", "B"))
    assert ion(studies, Run(), Testing()).graphs == []
    assert iod(studies, Run(), Testing()).graphs == [[("A", "o-o", "B")]]


def test_a_saved_result_explains_itself(tmp_path):
    sc.Result(ion(CHAIN.studies(), Run(), Testing())).save(tmp_path / "chain.json")
    queries = queries_for(sc.load(tmp_path / "chain.json").record)
    forced = queries.explain(Finding("joined", ("Y", "Z")), Run())
    assert forced.status == "present" and forced.minimal
    assert {finding.given for finding in forced.findings if finding.kind == "separated"} == {("Y",), ("Z",)}
    apart = queries.explain(Finding("joined", ("X", "W")), Run())
    assert apart.status == "absent" and [finding.kind for finding in apart.findings] == ["separated"]
    either = queries.explain(Finding("edge", ("Y", "Z")), Run())
    assert (
        either.status == "possible" and has_edge(either.with_it, "Y", "Z") and not has_edge(either.without_it, "Y", "Z")
    )
