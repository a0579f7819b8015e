"""Questions about a result of ION, IOD or SLPR."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, closure
from satcausal.graphs.equivalent_mags import confined_to, mags_of, possible_effects
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.partial_mag import PartialMag, Stopped, take_step
from satcausal.integrators.listing.conditions import Conditions
from satcausal.integrators.listing.hitting_sets import ion_search
from satcausal.integrators.listing.limits import check_size
from satcausal.integrators.listing.listing import edge_namer
from satcausal.integrators.slpr import Deductions
from satcausal.questions.explain.queries import Examples, Queries, refuting
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Record, Status, all_findings, status_seen
from satcausal.solver.assumptions import minimal_core


class _SearchQueries(Queries):
    def bounded(self, run: Run, *, listing: bool = False) -> Run:
        return run.bounded(effort.LISTING)

    def _searched_graphs(self, assumed: Sequence[Finding], run: Run) -> Iterator[NamedEdges]:
        record = self._record
        evidence = Conditions(record.variables, record.studies, (*all_findings(record), *assumed))
        with suppress(Stopped):
            for fit in ion_search(evidence, run):
                yield from map(edge_namer(record.variables), mags_of(confined_to(evidence.start, fit.pag), run))


class ListQueries(_SearchQueries):
    """Answers from the listed PAGs. Their members are MAGs."""

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self._named = edge_namer(record.variables)
        self._is_whole = record.pag_list is not None and record.pag_list.list_complete
        self._found: dict[Finding, NamedEdges | None] = {}

    def members(self, limit: int, run: Run) -> Iterator[NamedEdges]:
        if not self._is_whole:
            yield from self._searched_graphs((), run)
            return
        start = self._start()
        with suppress(Stopped):
            for pag in self._pags():
                yield from map(self._named, mags_of(confined_to(start, pag), run))

    def status(self, claim: Finding, run: Run) -> Status:
        try:
            with_it, without_it = self.examples(claim, run)
        except Stopped:
            return "undecided"
        return status_seen(with_it is not None, without_it is not None, self._record.complete)

    def examples(self, claim: Finding, run: Run) -> Examples:
        for wanted in (claim, claim.denied()):
            if wanted not in self._found:
                self._found[wanted] = self._example(wanted, run)
        return self._found[claim], self._found[claim.denied()]

    def reason(self, claim: Finding, status: Status, run: Run) -> Reason:
        if status == "possible":
            return Reason(claim, status, steps=("One fitting MAG has it and another does not.",))
        if status == "undecided":
            return Reason(claim, status, steps=(self._why_open(run),))
        findings, minimal = self._forcing(refuting(claim, status), run.bounded(effort.EXPLAINING_A_LIST))
        step = f"It holds in {'every' if status == 'present' else 'no'} MAG that fits these findings."
        return Reason(claim, status, tuple(findings), minimal, (step,))

    def _why_open(self, run: Run) -> str:
        if self._record.complete:
            return f"Not every graph was looked at. {run.remedy}"
        if self._is_whole:
            return "No graph fits the studies. The method 'combine' drops the weakest findings and says why."
        return "The list of graphs was cut short, and those on it all agree on this."

    def _pags(self) -> Iterator[MixedGraph]:
        return (MixedGraph.from_named(edges, self._record.variables) for edges in self._record.graphs)

    def _start(self, *claims: Finding) -> PartialMag:
        return Conditions(self._record.variables, self._record.studies, (*all_findings(self._record), *claims)).start

    def _example(self, claim: Finding, run: Run) -> NamedEdges | None:
        start = self._start(claim)
        if not start.settle():
            return None
        for pag in self._pags():
            take_step(run, pag.size)
            if _may_hold(start, pag) and (mag := next(mags_of(confined_to(start, pag), run), None)):
                return self._named(mag)
        return None

    def _forcing(self, impossible: Finding, run: Run) -> tuple[list[Finding], bool]:
        """Findings that no graph fits together with the claim, and whether each is known to be needed."""
        record, ends = self._record, set(impossible.variables)
        # Those far from the claim are tried first, and in runs, so that the near ones remain.
        untried = sorted(all_findings(record), key=lambda finding: len(ends.intersection(finding.variables)))

        def fits(some: list[Finding]) -> tuple[bool | None, list[Finding]]:
            evidence = Conditions(record.variables, record.studies, (*some, impossible))
            try:
                return next(ion_search(evidence, run.capped(effort.DOING_WITHOUT_A_FINDING)), None) is not None, some
            except Stopped:
                return None, some

        return minimal_core(fits, reversed(untried), lambda: run.expired, leap=True)


def _may_hold(start: PartialMag, pag: MixedGraph) -> bool:
    """A quick look at whether the PAG leaves room for the draft's adjacencies and ancestry."""
    return not any(
        start.joined[a] & ~bitset(pag.neighbours(a))
        or start.effects[a] & ~within_reach
        or start.barred[a] & closure(pag.children, pag.children[a])
        for a, within_reach in enumerate(possible_effects(pag))
    )


class RuleQueries(_SearchQueries):
    """Answers from SLPR's rules, which are run again on the record's findings."""

    @cached_property
    def _deduced(self) -> Deductions:
        return Deductions(self._record.variables, self._record.studies, list(all_findings(self._record)), Run())

    def status(self, claim: Finding, run: Run) -> Status:
        a, b = (self._deduced.node[name] for name in claim.variables)
        joined, edge, _, confounded = self._deduced.statuses(a, b)
        answer = {"joined": joined, "edge": edge, "confounded": confounded}.get(claim.kind) or self._deduced.causes(
            a, b
        )
        return "undecided" if answer == "possible" and not self._record.complete else answer

    def members(self, limit: int, run: Run) -> Iterator[NamedEdges]:
        """The rules give no graphs, so these come from ION's search with hidden common causes forbidden."""
        check_size("graphs", len(self._record.variables))
        unconfounded = [Finding("not-confounded", pair) for pair in combinations(self._record.variables, 2)]
        return self._searched_graphs(unconfounded, run)

    def examples(self, claim: Finding, run: Run) -> Examples:
        return None, None  # "possible" only means that no rule applies

    def reason(self, claim: Finding, status: Status, run: Run) -> Reason:
        a, b = claim.variables
        if claim.kind == "confounded":
            return Reason(claim, status, steps=("SLPR assumes that there are no hidden common causes.",))
        if status not in ("present", "absent"):
            return Reason(claim, status, steps=("SLPR's rules neither prove it nor rule it out.",))
        if claim.kind == "causes":
            grounds = [self._about_ancestry(a, b)]
        elif status == "absent":
            grounds = [self._against(a, b), *([self._against(b, a)] if claim.kind == "joined" else [])]
        else:
            finding = self._deduced.needed_by[self._deduced.node[a], self._deduced.node[b]]
            step = "No other path that is left explains the dependence." if finding.study else "The edge is required."
            grounds = [(step, [finding]), *([self._against(b, a)] if claim.kind == "edge" else [])]
        findings = dict.fromkeys(finding for _, findings in grounds for finding in findings)
        return Reason(claim, status, tuple(findings), False, tuple(dict.fromkeys(step for step, _ in grounds)))

    def _against(self, a: str, b: str) -> tuple[str, Sequence[Finding]]:
        """Why a is no direct cause of b."""
        for finding in self._record.findings:
            if (finding.kind, finding.variables) in (("no-edge", (a, b)), ("not-joined", (min(a, b), max(a, b)))):
                return f"The knowledge rules out an edge from {a} to {b}.", [finding]
        if separated := next(filter(None, (study.find(a, b) for study in self._record.separations)), None):
            return "A pair that some set separates has no edge.", [separated]
        if undone := self._deduced.opens.get((self._deduced.node[a], self._deduced.node[b])):
            x, y = undone.variables
            return f"With the known ancestry, an edge from {a} to {b} would connect {x} and {y}.", [undone]
        return f"{a} is no ancestor of {b}, and so no direct cause of it.", self._about_ancestry(a, b)[1]

    def _about_ancestry(self, a: str, b: str) -> tuple[str, Sequence[Finding]]:
        stated = [
            Finding(finding.kind, (first, second), finding.study, strength=finding.strength, source=finding.source)
            for finding in self._record.findings
            for first, second, kinds in ((a, b, ("causes", "edge", "does-not-cause")), (b, a, ("causes", "edge")))
            if finding.kind in kinds and finding.variables[0] == first and second in finding.variables[1:]
        ]
        return "It follows from the ancestry in the studies' PAGs, the knowledge, and the edges that are left.", stated
