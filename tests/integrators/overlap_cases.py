"""Random systems seen through overlapping studies whose tests are all right."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from satcausal.studies.knowledge import Knowledge
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.tables.table import Correlations

ROWS = 10**9


@dataclass(frozen=True)
class Case:
    """`arcs` may name hidden variables, which no study measures."""

    arcs: list[tuple[str, str]]
    measured: list[list[str]]

    @property
    def variables(self) -> list[str]:
        return sorted({name for names in self.measured for name in names})

    def studies(self, knowledge: Knowledge | None = None) -> StudySet:
        """The population correlations of a linear model, with so many rows that every test is right."""
        rng = random.Random(0)
        weights = {arc: rng.uniform(0.5, 0.9) * rng.choice((-1, 1)) for arc in self.arcs}
        whole = population(weights, self.variables)
        studies = (
            PreparedStudy(f"s{number}", tuple(sorted(names)), whole.select(sorted(names)))
            for number, names in enumerate(self.measured)
        )
        return StudySet(tuple(studies), tuple(self.variables), knowledge or Knowledge())


def population(weights: Mapping[tuple[str, str], float], variables: Iterable[str] = ()) -> Correlations:
    names = sorted({*variables, *(name for arc in weights for name in arc)})
    effects = np.zeros((len(names), len(names)))
    for (cause, effect), weight in weights.items():
        effects[names.index(effect), names.index(cause)] = weight
    mixing = np.linalg.inv(np.eye(len(names)) - effects)
    mixing /= np.linalg.norm(mixing, axis=1, keepdims=True)
    return Correlations(tuple(names), mixing @ mixing.T, ROWS)


def random_system(rng: random.Random, names: Sequence[str], arcs: int, confounders: int) -> list[tuple[str, str]]:
    pairs = list(combinations(rng.sample(names, len(names)), 2))
    hidden = [(f"H{number}", name) for number, pair in enumerate(rng.sample(pairs, confounders)) for name in pair]
    return rng.sample(pairs, arcs) + hidden


def small_case(seed: int, size: int, confounded: bool = True) -> Case:
    """One to three studies, each of which lacks one or two variables unless it is alone."""
    rng = random.Random(seed)
    names = [f"V{number}" for number in range(size)]
    arcs = random_system(rng, names, rng.randint(size - 2, size + 1), rng.randint(0, 2) if confounded else 0)
    count = rng.choice((1, 2, 2, 2, 3, 3))
    while True:
        measured = [rng.sample(names, size if count == 1 else max(3, size - rng.randint(1, 2))) for _ in range(count)]
        if len(Case(arcs, measured).variables) == size:
            return Case(arcs, measured)


def two_studies(seed: int, size: int, overlap: float, confounders: int = 1) -> Case:
    """As many arcs as variables. `overlap` is the share of the variables that both studies measure."""
    rng = random.Random(seed)
    names = [f"V{number}" for number in range(size)]
    shared = round(size * overlap)
    first = (size + shared) // 2
    return Case(random_system(rng, names, size, confounders), [names[:first], names[first - shared :]])
