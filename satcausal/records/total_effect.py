"""The total effect of one variable on another, as plain data. Intervals are of 95%."""

from dataclasses import dataclass
from typing import Literal

from satcausal.records.effects import Sign, StudyEffect

Method = Literal["randomised", "adjustment", "chain", "no-path", "confounded", "unmeasured"]
"""The last three give no estimate from the data: the graph has no causal path; a hidden cause is in the way; or no
study has what is needed."""


@dataclass(frozen=True)
class Estimate:
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class StudyEstimate:
    """In the units of the pooled estimate. Where those are standard deviations, `own_units` is in the study's."""

    study: str
    estimate: float
    low: float
    high: float
    randomised: bool
    adjustment: tuple[str, ...]
    own_units: Estimate | None = None


@dataclass(frozen=True)
class Link:
    """One arrow of a chain, with its standardised size in the studies that give it."""

    cause: str
    outcome: str
    size: Estimate
    by_study: tuple[StudyEffect, ...]


@dataclass(frozen=True)
class Account:
    """What a share of the sampled graphs say.

    `variables` are the ends of the hidden cause that is in the way, or of an arrow that no study can estimate. In the
    second case, `adjustment` is what a study would have to measure. Graphs without a causal path (`has_path`) still
    give a value where the data can: that of a weak effect which they missed. `backwards`, the outcome causes the cause.
    """

    probability: float
    method: Method
    value: Estimate | None = None
    adjustment: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    has_path: bool = True
    backwards: bool = False


@dataclass(frozen=True)
class Contrast:
    """The change in the outcome for one more unit of the cause, or for `level` in place of `reference`.

    Attributes
    ----------
    outcome_level
        For an outcome of labels or of two values, the one whose probability changes.
    identified, estimate, low, high
        If it is not identified there is no estimate. If only the graphs' disagreement is to blame, `low` and `high`
        span what they say.
    in_deviations, standardised
        Whether the numbers count standard deviations, since the studies share no unit; and in any case, those that do.
    adjustment
        The set of the study that weighs most.
    accounts
        What the graphs say, the most probable first.
    halves
        The slopes below and above each study's median of the cause, if they clearly differ.
    sign
        Of the studies' own estimates, as for an edge.
    """

    identified: bool
    method: Method
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    in_deviations: bool = False
    standardised: Estimate | None = None
    adjustment: tuple[str, ...] | None = None
    by_study: tuple[StudyEstimate, ...] = ()
    heterogeneity: float | None = None
    log_p: float | None = None
    links: tuple[Link, ...] = ()
    accounts: tuple[Account, ...] = ()
    level: str | None = None
    reference: str | None = None
    outcome_level: str | None = None
    halves: tuple[Estimate, ...] = ()
    sign: Sign | None = None


@dataclass(frozen=True)
class TotalEffect:
    """`contrasts` has one entry, unless a variable has three categories or more: then the clearest is first."""

    cause: str
    outcome: str
    probability: float
    contrasts: tuple[Contrast, ...]
    notes: tuple[str, ...] = ()
