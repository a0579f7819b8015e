"""Constant and collinear columns, against the rank that NumPy finds."""

import numpy as np
import pandas as pd
import pytest

from satcausal import Study
from satcausal.studies.loading import load_studies, load_study


def noise(rows, names, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(names))), columns=list(names))


def left_out(source):
    return load_study(source).studies[0].left_out


@pytest.mark.parametrize("seed", range(25))
def test_what_is_kept_is_a_basis_whatever_the_order(seed):
    rng = np.random.default_rng(seed)
    frame = noise(60, "abcdef", seed)
    for name in "uvwx":
        parts = rng.choice(frame.columns, rng.integers(1, 4), replace=False)
        frame[name] = frame[parts] @ rng.choice([-2, -1, 1, 3], len(parts)) + rng.normal()
    frame = frame.loc[:, frame.std() > 1e-9]
    frame.columns = rng.permutation(frame.columns)
    shuffled = frame[rng.permutation(frame.columns)]
    sources = [frame, shuffled, Study(correlations=shuffled.corr(), n=60)]
    kept = [sorted(load_study(source).studies[0].measured) for source in sources]
    assert kept[0] == kept[1] == kept[2]
    assert len(kept[0]) == np.linalg.matrix_rank(frame[kept[0]] - frame[kept[0]].mean(), tol=1e-8) == 6


def test_the_total_goes_rather_than_a_part_or_a_target():
    frame = noise(50, "xyz").assign(all=lambda frame: frame.x + frame.y)
    assert left_out(frame) == {"all": "determined by x and y"}
    assert set(left_out(Study(frame, intervention={"all": "hard"}))) < {"x", "y"}


def test_a_column_is_left_out_of_its_own_study_only():
    first = noise(50, "ab").assign(c=4.0, d=lambda frame: 1 - frame.a)
    loaded = load_studies([Study(first, "first"), Study(noise(50, "abcd", 1), "second")])
    assert [study.measured for study in loaded.studies] == [tuple("ab"), tuple("abcd")]
    assert loaded.studies[0].constant == ("c",)
    assert len(loaded.notes) == 2
    assert load_study(first).variables == tuple("abcd")


def test_fewer_rows_than_columns_is_not_collinearity():
    frame = noise(20, [f"v{number}" for number in range(500)])
    assert left_out(frame) == left_out(Study(correlations=frame.corr(), n=20)) == {}
    assert left_out(frame.assign(w=32 - 1.8 * frame.v7)) == {"w": "determined by v7"}


def test_a_strong_correlation_is_not_collinearity():
    frame = noise(500, "ab")
    assert left_out(frame.assign(b=frame.a + 1e-4 * frame.b)) == {}


def test_with_gaps_a_relation_must_hold_wherever_it_can_be_seen():
    frame = noise(200, "abc").assign(sum=lambda frame: frame.a + frame.b)
    frame.loc[:19, "c"] = frame.loc[190:, "a"] = np.nan
    assert set(left_out(frame)) == {"sum"}
    frame.loc[:19, "sum"] += 1
    assert left_out(frame) == {}


def test_constant_and_empty_columns():
    frame = noise(50, "ab").assign(flat=[0.1 + 0.2, 0.3] * 25, blank=np.nan, late=[0] * 49 + [1])
    (study,) = load_study(frame).studies
    assert (study.measured, study.constant, study.left_out) == (("a", "b", "late"), ("flat",), {"blank": "empty"})
    matrix = frame.assign(flat=1).drop(columns="blank").corr()
    assert load_study(Study(correlations=matrix, n=50)).studies[0].constant == ("flat",)
