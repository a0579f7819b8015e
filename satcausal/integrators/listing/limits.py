"""What the listing methods refuse: too many variables, experiments and selected samples."""

from collections.abc import Collection

from satcausal.core.errors import InputError
from satcausal.records.record import Regime
from satcausal.studies.prepared import PreparedStudy

DEFAULT_LIMIT = 100_000
MOST_VARIABLES = 40
MOST_SLPR_VARIABLES = 500


def check_size(method: str, variables: int, most: int = MOST_VARIABLES) -> None:
    if variables > most:
        raise InputError(
            f"The method {method!r} takes at most {most} variables, and these studies have {variables:,}. "
            "Use the method 'combine', or drop columns."
        )


def why_not_observational(study: PreparedStudy | Regime, variables: Collection[str]) -> str:
    """A clause about the study; empty if it is a plain observation."""
    if study.intervention or (isinstance(study, PreparedStudy) and study.unknown_target):
        return "is an experiment"
    if study.selected_on:
        return "has `selected_on`"
    if study.fixed:
        return f"holds {study.fixed[0]!r} fixed"
    if constant := sorted(set(study.constant).intersection(variables)):
        return f"may hold {constant[0]!r} fixed (it has one value; if it was just not recorded, drop that column)"
    return ""


def refuse_experiment(study: PreparedStudy | Regime, method: str, variables: Collection[str]) -> None:
    if reason := why_not_observational(study, variables):
        raise InputError(
            f"Study {study.name!r} {reason}, and {method!r} takes no interventions, only plain observations. "
            "Use the method 'combine', or leave the study out."
        )
