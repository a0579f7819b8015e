"""Directions from the shape of the noise, and studies that repeat each other or are merged."""

import numpy as np
import openpyxl
import pytest

import satcausal as sc
from satcausal.fitting import copies, merging
from satcausal.studies.loading import load_studies
from tests.fitting.test_joint import TRUTH, likely, system
from tests.learners.whole.noisy_cases import sample


def chain(seed, draw, hidden=0.0):
    """B -> A -> C, which no test can direct."""
    a, b, c, cause = draw(np.random.default_rng(seed), (4, 3000))
    b = b + hidden * cause
    a = a + (hidden * cause if hidden else 0.8 * b)
    return {"A": a, "B": b, "C": c + 0.8 * a}


def skewed(rng, shape):
    return rng.gamma(2, size=shape) - 2


@pytest.mark.parametrize("draw", [skewed, lambda rng, shape: rng.uniform(-1, 1, shape)])
def test_noise_that_is_not_gaussian_directs_a_chain_across_studies(draw):
    first, second = chain(0, draw), chain(1, draw)
    del first["C"]
    result = sc.integrate([first, second])
    assert result.probability("B", "A", "direct") > 0.95 and result.probability("A", "C", "direct") > 0.95
    assert "B --> A" in " ".join(result.record.notes)


@pytest.mark.parametrize("seed", range(3))
def test_gaussian_noise_and_a_hidden_cause_direct_nothing(seed):
    gaussian = sc.integrate([chain(seed, lambda rng, shape: np.exp(rng.normal(size=shape) / 1e3) * 1e3 - 1e3)])
    confounded = sc.integrate([{name: chain(seed, skewed, hidden=1)[name] for name in "AB"}])
    for result in (gaussian, confounded):
        assert max(result.probability(*pair, "direct") for pair in ("AB", "BA")) < 0.8
        assert not any("Gaussian" in note for note in result.record.notes)


def weakly_related():
    a, b, *others = np.random.default_rng(3).normal(size=(5, 200))
    b -= np.polyval(np.polyfit(a, b, 1), a)
    return {"A": a, "B": b + 0.16 * a}, others


def test_a_table_given_three_times_counts_once():
    table, _ = weakly_related()
    once, thrice = (
        sc.integrate([sc.Study(data=table, name=name) for name in "xyz"[:times]]).probability("A", "B")
        for times in (1, 3)
    )
    assert once < 0.7 and thrice == pytest.approx(once, abs=0.1)


def test_copied_columns_beside_new_ones_make_no_edge_likely():
    table, others = weakly_related()
    assert (
        sc.integrate([table | {name: own} for name, own in zip("CDE", others, strict=True)]).probability("A", "B") < 0.5
    )


def test_sixty_small_studies_give_the_graph():
    studies = [system(seed, 60) for seed in range(60)]
    for place, study in enumerate(studies):
        del study["ABCD"[place % 4]]
    assert (
        likely(sc.integrate([sc.Study(data=study, name=f"s{place}") for place, study in enumerate(studies)])) == TRUTH
    )


def test_a_study_whose_blocks_are_merged_finds_the_edge_of_a_rare_column_and_no_other(monkeypatch):
    monkeypatch.setattr(merging, "MOST_CELLS", 0)
    columns = system(0, 4000) | {"E": np.random.default_rng(1).normal(size=4000)}
    columns["D"][300:] = columns["E"][:3700] = np.nan
    assert likely(sc.integrate([columns])) == TRUTH


@pytest.mark.parametrize("seed", [1000, 1002])
def test_skewed_noise_makes_no_curve_from_an_effect_back_to_its_cause(seed):
    rows, arcs, _ = sample(seed, "exponential")
    assert {(a, b) for a, _, b in sc.integrate([rows], support=False).best} == arcs


def test_a_curve_that_was_let_in_goes_once_the_noise_shows_the_other_direction():
    rows, arcs, _ = sample(104, "exponential")
    result = sc.integrate([rows], support=False)
    assert result.probability("V2", "V5", "direct") > 0.9
    assert all(result.probability(b, a, "direct") < 0.9 for a, b in arcs)


def test_skewed_noise_turns_no_arrow_where_a_bow_fits_as_well_as_three_causes():
    """V3's causes act on it nearly as they do on V2, so V2 with a hidden cause beside it can stand in for them."""
    rows, arcs, _ = sample(1004, "exponential")
    result = sc.integrate([rows], support=False)
    assert {arc for arc in arcs if arc[1] != "V3"} == {(a, b) for a, _, b in result.best if b != "V3"}
    assert all(result.probability(b, a, "direct") < 0.05 < result.probability(a, b, "direct") for a, b in arcs)


def test_a_few_shared_rows_do_not_make_a_study_a_copy():
    values = np.random.default_rng(0).normal(size=(1975, 3))
    parts = {"a": values[:1000], "b": values[975:]}
    studies = [sc.Study(dict(zip("xyz", part.T, strict=True)), name=name) for name, part in parts.items()]
    assert not copies.redundant(load_studies(studies).studies)


def test_two_matrices_of_one_workbook_are_no_copies(tmp_path):
    book = openpyxl.Workbook()
    for title, r in (("men", 0.5), ("women", -0.1)):
        sheet = book.create_sheet(title)
        for row in (["", "x", "y", "z"], ["x", 1, r, 0.2], ["y", r, 1, 0.3], ["z", 0.2, 0.3, 1]):
            sheet.append(row)
    book.save(path := tmp_path / "both.xlsx")
    studies = [sc.Study(correlations=path, sheet=title, name=title, n=200) for title in ("men", "women")]
    assert not any(study.copied for study in load_studies(studies).studies)


def test_merging_many_large_studies_makes_no_false_edge():
    simulation = sc.simulate(variables=8, studies=60, rows=5000, unmeasured=0.25, seed=0)
    result = sc.integrate(simulation.studies, support=False)
    assert likely(result) == {"".join(sorted(pair)) for pair in simulation.truth["directed"]}
