"""Where the nodes of a graph go. It needs no Graphviz, so the report can be written on any machine."""

from itertools import count
from typing import Any

import numpy as np
from rich.cells import cell_len

from satcausal.core.escaping import plain_text
from satcausal.records.record import Edge, Record
from satcausal.views.edge_filter import grouped
from satcausal.views.probable import believed
from satcausal.views.rows import in_rows, tiers_of

SPRINGS = ("present", "probable", "uncertain", "possible", "undecided")
MOST_UNTANGLED = 30
ASPECT = 1.8
PIVOTS = 50
PAIRS_MOVED = 30_000_000
"""The work allowed for improving one group's places: rounds times pairs of nodes."""
FEWEST_ROUNDS, MOST_ROUNDS = 10, 300


def positions(record: Record) -> dict[str, tuple[float, float]]:
    """Places, in points. No two nodes overlap. Tiers and small graphs stand in rows; others hang by springs."""
    number, groups = {name: place for place, name in enumerate(record.variables)}, grouped(record)
    firmest = [edge for group in SPRINGS for edge in groups[group]]
    firmest = [edge for edge in firmest if not edge.probability or edge.probability["status"] >= 0.5]
    # Room for the name and for the marks around it.
    rooms = np.array([(60 + 9 * cell_len(plain_text(name)), 70) for name in number], float)
    places = _by_springs([(number[edge.a], number[edge.b]) for edge in firmest[: 3 * len(number)]], rooms)
    bands = [[number[name] for name in tier] for tier in tiers_of(record) if tier]
    if len(number) > 1 and (bands or len(number) <= MOST_UNTANGLED):
        links = [
            (number[edge.a], number[edge.b], _weight(edge), believed(edge).marks in ("-->", "o->"))
            for edge in (firmest[: 5 * len(number)] if len(number) <= MOST_UNTANGLED else ())
        ]
        places = in_rows(places, bands or [range(len(number))], links, rooms[:, 0].max())
    return dict(zip(number, map(tuple, places.tolist()), strict=True))


def _weight(edge: Edge) -> float:
    return min(1, 0.1 + 3 * abs(edge.effect.size)) if edge.effect else 0.6 if edge.status == "present" else 0.3


def _by_springs(springs: list[tuple[int, int]], rooms: np.ndarray) -> np.ndarray:
    from scipy.sparse import csgraph, csr_matrix  # slow to import

    ends = np.array(springs, np.int32).reshape(-1, 2)
    links = csr_matrix((np.ones(len(ends)), tuple(ends.T)), shape=(len(rooms),) * 2)
    _, component = csgraph.connected_components(links, directed=False)
    members = np.split(np.argsort(component, kind="stable"), np.cumsum(np.bincount(component))[:-1])
    places = np.zeros_like(rooms)
    for nodes in members:
        if len(nodes) > 1:
            places[nodes] = _spread(_by_distance(links[nodes][:, nodes]), rooms[nodes])
    _put_on_shelves(places, rooms, members)
    return places


def _by_distance(links: Any) -> np.ndarray:
    """Places for a connected graph, about as far apart as its paths are long.

    Scaling from a few pivots (Brandes and Pich 2007) gives the start, and stress majorisation improves it.
    """
    from scipy.sparse.csgraph import shortest_path

    size, rng = links.shape[0], np.random.default_rng(0)
    pivots = rng.permutation(size)[:PIVOTS]
    squares = shortest_path(links, directed=False, unweighted=True, indices=pivots).T ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    left, sizes, _ = np.linalg.svd(centred, full_matrices=False)
    start = left[:, :2] * np.sqrt(sizes[:2])
    places = (start[:, 0] + 1j * start[:, 1]) + rng.normal(0, 0.05, size) * np.exp(2j * np.pi * rng.random(size))
    if (rounds := min(PAIRS_MOVED // size**2, MOST_ROUNDS)) >= FEWEST_ROUNDS:
        lengths = shortest_path(links, directed=False, unweighted=True)
        np.fill_diagonal(lengths, np.inf)
        weights = lengths**-2.0
        for _ in range(rounds):
            pulls = 1 / (lengths * np.maximum(np.abs(gaps := places[:, None] - places), 1e-9)) - weights
            places += 0.9 * (pulls * gaps).sum(axis=1) / weights.sum(axis=1)
    return np.column_stack([places.real, places.imag])


def _spread(wanted: np.ndarray, rooms: np.ndarray) -> np.ndarray:
    """Turn the layout to lie like a screen, scale it to fit the boxes, and move each to the nearest free place."""
    area = 3.5 * rooms.prod(axis=1).sum()
    left, sizes, _ = np.linalg.svd(wanted - wanted.mean(axis=0), full_matrices=False)
    wide = left * [max(sizes[0], ASPECT * sizes[1]), sizes[1]]
    places = wide * np.sqrt(area / 6 / wide.var(axis=0).sum())
    for node in range(1, len(places)):
        x, y = places[:node].T
        width, height = (rooms[:node] + rooms[node]).T / 2
        for first in count(0, 32):
            turns = np.arange(first, first + 32)[:, None]
            tries = places[node] + 12 * turns**0.75 * np.hstack([np.cos(2.4 * turns), np.sin(2.4 * turns)])
            taken = ((np.abs(x - tries[:, :1]) < width) & (np.abs(y - tries[:, 1:]) < height)).any(axis=1)
            if not taken.all():
                places[node] = tries[taken.argmin()]
                break
    return places


def _put_on_shelves(places: np.ndarray, rooms: np.ndarray, members: list[np.ndarray]) -> None:
    """Move the unconnected groups side by side, the tallest first, in rows that run downwards."""
    lows = np.array([(places[nodes] - rooms[nodes] / 2).min(axis=0) for nodes in members])
    sizes = np.array([(places[nodes] + rooms[nodes] / 2).max(axis=0) for nodes in members]) - lows
    width = max(sizes[:, 0].max(), np.sqrt(ASPECT * sizes.prod(axis=1).sum()))
    x = top = bottom = 0.0
    for group in np.argsort(-sizes[:, 1], kind="stable"):
        if x + sizes[group, 0] > width:
            x, top = 0.0, bottom
        places[members[group]] += (x, top - sizes[group, 1]) - lows[group]
        x, bottom = x + sizes[group, 0], min(bottom, top - sizes[group, 1])
