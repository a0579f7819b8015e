"""ION's search (Tillman, Danks and Glymour 2008): block every path that could undo a study's separation.

Each such path gives a set of changes, any one of which deals with it, and a fitting graph hits every set. Ours
differs from the published search in two ways. A change is made only where equivalent MAGs agree on it, and each
branch rules out the changes of the branches before it; so no PAG is reached twice. And paths that are long, or that
cross a shielded triple, are left to the check of the finished graph.
"""

from collections.abc import Iterator

from satcausal.core.run import Run
from satcausal.graphs.bitsets import members
from satcausal.graphs.partial_mag import PartialMag, Question, take_step
from satcausal.integrators.listing.completion import Fit, completions, first_draft
from satcausal.integrators.listing.conditions import Conditions

LONGEST_PATH = 4
"""In edges. It affects the speed alone: longer paths take more time to list than they save."""

Change = tuple[Question, bool]
Changes = tuple[Change, ...]


def ion_search(evidence: Conditions, run: Run) -> Iterator[Fit]:
    if draft := first_draft(evidence, run):
        sets: dict[Changes, None] = {}
        for x, y, given in evidence.separations:
            sets.update(dict.fromkeys(_blocking_changes(draft, (x,), y, given, run)))
        for blocked in _hitting_sets(draft, list(sets), evidence, run):
            yield from completions(blocked, evidence, run)


def _blocking_changes(draft: PartialMag, path: tuple[int, ...], y: int, given: int, run: Run) -> Iterator[Changes]:
    """For each way in which the path may go on to connect y given the set, the changes that would prevent it."""
    take_step(run, len(path))
    for step in members(draft.possible_neighbours(path[-1])):
        longer = (*path, step)
        if step in path or (len(path) > 1 and not _may_pass(draft, longer[-3:], given)):
            continue
        if step == y:
            yield _changes(draft, longer, given)
        elif len(path) < LONGEST_PATH:
            yield from _blocking_changes(draft, longer, y, given, run)


def _may_pass(draft: PartialMag, triple: Question, given: int) -> bool:
    is_collider = draft.answer(triple)
    if is_collider is None:
        return not draft.answer(triple[::2])
    return is_collider == bool(given >> triple[1] & 1)


def _changes(draft: PartialMag, path: tuple[int, ...], given: int) -> Changes:
    """Delete an edge, shield a triple, or turn a triple so that it blocks.

    The turns come last: by then the earlier changes are ruled out, and so the triple is there and unshielded.
    """
    triples = [path[start : start + 3] for start in range(len(path) - 2)]
    open_triples = [triple for triple in triples if draft.answer(triple) is None]
    deletions = [(path[start : start + 2], False) for start in range(len(path) - 1)]
    shields = [(triple[::2], True) for triple in open_triples]
    turns = [(triple, not given >> triple[1] & 1) for triple in open_triples]
    return tuple(change for change in (*deletions, *shields, *turns) if draft.answer(change[0]) is None)


def _hitting_sets(start: PartialMag, sets: list[Changes], evidence: Conditions, run: Run) -> Iterator[PartialMag]:
    """Drafts in which every set is hit. They have no graph in common, and together hold all that fit."""
    stack = [(start, sets)]
    while stack:
        take_step(run, start.size)
        draft, sets = stack.pop()
        sets = _not_yet_hit(draft, sets)
        if not sets:
            yield draft
            continue
        for question, answer in min(sets, key=len):
            changed = draft.copy()
            changed.decide(question, answer)
            if evidence.narrow(changed):
                stack.append((changed, sets))
            draft.decide(question, not answer)


def _not_yet_hit(draft: PartialMag, sets: list[Changes]) -> list[Changes]:
    """Each with only the changes that can still be made."""
    answers = {change: draft.answer(change[0]) for change in set().union(*sets)}
    made = {change for change, answer in answers.items() if answer == change[1]}
    left = (changes for changes in sets if made.isdisjoint(changes))
    return [tuple(change for change in changes if answers[change] is None) for changes in left]
