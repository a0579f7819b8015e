"""A design tried on the sampled graphs, and the race between several."""

from collections import Counter
from collections.abc import Sequence

from satcausal.core.run import Run
from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.questions.suggest.designs import Design, Findings
from satcausal.questions.suggest.supposing import Supposer
from satcausal.records.findings import Finding
from satcausal.records.suggestions import Outcome, Reading, Suggestion

MOST_READINGS = 6
HEAT = 6
"""The graphs on which every design is tried, before the weaker half is dropped."""


class Trial:
    """`seen` has the design's outcome in each graph tried so far, and `settles` what each outcome proves."""

    def __init__(self, supposer: Supposer, design: Design, claims: Sequence[Finding]) -> None:
        self.design, self._supposer, self._claims = design, supposer, claims
        self.seen: list[Findings] = []
        self.settles: dict[Findings, Findings] = {}
        self._example: dict[Findings, MixedGraph] = {}
        self._all_outcomes = False

    @property
    def counts(self) -> list[int]:
        return [len(self.settles[findings]) for findings in self.seen]

    def judge(self, findings: Findings, graph: MixedGraph) -> Findings:
        """What this outcome, which the graph gives, would settle."""
        if findings not in self.settles:
            self._example[findings] = graph
            self.settles[findings] = self._supposer.settled(self.design, findings, graph, self._claims)
        return self.settles[findings]

    def try_on(self, graph: MixedGraph) -> None:
        self.seen.append(self._supposer.outcome(graph, self.design))
        self.judge(self.seen[-1], graph)

    def look_for_other_outcomes(self, work: float) -> None:
        """Add those that the sample missed, if all of them can be found."""
        missed: list[tuple[Findings, MixedGraph]] = []
        for found in self._supposer.every_outcome(self.design, self._supposer.work + work):
            if found is None or len(missed) > 4 * len(self.seen):
                return
            missed.append(found)
        for findings, graph in missed:
            self.judge(findings, graph)
        self._all_outcomes = True

    def as_suggestion(self, work: float) -> Suggestion:
        times = Counter(self.seen)
        likeliest = sorted(self.settles, key=lambda findings: -times[findings])
        outcomes = tuple(Outcome(findings, self.settles[findings], times[findings]) for findings in likeliest)
        measure, intervene = map(self._supposer.names, self.design)
        return Suggestion(measure, intervene, outcomes, self._readings(outcomes, work), self._all_outcomes)

    def _readings(self, outcomes: Sequence[Outcome], work: float) -> tuple[Reading, ...]:
        """Short reasons for the claims that are settled most often, each followed by its other side."""
        supposer, limit = self._supposer, self._supposer.work + work
        often = Counter(claim for outcome in outcomes for claim in outcome.settles for _ in range(1 + outcome.graphs))
        both_ways = sorted(often, key=lambda claim: -(1 + often[claim]) * (1 + often[claim.denied()]))
        readings: dict[Findings, Reading] = {}
        for claim in (side for one in both_ways for side in (one, one.denied()) if side in often):
            if len(readings) == MOST_READINGS or supposer.work > limit or supposer.run.expired:
                break
            if any(claim in reading.then for reading in readings.values()):
                continue
            outcome = next(outcome for outcome in outcomes if claim in outcome.settles)
            graph = self._example[outcome.findings]
            if premise := supposer.premise(self.design, outcome.findings, graph, claim):
                also = supposer.settled(self.design, premise, graph, outcome.settles)
                earlier = readings[premise].then if premise in readings else ()
                readings[premise] = Reading(premise, tuple(dict.fromkeys((*earlier, claim, *also))))
        return tuple(readings.values())


def race(
    supposer: Supposer, trials: list[Trial], graphs: Sequence[MixedGraph], top: int, work: float, progress: Run
) -> list[Trial]:
    """The trials that lasted, the best first. All were judged on the same graphs: as many as the work allowed."""
    run, start = supposer.run, supposer.work
    for done, graph in enumerate(graphs):
        spent = supposer.work - start
        if spent > work or run.expired:
            break
        if done and (done % HEAT == 0 or spent > work / 2):
            trials = trials[: max(top, len(trials) // 2)]
        for trial in trials:
            # A large race ends with its work, long before the graphs run out.
            share = max(done / len(graphs), (supposer.work - start) / work)
            progress.report("Judging studies", min(99, int(100 * share)), 100)
            trial.try_on(graph)
            if run.expired:
                break
        if not done:  # even part of the first round is better than no answer, and the likeliest came first
            trials = [trial for trial in trials if trial.seen]
        elif run.expired:  # a round that was cut short would favour the trials that came first
            for trial in trials:
                del trial.seen[done:]
                trial.settles = {findings: trial.settles[findings] for findings in trial.seen}
        trials = sorted(trials, key=lambda trial: (-sum(trial.counts), trial.design.cost))
    return _without_wasteful(trials)


def pared_trial(
    supposer: Supposer, design: Design, graph: MixedGraph, claims: Sequence[Finding], limit: float
) -> Trial | None:
    """A small part of the design that settles something if the graph is the truth; None if not even the whole does."""

    def settling(design: Design) -> Trial | None:
        trial = Trial(supposer, design, claims)
        return trial if supposer.work <= limit and trial.judge(supposer.outcome(graph, design), graph) else None

    if not (best := settling(design)):
        return None
    for node in members(design.measured):
        measured, targets = (nodes & ~(1 << node) for nodes in best.design)
        if measured.bit_count() >= 2:
            best = settling(Design(measured, targets)) or best
    return best


def _without_wasteful(ranked: list[Trial]) -> list[Trial]:
    """A design is wasteful if a part of it does as well."""
    return [
        trial
        for place, trial in enumerate(ranked)
        if not any(better.design.is_part_of(trial.design) for better in ranked[:place])
    ]
