"""A lower bound on the loss, from a linear programme over quartets, and what it leaves for clingo to search."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, OptimizeResult, minimize
from scipy.sparse import csr_array

from satcausal.core.run import Run
from satcausal.integrators.weighted.clingo_process import Program
from satcausal.integrators.weighted.problem import LARGEST_WEIGHT, Costs
from satcausal.integrators.weighted.quartets import Quartets

COLD, WARM = (0.5, 0.1, 0.02, 0.004), (0.1, 0.015)
"""How far the minimum is smoothed in each stage, in typical weights: from nothing, and from an earlier bound."""
STEPS = 60
DETERRENT = 300
"""What it costs, in typical weights, to leave an answer that was decided."""

Answers = frozenset[tuple[int, bool]]
"""The numbers of some questions, each with True for "separated"."""


@dataclass(frozen=True)
class Bound:
    """The loss of a graph that gives the `decided` answers is `floor`, plus what each quartet's pattern costs by
    `shares` beyond its cheapest, plus the price of each clash for every answer but one by which the graph escapes it.

    `belief` says for each question how far the programme's own solution answers "separated", from 0 to 1.
    """

    decided: Answers
    floor: int
    shares: np.ndarray
    prices: np.ndarray
    belief: np.ndarray


class Relaxation:
    """`clashes` are answers that no graph gives together; add to them at any time. `unit` is a typical weight."""

    def __init__(self, quartets: Quartets, costs: Costs) -> None:
        self.quartets = quartets
        self.clashes: dict[Answers, None] = {}
        self.extra = np.array(costs.if_separated) - costs.if_connected
        self._all_connected = sum(costs.if_connected)
        # Dependences can be very heavy, so it is the independences that set the size of the loss.
        typical = np.abs(self.extra[self.extra < 0 if (self.extra < 0).any() else self.extra > 0])
        self.unit = float(np.median(typical)) if len(typical) else 1.0

    def bound(self, decided: Answers, start: Bound | None, run: Run) -> Bound:
        """Maximise a soft minimum with L-BFGS, making it sharper in stages."""
        extra, base, deterrent = self.extra.copy(), self._all_connected, round(DETERRENT * self.unit)
        for question, apart in decided:
            base += (extra[question] + deterrent) * apart
            extra[question] = -deterrent if apart else deterrent
        signs, limits = self._inequalities()
        shares, prices = np.zeros(self.quartets.questions.shape), np.zeros(len(limits))
        if start:
            shares, prices[: len(start.prices)] = start.shares, start.prices
        for heat in self.unit * np.array(WARM if start else COLD):
            shares, prices, belief = self._climb(extra / heat, signs, limits, shares / heat, prices / heat, run)
            shares, prices = shares * heat, prices * heat
        prices = np.rint(np.clip(prices, 0, LARGEST_WEIGHT))
        shares = self.quartets.whole_shares(extra + prices @ signs, shares)
        floor = int(base) + int(self.quartets.costs(shares).min(axis=1).sum()) - int(prices @ limits)
        return Bound(decided, floor, shares, prices, belief)

    def _inequalities(self) -> tuple[csr_array, np.ndarray]:
        """The clashes as `signs @ separated <= limits`."""
        entries = [(row, k, 1 if apart else -1) for row, clash in enumerate(self.clashes) for k, apart in clash]
        rows, columns, signs = np.array(entries, int).reshape(-1, 3).T
        limits = np.bincount(rows[signs > 0], minlength=len(self.clashes)) - 1
        return csr_array((signs, (rows, columns)), shape=(len(limits), len(self.extra))), limits

    def _climb(
        self, extra: np.ndarray, signs: csr_array, limits: np.ndarray, shares: np.ndarray, prices: np.ndarray, run: Run
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        quartets, split, by_question = self.quartets, shares.size, signs.T.tocsr()
        table = quartets.patterns.astype(np.float32)
        belief = np.zeros(len(extra))

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            totals = extra + by_question @ flat[split:]
            costs = quartets.costs(quartets.adding_up_to(totals, flat[:split].reshape(shares.shape)))
            cheapest = costs.min(axis=1, keepdims=True)
            odds = np.exp(np.maximum(cheapest - costs, -30, dtype=np.float32))
            mass = odds.sum(axis=1, keepdims=True, dtype=float)
            separated = odds @ table / mass
            belief[:] = quartets.per_question(separated) / quartets.holders
            slopes = -quartets.adding_up_to(0, separated).ravel(), limits - signs @ belief
            return np.log(mass).sum() - cheapest.sum() + flat[split:] @ limits, np.concatenate(slopes)

        def watch_clock(intermediate_result: OptimizeResult) -> None:
            if run.expired:
                raise StopIteration

        start = np.append(shares, prices)
        bounds = Bounds(np.where(np.arange(len(start)) < split, -np.inf, 0)) if len(prices) else None
        options = {"maxiter": STEPS, "ftol": 0, "maxcor": 5}
        found = minimize(objective, start, (), "L-BFGS-B", True, bounds=bounds, callback=watch_clock, options=options)
        return found.x[:split].reshape(shares.shape), found.x[split:], belief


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
