"""Named kinds of simulated studies, each of which departs from the plain one as real studies do."""

from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np

from satcausal.core.errors import InputError
from satcausal.simulation.mechanisms import WEAKEST, Additive, additive_parts, random_weights
from satcausal.simulation.network import Network
from satcausal.tables.table import Table

BENDS = ("step", "valley")
PILOT_ROWS, PILOT_CELLS = 20_000, 50_000_000
"""Of the sample from which each variable's mean and spread are taken."""


@dataclass(frozen=True)
class Family:
    """The first five are defaults of `simulate`.

    Attributes
    ----------
    published
        The network comes from a file, and keeps its own effects.
    confounding, fan
        The hidden common causes for each variable, and the effects of each.
    weakest
        The least size of an effect, before standardising.
    bent, coarse, raised, gaps
        The shares of the edges that curve, of the variables that have two or five levels, of the columns that are
        recorded as their exponential, and of the cells that are empty.
    drift
        The spread, in logarithms, of each study's own effects and noise.
    units
        Each study has its own origin and unit for each column.
    """

    variables: int = 50
    degree: float = 3
    studies: int = 5
    rows: int = 1000
    unmeasured: float = 0.15
    observational: bool = False
    published: bool = False
    confounding: float = 0.1
    fan: int = 2
    weakest: float = WEAKEST
    skewed: bool = False
    bent: float = 0
    coarse: float = 0
    raised: float = 0
    gaps: float = 0
    drift: float = 0
    units: bool = False

    def system(self, graph: Network, confounders: int | None, rng: np.random.Generator) -> Network:
        """The graph with this family's mechanisms and hidden causes, and every variable standardised."""
        parts = additive_parts(graph.mechanisms)
        if graph.cyclic or len(parts) < len(graph.mechanisms) or any(part.shapes for part in parts.values()):
            raise InputError("A family needs a linear Gaussian network without cycles. Give one, or leave out family.")
        names = graph.observed
        if not self.published:
            parts = {name: self._mechanism(part.parents, rng) for name, part in parts.items()}
        wanted = max(1, round(self.confounding * len(names))) if confounders is None else confounders
        hidden = tuple(islice((name for number in count() if (name := f"H{number}") not in parts), wanted))
        for cause in hidden:
            parts[cause] = Additive()
            for name in rng.permutation(names)[: self.fan].tolist():
                part, (weight,) = parts[name], random_weights(1, rng, self.weakest)
                parts[name] = replace(
                    part,
                    parents=(*part.parents, cause),
                    weights=(*part.weights, weight * part.noise),
                    shapes=(*part.shapes, "line") if part.shapes else (),
                )
        return self._standardised(Network(parts, graph.hidden + hidden), rng)

    def in_one_study(self, system: Network, rng: np.random.Generator) -> Network:
        if not self.drift:
            return system
        parts = additive_parts(system.mechanisms)
        for name in system.observed:
            part = parts[name]
            noise, *weights = (
                (part.noise, *part.weights) * rng.lognormal(0, self.drift, 1 + len(part.weights))
            ).tolist()
            parts[name] = replace(part, noise=noise, weights=tuple(weights))
        return Network(parts, system.hidden)

    def recorded(self, table: Table, system: Network, rng: np.random.Generator) -> Table:
        """As one study writes its values down."""
        # Names do not follow the causal order, so the first ones are as good as a draw.
        raised = np.isin(table.names, system.observed[: round(self.raised * len(system.observed))])
        values = table.values.copy()
        values[:, raised] = np.exp(values[:, raised])
        if self.units:
            values = (values + rng.normal(0, 3, len(raised))) * rng.lognormal(size=len(raised))
        if self.gaps:
            values[rng.random(values.shape) < self.gaps] = np.nan
        return replace(table, values=values)

    def _mechanism(self, parents: tuple[str, ...], rng: np.random.Generator) -> Additive:
        weights = tuple(random_weights(len(parents), rng, self.weakest))
        shapes = tuple(str(rng.choice(BENDS)) if rng.random() < self.bent else "line" for _ in parents if self.bent)
        levels = int(rng.choice([2, 5])) if rng.random() < self.coarse else 1
        reach = 1 + levels / 10
        cuts = tuple(sorted(rng.uniform(-reach, reach, levels - 1).tolist()))
        return Additive(parents, weights, shapes=shapes, skewed=self.skewed, cuts=cuts)

    def _standardised(self, network: Network, rng: np.random.Generator) -> Network:
        """From the causes down, so that the variances do not give the causal order away.

        A drawn weight is the effect of one deviation of the parent, and a published one that of its former unit.
        """
        parts, rows = additive_parts(network.mechanisms), min(PILOT_ROWS, PILOT_CELLS // len(network.mechanisms))
        pilot: dict[str, np.ndarray] = {}
        units: dict[str, float] = {}
        for name in network.causal_order() or ():
            part, parents = parts[name], [pilot[parent] for parent in parts[name].parents]
            weights = np.multiply(part.weights, [units[parent] for parent in part.parents])
            values = replace(part, weights=tuple(weights), cuts=()).draw(parents, rows, rng)
            mean, deviation = float(values.mean()), float(values.std())
            parts[name] = part = replace(
                part,
                weights=tuple((weights / deviation).tolist()),
                intercept=(part.intercept - mean) / deviation,
                noise=part.noise / deviation,
                standard=True,
            )
            pilot[name] = part.coarsened((values - mean) / deviation)
            units[name] = deviation if self.published else 1 / float(pilot[name].std())
        return Network(parts, network.hidden)


FAMILIES = {
    "plain": Family(),
    "dense": Family(degree=6),
    "low-overlap": Family(variables=20, degree=2, unmeasured=0.35),
    "confounded": Family(confounding=0.2, fan=3),
    "weak": Family(rows=300, weakest=0.1),
    "drift": Family(drift=0.25, units=True),
    "skewed": Family(skewed=True, raised=1 / 3),
    "bent": Family(variables=30, bent=0.3),
    "survey": Family(variables=30, degree=4, studies=3, rows=3000, observational=True, coarse=0.5, gaps=0.1, drift=0.1),
    "ecoli70": Family(published=True),
}
