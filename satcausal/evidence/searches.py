"""Each study's own search for separating sets."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.core.tasks import check_jobs
from satcausal.independence.base import IndependenceTest
from satcausal.independence.choose import study_test
from satcausal.learners.adjacency.possible_dsep import prune_by_possible_dsep
from satcausal.learners.adjacency.skeleton import Skeleton, find_skeleton
from satcausal.studies.prepared import PreparedStudy


@dataclass(frozen=True)
class Searched:
    study: PreparedStudy
    test: IndependenceTest
    skeleton: Skeleton


def search_studies(
    studies: Sequence[PreparedStudy], testing: Testing, run: Run, jobs: int | None = None
) -> list[Searched]:
    """FCI's two adjacency searches, on each study that has data. `jobs` is None for one thread a core."""
    threads = check_jobs(-1 if jobs is None else jobs)
    with_data = [study for study in studies if study.data is not None]
    turns: list[Run] = []

    def search(position: int) -> Searched:
        study = with_data[position]
        # Each study gets its part of the time left, so that a slow one does not starve the rest.
        turns.append(turn := run.share(min(1, threads / (len(with_data) - position)), quiet=True))
        test = study_test(study, testing)
        skeleton = find_skeleton(test, turn, testing.max_depth)
        prune_by_possible_dsep(skeleton, test, turn, testing.max_depth)
        return Searched(study, test, skeleton)

    searched: list[Searched] = []
    with ThreadPoolExecutor(threads) as pool:
        try:
            for future in [pool.submit(search, position) for position in range(len(with_data))]:
                while wait([future], timeout=0.2).not_done:
                    run.report("Testing studies", len(searched), len(with_data))
                searched.append(future.result())
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            for stage in (run, *turns):
                stage.stop()
            raise
    return searched
