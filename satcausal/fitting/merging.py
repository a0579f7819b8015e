"""Every step of the search visits every block, so very many blocks of one design are first merged into one."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from satcausal.fitting.filling import fill_without_model
from satcausal.fitting.moments import Block, Moments

MOST_APART, FILLINGS = 48, 10
LEAST_COVERAGE = 0.2
"""Blocks are merged only if each pair of their columns has this share of the rows. The merged one has that few."""


def merged(moments: Moments) -> Moments:
    if len(moments.blocks) <= MOST_APART:
        return moments
    designs = defaultdict(list)
    for block in moments.blocks:
        if not block.is_shift:
            designs[block.cut, block.fixed, block.distorted].append(block)
    blocks = [block for alike in designs.values() for block in _as_one(moments, alike)]
    return replace(moments, blocks=blocks + [block for block in moments.blocks if block.is_shift])


def _as_one(moments: Moments, blocks: list[Block]) -> list[Block]:
    has, rows = np.zeros((len(blocks), moments.width)), np.array([block.rows for block in blocks])
    for row, block in zip(has, blocks, strict=True):
        row[block.columns] = 1
    columns = np.flatnonzero(has.any(axis=0))
    together = ((has.T * rows) @ has)[np.ix_(columns, columns)].min()
    if len(blocks) == 1 or together < LEAST_COVERAGE * rows.sum():
        return blocks
    total = fill_without_model(replace(moments, blocks=blocks), FILLINGS).total
    return [blocks[0]._replace(rows=together, columns=columns, moments=total[np.ix_(columns, columns)] / rows.sum())]
