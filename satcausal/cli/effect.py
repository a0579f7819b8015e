"""The command that estimates an effect."""

from pathlib import Path

import satcausal
from satcausal.cli.common import Effort, Outputs, Whole, check_outputs, deliver, given, progress_on_stderr


def effect(
    studies: Path,
    cause: str,
    outcome: str,
    /,
    *,
    result: Path | None = None,
    output: Outputs = None,
    whole: Whole = False,
    knowledge: Path | None = None,
    time_limit: float | None = None,
    effort: Effort = 1,
) -> None:
    """Estimate by how much one variable changes another. It writes .txt, .json, or a forest plot: .svg, .png or .pdf.

    Parameters
    ----------
    studies
        A study file, or one table.
    cause
        The variable that is changed.
    outcome
        The variable that follows.
    result
        The .json file that integrate saved for these studies. Without it they are integrated first.
    knowledge
        A TOML file with a knowledge table, added to that of the study file.
    time_limit
        Seconds for integrating.
    """
    options = given(locals(), "studies", "whole")
    from satcausal.api.effect import Effect

    check_outputs(output, Effect, studies, knowledge, result)
    with progress_on_stderr() as progress:
        found = satcausal.effect(studies, progress=progress, **options)
    deliver(found, output, text=found.text(whole=whole))
