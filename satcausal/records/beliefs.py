"""What the fit lets the solver say. A status needs both: findings that force it, and graphs that bear it out."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from satcausal.core.errors import InputError
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import descendants
from satcausal.records.findings import Finding
from satcausal.records.posterior import SURE, Posterior
from satcausal.records.record import FIELDS, Record, Status, claims_about


class Beliefs:
    """Of a record with a posterior. A claim is of kind "joined", "edge", "confounded" or "causes"."""

    def __init__(self, record: Record) -> None:
        assert record.posterior is not None
        self._record, self._posterior = record, record.posterior

    def may_be_present(self, claim: Finding) -> bool:
        return self._posterior.can_settle and self._posterior.share(claim) >= SURE and self._in_best(claim)

    def may_be_absent(self, claim: Finding, is_forbidden: Callable[[Finding], bool]) -> bool:
        """Of an edge. Unless the pair is joined in some other way, the data must also bound the effect."""
        posterior = self._posterior
        if 1 - posterior.share(claim) < SURE or self._in_best(claim):
            return False
        if not posterior.can_settle:
            return is_forbidden(claim)
        joined = posterior.share(Finding("joined", claim.variables))
        largest = posterior.largest_effect(*claim.variables)  # 0 where the findings are taken as given
        is_bounded = not largest or (largest <= posterior.negligible and 1 - joined >= SURE)
        return is_bounded or joined >= 0.5 or is_forbidden(claim) or self._closes_a_cycle(claim)

    def _closes_a_cycle(self, claim: Finding) -> bool:
        a, b = (self._posterior.node[name] for name in claim.variables)
        return (
            claim.kind == "edge"
            and self._ancestry[b, a] >= SURE
            and self._in_best(Finding("causes", claim.variables[::-1]))
        )

    def allowed(self, claim: Finding) -> Status:
        """The one status beside "possible" that a "causes" claim may have, or else "possible"."""
        if self.may_be_present(claim):
            return "present"
        is_improbable = 1 - self._posterior.share(claim) >= SURE and not self._in_best(claim)
        has_no_edge = self._record.status(Finding("edge", claim.variables)) == "absent"
        return (
            "absent"
            if is_improbable and has_no_edge and claim.variables not in self._posterior.contrasts
            else "possible"
        )

    def _in_best(self, claim: Finding) -> bool:
        a, b = (self._posterior.node[name] for name in claim.variables)
        if claim.kind == "causes":
            return bool(descendants(self._best, 1 << a) >> b & 1)
        return self._best.has(a, claim.meaning.marks, b)

    @cached_property
    def _ancestry(self) -> np.ndarray:
        return self._posterior.ancestry()

    @cached_property
    def _best(self) -> MixedGraph:
        return MixedGraph.from_named(self._record.best or (), self._posterior.variables)


def probability(posterior: Posterior, claim: Finding, status: Status) -> float:
    """The share of the samples. What is left open is never quite 0 or 1, however unanimous they are."""
    margin = 0 if status in ("present", "absent") else 0.5 / len(posterior.has)
    return round(min(max(posterior.share(claim), margin), 1 - margin), 3)


def probability_in(record: Record, claim: Finding) -> float:
    if record.posterior is None:
        raise InputError(
            "This result has no probabilities. They come from `integrate` with its default method and ranking, on "
            "studies with rows or correlations; run that."
        )
    if claim.kind != "causes":
        return probability(record.posterior, claim, record.status(claim))
    is_settled = Beliefs(record).allowed(claim) != "possible"
    return probability(record.posterior, claim, "present" if is_settled else "possible")


def probabilities(posterior: Posterior, a: str, b: str, statuses: tuple[Status, ...]) -> dict[str, float]:
    claims = zip(FIELDS, claims_about(a, b), statuses, strict=True)
    return {field: probability(posterior, claim, status) for field, claim, status in claims}
