"""The `summarise` command."""

from pathlib import Path

import satcausal
from satcausal.cli.common import Outputs, check_outputs, deliver
from satcausal.core.escaping import plain_text


def summarise(data: Path, /, *, output: Outputs = None, study: str | None = None) -> None:
    """Write a summary (.json) that a site can share in place of its rows. It is no privacy guarantee.

    Parameters
    ----------
    data
        A table, or a study file, which can also transform and drop columns and name interventions.
    study
        Which study of the file.
    """
    from satcausal.api.summarise import Summary

    check_outputs(output, Summary, data)
    summary = satcausal.summarise(data, study=study)
    content = summary.content
    done = plain_text(f"Summarised {content.name}: {len(content.variables):,} variables, {content.rows:,} rows.")
    deliver(summary, output, summary.notes, done if output else content.text().removesuffix("\n"))
