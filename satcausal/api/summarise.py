"""A summary that a site shares in place of its rows."""

from typing import Any, ClassVar

from satcausal.core.errors import InputError, unknown
from satcausal.core.phrases import few_of
from satcausal.core.saving import Answer, Format
from satcausal.studies.inputs import keeps_inputs
from satcausal.studies.loading import load_studies
from satcausal.studies.summary_file import SummaryFile, summarised
from satcausal.tables.study import Study
from satcausal.tables.table import Table
from satcausal.tables.value_checks import skewed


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
    by_name = {each.name: each for each in loaded.studies}
    if study is None and len(by_name) > 1:
        raise InputError(f"There are {len(by_name)} studies ({few_of(list(by_name))}). Pick one with `study`.")
    if study is not None and study not in by_name:
        raise unknown("study", study, by_name)
    chosen = loaded.studies[0] if study is None else by_name[study]
    content = summarised(chosen)
    if isinstance(chosen.data, Table) and (names := list(skewed(chosen.data))):
        content.notes.append(
            f"Heavily skewed, which a summary cannot allow for without a `transform`: {few_of(names)}."
        )
    return Summary(content, [*loaded.notes, *content.notes])
