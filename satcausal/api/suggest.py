"""Which study to run next."""

import os
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

from satcausal import __version__
from satcausal.api.result import Result, load
from satcausal.core.errors import InputError, unknown
from satcausal.core.run import Progress, Run
from satcausal.core.saving import Answer
from satcausal.graphs.bitsets import bitset, members
from satcausal.questions.suggest.advice import advise
from satcausal.questions.suggest.designs import Allowed
from satcausal.records.findings import Finding, Kind
from satcausal.records.record import NamedEdges, Record
from satcausal.records.suggestions import Advice, Suggestion, Verdict
from satcausal.studies.inputs import keeps_inputs
from satcausal.views import suggestions as views

DEFAULT_SECONDS = 120
MAX_VARIABLES = 300
CLAIMS: dict[str, Kind] = {"causes": "causes", "edge": "edge", "confounded": "confounded", "joined": "joined"}
Names = str | Iterable[str] | None


class Suggestions(Answer, Sequence[Suggestion]):
    """What `suggest` returns: a sequence of `Suggestion`, the best first. `record` holds all that is saved."""

    formats = views.FORMATS

    def __init__(self, record: Advice) -> None:
        self.record = record

    @property
    def verdict(self) -> Verdict:
        """One of "ranked", "nothing-open", "impossible" (proved) and "not-found" (not proved)."""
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
        Seconds; 120 by default. The ranking then rests on fewer graphs, and is not `complete`.
    progress
        Called with the stage, the steps done and the steps in all.
    """
    run = Run(DEFAULT_SECONDS if time_limit is None else time_limit, progress)
    counts = {"panel_size": (panel_size, 2), "max_targets": (max_targets, 0), "top": (top, 1), "seed": (seed, 0)}
    for name, (value, least) in counts.items():
        if (value is not None or name in ("top", "seed")) and not (isinstance(value, Integral) and value >= least):
            raise InputError(f"{name} is {value!r}. Give a whole number of {least} or more.")
    record = _usable_record(result)
    allowed = _allowed(record, measurable, manipulable, panel_size, max_targets)
    advice = advise(record, allowed, _question(record, question, claim), int(top), int(seed), run)
    advice.settings = {
        "panel_size": allowed.panel_size,
        "max_targets": allowed.max_targets,
        "measurable": [record.variables[node] for node in members(allowed.measurable)],
        "manipulable": [record.variables[node] for node in members(allowed.manipulable)],
        "seed": int(seed),
        "time_limit": time_limit,
    }
    advice.version, advice.seconds = __version__, round(run.seconds, 3)
    return Suggestions(advice)


def _usable_record(result: Any) -> Record:
    if not isinstance(result, Result | str | os.PathLike):
        raise InputError(f"suggest was given a {type(result).__name__}. Give a result of integrate, or its path.")
    record = (result if isinstance(result, Result) else load(result))._whole.record
    if record.capabilities.basis != "ranked-findings":
        raise InputError(
            f"suggest cannot weigh a new study against a result of {record.method!r}. "
            "Run integrate on the same data with its default method, 'combine'; one table is enough."
        )
    if record.is_refuted:
        raise InputError("No graph fits this result of csat. Run integrate with the method 'combine'.")
    if not record.has_conclusions:
        raise InputError("This result ran out of time before any graph was found to fit. Give integrate more time.")
    if len(record.variables) > MAX_VARIABLES:
        raise InputError(
            f"The result has {len(record.variables):,} variables, and suggest takes at most {MAX_VARIABLES}. "
            "Integrate the variables that matter, and drop the rest."
        )
    return record


def _allowed(
    record: Record, measurable: Names, manipulable: Names, panel_size: int | None, max_targets: int | None
) -> Allowed:
    def nodes(names: Names, default: int, place: str) -> int:
        if names is None:
            return default
        chosen = [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
        for name in chosen:
            if name not in record.variables:
                raise unknown("variable", name, record.variables, place)
        return bitset(map(record.variables.index, chosen))

    can_measure = nodes(measurable, (1 << len(record.variables)) - 1, "measurable")
    can_randomise = nodes(manipulable, can_measure, "manipulable")
    can_measure |= can_randomise  # whoever assigns a value knows it
    if record.graph == "mag-summary":
        if max_targets or (manipulable is not None and can_randomise):
            raise InputError("The MAGs of csat cannot express an experiment. Run integrate with the method 'combine'.")
        can_randomise = 0
    elif max_targets == 0 and manipulable is not None and can_randomise:
        raise InputError("manipulable has no effect when max_targets is 0. Leave one of them out.")
    if can_measure.bit_count() < 2:
        raise InputError("Fewer than two variables can be measured, and a study needs a pair. Allow more.")
    size = min(panel_size or max([2, *(len(study.measured) for study in record.studies)]), can_measure.bit_count())
    targets = min(1 if max_targets is None else max_targets, can_randomise.bit_count(), size)
    return Allowed(can_measure, can_randomise if targets else 0, int(size), int(targets))


def _question(record: Record, question: Sequence[str] | None, claim: str | None) -> Finding | None:
    if question is None:
        if claim is not None:
            raise InputError("claim has no effect without a question. Name the two variables, or leave it out.")
        return None
    if isinstance(question, str) or not isinstance(question, Sequence) or len(question) != 2:
        raise InputError(f"question is {question!r}. Give two variables: the cause, and then the effect.")
    if claim is not None and claim not in CLAIMS:
        raise unknown("claim", claim, CLAIMS)
    Result(record)._check_pair(*question)
    return Finding(CLAIMS[claim or "causes"], tuple(question))
