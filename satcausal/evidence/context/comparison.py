"""The findings of one comparison: where the intervention enters, and which way its shift travels."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from satcausal.core.run import Run
from satcausal.evidence.context.set_search import SetSearch, Trial
from satcausal.evidence.strengths import bayes_factor
from satcausal.records.findings import Finding, Kind
from satcausal.records.record import Context
from satcausal.records.separations import Separations
from satcausal.studies.contrast import Contrast

CLEAR = 4.0
"""The log odds by which a shift, or one reading of a triple, must lead to be believed."""
FAR_CLEAR = 6.0
"""The same for a shift further on, which can force a chain of edges."""
FADING = 0.3
"""The share of the strongest shift that a variable one weak edge further on would still show."""
MOST_SUSPECTS = 20


class Comparison:
    """Searches each variable's shift when it is made. A variable that the time cuts off gets no finding."""

    def __init__(self, contrast: Contrast, context: Context, search: SetSearch, run: Run) -> None:
        self._context, self._search, self._run = context, search, run
        self._names, self._in_sight = contrast.columns, contrast.in_sight
        self._targets = [y for y, name in enumerate(self._names) if name in contrast.direct]
        self._plain = {y: trial for y in range(len(self._names)) if not run.expired and (trial := search.trial(y))}
        shifted = sorted((y for y, trial in self._plain.items() if trial.odds > 0), key=lambda y: -self._plain[y].odds)
        search.suspects = [*self._targets, *shifted][:MOST_SUSPECTS]
        self._least = {y: trial for y in self._plain if not run.expired and (trial := search.least_shift(y))}
        self._unexplained = [y for y, least in self._least.items() if least.odds >= CLEAR and y not in search.hampered]

    @property
    def unexplained(self) -> list[str]:
        """The variables whose shift no set explains away."""
        return [self._names[y] for y in self._unexplained]

    @property
    def unmoved_targets(self) -> list[str]:
        return [self._names[y] for y in self._targets if y in self._plain and self._plain[y].odds < 0]

    def findings(self) -> Iterator[Finding]:
        """Where the targets are in sight, a further unexplained shift would claim confounding on thin grounds."""
        near = self._search.near
        found = [] if self._in_sight else [y for y in self._unexplained if y not in self._targets]
        for y in found:
            yield self._finding("adjacent", (y,), self._least[y], self._least[y].odds)
        entries = [*self._targets, *found]
        others = self._least.keys() - entries
        beside = {y for entry in entries for y in near[entry]}
        for y in sorted(others & beside.union(*(near[step] for step in beside))):
            if self._plain[y].odds >= FAR_CLEAR:
                yield self._finding("dependent", (y,), self._plain[y], self._plain[y].odds)
        for entry in entries:
            for y in near[entry]:
                if y in others and not self._run.expired and (triple := self._triple(entry, y)):
                    yield triple

    def separations(self) -> Separations:
        """An absent shift is worth the power to see what is left of the strongest shift after one more edge."""
        regime, size = self._context.regime, len(self._names) + 1
        effects = (least.z / math.sqrt(least.shift.power_rows) for least in self._least.values() if least.odds > 0)
        faded = FADING * max(effects, default=0)
        strength, log_p, rows = np.full((size, size), np.nan), np.zeros((size, size)), np.zeros((size, size))
        given = {}
        for y, least in self._least.items():
            z, power = np.array(least.z), np.array(least.shift.power_rows)
            expected = faded * np.sqrt(power)
            worth = min(-bayes_factor(z, power), expected * (expected / 2 - z))
            if least.odds <= -1 and worth > 0 and y not in self._targets:
                for matrix, value in ((strength, worth), (log_p, least.shift.log_p), (rows, least.shift.rows)):
                    matrix[0, y + 1] = matrix[y + 1, 0] = value
                if least.given:
                    given[0, y + 1] = tuple(other + 1 for other in least.given)
        return Separations(regime.name, regime.measured, strength, log_p, rows, np.array(1), given)

    def _triple(self, middle: int, y: int) -> Finding | None:
        """A collider must make a shift appear, and a non-collider make one vanish. A faded shift does neither."""
        search = self._search
        without, within = search.least_shift(y, never=(middle,)), search.least_shift(y, always=(middle,))
        if not without or not within:
            return None
        without = search.better(y, without, [set(within.given) - {middle}])
        if not (twin := search.trial(y, tuple(sorted((*without.given, middle))))):
            return None
        best, rival = sorted((without, min(within, twin)))
        if best.odds > 0 or rival.odds - best.odds < CLEAR:
            return None
        kind: Kind = "collider" if best is without else "non-collider"
        return self._finding(kind, (middle, y), best, rival.odds - best.odds)

    def _finding(self, kind: Kind, variables: Sequence[int], trial: Trial, odds: float) -> Finding:
        names = self._names
        return Finding(
            kind,
            (self._context.name, *(names[variable] for variable in variables)),
            self._context.regime.name,
            tuple(names[other] for other in trial.given),
            round(odds, 2),
            float(f"{trial.shift.log_p:.4g}"),
            trial.shift.rows,
        )
