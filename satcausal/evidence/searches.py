"""Each study's own search for separating sets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.core.tasks import in_threads
from satcausal.independence.base import IndependenceTest
from satcausal.learners.adjacency.possible_dsep import prune_by_possible_dsep
from satcausal.learners.adjacency.skeleton import Known, Skeleton, find_skeleton
from satcausal.studies.knowledge import Knowledge
from satcausal.studies.prepared import PreparedStudy

Found = TypeVar("Found")


@dataclass(frozen=True)
class Searched:
    study: PreparedStudy
    test: IndependenceTest
    skeleton: Skeleton


def each_study(
    search: Callable[[PreparedStudy, Run], Found], studies: Sequence[PreparedStudy], run: Run, threads: int
) -> list[Found]:
    return in_threads(search, studies, run, threads, lambda done: run.report("Testing studies", done, len(studies)))


def search_studies(
    studies: Sequence[PreparedStudy],
    tests: Mapping[str, IndependenceTest],
    knowledge: Knowledge,
    testing: Testing,
    run: Run,
    threads: int,
) -> list[Searched]:
    """FCI's two adjacency searches, unguided."""

    def search(study: PreparedStudy, turn: Run) -> Searched:
        test = tests[study.name]
        # Rows that were chosen by a variable may be separated only by its ancestors, however late they come.
        chosen_by = knowledge.tier_of([*study.fixed, *study.constant, *study.selected_on]).max(initial=0)
        tiers = np.maximum(knowledge.tier_of(test.names), chosen_by) if knowledge.tiers else None
        skeleton = find_skeleton(test, turn, testing.max_depth, known=Known(tiers=tiers))
        prune_by_possible_dsep(skeleton, test, turn, testing.max_depth)
        return Searched(study, test, skeleton)

    return each_study(search, studies, run, threads)
