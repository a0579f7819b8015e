"""The steps of a Markov chain over graphs, each judged on the true likelihood.

Each variable has a time, and causes come earlier than their effects. That keeps the graph acyclic, and makes the prior
that of a random order. A step draws the times of two variables anew, so its odds gain the ratio of the room they have.
"""

import math
from typing import NamedTuple

import numpy as np

from satcausal.core.compiling import inlined, inner, lean, pasted
from satcausal.fitting.likelihood import MOST_NUMBERS, refit_each
from satcausal.fitting.regressions import family_loss
from satcausal.fitting.state import NO_OWNER, Anchor, Filled, Model, Space

ARROW, HIDDEN, TURN, HAND_OVER, EXCHANGE = range(5)
LARGEST_DISTRICT = 8
"""How many variables a chain of hidden common causes may link, since all their equations are refitted together."""
MEMORY = 1 << 16
MEMORY_MARGIN = 4.0
"""A step is not fitted again if it once fell this far short, plus a tenth of its loss, of what it needs now."""


class Chain(NamedTuple):
    time: np.ndarray
    links: np.ndarray  # later, earlier: how many arrows and rules of knowledge demand this order
    near: np.ndarray  # variable, place: those linked to it or sharing a hidden cause with it, and some that were
    near_count: np.ndarray
    seen: np.ndarray  # the hashes of steps that were fitted before
    seen_gain: np.ndarray
    edits: np.ndarray  # the step under way: ARROW or HIDDEN, an effect, and a term
    lists: np.ndarray  # room for four lists of terms
    worth: np.ndarray  # room for five of numbers
    tally: np.ndarray  # the log likelihood gained, and the work done
    anchor: Anchor


Times = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
"""The first four parts of a chain, which are quicker to hand over than all of it."""


@inlined
def _meet(near: np.ndarray, count: np.ndarray, a: int, b: int) -> None:
    for place in range(count[a]):
        if near[a, place] == b:
            return
    if a != b:
        near[a, count[a]], near[b, count[b]] = b, a
        count[a] += 1
        count[b] += 1


@lean
def list_near(chain: Chain, hidden: np.ndarray) -> None:
    """Steps go through these lists, so that they cost the same however many variables there are."""
    links, near, count = chain.links, chain.near, chain.near_count
    count[:] = 0
    for a in range(len(count)):
        for b in range(len(count)):
            if links[a, b] or (hidden[a, b] and a < b and not links[b, a]):
                near[a, count[a]], near[b, count[b]] = b, a
                count[a] += 1
                count[b] += 1


@inlined
def _causes(chain: Chain, arrows: np.ndarray, variable: int, terms: np.ndarray, count: int) -> int:
    """Append the terms of the variable's equation."""
    near = chain.near
    for place in range(chain.near_count[variable]):
        if arrows[variable, near[variable, place]]:
            terms[count], count = near[variable, place], count + 1
    for term in range(len(arrows), arrows.shape[1]):
        if arrows[variable, term]:
            terms[count], count = term, count + 1
    return count


@inlined
def _toggle(space: Space, model: Model, chain: Chain, edit: int) -> float:
    """Returns the change in price."""
    kind, effect, term = chain.edits[edit, 0], chain.edits[edit, 1], chain.edits[edit, 2]
    if kind == HIDDEN:
        _meet(chain.near, chain.near_count, effect, term)
        on = model.hidden[effect, term] = model.hidden[term, effect] = not model.hidden[effect, term]
        beside = model.arrows[effect, term] + model.arrows[term, effect] * 1
        return (space.hidden_price[effect, term] + space.bow_price * beside) * (2 * on - 1)
    on = model.arrows[effect, term] = not model.arrows[effect, term]
    if space.owners[term, 0] != NO_OWNER:
        for side in range(2):
            _meet(chain.near, chain.near_count, effect, space.owners[term, side])
            chain.links[effect, space.owners[term, side]] += 2 * on - 1
    beside = term < len(model.hidden) and model.hidden[effect, term]
    return (space.price[effect, term] + space.bow_price * beside) * (2 * on - 1)


@inlined
def _edit(edits: np.ndarray, count: int, kind: int, effect: int, term: int) -> int:
    edits[count, 0], edits[count, 1], edits[count, 2] = kind, effect, term
    return count + 1


@inlined
def _span(times: Times, variable: int, ignored: int) -> tuple[float, float]:
    (time, links, near, count), low, high = times, 0.0, 1.0
    for place in range(count[variable]):
        other = near[variable, place]
        moment, counts = time[other], other != ignored  # with `&` there is no branch to guess wrong
        low = moment if counts & (links[variable, other] > 0) & (moment > low) else low
        high = moment if counts & (links[other, variable] > 0) & (moment < high) else high
    return low, high


@inner
def _room(times: Times, a: int, b: int, draw: bool) -> float:
    """The area of the times that the two may have. With `draw`, they get a random point in it."""
    time, links, _, _ = times
    if links[a, b]:
        a, b = b, a
    (low_a, high_a), (low_b, high_b) = _span(times, a, b), _span(times, b, a)
    ordered = a != b and links[b, a] > 0
    if ordered:
        high_a, low_b = high_a if high_a < high_b else high_b, low_a if low_a > low_b else low_b
    if low_a >= high_a or low_b >= high_b or links[a, b]:
        return 0.0
    while draw:
        time[a] = low_a + (high_a - low_a) * np.random.random()
        time[b] = low_b + (high_b - low_b) * np.random.random()
        draw = ordered and time[a] >= time[b]
    return (high_a - low_a) * (high_b - low_b) - (ordered and high_a > low_b) * (high_a - low_b) ** 2 / 2


@inlined
def _mix(first: int, second: int, third: int) -> np.int64:
    value = np.uint64((first * 1_000_003 + second) * 1_000_003 + third + 1) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64((value ^ (value >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(8))


@inlined
def _include(listed: np.ndarray, count: int, value: int) -> int:
    for place in range(count):
        if listed[place] == value:
            return count
    listed[count] = value
    return count + 1


@inner
def _has_order(chain: Chain) -> bool:
    """Whether the links close no cycle."""
    links, near, count, waiting, ready, found = (
        chain.links,
        chain.near,
        chain.near_count,
        chain.lists[2],
        chain.lists[3],
        0,
    )
    for variable in range(len(count)):
        waiting[variable] = 0
        for place in range(count[variable]):
            waiting[variable] += links[variable, near[variable, place]] > 0
        if not waiting[variable]:
            ready[found], found = variable, found + 1
    for done in range(len(count)):
        if done == found:
            return False
        for place in range(count[ready[done]]):
            later = near[ready[done], place]
            if links[later, ready[done]]:
                waiting[later] -= 1
                if not waiting[later]:
                    ready[found], found = later, found + 1
    return True


@pasted
def _attempt(
    space: Space, filled: Filled, model: Model, chain: Chain, count: int, a: int, b: int, bar: float, heat: float
) -> bool:
    """Make the edits if the gain in log posterior is above `heat` times the `bar`.

    All of them touch a or b. If those are -1 they may touch any, and the times are left to be set anew.
    """
    edits = chain.edits
    room, price, key = _room(chain[:4], a, b, False) if a >= 0 else 1.0, 0.0, np.int64(0)
    variables, terms, found = chain.lists[0], chain.lists[1], 0
    for edit in range(count):
        price += _toggle(space, model, chain, edit)
        key ^= _mix(2 + edits[edit, 0], edits[edit, 1], edits[edit, 2])
        for side in range(1 + (edits[edit, 0] == HIDDEN)):
            found = _include(variables, found, edits[edit, 1 + side])
    ratio = _room(chain[:4], a, b, False) / room if a >= 0 else 1.0 * _has_order(chain)
    place, touched, numbers, is_taken = 0, found, 0, False
    if ratio > 0 and price < math.inf:
        while place < found:
            variable, place = variables[place], place + 1
            width = space.start[variable + 1] - space.start[variable]
            for neighbour in range(chain.near_count[variable]):
                other = np.int64(chain.near[variable, neighbour])
                if model.hidden[variable, other]:
                    key ^= _mix(HIDDEN, variable, other)
                    found = _include(variables, found, other)
            for term in terms[: _causes(chain, model.arrows, variable, terms, 0)]:
                key ^= _mix(ARROW, variable, term)
                numbers += (space.start[term + 1] - space.start[term]) * width
        enough, slot = price + heat * (bar - math.log(ratio)), key % MEMORY
        hopeless = chain.seen[slot] == key and chain.seen_gain[slot] * 0.9 + MEMORY_MARGIN < enough
        grows = edits[count - 1, 0] == HIDDEN and model.hidden[edits[count - 1, 1], edits[count - 1, 2]]
        if a < 0 or not (hopeless or (grows and found > touched and found > LARGEST_DISTRICT)):
            terms[0], terms[1] = 0, found
            gain = refit_each(filled, model, space.start, chain.anchor, variables, terms[:2], enough, np.int64(touched))
            chain.seen[slot], chain.seen_gain[slot], is_taken = key, gain, gain > enough
            chain.tally[0] += gain if is_taken else 0.0
            chain.tally[1] += min(numbers + 2 * found, MOST_NUMBERS) ** 2 * (a >= 0)
    if is_taken and a >= 0:
        _room(chain[:4], a, b, True)
    for edit in range(0 if is_taken else count):
        _toggle(space, model, chain, edit)
    return is_taken


@inlined
def _owns(owners: np.ndarray, term: int, variable: int) -> bool:
    return owners[term, 0] == variable or owners[term, 1] == variable


@pasted
def _weigh_causes(
    space: Space, filled: Filled, model: Model, chain: Chain, variable: int, extra: int, count: int, worth: np.ndarray
) -> None:
    """What each of the listed causes adds to the variable's equation, given the rest, and `extra` unless it is -1."""
    causes, tried, places, own_worth, known = chain.lists[0], chain.lists[2], chain.lists[3], chain.worth[4], 0
    for place in range(count):
        term, owner = causes[place], space.owners[causes[place], 0]
        worth[place] = -math.inf
        # An effect of the variable, or one that shares its hidden cause, would only seem to be a cause.
        is_misleading = owner != NO_OWNER and (model.hidden[variable, owner] or chain.links[owner, variable] > 0)
        if model.arrows[variable, term] or not is_misleading:
            tried[known], places[known], known = term, place, known + 1
    tried[known] = extra
    if known:
        family_loss(filled, space.start, variable, tried, known + (extra >= 0), own_worth)
    for place in range(known):
        worth[places[place]] = own_worth[place]


@inlined
def _share_out(
    price: np.ndarray, arrows: np.ndarray, chain: Chain, pair: tuple[int, int], count: int, state: int, draw: bool
) -> tuple[float, int]:
    """The log chance of giving each of the pair's causes to the first, the second or both, as the graph has them now.

    With `draw` they are given out anew, and the edits are listed. `state` is as in `_turn`.
    """
    worth, odds, log_chance, edits = (
        (chain.worth[int(state % 3 == 0)], chain.worth[2 + (state % 3 == 1)]),
        chain.worth[4],
        0.0,
        0,
    )
    for place in range(count):
        term = chain.lists[0, place]
        for side in range(2):
            lead = worth[side][place] - price[pair[side], term]
            odds[side] = math.exp(-min(max(lead, -30.0), 30.0))  # of doing without this side's arrow
        if state > 2 and odds[4 - state] < 1:  # under a hidden cause, adjusting for a cause brings its causes in
            odds[state - 3] = 1 + min(odds[state - 3], 100.0) + (worth[state - 3][place] < worth[4 - state][place] / 4)
        odds[2] = 1.0
        whole = odds[0] + odds[1] + 1
        if draw:
            point = np.random.random() * whole
            choice = 0 if point < odds[0] else 1 if point < odds[0] + odds[1] else 2
            for side in range(2):
                if arrows[pair[side], term] == (choice == side):
                    edits = _edit(chain.edits, edits, ARROW, pair[side], term)
        else:
            choice = 0 if not arrows[pair[0], term] else 1 if not arrows[pair[1], term] else 2
        log_chance += math.log(odds[choice] / whole)
    return log_chance, edits


@pasted
def _turn(space: Space, filled: Filled, model: Model, chain: Chain, a: int, b: int) -> tuple[float, int, bool]:
    """Change how a pair is joined, and share out their causes to suit.

    The states are b -> a, a -> b, a <-> b, and each of the first two with a <-> b beside it. Returns the log
    odds of proposing the way back, the number of edits, and whether an arrow was turned round.
    """
    owners, arrows, pair, causes, terms, count = space.owners, model.arrows, (a, b), chain.lists[0], chain.lists[1], 0
    into_a = into_b = False
    for term in terms[: _causes(chain, arrows, b, terms, _causes(chain, arrows, a, terms, 0))]:
        into_a |= arrows[a, term] and _owns(owners, term, b)
        into_b |= arrows[b, term] and _owns(owners, term, a)
        if not (_owns(owners, term, a) or _owns(owners, term, b)):
            count = _include(causes, count, term)
    if not (into_a or into_b or model.hidden[a, b]):
        return 0.0, 0, False
    old = 3 * model.hidden[a, b] + into_b if into_a or into_b else 2
    new = int(8 * np.random.random()) % 5  # staying the same only shares the causes out anew
    was, will = old % 3, new % 3
    for row in range(4):  # for each side, without the other among its causes and with it
        side, is_caused = row // 2, row % 2 == 1
        if (was == side) == is_caused or (will == side) == is_caused:
            extra = pair[1 - side] if is_caused else -1
            _weigh_causes(space, filled, model, chain, pair[side], extra, count, chain.worth[row])
    back, _ = _share_out(space.price, arrows, chain, pair, count, old, False)
    forth, edits = _share_out(space.price, arrows, chain, pair, count, new, True)
    for place in range(len(arrows) - 2, arrows.shape[1] if will != was else 0):
        term = place if place >= len(arrows) else pair[len(arrows) - 1 - place]
        if was < 2 and arrows[pair[was], term] and _owns(owners, term, pair[1 - was]):
            edits = _edit(chain.edits, edits, ARROW, pair[was], term)
        is_own = will < 2 and owners[term, 0] == owners[term, 1] == pair[1 - will]
        if is_own and (term == pair[1 - will] or np.random.random() < 0.3):
            edits = _edit(chain.edits, edits, ARROW, pair[will], term)
    if (old > 1) != (new > 1):
        edits = _edit(chain.edits, edits, HIDDEN, a, b)
    return back - forth + math.log(2) * ((new > 2) - (old > 2)), edits, old + new == 1


@inlined
def _exchange(model: Model, chain: Chain, a: int, b: int, only: int) -> int:
    """Let a and b trade their edges to `only`, or with -1 those to each other and to a random share of the rest."""
    edits, others, count, share = chain.edits, chain.lists[0], 0, 1.0 if np.random.random() < 0.3 else 0.6
    others[0], listed = only, int(only >= 0)
    for end in (a, b):
        for place in range(chain.near_count[end] if only < 0 else 0):
            other = np.int64(chain.near[end, place])
            if model.arrows[other, end] or model.arrows[end, other] or model.hidden[end, other]:
                listed = _include(others, listed, other)
    if only < 0 and model.arrows[a, b] != model.arrows[b, a] and np.random.random() < 0.7:
        count = _edit(edits, _edit(edits, count, ARROW, a, b), ARROW, b, a)
    for other in others[:listed]:
        child, parent = (
            model.arrows[other, a] != model.arrows[other, b],
            model.arrows[a, other] != model.arrows[b, other],
        )
        spouse = model.hidden[a, other] != model.hidden[b, other]
        if (child or parent or spouse) and other != a and other != b and (only >= 0 or np.random.random() < share):
            for end in (a, b):
                count = _edit(edits, count, ARROW, other, end) if child else count
                count = _edit(edits, count, ARROW, end, other) if parent else count
                count = _edit(edits, count, HIDDEN, end, other) if spouse else count
    return count


@lean
def take_steps(
    space: Space,
    filled: Filled,
    model: Model,
    chain: Chain,
    steps: np.ndarray,
    bars: np.ndarray,
    heat: float,
    doubt: float,
    seed: int,
) -> int:
    """Returns how many were taken. Each row of `steps` is a kind and up to three terms, and its bar is the log of a
    uniform draw. Arrows and hidden causes in a row that have the same third, other than -1, are toggled as one step.
    """
    np.random.seed(seed)
    for variable in range(len(chain.time)):
        _room(chain[:4], variable, variable, True)
    taken = listed = 0
    for step in range(len(steps)):
        kind, a, b, third, bar = steps[step, 0], steps[step, 1], steps[step, 2], steps[step, 3], bars[step]
        if kind == TURN:
            odds, count, is_reversal = _turn(space, filled, model, chain, a, b)
            bar = bar * (doubt if is_reversal else 1.0) - (odds if heat >= 1 else 0.0)
        elif kind > TURN:
            count = _exchange(model, chain, a, b, third)
        else:
            count = _edit(chain.edits, listed, kind, a, b)
            listed = count if third >= 0 and step + 1 < len(steps) and steps[step + 1, 3] == third else 0
            a, b = (-1, -1) if third >= 0 else (a, a if space.owners[b, 0] == NO_OWNER else space.owners[b, 0])
        if count and not listed:
            taken += _attempt(space, filled, model, chain, count, a, b, bar, heat)
    return taken
