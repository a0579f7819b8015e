"""Which study to run next."""

import os
from collections.abc import Sequence
from typing import Any

from satcausal.api.result import Result, given_result
from satcausal.core.options import whole_number
from satcausal.core.run import Progress, Run
from satcausal.core.saving import Answer
from satcausal.questions.suggest.advice import advise, check_usable, question_of
from satcausal.questions.suggest.designs import Allowed, Names
from satcausal.records.record import NamedEdges
from satcausal.records.suggestions import Advice, Suggestion, Verdict
from satcausal.studies.inputs import keeps_inputs
from satcausal.views import suggestions as views


class Suggestions(Answer, Sequence[Suggestion]):
    """What `suggest` returns: a sequence of `Suggestion`, the best first. `record` holds all that is saved."""

    formats = views.FORMATS

    def __init__(self, record: Advice) -> None:
        self.record = record

    @property
    def verdict(self) -> Verdict:
        """One of "ranked", "nothing-open", "more-rows", "impossible" (proved) and "not-found" (not proved)."""
        return self.record.verdict

    @property
    def twins(self) -> tuple[NamedEdges, NamedEdges] | None:
        """Two fitting graphs that answer the question yes and no, and that no allowed study tells apart."""
        return self.record.twins

    @property
    def complete(self) -> bool:
        return self.record.complete

    @property
    def _saved(self) -> Any:
        return self.record

    def __getitem__(self, index: Any) -> Any:
        return self.record.suggestions[index]

    def __len__(self) -> int:
        return len(self.record.suggestions)

    def __str__(self) -> str:
        return views.as_text(self.record)

    def __repr__(self) -> str:
        return f"<Suggestions. {views.headline(self.record)}>"


@keeps_inputs
def suggest(
    result: Result | str | os.PathLike[str],
    *,
    question: Sequence[str] | None = None,
    claim: str | None = None,
    panel_size: int | None = None,
    measurable: Names = None,
    manipulable: Names = None,
    max_targets: int | None = None,
    top: int = 3,
    seed: int = 0,
    time_limit: float | None = None,
    effort: float = 1,
    progress: Progress | None = None,
) -> Suggestions:
    """Rank the studies that could be run next by how many open claims they would settle.

    Parameters
    ----------
    result
        Of the method "combine" or "csat", or the path of one.
    question, claim
        Two variables, to rank by whether a study settles if the first causes the second. `claim` asks instead about
        a direct cause ("edge"), a hidden common cause ("confounded") or either ("joined").
    panel_size
        The most variables that one study can measure, targets included. By default as many as the largest so far.
    measurable, manipulable
        The variables that can be measured (all), and those that can be randomised (all that can be measured).
    max_targets
        How many variables one study can randomise (1). With 0, studies only observe.
    top
        How many studies to list.
    seed
        Of the sample of graphs.
    time_limit
        Seconds. The ranking then rests on fewer graphs, and is not `complete`.
    effort
        Multiplies every budget of work. Raise it if the answer ran short.
    progress
        Called with the stage, the steps done and the steps in all.
    """
    run = Run(time_limit, progress, effort)
    complaint = f"suggest was given a {type(result).__name__}. Give a result of integrate, or its path."
    record = given_result(result, complaint)._whole.record
    check_usable(record)
    allowed = Allowed.of(record, measurable, manipulable, panel_size, max_targets)
    top, seed = whole_number("top", top, 1), whole_number("seed", seed)
    return Suggestions(advise(record, allowed, question_of(record, question, claim), top, seed, run))
