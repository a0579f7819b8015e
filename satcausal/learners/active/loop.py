"""Learning directions by experiments, one at a time and across any wait."""

import os
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

from satcausal import __version__
from satcausal.core.errors import InputError, unknown
from satcausal.core.escaping import plain_text
from satcausal.core.options import Testing, honoured, whole_number
from satcausal.core.saving import Answer, Format, Inputs
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.independence.choose import restored_test
from satcausal.learners.active import odlp
from satcausal.learners.active.experiments import read_experiment
from satcausal.learners.active.orientation import orient
from satcausal.learners.active.responses import Responses
from satcausal.learners.active.start import METHODS, checked_costs, first_state
from satcausal.learners.active.strategies import PLANNED_AHEAD, STRATEGIES, Choice, batch_design
from satcausal.records.active_state import ActiveState, Experiment, read_state, state_json
from satcausal.records.methods import Experimented
from satcausal.records.record import Edge, Record
from satcausal.studies.inputs import inputs_of

MARKS_FROM_TARGET = {"direct cause": "<--", "direct effect": "-->", odlp.OPEN: "---"}


@dataclass(frozen=True)
class Proposal:
    """Manipulate `variable`, and record it together with the variables in `measure`."""

    variable: str
    measure: list[str]
    reason: str

    def __str__(self) -> str:
        return plain_text(f"Manipulate {self.variable} and measure {', '.join(self.measure)}. {self.reason}")


class ActiveLoop(Answer):
    """The state of an active learner, and its steps. `ActiveLearner` describes the parameters."""

    formats: ClassVar = {".json": Format(state_json)}

    def __init__(
        self,
        data: Any,
        method: str | None,
        target: str | None,
        manipulable: Iterable[str] | None,
        options: dict[str, Any],
    ) -> None:
        method = method or ("he-geng-entropy" if target is None else "odlp")
        self._adopt(first_state(data, method, target, manipulable, options), options.get("test", "auto"))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, test: type | None = None) -> Self:
        """Go on from where `save` left off. The earlier data is not needed, but a `test` class of your own is."""
        state = read_state(path)
        if state.method not in METHODS or (state.target is None) != (state.method in STRATEGIES):
            raise InputError(f"{path}: damaged at method ({state.method!r}). Give a file that save wrote.")
        honoured(state.method, METHODS[state.method], state.options)
        checked_costs(state.options.get("costs") or {}, state.variables)
        learner = cls.__new__(cls)
        learner._adopt(state, restored_test(state.settings.get("test", "auto"), test, str(path)))
        learner.inputs = frozenset(filter(None, [state.sha256, *(done.sha256 for done in state.experiments)]))
        learner._loaded_from = inputs_of(None, path)
        return learner

    @property
    def _saved(self) -> ActiveState:
        return self._state

    def ask(self) -> Proposal | None:
        """The next experiment, or None if none is of use. Asking changes nothing."""
        state, untried = self._state, self._untried()
        if state.target is not None:
            wanted = odlp.wanted(self._node[state.target], self._clusters, self._responses())
            return next((self._proposal(choice) for choice in wanted if choice.variable in untried), None)
        graph, _ = self._graph()
        if not (allowed := [node for node in untried if graph.undirected[node]]):
            return None
        options = dict(state.options)
        if options.get("costs"):
            options["costs"] = {self._node[name]: cost for name, cost in options["costs"].items()}
        return self._proposal(STRATEGIES[state.method](graph, allowed, **options))

    def ask_batch(self) -> list[Proposal]:
        """The fewest experiments that, run side by side, settle every open edge that can be settled."""
        if self._state.target is not None:
            raise InputError("ODLP chooses each experiment from the last one's outcome. Use ask.")
        graph, _ = self._graph()
        allowed = [node for node in self._untried() if graph.undirected[node]]
        return [self._proposal(choice) for choice in batch_design(graph, allowed)]

    def tell(self, variable: str | Proposal, data: Any, *, baseline: Any = None) -> Experiment:
        """Take in an experiment, asked for or not. A later one on the same variable overrules what it decides again.

        Parameters
        ----------
        data
            Rows in which the variable was randomised.
        baseline
            Unmanipulated rows of the same population. With them, the variable may be held fixed or only shifted.
        """
        name = variable.variable if isinstance(variable, Proposal) else variable
        if name not in self._node:
            raise unknown("variable", name, self._node)
        if not (watched := self._watched(name)):
            raise InputError(f"{name!r} has no edge here, so an experiment on it orients nothing. See ask.")
        experiment = read_experiment(self._state, self._testing, name, watched, data, baseline)
        self._state.experiments.append(experiment)
        self.inputs |= inputs_of([data, baseline])
        return experiment

    def _run(self, experiment: Callable[[str], Any], max_experiments: int | None) -> None:
        if max_experiments is not None:
            whole_number("max_experiments", max_experiments)
        proposals = iter(self.ask_batch()) if METHODS[self._state.method] in PLANNED_AHEAD else iter(self.ask, None)
        for _, proposal in zip(range(len(self._node))[:max_experiments], proposals, strict=False):
            self.tell(proposal, experiment(proposal.variable))

    @property
    def experiments(self) -> list[Experiment]:
        return list(self._state.experiments)

    @property
    def roles(self) -> dict[str, str]:
        """For ODLP: each candidate as a direct or indirect cause or effect, a "passenger", or "open"."""
        state = self._state
        if state.target is None:
            raise InputError("Roles are relative to a target. Give one, or read result().")
        found = odlp.roles(self._node[state.target], self._clusters, self._responses())
        return {state.variables[node]: found[node] for node in sorted(found)}

    def _record(self) -> Record:
        state, names = self._state, self._state.variables
        roles = None if state.target is None else self.roles
        if state.target is None:
            graph, contradictions = self._graph()
            edges = [Edge(names[a], names[b], marks) for a, marks, b in graph.edges()]
        else:
            contradictions = []
            direct = {name: role for name, role in self.roles.items() if role in MARKS_FROM_TARGET}
            edges = [Edge(state.target, name, MARKS_FROM_TARGET[role]) for name, role in direct.items()]
            names = [state.target, *direct]
        still_open = {frozenset((edge.a, edge.b)) for edge in edges if edge.marks == "---"}
        doubts = [
            f"The experiment on {done.variable} left out {name}, or had too few rows or too small a dose to say "
            "whether it responds."
            for done in state.experiments
            for name in done.undecided
            if frozenset((done.variable, name)) in still_open
        ]
        record = Record(state.method, tuple(names), edges, "cpdag" if still_open else "dag", not still_open)
        record.experimented = Experimented(list(map(asdict, state.experiments)), contradictions, roles)
        record.version = __version__
        record.settings, record.notes = dict(state.settings), [*state.notes, *contradictions, *doubts]
        return record

    def _adopt(self, state: ActiveState, test: str | type) -> None:
        self._state, self._loaded_from = state, Inputs()
        self._testing, _ = Testing.split(state.settings | {"test": test})
        self._node = node = {name: position for position, name in enumerate(state.variables)}
        self._start = MixedGraph.from_named(((link.a, link.marks, link.b) for link in state.links), state.variables)
        self._clusters = [[node[name] for name in cluster] for cluster in state.clusters]

    def _responses(self) -> dict[int, Responses]:
        merged: dict[int, Responses] = {}
        for done in self._state.experiments:
            node = self._node[done.variable]
            responded = {self._node[name]: log_p for name, log_p in done.responded.items()}
            unchanged = frozenset(self._node[name] for name in done.unchanged)
            if earlier := merged.get(node):
                responded = {other: p for other, p in earlier.responded.items() if other not in unchanged} | responded
                unchanged |= earlier.unchanged.difference(responded)
            merged[node] = Responses(node, responded, unchanged)
        return merged

    def _graph(self) -> tuple[MixedGraph, list[str]]:
        state, node = self._state, self._node
        ends = [(node[link.a], node[link.b]) for link in state.links if link.known]
        known = [(a, b) for pair in ends for a, b in (pair, pair[::-1]) if self._start.has(a, "-->", b)]
        ambiguous = {(node[a], node[b], node[c]) for a, b, c in state.ambiguous}
        return orient(self._start, list(self._responses().values()), state.variables, known, ambiguous)

    def _untried(self) -> list[int]:
        tried = {done.variable for done in self._state.experiments}
        return [self._node[name] for name in self._state.manipulable if name not in tried]

    def _watched(self, name: str) -> list[str]:
        twins = {other for cluster in self._clusters if self._node[name] in cluster for other in cluster}
        nodes = (twins | self._start.neighbours(self._node[name])) - {self._node[name]}
        return [self._state.variables[node] for node in sorted(nodes)]

    def _proposal(self, choice: Choice) -> Proposal:
        name = self._state.variables[choice.variable]
        return Proposal(name, self._watched(name), choice.reason)
