"""What a bound leaves for clingo to search: the input of `quartets.lp` and `clashes.lp`."""

from collections.abc import Iterator

import numpy as np

from satcausal.integrators.weighted.clingo_process import Program
from satcausal.integrators.weighted.problem import LARGEST_WEIGHT
from satcausal.integrators.weighted.quartets import Quartets
from satcausal.integrators.weighted.relaxation import Answers, Bound, Relaxation

_ANSWERS = {False: "connected", True: "separated"}


def remainder(relaxation: Relaxation, bound: Bound, most: int) -> Program | None:
    """For the graphs that give the decided answers and lose `most` or less. None if there can be no such graph.

    `most` may be at most `LARGEST_WEIGHT` above the floor.
    """
    assert most - bound.floor <= LARGEST_WEIGHT
    quartets = relaxation.quartets
    penalty, left = quartets.penalties(bound.shares), -1
    penalty[penalty > most - bound.floor] = np.inf
    while left != (left := int(np.isfinite(penalty).sum())):
        cheapest = penalty.min(axis=1, keepdims=True)
        if (slack := most - bound.floor - cheapest.sum()) < 0:
            return None
        above = penalty - cheapest
        least = quartets.least(above)
        total = np.array([quartets.per_question(side) for side in least])
        # An answer is charged by every quartet that holds its question.
        elsewhere = np.where(quartets.asked, total[:, quartets.questions] - np.minimum(least, slack + 1), 0)
        for slot, answers in enumerate(quartets.patterns.T.astype(int)):
            penalty[above + elsewhere[answers, :, slot].T > slack] = np.inf
    barred = np.isinf(total)
    facts = settled_facts(bound.decided | {(question, not answer) for answer, question in np.argwhere(barred).tolist()})
    facts += _options(quartets, above, ~barred.any(axis=0))
    for number, (clash, price) in enumerate(zip(relaxation.clashes, bound.prices.astype(int), strict=False)):
        facts.append(f"price({number},{price}).")
        facts += (f"clash({number},{question},{_ANSWERS[apart]})." for question, apart in sorted(clash))
    return Program(("quartets", "clashes"), facts, int(slack))


def settled_facts(answers: Answers) -> list[str]:
    return [f"settled({question},{_ANSWERS[apart]})." for question, apart in sorted(answers)]


def _options(quartets: Quartets, penalty: np.ndarray, is_open: np.ndarray) -> Iterator[str]:
    yield from (f"separates({pattern},{slot})." for pattern, slot in np.argwhere(quartets.patterns).tolist())
    open_slots = quartets.asked & is_open[quartets.questions]
    for quartet in np.flatnonzero(open_slots.any(axis=1)):
        for slot in np.flatnonzero(open_slots[quartet]):
            yield f"slot({quartet},{slot},{quartets.questions[quartet, slot]})."
        order = np.argsort(penalty[quartet], kind="stable")[: np.isfinite(penalty[quartet]).sum()]
        steps = np.diff(penalty[quartet, order], prepend=0).astype(int).tolist()
        for place, (pattern, step) in enumerate(zip(order.tolist(), steps, strict=True)):
            yield f"option({quartet},{place},{pattern},{step})."
