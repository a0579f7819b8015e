"""Learning a whole graph from one data set."""

import inspect
from typing import Any

from satcausal.api.options import stamp
from satcausal.api.result import Result
from satcausal.core.errors import InputError
from satcausal.core.options import Testing, honoured, pick
from satcausal.core.phrases import few_of
from satcausal.core.run import Progress, Run
from satcausal.independence.ait import ArguedTest
from satcausal.learners.single_study import SingleStudy
from satcausal.learners.whole.background import Background
from satcausal.learners.whole.methods import LEARNERS
from satcausal.records.record import Record
from satcausal.studies.findings import knowledge_findings

ASKING_NOTHING = {"jobs": 1, "max_depth": None}
"""Every method honours these values: one worker, and no limit."""


def learn(
    data: Any,
    method: str = "pc-stable",
    *,
    test: str = "auto",
    alpha: float | None = None,
    min_rows_per_cell: float | None = None,
    argue: bool | str = False,
    knowledge: Any = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Learn a graph from one data set.

    Parameters
    ----------
    data
        A path, a data frame, a `Study` or an `Oracle`.
    method
        With no hidden common causes: "sgs", "pc", "pc-stable", "cpc", "mpc", "cpc-stable", "mpc-stable", "vcsgs",
        "acpc", "pc-fdr", "tpda", "tpda-ii", "gsbn", "tc", "tc-bw", "rai", "decomposition", "dsep-tree" or
        "recursive". Allowing them: "ic-star", "fci", "rfci" or "mbcs-star".
    test, alpha, min_rows_per_cell
        The independence test, its level (0.01), and the fewest rows a cell for a table to be tested (5).
    argue
        Let tests correct each other by argumentation: True, "approximate", "top-down" or "exact".
    knowledge
        A `Knowledge`, a dict or a TOML file. It wins over the data, and each clash is listed in `conflicts`.
    time_limit
        Seconds. A pair that is not settled by then is "undecided", and the result is not `complete`.
    progress
        Called with the stage, the steps done and the steps in all.
    **options
        `max_depth`, `jobs` and the method's own. One that it cannot honour is refused.
    """
    run = Run(time_limit, progress)
    learner = pick(method, LEARNERS)
    for name in ASKING_NOTHING.keys() - inspect.signature(learner).parameters.keys():
        if name in options and options[name] == ASKING_NOTHING[name]:
            del options[name]
    options = honoured(method, learner, options)
    Testing(test, alpha, options.get("max_depth"), min_rows_per_cell, argue)
    if argue and options.get("jobs", 1) != 1:
        raise InputError("Arguments draw on one another's tests, so argue cannot honour jobs. Leave one of them out.")
    if argue in ("exact", "top-down") and time_limit is not None:
        raise InputError(f"argue={argue!r} cannot be interrupted, so it cannot honour time_limit. Use 'approximate'.")
    single = SingleStudy.open(data, test, alpha, min_rows_per_cell, knowledge, argue)
    made, tests_before = single.test, single.test.count
    options["knowledge"] = Background.of(single.knowledge, made.names, single.regime.cut)
    if isinstance(order := options.get("order"), list | tuple):
        options["order"] = [name for name in order if name not in single.set_aside]
    record = learner(made, run, **options).record(method, made, single.regime.name)
    record.tests -= tests_before
    _describe(record, single)
    settings = {"test": made.name, "alpha": made.alpha, "min_rows_per_cell": min_rows_per_cell, "argue": argue}
    return Result(stamp(record, run, settings | {"time_limit": time_limit} | options, single.notes))


def _describe(record: Record, single: SingleStudy) -> None:
    """Add what the study and the knowledge mean for reading the graph."""
    record.studies = [single.regime]
    record.assumptions += [
        "Hidden common causes may exist." if record.graph == "pag" else "There are no hidden common causes.",
        "There are no feedback loops, and no effects cancel exactly.",
    ]
    if cut := single.regime.cut:
        record.assumptions.append(
            f"The graph is that of the system under the intervention, and says nothing of what causes {few_of(cut)}."
        )
    if single.set_aside:
        record.derivation.set_aside = list(single.set_aside)
        record.notes.append(f"The graph leaves out {few_of(single.set_aside)}, whose edges cannot be tested here.")
    if single.knowledge:
        stated = vars(single.knowledge).items()
        record.derivation.knowledge = {kind: [list(group) for group in groups] for kind, groups in stated if groups}
        shown = set(record.variables)
        record.findings = [found for found in knowledge_findings(single.knowledge) if shown >= set(found.variables)]
    if isinstance(single.test, ArguedTest):
        record.overturned = single.test.overturned()
