"""Statements and claims in the solvers' terms: nodes, bitsets, whole-number weights, and facts for the encodings."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations, permutations
from typing import NamedTuple

from satcausal.core.errors import InputError
from satcausal.graphs.bitsets import bitset, members
from satcausal.records.findings import CLAIM_KINDS, KINDS, Finding, Kind
from satcausal.records.record import NamedEdges, Regime

LARGEST_WEIGHT = 10**9
"""clingo's weights wrap silently at 32 bits."""
HEAVIEST_STATEMENT = LARGEST_WEIGHT // 1000


@dataclass(frozen=True)
class GraphClass:
    """The graphs to choose from, and how separation is read in them."""

    cycles: bool = False
    sigma: bool = False
    no_confounders: bool = False

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, bool):
                raise InputError(f"{name} is {value!r}. Give True or False.")
        if self.sigma and not self.cycles:
            raise InputError("sigma says how to read feedback cycles, and these are not allowed. Add cycles too.")


class Setting(NamedTuple):
    """A regime as bitsets. Each study reads its own constant columns, so `study` is set only if there are some."""

    cut: int = 0
    constant: int = 0
    study: str = ""


class Question(NamedTuple):
    """Whether x < y are connected. `given` includes the variables that were held fixed."""

    setting: Setting
    x: int
    y: int
    given: int


class Feature(NamedTuple):
    """Something that a graph has or lacks. A symmetric one has a < b."""

    kind: Kind
    a: int
    b: int

    def __str__(self) -> str:
        return f"{self.kind}({self.a},{self.b})"


class Problem:
    """The variables, regimes and graphs of one run, and the knowledge that must hold."""

    def __init__(
        self, variables: Sequence[str], regimes: Sequence[Regime], graphs: GraphClass, knowledge: Iterable[Finding] = ()
    ) -> None:
        self.variables, self.regimes, self.graphs = tuple(variables), list(regimes), graphs
        self.knowledge = list(knowledge)
        self.size = len(variables)
        self.node = {name: position for position, name in enumerate(variables)}
        self._settings: dict[str | None, tuple[Setting, int]] = {None: (Setting(), 0)}
        for regime in regimes:
            cut, fixed, constant = map(self._nodes, (regime.cut, regime.fixed, regime.constant))
            constant &= ~fixed
            self._settings[regime.name] = Setting(cut, constant, regime.name if constant else ""), fixed

    def assuming(self, claim: Finding) -> "Problem":
        return Problem(self.variables, self.regimes, self.graphs, [*self.knowledge, claim])

    def question(self, statement: Finding) -> Question:
        setting, fixed = self._settings[statement.study]
        x, y = sorted(self.node[name] for name in statement.variables)
        return Question(setting, x, y, self._nodes(statement.given) | fixed)

    def features(self) -> list[Feature]:
        return [
            Feature(kind, a, b)
            for kind in CLAIM_KINDS
            for a, b in (permutations if kind in ("edge", "causes") else combinations)(range(self.size), 2)
        ]

    def demands(self, claim: Finding) -> list[tuple[Feature, bool]]:
        """The features that a claim about the graph requires (True) or forbids."""
        wanted = claim.meaning.affirms
        kind = claim.kind if wanted else claim.denied().kind
        a, *others = (self.node[name] for name in claim.variables)
        pairs = [(a, b) if kind in ("edge", "causes") or a < b else (b, a) for b in others]
        return [(Feature(kind, *pair), wanted) for pair in pairs]

    def claim(self, feature: Feature) -> Finding:
        return Finding(feature.kind, (self.variables[feature.a], self.variables[feature.b]))

    def edges(self, features: Iterable[Feature]) -> NamedEdges:
        edges = ((a, KINDS[kind].marks, b) for kind, a, b in features if kind in ("edge", "confounded"))
        return sorted((self.variables[a], marks, self.variables[b]) for a, marks, b in edges)

    def _nodes(self, names: Iterable[str]) -> int:
        return bitset(self.node[name] for name in names)


class Witness(NamedTuple):
    """One graph: the features that it has, and the questions that it answers with "connected"."""

    features: frozenset[Feature]
    connected: frozenset[Question]

    def contradicts(self, problem: Problem, statement: Finding) -> bool:
        return (problem.question(statement) in self.connected) != (statement.kind == "dependent")


class Costs:
    """For each question, what a graph pays `if_connected` and `if_separated`, in units of 1 / `scale`."""

    def __init__(self, problem: Problem, statements: Iterable[Finding]) -> None:
        said: dict[Question, list[Finding]] = {}
        for statement in statements:
            said.setdefault(problem.question(statement), []).append(statement)
        self.questions = sorted(said)
        self.scale = weight_scale(list(said.values()))

        def total(kind: str) -> list[int]:
            alike = ([one for one in said[question] if one.kind == kind] for question in self.questions)
            return [sum(whole(one.strength, self.scale) for one in group) for group in alike]

        self.if_connected, self.if_separated = total("independent"), total("dependent")

    def of(self, witness: Witness) -> int:
        rows = zip(self.questions, self.if_connected, self.if_separated, strict=True)
        return sum(connected if question in witness.connected else apart for question, connected, apart in rows)


def whole(weight: float, scale: float) -> int:
    """No weight above zero is rounded away."""
    return max(round(weight * scale), int(weight > 0))


def weight_scale(groups: Sequence[Sequence[Finding]]) -> float:
    """A power of ten that keeps six digits of ordinary weights, and the sum of each group within 32 bits."""
    for one in (one for group in groups for one in group if one.strength > HEAVIEST_STATEMENT):
        raise InputError(
            f"Study {one.study!r}: the statement about {' and '.join(one.variables)} given "
            f"{', '.join(one.given) or 'nothing'} weighs {one.strength:g}, and the solver can count to "
            f"{HEAVIEST_STATEMENT:,}. Scale the weights down."
        )
    heaviest = max((sum(one.strength for one in group) for group in groups), default=0) or 1.0
    digits = 6 - min(0, math.floor(math.log10(max(heaviest, 1e-200))))
    return 10.0 ** min(math.floor(math.log10(LARGEST_WEIGHT / heaviest)), digits)


def model_facts(problem: Problem, questions: Sequence[Question]) -> Iterator[str]:
    """The nodes, knowledge and regimes, and the questions, numbered in order. No text of the user's is in them."""
    yield f"node(0..{problem.size - 1})."
    yield from (f"{switch}." for switch, on in asdict(problem.graphs).items() if on)
    for claim in problem.knowledge:
        for feature, wanted in problem.demands(claim):
            yield f"{'required' if wanted else 'forbidden'}({feature})."
    regimes = {setting: number for number, setting in enumerate(sorted({one.setting for one in questions}))}
    for setting, number in regimes.items():
        yield f"regime({number})."
        yield from (f"cut({number},{node})." for node in members(setting.cut))
        yield from (f"constant({number},{node})." for node in members(setting.constant))
    for given in sorted({one.given for one in questions}):
        yield from (f"member({given},{node})." for node in members(given))
    for number, (setting, x, y, given) in enumerate(questions):
        yield f"question({number},{regimes[setting]},{x},{y},{given})."


def weight_facts(costs: Costs) -> Iterator[str]:
    for relation, weights in (("independent", costs.if_connected), ("dependent", costs.if_separated)):
        yield from (f"{relation}({number},{weight})." for number, weight in enumerate(weights) if weight)


def plain_program(problem: Problem, costs: Costs) -> str:
    """All the input of `weighted.lp`."""
    from clingo import String  # it knows how to quote; the solver itself runs in another process

    lines = [
        f"% Facts for satcausal's encodings/weighted.lp. Divide clingo's optimum by {costs.scale:g} for the loss.",
        *(f"name({node},{String(name)})." for node, name in enumerate(problem.variables)),
        *model_facts(problem, costs.questions),
        *weight_facts(costs),
    ]
    return "\n".join(lines) + "\n"
