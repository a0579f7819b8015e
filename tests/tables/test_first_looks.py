"""The quick first looks of loading rule out nothing that the full checks would find."""

import numpy as np

from satcausal.tables import repeats, strays
from satcausal.tables.table import Table


def tables():
    for seed in range(150):
        rng = np.random.default_rng(seed)
        rows = rng.choice([25, 100, 400])
        kinds = rng.lognormal(size=rows), rng.standard_t(2, rows).round(1), *rng.poisson([[1], [9]], (2, rows))
        values = np.array(kinds)[rng.integers(4, size=4)].T
        for column in values.T:
            column[rng.choice(rows, rng.integers(rows // 6))] = rng.choice([-9, 0, 25, 99, 123.4, np.nan])
        yield Table(tuple("abcd"), np.vstack([values, values[: rng.choice([0, rows // 4, rows])]]), ("continuous",) * 4)


def test_the_same_strays_are_found_without_the_look_for_a_gap(monkeypatch):
    def found():
        return [[(each.column, list(each.rows), each.codes) for each in strays.strays(one, set())] for one in tables()]

    quick = found()
    monkeypatch.setattr(strays, "_has_wide_gap", lambda values: True)
    assert quick == found() and sum(map(bool, quick)) > 30


def test_the_same_copies_are_found_without_the_glance(monkeypatch):
    def found():
        return [None if kept is None else kept.tolist() for kept in map(repeats.without_copies, tables())]

    quick = found()
    monkeypatch.setattr(repeats, "_is_clear_at_a_glance", lambda table: False)
    assert quick == found() and sum(map(bool, quick)) > 30
