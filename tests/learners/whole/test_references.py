"""The learners beside other tools' stored answers."""

import json

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.learners.adjacency.colliders import classify_triples
from satcausal.learners.adjacency.skeleton import find_skeleton
from satcausal.learners.single_study import SingleStudy
from tests.learners.whole.cases import oracle
from tests.support import REFERENCE, shared


@pytest.mark.parametrize(
    ("method", "colliders", "key", "step"),
    [
        ("fci", "standard", "pag", 1),
        ("rfci", "standard", "rfci", 1),
        ("fci", "majority", "pag", 13),
        ("fci", "checked", "pag", 3),
    ],
)
def test_the_oracle_gives_every_reference_pag(method, colliders, key, step):
    for case in json.loads(shared("reference/oracle/pags.json").read_text())[::step]:
        oracle = sc.Oracle(case["arcs"], observed=case["observed"], selection=case["selection"])
        assert set(map(str, sc.learn(oracle, method, colliders=colliders).edges)) == set(case[key]), case["id"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ecoli70_500_fisher_z", {"test": "fisher-z"}),
        ("alarm_2000_g2_adjusted", {"test": "g2", "min_rows_per_cell": 0}),
    ],
)
def test_skeletons_and_triples_equal_pcalg(name, options):
    reference = json.loads(shared(f"reference/pc/{name}.json").read_text())
    sample = pd.read_csv(shared(f"reference/samples/{reference['sample']}"))
    for run in reference["runs"]:
        test = SingleStudy.open(sample, Testing(alpha=run["alpha"], **options)).test
        skeleton, names = find_skeleton(test, Run()), test.names
        assert {f"{names[a]} --- {names[b]}" for a, b in skeleton.graph.pairs()} == set(run["skeleton"])
        for rule in ("conservative", "majority"):
            triples = classify_triples(skeleton, test, Run(), rule)
            for kind in ("colliders", "ambiguous"):
                assert sorted([names[node] for node in triple] for triple in getattr(triples, kind)) == sorted(
                    run[rule][kind]
                )


def test_fci_on_samples_loses_fewer_true_edges_than_with_the_full_possible_dsep():
    def pairs(edges):
        return {frozenset(str(edge).split()[::2]) for edge in edges}

    ours = theirs = 0
    for path in sorted(shared("reference/fci").glob("*.json")):
        case = json.loads(path.read_text())
        study = sc.Study(correlations=np.array(case["correlation"]), names=case["variables"], n=case["n"])
        found, before = pairs(sc.learn(study, "fci", alpha=case["alpha"]).edges), pairs(case["pc_skeleton"])
        assert found <= before
        ours += len(before & pairs(case["true_mag"]) - found)
        theirs += len(before & pairs(case["true_mag"]) - pairs(case["fci"]["pag"]))
    assert ours < theirs == 8


def test_the_oracle_gives_andreys_pags_of_our_own_graphs():
    for case in json.loads((REFERENCE / "pags.json").read_text()):
        known = oracle(case["arcs"], observed=[f"V{number}" for number in range(case["observed"])])
        assert set(map(str, sc.learn(known, "fci").edges)) == set(case["pag"]), case["arcs"]


@pytest.mark.parametrize("alpha", [0.01, 0.05])
@pytest.mark.parametrize(
    ("sample", "options"), [("gaussian", {"test": "fisher-z"}), ("discrete", {"test": "g2", "min_rows_per_cell": 0})]
)
def test_skeletons_of_our_own_samples_equal_causal_learns(sample, options, alpha):
    edges = sc.learn(REFERENCE / f"{sample}.csv", alpha=alpha, max_depth=None, **options).edges
    expected = json.loads((REFERENCE / "skeletons.json").read_text())[sample][str(alpha)]
    assert {f"{edge.a} {edge.b}" for edge in edges} == set(expected)
