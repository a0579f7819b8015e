import json
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import satcausal as sc
from satcausal.cli.app import main
from satcausal.studies.loading import load_studies

ROWS = 20_000


def whole(family, **settings):
    """The network, and a large study of all its variables."""
    simulation = sc.simulate(family=family, studies=1, rows=ROWS, **settings)
    return simulation.network, sc.columns(simulation.samples[0].table)


def slopes(data, effect, causes):
    design = np.column_stack([np.ones(len(data[effect])), *(data[name] for name in causes)])
    return np.linalg.lstsq(design, data[effect])[0][1:]


@pytest.mark.parametrize(
    ("family", "variables", "arrows", "hidden", "rows", "measured", "experiments"),
    [
        ("plain", 50, 75, 5, [1000] * 5, 42, 4),
        ("dense", 50, 150, 5, [1000] * 5, 42, 4),
        ("low-overlap", 20, 20, 2, [1000] * 5, 13, 4),
        ("confounded", 50, 75, 10, [1000] * 5, 42, 4),
        ("weak", 50, 75, 5, [300] * 5, 42, 4),
        ("survey", 30, 60, 3, [3000] * 3, 26, 0),
    ],
)
def test_a_family_has_its_design(family, variables, arrows, hidden, rows, measured, experiments):
    simulation = sc.simulate(family=family)
    network, tables = simulation.network, [sample.table for sample in simulation.samples]
    assert (len(network.observed), len(network.truth["directed"])) == (variables, arrows)
    fans = Counter(cause for cause, _ in network.arcs if cause in network.hidden)
    assert list(fans.values()) == [3 if family == "confounded" else 2] * hidden
    assert [table.rows for table in tables] == rows
    assert min(len(table.names) for table in tables) == measured
    assert sum(bool(sample.intervention) for sample in simulation.samples) == experiments


def test_settings_override_the_familys():
    simulation = sc.simulate(family="dense", variables=80, rows=[50, 60, 70], confounders=0)
    assert [(sample.table.rows, len(sample.intervention)) for sample in simulation.samples] == [
        (50, 0),
        (60, 2),
        (70, 2),
    ]
    assert (len(simulation.truth["directed"]), simulation.truth["confounded"]) == (240, [])


@pytest.mark.parametrize("family", ["dense", "bent", "confounded"])
def test_variances_do_not_give_the_order_away_even_in_an_experiment(family):
    network, data = whole(family)
    target = max(data, key=lambda name: len(network.mechanisms[name].parents))
    for column in (*data.values(), sc.columns(network.sample(ROWS, 0, {target: "hard"}))[target]):
        assert (column.mean(), column.std()) == pytest.approx((0, 1), abs=0.05)


@pytest.mark.parametrize(("family", "weakest"), [("plain", 0.4), ("weak", 0.1)])
def test_regression_finds_the_weights(family, weakest):
    network, data = whole(family, confounders=0)
    sizes = []
    for name, part in network.mechanisms.items():
        assert slopes(data, name, part.parents) == pytest.approx(part.weights, abs=0.04)
        sizes += [abs(weight) / part.noise for weight in part.weights]
    assert min(sizes) == pytest.approx(weakest, abs=0.05)


def test_only_bent_edges_curve():
    network, data = whole("bent", confounders=0, variables=60)
    lone = {name: part for name, part in network.mechanisms.items() if len(part.parents) == 1}
    for name, part in lone.items():
        line, curve = (np.polyfit(data[part.parents[0]], data[name], power, full=True)[1][0] for power in (1, 3))
        assert (curve < 0.99 * line) == (part.shapes != ("line",))
    assert {part.shapes[0] for part in lone.values()} == {"line", "step", "valley"}


def test_skew_comes_from_noise_and_from_the_same_scales_in_each_study():
    simulation = sc.simulate(family="skewed", unmeasured=0, rows=5000, confounders=0, experiments=0)
    studies = [sc.columns(sample.table) for sample in simulation.samples]
    (raised,) = {frozenset(name for name, column in data.items() if column.min() > 0) for data in studies}
    assert len(raised) == 17
    roots = [name for name, part in simulation.network.mechanisms.items() if not part.parents and name not in raised]
    assert np.mean([stats.skew(studies[0][name]) for name in roots]) == pytest.approx(np.sqrt(2), abs=0.1)


def test_drifting_studies_differ_in_units_and_in_effects():
    def spreads(family):
        simulation = sc.simulate(family=family, unmeasured=0, rows=5000, experiments=0)
        tables = [sample.table for sample in simulation.samples]
        deviations = np.log([table.values.std(axis=0) for table in tables])
        return deviations.std(axis=0).mean(), np.std([table.correlations for table in tables], axis=0).max()

    assert max(spreads("plain")) < 0.05
    units, effects = spreads("drift")
    assert units > 0.5 and effects > 0.1


def test_a_saved_survey_has_its_levels_and_gaps(tmp_path):
    main(["simulate", str(tmp_path), "--family", "survey", "--seed", "1"])
    assert "nan" not in (tmp_path / "s0.csv").read_text()
    saved = load_studies(tmp_path / "studies.toml").studies[0].data
    drawn = sc.simulate(family="survey", seed=1).samples[0].table.select(saved.names)
    assert saved.types == drawn.types and set(saved.types) == {"continuous", "binary", "ordinal"}
    assert np.isnan(saved.values).mean() == pytest.approx(0.1, abs=0.01)
    assert np.allclose(saved.values, drawn.values, equal_nan=True)


def test_a_published_network_keeps_its_correlations(tmp_path):
    equations = {"a": {"intercept": 9, "variance": 25}, "b": {"coefficients": {"a": 0.3}}}
    equations |= {"c": {"coefficients": {"b": -4}, "variance": 9}}
    (path := tmp_path / "genes.json").write_text(json.dumps({"parameters": equations}))
    _, data = whole("ecoli70", network=path, confounders=0)
    # b has the variance 0.09 * 25 + 1, and c 16 times that plus 9.
    found = np.corrcoef([data[name] for name in "abc"])
    assert (found[0, 1], found[1, 2]) == pytest.approx((1.5 / 3.25**0.5, -((52 / 61) ** 0.5)), abs=0.01)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"family": "dens"}, "dense"),
        ({"family": "ecoli70"}, "Give its .json file"),
        ({"family": "plain", "network": sc.random_network(4)}, "Leave out network"),
        ({"family": "ecoli70", "network": sc.random_network(4, model="discrete")}, "linear Gaussian"),
        ({"family": "plain", "model": "discrete"}, "model has no effect with a family"),
        ({"family": "plain", "changes": 2}, "changes has no effect with a family"),
    ],
)
def test_what_a_family_cannot_honour_is_refused(settings, complaint):
    with pytest.raises(sc.InputError, match=complaint):
        sc.simulate(**settings)


def test_a_batch_takes_families():
    grid = {"case": [{"family": "low-overlap", "variables": 6}], "method": [{"method": "combine"}]}
    (row,) = sc.batch(grid).rows
    assert row["true_edges"] >= 6 and not row.get("error")
