"""An active learner's first state: what the observations say."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from satcausal.core.errors import InputError, unknown
from satcausal.core.options import Testing, honoured, pick
from satcausal.independence.base import IndependenceTest
from satcausal.learners.active.odlp import CLUSTERINGS
from satcausal.learners.active.responses import variances
from satcausal.learners.active.strategies import STRATEGIES
from satcausal.learners.local.answers import LocalInquiry, split_options
from satcausal.learners.whole.learning import learn_graph
from satcausal.records.active_state import ActiveState, Link
from satcausal.records.findings import CERTAIN
from satcausal.records.record import Record
from satcausal.studies.loading import load_study

METHODS = STRATEGIES | CLUSTERINGS
TEST_SETTINGS = ("test", "alpha", "min_rows_per_cell")
"""The options that also govern the tests on each experiment."""


def first_state(
    data: Any, method: str, target: str | None, manipulable: Iterable[str] | None, options: dict[str, Any]
) -> ActiveState:
    """`data` may be the record of a graph that was learned before."""
    function = pick(method, METHODS)
    shared, own = split_options(options)
    testing, _ = Testing.split(shared)
    if method in STRATEGIES and "knowledge" in own:
        shared["knowledge"] = own.pop("knowledge")
    own = honoured(method, function, own)
    if method in CLUSTERINGS:
        state = _around_target(data, method, target, shared, own)
    elif target is not None:
        raise InputError(f"The method {method!r} orients the whole graph. Leave out target, or use odlp.")
    else:
        state = _whole_graph(data, method, shared)
        state.options = own | ({"costs": checked_costs(own["costs"], state.variables)} if own.get("costs") else {})
    if manipulable is not None:
        chosen = [manipulable] if isinstance(manipulable, str) else list(manipulable)
        for name in chosen:
            if name not in state.variables:
                raise unknown("variable", name, state.variables, "manipulable")
        state.manipulable = [name for name in state.manipulable if name in chosen]
    state.settings = {name: testing.settings[name] for name in TEST_SETTINGS if shared.get(name) is not None}
    return state


def checked_costs(costs: Any, variables: list[str]) -> dict[str, float]:
    if not isinstance(costs, Mapping):
        raise InputError(f"costs is {costs!r}. Give a number for each variable that does not cost 1: {{'dose': 5}}.")
    for name, cost in costs.items():
        if name not in variables:
            raise unknown("variable", name, variables, "costs")
        if not (isinstance(cost, Real) and 0 < float(cost) < math.inf):
            raise InputError(f"costs: {name!r} costs {cost!r}. Give a number above 0.")
    return {name: float(cost) for name, cost in costs.items()}


def _whole_graph(data: Any, method: str, shared: dict[str, Any]) -> ActiveState:
    if isinstance(data, Record) and (refused := shared.keys() - set(TEST_SETTINGS)):
        raise InputError(f"The graph is learned already. Leave out {', '.join(sorted(refused))}.")
    record = data if isinstance(data, Record) else learn_graph(data, "pc-stable", **shared)
    if record.graph not in ("cpdag", "dag"):
        raise InputError(
            f"The result of {record.method!r} allows hidden causes, and these strategies do not. "
            "Start from a CPDAG, such as that of pc-stable, or use suggest."
        )
    if not record.complete:
        raise InputError("The time ran out before the graph was learned, so its edges are in doubt. Raise time_limit.")
    rows = record.studies[0].rows if record.studies else None
    known = {
        frozenset((finding.variables[0], other))
        for finding in record.findings
        if finding.kind in ("edge", "no-edge", "causes", "does-not-cause") and finding.strength == CERTAIN
        for other in finding.variables[1:]
    }
    links = [
        Link(
            edge.a,
            edge.marks if edge.marks in ("-->", "<--") else "---",  # type: ignore[arg-type]
            edge.b,
            edge.log_p / rows if rows and edge.log_p is not None else None,
            frozenset((edge.a, edge.b)) in known,
        )
        for edge in record.edges
    ]
    sha256 = record.studies[0].sha256 if record.studies else ""
    names, ambiguous = list(record.variables), [(a, b, c) for a, b, c in record.derivation.ambiguous]
    state = ActiveState(method, names, names.copy(), links, ambiguous=ambiguous, sha256=sha256, notes=record.notes)
    if not isinstance(data, Record | IndependenceTest) and (table := load_study(data).studies[0].data):
        state.variances = variances(table, names)
    return state


def _around_target(
    data: Any, method: str, target: str | None, shared: dict[str, Any], own: dict[str, Any]
) -> ActiveState:
    if target is None or isinstance(data, Record):
        raise InputError(f"The method {method!r} needs a table of observations and a target. Give both.")
    opened = LocalInquiry(data, method, CLUSTERINGS, shared | own)
    search, position = opened.search, opened.position(target)
    clusters = CLUSTERINGS[method](search, position, **own)
    if "time" in search.cut_by:
        raise InputError("The time ran out before the target's neighbours were found. Raise time_limit.")
    names, candidates = search.test.names, sorted(member for cluster in clusters for member in cluster)
    verdicts = {names[member]: search.test(position, member) for member in candidates}
    links = [
        Link(target, "---", name, seen.log_p / seen.rows if seen.rows else None) for name, seen in verdicts.items()
    ]
    return ActiveState(
        method,
        list(names),
        opened.named([position, *candidates]),
        links,
        target,
        [opened.named(cluster) for cluster in clusters],
        sha256=opened.study.sha256 if opened.study else "",
        notes=opened.account()["notes"],
        variances=variances(search.data, opened.named([position, *candidates])) if search.data else {},
    )
