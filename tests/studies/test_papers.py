"""Many papers' correlations in one table."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.meta_analysis import combine_effects

import satcausal as sc
from satcausal.studies.loading import load_studies
from tests.support import shared

CHAIN = "study,n,x,y,r\n1,500,X,M,0.5\n2,500,M,Y,0.5\n3,500,X,Y,0.25\n"


def pooled(source, **options):
    return load_studies(sc.Study(correlation_table=source, name="papers", **options))


def papers(rng, count, spread, lacking=0.3):
    """Of the chain A - B - C, whose links differ from paper to paper. Each paper lacks some correlations."""
    rows = []
    for study in range(count):
        links, n = 0.6 + spread * rng.normal(size=2), int(rng.integers(60, 300))
        values = rng.normal(size=(3, n))
        for place, link in enumerate(links):
            values[place + 1] += link * values[place]
        matrix = np.corrcoef(values)
        rows += [(study, n, "ABC"[a], "ABC"[b], matrix[a, b]) for a, b in combinations(range(3), 2)]
    return pd.DataFrame([row for row in rows if rng.random() > lacking], columns=["study", "n", "x", "y", "r"])


def test_three_papers_of_one_pair_each_support_the_chain(tmp_path):
    (tmp_path / "papers.csv").write_text(CHAIN)
    (tmp_path / "s.toml").write_text('[[study]]\ncorrelation_table = "papers.csv"\n')
    result = sc.integrate(tmp_path / "s.toml")
    assert {frozenset((edge.a, edge.b)) for edge in result.edges if edge.status == "present"} == {
        frozenset("XM"),
        frozenset("MY"),
    }
    assert result.probability("X", "Y") < 0.15
    assert sc.integrate(tmp_path / "papers.csv").edges == result.edges


def test_a_correlation_is_pooled_as_statsmodels_does():
    table = papers(np.random.default_rng(0), 12, 0.3)
    own = table[(table.x == "A") & (table.y == "B")]
    theirs = combine_effects(np.arctanh(own.r.to_numpy()), 1 / (own.n.to_numpy() - 3), method_re="dl")
    assert theirs.tau2 > 0
    assert pooled(table).studies[0].data.values[0, 1] == pytest.approx(np.tanh(theirs.mean_effect_re))


@pytest.mark.parametrize("spread", [0, 0.2])
def test_the_rows_that_the_matrix_is_worth_match_its_errors(spread):
    rng, partials, rows = np.random.default_rng(1), [], []
    for _ in range(100):
        data = pooled(papers(rng, 15, spread)).studies[0].data
        precision = np.linalg.inv(data.values)
        partials.append(
            [
                np.arctanh(precision[a, b] / np.sqrt(precision[a, a] * precision[b, b]))
                for a, b in combinations(range(3), 2)
            ]
        )
        rows.append(data.rows)
    assert 0.6 < np.var(partials, axis=0).mean() * np.median(rows) < 1.3


@pytest.mark.parametrize(
    "text",
    [
        "Study;N;X;Y;R\r\n1;500;X;M;0,5\r\n2;500;M;Y;0,5\r\n3;500;X;Y;0,25\r\n",
        "study,n,x,y,r\n1,500,X,X,1\n,,X,M,.50**\n,,M,X,.50**\n,,X,Y,\n2,500,M,Y,0.5\n3,500,Y,X,0.25*\n3,500,Y,M,NA\n",
    ],
)
def test_a_table_as_people_keep_it_reads_the_same(tmp_path, text):
    (tmp_path / "clean.csv").write_text(CHAIN)
    (tmp_path / "kept.csv").write_text(text, newline="")
    clean, kept = (pooled(tmp_path / name).studies[0].data for name in ("clean.csv", "kept.csv"))
    assert (kept.names, kept.rows) == (clean.names, clean.rows) and np.allclose(kept.values, clean.values)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.25", "25", "line 4, column 'r'.*between -1 and 1"),
        ("0.25", "ns", "line 4, column 'r'.*Give a number"),
        ("2,500", "2,", "line 3, column 'n'"),
        ("3,500,X,Y", "1,500,M,X", "another value for 'M' with 'X'"),
        ("study,", "paper,", "one column 'study'"),
        ("0.25", "-0.95", "no one population"),
    ],
)
def test_faults_are_named(tmp_path, old, new, message):
    (tmp_path / "papers.csv").write_text(CHAIN.replace(old, new))
    with pytest.raises(sc.InputError, match=message):
        pooled(tmp_path / "papers.csv")


def test_a_pair_that_no_paper_reports_was_never_measured_together(tmp_path):
    (tmp_path / "papers.csv").write_text(CHAIN.replace("0.25", ""))
    assert sc.check(tmp_path / "papers.csv").never_together == [("X", "Y")]


def test_published_papers_with_gaps_and_an_impossible_matrix():
    tiers = [["ATT", "SN", "PBC"], ["BI"], ["BEH"]]
    result = sc.integrate(sc.Study(correlation_table=shared("data/metasem/cooke16.csv")), knowledge={"tiers": tiers})
    assert any("no one sample could give the correlations of Conner" in note for note in result.notes)
    assert result.probability("ATT", "BI") > 0.9 and result.probability("BI", "BEH") > 0.9
    effect = result.record.edge_between("ATT", "BI").effect
    assert len(effect.by_study) > 20 and 0.3 < effect.low < effect.high < 0.7
