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


def test_wide_fisher_z_screens_several_targets_in_one_batch():
    data = table(np.random.default_rng(3).normal(size=(60, 400)), "continuous")
    x, y = np.tile(np.arange(6, 400), 3), np.arange(3).repeat(394)
    found, expected = (kind(data).batch(x, y, y[:, None] + 3) for kind in (WideFisherZ, FisherZ))
    np.testing.assert_allclose(found.stacked(), expected.stacked(), atol=1e-9)


@pytest.mark.parametrize("size", [1, 5, 12, 17])
@pytest.mark.parametrize("tests", [3, 2000])
def test_partial_correlations_equal_those_of_the_inverse_in_any_batch(size, tests):
    rng = np.random.default_rng(size)
    values = rng.normal(size=(200, 25)) + rng.normal(size=(200, 1))
    values[:, 24] = values[:, 0]
    columns = np.array([rng.permutation(24)[: size + 2] for _ in range(tests)])
    inverse = np.linalg.inv(np.corrcoef(values.T)[columns[:, :, None], columns[:, None]])
    expected = -inverse[:, 0, 1] / np.sqrt(inverse[:, 0, 0] * inverse[:, 1, 1])
    test = FisherZ(table(values, "continuous"))

    def check():
        queries = *columns[:, :2].T, columns[:, 2:]
        from_batch = np.tanh(test.batch(*queries).statistic / np.sqrt(200 - size - 3))
        np.testing.assert_allclose([test.partial_correlations(*queries), from_batch], [expected] * 2, atol=1e-10)

    check()
    columns[0], expected[0] = [24, 23, *range(size)], np.nan
    check()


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
