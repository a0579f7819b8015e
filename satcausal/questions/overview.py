"""Whether each variable causes each other, worked out ahead for a report."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import Pair, mirrored
from satcausal.questions.explain.queries import Queries, queries_for
from satcausal.records.effects import Z95
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.overview import ANSWERS, Overview
from satcausal.records.posterior import SURE
from satcausal.records.record import Record, Status

MOST_ASKED = 200
"""With more variables, only what follows from the edges is answered: starting the solver takes too long."""
WORK_A_STATUS, WORK_A_REASON = 0.02, 0.5
"""For each variable, what a question costs outside the solver."""
ONE_STATUS, ONE_REASON = 0.1, 0.25
"""Of what is left, so that a hard question does not starve the others."""
MOST_TRACED = 50
UNASKED, PRESENT, POSSIBLE, ABSENT = map(ANSWERS.index, (None, "present", "possible", "absent"))


def overview(record: Record, run: Run) -> Overview:
    probability = record.posterior.ancestry() if record.posterior else None
    status, reasons, conflicts = _evident(record, probability), [], record.conflicts
    if len(record.variables) <= MOST_ASKED:
        queries = queries_for(record)
        _ask(record, queries, status, probability, run.capped(effort.REPORTING))
        reasons = list(_reasons(record, queries, status, run.capped(effort.REPORTING)))
        if probability is not None:
            reasons += _grounds(record, np.where(status == POSSIBLE, probability, 0), run.capped(effort.REPORTING))
        if record.capabilities.basis == "ranked-findings" and conflicts:
            from satcausal.solver.proofs.tracing import fill_in_reasons  # loads the solver

            conflicts = list(conflicts)
            fill_in_reasons(replace(record, conflicts=conflicts), run.capped(effort.REPORTING), MOST_TRACED)
    from satcausal.effects.differences import differences_in, warnings_of  # loads SciPy

    differences = differences_in(record)
    notes = [note for note in record.notes if note not in warnings_of(differences)]
    return Overview(status, probability, *_along_best_paths(record), reasons, conflicts, differences, notes)


def _evident(record: Record, probability: np.ndarray | None) -> np.ndarray:
    """A path of present arrows proves a cause, and the lack of any possible path rules one out."""
    size, node = len(record.variables), {name: place for place, name in enumerate(record.variables)}
    status = np.full((size, size), UNASKED, np.uint8)
    if not _has_every_edge(record):
        return status
    sure, possible = [], []
    for edge in record.edges:
        a, b = node[edge.a], node[edge.b]
        for pair, stated, marks in (((a, b), edge.a_to_b, edge.marks), ((b, a), edge.b_to_a, mirrored(edge.marks))):
            is_arrow = stated == "present" if stated else (marks, edge.status) == ("-->", "present")
            is_barred = stated == "absent" if stated else marks in ("<--", "<-o")
            sure += [pair] * is_arrow
            possible += [pair] * (not is_barred)
    may_hold, may_fail = _reach(size, possible), ~_reach(size, sure)
    if record.posterior and probability is not None:  # as `Beliefs.allowed` has it
        best = _reach(size, ((node[a], node[b]) for a, marks, b in record.best or () if marks == "-->"))
        doubt_absence = (1 - probability < SURE) | best
        for a, b in (*possible, *((node[a], node[b]) for a, b in record.posterior.contrasts)):
            doubt_absence[a, b] = True
        doubt_presence = (probability < SURE) | ~best
        status[doubt_absence & doubt_presence] = POSSIBLE
        may_hold, may_fail = may_hold | doubt_absence, may_fail | doubt_presence
    status[~may_hold], status[~may_fail] = ABSENT, PRESENT
    return status


def _has_every_edge(record: Record) -> bool:
    """Whether the edges listed are all that a fitting graph could have."""
    if record.capabilities.basis == "one-graph":
        is_doubted = record.derivation.missing_edges == "apparent" or record.experimented or record.conflicts
        return not (is_doubted or any(study.cut for study in record.studies))
    return record.capabilities.basis == "ranked-findings" and record.has_conclusions


def _reach(size: int, arrows: Iterable[Pair]) -> np.ndarray:
    reach = np.zeros((size, size), np.float32)
    reach[tuple(np.array(list(arrows), int).reshape(-1, 2).T)] = 1
    while not np.array_equal(further := np.sign(reach + reach @ reach), reach):
        reach = further
    return reach > 0


def _ask(record: Record, queries: Queries, status: np.ndarray, probability: np.ndarray | None, run: Run) -> None:
    """The probable causes come first."""
    names = record.variables
    pairs = np.argwhere((status == UNASKED) & ~np.eye(len(names), dtype=bool)).tolist()
    for a, b in sorted(pairs, key=lambda pair: 0 if probability is None else -probability[pair[0], pair[1]]):
        if run.expired:
            return
        run.spend(WORK_A_STATUS * len(names))
        claim, turn = Finding("causes", (names[a], names[b])), run.share(ONE_STATUS)
        answer = queries.status(claim, turn) if record.causes is None else record.status(claim)
        status[a, b] = UNASKED if answer == "undecided" and turn.expired else ANSWERS.index(answer)


def _reasons(record: Record, queries: Queries, status: np.ndarray, run: Run) -> Iterator[Reason]:
    """The causes that no single edge shows come first, as the graph cannot explain those."""
    basis = record.capabilities.basis
    if basis != "one-graph" and not (basis == "ranked-findings" and record.has_conclusions):
        return  # the other methods would search anew for each
    names, joined = record.variables, {(edge.a, edge.b) for edge in record.edges if edge.status == "present"}
    present, absent = (
        [Finding("causes", (names[a], names[b])) for a, b in np.argwhere(status == code).tolist() if a != b]
        for code in (PRESENT, ABSENT)
    )
    present.sort(key=lambda claim: claim.variables in joined or claim.variables[::-1] in joined)
    present += [Finding("joined", pair) for pair in sorted(joined)]
    settled: dict[Finding, Status] = dict.fromkeys(present, "present")
    settled.update(dict.fromkeys(absent, "absent"))
    for claim, answer in settled.items():
        if run.expired:
            return
        run.spend(WORK_A_REASON * len(names))
        reason = queries.reason(claim, answer, turn := run.share(ONE_REASON))
        if reason.findings or not turn.expired:
            yield reason


def _grounds(record: Record, probability: np.ndarray, run: Run) -> Iterator[Reason]:
    """For the open causes that are more probable than not, the most probable first."""
    from satcausal.questions.explain.grounds import grounds_for  # loads the solver
    from satcausal.solver.kept import Kept

    assert record.posterior
    kept, names = Kept(record), record.variables
    for a, b in sorted(np.argwhere(probability >= 0.5).tolist(), key=lambda pair: -probability[pair[0], pair[1]]):
        if run.expired:
            return
        run.spend(WORK_A_REASON * len(names))
        claim = Finding("causes", (names[a], names[b]))
        yield Reason(claim, "possible", grounds=grounds_for(claim, kept, record.posterior))


def _along_best_paths(record: Record) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Wright's path tracing. The error is by the delta method, with the arrows' errors taken as independent."""
    size, node = len(record.variables), {name: place for place, name in enumerate(record.variables)}
    effects = {frozenset((edge.a, edge.b)): edge.effect for edge in record.edges}
    arrows = [(a, b) for a, marks, b in record.best or () if marks == "-->"]
    direct, variance, unsized = np.zeros((3, size, size))
    for a, b in arrows:
        if (effect := effects.get(frozenset((a, b)))) and effect.cause == a and effect.is_slope:
            direct[node[a], node[b]] = effect.size
            variance[node[a], node[b]] = ((effect.high - effect.low) / (2 * Z95)) ** 2
        else:
            unsized[node[a], node[b]] = 1
    if not direct.any():
        return direct + np.nan, variance, unsized > 0
    total = np.linalg.inv(np.eye(size) - direct)
    onward = _reach(size, ((node[a], node[b]) for a, b in arrows)) + np.eye(size)
    known = _reach(size, ((node[a], node[b]) for a, b in arrows if not unsized[node[a], node[b]]))
    return np.where(known, total, np.nan), np.sqrt(total**2 @ variance @ total**2), onward @ unsized @ onward > 0
