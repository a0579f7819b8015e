import numpy as np
import pytest

import satcausal as sc


@pytest.mark.parametrize("order", ["xabw", "xbaw"])
def test_partial_correlations_are_those_of_the_rows_held_out(order):
    rng = np.random.default_rng(0)
    columns = {"x": rng.normal(size=40_000)}
    for cause, effect, weight in zip(order, order[1:], (0.8, -0.6, 0.5), strict=False):
        columns[effect] = weight * columns[cause] + rng.normal(size=40_000)
    studies = [
        {name: columns[name][part] for name in names} for names, part in (("xaw", np.s_[::2]), ("xbw", np.s_[1::2]))
    ]
    (found,) = sc.predict(studies, independent_above=0.001)
    assert {frozenset(given) for given in found.given} == {frozenset("x"), frozenset("w"), frozenset("xw")}
    for given, predicted in found.given.items():
        inverse = np.linalg.inv(np.corrcoef([columns[name] for name in ("a", "b", *given)]))
        assert predicted == pytest.approx(-inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1]), abs=0.04)
