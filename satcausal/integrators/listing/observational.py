"""Telling plain observations, which the native methods need, from experiments and selected samples."""

from collections.abc import Collection

from satcausal.core.errors import InputError
from satcausal.records.record import Regime
from satcausal.studies.prepared import PreparedStudy


def why_not_observational(study: PreparedStudy | Regime, variables: Collection[str]) -> str:
    """A clause about the study; empty if it is a plain observation."""
    if study.intervention or (isinstance(study, PreparedStudy) and study.unknown_target):
        return "is an experiment"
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
