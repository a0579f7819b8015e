"""The tests made for local learners answer as the plain ones do."""

import tracemalloc

import numpy as np
import pytest

import satcausal as sc
from satcausal.independence.discrete import GSquare
from satcausal.independence.discrete_screen import ScreeningGSquare
from satcausal.independence.gaussian import FisherZ
from satcausal.independence.gaussian_wide import WideFisherZ
from satcausal.tables.table import Table


def table(values, kind):
    return Table(tuple(f"V{i}" for i in range(values.shape[1])), values.astype(float), (kind,) * values.shape[1])


def assert_same_answers(fast, plain, rng, sizes):
    for size in sizes:
        y, *given = rng.permutation(plain.size)[: size + 1]
        x = np.setdiff1d(np.arange(plain.size), [y, *given])
        shared = x, np.full(len(x), y), np.tile(np.array(given, int), (len(x), 1))
        drawn = np.array([rng.permutation(plain.size)[: size + 2] for _ in range(60)])
        scattered = drawn[:, 0], drawn[:, 1], drawn[:, 2:]
        for query in (shared, scattered, list(map(np.concatenate, zip(shared, scattered, strict=True)))):
            np.testing.assert_allclose(np.array(fast.batch(*query)), np.array(plain.batch(*query)), 1e-6, 1e-5)


@pytest.mark.parametrize(("rows", "rows_per_cell"), [(200, 5), (200, 0), (1500, 5)])
def test_screening_g_square(rows, rows_per_cell):
    rng = np.random.default_rng(rows)
    values = (rng.poisson(0.7, (rows, 16)) + rng.poisson(0.4, (rows, 1))).clip(0, rng.integers(1, 5, 16))
    values[:, 1] = values[:, 0]
    data = table(values, "categorical")
    tests = ScreeningGSquare(data, 0.01, rows_per_cell), GSquare(data, 0.01, rows_per_cell)
    assert_same_answers(*tests, rng, [0, 1, 1, 2, 3, 5, 12])


@pytest.mark.parametrize("gaps", [False, True])
def test_wide_fisher_z(gaps):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(60, 400)) + rng.normal(size=(60, 1)) + 1000
    if gaps:
        values[:3, :40] = np.nan
    else:
        values[:, 5] = 7
    data = table(values, "continuous")
    wide, plain = WideFisherZ(data), FisherZ(data)
    assert_same_answers(wide, plain, rng, [0, 1, 4])
    assert wide([1, 2], [3, 50], [60]).log_p == pytest.approx(plain([1, 2], [3, 50], [60]).log_p)


@pytest.mark.parametrize(("method", "test"), [("iamb", "auto"), ("hiton-mb", "auto"), ("iamb-fdr", "rank")])
def test_wide_data_gets_no_matrix_of_all_pairs(method, test):
    rng = np.random.default_rng(2)
    values = rng.normal(size=(300, 3000))
    values[:, 0] += values[:, 1] + values[:, 2]
    values[:, 3] += values[:, 0] + values[:, 4]
    tracemalloc.start()
    found = sc.blanket(sc.Study(values, names=[f"V{i}" for i in range(3000)]), "V0", method, test=test)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000**2 * 8 * 0.75
    assert {"V1", "V2", "V3", "V4"} <= set(found.variables) and len(found.variables) <= 6
