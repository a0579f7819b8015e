"""Predictions from a record, or else from studies."""

from collections.abc import Mapping
from typing import Any

from satcausal import __version__
from satcausal.core.effort import PREDICTING
from satcausal.core.options import honoured
from satcausal.core.run import Run
from satcausal.questions.predict.inca import inca
from satcausal.records.predictions import Forecast
from satcausal.records.record import Record
from satcausal.studies.loading import load_studies


def make_forecast(source: Any, run: Run, options: Mapping[str, Any]) -> Forecast:
    run = run.bounded(PREDICTING)
    if isinstance(source, Record):
        from satcausal.questions.predict.always_dependent import always_dependent  # loads the solver

        own = honoured("predict from a result", always_dependent, options)
        forecast = always_dependent(source, run)
    else:
        own = honoured("predict", inca, options)
        studies = load_studies(source)
        forecast = inca(studies, run, **own)
        forecast.notes[:0] = studies.notes
    if not forecast.pairs:
        forecast.notes.append("Every pair of variables was measured together in some study: none is left to predict.")
    forecast.settings = own | run.limits
    forecast.version, forecast.seconds = __version__, round(run.seconds, 3)
    return forecast
