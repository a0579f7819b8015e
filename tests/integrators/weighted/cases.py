"""Random studies of statements, and a way to run them."""

import random
from itertools import combinations, permutations

import numpy as np

from satcausal.api.result import Result
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.integrators.weighted import methods
from satcausal.records.findings import Finding
from satcausal.studies.knowledge import Knowledge
from satcausal.studies.prepared import PreparedStudy, Statement, StudySet
from tests.integrators.weighted.brute import all_graphs

CLASSES = {
    "acyclic": {},
    "dag": {"no_confounders": True},
    "cyclic": {"cycles": True},
    "cyclic, no confounders": {"cycles": True, "no_confounders": True},
    "sigma": {"cycles": True, "sigma": True},
}


def random_studies(seed, names, graphs, errors=0.0):
    """A survey, an experiment and a study with a fixed or constant column. Weights are quarters, so some tie."""
    rng, everything = random.Random(seed), all_graphs(names)
    allowed = everything.allowed(**graphs)
    while not allowed[truth := rng.getrandbits(len(allowed).bit_length() - 1) & rng.randrange(len(allowed))]:
        pass
    target, still = rng.sample(names, 2)
    designs = [{}, {"intervention": {target: "hard"}}, {rng.choice(["fixed", "constant"]): (still,)}]
    studies = []
    for number, design in enumerate(designs):
        measured = tuple(name for name in names if number < 2 or name != still)
        held = (still,) if number == 2 and ("fixed" in design or rng.random() < 0.5) else ()
        statements = []
        for x, y in combinations(measured, 2):
            others = [name for name in measured if name not in (x, y)]
            for given in (chosen for size in range(3) for chosen in combinations(others, size)):
                if rng.random() < (0.9, 0.4, 0.7)[number]:
                    cut = tuple(design.get("intervention", ()))
                    apart = not everything.connected(x, y, given + held, cut, graphs.get("sigma"))[truth]
                    statements.append(Statement(x, y, given, apart != (rng.random() < errors), rng.randint(1, 12) / 4))
        studies.append(PreparedStudy(f"s{number}", measured, None, tuple(statements), **design))
    return studies


def solve(method, names, studies, knowledge=None, **options):
    loaded = StudySet(tuple(studies), tuple(names), knowledge or Knowledge())
    testing, own = Testing.split(options)
    return Result(getattr(methods, method)(loaded, Run(), testing, **own))


def statuses(result, causes=True):
    kinds, pairs = ("joined", "edge", "confounded", "causes")[: 3 + causes], list(permutations(result.variables, 2))
    return {(kind, *pair): result.record.status(Finding(kind, pair)) for kind in kinds for pair in pairs}


def lightest(losses):
    return np.isclose(losses, losses.min())
