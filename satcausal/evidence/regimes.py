"""What a record keeps of a study."""

from satcausal.records.record import Regime
from satcausal.studies.prepared import PreparedStudy


def regime_of(study: PreparedStudy, test: str | None = None) -> Regime:
    rows = None if study.data is None else study.data.rows
    conditions = study.measured, study.cut, study.fixed, study.constant, study.intervention
    return Regime(study.name, *conditions, rows=rows, test=test, sha256=study.sha256)
