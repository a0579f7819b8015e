"""Nodes in rows: the tiers in order, causes above their effects, and few crossings among the strong edges."""

import math
from collections.abc import Sequence

import numpy as np

from satcausal.records.record import Record

ROW, BETWEEN_TIERS = 92, 24
"""In points."""
LEAST_PITCH, FULL_HEIGHT, MOST_STRETCH = 190, 800, 1.45
MOST_ROWS, SWEEPS = 8, 14
LENGTH, CROSSING, THROUGH_A_NODE, UPWARD = 0.4, 1.0, 2.5, 4.0
"""What each costs an edge of weight 1. Length is in rows."""
Link = tuple[int, int, float, bool]
"""Two nodes, a weight, and whether the first is the cause."""


def tiers_of(record: Record) -> list[list[str]]:
    """The tiers that the record was made with, then the variables in none. Empty without tiers."""
    tiers = record.derivation.knowledge.get("tiers")
    if tiers is None:
        later: dict[tuple[str, ...], list[str]] = {}
        for finding in record.findings:
            if finding.source == "tiers":
                later.setdefault(finding.variables[1:], []).append(finding.variables[0])
        earlier = sorted(later, key=len)
        tiers = [*earlier[:1], *map(later.get, earlier)]
    shown, placed = set(record.variables), {name for tier in tiers for name in tier}
    groups = [[name for name in tier if name in shown] for tier in tiers]
    return [*groups, [name for name in record.variables if name not in placed]] if shown & placed else []


def in_rows(start: np.ndarray, bands: Sequence[Sequence[int]], links: Sequence[Link], pitch: float) -> np.ndarray:
    """Give each band its rows, and each node a cell near its `start`. Then, if there are `links`, untangle those."""
    from scipy.optimize import linear_sum_assignment  # slow to import

    columns, depth = math.ceil(1.5 * math.sqrt(len(start))), _depths(len(start), links)
    pitch = max(pitch, LEAST_PITCH * bool(links))
    cells: list[complex] = []
    band_of_cell, top = [], 0.0
    for band, nodes in enumerate(bands):
        rows = math.ceil(len(nodes) / (0.6 * columns))
        if len(bands) == 1:
            rows = max(rows + 1, min(int(depth.max()) + 1, MOST_ROWS))
        for row in range(rows):  # like bricks, so that fewer edges run through a node
            shift = len(cells) // columns % 2 / 2
            cells += [complex((column + shift) * pitch, top - row * ROW) for column in range(columns)]
        band_of_cell += [band] * rows * columns
        top -= rows * ROW + BETWEEN_TIERS
    grid, places = np.array(cells), np.zeros(len(start), complex)
    own = {node: grid[np.equal(band_of_cell, band)] for band, nodes in enumerate(bands) for node in nodes}
    across = (start[:, 0] - start[:, 0].min()) / max(np.ptp(start[:, 0]), 1) * columns * pitch
    for nodes in map(list, bands):
        free = own[nodes[0]]
        down = np.interp(
            depth[nodes], [depth[nodes].min(), depth[nodes].max() + 1e-9], [free.imag.max(), free.imag.min()]
        )
        misfit = (across[nodes, None] - free.real) ** 2 + bool(links) * 10 * (down[:, None] - free.imag) ** 2
        places[nodes] = free[linear_sum_assignment(misfit)[1]]
    if links:
        _untangle(places, own, links, pitch)
    heights = np.unique(places.imag)  # rows that stayed empty close up
    closed = np.cumsum([0, *np.minimum(np.diff(heights), ROW + BETWEEN_TIERS * (len(bands) > 1))])
    roomier = max(1, min(MOST_STRETCH, FULL_HEIGHT / max(closed[-1], 1)))  # where the labels of edges can have room
    return np.column_stack([places.real, roomier * closed[np.searchsorted(heights, places.imag)]])


def _depths(size: int, links: Sequence[Link]) -> np.ndarray:
    """The longest chain of arrows into each node. A cause then moves down to just above its first effect."""
    arrows, depth = [(a, b) for a, b, _, is_arrow in links if is_arrow], np.zeros(size)
    for _ in range(size if arrows else 0):
        for a, b in arrows:
            depth[b] = min(max(depth[b], depth[a] + 1), size)
    for node in {a for a, _ in arrows} - {b for _, b in arrows}:
        depth[node] = min(depth[b] for a, b in arrows if a == node) - 1
    return depth


def _untangle(places: np.ndarray, own: dict[int, np.ndarray], links: Sequence[Link], pitch: float) -> None:
    """Annealing: each node in turn moves to one of its cheapest free cells."""
    a, b, weight, is_arrow = map(np.array, zip(*links, strict=True))
    rng = np.random.default_rng(0)
    for heat in [*np.geomspace(0.5, 0.02, SWEEPS), 0, 0]:
        for node in range(len(places)):
            others, mine = np.delete(places, node), (a == node) | (b == node)
            free = own[node][~np.isin(own[node], others)]
            ends = places[(a + b - node)[mine]]
            here, there = free[:, None, None], ends[None, :, None]
            fall = (free[:, None] - ends).imag * np.where(a[mine] == node, 1, -1)
            each = LENGTH * np.abs(free[:, None] - ends) / ROW + UPWARD * is_arrow[mine] * (1 - np.sign(fall)) / 2
            each += CROSSING * _cross(here, there, places[a[~mine]], places[b[~mine]]) @ weight[~mine]
            each += THROUGH_A_NODE * _hits(here, there, others, pitch).sum(axis=2)
            in_the_way = _hits(places[a[~mine]], places[b[~mine]], free[:, None], pitch) @ weight[~mine]
            cost = each @ weight[mine] + THROUGH_A_NODE * in_the_way + 0.05 * np.abs(free - others.mean()) / ROW
            places[node] = free[(cost - heat * rng.gumbel(size=len(free))).argmin()]


def _cross(p: np.ndarray, q: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    def side(start: np.ndarray, end: np.ndarray, point: np.ndarray) -> np.ndarray:
        return ((end - start).conj() * (point - start)).imag

    return (side(p, q, u) * side(p, q, v) < 0) & (side(u, v, p) * side(u, v, q) < 0)


def _hits(start: np.ndarray, end: np.ndarray, node: np.ndarray, pitch: float) -> np.ndarray:
    """Whether the line passes through the node, taken as an ellipse, between its ends."""
    start, end, node = (point.real / (0.36 * pitch) + 1j * point.imag / (0.3 * ROW) for point in (start, end, node))
    along = (node - start) / (end - start)
    return (along.real > 0.01) & (along.real < 0.99) & (np.abs(along.imag * (end - start)) < 1)
