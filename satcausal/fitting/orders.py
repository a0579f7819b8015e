"""The search over causal orders: BOSS (Andrews et al. 2023), with the warm starts of FLOP (arXiv 2510.04970).

Each variable takes its parents among the earlier ones, by growing and shrinking. Each in turn slides through the order
and stays where the total cost is least.
"""

import math
from typing import NamedTuple

import numpy as np

from satcausal.core.compiling import inlined, inner, lean, pasted
from satcausal.fitting.regressions import LEAST_NOISE, family_loss, partial_out, pooled_row, take_away, uncut_rows
from satcausal.fitting.state import NO_OWNER, Filled, Space

TIE = 1e-3
"""Costs this near are equal, so that rounding never chooses between equivalent orders."""


class Families(NamedTuple):
    """With V variables, row v is v's family, row V + v the one it would have after a slide, and two rows are spare."""

    parents: np.ndarray
    sizes: np.ndarray
    cost: np.ndarray
    tempting: np.ndarray  # the terms that would lower the cost, whether or not the order allows them


class Scratch(NamedTuple):
    needed: np.ndarray  # effect, term: the squared partial correlation that pays the price
    basis: np.ndarray
    left: np.ndarray
    appeal: np.ndarray
    worth: np.ndarray
    refused: np.ndarray
    changed: np.ndarray


@inlined
def _copy(families: Families, source: int, target: int) -> None:
    families.sizes[target], families.cost[target] = families.sizes[source], families.cost[source]
    for place in range(families.sizes[source]):
        families.parents[target, place] = families.parents[source, place]
    old, new = families.tempting[source], families.tempting[target]
    for term in range(len(old)):
        new[term] = old[term]


@inlined
def _is_earlier(owners: np.ndarray, position: np.ndarray, term: int, variable: int) -> bool:
    first, second = owners[term, 0], owners[term, 1]
    return first == NO_OWNER or max(position[first], position[second]) < position[variable]


@pasted
def _grow(
    space: Space, filled: Filled, scratch: Scratch, families: Families, position: np.ndarray, variable: int, row: int
) -> None:
    """Add the most appealing earlier term until none pays its price."""
    start, basis, left, appeal = space.start, scratch.basis, scratch.left, scratch.appeal
    parents, tempting, needed = families.parents[row], families.tempting[row], scratch.needed[variable]
    refused, owners, size = scratch.refused, space.owners, len(left)
    floor = 10 * LEAST_NOISE * uncut_rows(filled, variable)
    pooled_row(filled, variable, -1, left)
    done = place = 0
    while True:
        while place < families.sizes[row]:
            refused[parents[place]] = True
            for column in range(start[parents[place]], start[parents[place] + 1]):
                partial_out(filled, variable, column, basis, done)
                take_away(left, basis[done])
                done += 1
            place += 1
        for j in range(size):
            appeal[j] = 0.0
        for own in range(start[variable + 1] - start[variable]):
            partial_out(filled, variable, start[variable] + own, basis, done + own)
            residual = basis[done + own]
            for j in range(size):
                appeal[j] += residual[j] * residual[j] / (abs(left[j]) + floor)
        if size > len(needed):
            for term in range(len(needed)):
                appeal[term] = appeal[start[term]]
                for column in range(start[term] + 1, start[term + 1]):
                    appeal[term] += appeal[column]
        best, most = -1, 0.0
        for term in range(len(needed)):
            tempting[term] = appeal[term] > needed[term]
        for term in range(len(needed)):
            if tempting[term] and not refused[term] and _is_earlier(owners, position, term, variable):
                lead = appeal[term] - needed[term]
                if lead > most:
                    best, most = term, lead
        if best < 0 or place == len(parents):
            return
        parents[place] = best
        families.sizes[row] += 1


@inner
def _choose_parents(
    space: Space, filled: Filled, scratch: Scratch, families: Families, position: np.ndarray, variable: int, row: int
) -> None:
    """Start from the parents in this row that are still earlier."""
    parents, price, worth, count = families.parents[row], space.price[variable], scratch.worth, 0
    for place in range(families.sizes[row]):
        if _is_earlier(space.owners, position, parents[place], variable):
            parents[count] = parents[place]
            count += 1
    families.sizes[row] = count
    for term in range(len(price)):
        scratch.refused[term] = False
    shrunk, first, loss = True, True, 0.0
    while shrunk:
        _grow(space, filled, scratch, families, position, variable, row)
        if not first and families.sizes[row] == count:
            break
        count, shrunk, first = families.sizes[row], False, False
        while True:
            loss = family_loss(filled, space.start, variable, parents, count, worth)
            worst, least = -1, 0.0
            for place in range(count):
                if worth[place] - price[parents[place]] < least:
                    worst, least = place, worth[place] - price[parents[place]]
            if worst < 0:
                break
            count, shrunk = count - 1, True
            parents[worst] = parents[count]
        families.sizes[row] = count
    for place in range(count):
        loss += price[parents[place]]
    families.cost[row] = loss if loss == loss else math.inf


@inlined
def _has_parent(owners: np.ndarray, parents: np.ndarray, count: np.ndarray, row: int, other: int) -> bool:
    for place in range(count[row]):
        if owners[parents[row, place], 0] == other or owners[parents[row, place], 1] == other:
            return True
    return False


@inlined
def _is_tempted(owned: np.ndarray, tempting: np.ndarray, row: int, other: int) -> bool:
    found = False
    for place in range(owned.shape[1]):
        found |= tempting[row, owned[other, place]]
    return found


@lean
def slide(
    space: Space,
    filled: Filled,
    scratch: Scratch,
    families: Families,
    owned: np.ndarray,
    order: np.ndarray,
    position: np.ndarray,
    movers: np.ndarray,
) -> None:
    """Move each of the `movers` to its best place. `owned` lists the terms computed from each variable.

    With no movers, choose every variable's parents.
    """
    size = len(order)
    trial, kept = 2 * size, 2 * size + 1
    owners, after, changed = space.owners, space.after, scratch.changed
    parents, count, cost, tempting = families
    for variable in range(0 if len(movers) else size):
        _choose_parents(space, filled, scratch, families, position, variable, variable)
    for mover in movers:
        home = int(position[mover])
        best, least = home, -TIE
        for step in (-1, 1):
            _copy(families, mover, trial)
            others, place = 0.0, home + step
            while 0 <= place < size:
                other = order[place]
                if after[other, mover] or after[mover, other]:
                    break
                position[mover] = place + step / 2
                if step < 0:
                    own = _has_parent(owners, parents, count, trial, other)
                    changed[other] = _is_tempted(owned, tempting, other, mover)
                else:
                    own = _is_tempted(owned, tempting, trial, other)
                    changed[other] = _has_parent(owners, parents, count, other, mover)
                if own:
                    _choose_parents(space, filled, scratch, families, position, mover, trial)
                if changed[other]:
                    _copy(families, other, size + other)
                    _choose_parents(space, filled, scratch, families, position, other, size + other)
                    others += cost[size + other] - cost[other]
                if others + cost[trial] - cost[mover] < least:
                    best, least = place, others + cost[trial] - cost[mover] - TIE
                    _copy(families, trial, kept)
                place += step
        step = 1 if best > home else -1
        for place in range(home, best, step):
            other = order[place] = order[place + step]
            position[other] = place
            if changed[other]:
                _copy(families, size + other, other)
        order[best], position[mover] = mover, best
        if best != home:
            _copy(families, kept, mover)
