"""Studies of a random linear network: samples, or exact correlation matrices so that only the design matters."""

import zlib
from collections.abc import Sequence

import numpy as np

import satcausal as sc
from satcausal.api.result import Result
from satcausal.simulation.mechanisms import Additive
from satcausal.simulation.network import Network
from satcausal.tables.study import Study

ROWS = 10**9


def exact_study(network: Network, name: str, measure: Sequence[str], intervene: Sequence[str]) -> Study:
    intervention = dict.fromkeys(intervene, "hard")
    mechanisms = network.intervened(intervention).mechanisms
    names = list(mechanisms)
    weights, noise = np.zeros((len(names), len(names))), np.zeros(len(names))
    for child, mechanism in enumerate(mechanisms.values()):
        assert isinstance(mechanism, Additive)
        weights[child, [names.index(parent) for parent in mechanism.parents]] = mechanism.weights
        noise[child] = mechanism.noise
    loadings = (np.linalg.inv(np.eye(len(names)) - weights) * noise)[[names.index(one) for one in measure]]
    loadings /= np.linalg.norm(loadings, axis=1, keepdims=True)
    matrix = loadings @ loadings.T
    return sc.Study(correlations=matrix, names=list(measure), n=ROWS, name=name, intervention=intervention or None)


def run_study(network: Network, name: str, measure: Sequence[str], intervene: Sequence[str], rows: int | None) -> Study:
    """Without `rows`, it has no sampling error."""
    if rows is None:
        return exact_study(network, name, measure, intervene)
    intervention = dict.fromkeys(intervene, "hard")
    rng = np.random.default_rng(zlib.crc32(repr((name, network.arcs, sorted(measure))).encode()))
    table = network.sample(rows, rng, intervention).select(measure)
    return sc.Study(table.values, names=table.names, name=name, intervention=intervention or None)


def first_studies(variables: int, unmeasured: float, seed: int, rows: int | None = None) -> tuple[Network, list[Study]]:
    """Two surveys and an experiment."""
    plan = sc.simulate(
        variables=variables, confounders=variables // 7, unmeasured=unmeasured, experiments=1, rows=10, seed=seed
    )
    studies = [run_study(plan.network, one.name, one.table.names, list(one.intervention), rows) for one in plan.samples]
    return plan.network, studies


def integrated(studies: Sequence[Study]) -> Result:
    return sc.integrate(studies, support=False, jobs=1)
