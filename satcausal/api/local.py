"""Learning around one variable: its blanket, its neighbours, its direct causes and effects; and causal pairs."""

from collections.abc import Iterable
from typing import Any

from satcausal.core.options import whole_number
from satcausal.learners.local.answers import LocalInquiry
from satcausal.learners.local.methods import BLANKETS, EQUIVALENCE_BASES, NEIGHBOURS, PAIRS, STRUCTURES
from satcausal.records.local import Blanket, CausalPairs, EquivalentBlankets, LocalStructure, Neighbours
from satcausal.studies.inputs import keeps_inputs

DEFAULT_BLANKET = "hiton-mb"


@keeps_inputs
def blanket(data: Any, target: str, method: str = DEFAULT_BLANKET, **options: Any) -> Blanket:
    """The smallest set of variables given which the target is independent of all others.

    Parameters
    ----------
    data
        A path, a data frame, a `Study` or an `Oracle`.
    method
        "gsmb", "iamb", "inter-iamb", "fast-iamb", "iamb-fdr", "kiamb", "lrh" or "wlcmb"; or, telling neighbours from
        spouses, "hiton-mb", "mmmb", "pcmb", "ipcmb" or "stmb".
    **options
        `test`, `alpha`, `max_depth`, `min_rows_per_cell`, `argue`, `time_limit`, `progress` and the method's own.
        By default alpha is 0.01, or 0.5 divided by the number of variables if that is less.
    """
    return LocalInquiry(data, method, BLANKETS, options, [target]).blankets([target])[target]


@keeps_inputs
def blankets(
    data: Any, targets: Iterable[str] | None = None, method: str = DEFAULT_BLANKET, **options: Any
) -> dict[str, Blanket]:
    """`blanket` for several targets, by default all. They share one reading of the data, and one count of tests."""
    return LocalInquiry(data, method, BLANKETS, options).blankets([targets] if isinstance(targets, str) else targets)


@keeps_inputs
def neighbours(data: Any, target: str, method: str = "hiton-pc", **options: Any) -> Neighbours:
    """The target's parents and children, by "hiton-pc" or "mmpc". The options are those of `blanket`."""
    return LocalInquiry(data, method, NEIGHBOURS, options, [target]).neighbours(target)


@keeps_inputs
def local_structure(data: Any, target: str, method: str = "pcd-by-pcd", **options: Any) -> LocalStructure:
    """The target's causes and effects: by "pcd-by-pcd" or "cmb", or by "local-fci", which allows hidden causes."""
    return LocalInquiry(data, method, STRUCTURES, options, [target]).structure(target)


@keeps_inputs
def equivalent_blankets(
    data: Any, target: str, method: str = "iamb", *, max_blankets: int = 100, **options: Any
) -> EquivalentBlankets:
    """All minimal blankets, by TIE*. There are several where variables carry the same information, as copies do.

    `method` is the learner that it repeats: "iamb", "inter-iamb", or "hiton-pc" for sets of neighbours.
    """
    most = whole_number("max_blankets", max_blankets, 1)
    return LocalInquiry(data, method, EQUIVALENCE_BASES, options, [target]).equivalent_blankets(target, most)


@keeps_inputs
def causal_pairs(data: Any, method: str | None = None, **options: Any) -> CausalPairs:
    """Pairs of cause and effect that small patterns prove, even with hidden common causes.

    Parameters
    ----------
    method
        "lcd", "ccc" and "lcd-strict" need `exogenous`, the names of variables that no other causes. "y-structures",
        "blcd", "cd-b" and "cd-h" need no knowledge, and "ccu" finds what does not cause what. The default is
        "lcd-strict" if `exogenous` is given, and otherwise "y-structures".
    """
    method = method or ("lcd-strict" if "exogenous" in options else "y-structures")
    return LocalInquiry(data, method, PAIRS, options).causal_pairs()
