"""A summary that a site shares in place of its rows."""

from typing import Any, ClassVar

from satcausal.core.saving import Answer, Format
from satcausal.studies.inputs import keeps_inputs
from satcausal.studies.loading import load_studies
from satcausal.studies.summary_file import SummaryFile, summary_of
from satcausal.tables.study import Study


class Summary(Answer):
    """Save it, or pass it to `integrate` as a study. Printed, it is the text of its file.

    `notes` are for the site, and say more than the file does.
    """

    formats: ClassVar = {".json": Format(repr)}

    def __init__(self, content: SummaryFile, notes: list[str]) -> None:
        self.content, self.notes = content, notes

    def __repr__(self) -> str:
        return self.content.text()

    def as_study(self) -> Study:
        return Study(summary=self.content)


@keeps_inputs
def summarise(data: Any, *, study: str | None = None) -> Summary:
    """The number of rows, means, variances and correlations of one study, with its design.

    For complete Gaussian data, `integrate` gives the same answer from this as from the rows. It is no privacy
    guarantee: moments of few rows, or of rare values, can give single cases away.

    Parameters
    ----------
    data
        A path, a data frame, a `Study` or a study file.
    study
        Which one, where there are several.
    """
    loaded = load_studies(data, at_site=True)
    content = summary_of(loaded, study)
    return Summary(content, [*loaded.notes, *content.notes])
