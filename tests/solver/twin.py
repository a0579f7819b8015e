"""A twin of the engine that judges findings by their definitions, on every graph. Its judging shares no code with it.

A set of graphs is an integer with one bit for each acyclic graph over the names, so all are judged at once.
"""

import random
from functools import cache, lru_cache, reduce
from itertools import combinations, permutations, product
from operator import and_, or_

import numpy as np

from satcausal.core.run import Run
from satcausal.evidence.gathering import Evidence
from satcausal.integrators.combine import conclusions, ranked
from satcausal.records.findings import Finding
from satcausal.records.record import Regime
from satcausal.records.separations import Separations

NAMES = ("A", "B", "C", "D")
PLAIN = Regime("", ())


def subsets(items):
    items = sorted(items)
    return [frozenset(chosen) for size in range(len(items) + 1) for chosen in combinations(items, size)]


def some(sets):
    return reduce(or_, sets, 0)


class Graphs:
    def __init__(self, names=NAMES):
        self.names = names
        pairs = list(combinations(names, 2))
        orders = [list(combinations(order, 2)) for order in permutations(names)]
        dags = sorted({tuple(sorted(chosen)) for order in orders for chosen in subsets(order)})
        width = 2 ** len(pairs)
        self.count = len(dags) * width
        self.all = (1 << self.count) - 1

        def packed(flags):
            return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

        self.arrow = {pair: packed(np.repeat([pair in dag for dag in dags], width)) for pair in permutations(names, 2)}
        self.confounded = {}
        for place, (a, b) in enumerate(pairs):
            self.confounded[a, b] = self.confounded[b, a] = packed(np.tile(np.arange(width) >> place & 1, len(dags)))

    def one(self, named_edges):
        """The set that holds just this graph."""
        edges = {(b, "-->", a) if marks == "<--" else (a, marks, b) for a, marks, b in named_edges}
        chosen = self.all
        for a, b in self.arrow:
            chosen &= self.arrow[a, b] if (a, "-->", b) in edges else ~self.arrow[a, b]
            chosen &= self.confounded[a, b] if {(a, "<->", b), (b, "<->", a)} & edges else ~self.confounded[a, b]
        return chosen

    def _above(self, nodes, cut):
        above = {node: self.all if node in nodes else 0 for node in self.names}
        for _, (a, b) in product(self.names[1:], self.arrow):
            if b not in cut:
                above[a] |= self.arrow[a, b] & above[b]
        return above

    def _connected(self, x, y, given, cut):
        """By moralising the ancestors, with a node for each hidden common cause."""
        above = self._above(given | {x, y}, cut)
        families = []
        for child in self.names:
            parents = [node for node in self.names if node != child and child not in cut]
            family = {child: self.all} | {node: self.arrow[node, child] for node in parents}
            family |= {frozenset((node, child)): self.confounded[node, child] for node in parents if node not in cut}
            families.append({node: graphs & above[child] for node, graphs in family.items() if node not in given})
        reached = {x: self.all}
        for family in families * len(families):
            touched = some(graphs & reached.get(node, 0) for node, graphs in family.items())
            reached |= {node: reached.get(node, 0) | touched & graphs for node, graphs in family.items()}
        return reached.get(y, 0)

    def where(self, finding, regime=PLAIN, held=frozenset()):
        """The graphs in which the finding holds."""
        held, cut = held | frozenset(regime.fixed), regime.cut
        x, *rest = finding.variables
        others = [node for node in self.names if node != x]
        match finding.kind:
            case "adjacent":
                sets = subsets(set(regime.measured) - {x, rest[0]})
                return reduce(and_, (self._connected(x, rest[0], given | held, cut) for given in sets))
            case "dependent":
                return self._connected(x, rest[0], frozenset(finding.given) | held, cut)
            case "non-collider":
                return self._above(held | {x, rest[1]}, cut)[rest[0]]
            case "causes":
                return self._above(set(rest), cut)[x]
            case "edge":
                return self.arrow[x, rest[0]]
            case "confounded":
                return self.confounded[x, rest[0]]
            case "joined":
                return self.arrow[x, rest[0]] | self.arrow[rest[0], x] | self.confounded[x, rest[0]]
            case "exogenous":
                return self.all & ~some(self.arrow[node, x] | self.confounded[node, x] for node in others)
            case "acts-only-on":
                return self.all & ~some(self.arrow[x, node] for node in others if node not in rest)
            case "acts-through":
                shared = {node: some(self.arrow.get((target, node), 0) for target in rest) for node in others}
                return self.all & ~some(self.arrow[x, node] & ~shared[node] for node in others)
        return self.all & ~self.where(finding.denied(), regime, held)

    def fitting(self, findings, regimes):
        """A study's constant variables may be read as held or as hidden, but in one way for all its findings."""
        graphs = self.all
        for regime in (PLAIN, *regimes):
            own = [finding for finding in findings if (finding.study or "") == regime.name]
            readings = subsets(regime.constant)
            graphs &= some(
                reduce(and_, (_where(self, found, regime, held) for found in own), graphs) for held in readings
            )
        return graphs

    def greedy(self, findings, regimes):
        """The findings that a walk down the ranking keeps."""
        kept = []
        for finding in sorted(findings, key=lambda found: found.rank):
            if self.fitting([*kept, finding], regimes):
                kept.append(finding)
        return kept

    def status(self, claim, graphs):
        with_it = self.where(claim) & graphs
        return "absent" if not with_it else "present" if with_it == graphs else "possible"


_where = lru_cache(maxsize=100)(Graphs.where)
graphs_over = cache(Graphs)


def random_regimes(rng, names=NAMES):
    regimes = []
    for number in range(rng.randint(2, 3)):
        measured = tuple(sorted(rng.sample(names, rng.randint(3, len(names)))))
        rest, role = tuple(name for name in names if name not in measured), rng.random()
        cut = tuple(name for name in names if rng.random() < 0.15)
        regimes.append(Regime(f"s{number}", measured, cut, rest if role < 0.2 else (), rest if role > 0.7 else ()))
    return regimes


def random_findings(rng, regimes, count, noise, names=NAMES):
    """Findings of every kind, each true of one random graph unless the noise turns it round."""
    graphs, order = graphs_over(names), list(combinations(rng.sample(names, len(names)), 2))
    odds = {"-->": 0.45, "<->": 0.15}
    truth = graphs.one([(a, marks, b) for a, b in order for marks in odds if rng.random() < odds[marks]])
    findings = {}
    for _ in range(count):
        regime = rng.choice(regimes)
        x, y, *others = rng.sample(regime.measured, len(regime.measured))
        x, y = sorted((x, y))
        kind = rng.choice(["adjacent"] * 6 + ["dependent", "non-collider"] * 2 + ["causes", "edge", "confounded"])
        if kind == "non-collider" and others:
            claim = Finding(kind, (x, others[0], y), regime.name)
        elif kind in ("causes", "edge", "confounded"):
            claim, regime = Finding(kind, tuple(rng.sample(names, 2))), PLAIN
        elif kind == "dependent":
            claim = Finding(kind, (x, y), regime.name, tuple(sorted(others[: rng.randint(0, 2)])))
        else:
            claim = Finding("adjacent", (x, y), regime.name)
        stated = claim if bool(graphs.where(claim, regime) & truth) != (rng.random() < noise) else claim.denied()
        findings[claim] = Finding(stated.kind, stated.variables, stated.study, stated.given, rng.randint(1, 120) / 4)
    return list(findings.values())


def as_evidence(findings, regimes, names=NAMES):
    separations = []
    for regime in regimes:
        strength = np.full((len(regime.measured),) * 2, np.nan)
        for finding in findings:
            if finding.kind == "separated" and finding.study == regime.name:
                a, b = map(regime.measured.index, finding.variables)
                strength[a, b] = strength[b, a] = finding.strength
        separations.append(Separations(regime.name, regime.measured, strength, *np.array([0, 0, 1])))
    return Evidence(names, regimes, [finding for finding in findings if finding.kind != "separated"], separations)


def random_case(seed, names=NAMES, count=24, noise=0.2):
    rng = random.Random(seed)
    regimes = random_regimes(rng, names)
    return random_findings(rng, regimes, count, noise, names), regimes


def solve(findings, regimes, names=NAMES):
    """The engine's record for these findings."""
    evidence = as_evidence(findings, regimes, names)
    record, engine = ranked.rank_findings("combine", evidence, Run())
    return conclusions.summarise(record, evidence, engine, Run())
