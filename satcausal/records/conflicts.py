"""Where the studies clash, and what is likely to be behind it."""

from dataclasses import dataclass, field
from typing import Literal

from satcausal.records.explanation import Argument
from satcausal.records.findings import BY_DESIGN, CERTAIN, Finding
from satcausal.records.record import Status

Suspicion = Literal[
    "knowledge",
    "undeclared-intervention",
    "failed-intervention",
    "strong-intervention",
    "off-target",
    "split",
    "swap",
    "study",
    "weak-test",
    "unclear",
]


def is_knowledge(finding: Finding) -> bool:
    """Whether the user stated it. What follows from a study's design is as certain, but has another remedy."""
    return finding.strength == CERTAIN and finding.source != BY_DESIGN and finding.kind != "exogenous"


@dataclass(frozen=True)
class Cause:
    """A likely cause, judged from the pattern of disagreement. It is a lead to follow up, and no proof."""

    kind: Suspicion
    study: str | None = None
    variables: tuple[str, ...] = ()


@dataclass(frozen=True)
class Change:
    claim: Finding
    now: Status
    then: Status


@dataclass(frozen=True)
class Clash:
    """One dropped finding.

    Attributes
    ----------
    against
        Kept findings that no graph fits together with it, the strongest first; `minimal` if none can be left out.
        Empty where none were found. `fits` then says if the finding is shown to fit after all.
    margin
        The strength of the weakest finding needed to beat it, less its own; a lower bound unless `exact_margin`.
    overturned, changes
        Had it ranked first: the kept findings that would have been dropped, and the statuses that would differ.
        None where that was not worked out. With `nearby_only`, pairs far from these findings were not looked at.
    repairs
        Other sets of kept findings whose removal lets it fit, the lightest first. Each is minimal.
    """

    finding: Finding
    against: tuple[Finding, ...] = ()
    minimal: bool = False
    fits: bool = False
    margin: float | None = None
    exact_margin: bool = False
    argument: Argument | None = None
    overturned: tuple[Finding, ...] | None = None
    changes: tuple[Change, ...] | None = None
    nearby_only: bool = False
    repairs: tuple[tuple[Finding, ...], ...] | None = None
    note: str = ""


@dataclass(frozen=True)
class ClashGroup:
    cause: Cause
    clashes: tuple[Clash, ...]


@dataclass(frozen=True)
class StudyDissent:
    """One row of the table of disagreement.

    Attributes
    ----------
    lost, gained
        The pairs on which it is outvoted: it finds no dependence where the others do, or the reverse.
    tied
        The disputed pairs with as many studies on its side as against it.
    score
        Orders the table: each pair counts for as much as the share of the disputing studies that are against this one.
    dropped, prevailed
        How many of its findings were dropped, and how many dropped findings of other studies it helped to beat.
    suspicion
        Set if the study stands out from the others.
    """

    study: str
    lost: tuple[tuple[str, str], ...] = ()
    gained: tuple[tuple[str, str], ...] = ()
    tied: tuple[tuple[str, str], ...] = ()
    score: float = 0.0
    dropped: int = 0
    prevailed: int = 0
    suspicion: Cause | None = None


@dataclass(frozen=True)
class Difference:
    """Studies whose effects differ from those of the `others` by more than chance and the usual drift.

    Attributes
    ----------
    kind, variables
        "reversed": all edges of one variable flip, as if its column were coded the other way round. "opposite": the
        sign of one pair does. "size": the size of one pair differs.
    outvoted
        False if there are as many `studies` as `others`, so that either side may be the odd one.
    or_reversed
        Of an opposite pair, the ends with no other edge to compare. Their columns may as well be reversed.
    """

    kind: Literal["reversed", "opposite", "size"]
    variables: tuple[str, ...]
    studies: tuple[str, ...]
    others: tuple[str, ...]
    pairs: tuple[tuple[str, str], ...]
    outvoted: bool
    or_reversed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Disagreement:
    """The groups that matter most come first, and so does the study that disagrees most."""

    groups: list[ClashGroup] = field(default_factory=list)
    studies: list[StudyDissent] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
