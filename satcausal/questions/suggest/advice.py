"""From a result to advice on the next study."""

from collections.abc import Mapping, Sequence

from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import ancestors, descendants
from satcausal.questions.explain.ranked import RankedQueries
from satcausal.questions.suggest.designs import Allowed, Design
from satcausal.questions.suggest.sampling import sample_graphs
from satcausal.questions.suggest.screening import Screen
from satcausal.questions.suggest.supposing import Supposer, claim_statuses, find_twins, outcomes_that_may_settle
from satcausal.questions.suggest.trials import Trial, pared_trial, race
from satcausal.records.findings import Finding
from satcausal.records.record import Record
from satcausal.records.suggestions import Advice, Verdict

GRAPHS = 24
SHORTLIST = 12
FEW_DESIGNS = 60
"""If no more than this many are allowed, the solver judges them all."""
MOST_COVERING = 400
RACE_WORK, READING_WORK, PROOF_WORK = 7000, 1500, 2500


def advise(record: Record, allowed: Allowed, question: Finding | None, top: int, seed: int, run: Run) -> Advice:
    """Rank the allowed studies by the open claims that they would settle, or by whether they answer the question."""
    statuses = claim_statuses(record)
    open_claims = [claim for claim, status in statuses.items() if status == "possible"]
    advice = Advice("not-found", question=question, open_claims=1 if question else len(open_claims))
    status = _status_of(question, record, statuses, run) if question else "possible" if open_claims else None
    if undecided := status == "undecided" or (not question and "undecided" in statuses.values()):
        advice.notes.append(
            "Undecided claims are left out, as the evidence in hand may settle them. Give integrate more time."
        )
    if status != "possible":
        if not undecided:
            advice.verdict = "nothing-open"
            advice.question = question.denied() if question and status == "absent" else question
        advice.open_claims, advice.complete = 0, not run.expired
        return advice

    sampling, screening = run.share(0.25), run.share(0.4)
    graphs = sample_graphs(record, GRAPHS, question, seed, sampling)
    supposer = Supposer(record, racing := run.share(0.7, quiet=True))
    designs = allowed.every_design(FEW_DESIGNS) or _shortlist(
        supposer, graphs, open_claims, question, allowed, max(SHORTLIST, top), screening
    )
    cut_short = (sampling.expired and len(graphs) < GRAPHS) or screening.expired
    claims = [question] if question else open_claims
    ranked = race(supposer, [Trial(supposer, design, claims) for design in designs], graphs, top, RACE_WORK, run)
    cut_short |= racing.expired
    supposer.run = run.share(1, quiet=True)
    best = [trial for trial in ranked[:top] if any(trial.counts)]
    covering = allowed.covering(MOST_COVERING)
    if covering and not best:
        best, advice.verdict = _long_shot(supposer, covering, claims, graphs, allowed.panel_size, run)
    for trial in best:
        advice.verdict = "ranked"
        trial.look_for_other_outcomes(READING_WORK / len(best) / 4)
        advice.suggestions.append(trial.as_suggestion(READING_WORK / len(best)))
    if question and covering and not any(suggestion.sure for suggestion in advice.suggestions):
        answered = {place for trial in ranked for place, count in enumerate(trial.counts) if count}
        hard = [graph for place, graph in enumerate(graphs) if place not in answered]
        advice.twins = find_twins(supposer, covering, hard, question, PROOF_WORK)
    advice.complete = not (cut_short or run.expired)
    return advice


def _long_shot(
    supposer: Supposer,
    designs: Sequence[Design],
    claims: Sequence[Finding],
    graphs: Sequence[MixedGraph],
    panel_size: int,
    run: Run,
) -> tuple[list[Trial], Verdict]:
    """A study that settles something in an outcome that the sample missed, or else a proof that there is none."""
    limit = supposer.work + PROOF_WORK
    verdict: Verdict = "impossible"
    for doubt in outcomes_that_may_settle(supposer, designs, claims, limit):
        verdict = "not-found"
        trial = pared_trial(supposer, *doubt, claims, limit) if doubt else None
        if trial and trial.design.measured.bit_count() <= panel_size:
            race(supposer, [trial], graphs, 1, PROOF_WORK, run)
            return ([trial], "ranked") if trial.seen and any(trial.settles.values()) else ([], verdict)
    return [], verdict


def _status_of(question: Finding, record: Record, statuses: Mapping[Finding, str], run: Run) -> str:
    if question.kind == "causes":
        return RankedQueries(record).causes(question.variables[0], question.variables[1], run)
    turned = question if question.kind == "edge" else Finding(question.kind, question.variables[::-1])
    return statuses.get(question, statuses.get(turned, "absent"))


def _shortlist(
    supposer: Supposer,
    graphs: Sequence[MixedGraph],
    claims: Sequence[Finding],
    question: Finding | None,
    allowed: Allowed,
    count: int,
    run: Run,
) -> list[Design]:
    node, graphs = supposer.judge.node, [supposer.without_contexts(graph) for graph in graphs]
    possible = MixedGraph(len(node))
    for edge in supposer.record.edges:
        for marks, status in (("-->", edge.a_to_b), ("<--", edge.b_to_a), ("<->", edge.confounded)):
            if status != "absent":
                possible.add(node[edge.a], marks, node[edge.b])
    if question is None:
        return Screen(graphs, claims, node, possible, allowed).best(count, run)

    a, b = (node[name] for name in question.variables)
    ends = near = 1 << a | 1 << b
    if question.kind == "causes":
        for graph in graphs:
            near |= descendants(graph, 1 << a) & ancestors(graph, 1 << b)
    bearing = [claim for claim in claims if not bitset(map(node.__getitem__, claim.variables)) & ~near]
    screen, start = Screen(graphs, bearing, node, possible, allowed), ends & allowed.measurable
    designs = screen.best(count, run, start)
    # A question often needs few variables, so small panels are tried too, with either end as the target.
    own = [1 << end for end in members(ends & allowed.manipulable) if allowed.max_targets]
    for targets in dict.fromkeys([*own, 0, *(design.targets for design in designs[:4])]):
        for size in sorted({min(size, allowed.panel_size) for size in (2, 3, 4, 6, allowed.panel_size)}):
            designs += (design for design, _ in screen.grown(targets, start, size))
    return list(dict.fromkeys(designs))
