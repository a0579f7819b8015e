"""The loop: solve, check the graph, add clauses against what is wrong with it."""

import math
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import Step, ancestors
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Regime
from satcausal.records.separations import Separations
from satcausal.solver import bans
from satcausal.solver.constraints import Ancestry, Connection, Constraint, Setting, compile_finding
from satcausal.solver.cuts import Cuts, short_explanations
from satcausal.solver.deduction import Deduction
from satcausal.solver.formula import FALSE, TRUE, Formula
from satcausal.solver.monitor import Monitor
from satcausal.solver.regions import Regions

PATIENCE = 300
"""How often one finding may fail in one query before the engine gives that query up."""
LEAST_PATIENCE = 30
CONFLICTS_PER_FAILURE, WORK_PER_FAILURE = 50, 25
"""Patience also limits the SAT conflicts of one round, and the work of a query, at these rates."""
SINGLE_BANS = 10
"""After this many walks were banned one by one for a constraint, a whole region is."""
WALKS_A_UNIT, WORK_A_ROUND, MODEL_VARIABLES_A_UNIT, NEW_VARIABLES_A_UNIT = 25, 0.3, 20_000, 30
DEDUCING_STEPS_A_UNIT, WORK_A_LOOKUP = 60, 0.02
"""Measured rates, which make the units of work take about equally long."""
SEARCH_A_DEDUCTION, ROUNDS_BEFORE_DEDUCING = 20, 4
"""A query that lasts so many rounds deduces again, if the searches since have cost this many times as much."""

Chosen = Callable[[Finding], bool]


def none(finding: Finding) -> bool:
    return False


@dataclass(frozen=True)
class Answer:
    """`fits` is None if the engine gave up or the time ran out; that says nothing either way.

    `core` holds assumed literals: after False, ones that cannot all hold, though not a minimal set; after None, the
    ones that the engine was stuck on. `adopted` are the separations that this query came to assume.
    """

    fits: bool | None
    core: list[int] = field(default_factory=list)
    adopted: list[int] = field(default_factory=list)


class Engine:
    """Findings become literals, which are committed for good or assumed for one query.

    Both answers hold for paths of any length, among the graphs made of `candidates`. The `separations` are too many
    to list, so each becomes a literal when a graph first breaks it. With `ancestral`, the graphs are MAGs.
    """

    def __init__(
        self,
        variables: Sequence[str],
        regimes: Sequence[Regime],
        candidates: MixedGraph,
        separations: Iterable[Separations] = (),
        *,
        ancestral: bool = False,
    ) -> None:
        self.variables = tuple(variables)
        self.node = {name: position for position, name in enumerate(variables)}
        self._settings: dict[str | None, Setting] = {regime.name: Setting.of(regime, self.node) for regime in regimes}
        self._settings[None] = Setting(None, (1 << len(variables)) - 1 if ancestral else 0)
        self._separations = {study.study: study for study in separations}
        self._ancestral = ancestral
        self.formula = Formula(candidates, self._settings.values(), ancestral)
        self.regions = Regions(self.formula)
        self._cuts = Cuts(self.formula, self.regions)
        self._banned: Counter[object] = Counter()
        engine = weakref.proxy(self)  # with no cycle, an engine's memory is free as soon as it is let go
        self._monitor = Monitor(len(variables), self._settings.values(), lambda *pair: engine._separation(*pair))
        self.findings: dict[int, Finding] = {}
        self._literals: dict[Finding, int] = {}
        self._bars: dict[int, list[int]] = {}
        self._about_edges_at: list[list[tuple[int, list[list[int]]]]] = [[] for _ in variables]
        self._short_literals: dict[int, int] = {}
        self.constraints: dict[int, Constraint] = {}
        self._remembered: set[tuple[int, frozenset[int]]] = set()
        self._model: list[int] = []
        self._phases: list[int] = []
        self._metered = 0.0
        self.present = np.zeros(len(self.formula.edges), bool)
        self._on_cycles: list[Step] = []
        self._rounds = 0
        self._separated: set[tuple[Setting, int, int]] = set()
        self._deduced_from, self._deducing, self._next_deduction = 0, 0.0, 0.0
        self._committed: set[int] = set()
        self._assumed: set[int] = set()
        self._standing: Chosen = none
        self._chosen: Chosen = none
        self._adopted: list[int] = []
        self._upper = self.formula.candidates.copy()  # less the edges that a finding in force bars outright
        self._barred: Counter[int] = Counter()
        self._short: dict[int, int] = {}
        self._long: dict[int, list[int]] = {}
        self._failures: dict[int, int] = defaultdict(int)

    @property
    def graph(self) -> MixedGraph:
        """The graph of the last query that fitted. The next query changes it in place."""
        return self._monitor.graph

    @property
    def work(self) -> float:
        """All that this engine has spent, in the units of `core.effort`."""
        solver = self.formula.solver
        a_round = WORK_A_ROUND + solver.variables / MODEL_VARIABLES_A_UNIT
        return self._monitor.work / WALKS_A_UNIT + self._rounds * a_round + solver.work + self._deducing

    @property
    def work_a_graph(self) -> float:
        """What it takes to check a whole graph once."""
        return sum(setting.measured.bit_count() for setting in self._settings.values()) / WALKS_A_UNIT

    def named_graph(self) -> NamedEdges:
        return self.graph.named(self.variables)

    def is_true(self, variable: int) -> bool:
        return variable <= len(self._model) and self._model[variable - 1] > 0

    def is_barred(self, variable: int) -> bool:
        """Whether this edge is no candidate, or a committed finding rules it out directly."""
        self._assume(set())
        return variable == FALSE or self._barred[variable] > 0

    def is_committed(self, finding: Finding) -> bool:
        return self._literals.get(finding) in self._committed

    def deduce(self) -> None:
        """Commit the claims about edges that plainly follow from what is committed."""
        if self._deduced_from == len(self._committed):
            return
        assumed, names, before = self._assumed, self.variables, self.work
        self._assume(set())
        constraints = [self.constraints[literal] for literal in self._committed & self.constraints.keys()]
        stated = (self.findings[literal] for literal in self._committed - self.constraints.keys())
        edges = [(one.kind, one.variables) for one in stated if one.meaning.names_an_edge]
        known = [(kind, self.node[a], self.node[b]) for kind, (a, b) in edges]
        deduction = Deduction(self._upper, constraints, known, self._are_separated)
        self.commit([self.literal(Finding(kind, (names[a], names[b]))) for kind, a, b in deduction.facts()])
        self._assume(assumed)
        self._deduced_from = len(self._committed)
        self._deducing += deduction.steps / DEDUCING_STEPS_A_UNIT
        self._next_deduction = self.work + (self.work - before) * SEARCH_A_DEDUCTION

    @contextmanager
    def varied(self, edges: list[Step]) -> Iterator[bool]:
        """Toggle edges of the graph of the last query, which fitted, for a while. Gives whether it fits still."""
        graph = self.graph
        self._monitor.move(edges)
        arrows = [(a, b) for a, marks, b in edges if marks == "-->" and graph.has(a, marks, b)]
        ends = {end for a, _, b in edges for end in (a, b)}
        yield not (
            any(map(self._is_in_force, self._monitor.broken))
            or any(ancestors(graph, 1 << a) >> b & 1 for a, b in arrows)
            or (self._ancestral and any(self._against_non_mag()))
            or any(
                selector in self._committed and not self.formula.holds(clauses, graph)
                for end in ends
                for selector, clauses in self._about_edges_at[end]
            )
        )
        self._monitor.move(edges)

    def literal(self, finding: Finding) -> int:
        """The literal that puts a finding or claim in force. `findings` maps it back."""
        if (known := self._literals.get(finding)) is not None:
            return known
        selector = self._literals[finding] = self.formula.solver.new_variable()
        self.findings[selector] = finding
        constraint = compile_finding(finding, selector, self._settings[finding.study], self.node)
        if constraint is None:
            nodes = [self.node[name] for name in finding.variables]
            clauses = list(self.formula.about_edges(finding.kind, nodes))
            for node in nodes[: 1 if finding.meaning.marks else None]:
                self._about_edges_at[node].append((selector, clauses))
        else:
            clauses = [] if constraint.wanted else [[-edge] for edge in self._direct_edges(constraint)]
            self.constraints[selector] = constraint
            self._monitor.watch(constraint)
        for clause in clauses:
            self.formula.add([-selector, *clause])
        if bars := [-clause[0] for clause in clauses if len(clause) == 1 and -clause[0] > TRUE]:
            self._bars[selector] = bars
        return selector

    def commit(self, literals: Iterable[int], separations: Chosen | None = None) -> None:
        """Put literals in force for good, and from now on the chosen separations too. Cores leave them out.

        Once the engine has searched or deduced, a new choice must include the last.
        """
        self._standing = separations or self._standing
        for literal in literals:
            if literal not in self._committed:
                self._committed.add(literal)
                self.formula.solver.add([literal])
                self._bar(literal, 1)
                self.formula.close(self._bars.get(literal, ()))

    def set_phases(self, graph: Iterable[Sequence[str]]) -> None:
        """Start each query from a graph that is likely to fit, given as (a, marks, b)."""
        self._phases = list(range(-1, -self.formula.solver.variables - 1, -1))
        for a, marks, b in graph:
            x, y = self.node[a], self.node[b]
            if (edge := self.formula.edge(x, marks, y)) > TRUE:
                for variable in (edge, self.formula.joined(x, y)):
                    self._phases[variable - 1] = variable

    def save_phases(self) -> None:
        """Start each query from the graph of the last one that fitted."""
        self._phases = self._model

    def find_example(self, run: Run) -> bool | None:
        """Whether a graph fits what is committed. Later queries start from it."""
        if fits := self.solve([], run).fits:
            self.save_phases()
        return fits

    def solve(
        self,
        assumed: Iterable[int],
        run: Run,
        *,
        separations: Chosen = none,
        patience: int = PATIENCE,
        resume: bool = False,
    ) -> Answer:
        """Whether some graph fits what is committed, the assumed literals and the chosen separations.

        A query leaves nothing behind but clauses that are always true: the next starts from the saved phases again,
        unless it asks to `resume` this search. With a `patience` of 0 the engine gives up as soon as short
        explanations do not suffice.
        """
        if not resume:
            self._short, self._long = {}, {}
            self._failures.clear()
            solver = self.formula.solver
            solver.prefer([*self._phases, *range(-len(self._phases) - 1, -solver.variables - 1, -1)])
        if patience >= PATIENCE:  # quick tries stay quick, whatever the effort
            patience = math.ceil(patience * run.effort)
        self._metered = self.work + self._growth
        answer = self._search(list(assumed), run, separations, patience)
        if answer.fits is None and not (self._assumed or run.expired):  # lost, though the saved graph may well fit
            saved = self._search(self._phases[1 : len(self.present) + 1], run, separations, patience)
            answer = saved if saved.fits else Answer(None, adopted=saved.adopted)
        self._meter(run)
        return answer

    def _meter(self, run: Run) -> float:
        """Charge the run for what was done since the last look, and return the work so far."""
        work = self.work
        before, self._metered = self._metered, work + self._growth
        run.spend(self._metered - before)
        return work

    @property
    def _growth(self) -> float:
        """New variables slow every later query, so the run pays for them on top of the work."""
        return self.formula.solver.variables / NEW_VARIABLES_A_UNIT

    def _search(self, assumptions: list[int], run: Run, separations: Chosen, patience: int) -> Answer:
        self._assume(set(assumptions))
        adopted: list[int] = []
        self._chosen, self._adopted = separations, adopted
        limit = self.work + (patience or PATIENCE) * WORK_PER_FAILURE * (1 + len(self.variables) / 100)
        conflicts = CONFLICTS_PER_FAILURE * (patience or LEAST_PATIENCE)
        first_round = self._rounds
        while True:
            if self._rounds >= first_round + ROUNDS_BEFORE_DEDUCING and self.work >= self._next_deduction:
                self.deduce()
            if self._meter(run) > limit:
                worst = max(self._failures, key=self._failures.__getitem__, default=0)
                return self._give_up(worst)
            self._rounds += 1
            fits = self.formula.solver.solve([*assumptions, *adopted, *self._short], run, conflicts)
            if fits is None:
                return Answer(None, assumptions, adopted)
            if not fits:
                core = self.formula.solver.core()
                if not (too_short := [literal for literal in core if literal in self._short]):
                    return Answer(False, core, adopted)
                reason = [literal for literal in core if literal not in self._short]
                if reason and not patience:
                    return Answer(None, reason, adopted)
                self._long |= {self._short.pop(literal): reason for literal in too_short}
                continue
            self._model = self.formula.solver.model()
            well_formed = self._follow_model()
            offenders = [broken for selector, broken in self._monitor.broken.items() if self._is_in_force(selector)]
            if well_formed and not offenders:
                self._remember_long_explanations()
                return Answer(True, adopted=adopted)
            for constraint in offenders:
                self._correct(constraint)
            for constraint in offenders:
                self._failures[constraint.selector] += 1
                if self._failures[constraint.selector] > (patience or PATIENCE):
                    return self._give_up(constraint.selector)

    def _give_up(self, selector: int) -> Answer:
        self._failures.pop(selector, None)
        suspects = {selector, *self._long.pop(selector, ())}
        return Answer(None, sorted(suspects & self._assumed), self._adopted)

    def _direct_edges(self, constraint: Constraint) -> list[int]:
        cut = constraint.setting.cut
        if isinstance(constraint, Connection):
            return self.formula.edges_between(constraint.x, constraint.y, cut)
        targets = constraint.targets & self.formula.candidates.children[constraint.x]
        return [self.formula.arrow(constraint.x, target, cut) for target in members(targets)]

    def _find_separation(self, setting: Setting, x: int, y: int) -> Finding | None:
        study = self._separations.get(setting.name or "")
        return study.find(self.variables[x], self.variables[y]) if study is not None else None

    def _separation(self, setting: Setting, x: int, y: int) -> int | None:
        finding = self._find_separation(setting, x, y)
        return self.literal(finding) if finding else None

    def _are_separated(self, setting: Setting, x: int, y: int) -> bool:
        if (setting, x, y) not in self._separated:
            finding = self._find_separation(setting, x, y)
            self._deducing += WORK_A_LOOKUP
            if finding is None or not (self._standing(finding) or self.is_committed(finding)):
                return False
            self._separated.add((setting, x, y))
        return True

    def _assume(self, assumed: set[int]) -> None:
        for literal in assumed - self._assumed:
            self._bar(literal, 1)
        for literal in self._assumed - assumed:
            self._bar(literal, -1)
        self._assumed = assumed

    def _bar(self, literal: int, change: int) -> None:
        for variable in self._bars.get(literal, ()):
            self._barred[variable] += change
            if self._barred[variable] == (change > 0):
                self._upper.toggle(*self.formula.edges[variable - 2])

    def _follow_model(self) -> bool:
        """Move the monitor to the model's graph, and ban whatever makes that no causal graph."""
        formula = self.formula
        present = np.fromiter(self._model[1 : len(self.present) + 1], np.int32, len(self.present)) > 0
        toggled = [formula.edges[position] for position in np.flatnonzero(present != self.present).tolist()]
        self.present = present
        reread = []
        for setting in self._settings.values():
            held = bitset(node for node in members(setting.constant) if self.is_true(formula.held[setting, node]))
            if setting.held != setting.fixed | held:
                setting.held = setting.fixed | held
                reread.append(setting)
        self._monitor.move(toggled, reread)
        suspects = self._on_cycles + [edge for edge in toggled if edge[1] == "-->"]
        cycles = bans.against_cycles(formula, self.graph, suspects)
        self._on_cycles = list(cycles)
        for a, _, b in cycles:
            self._banned[a, b] += 1
            if self._banned[a, b] > 2 * SINGLE_BANS:
                self.regions.ban_cycles_through(self._settings[None], self.graph, a, b)
        clauses = list({frozenset(clause): clause for clause in cycles.values()}.values())
        if self._ancestral:
            clauses += self._against_non_mag()
        for clause in clauses:
            formula.add(clause)
        return not clauses

    def _against_non_mag(self) -> Iterator[list[int]]:
        whole = self._settings[None]
        return bans.against_non_mag(self.formula, self.graph, whole, self._monitor.inseparable[whole])

    def _is_in_force(self, selector: int) -> bool:
        """A separation that belongs in force is taken up here, when it first matters."""
        if selector in self._committed or selector in self._assumed:
            return True
        finding = self.findings[selector]
        if finding.kind != "separated":
            return False
        if self._standing(finding):
            self.commit([selector])
        elif self._chosen(finding):
            self._adopted.append(selector)
            self._assumed.add(selector)
            self._bar(selector, 1)
        else:
            return False
        return True

    def _correct(self, constraint: Constraint) -> None:
        formula, graph, selector = self.formula, self.graph, constraint.selector
        if not constraint.wanted:
            self._banned[selector] += 1
            if self._banned[selector] > SINGLE_BANS:
                if isinstance(constraint, Connection):
                    self.regions.ban_connection(constraint, graph)
                else:
                    self.regions.ban_ancestry(constraint, graph)
            elif isinstance(constraint, Connection):
                formula.add([-selector, *(bans.against_walk(formula, graph, constraint) or ())])
            else:
                formula.add([-selector, *bans.against_ancestry(formula, graph, constraint)])
        elif selector not in self._long:
            if selector not in self._short_literals:
                self._short_literals[selector] = short_explanations(formula, constraint)
            self._short[self._short_literals[selector]] = selector
        elif not self._cuts.refute(constraint, self._upper):
            self._cuts.exclude(constraint, graph, self.is_true)
            if isinstance(constraint, Ancestry):
                self._spare_the_search_for_ancestry(constraint)

    def _remember_long_explanations(self) -> None:
        """What took cuts to find is tried with the short explanations from now on."""
        for selector in self._long.keys() - self._monitor.broken.keys():
            constraint = self.constraints[selector]
            if isinstance(constraint, Connection):
                lacking = frozenset(bans.against_walk(self.formula, self.graph, constraint) or ())
            else:
                lacking = frozenset(bans.against_ancestry(self.formula, self.graph, constraint))
            if (selector, lacking) not in self._remembered:
                self._remembered.add((selector, lacking))
                way, wider = self.formula.implying([-one] for one in lacking), self.formula.solver.new_variable()
                self.formula.add([-wider, way, self._short_literals[selector]])
                self._short_literals[selector] = wider

    def _spare_the_search_for_ancestry(self, ancestry: Ancestry) -> None:
        """A non-collider is an ancestor of an end, so arrowheads meeting at it would join the separated ends."""
        if ancestry.or_held:
            setting, (x, y) = ancestry.setting, members(ancestry.targets)
            apart = Connection(0, setting, False, x, y, setting.measured, ancestry.targets)
            walk = bans.against_walk(self.formula, self.graph, apart, granted=1 << ancestry.x)
            if walk and (separation := self._separation(setting, x, y)) and self._is_in_force(separation):
                self.formula.add([-ancestry.selector, -separation, *walk])
