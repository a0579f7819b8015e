"""What a user could do in place of integrating."""

from collections.abc import Sequence

import numpy as np
from scipy import special, stats

import satcausal as sc
from satcausal.batches.baselines import vote
from satcausal.core.run import Run
from satcausal.records.record import NamedEdges
from satcausal.studies.loading import load_studies

PENALTY, RESTARTS, EM_STEPS = 8, 20, 200


def flop(names: Sequence[str], values: np.ndarray, penalty: float) -> NamedEdges:
    import flopsearch  # of the bench extra

    found = flopsearch.flop(np.ascontiguousarray(values), penalty, restarts=RESTARTS)
    pairs = np.argwhere((found == 1) | np.triu(found == 2)).tolist()
    return [(names[a], "-->" if found[a, b] == 1 else "---", names[b]) for a, b in pairs]


def pooled_covariance(tables: Sequence[sc.Table], names: Sequence[str]) -> np.ndarray:
    """Of each study's normal scores, by Gaussian EM. The tables have no gaps."""
    parts, rows = [], sum(table.rows for table in tables)
    for table in tables:
        scores = special.ndtri(stats.rankdata(table.values, axis=0) / (table.rows + 1))
        parts.append(([names.index(name) for name in table.names], np.corrcoef(scores.T), table.rows / rows))
    covariance = np.eye(len(names))
    for _ in range(EM_STEPS):
        step = np.zeros_like(covariance)
        for seen, own, share in parts:
            expected = covariance[np.ix_(seen, seen)]
            slopes = np.linalg.solve(expected, covariance[seen])
            step += share * slopes.T @ (own - expected) @ slopes
        covariance += step
    return covariance


def em_and_flop(studies: Sequence[sc.Study]) -> NamedEdges:
    """FLOP takes rows, so it gets as many as all studies have, with just the pooled covariance."""
    loaded = load_studies(studies)
    tables, names = [study.data for study in loaded.studies], loaded.variables
    noise = np.random.default_rng(0).normal(size=(sum(table.rows for table in tables), len(names)))
    white = np.linalg.qr(noise - noise.mean(axis=0)).Q * np.sqrt(len(noise))
    return flop(names, white @ np.linalg.cholesky(pooled_covariance(tables, names)).T, PENALTY)


def fci_and_vote(studies: Sequence[sc.Study]) -> list[sc.Edge]:
    return list(vote(load_studies(studies), Run(600), {"method": "fci"}).edges)
