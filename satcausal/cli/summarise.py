"""The `summarise` command."""

import sys
from pathlib import Path

import satcausal
from satcausal.cli.common import Outputs
from satcausal.cli.inputs import refuse_overwriting


def summarise(data: Path, /, *, output: Outputs = None, study: str | None = None) -> None:
    """Write a summary (.json) that a site can share in place of its rows. It is no privacy guarantee.

    Parameters
    ----------
    data
        A table, or a study file, which can also transform and drop columns and name interventions.
    study
        Which study of the file.
    """
    from satcausal.core.escaping import plain_text

    refuse_overwriting(output or (), [data])
    summary = satcausal.summarise(data, study=study)
    for path in output or ():
        summary.save(path)
    for note in summary.notes:
        print(f"Note: {plain_text(note)}", file=sys.stderr)
    content = summary.content
    if output:
        print(plain_text(f"Summarised {content.name}: {len(content.variables):,} variables, {content.rows:,} rows."))
    else:
        print(summary, end="")
