"""Predicting dependences between variables that were never measured together."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from satcausal.api.result import Result, load
from satcausal.core.errors import optional
from satcausal.core.run import Progress, Run
from satcausal.core.saving import Answer
from satcausal.questions.predict.forecasting import make_forecast
from satcausal.records.predictions import Forecast, Prediction
from satcausal.studies.inputs import keeps_inputs
from satcausal.views import predictions as views


class Predictions(Answer, Sequence[Prediction]):
    """What `predict` returns: a sequence of `Prediction`. `record` holds all that is saved."""

    formats = views.FORMATS

    def __init__(self, record: Forecast) -> None:
        self.record = record

    @property
    def complete(self) -> bool:
        return self.record.complete

    @property
    def notes(self) -> list[str]:
        return self.record.notes

    def to_frame(self) -> Any:
        """A pandas data frame with a row for each prediction."""
        return optional("pandas").DataFrame(map(views.row, self), columns=views.COLUMNS)

    @property
    def _saved(self) -> Any:
        return self.record

    def __getitem__(self, index: Any) -> Any:
        return self.record.predictions[index]

    def __len__(self) -> int:
        return len(self.record.predictions)

    def __str__(self) -> str:
        return views.as_text(self.record)

    def __repr__(self) -> str:
        return f"<Predictions. {views.headline(self.record)}>"


@keeps_inputs
def predict(
    source: Any, *, time_limit: float | None = None, effort: float = 1, progress: Progress | None = None, **options: Any
) -> Predictions:
    """List the pairs that no study measured together, but that must be dependent.

    Parameters
    ----------
    source
        A study file, or a list of paths, data frames or `Study` objects: INCA's four-variable rule is applied.
        Or a result of `integrate`, or the path of one: the pairs dependent in every fitting graph are listed.
    time_limit
        Seconds. What was found by then stands, and the answer is not `complete`.
    effort
        Multiplies every budget of work. Raise it if the answer ran short.
    progress
        Called with the stage, the steps done and the steps in all.
    **options
        For studies: `rule` ("full" or "minimal"), `test`, `alpha` (0.001), `independent_above` (0.3) and
        `min_rows_per_cell`. A result takes none.
    """
    result = _as_result(source)
    run = Run(time_limit, progress, effort)
    return Predictions(make_forecast(result.record if result else source, run, options))


def _as_result(source: Any) -> Result | None:
    if isinstance(source, list | tuple) and len(source) == 1:
        (source,) = source
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".json":
        return load(source)
    return source if isinstance(source, Result) else None
