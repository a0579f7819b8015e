"""The solver's answers to "suppose that this study had come out like that"."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.questions.suggest.designs import Design, Findings, outcome_of
from satcausal.records.findings import Finding
from satcausal.records.record import FIELDS, NamedEdges, Record, Regime, claims_about
from satcausal.records.separations import Separations
from satcausal.solver.assumptions import backbone, minimal_core
from satcausal.solver.engine import Answer, Engine
from satcausal.solver.judge import Judge
from satcausal.solver.kept import Kept

WORK_AN_OUTCOME, WORK_AN_ENGINE = 0.05, 0.5
WORK_A_FINDING, WORK_A_CHECK, WORK_A_LITERAL = 1 / 200, 1 / 500, 1 / 50
"""Measured rates, for what is done outside the solver's queries."""
WORK_ALLOWED_A_CLAIM = 0.5


def claim_statuses(record: Record) -> dict[Finding, str]:
    """The four claims about each pair that the result lists."""
    return {
        claim: getattr(edge, field)
        for edge in record.edges
        for field, claim in zip(FIELDS, claims_about(edge.a, edge.b), strict=True)
    }


class Supposer:
    """A claim counts as settled only if the solver refutes its denial, so giving up can only understate a study."""

    def __init__(self, record: Record, run: Run) -> None:
        self.record = record = record.with_contexts()
        self.run, self.judge = run, Judge(record)
        self.contexts = bitset(self.judge.node[context.name] for context in record.contexts)  # fixed in a new study
        self._added = bitset(self.judge.node[name] for name in record.added_nodes)
        proved = (
            claim if status == "present" else claim.denied()
            for claim, status in claim_statuses(record).items()
            if status in ("present", "absent")
        )
        self._known = [*record.findings, *proved]  # what the summary proved spares proving it again
        self._prefix = "+" * (1 + max((len(study.name) for study in record.studies), default=0))  # no study's name

    @property
    def work(self) -> float:
        return self.run.spent

    def outcome(self, graph: MixedGraph, design: Design) -> Findings:
        findings = outcome_of(graph, design, self.record.variables, self.contexts)
        self.run.spend(WORK_AN_OUTCOME + WORK_A_FINDING * len(findings))
        return findings

    def named(self, graph: MixedGraph) -> NamedEdges:
        return self.without_contexts(graph).named(self.record.variables)

    def without_contexts(self, graph: MixedGraph) -> MixedGraph:
        return MixedGraph(graph.size, ((a, m, b) for a, m, b in graph.edges() if not self._added & (1 << a | 1 << b)))

    def names(self, nodes: int) -> tuple[str, ...]:
        return tuple(self.record.variables[node] for node in members(nodes))

    def settled(self, design: Design, findings: Findings, graph: MixedGraph, claims: Iterable[Finding]) -> Findings:
        """Of the claims, those that the findings settle, each as it stands in `graph`, which must fit the findings."""
        standing = [claim if self.judge.holds(claim, graph) else claim.denied() for claim in claims]
        measured = set(self.names(design.measured))
        # The likeliest come first, in case the work runs out. Absences shorten the proofs that other edges are needed.
        waiting = sorted(standing, key=lambda one: (len(set(one.variables) - measured), one.meaning.affirms))
        limit = self.work + self.run.allows(effort.SUPPOSING) + WORK_ALLOWED_A_CLAIM * len(waiting)
        allowance = effort.SUPPOSING_ONE_OF_MANY if len(waiting) > 1 else effort.SUPPOSING
        proved = [claim for claim in waiting if self._is_the_contrast(design, findings, claim)]
        waiting = [claim for claim in waiting if claim not in proved]
        engine: Engine | None = None

        def can_fail(claim: Finding) -> bool | None:
            nonlocal engine
            engine = engine or self._engine({design: findings}, graph, proved)
            if (fits := self._solve(engine, [claim.denied()], allowance).fits) is False:
                proved.append(claim)
                engine.commit([engine.literal(claim)])
            elif fits is None:
                engine = None  # the clauses of a hard query would slow down all that follow
            return fits

        def failing(others: list[Finding]) -> list[Finding]:
            assert engine
            self.run.spend(WORK_A_CHECK * len(others))
            return [other for other in others if not self.judge.holds(other, engine.graph)]

        backbone(can_fail, failing, waiting, lambda: self.work >= limit or self.run.expired)
        return tuple(sorted(proved, key=standing.index))

    def _is_the_contrast(self, design: Design, findings: Findings, claim: Finding) -> bool:
        """A randomised variable depends on just what it causes. In a dense graph the solver is slow to see that."""
        return (
            claim.meaning.about == "ancestry"
            and bool(findings)
            and self.names(design.targets) == claim.variables[:1]
            and set(self.names(design.measured)) == set(claim.variables)
        )

    def rival(self, outcomes: Mapping[Design, Findings], graph: MixedGraph, claim: Finding) -> Engine | None:
        """An engine whose graph has the claim and gives these outcomes, as `graph` does, if one is found."""
        engine = self._engine(outcomes, graph)
        return engine if self._solve(engine, [claim]).fits else None

    def premise(self, design: Design, findings: Findings, graph: MixedGraph, claim: Finding) -> Findings:
        """A few of the findings that suffice for the claim; none if the solver gives up."""
        if self._is_the_contrast(design, findings, claim):
            return findings
        engine, limit = (
            self._engine({design: ()}, graph, [claim.denied()]),
            self.work + self.run.allows(effort.SUPPOSING),
        )

        place = {finding: number for number, finding in enumerate(findings)}

        def fits(some: Sequence[Finding]) -> tuple[bool | None, list[Finding]]:
            if not some:  # the claim is open without the study
                return True, []
            answer = self._solve(engine, map(self._in_study, sorted(some, key=place.__getitem__)))
            blamed = {engine.findings[literal] for literal in answer.core} if answer.fits is False else set()
            return answer.fits, [finding for finding in some if self._in_study(finding) in blamed]

        needed, _ = minimal_core(fits, fits(findings)[1], lambda: self.work >= limit)
        return tuple(sorted(needed, key=place.__getitem__))

    def every_outcome(self, design: Design, limit: float) -> Iterator[tuple[Findings, MixedGraph] | None]:
        """Each possible outcome once, with a graph that gives it. A last None says that the solver gave up, or that
        `work` reached the limit, so there may be more."""
        engine = self._engine({design: ()})
        # Each branch agrees with an outcome already found up to one finding, and denies that one.
        branches: list[tuple[Findings, int | None]] = [((), None)]
        while branches:
            agreed, place = branches.pop()
            assumed = () if place is None else (*agreed[:place], agreed[place].denied())
            fits = self._solve(engine, map(self._in_study, assumed)).fits
            if fits is None or self.work > limit:
                yield None
                return
            if fits:
                findings = self.outcome(engine.graph, design)
                yield findings, engine.graph.copy()
                ordered = tuple(dict.fromkeys((*assumed, *findings)))
                branches += [(ordered, place) for place in range(len(assumed), len(ordered))]

    def _solve(self, engine: Engine, assumed: Iterable[Finding], budget: effort.Budget = effort.SUPPOSING) -> Answer:
        before, literals = engine.work, list(map(engine.literal, assumed))
        self.run.spend(engine.work - before + WORK_A_FINDING * len(literals))
        return engine.solve(literals, self.run.capped(budget))

    def _in_study(self, finding: Finding, number: int = 0) -> Finding:
        return Finding(finding.kind, finding.variables, f"{self._prefix}{number}")

    def _engine(
        self, outcomes: Mapping[Design, Sequence[Finding]], near: MixedGraph | None = None, also: Sequence[Finding] = ()
    ) -> Engine:
        studies, findings = list(self.record.studies), [*self._known, *also]
        separations, still_open = list(self.record.separations), set()
        for number, (design, outcome) in enumerate(outcomes.items()):
            measured, targets, fixed = map(self.names, (*design, self.contexts))
            studies.append(Regime(name := f"{self._prefix}{number}", measured, targets, fixed))
            findings += (self._in_study(finding, number) for finding in outcome if finding.kind != "separated")
            if outcome:
                apart = (finding.variables for finding in outcome if finding.kind == "separated")
                separations.append(Separations.certain(name, measured, apart))
            else:
                still_open.add(name)
        kept = Kept(replace(self.record, studies=studies, findings=findings, separations=separations))
        engine = kept.engine()
        # Otherwise a separation that is only supposed would be taken up for good, as the kept ones are.
        engine.commit([], lambda finding: kept.has(finding) and finding.study not in still_open)
        if near is not None:
            engine.set_phases(near.named(engine.variables))
        self.run.spend(WORK_AN_ENGINE + WORK_A_LITERAL * len(engine.findings))
        return engine


def outcomes_that_may_settle(
    supposer: Supposer, designs: Sequence[Design], claims: Sequence[Finding], limit: float
) -> Iterator[tuple[Design, MixedGraph] | None]:
    """The outcomes, each given by a graph, that are not shown to leave graphs on both sides of every claim.

    None stands for outcomes that were not tried. So if nothing is yielded, no design can settle anything.
    """
    for design in designs:
        for found in supposer.every_outcome(design, limit):
            if found is None:
                yield None
                return
            findings, graph = found
            other_ways = (claim.denied() if supposer.judge.holds(claim, graph) else claim for claim in claims)
            if not all(supposer.work <= limit and supposer.rival({design: findings}, graph, one) for one in other_ways):
                yield design, graph


def find_twins(
    supposer: Supposer, designs: Sequence[Design], graphs: Sequence[MixedGraph], question: Finding, work: float
) -> tuple[NamedEdges, NamedEdges] | None:
    """A graph that answers yes and one that answers no, which none of the designs tells apart."""
    limit, judge = supposer.work + work, supposer.judge
    for graph in graphs:
        yes = judge.holds(question, graph)
        other_way = question.denied() if yes else question
        outcomes = {design: supposer.outcome(graph, design) for design in designs}
        imposed: dict[Design, Findings] = {}  # only the designs that told an earlier rival apart
        while supposer.work < limit and (engine := supposer.rival(imposed, graph, other_way)):
            telling = next((one for one in designs if supposer.outcome(engine.graph, one) != outcomes[one]), None)
            if telling is None:
                own, rival = supposer.named(graph), supposer.named(engine.graph)
                return (own, rival) if yes else (rival, own)
            imposed[telling] = outcomes[telling]
        if supposer.work >= limit:
            break
    return None
