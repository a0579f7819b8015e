"""Every step of the search visits every block. Where that would take too long, blocks are merged beforehand."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from satcausal.fitting.filling import fill_without_model
from satcausal.fitting.moments import Block, Moments

MOST_APART, LEAST_COVERAGE = 48, 0.2
"""With more blocks than the first, those of one design are merged if each pair of their columns has the second share
of the rows."""
MOST_CELLS = 50_000
"""Of the matrices of the blocks into which gaps have split the studies."""
BLUR = 1e-3
"""The share of noise added to a merged study's columns. In a wide survey some are computed from others."""
FILLINGS, PATCHY_FILLINGS, MOMENTUM = 25, 20, 0.75
"""Among very many rows, what a filling that stops early leaves undone would pass for edges."""


def merged_by_design(moments: Moments) -> Moments:
    """A merged block counts for the rows of its least measured pair."""
    if len(moments.blocks) <= MOST_APART:
        return moments

    def merge(blocks: list[Block]) -> list[Block]:
        together = moments.rows_together(blocks)
        rows = together[np.ix_(*[together.diagonal() > 0] * 2)].min()
        is_patchy = rows < LEAST_COVERAGE * sum(block.rows for block in blocks)
        return blocks if is_patchy else [_as_one(moments, blocks, FILLINGS, 0)._replace(rows=rows)]

    return _merged(moments, lambda block: (block.cut, block.fixed, block.distorted), merge)


def merged_by_study(moments: Moments, threads: int) -> Moments:
    """A merged block counts for all its rows, and the `coverage` says how many of them each pair really has."""
    split_off = len(moments.blocks) - len({block.study for block in moments.blocks})
    if split_off * len(moments.variable_of) ** 2 <= MOST_CELLS:
        return moments

    def merge(blocks: list[Block]) -> list[Block]:
        block = _as_one(moments, blocks, PATCHY_FILLINGS, MOMENTUM)
        return [block._replace(moments=block.moments + BLUR * np.diag(block.moments.diagonal()))]

    merged = _merged(moments, lambda block: block.study, merge, threads)
    real, claimed = (moments.rows_together(one.blocks) for one in (moments, merged))
    share = np.divide(real, claimed, out=np.ones_like(real), where=claimed > 0)
    return replace(merged, coverage=share * (1 if moments.coverage is None else moments.coverage))


def _merged(
    moments: Moments, key: Callable[[Block], Hashable], merge: Callable[[list[Block]], list[Block]], threads: int = 1
) -> Moments:
    groups = defaultdict(list)
    for block in moments.blocks:
        if not block.is_shift:
            groups[key(block)].append(block)
    with ThreadPoolExecutor(threads) as pool:
        parts = pool.map(lambda group: merge(group) if len(group) > 1 else group, groups.values())
        blocks = [block for part in parts for block in part]
    return replace(moments, blocks=blocks + [block for block in moments.blocks if block.is_shift])


def _as_one(moments: Moments, blocks: list[Block], fillings: int, momentum: float) -> Block:
    columns, rows = np.unique(np.concatenate([block.columns for block in blocks])), sum(block.rows for block in blocks)
    total = fill_without_model(replace(moments, blocks=blocks), fillings, momentum).total
    return blocks[0]._replace(rows=rows, columns=columns, moments=total[np.ix_(columns, columns)] / rows)
