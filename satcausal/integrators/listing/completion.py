"""From a draft to the PAGs that complete it: all of IOD's search, and the last step of ION's.

Equivalent MAGs share their adjacencies, their unshielded colliders and the colliders of their discriminating paths.
The search branches on nothing else, so it reaches each class once.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from satcausal.core.run import Run
from satcausal.graphs.equivalence import true_triples
from satcausal.graphs.equivalent_mags import one_mag, possible_edges, refined
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.partial_mag import PartialMag, Question, take_step
from satcausal.graphs.rules import Triple, Triples, apply_until_stable, unshielded_colliders
from satcausal.graphs.zhang import ARROWHEAD_RULES, TAIL_RULES
from satcausal.integrators.listing.conditions import Conditions


class Fit(NamedTuple):
    """One class of fitting MAGs: the marks that they share, and every edge that one of them has."""

    pag: MixedGraph
    edges: MixedGraph


def iod_search(evidence: Conditions, run: Run) -> Iterator[Fit]:
    """Try every subset of the removable edges, and then of the possible colliders (Tillman and Spirtes 2011)."""
    if draft := first_draft(evidence, run):
        yield from completions(draft, evidence, run)


def first_draft(evidence: Conditions, run: Run) -> PartialMag | None:
    """What the studies settle, with every edge fixed that cannot be removed or cannot stay. None if nothing fits."""
    draft = evidence.start.copy()
    if not evidence.narrow(draft):
        return None
    changed = True
    while changed:
        changed = False
        for pair in list(draft.open_pairs()):
            take_step(run, draft.size)
            if draft.answer(pair) is None and len(left := branches(draft, pair, evidence)) < 2:
                if not left:
                    return None
                draft, changed = left[0], True
    return draft


def branches(draft: PartialMag, question: Question, evidence: Conditions) -> list[PartialMag]:
    """The draft after a yes and after a no, less those that cannot fit."""
    yes, no = draft.copy(), draft.copy()
    yes.decide(question, True)
    no.decide(question, False)
    return [branch for branch in (yes, no) if evidence.narrow(branch)]


def completions(narrowed: PartialMag, evidence: Conditions, run: Run) -> Iterator[Fit]:
    stack = [narrowed]
    while stack:
        take_step(run, narrowed.size)
        draft = stack.pop()
        if question := _next_question(draft):
            stack += branches(draft, question, evidence)
            continue
        colliders = {triple for triple in draft.options.unshielded_triples() if draft.answer(triple)}
        for pag in _pags(draft.options.with_marks("o-o"), colliders, evidence):
            if not evidence.splits_classes:
                yield Fit(pag, possible_edges(pag))
            elif within := refined(pag, evidence.start, run):
                yield Fit(*within)


def _next_question(draft: PartialMag) -> Question | None:
    open_triples = (triple for triple in draft.options.unshielded_triples() if draft.answer(triple) is None)
    return next(draft.open_pairs(), None) or next(open_triples, None)


def _pags(skeleton: MixedGraph, colliders: set[Triple], evidence: Conditions) -> Iterator[MixedGraph]:
    """The fitting PAGs with these adjacencies and unshielded colliders. They differ on discriminating paths."""
    stack = [_Discriminations(evidence, {})]
    while stack:
        paths, pag = stack.pop(), skeleton.copy()
        triples = Triples(colliders, on_path=paths.is_collider)
        if apply_until_stable(pag, triples, (unshielded_colliders, *ARROWHEAD_RULES)):
            continue
        if end := next((end for end in paths.unanswered if pag.has(end[0], "o-*", end[1])), None):
            stack += [_Discriminations(evidence, paths.guesses | {end: guess}) for guess in (True, False)]
        elif (mag := one_mag(pag)) and true_triples(mag).colliders <= colliders and evidence.fits(mag):
            apply_until_stable(pag, triples, TAIL_RULES)
            yield pag


class _Discriminations:
    """Answers Zhang's R4 from a study's separating set, or else from a guess about the path's last edge."""

    def __init__(self, evidence: Conditions, guesses: dict[tuple[int, int], bool]) -> None:
        self._sepsets = evidence.sepsets
        self.guesses = guesses
        self.unanswered: list[tuple[int, int]] = []

    def is_collider(self, path: Sequence[int]) -> bool | None:
        first, middle, last = path[0], path[-2], path[-1]
        if (given := self._sepsets.get((min(first, last), max(first, last)))) is not None:
            return not given >> middle & 1
        if (middle, last) not in self.guesses:
            self.unanswered.append((middle, last))
        return self.guesses.get((middle, last))
