"""The learners on data: what must hold whatever the tests happen to say."""

import math
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.cli.app import main
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.graphs.separation import is_acyclic
from satcausal.independence import acceleration
from satcausal.learners.adjacency.colliders import separating_among
from satcausal.learners.adjacency.separators import nearest_separators
from satcausal.learners.single_study import SingleStudy
from satcausal.learners.whole.methods import LEARNERS
from tests.learners.whole.cases import Case, graph_of, is_sound, oracle, shown

NOISY = Case(4, 12, density=0.35).frame(150)


def everything(result):
    return result.edges, result.conflicts, result.record.tests, result.record.separations


@pytest.mark.parametrize("method", LEARNERS)
def test_every_pair_has_a_true_test_behind_it_and_no_cpdag_has_a_cycle(method):
    result, test = sc.learn(NOISY, method), SingleStudy.open(NOISY, Testing()).test
    graph, (separations,) = graph_of(result), result.record.separations
    assert result.record.graph == "pag" or is_acyclic(graph)
    assert len(separations) + len(result.edges) == math.comb(12, 2)
    claims = [(*found.variables, found.given, found.log_p) for found in separations]
    for a, b, given, log_p in claims + [(edge.a, edge.b, edge.given, edge.log_p) for edge in result.edges]:
        assert log_p == pytest.approx(
            test(int(a[1:]), int(b[1:]), [int(z[1:]) for z in given]).log_p, rel=2e-3, abs=1e-3
        )


@pytest.mark.parametrize("method", ["pc-stable", "cpc-stable", "mpc-stable", "pc-fdr", "sgs", "fci"])
def test_the_order_of_columns_does_not_matter(method):
    for seed in range(4):
        frame = Case(seed, 12, density=0.35).frame(150)
        assert shown(sc.learn(frame, method)) == shown(
            sc.learn(frame.sample(frac=1, axis=1, random_state=seed), method)
        )


def test_the_original_pc_does_depend_on_it():
    frame = Case(0, 14, density=0.5).frame(100)
    results = (sc.learn(frame.sample(frac=1, axis=1, random_state=seed), "pc") for seed in range(6))
    assert len({tuple(graph_of(result).pairs()) for result in results}) > 1


@pytest.mark.parametrize("discrete", [False, True])
def test_workers_and_kernels_change_nothing(discrete, monkeypatch):
    frame = Case(0, 20, density=0.3).frame(1000) if discrete else Case(0, 24, hidden=3, density=0.5).frame(5000)
    frame = (frame > 0).astype(int) if discrete else frame
    results = []
    monkeypatch.delitem(sys.modules, "satcausal.independence.kernels", raising=False)
    for patience in (math.inf, 0):
        monkeypatch.setattr(acceleration, "PATIENCE_SECONDS", patience)
        results += [everything(sc.learn(frame, jobs=jobs)) for jobs in (1, 3)]
        assert (acceleration.kernels() is None) == bool(patience)
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize("size", [0, 1, 3])
def test_a_search_returns_a_separating_set_or_else_the_nearest(size):
    test = SingleStudy.open(NOISY, Testing()).test
    searches = [(x, y, [z for z in range(12) if z not in (x, y)][: 3 + y % 5]) for x, y in combinations(range(12), 2)]
    found = nearest_separators(test, searches, size, Run())
    for (x, y, pool), log_p, given in zip(searches, found.log_p, found.given, strict=True):
        best = test.each([(x, y, subset) for subset in combinations(pool, size)]).log_p.max()
        assert set(given) <= set(pool) and log_p == pytest.approx(test(x, y, given).log_p)
        assert min(log_p, test.log_alpha) == pytest.approx(min(best, test.log_alpha))


class StoppingOracle(sc.Oracle):
    """Lets the time run out after so many tests."""

    def _compute(self, xs, ys, given):
        if self.count >= self.budget:
            self.run.stop()
        return super()._compute(xs, ys, given)


@pytest.mark.parametrize("method", [method for method in LEARNERS if method != "tpda"])
def test_a_run_cut_short_claims_nothing_false(method):
    case = Case(2, 7, density=0.4)
    for budget in (1, 40, 70, 130):
        test = StoppingOracle(case.oracle().arcs, observed=case.names)
        test.budget, test.run = budget, Run()
        record = LEARNERS[method](test, test.run).record(method, test, "oracle")
        result = sc.Result(record)
        graph, listed = graph_of(result), {(int(edge.a[1:]), int(edge.b[1:])) for edge in result.edges}
        assert set(graph.pairs()) <= set(case.dag.pairs()) <= listed
        assert is_sound(graph, case.dag, ("o", "---"))
        assert record.complete != test.run.expired


@pytest.mark.parametrize("method", ["pc-stable", "sgs", "gsbn", "rai", "recursive", "fci"])
def test_depth_is_honoured_and_admitted(method):
    result = sc.learn(oracle("A>B A>C B>D C>D"), method, max_depth=1)
    assert all(len(found.given) <= 1 for found in result.record.separations[0])
    assert ["A", "D"] in result.record.details["limited"] and result.notes


def test_variables_that_cannot_be_tested_are_left_out_and_named():
    result = sc.learn(NOISY.assign(flat=1.0, double=2 * NOISY.v0))
    assert len(result.variables) == 12 and "flat" in result.record.details["set_aside"]


def test_a_pair_without_a_decidable_test_is_undecided():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(list("abcdef"), 60) for name in "xy"})
    result = sc.learn(frame)
    assert shown(result, "undecided") == {"x --- y"} and not result.complete and result.causes("x", "y") == "undecided"


@pytest.mark.parametrize("method", ["pc", "pc-stable", "sgs", "fci"])
def test_sets_that_extend_undecidable_ones_are_not_tried(method):
    noise = np.random.default_rng(0).normal(size=(400, 11))
    frame = pd.DataFrame(noise[:, 1:] + 3 * noise[:, :1]).add_prefix("v")
    result = sc.learn(frame.apply(lambda column: pd.qcut(column, 7, labels=False)), method, test="g2")
    assert len(result.edges) == 45 and result.record.tests == 45 * (1 + 8)  # alone, and given each other variable


def test_skipping_undecidable_sets_loses_no_separator():
    frame = (
        Case(3, 7, density=0.5).frame(200).apply(lambda column: pd.qcut(column, 2 + int(column.name[1:]) % 3).cat.codes)
    )
    test, pairs = SingleStudy.open(frame, Testing("g2")).test, list(combinations(range(7), 2))

    def subsets(a, b):
        return [given for size in range(6) for given in combinations(sorted(set(range(7)) - {a, b}), size)]

    separating = {pair: [given for given in subsets(*pair) if test(*pair, given).independent] for pair in pairs}
    assert any(separating.values()) and math.isnan(test(0, 1, range(2, 7)).log_p)
    assert dict(separating_among(test, Run(), pairs, subsets)) == separating
    learned = LEARNERS["sgs"](test, Run())
    assert learned.skeleton.graph.pairs() == [pair for pair in pairs if not separating[pair]]


def test_a_collider_is_doubted_if_its_ends_stay_apart_given_it():
    names, link = ["a", "b", "c"], 0.2
    chain = np.array([[1, link, link**2], [link, 1, link], [link**2, link, 1]])  # a and c look unrelated
    study = sc.Study(correlations=chain, names=names, n=1000)
    assert shown(sc.learn(study, colliders="standard")) == {"a --> b", "b <-- c"}
    assert shown(result := sc.learn(study)) == {"a --- b", "b --- c"} and result.record.details["ambiguous"] == [names]
    assert shown(sc.learn(study, max_depth=0)) == {"a --> b", "b <-- c"}


def test_acpc_sees_exclusive_or_and_near_copies():
    rng = np.random.default_rng(0)
    x, z = rng.integers(0, 2, (2, 1000))
    frame = pd.DataFrame({"x": x, "z": z, "y": x ^ z ^ (rng.random(1000) < 0.05)})
    assert not sc.learn(frame, "cpc").edges
    assert shown(sc.learn(frame, "acpc"), "possible") >= {"x --- y", "y --- z"}
    assert sc.learn(frame, "vcsgs").record.details["missing_edges"] == "apparent"
    z, blur, noise = rng.normal(size=(3, 300))
    frame = pd.DataFrame({"x": z + 0.01 * blur, "z": z, "y": z + noise})
    assert shown(sc.learn(frame, "cpc-stable")) == {"x --- z"}
    assert sc.learn(frame, "acpc").record.details["equivalent_edges"] == [["x", "z", "y"]]


def test_pc_fdr_finds_almost_nothing_in_noise_where_pc_finds_much():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 80))).add_prefix("v")
    assert len(sc.learn(noise, "pc-fdr", alpha=0.05).edges) <= 1 and len(sc.learn(noise, alpha=0.05).edges) > 30


def test_the_threshold_of_tpda_is_in_nats():
    frame = Case(0, 2, arcs=[(0, 1)]).frame()
    nats = -np.log(1 - frame.v0.corr(frame.v1) ** 2) / 2
    assert [len(sc.learn(frame, "tpda", threshold=nats * factor).edges) for factor in (0.99, 1.01)] == [1, 0]


@pytest.mark.parametrize("method", ["tpda", "tpda-ii"])
def test_the_threshold_also_parts_a_pair_given_others(method):
    weak_shortcut = np.array([[1, 0.7, 0.53], [0.7, 1, 0.7], [0.53, 0.7, 1]])  # 0.003 nats between a and c given b
    study = sc.Study(correlations=weak_shortcut, names=list("abc"), n=10_000)
    options = {"order": list("abc")} if method == "tpda-ii" else {}
    assert [len(sc.learn(study, method, threshold=nats, **options).edges) for nats in (0.001, 0.01)] == [3, 2]


def test_argued_results_say_what_was_overturned():
    result = sc.learn((Case(1, 8).frame(120) > 0).astype(int), argue=True, min_rows_per_cell=0)
    assert result.record.details["overturned"] and "argued" in result.record.settings["test"]


@pytest.mark.parametrize("method", ["ion", "iod", "slpr"])
def test_overturned_tests_are_listed_by_study(method):
    study = sc.Study((Case(1, 6).frame(120) > 0).astype(int), name="small")
    options = {"argue": True, "min_rows_per_cell": 0, "alpha": 0.05}
    alone = sc.learn(study, "fci", **options).record.details["overturned"]
    result = sc.integrate([study], method, **options)
    assert alone and result.record.details["overturned"] == [f"In small: {sentence}" for sentence in alone]
    assert "Overturned" in str(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "tpda", "jobs": 2}, "cannot honour 'jobs'"),
        ({"method": "tpda", "max_depth": 2}, "cannot honour 'max_depth'"),
        ({"jobs": 0}, "jobs is 0"),
        ({"jobs": 2, "argue": True}, "cannot honour jobs"),
        ({"time_limit": 5, "argue": "exact"}, "cannot honour time_limit"),
        ({"max_depth": -1}, "max_depth is -1"),
        ({"colliders": "majorty"}, "Did you mean 'majority'"),
        ({"method": "tpda-ii", "order": ["v0"]}, "order names 'v1' 0 times"),
        ({"method": "tpda-ii", "order": set(NOISY)}, "Give a list"),
        ({"method": "tpda", "threshold": "0.01"}, "threshold is '0.01'"),
        ({"method": "tc", "argue": True}, "Use the method 'gsbn'"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(sc.InputError, match=message):
        sc.learn(NOISY, **options)


def test_the_command(tmp_path, capsys):
    Case(0, 3, arcs=[(0, 1), (1, 2)]).frame().to_csv(tmp_path / "chain.csv", index=False)
    (tmp_path / "known.toml").write_text('tiers = [["v0"], ["v1"]]')
    for extra in (
        ["--knowledge", tmp_path / "known.toml", "--jobs", 2],
        ["--method", "tpda-ii", "--order", "v0", "v1", "v2"],
    ):
        main(["learn", str(tmp_path / "chain.csv"), "-o", str(tmp_path / "out.json"), *map(str, extra)])
        assert shown(sc.load(tmp_path / "out.json")) == {"v0 --> v1", "v1 --> v2"}
        assert "-->" in capsys.readouterr().out
