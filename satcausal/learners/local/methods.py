"""The tables of local learners. Each takes a search and its targets, and its options by keyword."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, NamedTuple

from satcausal.learners.local import candidates, grow_shrink, patterns, structure, wlcmb, y_structures
from satcausal.learners.local.local_fci import local_fci
from satcausal.learners.local.neighbourhoods import Neighbourhoods
from satcausal.learners.local.search import LocalSearch, Members
from satcausal.learners.local.stmb import stmb

SetLearner = Callable[..., list[Members]]


def mmpc(search: LocalSearch, targets: Sequence[int], *, symmetry: bool = True) -> list[Members]:
    return Neighbourhoods(search, candidates.max_min, symmetry).neighbours(targets)


def hiton_pc(
    search: LocalSearch, targets: Sequence[int], *, symmetry: bool = True, interleaved: bool = False
) -> list[Members]:
    find = candidates.interleaved_hiton if interleaved else candidates.hiton
    return Neighbourhoods(search, find, symmetry).neighbours(targets)


def mmmb(search: LocalSearch, targets: Sequence[int], *, symmetry: bool = True) -> list[Members]:
    return Neighbourhoods(search, candidates.max_min, symmetry).blankets(targets)


def hiton_mb(
    search: LocalSearch, targets: Sequence[int], *, symmetry: bool = True, interleaved: bool = False
) -> list[Members]:
    find = candidates.interleaved_hiton if interleaved else candidates.hiton
    return Neighbourhoods(search, find, symmetry).blankets(targets)


def pcmb(search: LocalSearch, targets: Sequence[int]) -> list[Members]:
    return Neighbourhoods(search, candidates.get_pcd).blankets(targets)


def ipcmb(search: LocalSearch, targets: Sequence[int]) -> list[Members]:
    return Neighbourhoods(search, candidates.recognize).blankets(targets, confirm_spouses=False)


def _one_by_one(learner: Callable[..., Members]) -> SetLearner:
    @wraps(learner)
    def for_each(search: LocalSearch, targets: Sequence[int], **options: Any) -> list[Members]:
        return [learner(search, target, **options) for target in targets]

    return for_each


BLANKETS: dict[str, SetLearner] = {
    "gsmb": _one_by_one(grow_shrink.gsmb),
    "iamb": grow_shrink.iamb_of_each,
    "inter-iamb": _one_by_one(grow_shrink.inter_iamb),
    "fast-iamb": _one_by_one(grow_shrink.fast_iamb),
    "iamb-fdr": _one_by_one(grow_shrink.iamb_fdr),
    "kiamb": _one_by_one(wlcmb.kiamb),
    "lrh": _one_by_one(wlcmb.lrh),
    "wlcmb": _one_by_one(wlcmb.wlcmb),
    "hiton-mb": hiton_mb,
    "mmmb": mmmb,
    "pcmb": pcmb,
    "ipcmb": ipcmb,
    "stmb": _one_by_one(stmb),
}
NEIGHBOURS: dict[str, SetLearner] = {"mmpc": mmpc, "hiton-pc": hiton_pc}
STRUCTURES: dict[str, Callable[..., structure.LocalGraph]] = {
    "pcd-by-pcd": structure.pcd_by_pcd,
    "cmb": structure.cmb,
    "local-fci": local_fci,
}

EQUIVALENCE_BASES: dict[str, Callable[[LocalSearch, int], Members]] = {
    "iamb": grow_shrink.iamb,
    "inter-iamb": grow_shrink.inter_iamb,
    # With the symmetry correction, a copy would separate its twin from the target.
    "hiton-pc": lambda search, target: hiton_pc(search, [target], symmetry=False)[0],
}
"""The learners that TIE* can repeat."""

PAIRS: dict[str, Callable[..., Iterable[patterns.Claim]]] = {
    "lcd": patterns.lcd,
    "ccc": patterns.ccc,
    "lcd-strict": patterns.lcd_strict,
    "ccu": patterns.ccu,
    "y-structures": y_structures.y_structures,
    "blcd": y_structures.blcd,
    "cd-b": y_structures.cd_b,
    "cd-h": y_structures.cd_h,
}


class Capabilities(NamedTuple):
    """Whether a method uses `tests`, a `score`, or both; and whether it `allows_for_width` in its own level."""

    tests: bool = True
    score: bool = False
    allows_for_width: bool = False


CAPABILITIES = {
    "iamb-fdr": Capabilities(allows_for_width=True),
    "blcd": Capabilities(tests=False, score=True),
    "cd-b": Capabilities(tests=False, score=True),
    "cd-h": Capabilities(score=True),
}
"""Of the methods that differ from the usual."""
