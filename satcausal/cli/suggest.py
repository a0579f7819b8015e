"""The `suggest` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import satcausal
from satcausal.cli.common import Effort, Names, Outputs, check_outputs, deliver, given, progress_on_stderr


def suggest(
    result: Path,
    /,
    *,
    question: Annotated[tuple[str, str] | None, Parameter(negative="")] = None,
    claim: str | None = None,
    panel_size: int | None = None,
    measurable: Names = None,
    manipulable: Names = None,
    max_targets: int | None = None,
    top: int | None = None,
    seed: int | None = None,
    time_limit: float | None = None,
    effort: Effort = 1,
    output: Outputs = None,
) -> None:
    """Rank the studies that could be run next.

    Parameters
    ----------
    result
        A result that integrate saved as JSON.
    question
        Two variables, A and B: rank by whether a study settles if A causes B.
    claim
        What the question is about: causes (the default), edge, confounded or joined.
    panel_size
        The most variables that one study can measure; by default as many as the largest so far.
    measurable
        The variables that can be measured; by default all.
    manipulable
        The variables that can be randomised; by default all that can be measured.
    max_targets
        How many variables one study can randomise (1). With 0, studies only observe.
    top
        How many studies to list (3).
    seed
        Of the sample of graphs (0).
    time_limit
        Seconds, after which the ranking rests on fewer graphs and is marked so.
    """
    from satcausal.api.suggest import Suggestions

    check_outputs(output, Suggestions, result)
    limits = given(panel_size=panel_size, measurable=measurable, manipulable=manipulable, max_targets=max_targets)
    options = given(question=question, claim=claim, top=top, seed=seed, time_limit=time_limit, effort=effort)
    with progress_on_stderr() as progress:
        suggestions = satcausal.suggest(result, progress=progress, **limits, **options)
    deliver(suggestions, output, suggestions.record.notes)
