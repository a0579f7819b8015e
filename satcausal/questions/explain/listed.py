"""Questions about a result of ION, IOD or SLPR."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations, islice

from satcausal.core.errors import InputError
from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, closure
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.integrators.listing.conditions import Evidence
from satcausal.integrators.listing.equivalent_mags import confined_to, mags_of, possible_effects
from satcausal.integrators.listing.hitting_sets import ion_search
from satcausal.integrators.listing.limits import OutOfTime, bounded, check_clock, check_size
from satcausal.integrators.listing.listing import edge_namer, status
from satcausal.integrators.listing.marginals import all_findings, numbered
from satcausal.integrators.listing.partial_mag import Draft
from satcausal.integrators.slpr import Deductions
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Record, Status

EXPLAIN_SECONDS = 20
TRIAL_SECONDS = 0.5
"""What is spent on showing that one finding is not needed. Fewer findings leave far more graphs to rule out."""


class NativeQueries:
    def __init__(self, record: Record) -> None:
        self._answers = _RuleQueries(record) if record.capabilities.basis == "rules" else _ListQueries(record)

    def causes(self, a: str, b: str, run: Run) -> Status:
        return self._answers.status(Finding("causes", (a, b)), bounded(run))

    def graphs(self, limit: int, run: Run) -> Iterator[NamedEdges]:
        """The fitting MAGs; for SLPR, the fitting DAGs."""
        try:
            yield from islice(self._answers.graphs(bounded(run)), limit)
        except OutOfTime:
            if not run.expired:  # the caller set no limit, and would take a short list for the whole
                raise InputError("The search for graphs takes too long. Ask for fewer, or give a time_limit.") from None

    def explain(self, claim: Finding, run: Run) -> Reason:
        return self._answers.explain(claim, bounded(run, EXPLAIN_SECONDS))


class _ListQueries:
    """Answers from the listed PAGs."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._named = edge_namer(record.variables)

    def status(self, claim: Finding, run: Run) -> Status:
        return self._examples(claim, run)[0]

    def graphs(self, run: Run) -> Iterator[NamedEdges]:
        if not (self._record.pag_list and self._record.pag_list.list_complete):
            yield from _searched_graphs(self._record, (), run)
            return
        start = self._start()
        for pag in self._pags():
            yield from map(self._named, mags_of(confined_to(start, pag), run))

    def explain(self, claim: Finding, run: Run) -> Reason:
        answer, with_it, without_it = self._examples(claim, run)
        if answer == "possible":
            steps = ("One fitting MAG has it and another does not.",)
            return Reason(claim, answer, steps=steps, with_it=with_it, without_it=without_it)
        if answer == "undecided":
            why = "Time ran out before every graph was looked at." if self._record.complete else _why_open(self._record)
            return Reason(claim, answer, steps=(why,))
        findings, minimal = self._forcing(claim.denied() if answer == "present" else claim, run)
        step = f"It holds in {'every' if answer == 'present' else 'no'} MAG that fits these findings."
        return Reason(claim, answer, tuple(findings), minimal, (step,))

    def _pags(self) -> Iterator[MixedGraph]:
        return (numbered(edges, self._record.variables) for edges in self._record.graphs)

    def _start(self, *claims: Finding) -> Draft:
        return Evidence(self._record.variables, self._record.studies, (*all_findings(self._record), *claims)).start

    def _examples(self, claim: Finding, run: Run) -> tuple[Status, NamedEdges | None, NamedEdges | None]:
        try:
            with_it, without_it = self._example(claim, run), self._example(claim.denied(), run)
        except OutOfTime:
            return "undecided", None, None
        return status(with_it is not None, without_it is not None, self._record.complete), with_it, without_it

    def _example(self, claim: Finding, run: Run) -> NamedEdges | None:
        start = self._start(claim)
        if not start.settle():
            return None
        for pag in self._pags():
            check_clock(run)
            if _may_hold(start, pag) and (mag := next(mags_of(confined_to(start, pag), run), None)):
                return self._named(mag)
        return None

    def _forcing(self, impossible: Finding, run: Run) -> tuple[list[Finding], bool]:
        """Findings that no graph fits together with the claim, and whether each is known to be needed."""
        record, ends = self._record, set(impossible.variables)
        # Those far from the claim are tried first, and in runs, so that the near ones remain.
        untried = sorted(all_findings(record), key=lambda finding: len(ends.intersection(finding.variables)))
        needed: list[Finding] = []
        minimal, length = True, len(untried)
        while untried and not run.expired:
            length = min(length, len(untried))
            evidence = Evidence(record.variables, record.studies, (*needed, *untried[length:], impossible))
            fits = None
            with suppress(OutOfTime):
                fits = next(ion_search(evidence, Run(max(1e-9, min(TRIAL_SECONDS, run.remaining)))), None) is not None
            if fits is False:
                untried, length = untried[length:], 2 * length
            elif length > 1:
                length //= 2
            else:
                needed.append(untried.pop(0))
                minimal &= fits is True
        return needed + untried, minimal and not untried


def _searched_graphs(record: Record, assumed: Sequence[Finding], run: Run) -> Iterator[NamedEdges]:
    evidence = Evidence(record.variables, record.studies, (*all_findings(record), *assumed))
    for fit in ion_search(evidence, run):
        yield from map(edge_namer(record.variables), mags_of(confined_to(evidence.start, fit.pag), run))


def _may_hold(start: Draft, pag: MixedGraph) -> bool:
    """A quick look at whether the PAG leaves room for the draft's adjacencies and ancestry."""
    return not any(
        start.joined[a] & ~bitset(pag.neighbours(a))
        or start.effects[a] & ~within_reach
        or start.barred[a] & closure(pag.children, pag.children[a])
        for a, within_reach in enumerate(possible_effects(pag))
    )


def _why_open(record: Record) -> str:
    if record.pag_list and record.pag_list.list_complete:
        return "No graph fits the studies. The method 'combine' drops the weakest findings and says why."
    return "The list of graphs was cut short, and those on it all agree on this."


class _RuleQueries:
    """Answers from SLPR's rules, which are run again on the record's findings."""

    def __init__(self, record: Record) -> None:
        self._record = record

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

    def graphs(self, run: Run) -> Iterator[NamedEdges]:
        """The rules give no graphs, so these come from ION's search with hidden common causes forbidden."""
        check_size("graphs", len(self._record.variables))
        unconfounded = [Finding("not-confounded", pair) for pair in combinations(self._record.variables, 2)]
        return _searched_graphs(self._record, unconfounded, run)

    def explain(self, claim: Finding, run: Run) -> Reason:
        answer = self.status(claim, run)
        a, b = claim.variables
        if claim.kind == "confounded":
            return Reason(claim, answer, steps=("SLPR assumes that there are no hidden common causes.",))
        if answer not in ("present", "absent"):
            return Reason(claim, answer, steps=("SLPR's rules neither prove it nor rule it out.",))
        if claim.kind == "causes":
            grounds = [self._about_ancestry(a, b)]
        elif answer == "absent":
            grounds = [self._against(a, b), *([self._against(b, a)] if claim.kind == "joined" else [])]
        else:
            finding = self._deduced.needed_by[self._deduced.node[a], self._deduced.node[b]]
            step = "No other path that is left explains the dependence." if finding.study else "The edge is required."
            grounds = [(step, [finding]), *([self._against(b, a)] if claim.kind == "edge" else [])]
        findings = dict.fromkeys(finding for _, findings in grounds for finding in findings)
        return Reason(claim, answer, tuple(findings), False, tuple(dict.fromkeys(step for step, _ in grounds)))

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
