"""The total effect of one variable on another, over the graphs that were sampled."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from satcausal.core.errors import InputError
from satcausal.core.phrases import few_of
from satcausal.effects.arms import is_arm, with_arms_joined
from satcausal.effects.differences import drift_in
from satcausal.effects.edges import own_effects
from satcausal.effects.panel import CLEARLY_CLOSER, Panel, Reading
from satcausal.effects.pooling import CLEAR_GAP, Pooled, Slope, pool, sign_of
from satcausal.effects.routes import Route, chained, method_of, route_in
from satcausal.effects.slopes import Term
from satcausal.fitting.moments import OTHER_UNIT
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.records.beliefs import Beliefs, probability_in
from satcausal.records.effects import TURNING, Z95
from satcausal.records.findings import Finding
from satcausal.records.posterior import LIKELY
from satcausal.records.record import Record
from satcausal.records.total_effect import Account, Contrast, Estimate, Link, StudyEstimate, TotalEffect
from satcausal.studies.papers import is_pooled
from satcausal.studies.prepared import StudySet
from satcausal.tables.cells import label_of
from satcausal.tables.table import Table

GRAPHS = 100
MOST_LEVELS = 8
"""Of a categorical cause or outcome, the commonest this many are compared."""
SAME_ANSWER = 2.0
"""Graphs agree if their estimates are within this many half-widths of the leading interval."""
LEAST_COVERED = 0.015
"""An interval covers the answer of any larger share of the graphs: the sampler visits rival graphs too seldom."""
AT_ODDS = 3.0
"""The z score past which the other studies are not pooled with the trials."""
ZERO = Estimate(0.0, 0.0, 0.0)


def total_effect(record: Record, studies: StudySet, cause: str, outcome: str) -> TotalEffect:
    record.check_pair(cause, outcome)
    claim = Finding("causes", (cause, outcome))
    probability, posterior = probability_in(record, claim), record.posterior
    assert posterior is not None
    if posterior.variables != studies.variables:
        odd = sorted({*posterior.variables} ^ {*studies.variables})
        raise InputError(
            f"The result and the studies differ in their variables: {few_of(odd)}. Give the result of these studies, "
            "or none."
        )
    panel = Panel(with_arms_joined(studies, cause), (cause, outcome))
    # Arrows into a variable that every study sets are mere guesses, and would block each path through it.
    preset = reduce(and_, (design.cut | design.fixed for design in panel.designs), -1) & ~(1 << panel.node[outcome])
    samples = map(posterior.graph, posterior.spread_out(GRAPHS))
    drawn = Counter(tuple(edge for edge in sample if not _points_into(edge, preset)) for sample in samples)
    graphs = [(MixedGraph(len(panel.names), edges), count / drawn.total()) for edges, count in drawn.items()]
    notes, drift = list(_cautions(record, studies, panel, cause, outcome)), drift_in(record)
    is_absent, is_barred = Beliefs(record).allowed(claim) == "absent", _is_barred(record, cause, outcome)
    contrasts = []
    for x in _terms(panel, cause, is_cause=True):
        for y in _terms(panel, outcome, is_cause=False):
            shares: dict[Route, float] = defaultdict(float)
            for graph, share in graphs:
                shares[Route("no-path") if is_barred else route_in(graph, panel, x, y)] += share
            found = _Weighing(panel, x, y, drift, notes).contrast(shares, is_absent=is_absent or is_barred)
            levels = _label(panel, cause, x.level), _label(panel, cause, x.reference), _label(panel, outcome, y.level)
            contrasts.append(replace(found, level=levels[0], reference=levels[1], outcome_level=levels[2]))
    contrasts.sort(key=_clarity, reverse=True)
    notes += [*_unused(panel, contrasts[0], cause, outcome), *_turning_links(record, contrasts[0])]
    return TotalEffect(cause, outcome, probability, tuple(contrasts), tuple(dict.fromkeys(notes)))


def _points_into(edge: tuple[int, str, int], nodes: int) -> bool:
    a, marks, b = edge
    return bool(nodes >> b & 1 or (marks == "<->" and nodes >> a & 1))


def _is_barred(record: Record, cause: str, outcome: str) -> bool:
    """By knowledge, which wins over a trial's chance imbalance too."""
    return any(
        (one.kind == "does-not-cause" and one.variables[0] == cause and outcome in one.variables[1:])
        or (one.kind == "exogenous" and outcome in one.variables)
        for one in record.findings
        if one.study is None
    )


def _cautions(record: Record, studies: StudySet, panel: Panel, *names: str) -> Iterator[str]:
    fitted = {(study.name, study.sha256) for study in record.studies}
    if others := [study.name for study in studies.studies if (study.name, study.sha256) not in fitted]:
        yield f"The result was not made from {few_of(others)} as given here. Its graphs are used all the same."
    if selected := [study.name for study in studies.studies if study.selected_on]:
        yield f"No size is taken from {few_of(selected)}, since selection distorts sizes."
    if len(arms := [study.name for study in panel.studies if names[0] in study.cut and is_arm(study, names[0])]) > 1:
        yield (
            f"{names[0]} has one value in each of {few_of(arms)}. If they are arms of one trial, name the control as "
            "the `baseline` of the others."
        )
    for name in names:
        if kinds := sorted({study.transforms[name] for study in panel.studies if name in study.transforms}):
            yield f"{name} is in units of its `transform`, {few_of(kinds)}, and not in those of the file."
        if name in panel.unordered and len(panel.values_of(name)[0]) > MOST_LEVELS:
            yield f"Only the {MOST_LEVELS} commonest categories of {name} are compared."
        if panel.types.get(name) == "ordinal" and name in panel.levels:
            yield f"A unit of {name} is one step in the order {few_of(panel.levels[name])}."


def _unused(panel: Panel, contrast: Contrast, *ends: str) -> Iterator[str]:
    used = {one.study for one in contrast.by_study}
    idle = [study for study in panel.studies if used and study.name not in used and {*ends} <= {*study.measured}]
    idle = [study for study in idle if not is_pooled(study)]
    if idle and contrast.method != "randomised":
        yield (
            f"Not used, for want of a valid adjustment set or of rows, or as a target or a fixed variable alters the "
            f"effect there: {few_of([study.name for study in idle])}."
        )
        if constant := [f"{few_of(study.constant)} in {study.name}" for study in idle if study.constant]:
            yield f"A constant column may have been held fixed: {few_of(constant)}. If it was not recorded, `drop` it."


def _turning_links(record: Record, contrast: Contrast) -> Iterator[str]:
    for link in contrast.links:
        if (edge := record.edge_between(link.cause, link.outcome)) and edge.effect and edge.effect.sign in TURNING:
            yield f"With {link.cause}, {link.outcome} {TURNING[edge.effect.sign]}. The chain takes its average slope."


def _terms(panel: Panel, name: str, *, is_cause: bool) -> list[Term]:
    """A category is compared with the commonest, and the higher of two values with the lower."""
    in_matrix = any(name in study.measured and not isinstance(study.data, Table) for study in panel.studies)
    if name not in panel.unordered and (in_matrix or panel.types.get(name) not in ("binary", "categorical")):
        return [Term(name)]
    values, counts = panel.values_of(name)
    levels = values.tolist() if len(values) == 2 else values[np.argsort(-counts, kind="stable")][:MOST_LEVELS].tolist()
    if is_cause:
        return [Term(name, level, levels[0]) for level in levels[1:]]
    return [Term(name, level) for level in levels[len(values) == 2 :]]


def _label(panel: Panel, name: str, value: float | None) -> str | None:
    return None if value is None else panel.levels[name][int(value)] if name in panel.levels else label_of(value)


def _clarity(contrast: Contrast) -> float:
    if contrast.estimate is None or contrast.low is None or contrast.high is None:
        return -1
    return abs(contrast.estimate) / max(contrast.high - contrast.low, 1e-300)


class _Units(NamedTuple):
    """`factor` turns the units of the answer into standard deviations. It is None if those are its units."""

    factor: float | None

    def of(self, standardised: Estimate) -> Estimate:
        return Estimate(*(value / (self.factor or 1) for value in astuple(standardised)))


class _Weighing:
    """Of one contrast. All is reckoned in standard deviations, and turned into the user's units at the end."""

    def __init__(self, panel: Panel, x: Term, y: Term, drift: float, notes: list[str]) -> None:
        self._panel, self._x, self._y, self._drift, self._notes = panel, x, y, drift, notes
        self._factors: dict[int, float] = {}
        self._units = _Units(None)

    def contrast(self, shares: dict[Route, float], *, is_absent: bool) -> Contrast:
        self._choose_units(shares)
        found = self._weighed(shares, is_absent=is_absent)
        trials: dict[Route, float] = defaultdict(float)
        for route, share in shares.items():
            if own := tuple(filter(self._is_trial, route.readings)):
                trials[Route("randomised", route.steps, own)] += share
        if sum(trials.values()) < LIKELY or found.method == "randomised":
            return found
        # A trial needs no graph, so it stands where the rest is in doubt or at odds with it.
        if found.identified and not self._is_at_odds(_leading(shares)):
            return found
        reason = "differ from it by more than chance" if found.identified else "depend on which graph is right"
        self._notes.append(f"Only the randomised contrast is used, since the other studies' estimates {reason}.")
        self._choose_units(trials)
        return self._weighed(trials, is_absent=False)

    def _weighed(self, shares: dict[Route, float], *, is_absent: bool) -> Contrast:
        values = {route: self._value(route) for route in shares if route.has_estimate or route.method == "no-path"}
        accounts, leading = self._accounts(shares, values), _leading(shares)
        found = Contrast(False, leading.method, in_deviations=self._units.factor is None, accounts=accounts)
        found = replace(found, halves=self._halves(leading))
        if sum(shares[route] for route in values) < LIKELY:
            blocked = _leading({route: share for route, share in shares.items() if route not in values})
            return replace(found, method=blocked.method)
        if sum(share for route, share in shares.items() if route.method == "no-path") >= LIKELY:
            if not is_absent:  # nothing bounds the effect
                return found
            return replace(found, identified=True, estimate=0.0, low=0.0, high=0.0, standardised=ZERO)
        centre, spanned = values[leading], _mixture(list(values.values()), [shares[route] for route in values])
        reach = SAME_ANSWER * (centre.high - centre.low) / 2
        agreeing = sum(
            shares[route]
            for route, value in values.items()
            if abs(value.estimate - centre.estimate) <= reach and (route.has_estimate or centre.low <= 0 <= centre.high)
        )
        if agreeing < LIKELY or not leading.has_estimate:
            span = self._units.of(spanned)
            return replace(found, low=span.low, high=span.high)
        groups = _grouped(shares, values).items()
        rivals = (values[one] for one, share in groups if one in values and share > LEAST_COVERED)
        covered = [spanned, centre, *(one for one in rivals if not centre.low <= one.estimate <= centre.high)]
        standardised = Estimate(centre.estimate, min(one.low for one in covered), max(one.high for one in covered))
        estimate, low, high = astuple(self._units.of(standardised))
        pooled = self._pooled(leading) if leading.readings else None
        return replace(
            found,
            identified=True,
            estimate=estimate,
            low=low,
            high=high,
            standardised=standardised,
            adjustment=_adjustment(leading) if leading.readings else None,
            by_study=tuple(map(self._own, leading.readings)),
            heterogeneity=pooled.heterogeneity if pooled else None,
            log_p=pooled.log_p if pooled else None,
            links=self._links(leading),
            sign=sign_of(list(map(self._slope, leading.readings)), low, high) if leading.readings else None,
        )

    def _halves(self, route: Route) -> tuple[Estimate, ...]:
        readings = [one._replace(factor=self._factors[one.study]) for one in route.readings]
        if not (halves := self._panel.halves(readings, self._x, self._y)):
            return ()
        low, high = halves
        least = max(CLEAR_GAP * math.hypot(low.error, high.error), max(abs(low.estimate), abs(high.estimate)) / 2)
        return (
            tuple(self._units.of(_estimate(half)) for half in halves)
            if abs(low.estimate - high.estimate) > least
            else ()
        )

    def _choose_units(self, shares: dict[Route, float]) -> None:
        """The user's, unless the studies that give the effect have none or differ in them."""
        panel, x, y, leading = self._panel, self._x, self._y, _leading(shares)
        readings = {one.study: one for route in (*shares, leading) for one in route.readings}
        aligned = panel.aligned(list(readings.values()), x, y)
        self._factors, self._units = {one.study: one.factor for one in aligned}, _Units(None)
        if not readings:
            spreads = [panel.shared_ruler(term.name) if term.level is None else 1.0 for term in (x, y)]
            self._units = _Units(None if spreads[0] is None or spreads[1] is None else spreads[0] / spreads[1])
            return
        with_units = [one for one in aligned if panel.regressions[one.study].has_units]
        rulers = [[panel.rulers[one.study][term.name] for one in with_units] for term in (x, y) if term.level is None]
        if not with_units or any(max(units) > OTHER_UNIT * min(units) for units in rulers):
            return
        as_given, standardised = pool([one.slope for one in with_units]), pool([one.standardised for one in with_units])
        if as_given.excess <= standardised.excess + CLEARLY_CLOSER:
            self._units = _Units(float(np.exp(np.mean(np.log([one.factor for one in with_units])))))
            self._factors |= dict.fromkeys((one.study for one in with_units), self._units.factor or 1)

    def _slope(self, reading: Reading) -> Slope:
        return reading.slope.times(self._factors[reading.study])

    def _is_trial(self, reading: Reading) -> bool:
        return method_of([reading], self._panel, self._x) == "randomised"

    def _is_at_odds(self, route: Route) -> bool:
        sides = [[self._slope(one) for one in route.readings if self._is_trial(one) == side] for side in (True, False)]
        if not all(sides):
            return not sides[0]
        trials, others = map(pool, sides)
        error = math.hypot(trials.error, others.error, others.between, self._drift * others.estimate * route.steps**0.5)
        return abs(trials.estimate - others.estimate) > AT_ODDS * error

    def _pooled(self, route: Route) -> Pooled:
        is_lone_trial = route.method == "randomised" and len(route.readings) == 1
        return pool(list(map(self._slope, route.readings)), 0 if is_lone_trial else self._drift * route.steps**0.5)

    def _arrows(self, route: Route) -> list[Pooled]:
        return [pool([one.standardised for one in arrow.readings], self._drift) for arrow in route.arrows]

    def _value(self, route: Route) -> Estimate:
        if route.arrows:
            return Estimate(*chained(route.arrows, self._arrows(route), self._x.name, self._y.name))
        return _estimate(self._pooled(route)) if route.readings else ZERO

    def _links(self, route: Route) -> tuple[Link, ...]:
        return tuple(
            Link(arrow.cause, arrow.outcome, _estimate(pooled), own_effects(self._panel, arrow.readings))
            for arrow, pooled in zip(route.arrows, self._arrows(route), strict=True)
        )

    def _own(self, reading: Reading) -> StudyEstimate:
        estimate, low, high = astuple(self._units.of(_interval(self._slope(reading))))
        has_own = self._units.factor is None and self._panel.regressions[reading.study].has_units
        name, own = self._panel.studies[reading.study].name, _interval(reading.slope) if has_own else None
        return StudyEstimate(name, estimate, low, high, self._is_trial(reading), reading.given, own)

    def _accounts(self, shares: dict[Route, float], values: dict[Route, Estimate]) -> tuple[Account, ...]:
        accounts = (
            Account(
                round(share, 3),
                route.method,
                self._units.of(values[route]) if route in values else None,
                _adjustment(route) if route.readings else route.needed,
                route.obstacle,
                self._links(route),
                route.has_path,
                route.backwards,
            )
            for route, share in _grouped(shares, values).items()
        )
        return tuple(sorted(accounts, key=lambda account: -account.probability))


def _grouped(shares: dict[Route, float], values: dict[Route, Estimate]) -> dict[Route, float]:
    """Routes of one kind go under the most probable of them, unless their estimates are outside its interval."""
    groups: dict[Route, float] = defaultdict(float)
    for route in sorted(shares, key=lambda route: -shares[route]):
        alike = (
            first
            for first in groups
            if (first.method, first.has_path, first.backwards) == (route.method, route.has_path, route.backwards)
            and (route not in values or values[first].low <= values[route].estimate <= values[first].high)
        )
        groups[next(alike, route)] += shares[route]
    return groups


def _leading(shares: dict[Route, float]) -> Route:
    """The commonest route of the commonest method. Graphs that differ far away still differ in their adjustment."""
    by_method: dict[str, float] = defaultdict(float)
    for route, share in shares.items():
        by_method[route.method] += share
    return max(shares, key=lambda route: (by_method[route.method], shares[route]))


def _adjustment(route: Route) -> tuple[str, ...]:
    return min(route.readings, key=lambda one: one.standardised.error).given


def _estimate(pooled: Pooled) -> Estimate:
    return Estimate(pooled.estimate, pooled.low, pooled.high)


def _interval(slope: Slope) -> Estimate:
    return Estimate(slope.estimate, slope.estimate - Z95 * slope.error, slope.estimate + Z95 * slope.error)


def _mixture(values: Sequence[Estimate], shares: Sequence[float]) -> Estimate:
    """The median and the middle 95% of all, each taken as two half normals."""
    centres, lows, highs = np.array(list(map(astuple, values))).T
    weights, tiny = np.array(shares) / sum(shares), 1e-9 * max(highs.max() - lows.min(), 1e-9)

    def below(point: float, share: float) -> float:
        errors = np.where(point < centres, centres - lows, highs - centres) / Z95 + tiny
        return float(weights @ special.ndtr((point - centres) / errors)) - share

    margin = highs.max() - lows.min() + 100 * tiny
    ends = lows.min() - margin, highs.max() + margin
    points = (optimize.brentq(below, *ends, args=(share,), xtol=tiny) for share in (0.5, 0.025, 0.975))
    return Estimate(*(0.0 if abs(point) < 100 * tiny else point for point in points))
