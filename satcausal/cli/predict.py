"""The `predict` command."""

from pathlib import Path

import satcausal
from satcausal.cli.common import Effort, Outputs, check_outputs, deliver, given, progress_on_stderr


def predict(
    *studies: Path,
    output: Outputs = None,
    rule: str | None = None,
    test: str | None = None,
    alpha: float | None = None,
    independent_above: float | None = None,
    min_rows_per_cell: float | None = None,
    time_limit: float | None = None,
    effort: Effort = 1,
) -> None:
    """Predict dependences between variables never measured together.

    Parameters
    ----------
    studies
        A study file or several tables, for INCA's rule; or a saved result, for what holds in every fitting graph.
    rule
        full (the default), or minimal, which predicts more, on less evidence.
    test
        The independence test; by default chosen from the column types.
    alpha
        A p-value below this shows dependence (0.001).
    independent_above
        A p-value above this shows independence (0.3).
    min_rows_per_cell
        A sparser table is undecidable (5); 0 turns the rule off.
    time_limit
        Seconds, after which the list is partial and marked so.
    """
    from satcausal.api.predict import Predictions

    check_outputs(output, Predictions, studies)
    options = given(
        rule=rule,
        test=test,
        alpha=alpha,
        independent_above=independent_above,
        min_rows_per_cell=min_rows_per_cell,
        time_limit=time_limit,
        effort=effort,
    )
    with progress_on_stderr() as progress:
        predictions = satcausal.predict(list(studies), progress=progress, **options)
    deliver(predictions, output, predictions.notes)
