"""Sampling graphs. Most of a graph never changes, so most sweeps try only the pairs that have."""

import numpy as np

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.fitting.prior import causes_of
from satcausal.fitting.state import Model, cells, pairs_in
from satcausal.fitting.walk import Walk
from satcausal.graphs.separation import Step

BURN_IN, LEAST_TURNS, WANTED_TURNS, MOST_TURNS, OVERRUN = 3, 6, 12, 60, 4
"""A turn is one full sweep, one jump and the quick sweeps. Between the least and the most the budget decides, and
it may be overrun by this factor for the turns wanted."""
QUICK_SWEEPS, PAIRS_A_VARIABLE = 4, 2
"""For each turn, and the most that one of them tries."""
REFRESH, FORGET = 4, 24
"""After how many turns a chain refits all its numbers and its prior, and forgets which steps failed."""
JUMPING_HEAT = 3.0
"""A chain also jumps to where another search ended, region by region, with the log odds divided by this. Such graphs
differ by several edges, and the sparser one may owe that to effects that cancel."""
LEAST_THOROUGH = WANTED_TURNS / MOST_TURNS
LEAST_SAMPLES = LEAST_TURNS * QUICK_SWEEPS


def edges_of(model: Model, owners: np.ndarray) -> np.ndarray:
    """As rows of `Posterior.edges`."""
    (effects, causes), (a, b) = cells(causes_of(model.arrows, owners)), cells(model.hidden)
    edges = np.zeros((len(causes) + len(a) // 2, 3), np.int64)
    edges[:, 0], edges[:, 1] = np.append(causes, a[a < b]), np.append(effects, b[a < b])
    edges[len(causes) :, 2] = 1
    return edges


def steps_of(model: Model, owners: np.ndarray) -> list[Step]:
    return sorted((a, "<->" if is_hidden else "-->", b) for a, b, is_hidden in edges_of(model, owners).tolist())


class Sampler:
    def __init__(self, walk: Walk, rivals: list[Model], doubt: float) -> None:
        self._walk, self._rivals, self._doubt = walk, rivals, doubt
        self._first, size = walk.model.copy(), len(walk.order)
        self._restless = np.zeros((size, size), bool)
        self.samples: list[np.ndarray] = []
        self.percent = 0

    def sample(self, run: Run) -> None:
        walk, turn = self._walk, -BURN_IN
        budget, most = (
            run.allows(effort.SAMPLING_A_CHAIN, len(walk.order)),
            MOST_TURNS * max(run.thoroughness, LEAST_THOROUGH),
        )
        for rival in self._rivals:
            self._note_changes(rival)
        while self.percent < 100 and not run.expired:
            if turn % REFRESH == 0:
                walk.refresh(1, forget=turn % FORGET == 0)
                walk.learn_prior()
            if self._rivals:
                walk.take_from(self._rivals[walk.rng.integers(len(self._rivals))], JUMPING_HEAT)
            walk.sweep(1.0, self._doubt)
            self._note_changes(walk.model)
            pairs, turn = pairs_in(self._restless | self._restless.T), turn + 1
            for _ in range(QUICK_SWEEPS):
                if not run.expired:
                    walk.sweep_among(walk.rng.permutation(pairs)[: PAIRS_A_VARIABLE * len(self._restless)], self._doubt)
                    self.samples += [edges_of(walk.model, walk.moments.owners)] if turn > 0 else []
            spent = walk.work / budget
            done = max(turn / most, min(spent, turn / WANTED_TURNS), min(spent / OVERRUN, turn / LEAST_TURNS))
            self.percent = int(100 * np.clip(done, 0, 1))
        self.samples = self.samples or [edges_of(walk.model, walk.moments.owners)]

    def _note_changes(self, model: Model) -> None:
        self._restless |= causes_of(model.arrows != self._first.arrows, self._walk.space.owners)
        self._restless |= model.hidden != self._first.hidden
