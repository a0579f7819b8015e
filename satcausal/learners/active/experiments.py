"""From the data of one experiment to its entry in an active learner's state."""

from typing import Any

from satcausal.core.errors import InputError
from satcausal.core.options import Testing
from satcausal.independence.base import IndependenceTest
from satcausal.independence.choose import open_test
from satcausal.learners.active.responses import against_baseline, read_responses, shift_dose, variances
from satcausal.learners.single_study import load_table
from satcausal.records.active_state import ActiveState, Experiment
from satcausal.studies.prepared import PreparedStudy
from satcausal.tables.table import Correlations, Table


def read_experiment(
    state: ActiveState, testing: Testing, variable: str, watched: list[str], data: Any, baseline: Any
) -> Experiment:
    if isinstance(data, IndependenceTest):
        if baseline is not None or variable not in data.names:
            raise InputError(f"The {data.name} of an experiment must observe {variable!r}, and takes no baseline.")
        test, rows, sha256 = data, None, ""
        dose: float | None = 1.0
    else:
        (study,) = load_table(data, local=True).studies
        _check_design(state, study, variable, has_baseline=baseline is not None)
        if baseline is None:
            table, dose = _randomised(state, study, variable)
        else:
            table, dose = _pooled(study, load_table(baseline, local=True).studies[0], variable, watched)
        if not (measured := [name for name in watched if name in table.names]):
            raise InputError(
                f"Study {study.name!r} has no varying column for {', '.join(watched)}, so it shows nothing about "
                f"{variable!r}. Measure at least one of them, under the name that the observations use."
            )
        test = open_test(table.select([variable, *measured]), testing)
        rows, sha256 = table.rows, study.sha256
    strengths = {
        link.b if link.a == variable else link.a: link.log_p_per_row
        for link in state.links
        if variable in (link.a, link.b) and link.log_p_per_row is not None
    }
    tested = [name for name in watched if name in test.names]
    responded, unchanged = read_responses(test, variable, tested, strengths, dose)
    undecided = [name for name in watched if name not in responded and name not in unchanged]
    return Experiment(variable, responded, unchanged, undecided, rows, sha256)


def _check_design(state: ActiveState, study: PreparedStudy, variable: str, *, has_baseline: bool) -> None:
    place = f"Study {study.name!r}"
    used_for = {
        done.sha256: f"the experiment on {done.variable!r}" for done in state.experiments if done.variable != variable
    }
    if study.sha256 and (use := (used_for | {state.sha256: "the observations"}).get(study.sha256)):
        raise InputError(f"{place} is the same data as {use}. Give the rows in which {variable!r} was manipulated.")
    if study.unknown_target or study.intervention.keys() - {variable}:
        raise InputError(f"{place} has targets other than {variable!r}. Tell one target at a time, or use integrate.")
    if not has_baseline and (variable not in study.measured or study.intervention.get(variable, "hard") != "hard"):
        raise InputError(
            f"{place}: {variable!r} is missing, held at one value, or only shifted. Give rows in which it was "
            "randomised, or pass unmanipulated rows as baseline."
        )


def _randomised(state: ActiveState, study: PreparedStudy, variable: str) -> tuple[Table | Correlations, float]:
    """The data and the dose, which is taken to be full where the two variances cannot be compared."""
    assert study.data is not None
    given, observed = variances(study.data, [variable]).get(variable), state.variances.get(variable)
    return study.data, given / observed if given and observed else 1.0


def _pooled(
    study: PreparedStudy, baseline: PreparedStudy, variable: str, watched: list[str]
) -> tuple[Table, float | None]:
    if not isinstance(study.data, Table) or not isinstance(baseline.data, Table):
        raise InputError("A correlation matrix cannot show a shift against a baseline. Give both as tables of rows.")
    if study.sha256 and study.sha256 == baseline.sha256:
        raise InputError(f"Study {study.name!r} is its own baseline. Give unmanipulated rows as baseline.")
    shared = [name for name in watched if name in study.measured and name in baseline.measured]
    return against_baseline(study.data, baseline.data, variable, shared), shift_dose(
        study.data, baseline.data, variable
    )
