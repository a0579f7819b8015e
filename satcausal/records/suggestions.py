"""Studies that could be run next, and what they would settle."""

from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Literal

from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges

Verdict = Literal["ranked", "nothing-open", "more-rows", "impossible", "not-found"]


@dataclass(frozen=True)
class Outcome:
    """One way for a study to come out: its `findings`, and the open claims that they prove, each as it would stand.

    `graphs` counts the sampled graphs that lead to it.
    """

    findings: tuple[Finding, ...]
    settles: tuple[Finding, ...]
    graphs: int


@dataclass(frozen=True)
class Reading:
    """If the study finds all of `premise`, every graph that still fits has all of `then`."""

    premise: tuple[Finding, ...]
    then: tuple[Finding, ...]


@dataclass(frozen=True)
class Suggestion:
    """Measure these variables together, and randomise those of `intervene`.

    `all_outcomes` says that the solver has shown that the study cannot come out in any other way.
    """

    measure: tuple[str, ...]
    intervene: tuple[str, ...]
    outcomes: tuple[Outcome, ...]
    readings: tuple[Reading, ...] = ()
    all_outcomes: bool = False

    @property
    def counts(self) -> list[int]:
        """For each sampled graph, how many claims the study would settle if that graph were the truth."""
        return [len(outcome.settles) for outcome in self.outcomes for _ in range(outcome.graphs)]

    @property
    def expected(self) -> float:
        """The mean of `counts`. With a question, that is the share of the sample in which it is answered."""
        return fmean(self.counts)

    @property
    def sure(self) -> bool:
        """Whether it is proved to settle something, however it comes out."""
        return self.all_outcomes and all(outcome.settles for outcome in self.outcomes)


@dataclass
class Advice:
    """All that one run of `suggest` found.

    Attributes
    ----------
    verdict
        "ranked" if there are suggestions. "impossible" is proved: no outcome of any allowed study settles anything.
        "not-found" is not proved. "more-rows": all that is open is `doubtful`.
    question
        With the verdict "nothing-open", it is turned the way that the result answers it.
    open_claims
        How many claims were to be settled.
    doubtful
        The open claims that the findings would settle if the fit did not doubt them, the most uncertain first. They
        lack rows rather than a new design, and are not among `open_claims`.
    twins
        Two fitting graphs, one in which the answer to the question is yes and one in which it is no, that give the
        same outcome in every allowed study.
    complete
        False if the time ran out. What is said is still proved, but fewer studies and graphs were tried.
    """

    verdict: Verdict
    suggestions: list[Suggestion] = field(default_factory=list)
    question: Finding | None = None
    open_claims: int = 0
    twins: tuple[NamedEdges, NamedEdges] | None = None
    complete: bool = True
    seconds: float = 0.0
    settings: dict[str, Any] = field(default_factory=dict)
    version: str = ""
    notes: list[str] = field(default_factory=list)
    doubtful: tuple[Finding, ...] = ()
