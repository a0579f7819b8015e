"""Whether a finding holds in one given graph. No solver is involved, so it is cheap enough for guesses."""

from collections.abc import Mapping, Sequence

from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.records.findings import Finding
from satcausal.records.record import Record, Regime
from satcausal.solver.constraints import Constraint, Setting, compile_finding
from satcausal.solver.engine import Engine


def contradict_outright(one: Finding, other: Finding, regimes: Mapping[str, Regime]) -> bool:
    """Whether two studies' findings of opposite kinds on the same variables can hold together in no graph."""
    positive, negative = (one, other) if one.meaning.affirms else (other, one)
    there, here = regimes[str(positive.study)], regimes[str(negative.study)]
    if there is not here and (there.constant or here.constant or set(there.fixed) != set(here.fixed)):
        return False
    # What is absent stays absent where more is cut, and a separating set must have been there to adjust for.
    if not set(here.cut) <= set(there.cut):
        return False
    if positive.kind == "adjacent":
        return set(here.measured) <= set(there.measured)
    return positive.kind == "non-collider" or (positive.kind == "dependent" and {*positive.given} == {*negative.given})


class Judge:
    """Constant variables count as unrecorded until `read_like` says otherwise."""

    def __init__(self, record: Record) -> None:
        self.names: Sequence[str] = record.variables
        self.node = {name: position for position, name in enumerate(record.variables)}
        self._settings: dict[str | None, Setting] = {at.name: Setting.of(at, self.node) for at in record.studies}
        self._settings[None] = Setting(None)
        self._compiled: dict[Finding, Constraint | None] = {}

    def read_like(self, engine: Engine) -> None:
        """Take each constant variable as the engine's last graph did."""
        for setting, _ in engine.formula.held:
            self._settings[setting.name].held = setting.held

    def role(self, node: int, study: str | None) -> tuple[int, ...]:
        """Whether the study measured the variable, cut it off and held it."""
        setting = self._settings[study]
        return setting.measured >> node & 1, setting.cut >> node & 1, setting.held >> node & 1

    def constraint(self, finding: Finding) -> Constraint | None:
        if finding not in self._compiled:
            self._compiled[finding] = compile_finding(finding, 0, self._settings[finding.study], self.node)
        return self._compiled[finding]

    def thinned(self, graph: MixedGraph, findings: Sequence[Finding], kept: MixedGraph | None = None) -> MixedGraph:
        """A copy without the edges that no finding needs, unless they are to be `kept`."""
        graph, fragile = graph.copy(), [finding for finding in findings if finding.is_fragile]
        for edge in graph.edges():
            if kept is None or not kept.has(*edge):
                graph.toggle(*edge)
                if not all(self.holds(finding, graph) for finding in fragile):
                    graph.toggle(*edge)
        return graph

    def holds(self, finding: Finding, graph: MixedGraph) -> bool:
        if constraint := self.constraint(finding):
            return constraint.holds(graph)
        x, *others = (self.node[name] for name in finding.variables)
        if marks := finding.meaning.marks:
            return graph.has(x, marks, others[0]) == finding.meaning.affirms
        if finding.kind == "exogenous":
            return not graph.parents[x] | graph.spouses[x]
        if finding.kind == "unconfounded":
            return not graph.spouses[x]
        if finding.kind == "acts-only-on":
            return not graph.children[x] & ~bitset(others)
        return all(graph.parents[child] & bitset(others) for child in members(graph.children[x]))  # acts through
