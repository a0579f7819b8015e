"""Matrices as papers and programs print them."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal import InputError, Study
from satcausal.studies.loading import load_studies, load_study

MATRIX = [[1, 0.5, -0.2], [0.5, 1, 0.1], [-0.2, 0.1, 1]]
SPSS = """Correlations
,,a,b,c
a,Pearson Correlation,1,.500**,-.200*
,Sig. (2-tailed),,.000,.020
,N,60,55,50
b,Pearson Correlation,.500**,1,.100
,Sig. (2-tailed),.000,,.300
,N,55,60,58
c,Pearson Correlation,-.200*,.100,1
,Sig. (2-tailed),.020,.300,
,N,50,58,60
**. Correlation is significant at the 0.01 level (2-tailed).
"""
WITH_N = {
    "Tetrad": "50\na\tb\tc\n4\n3\t9\n-.4\t.3\t1\n",
    "Tetrad, whole and with spaces": "/covariance\n50\na b c\n4 3 -.4\n3 9 .3\n-.4 .3 1\n",
    "Tetrad, small variances": "50\na,b,c\n.25,,\n.125,.25,\n-.05,.025,.25\n",
    "SPSS": SPSS,
    "SPSS in German": SPSS.replace("Pearson Correlation", "Korrelation nach Pearson"),
    "SPSS, of ranks": SPSS.replace("\n", "\n,")
    .replace(",a,Pearson", "Spearman's rho,a,Pearson")
    .replace("Pearson Correlation", "Correlation Coefficient"),
}
LAYOUTS = {
    "whole": "variable,a,b,c\na,1,.5,-.2\nb,.5,1,.1\nc,-.2,.1,1",
    "rows in another order": ",a,b,c\nc,-.2,.1,1\na,1,.5,-.2\nb,.5,1,.1",
    "no row names": "a,b,c\n1,.5,-.2\n.5,1,.1\n-.2,.1,1",
    "capitals above": ",A,B,C\na,1\nb,.5,1\nc,-.2,.1,1",
    "no corner": "a b c\na 1 .5 -.2\nb .5 1 .1\nc -.2 .1 1",
    "lower": ",a,b,c\na,1\nb,.5,1\nc,-.2,.1,1",
    "padded with zeros": ",a,b,c\na,1,0,0\nb,.5,1,0\nc,-.2,.1,1",
    "upper": ",a,b,c\na,1,.5,-.2\nb,,1,.1\nc,,,1",
    "lower without row names": "a,b,c\n1\n.5,1\n-.2,.1,1",
    "no header": "a,1\nb,.5,1\nc,-.2,.1,1",
    "names last": "a,b,c,\n-.2,.1,1,c\n.5,1,.1,b\n1,.5,-.2,a",
    "numbered": "Variable,1,2,3\n1. a,-\n2. b,.5,-\n3. c,-.2,.1,-",
    "numbered columns only": "Variable,1,2,3\na,-\nb,.5,-\nc,-.2,.1,-",
    "numbers in a column of their own": ",Variable,1,2,3\n1,a,1\n2,b,.5,1\n3,c,-.2,.1,1",
    "numbers in brackets": "Variables,(1),(2),(3)\n(1) a,1.000\n(2) b,0.500***,1.000\n(3) c,-0.200†,0.100 ns,1.000",
    "title and footnote": "Table 2\n;a;b;c\na;-\nb;0,500**;-\nc;−0,200*;0,100;-\n* p < .05",
    "headings and a note": "Measure,1.,2.,3.\nBefore\n1. a,—\n2. b,.50a,—\nAfter\n3. c,–.20,.10,—\nNote. N = 50, all",
    "means before": "Variable,M,SD,1,2,3\n1. a,3.41,0.82,—,,\n2. b,2.95,1.10,.50**,—,\n3. c,4.02,0.67,-.20,.10,—",
    "means after": ",a,b,c,Mean,SD,α\na,1,,,3,1,.8\nb,.5,1,,2,1,.7\nc,-.2,.1,1,4,2,.9",
    "means below": "Variable,1,2,3\n1. a,1\n2. b,.5,1\n3. c,-.2,.1,1\nM,3,2,4\nSD,.8,.9,.7",
    "reliabilities": "Variable,1,2,3\n1. a,(.85),,\n2. b,.50**,[.91],\n3. c,-.20*,.10,(.78)",
    "no last column": "Variable,1,2\n1. a,,\n2. b,.50**,\n3. c,-.20,.10",
    "no last column, with dashes": "Variable,M,SD,1,2\n1. a,3,1,—\n2. b,3,1,.50,—\n3. c,3,1,-.20,.10",
    "no first column": "Variable,2,3\n1. a,.5,-.2\n2. b,,.1\n3. c,,",
    "no first row or last column": ",a,b\nb,.5\nc,-.2,.1",
    "JASP": "Variable,,a,b,c\n1. a,Pearson's r,—\n2. b,Pearson's r,.5,—\n,p-value,.01\n3. c,Pearson's r,-.2,.1,—",
    "covariances": ",a,b,c\na,4,3,-.4\nb,3,9,.3\nc,-.4,.3,1",
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "matrix.csv").write_text(text, encoding="utf-8")
        return tmp_path / "matrix.csv"

    return save


def assert_is_the_matrix(source):
    data = load_study(source).studies[0].data
    assert (data.names, data.rows) == (("a", "b", "c"), 50)
    np.testing.assert_allclose(data.values, MATRIX)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_gives_the_matrix_and_is_never_tested_as_cases(layout, saved):
    assert_is_the_matrix(Study(correlations=saved(LAYOUTS[layout]), n=50))
    with pytest.raises(InputError, match="looks like a correlation matrix"):
        load_study(saved(LAYOUTS[layout]))


@pytest.mark.parametrize("layout", WITH_N)
def test_a_file_that_gives_n_needs_no_key(layout, saved):
    path = saved(WITH_N[layout])
    assert_is_the_matrix(path)
    assert_is_the_matrix(Study(correlations=path))
    assert load_study(Study(correlations=path, n=44)).studies[0].data.rows == 44


def test_a_square_table_under_a_year_is_no_matrix(saved):
    assert load_study(saved("2020\nsite,b,c\nx,2,3\ny,5,7\nx,1,1\n")).studies[0].data.rows == 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1.0\n0.6 1.0\n0.3 0.5 1.0\n1.0\nNA NA\n0.25 NA 1.0", "stack of 2 matrices"),
        (",a,b\na,1,.5\nb,.5,1\na,1,.4\nb,.4,1", "named twice"),
        (",a,b,c\na,1\nb,.5,1\n,(.001)\nc,-.2,.1,1\n,(.04),(.3)", "line 4.*p-values"),
        (",a,b,c\na,.85\nb,.5,.9\nc,-.2,.1,.8", "reliabilities"),
        (",a,b,c\na,1\nbb,.5,1\nc,-.2,.1,1", "do not name the same"),
        (",a,b,c\na,1\nb,.5,1\ncc,-.2,.1,1", "do not name the same"),
        ("Variable,1,2,3\nPredictors\na,1\nb,.5,1\nc,-.2,.1,1", "do not name the same"),
        ("Variable,1,2\n2. b,.5\n3. c,-.2,.1", "do not name the same"),
        (",a,b,c\na,1\nb,.5 (.01),1\nc,-.2,.1,1", "line 3, column 'a'"),
    ],
)
def test_what_cannot_be_read_safely_is_named(text, words, saved):
    with pytest.raises(InputError, match=words):
        load_study(Study(correlations=saved(text), n=50))


def test_the_rows_of_a_frame_of_correlations_go_by_their_labels():
    frame = pd.DataFrame(MATRIX, index=list("abc"), columns=list("abc"))
    for source in (frame.iloc[::-1], frame.iloc[::-1].reset_index()):
        assert_is_the_matrix(Study(correlations=source, n=50))


@pytest.mark.parametrize("diagonal", ["NA", "1"])
def test_a_variable_without_correlations_was_not_measured(diagonal, saved):
    loaded = load_studies(Study(correlations=saved(f",a,b,c\na,1,NA,0\nb,NA,{diagonal},NA\nc,0,NA,1"), n=50))
    (study,) = loaded.studies
    assert (study.measured, study.constant, loaded.variables) == (("a", "c"), (), ("a", "b", "c"))


@pytest.mark.parametrize("seed", range(10))
def test_every_correlation_beside_a_gap_is_used_and_none_counts_twice(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(40, 7)), columns=list("abcdefg")).corr()
    pairs = list(combinations("abcdefg", 2))
    gaps = {pairs[place] for place in rng.choice(len(pairs), 4)}
    for a, b in gaps:
        frame.loc[a, b] = frame.loc[b, a] = np.nan
    studies = load_studies(Study(correlations=frame, n=40)).studies
    counted = [
        pair
        for study in studies
        for pair in combinations(study.measured, 2)
        if not any(set(pair) <= set(columns) for columns in study.copied.values())
    ]
    assert sorted(counted) == sorted(set(pairs) - gaps)
    for study in studies:
        np.testing.assert_allclose(study.data.values, frame.loc[list(study.measured), list(study.measured)])


def test_a_pair_without_a_correlation_stays_open(saved):
    study = Study(correlations=saved(",a,b,c\na,1\nb,.6,1\nc,NA,.5,1"), n=200)
    assert {(edge.a, edge.b): edge.together for edge in sc.integrate(study).edges} == {
        ("a", "b"): 1,
        ("a", "c"): 0,
        ("b", "c"): 1,
    }
    with pytest.raises(InputError, match=r"lack a correlation.*integrate"):
        sc.learn(study)
    assert len(sc.learn(Study(correlations=study.correlations, n=200, drop=["c"])).edges) == 1
