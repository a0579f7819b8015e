"""The line of reasoning behind a minimal set of findings. The solver checks each step."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import directed_path
from satcausal.records.explanation import Argument, Deduction
from satcausal.records.findings import Finding
from satcausal.solver.constraints import Connection
from satcausal.solver.judge import Judge
from satcausal.solver.proofs.mus import Shrinking, shrink
from satcausal.solver.proofs.prover import Prover

ENDINGS_TRIED = 3
MOST_PREMISES = 7
"""With more findings than this besides separations, the reasoning is too long to help."""


def argue(prover: Prover, state: Shrinking, run: Run) -> Argument | None:
    """Suppose the claim, deduce edges from the findings that need some, and end at a finding that they break."""
    (supposed,) = state.claims
    if not state.findings:
        return None
    needing = [finding for finding in state.findings if finding.meaning.affirms]
    if len(state.findings) == 1 and state.findings[0].kind == supposed.meaning.opposite:
        return Argument(supposed, state.findings[0])
    if len(needing) == 1 and not supposed.meaning.affirms:
        return Argument(supposed, needing[0])
    if not state.minimal or sum(finding.kind != "separated" for finding in state.findings) > MOST_PREMISES:
        return outline(supposed, state.findings)
    judge = Judge(prover.kept.record)
    paths = {finding: _offending_path(judge, finding, state.witnesses[finding]) for finding in state.findings}
    named = {name for finding in (supposed, *needing) for name in finding.variables}

    def suitability(finding: Finding) -> tuple[bool, bool, int]:
        on_path = {name for a, _, b in paths[finding] for name in (a, b)}
        return not finding.meaning.affirms, named.issuperset(on_path | {*finding.variables}), len(paths[finding])

    def ending_at(last: Finding) -> Argument:
        premises = [finding for finding in state.findings if finding != last]
        deductions = (_deduce(prover, supposed, finding, premises, run) for finding in needing if finding != last)
        distinct = {deduction.one_of: deduction for deduction in deductions if deduction}
        example = state.witnesses[last]
        if not any(regime.constant for regime in prover.kept.record.studies):  # the judge knows only one reading
            example = _thinned(judge, example, [supposed, *premises], paths[last])
        return Argument(
            supposed,
            last,
            tuple(distinct.values()),
            paths[last],
            tuple(example.named(judge.names)) if paths[last] else (),
        )

    endings = sorted(state.findings, key=suitability, reverse=True)[:ENDINGS_TRIED]
    return max(map(ending_at, endings), key=lambda argument: (bool(argument.path), len(argument.deductions)))


def outline(supposed: Finding, findings: Sequence[Finding]) -> Argument:
    """With no steps: the supposition and the other findings leave no way for the one nearest to it to hold."""

    def nearness(finding: Finding) -> tuple[int, bool, bool]:
        shared = len({*supposed.variables} & {*finding.variables})
        is_routine = finding.kind == "separated" and shared < 2
        return shared * (not is_routine), not is_routine, finding.meaning.affirms != supposed.meaning.affirms

    return Argument(supposed, max(findings, key=nearness))


def _thinned(
    judge: Judge, witness: MixedGraph, findings: Sequence[Finding], path: Sequence[tuple[str, str, str]]
) -> MixedGraph:
    """The witness, less the edges off the path that no finding needs. A collider on the path may need any of them."""
    has_collider = any(first[1][2] + second[1][0] == "><" for first, second in pairwise(path))
    return (
        witness.copy() if has_collider else judge.thinned(witness, findings, MixedGraph.from_named(path, judge.names))
    )


def _deduce(prover: Prover, supposed: Finding, finding: Finding, premises: list[Finding], run: Run) -> Deduction | None:
    for one_of in _consequences(finding):
        claims = [supposed, *(claim.denied() for claim in one_of)]
        core = prover.among(claims, premises, run)
        if core.fits is False and core.findings and not core.closed_at:
            needed = shrink(prover, Shrinking(claims, list(core.findings)), run)
            because = core.findings if needed.closed_at else tuple(needed.findings)
            return Deduction(one_of, because, bool(prover.among(claims[1:], because, run).fits))
    return None


def _consequences(finding: Finding) -> Iterator[tuple[Finding, ...]]:
    """What the finding might come to, the most definite first."""
    if finding.kind in ("adjacent", "dependent"):
        x, y = finding.variables
        yield from ((claim,) for claim in (Finding("edge", (x, y)), Finding("edge", (y, x)), Finding("joined", (x, y))))
    elif finding.kind == "non-collider":
        x, z, y = finding.variables
        yield from ((Finding("edge", (z, end)),) for end in (x, y))
        yield Finding("edge", (z, x)), Finding("edge", (z, y))
        yield from ((Finding("causes", (z, end)),) for end in (x, y))
    elif finding.kind == "causes":
        yield tuple(Finding("edge", (finding.variables[0], effect)) for effect in finding.variables[1:])


def _offending_path(judge: Judge, finding: Finding, witness: MixedGraph) -> tuple[tuple[str, str, str], ...]:
    constraint = judge.constraint(finding)
    if constraint is None or constraint.wanted or constraint.holds(witness):
        return ()
    if isinstance(constraint, Connection):
        steps = constraint.walks(witness).shortest(constraint.y)
    else:
        nodes = directed_path(witness, constraint.x, constraint.goal, constraint.setting.cut)
        steps = [(a, "-->", b) for a, b in pairwise(nodes)]
    return tuple((judge.names[a], marks, judge.names[b]) for a, marks, b in steps)
