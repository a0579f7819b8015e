"""From one data set to the record of its graph, by any method of the table."""

from collections.abc import Sequence
from typing import Any

from satcausal.core.errors import InputError
from satcausal.core.options import Testing, honoured, keywords, pick
from satcausal.core.phrases import few_of
from satcausal.core.run import Progress, Run
from satcausal.independence.ait import ArguedTest
from satcausal.independence.base import IndependenceTest
from satcausal.independence.reporting import Retester, assumed
from satcausal.learners.single_study import SingleStudy, load_table
from satcausal.learners.whole.background import Background
from satcausal.learners.whole.methods import FITTERS, LEARNERS
from satcausal.records.record import Record, Regime, stamp
from satcausal.studies.findings import knowledge_findings, regime_of
from satcausal.studies.knowledge import Knowledge

ASKING_NOTHING = {"jobs": 1, "max_depth": None}
"""Every method honours these values: one worker, and no limit."""


def learn_graph(
    data: Any,
    method: str,
    *,
    knowledge: Any = None,
    time_limit: float | None = None,
    effort: float = 1,
    progress: Progress | None = None,
    **options: Any,
) -> Record:
    run = Run(time_limit, progress, effort)
    learner = pick(method, LEARNERS | FITTERS)
    testing, own = Testing.split(options)
    own |= {"max_depth": testing.max_depth} if "max_depth" in options else {}
    for name in ASKING_NOTHING.keys() - keywords(learner).keys():
        if name in own and own[name] == ASKING_NOTHING[name]:
            del own[name]
    is_shared = "threshold" in own and method in LEARNERS and "threshold" not in keywords(learner)
    threshold = own.pop("threshold") if is_shared else 0
    own = honoured(method, learner, own)
    if method in FITTERS:
        return _fit(data, method, run, testing, knowledge, own)
    if effort != 1:
        raise InputError(f"The method {method!r} cannot honour 'effort'. Leave it out, or raise max_depth.")
    if testing.argue and own.get("jobs", 1) != 1:
        raise InputError("Arguments draw on one another's tests, so argue cannot honour jobs. Leave one of them out.")
    if testing.argue in ("exact", "top-down") and time_limit is not None:
        raise InputError(
            f"argue={testing.argue!r} cannot be interrupted, so it cannot honour time_limit. Use 'approximate'."
        )
    single = SingleStudy.open(data, testing, knowledge).with_threshold(threshold)
    test, tests_before = single.test, single.test.count
    own["knowledge"] = Background.of(single.knowledge, test.names, single.regime.cut)
    if isinstance(order := own.get("order"), list | tuple):
        own["order"] = [name for name in order if name not in single.set_aside]
    record = learner(test, run, **own).record(method, test, single.regime.name)
    record.tests -= tests_before
    describe(record, single)
    if single.study:
        record.assumptions += assumed([single.study], [test.name])
        record.retest = Retester([single.study], testing)
    settings = {"test": test.name, "alpha": test.alpha, "min_rows_per_cell": testing.min_rows_per_cell}
    settings |= {"threshold": threshold} if threshold else {}
    return stamp(record, run, settings | {"argue": testing.argue, "time_limit": time_limit} | own, single.notes)


def _fit(data: Any, method: str, run: Run, testing: Testing, knowledge: Any, own: dict[str, Any]) -> Record:
    if isinstance(data, IndependenceTest):
        raise InputError(f"The method {method!r} fits a model to data, and cannot use a test. Give a table.")
    for name in ("test", "alpha", "min_rows_per_cell", "argue"):
        if getattr(testing, name) != getattr(Testing, name):
            raise InputError(f"The method {method!r} makes no tests, so it cannot honour {name!r}. Leave it out.")
    loaded = load_table(data, knowledge)
    (study,) = loaded.studies
    assert study.data is not None
    names = study.data.names
    own["knowledge"] = Background.of(loaded.knowledge, names, study.cut)
    record = FITTERS[method](study, run, **own).fitted_record(method, names, study.name)
    describe_study(record, regime_of(study), loaded.knowledge, [name for name in loaded.variables if name not in names])
    record.assumptions += assumed([study], [])
    return stamp(record, run, run.limits | own, loaded.notes)


def describe(record: Record, single: SingleStudy) -> None:
    describe_study(record, single.regime, single.knowledge, single.set_aside)
    if isinstance(single.test, ArguedTest):
        record.overturned = single.test.overturned()


def describe_study(record: Record, regime: Regime, knowledge: Knowledge, set_aside: Sequence[str]) -> None:
    """Add what the study and the knowledge mean for reading the graph."""
    record.studies = [regime]
    record.assumptions += [
        "Hidden common causes may exist." if record.graph == "pag" else "There are no hidden common causes.",
        "There are no feedback loops, and no effects cancel exactly.",
    ]
    if cut := regime.cut:
        record.assumptions.append(
            f"The graph is that of the system under the intervention, and says nothing of what causes {few_of(cut)}."
        )
    if set_aside:
        record.derivation.set_aside = list(set_aside)
        record.notes.append(f"The graph leaves out {few_of(set_aside)}, whose edges cannot be tested here.")
    if knowledge:
        record.derivation.knowledge = knowledge.stated()
        shown, stated = set(record.variables), knowledge_findings(knowledge, record.variables)
        record.findings = [found for found in stated if shown >= set(found.variables)]
