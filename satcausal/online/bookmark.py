"""Going on with an input that was partly taken before, so that no row counts twice."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from satcausal.core.errors import InputError
from satcausal.online.chunks import Chunk


@dataclass
class Bookmark:
    """How many rows of the latest input were taken, and digests of the first and the last."""

    first: str = ""
    last: str = ""
    rows: int = 0

    def unread(self, chunks: Iterator[Chunk], place: str) -> Iterator[Chunk]:
        """An input that starts as the last one did is that one, perhaps grown. `advance` for each chunk taken."""
        ahead: int | None = None
        for chunk in filter(len, chunks):
            if ahead is None:
                if _digest(chunk, 0) != self.first:
                    self.first, self.rows = _digest(chunk, 0), 0
                ahead = self.rows
            if 0 < ahead <= len(chunk) and _digest(chunk, ahead - 1) != self.last:
                break
            passed = min(ahead, len(chunk))
            ahead -= passed
            if passed < len(chunk):
                yield chunk.part(passed)
        if ahead:
            raise InputError(
                f"{place}: this starts like the last input, but its first {self.rows:,} rows are not those taken then. "
                "Give only the new rows, or start a new state file."
            )

    def advance(self, chunk: Chunk) -> None:
        self.rows += len(chunk)
        self.last = _digest(chunk, -1)


def _digest(chunk: Chunk, row: int) -> str:
    values = np.nan_to_num(chunk.values[row], nan=np.inf).tolist()
    return hashlib.sha256(repr((values, chunk.labels and chunk.labels[row])).encode()).hexdigest()[:16]
