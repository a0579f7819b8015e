"""The edges of a record: the statuses and the support that its kept findings give."""

from collections.abc import Callable, Iterable, Sequence
from typing import cast

import numpy as np

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.evidence.gathering import Evidence
from satcausal.graphs.mixed_graph import ordered
from satcausal.records.beliefs import Beliefs, probabilities
from satcausal.records.findings import CERTAIN, Finding
from satcausal.records.record import FIELDS, Edge, FourStatuses, Record, Status, claims_about, could_tell
from satcausal.solver.engine import Engine
from satcausal.solver.kept import Kept
from satcausal.solver.statuses import Statuses, find_statuses
from satcausal.solver.support import find_support

BEFORE_SUPPORT = 0.85
"""The share of the time left for the statuses."""


def summarise(record: Record, evidence: Evidence, engine: Engine | None, run: Run, *, support: bool = True) -> Record:
    """Fill in the edges. Without an engine, every pair that no kept separation rules out is undecided."""
    size = len(record.variables)
    kept = Kept(record)
    work = run.allows(effort.STATUSES if record.complete else effort.STATUSES_IF_INCOMPLETE, size)
    doubts = Doubts(record)
    statuses = (
        _undecided(kept)
        if engine is None
        else find_statuses(engine, run.share(BEFORE_SUPPORT), work, doubts.is_granted)
    )
    if not record.complete:
        statuses = _doubting(statuses, [conflict.finding for conflict in record.conflicts if not conflict.proven])
    statuses = doubts.applied_to(statuses)
    forced = {
        (pair, field): claim if status == "present" else claim.denied()
        for pair, four in statuses.items()
        if support and engine is not None
        for field, claim, status in zip(FIELDS, claims_about(*pair), four, strict=True)
        if status in ("present", "absent")
    }
    strengths = find_support(kept, list(forced.values()), run, run.allows(effort.SUPPORT, size)) if forced else {}
    if forced and run.expired:
        record.notes.append("The time ran out before all support was weighed, so it may be shown too low.")
    together, node = could_tell(record.variables, record.studies), kept.closures.node
    for (a, b), four in statuses.items():
        inseparable = evidence.inseparable[min(a, b), max(a, b)]
        record.edges.append(
            Edge.summarising(
                a,
                b,
                four,
                together=max(int(together[node[a], node[b]]), inseparable),
                inseparable=inseparable,
                support={field: strengths[forced[(a, b), field]] for field in FIELDS if ((a, b), field) in forced},
                probability=probabilities(record.posterior, a, b, four)
                if record.posterior and doubts.is_about(a, b)
                else None,
            )
        )
    record.complete &= engine is not None and not any("undecided" in four for four in statuses.values())
    return record


class Doubts:
    """The claims that the fit keeps open, whatever the findings force. Without a fit there are none."""

    def __init__(self, record: Record) -> None:
        self._posterior, self._record = record.posterior, record
        self._beliefs = Beliefs(record) if record.posterior else None
        knowledge = (finding for finding in record.findings if finding.strength == CERTAIN)
        self._is_forbidden = _ruled_out_by(knowledge, record.variables)

    def is_about(self, *names: str) -> bool:
        """Contexts have no probabilities."""
        return self._posterior is not None and all(name in self._posterior.node for name in names)

    def is_granted(self, claim: Finding) -> bool:
        if self._beliefs is None or not self.is_about(*claim.variables):
            return False
        if not claim.meaning.affirms:
            return not self._beliefs.may_be_present(claim.denied())
        if claim.kind == "joined":
            return any(map(self.is_granted, claims_about(*claim.variables)[1:]))
        return not self._beliefs.may_be_absent(claim, self._is_forbidden)

    def applied_to(self, statuses: Statuses) -> Statuses:
        """With the pairs that the findings rule out, but the fit does not."""
        if (posterior := self._posterior) is None:
            return statuses
        names = posterior.variables
        unbounded = np.argwhere(np.triu(posterior.largest > posterior.negligible, 1)).tolist()
        pairs = {
            *posterior.pairs(),
            *((names[a], names[b]) for a, b in unbounded),
            *(ordered(a, b) for a, _, b in self._record.best or ()),
        }
        doubted = dict(statuses)
        for pair in pairs | {pair for pair in statuses if self.is_about(*pair)}:
            four = tuple(map(self.doubted, claims_about(*pair), statuses.get(pair, ("absent",) * 4)))
            if four[0] != "absent":
                doubted[pair] = cast(FourStatuses, four)
        node = {name: position for position, name in enumerate(self._record.variables)}
        return dict(sorted(doubted.items(), key=lambda entry: (node[entry[0][0]], node[entry[0][1]])))

    def doubted(self, claim: Finding, status: Status) -> Status:
        """The status that the findings force, unless the fit withholds it."""
        can_hold, can_fail = self.is_granted(claim), self.is_granted(claim.denied())
        return "possible" if (can_hold or status == "present") and (can_fail or status == "absent") else status


def _ruled_out_by(knowledge: Iterable[Finding], variables: Sequence[str]) -> Callable[[Finding], bool]:
    """Whether the knowledge denies a claim about an edge in so many words."""
    node = {name: position for position, name in enumerate(variables)}
    arrows, hidden = np.zeros((2, len(node), len(node)), bool)
    for finding in knowledge:
        kind, (first, *others) = finding.kind, (node[name] for name in finding.variables)
        if kind in ("does-not-cause", "no-edge", "not-joined"):
            arrows[first, others] = True
        if kind in ("not-joined", "exogenous"):
            arrows[others or slice(None), first] = True
        if kind in ("not-joined", "exogenous", "not-confounded", "unconfounded"):
            hidden[first, others or slice(None)] = True

    def is_ruled_out(claim: Finding) -> bool:
        a, b = (node[name] for name in claim.variables)
        return bool(arrows[a, b] if claim.kind == "edge" else hidden[a, b] or hidden[b, a])

    return is_ruled_out


def _doubting(statuses: Statuses, set_aside: Sequence[Finding]) -> Statuses:
    """Beside a finding that was set aside, "possible" may only mean that the search gave up."""
    near = {name for finding in set_aside for name in finding.variables}
    doubt: dict[Status, Status] = {"possible": "undecided"}
    return {
        pair: four if near.isdisjoint(pair) else cast(FourStatuses, tuple(doubt.get(one, one) for one in four))
        for pair, four in statuses.items()
    }


def _undecided(kept: Kept) -> Statuses:
    names, open_arrows = kept.record.variables, np.isneginf(kept.closures.arrows)
    for finding in kept.findings:
        if finding.meaning.names_an_edge:  # it might yet win against the separation
            open_arrows[tuple(kept.closures.node[name] for name in finding.variables[:2])] = True
    pairs = np.argwhere(np.triu(open_arrows | open_arrows.T | np.isneginf(kept.closures.confounded), 1))
    return {(names[a], names[b]): ("undecided", "undecided", "undecided", "undecided") for a, b in pairs.tolist()}
