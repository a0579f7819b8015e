"""Fisher z, G² and chi-square against pcalg, bnlearn and causal-learn."""

import csv

import numpy as np
import pandas as pd
import pytest

from satcausal.independence.choose import make_test
from satcausal.studies.loading import load_study
from tests.support import REFERENCE, shared


def answers(sample, name, **options):
    """The test's results beside the reference's columns."""
    test = make_test(load_study(shared(f"reference/samples/{sample}.csv.gz")).studies[0].data, name, **options)
    with shared(f"reference/ci_tests/{sample}.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 40
    at = test.names.index
    found = test.each([(at(row["x"]), at(row["y"]), [at(z) for z in row["given"].split()]) for row in rows])
    return found, lambda column: np.array([float(row[column]) for row in rows])


def test_fisher_z_equals_pcalg():
    found, reference = answers("ecoli70_500", "fisher-z")
    assert found.statistic == pytest.approx(reference("z"), rel=1e-8)
    assert np.exp(found.log_p) == pytest.approx(reference("p_z"), rel=1e-7, abs=1e-300)


@pytest.mark.parametrize(("name", "column"), [("g2", "g2"), ("chi2", "x2")])
def test_discrete_tests_equal_bnlearn_and_causal_learn(name, column):
    found, reference = answers("alarm_2000", name, min_rows_per_cell=0)
    assert found.statistic == pytest.approx(reference(column), rel=1e-9, abs=1e-9)
    assert np.exp(found.log_p) == pytest.approx(reference(f"causallearn_p_{column}"), rel=1e-7, abs=1e-300)


def test_mutual_information_is_bnlearns_statistic_in_nats():
    found, reference = answers("alarm_2000", "mutual-information", alpha=0.2, min_rows_per_cell=0)
    assert found.statistic == pytest.approx(reference("g2") / (2 * 2000), abs=1e-11)


@pytest.mark.parametrize(
    ("sample", "name", "statistic", "p"),
    [
        ("gaussian", "fisher-z", "bnlearn_zf", "bnlearn_p_zf"),
        ("gaussian", "fisher-z", "bnlearn_zf", "causallearn_p_fisherz"),
        ("discrete", "g2", "bnlearn_mi", "causallearn_p_gsq"),
        ("discrete", "chi2", "bnlearn_x2", "causallearn_p_chisq"),
    ],
)
def test_the_stored_answers_on_our_own_samples(sample, name, statistic, p):
    data = load_study(REFERENCE / f"{sample}.csv").studies[0].data
    test = make_test(data, name, min_rows_per_cell=0 if sample == "discrete" else None)
    rows, at = pd.read_csv(REFERENCE / f"{sample}_tests.csv", keep_default_na=False), test.names.index
    found = test.each([(at(row.x), at(row.y), list(map(at, row.given.split()))) for row in rows.itertuples()])
    assert found.statistic == pytest.approx(rows[statistic].to_numpy(), rel=1e-8)
    assert np.exp(found.log_p) == pytest.approx(rows[p].to_numpy(), rel=1e-7, abs=1e-15)
