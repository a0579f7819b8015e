"""Ranked acceptance: keep each finding that fits with the stronger ones kept."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from satcausal.core.run import Run
from satcausal.records.findings import Finding, by_rank
from satcausal.solver.engine import LEAST_PATIENCE, PATIENCE, Chosen, Engine

WINDOW = 400
"""Findings tried at once. More would make each call of the solver slower, and fewer would need more calls."""

SMALL_PATIENCE = 2000
"""Divided by the number of variables: small problems can afford longer searches."""
BEYOND_DOUBT = 100
"""Each unit of strength above this earns a finding one more try."""
UNHURRIED_TIME, UNHURRIED_WORK = 0.4, 0.5
"""After these shares, a finding gets only a short try, so that the walk reaches the end."""

Rank = tuple[Any, ...]
LAST: Rank = (float("inf"),)


@dataclass
class Accepted:
    """Of the `dropped` findings, the engine gave up on the `unproven` ones; if `hurried`, on some without a real
    try. Unless `finished`, the time or the work ran out first, and no graph is known to fit the rest."""

    dropped: set[Finding] = field(default_factory=set)
    unproven: set[Finding] = field(default_factory=set)
    hurried: bool = False
    finished: bool = False


def accept(engine: Engine, findings: Iterable[Finding], run: Run, work: float) -> Accepted:
    """Commit the findings that a walk down the ranking keeps, among these and the engine's separations.

    Many are assumed at once. On a core, the walk stops short of its weakest finding, which is dropped only when
    it fails with committed findings alone, all of them stronger.
    """
    ranked = by_rank(findings)
    ranks = [finding.rank for finding in ranked]
    literals = [engine.literal(finding) for finding in ranked]
    accepted = Accepted()
    done = 0
    stops: list[tuple[Rank, int | None]] = []  # each with the finding that failed there; the nearest is last
    limit, unhurried = engine.work + work, run.share(UNHURRIED_TIME)
    resume = False

    def drop(literal: int, proven: bool) -> None:
        accepted.dropped.add(engine.findings[literal])
        if not proven:
            accepted.unproven.add(engine.findings[literal])

    def before(stop: Rank) -> Chosen:
        return lambda finding: finding.rank < stop and finding not in accepted.dropped

    while not run.expired and engine.work < limit:
        run.report("Ranking findings", done, len(ranked))
        if not stops:
            stops.append((ranks[done + WINDOW] if done + WINDOW < len(ranks) else LAST, None))
        stop, suspect = stops[-1]
        end = bisect_left(ranks, stop)
        assumed = [literals[place] for place in range(done, end) if ranked[place] not in accepted.dropped]
        # The weaker the findings, the likelier it is that one is false, and the less a long search is worth.
        weakest_strength = ranked[min(end, len(ranked) - 1)].strength if ranked else 0
        patience = int(
            min(PATIENCE, max(LEAST_PATIENCE, SMALL_PATIENCE / len(engine.variables), weakest_strength - BEYOND_DOUBT))
        )
        if unhurried.expired or engine.work > limit - work * (1 - UNHURRIED_WORK):
            patience = 0
        answer = engine.solve(assumed, run, separations=before(stop), patience=patience, resume=resume)
        resume = False
        if answer.fits:
            engine.commit([*assumed, *answer.adopted], before(stop))
            engine.save_phases()
            done = end
            stops.pop()
            if stop == LAST:
                accepted.finished = True
                break
            if suspect is not None:
                if fits := engine.solve([suspect], run, patience=patience).fits:
                    resume = True
                else:
                    drop(suspect, proven=fits is False)
                    accepted.hurried |= fits is None and not patience
        elif answer.fits is False and len(answer.core) == 1:
            drop(answer.core[0], proven=True)
            resume = True
        elif suspects := answer.core or [*assumed, *answer.adopted]:
            weakest = max(suspects, key=lambda literal: engine.findings[literal].rank)
            stops.append((engine.findings[weakest].rank, weakest))
        else:
            break
    return accepted
