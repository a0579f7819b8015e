import numpy as np
import pytest
from scipy import signal, stats

import satcausal as sc
from satcausal.online import kernels
from satcausal.online.detectors import kept_share
from satcausal.online.estimate import Estimate
from satcausal.simulation.random_networks import random_network
from tests.online.streams import NAMES, two_stretches

TEN = list("abcdefghij")


def alarms(rows, **options):
    stream = sc.OnlineLearner(TEN[: rows.shape[1]], lambda covariance, size: [], schedule="demand", **options)
    stream.update(rows)
    return [change.row for change in stream.changes]


def test_one_step_by_hand():
    estimate, left = Estimate(np.zeros(1), np.zeros((1, 1)), np.array([10.0]), np.array([10.0]), 10.0), np.empty(1)
    assert kernels.residuals(np.array([3.0]), 10.0, estimate.moments, left) == pytest.approx(9)
    estimate.size = kernels.absorb(np.array([3.0]), 10.0, 1.0, estimate.moments, left)
    assert (estimate.size, estimate.mean[0], estimate.covariance()[0, 0]) == pytest.approx((11, 3 / 11, 200 / 121))
    assert kept_share(0.02, 0.05, 3) * 100 + 1 == pytest.approx(81)
    assert 1 / kept_share(0, 0.05, 3) == pytest.approx(1.5)


def literal(rows, start=10, threshold=0.05, damping=3):
    """The published equations with their growing weights, and the moments computed afresh from all rows."""
    weights, pooled, course = [1.0] * start, 0.0, []
    weight, width = 1.0, rows.shape[1]
    for seen in range(start, len(rows)):
        error = rows[seen] - np.average(rows[:seen], axis=0, weights=weights)
        distance = error @ np.linalg.solve(np.cov(rows[:seen].T, aweights=weights, bias=True), error)
        tested = sum(weights) / weights[-1] >= start
        weights.append(weight)
        size = sum(weights) / weight
        p = stats.f.sf(distance * (size - width) / (width * (size - 1)), width, size - width) if tested else 0.5
        pooled += weight * stats.norm.ppf(np.clip(p, 1e-4, 1 - 1e-4))
        rho = stats.norm.cdf(pooled / np.linalg.norm(weights))
        if tested and rho < threshold:
            weight *= damping * threshold / (damping * threshold + rho - threshold)
        course.append((size, distance if tested else np.nan, np.log(rho) if tested else np.nan))
    return np.array(course), weights


def test_the_published_detector_follows_the_literal_equations():
    rows = two_stretches(200) * np.where(np.arange(400) < 200, 1, 2)[:, None]
    course, weights = literal(rows)
    stream = sc.OnlineLearner(NAMES, published=True)
    stream.update(rows)
    timeline = stream.timeline
    assert weights[-1] > 5
    np.testing.assert_allclose(np.column_stack([timeline.sample_size, timeline.distance, timeline.log_p])[10:], course)
    np.testing.assert_allclose(stream.covariance, np.cov(rows.T, aweights=weights, bias=True))
    np.testing.assert_allclose(stream.mean, np.average(rows, axis=0, weights=weights))


def test_the_published_course_is_the_same_after_an_affine_map():
    rows, rng = two_stretches(300), np.random.default_rng(1)
    first, second = (sc.OnlineLearner(NAMES, published=True) for _ in range(2))
    first.update(rows)
    second.update(rows @ rng.normal(size=(4, 4)) + 1e4)
    np.testing.assert_allclose(first.timeline.totals, second.timeline.totals, rtol=1e-6, atol=1e-9)


def test_fixed_rate_forgetting_weighs_rows_geometrically():
    rows, stream = two_stretches(), sc.OnlineLearner(NAMES, forgetting=0.01)
    stream.update(rows)
    np.testing.assert_allclose(stream.covariance, np.cov(rows.T, aweights=0.99 ** np.arange(2400)[::-1], bias=True))
    assert stream.sample_size == pytest.approx(100)
    assert not stream.changes


def test_a_long_stable_stream_raises_no_alarm_and_is_as_watchful_as_a_young_one():
    old, new = random_network(10, 1).sample(100_000).values, random_network(10, 2).sample(300).values
    (row,) = alarms(np.vstack([old, new]))
    assert 100_000 < row <= 100_050
    assert min(alarms(old[:30_000], published=True) + alarms(old[30_000:60_000], published=True)) <= 30_000


@pytest.mark.parametrize("mixing", [np.eye(10) / 2, np.linalg.cholesky(np.eye(10) / 2 + 0.5).T, np.eye(10) * 1000])
def test_changes_of_spread_and_of_correlation_alone_are_seen(mixing):
    rows = np.random.default_rng(0).normal(size=(3000, 10))
    rows[2000:] = rows[2000:] @ mixing
    (row,) = alarms(rows)
    assert 2000 < row <= 2100


@pytest.mark.parametrize("kind", ["heavy", "skewed", "serial"])
def test_stable_streams_that_are_not_gaussian_raise_no_alarm(kind):
    rng, shape = np.random.default_rng(0), (20_000, 10)
    noise = {
        "heavy": rng.standard_t(4, shape),
        "skewed": rng.exponential(size=shape),
        "serial": signal.lfilter([1], [1, -0.5], rng.normal(size=shape), axis=0),
    }
    assert alarms(noise[kind] @ rng.normal(size=(10, 10))) == []


def test_a_lone_wild_row_is_skipped_and_a_leap_is_a_change():
    rows = np.random.default_rng(0).normal(size=(2000, 4))
    rows[500, 2] = -9999
    stream = sc.OnlineLearner(NAMES)
    (skipped,) = [event for event in stream.update(rows) if hasattr(event, "reason")]
    assert (skipped.row, stream.changes) == (501, [])
    assert "'a' is over 12 standard deviations" in skipped.reason
    np.testing.assert_allclose(stream.covariance, np.cov(np.delete(rows, 500, axis=0).T, bias=True))
    rows[1000:] += 500
    assert alarms(rows) == [1005]
    assert alarms(rows, threshold=0) == []


def test_as_published_two_close_changes_are_two_changes():
    streams = np.random.default_rng(0).normal(size=(20, 400, 4)) * np.repeat([1, 5, 25], [100, 150, 150])[:, None]
    found = [{row // 25 * 25 for row in alarms(rows, published=True)} for rows in streams]
    assert sum({100, 250} <= rows for rows in found) > 10  # in the rest, a false alarm's episode covers one


@pytest.mark.parametrize("wild", [100, -9999, 1e9])
@pytest.mark.parametrize("place", [0, 13, [2, 3, 7]])
def test_a_wild_row_that_comes_before_the_detector_starts_does_not_stay_in_the_estimate(wild, place):
    rows, stream = two_stretches()[:1200], sc.OnlineLearner(NAMES)
    rows[place, 1] = wild
    (skipped,) = [event for event in stream.update(rows) if hasattr(event, "reason")]
    assert (skipped.count, stream.skipped, stream.changes) == (14, 14, [])
    assert "'b' was far off" in skipped.reason
    np.testing.assert_allclose(stream.covariance, np.cov(rows[14:].T, bias=True))
