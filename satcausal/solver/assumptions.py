"""Tools that need only one question answered, by any solver: do these assumptions fit?"""

from collections.abc import Callable, Collection, Iterable
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Fits(Protocol[Item]):
    """Answers True, False, or None for "gave up", and a core: after False, those of the assumptions that suffice."""

    def __call__(self, assumed: list[Item], /) -> tuple[bool | None, Collection[Item]]: ...


def minimal_core(
    fits: Fits[Item], core: Iterable[Item], stop: Callable[[], bool], *, leap: bool = False
) -> tuple[list[Item], bool]:
    """Leave out what the core can do without, from its end. Also says whether what is left is minimal (a MUS).

    With `leap`, many are left out at once while that works, which pays if `fits` finds no smaller cores itself.
    """
    needed: list[Item] = []
    doubtful, minimal = list(core), True
    length = len(doubtful) if leap else 1
    while doubtful and not stop():
        length = min(length, len(doubtful))
        answer, smaller = fits([*needed, *doubtful[:-length]])
        if answer is False:
            doubtful = list(filter(set(smaller).__contains__, doubtful[:-length]))
            length *= 2 if leap else 1
        elif length > 1:
            length //= 2
        else:
            needed.append(doubtful.pop())
            minimal &= answer is True
    return needed + doubtful, minimal and not doubtful


def trimmed_core(fits: Fits[Item], core: list[Item]) -> list[Item]:
    """Ask again with the core alone, while that helps. This is far cheaper than a minimal one."""
    while True:
        answer, smaller = fits(core)
        if answer is not False or len(smaller) == len(core):
            return core
        core = list(smaller)


def backbone(
    fits: Callable[[Item], bool | None],
    satisfied: Callable[[list[Item]], Collection[Item]],
    claims: Iterable[Item],
    stop: Callable[[], bool],
) -> dict[Item, bool | None]:
    """Whether each claim can hold; the denials of those that cannot are the backbone. Claims not reached are missing.

    After a claim that fits, `satisfied` picks the others that hold in the same graph, and so need no query.
    """
    can_hold: dict[Item, bool | None] = {}
    waiting = list(claims)[::-1]
    while waiting and not stop():
        claim = waiting.pop()
        can_hold[claim] = fits(claim)
        if can_hold[claim]:
            can_hold |= dict.fromkeys(satisfied(waiting), True)
            waiting = [other for other in waiting if other not in can_hold]
    return can_hold


def grant_most(fits: Fits[Item], wishes: Iterable[Item], stop: Callable[[], bool]) -> list[Item] | None:
    """Give wishes up, the last of each core first, until the rest fit. None if no graph was found even without any.

    Random wishes make this a sampler of graphs. A core may also name what a search that gave up was stuck on.
    """
    left = list(wishes)
    while not stop():
        answer, core = fits(left)
        if answer or not left:
            return left if answer else None
        if blamed := [wish for wish in left if wish in core]:
            left.remove(blamed[-1])
        else:
            left.clear()
    return None
