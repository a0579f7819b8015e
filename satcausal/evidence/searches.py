"""Each study's own search for separating sets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.core.tasks import in_threads
from satcausal.independence.base import IndependenceTest
from satcausal.learners.adjacency.possible_dsep import prune_by_possible_dsep
from satcausal.learners.adjacency.skeleton import Skeleton, find_skeleton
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
    studies: Sequence[PreparedStudy], tests: Mapping[str, IndependenceTest], testing: Testing, run: Run, threads: int
) -> list[Searched]:
    """FCI's two adjacency searches, unguided."""

    def search(study: PreparedStudy, turn: Run) -> Searched:
        skeleton = find_skeleton(test := tests[study.name], turn, testing.max_depth)
        prune_by_possible_dsep(skeleton, test, turn, testing.max_depth)
        return Searched(study, test, skeleton)

    return each_study(search, studies, run, threads)
