"""The joint fit: search for the best graph, then sample the graphs that fit nearly as well."""

from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from satcausal.core.memory import check_memory
from satcausal.core.phrases import few_of
from satcausal.core.run import Run
from satcausal.core.tasks import in_threads
from satcausal.fitting.bounds import CONFIDENCE
from satcausal.fitting.chain import LEAST_SAMPLES, Sampler, edges_of, steps_of
from satcausal.fitting.contrasts import SOME_CONTRAST, doubtful_targets, moved_by_experiments
from satcausal.fitting.moments import Moments, moments_of
from satcausal.fitting.prior import WEAK, Prior, Rules, causes_of
from satcausal.fitting.restarts import in_random_orders
from satcausal.fitting.search import AGAIN, FITTING, Found, search
from satcausal.fitting.state import Model
from satcausal.fitting.walk import Walk
from satcausal.graphs.mixed_graph import Pair
from satcausal.graphs.separation import Step
from satcausal.records.findings import Finding
from satcausal.records.posterior import Posterior, tabulated
from satcausal.studies.prepared import StudySet
from satcausal.tables.table import Correlations

SEARCHING, SAMPLING = 0.6, 0.9
"""Each stage's share of the time left."""
CHAINS = 2
DOUBT_IF_INEXACT, DOUBT_IF_WEAK = 0.5, 3.0
"""The log odds of one direction against the other are divided by 1, plus the first if the model is not exact, plus the
second times the share of weak edges. A direction rests on what is missing, and then more is there than can be seen."""
SPARSE_ENOUGH, MOST_BLIND = 0.3, 0.3
"""As more than the first share of the edges are weak, or interventions act where they were not declared, it becomes
likely that sparseness is no guide to direction. Up to the second share of the samples then have random orders."""
NEGLIGIBLE, WEAKEST_SHARE = (0.1, 0.2), 0.1
"""A partial correlation is negligible if it is under that of the weakest tenth of the edges, within these limits."""
RISK_A_VARIABLE, LEAST_RISK = 0.5, 0.01
"""A pair is denied an edge only at a risk under the first, divided by the number of variables, or under the second."""
CANCELLING, FEW_CAUSES = 0.02, 4
"""How often two causes of a variable with so few have an edge that cancels out."""
FINAL_SWEEPS = 6


@dataclass(frozen=True)
class Fit:
    """`order` keeps the tiers, and the best graph's arrows point forward in it.

    `shifts` has, for each study with a baseline, the variables at which the best graph lets its shift enter. The
    `designed` pairs owe their edge, or its chance, to knowledge or to a shift, and need not be dependent in any study.
    """

    posterior: Posterior
    best: list[Step]
    order: list[int]
    shifts: dict[str, list[int]]
    designed: list[Pair]
    notes: list[str]
    complete: bool


def fit_studies(
    studies: StudySet, run: Run, *, confounders: bool = True, threads: int = 1, stage: str = FITTING
) -> Fit:
    """At least one study must have rows or moments."""
    names = studies.variables
    matrices = 6 * sum(study.data is not None for study in studies.studies) + 20
    check_memory(f"Fitting {len(names):,} variables", 8 * matrices * len(names) ** 2, "Leave some out with `drop`.")
    rules = Rules.of(studies.knowledge, names, confounders=confounders)
    run.report(stage, 0, 100)
    time_outs = run.time_outs
    with threadpool_limits(1):  # the matrices are small, and sums must not depend on the number of cores
        measured, (found, rivals, largest), notes = _search(
            moments_of(studies.studies, names, threads=threads), rules, run.share(SEARCHING), threads, stage
        )
        was_hurried = run.time_outs > time_outs
        strengths = found.prior.strengths(found.filled, found.model)
        weak_share = (strengths < WEAK).sum() / max(len(strengths), 1)
        doubt = 1 + DOUBT_IF_INEXACT * (not found.moments.is_normal) + DOUBT_IF_WEAK * weak_share
        chains = [Sampler(found.fork(np.random.default_rng(1 + chain)), rivals, doubt) for chain in range(CHAINS)]

        def report(_: int) -> None:
            run.report("Sampling graphs", sum(chain.percent for chain in chains), 100 * CHAINS)

        in_threads(Sampler.sample, chains, run.share(SAMPLING), threads, report)
        samples = [sample for chain in chains for sample in chain.samples]
        blind = max(weak_share - SPARSE_ENOUGH, found.prior.stray_share(found.model))
        count = round(len(samples) / (1 / min(blind, MOST_BLIND) - 1)) if blind > 0 else 0
        unconfounded = found.model._replace(hidden=np.zeros_like(found.model.hidden))
        for arrows in in_random_orders(found, count, run):
            samples.append(edges_of(unconfounded._replace(arrows=arrows), found.moments.owners))
        edges, has = tabulated(samples)
        best = _most_typical(found, edges, has.mean(axis=0), run)
    negligible = float(np.clip(np.quantile(strengths, WEAKEST_SHARE) if len(strengths) else 0, *NEGLIGIBLE).round(2))
    posterior = Posterior(names, edges, has, largest, negligible)
    _heed_contrasts(posterior, moved_by_experiments(measured, shifts=True) * ~rules.after.T > SOME_CONTRAST)
    _spare_suspects(posterior, steps_of(best, found.moments.owners))
    contexts = found.moments.contexts.items()
    shifts = {context.study: np.flatnonzero(best.arrows[:, term]).tolist() for term, context in contexts}
    complete = run.time_outs == time_outs and all(chain.percent == 100 for chain in chains)
    by_shift = np.isin(range(len(names)), [target for _, context in contexts for target in context.through])
    designed = [
        (a, b) for a, b in np.argwhere(rules.required | np.isfinite(found.prior.rules.hints) & by_shift).tolist()
    ]
    if len(samples) < CHAINS * LEAST_SAMPLES:
        notes.append(f"Only {len(samples)} graphs were sampled, so the probabilities are rough. {run.remedy}")
    if was_hurried:
        notes.append(f"The time ran out in the search for the best graph, so a better one may be missed. {run.remedy}")
    if was_hurried or not posterior.can_settle:
        posterior.largest[:] = np.inf
    notes += _overruled(found.prior, largest) + _by_noise(found.prior, best) + _unused_correlations(studies, measured)
    return Fit(posterior, steps_of(best, found.moments.owners), found.order.tolist(), shifts, designed, notes, complete)


def _search(measured: Moments, rules: Rules, run: Run, threads: int, stage: str) -> tuple[Moments, Found, list[str]]:
    """The search, made again without those cuts that a sparser graph shows to have failed."""
    found = search(measured, rules, run, np.random.default_rng(0), threads, stage)
    if not (doubted := doubtful_targets(found.walk.moments, found.walk.model)) or run.expired:
        return measured, found, []
    blocks = [
        block._replace(cut=tuple(v for v in block.cut if v not in doubted or v in block.fixed))
        for block in measured.blocks
    ]
    other = search(uncut := replace(measured, blocks=blocks), rules, run, np.random.default_rng(0), threads, AGAIN)
    had, has = (one.walk.model.arrows[doubted].sum() for one in (found, other))
    edges, fewer = (len(steps_of(one.walk.model, one.walk.moments.owners)) for one in (found, other))
    if has < had + 2 or fewer >= edges:
        return measured, found, []
    note = (
        f"{few_of([measured.names[v] for v in doubted])}: declared a hard target, but it follows its causes in that "
        "study as in the others. The graphs are fitted as if the intervention had failed."
    )
    return uncut, other, [note]


def _overruled(prior: Prior, largest: np.ndarray) -> list[str]:
    """Other edges can stand in for a forbidden one, and then no finding clashes with the knowledge."""
    rules, names = prior.rules, prior.moments.names
    least = largest - 2 * CONFIDENCE / np.sqrt(prior.together[:, : len(names)] + 1)
    wanted = rules.forbidden & rules.forbidden.T & rules.unconfounded & np.isfinite(largest) & (least > WEAK)
    pairs = [f"{names[a]} and {names[b]}" for a, b in np.argwhere(np.triu(wanted, 1)).tolist()]
    return (
        [f"The data speak for an edge that the knowledge forbids, so others may stand in for it: {'; '.join(pairs)}."]
        if pairs
        else []
    )


def _by_noise(prior: Prior, best: Model) -> list[str]:
    names, shown = prior.moments.names, prior.rules.by_noise & causes_of(best.arrows, prior.moments.owners)
    arrows = [f"{names[a]} --> {names[b]}" for b, a in np.argwhere(shown & ~prior.rules.forbidden.T).tolist()]
    return [f"Noise that is not Gaussian speaks for the direction of {few_of(arrows)}."] if arrows else []


def _unused_correlations(studies: StudySet, moments: Moments) -> list[str]:
    """A matrix does not say how it numbered the categories, so its block lacks them."""
    notes, matrices = [], {study.name: study for study in studies.studies if isinstance(study.data, Correlations)}
    for block in moments.blocks:
        if block.study in matrices and not block.is_shift:
            used = {name for name, first in zip(moments.names, moments.start, strict=False) if first in block.columns}
            if unused := [name for name in matrices[block.study].measured if name not in used]:
                notes.append(
                    f"{few_of(unused)}: categories in another study, so the correlations with them in {block.study} "
                    "are not fitted. If the levels have an order, give it under `types`."
                )
    return notes


def _spare_suspects(posterior: Posterior, best: list[Step]) -> None:
    """Among many pairs, a small risk for each adds up to many edges denied, so the likelier ones get no bound.

    Two causes of a common effect look unrelated too if an edge between them is cancelled by a path.
    """
    size = len(posterior.variables)
    risk, heads = np.zeros((size, size)), np.zeros((size, size), np.float32)
    np.add.at(risk, tuple(posterior.edges[:, :2].T), posterior.has.mean(axis=0))
    for a, marks, b in best:
        heads[b, a] = heads[(a, b) if marks == "<->" else (b, a)] = 1
    lone = heads[heads.sum(axis=1) <= FEW_CAUSES]
    risk = np.maximum(risk + risk.T, CANCELLING * (lone.T @ lone > 0))
    posterior.largest[risk > max(LEAST_RISK, RISK_A_VARIABLE / size)] = np.inf


def _heed_contrasts(posterior: Posterior, moved: np.ndarray) -> None:
    """No adjusted test may deny what an experiment shows. Where no path accounts for that, an edge might."""
    for target, effect in np.argwhere(moved.T).tolist():
        posterior.contrasts.add(pair := (posterior.variables[target], posterior.variables[effect]))
        if posterior.share(Finding("causes", pair)) < 0.5:
            posterior.largest[effect, target] = posterior.largest[target, effect] = np.inf


def _most_typical(walk: Walk, edges: np.ndarray, shares: np.ndarray, run: Run) -> Model:
    """Among the best graphs, which may be equivalent, one whose edges are the more probable.

    Each edge's price is lowered by its log odds in the samples, which also brings in what the chains found better.
    """
    size = len(walk.order)
    odds = np.full((2, size, size), np.log(0.01))
    odds[edges[:, 2], edges[:, 1], edges[:, 0]] = np.log((shares + 0.01) / (1.01 - shares))
    odds[1] = np.where(np.tri(size, dtype=bool), odds[1], odds[1].T)
    price = walk.space.price.copy()
    price[:, :size] -= odds[0]
    walk.space = walk.space._replace(price=price, hidden_price=walk.space.hidden_price - odds[1])
    for _ in range(FINAL_SWEEPS):
        if not run.expired:
            walk.sweep(0.1)
    return walk.model
