"""Shrinking a core to a minimal one (a MUS), where each finding has a witness: a graph that fits all the others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations, product

from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.records.findings import Finding
from satcausal.solver.engine import Engine
from satcausal.solver.judge import Judge
from satcausal.solver.proofs.prover import Core, Prover

PATIENCES = (6, 40, 300)
"""Most findings that can go do so quickly, so each gets a short try before any gets a long one."""
MOST_GUESSES = 6
"""Witnesses tried by analogy before the solver is asked."""
MOST_IN_PLAY = 12
"""Up to this many variables get an engine of their own."""
WORK_A_FINDING = 0.005
"""On checking it against a guess."""


@dataclass
class Shrinking:
    """No graph fits the `claims`, the `findings` and the separations of the closed edges at variables `closed_at`."""

    claims: Sequence[Finding]
    findings: list[Finding]
    closed_at: frozenset[str] = frozenset()
    witnesses: dict[Finding, MixedGraph] = field(default_factory=dict)

    @property
    def minimal(self) -> bool:
        return not self.closed_at and all(finding in self.witnesses for finding in self.findings)


def shrink(prover: Prover, state: Shrinking, run: Run) -> Shrinking:
    """Try to do without each finding, the weakest first. If the time runs out, the rest stay in."""
    judge = Judge(prover.kept.record)
    # Separations come last: one other finding that goes can take hundreds of them along.
    order = sorted(state.findings, key=lambda finding: (finding.kind == "separated", finding.strength))
    for patience, finding in product(PATIENCES, order):
        if run.expired:
            break
        if finding in state.witnesses or finding not in state.findings:
            continue
        others = [other for other in state.findings if other != finding]
        run.spend(WORK_A_FINDING * len(others))
        if guess := _witness_by_analogy(judge, state, finding, others):
            state.witnesses[finding] = guess
            continue
        if patience == PATIENCES[0] and (small := _small_witness(judge, prover, state, finding, run)):
            state.witnesses[finding] = small
            continue
        rest = prover.among(state.claims, others, run, patience)
        if rest.fits:
            judge.read_like(prover.engine)
            state.witnesses[finding] = _without_spare_edges(judge, prover, prover.engine, [*state.claims, *others])
        elif rest.fits is False and _is_shorter(prover, rest, state):
            state.findings, state.closed_at = list(rest.findings), rest.closed_at
    return state


def _is_shorter(prover: Prover, core: Core, state: Shrinking) -> bool:
    """One finding less is no gain if it takes all the separations of another variable."""
    return prover.length(core.findings, core.closed_at) < prover.length(state.findings, state.closed_at)


def _small_witness(judge: Judge, prover: Prover, state: Shrinking, finding: Finding, run: Run) -> MixedGraph | None:
    """Among all the edges of a large problem the engine gets lost, so it first looks at the variables in play alone."""
    record, others = prover.kept.record, [one for one in (*state.claims, *state.findings) if one != finding]
    counts = Counter(name for one in others if one.kind == "separated" for name in one.variables)
    names = {name for one in (finding, *others) if one.kind != "separated" or one is finding for name in one.variables}
    names |= {name for name, count in counts.items() if count > len(record.variables) / 2}
    if not prover.all_open or len(names) > min(MOST_IN_PLAY, len(record.variables) / 2):
        return None
    pairs = combinations(sorted(judge.node[name] for name in names), 2)
    edges = [(a, marks, b) for a, b in pairs for marks in ("-->", "<--", "<->")]
    engine = prover.kept.blank_engine(MixedGraph(len(record.variables), edges))
    engine.set_phases(())
    # A separation holds by itself if one of its ends has no edges.
    inside = [one for one in others if names.issuperset(one.variables)]
    if not engine.solve(map(engine.literal, inside), run, patience=PATIENCES[1]).fits:
        return None
    judge.read_like(engine)
    return _without_spare_edges(judge, prover, engine, inside)


def _without_spare_edges(judge: Judge, prover: Prover, engine: Engine, findings: Sequence[Finding]) -> MixedGraph:
    is_mag = prover.kept.record.graph == "mag-summary"  # a MAG less an edge may be no MAG
    return engine.graph.copy() if is_mag else judge.thinned(engine.graph, findings)


def _witness_by_analogy(
    judge: Judge, state: Shrinking, finding: Finding, others: Sequence[Finding]
) -> MixedGraph | None:
    """Most separations each close one detour, and the detour through one variable is like that through another."""
    if finding.kind != "separated":
        return None
    ends, guesses = set(finding.variables), 0
    for model, witness in reversed(state.witnesses.items()):
        if model.kind == "separated" and len(swapped := ends ^ set(model.variables)) == 2:
            a, b = (judge.node[name] for name in swapped)
            other = {a: b, b: a}
            edges = [(other.get(x, x), marks, other.get(y, y)) for x, marks, y in witness.edges()]
            guess = MixedGraph(witness.size, edges)
            touched = {judge.names[node] for x, _, y in edges for node in (x, y)}
            at_risk = (one for one in others if one.kind != "separated" or touched.issuperset(one.variables))
            if all(judge.holds(one, guess) for one in chain(state.claims, at_risk)):
                return guess
            if (guesses := guesses + 1) == MOST_GUESSES:
                break
    return None
