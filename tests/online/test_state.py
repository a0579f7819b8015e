import json
from pathlib import Path

import numpy as np
import pytest

import satcausal as sc
from tests.online.streams import NAMES, pairs, two_stretches

STORED = Path(__file__).parents[1] / "stored" / "online_learner_1.json"


@pytest.mark.parametrize(
    "options",
    [
        {"method": "fofci", "settle": 60},
        {"published": True, "settle": 30},
        {"schedule": "probabilistic", "rate": 1e-4, "seed": 3},
        {"forgetting": 0.01, "schedule": [100, 777], "difference": True},
    ],
)
def test_singly_in_chunks_or_resumed_the_state_is_the_same_to_the_bit(options, tmp_path):
    rows, rng = two_stretches(700), np.random.default_rng(0)
    rows[[3, 127, 128, 900], 1], rows[400, 0] = np.nan, 1e6
    if "published" not in options:  # it would keep this row, and then see no change
        rows[6, 0] = 1e6
    labels, outcomes = [f"day {row}" for row in range(1400)], []
    for ends in ([1400], range(1, 1401), [*sorted(rng.integers(5, 1400, 12)), 1400]):
        stream, events, start = sc.OnlineLearner(NAMES, **options), [], 0
        for end in ends:
            events += stream.update(rows[start:end], labels[start:end])
            start = end
            if 1 < len(ends) < 20:
                stream.result()
                stream.save(tmp_path / "state.json")
                stream = sc.OnlineLearner.load(tmp_path / "state.json")
        stream.save(tmp_path / "state.json")
        outcomes.append((events, stream.result().edges, stream.changes, (tmp_path / "state.json").read_text()))
    assert outcomes[0] == outcomes[1] == outcomes[2]
    assert outcomes[0][2] or "forgetting" in options


def test_the_order_of_columns_does_not_matter():
    rows, streams = two_stretches(), [sc.OnlineLearner(NAMES), sc.OnlineLearner(NAMES[::-1])]
    streams[0].update(rows)
    streams[1].update(rows[:, ::-1])
    assert (streams[0].timeline.totals == streams[1].timeline.totals).all()


def test_the_state_does_not_grow_with_the_stream(tmp_path):
    stream, rng, sizes = sc.OnlineLearner(NAMES, schedule="demand"), np.random.default_rng(0), []
    for rows in (2**14, 2**17 - 2**14):
        stream.update(rng.normal(size=(rows, 4)))
        stream.save(tmp_path / "state.json")
        sizes.append((tmp_path / "state.json").stat().st_size)
    assert sizes[1] < 1.1 * sizes[0]
    assert np.nanmean(stream.timeline.distance) == pytest.approx(4, rel=0.02)


def test_a_state_of_format_1_goes_on():
    """It holds the first 1,300 rows, and so an alarm that has not been relearned."""
    stream, rows = sc.OnlineLearner.load(STORED), two_stretches()
    stream.update(rows[1300:])
    (change,) = stream.changes
    assert (pairs(change.came), pairs(change.went)) == ({"cd"}, {"ac"})
    np.testing.assert_allclose(stream.covariance, np.cov(rows[change.row :].T, bias=True))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda stored: stored | {"format": 3}, "later release"),
        (lambda stored: stored | {"kind": "other"}, "not a saved online"),
        (lambda stored: stored | {"rows": "many"}, "damaged at rows"),
        (lambda stored: stored | {"previous": {"npy": "AAAA"}}, "cannot be read"),
        (lambda stored: stored | {"estimate": stored["estimate"] | {"slopes": stored["estimate"]["mean"]}}, "not fit"),
    ],
)
def test_a_damaged_state_is_refused(damage, words, tmp_path):
    (tmp_path / "state.json").write_text(json.dumps(damage(json.loads(STORED.read_text()))))
    with pytest.raises(sc.InputError, match=words):
        sc.OnlineLearner.load(tmp_path / "state.json")
