"""The best linear graph for one table, when the shape of the noise counts too."""

from dataclasses import replace

import numpy as np

from satcausal.core.gaussian import standardised
from satcausal.core.run import Run
from satcausal.fitting import noise
from satcausal.fitting.paths import obeying
from satcausal.fitting.prior import Rules
from satcausal.fitting.scales import choose_scales, on_scales
from satcausal.fitting.single import BestGraph, best_graph
from satcausal.graphs.mixed_graph import Pair
from satcausal.studies.knowledge import Knowledge
from satcausal.studies.prepared import PreparedStudy
from satcausal.tables.table import Correlations, Table

ORDERING_WORK, LEAST_ORDERING_ROWS = 2e8, 500
"""DirectLiNGAM takes rows times the cube of the variables. It gets as many rows as fit, unless those are too few."""
CLEAR_LEAD = 3.0
"""The log likelihood by which its graph must beat the order search's."""


def fit_lingam(
    study: PreparedStudy, table: Table, knowledge: Knowledge, run: Run
) -> tuple[BestGraph, dict[Pair, noise.Verdict]]:
    """The graph, and what the noise says of each of its arrows. The table is continuous, and has no gaps."""
    names, size, rows = table.names, len(table.names), table.effective_rows
    # Normal scores would wipe out the very shape that is needed.
    scales = choose_scales([(table.values[:5000], np.arange(size))], np.ones(size, bool))
    values = standardised(on_scales(table.values, ["log" if scale == "log" else "given" for scale in scales]))
    linear = replace(study, data=Correlations(names, values.T @ values / len(values), round(rows)))
    rules = Rules.of(knowledge, names)

    def following(order: np.ndarray) -> Knowledge:
        return replace(knowledge, tiers=[[names[variable]] for variable in obeying(order, rules.after)])

    def scored(known: Knowledge, share: float) -> tuple[float, np.ndarray]:
        found = best_graph(linear, names, known, run.share(share), confounders=False)
        arrows = noise.turned(values, _arrows(found, size), rules.forbidden.T, run)
        return rows * noise.log_likelihood(values, arrows) - found.price[arrows].sum(), arrows

    score, arrows = scored(knowledge, 0.4)
    if (ordering_rows := int(ORDERING_WORK * run.effort / size**3)) >= LEAST_ORDERING_ROWS:
        sample = standardised(values[:: -(-len(values) // ordering_rows)])
        other_score, other = scored(following(noise.direct_order(sample, run.share(0.4))), 0.4)
        arrows = other if other_score > score + CLEAR_LEAD else arrows
    # An arrow that was reversed may have opened a path that the knowledge bars.
    order = obeying(np.arange(size), arrows & ~rules.after.T)
    best = best_graph(linear, names, following(order), run, confounders=False)
    arrows = _arrows(best, size)
    return best, {(a, b): noise.verdict(values, arrows, a, b, rows) for a, _, b in best.steps}


def _arrows(graph: BestGraph, size: int) -> np.ndarray:
    arrows = np.zeros((size, size), bool)
    for a, _, b in graph.steps:
        arrows[b, a] = True
    return arrows
