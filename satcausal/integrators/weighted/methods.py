"""The integrators `asp` and `sat`."""

import os

from satcausal.core.errors import InputError, unknown
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.core.saving import write_whole
from satcausal.integrators.weighted.limits import DEFAULT_SECONDS, check_size, timed
from satcausal.integrators.weighted.outcome import (
    STRATEGIES,
    forced_only,
    minimise,
    notes_on_design,
    record_of,
    weighted_record,
)
from satcausal.integrators.weighted.problem import Costs, GraphClass, Problem, plain_program
from satcausal.integrators.weighted.satisfiability import Checker, Inquiry
from satcausal.integrators.weighted.statements import Tester, check_weights, reweighted
from satcausal.records.record import Record
from satcausal.studies.findings import knowledge_findings, reported_statements
from satcausal.studies.prepared import StudySet

EVIDENCE = ("statements", "findings")
ASP_TESTING, ASP_SEARCHING, SAT_TESTING = 0.7, 0.9, 0.8
"""Each stage's share of the time left. The statuses get the rest."""


def asp(
    studies: StudySet,
    run: Run,
    testing: Testing,
    *,
    cycles: bool = False,
    sigma: bool = False,
    no_confounders: bool = False,
    weights: str = "log",
    evidence: str = "statements",
    strategy: str = "auto",
    facts: str | os.PathLike[str] | None = None,
) -> Record:
    """Summarise the graphs that contradict the least weight (Hyttinen, Eberhardt and Järvisalo, UAI 2014).

    Parameters
    ----------
    testing
        Its `alpha` is the level at which a test's outcome turns: by default that of BIC for log weights, or else 0.01.
    cycles, sigma, no_confounders
        Allow feedback; read it by sigma-separation, for nonlinear systems; allow no hidden common causes.
    weights
        "log", "constant" or "hard-dependencies".
    evidence
        "statements" tests every pair given every set. "findings" weighs the ranked findings of `combine`.
    strategy
        "branch-and-cut", or "plain" for clingo alone, which "auto" takes for few statements. The answer is the same.
    facts
        A .lp file to write the problem to, for plain clingo and `encodings/weighted.lp`.
    """
    graphs, run = GraphClass(cycles, sigma, no_confounders), timed(run, DEFAULT_SECONDS)
    check_weights(weights)
    for name, value, choices in (("evidence", evidence, EVIDENCE), ("strategy", strategy, STRATEGIES)):
        if value not in choices:
            raise unknown(name, value, choices)
    if evidence == "findings":
        from satcausal.integrators.weighted.findings import minimise_findings

        idle = {"cycles": cycles, "weights": weights != "log", "strategy": strategy != "auto", "facts": facts}
        if refused := [name for name, given in idle.items() if given]:
            raise InputError(f"The evidence 'findings' cannot honour {refused[0]!r}. Leave one of the two out.")
        return minimise_findings(studies, testing, graphs, run)
    if facts is not None and not str(facts).lower().endswith(".lp"):
        raise InputError(f"facts is {str(facts)!r}. Give a file name that ends in .lp.")
    check_size("asp", studies, depth := testing.deepest)
    tester = Tester(studies, testing, by_bic=testing.alpha is None and weights == "log")
    checker = _checker(studies, tester, graphs)
    statements, testing_run = reported_statements(studies, depth), run.share(ASP_TESTING)
    for questions in tester.rounds(depth):
        run.report("Testing", len(statements), 0)
        statements += tester.test(questions, testing_run)
    all_tested = not testing_run.expired
    statements = reweighted(statements, weights)
    costs = Costs(checker.problem, statements)
    if facts is not None and all_tested:
        write_whole(facts, plain_program(checker.problem, costs))
    optimum = minimise(checker.problem, costs, run.share(ASP_SEARCHING), strategy)
    record = weighted_record(optimum, statements, checker, all_tested, run)
    record.settings["alpha"] = testing.alpha
    if facts is not None and not all_tested:
        record.notes.append(f"{facts} was not written, because it would lack some tests.")
    return _with_notes(record, studies, tester)


def sat(
    studies: StudySet,
    run: Run,
    testing: Testing,
    *,
    cycles: bool = False,
    sigma: bool = False,
    no_confounders: bool = False,
) -> Record:
    """Take each statement as true, and run only the tests that those before leave open; the options are as for `asp`.

    Hyttinen, Hoyer, Eberhardt and Järvisalo (UAI 2013). Where statements clash, the weaker becomes a conflict.
    """
    graphs, run = GraphClass(cycles, sigma, no_confounders), timed(run, DEFAULT_SECONDS)
    check_size("sat", studies, depth := testing.deepest)
    tester = Tester(studies, testing)
    checker = _checker(studies, tester, graphs)
    inquiry, testing_run = Inquiry(checker), run.share(SAT_TESTING)
    inquiry.investigate(reported_statements(studies, depth), tester, depth, testing_run)
    all_tested = not testing_run.expired
    run.report("Comparing the graphs that fit", 0, 0)
    statuses = checker.statuses(list(inquiry.kept), run)
    record = record_of("sat", checker.problem, inquiry.findings, statuses if all_tested else forced_only(statuses))
    record.complete &= all_tested
    record.conflicts = inquiry.conflicts
    record.tests_spared = inquiry.spared
    record.assumptions.append("The statements that were kept are true. Tests that they settle were not run.")
    if inquiry.conflicts:
        record.notes.append("No graph fits all the statements, so the later or weaker gave way. 'asp' weighs them all.")
    return _with_notes(record, studies, tester)


def _checker(studies: StudySet, tester: Tester, graphs: GraphClass) -> Checker:
    """Refuses knowledge that no graph fits. That is quick to decide, so it is not left to a time limit."""
    checker = Checker(
        Problem(studies.variables, tester.regimes, graphs, knowledge_findings(studies.knowledge, studies.variables))
    )
    if checker.fits([], Run()) is False:
        clash = [checker.knowledge[literal] for literal in checker.core(Run()).literals]
        entries = "; ".join(sorted(f"{one.source}: {', '.join(one.variables)}" for one in clash))
        remedy = "Remove one of them" + ("." if graphs.cycles else ", or allow cycles if they form one.")
        raise InputError(f"knowledge: no graph fits these entries together ({entries}). {remedy}")
    return checker


def _with_notes(record: Record, studies: StudySet, tester: Tester) -> Record:
    record.tests = tester.count
    record.overturned = tester.overturned
    record.notes += notes_on_design(record.method, studies)
    if tester.undecidable:
        record.notes.append(
            f"Tests that had too few rows or a singular matrix gave no statement: {tester.undecidable:,}."
        )
    return record
