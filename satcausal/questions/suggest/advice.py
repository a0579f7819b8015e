"""From a result to advice on the next study."""

from collections.abc import Sequence
from typing import cast

from satcausal import __version__
from satcausal.core import effort
from satcausal.core.errors import InputError, unknown
from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import ancestors, descendants
from satcausal.questions.explain.ranked import RankedQueries
from satcausal.questions.suggest.designs import Allowed, Design
from satcausal.questions.suggest.doubts import by_findings_alone, reopened
from satcausal.questions.suggest.sampling import sample_graphs
from satcausal.questions.suggest.screening import Screen
from satcausal.questions.suggest.supposing import Supposer, claim_statuses, find_twins, outcomes_that_may_settle
from satcausal.questions.suggest.trials import Trial, pared_trial, race
from satcausal.records.findings import CLAIM_KINDS, Finding, Kind
from satcausal.records.record import FIELDS, Record, claims_about
from satcausal.records.suggestions import Advice, Verdict

GRAPHS = 24
SHORTLIST = 12
FEW_DESIGNS = 60
"""If no more than this many are allowed, the solver judges them all."""
MOST_COVERING = 400
SETTLED = ("present", "absent")
DOUBTING, SAMPLING, SCREENING, RACING = 0.3, 0.25, 0.4, 0.7
"""Each stage ends by this share of what was left."""
OTHER_OUTCOMES = 0.25
"""The share of a suggestion's budget for outcomes that the sample missed."""
MAX_VARIABLES = 300


def check_usable(record: Record) -> None:
    if record.capabilities.basis != "ranked-findings":
        raise InputError(
            f"suggest cannot weigh a new study against a result of {record.method!r}. "
            "Run integrate on the same data with its default method, 'combine'; one table is enough."
        )
    if record.is_refuted:
        raise InputError("No graph fits this result of csat. Run integrate with the method 'combine'.")
    if not record.has_conclusions:
        raise InputError("No graph was found to fit this result. Give integrate more time or effort.")
    if len(record.variables) > MAX_VARIABLES:
        raise InputError(
            f"The result has {len(record.variables):,} variables, and suggest takes at most {MAX_VARIABLES}. "
            "Integrate the variables that matter, and drop the rest."
        )


def question_of(record: Record, question: Sequence[str] | None, claim: str | None) -> Finding | None:
    if question is None:
        if claim is not None:
            raise InputError("claim has no effect without a question. Name the two variables, or leave it out.")
        return None
    if isinstance(question, str) or not isinstance(question, Sequence) or len(question) != 2:
        raise InputError(f"question is {question!r}. Give two variables: the cause, and then the effect.")
    if claim is not None and claim not in CLAIM_KINDS:
        raise unknown("claim", claim, CLAIM_KINDS)
    record.check_pair(*question)
    return Finding(cast(Kind, claim or "causes"), tuple(question))


def advise(record: Record, allowed: Allowed, question: Finding | None, top: int, seed: int, run: Run) -> Advice:
    """Rank the allowed studies by the open claims that they would settle, or by whether they answer the question."""
    ranking = _advice if record.posterior is None else _advice_with_doubts
    advice = ranking(record, allowed, question, top, seed, run.bounded(effort.SUGGESTING))
    advice.settings = {
        "panel_size": allowed.panel_size,
        "max_targets": allowed.max_targets,
        "measurable": [record.variables[node] for node in members(allowed.measurable)],
        "manipulable": [record.variables[node] for node in members(allowed.manipulable)],
        "seed": seed,
    } | run.limits
    advice.version, advice.seconds = __version__, round(run.seconds, 3)
    return advice


def _advice_with_doubts(
    record: Record, allowed: Allowed, question: Finding | None, top: int, seed: int, run: Run
) -> Advice:
    """A doubtful question is ranked as if the findings that it rests on had still to be made."""
    queries, trusted = RankedQueries(record), record
    if question and queries.status(question, run) != "possible":
        return _advice(record, allowed, question, top, seed, run)
    if question and (forced := queries.forced(question, run)) in SETTLED:
        if (loosened := reopened(record, question, forced, run.share(DOUBTING))) is None:
            return Advice("more-rows", question=question, doubtful=(question,), complete=not run.expired)
        trusted = loosened
    alone = by_findings_alone(trusted, run.share(DOUBTING))
    advice = _advice(alone, allowed, question, top, seed, run)
    if trusted is not record:
        advice.notes.append("The findings would settle the question, but the fit doubts them, so they are set aside.")
    by_findings = claim_statuses(alone)
    chances = {
        claim: chance
        for edge in record.edges
        for claim, chance in zip(claims_about(edge.a, edge.b), map((edge.probability or {}).get, FIELDS), strict=True)
        if edge.status_of(claim) == "possible" and by_findings.get(claim, "absent") in SETTLED
    }
    advice.doubtful = () if question else tuple(sorted(chances, key=lambda claim: abs((chances[claim] or 0) - 0.5)))
    if advice.verdict == "nothing-open" and (question or advice.doubtful):
        advice.verdict, advice.question, advice.doubtful = (
            "more-rows",
            question,
            (question,) if question else advice.doubtful,
        )
    return advice


def _advice(record: Record, allowed: Allowed, question: Finding | None, top: int, seed: int, run: Run) -> Advice:
    statuses = claim_statuses(record)
    open_claims = [claim for claim, status in statuses.items() if status == "possible"]
    advice = Advice("not-found", question=question, open_claims=1 if question else len(open_claims))
    status = RankedQueries(record).status(question, run) if question else "possible" if open_claims else None
    if undecided := status == "undecided" or (not question and "undecided" in statuses.values()):
        advice.notes.append(
            "Undecided claims are left out, as the findings may settle them. Give integrate more time or effort."
        )
    if status != "possible":
        if not undecided:
            advice.verdict = "nothing-open"
            advice.question = question.denied() if question and status == "absent" else question
        advice.open_claims, advice.complete = 0, not run.expired
        return advice

    sampling, screening = run.share(SAMPLING), run.share(SCREENING)
    graphs = sample_graphs(record, GRAPHS, question, seed, sampling)
    supposer = Supposer(record, racing := run.share(RACING, quiet=True))
    designs = allowed.every_design(FEW_DESIGNS) or _shortlist(
        supposer, graphs, open_claims, question, allowed, max(SHORTLIST, top), screening
    )
    cut_short = (sampling.expired and len(graphs) < GRAPHS) or screening.expired
    claims = [question] if question else open_claims
    ranked = race(
        supposer,
        [Trial(supposer, design, claims) for design in designs],
        graphs,
        top,
        run.allows(effort.RACING_DESIGNS),
        run,
    )
    cut_short |= racing.expired
    supposer.run = run.share(quiet=True)
    best = [trial for trial in ranked[:top] if any(trial.counts)]
    covering = allowed.covering(MOST_COVERING)
    if covering and not best:
        best, advice.verdict = _long_shot(supposer, covering, claims, graphs, allowed.panel_size, run)
    reading = run.allows(effort.READING_OUTCOMES)
    for trial in best:
        advice.verdict = "ranked"
        trial.look_for_other_outcomes(OTHER_OUTCOMES * reading / len(best))
        advice.suggestions.append(trial.as_suggestion(reading / len(best)))
    if question and covering and not any(suggestion.sure for suggestion in advice.suggestions):
        answered = {place for trial in ranked for place, count in enumerate(trial.counts) if count}
        hard = [graph for place, graph in enumerate(graphs) if place not in answered]
        advice.twins = find_twins(supposer, covering, hard, question, run.allows(effort.PROVING_FUTILITY))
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
    limit = supposer.work + run.allows(effort.PROVING_FUTILITY)
    verdict: Verdict = "impossible"
    for doubt in outcomes_that_may_settle(supposer, designs, claims, limit):
        verdict = "not-found"
        trial = pared_trial(supposer, *doubt, claims, limit) if doubt else None
        if trial and trial.design.measured.bit_count() <= panel_size:
            race(supposer, [trial], graphs, 1, run.allows(effort.PROVING_FUTILITY), run)
            return ([trial], "ranked") if trial.seen and any(trial.settles.values()) else ([], verdict)
    return [], verdict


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
