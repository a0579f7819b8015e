"""The triples of a study's skeleton that say something about ancestry."""

from collections.abc import Iterator, Sequence

from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.rules import Triples, apply_until_stable, unshielded_colliders
from satcausal.graphs.zhang import ARROWHEAD_RULES

Path = tuple[int, ...]


def decided_paths(skeleton: MixedGraph, triples: Triples) -> Iterator[tuple[Path, bool]]:
    """Each unshielded triple and discriminating path that the tests decide, and whether it ends in a collider.

    With the adjacencies they fix the study's equivalence class, so no other mark need be a finding.
    """
    for triple in skeleton.unshielded_triples():
        if triple not in triples.ambiguous:
            yield triple, triple in triples.colliders
    asked: dict[Path, bool | None] = {}

    def noted(path: Sequence[int]) -> bool | None:
        if tuple(path) not in asked:
            asked[tuple(path)] = triples.on_path(path)
        return asked[tuple(path)]

    listening = Triples(triples.colliders, triples.ambiguous, noted)
    apply_until_stable(skeleton.with_marks("o-o"), listening, (unshielded_colliders, *ARROWHEAD_RULES))
    yield from ((path, verdict) for path, verdict in asked.items() if verdict is not None)
