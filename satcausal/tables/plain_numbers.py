"""Rows that hold nothing but plain numbers and gaps, read several times quicker than cell by cell.

Such rows are a JSON list but for their separators, and pydantic's parser rounds as Python does.
"""

import struct

import numpy as np

BYTES_AT_ONCE = 2**18
_IN_CELLS = b"0123456789.eE+-NAa"
_GAPS = ((b",,", b",NaN,"),) * 2
"""Twice, since gaps that follow one another share a comma."""
_RESPELT = ((b",.", b",0."), (b",-.", b",-0."), (b"NA", b"NaN"))


def plain_numbers(content: bytes, skipped_lines: int, separator: str, width: int) -> np.ndarray | None:
    """A row for each further line. None unless each has `width` cells that are such, and is not blank."""
    start, stop = 0, len(content)
    for _ in range(skipped_lines):
        start = content.find(b"\n", start) + 1 or stop
    while stop > start and content[stop - 1] in b"\r\n":
        stop -= 1
    if start == stop or content.count(b"\r", 0, start) != content.count(b"\r\n", 0, start):
        return None
    numbers, done = np.empty((content.count(b"\n", start, stop) + 1, width), order="F"), 0
    while start < stop:
        end = content.find(b"\n", start + BYTES_AT_ONCE, stop) + 1 or stop
        if (block := _parsed(content[start:end], separator.encode(), width)) is None:
            return None
        numbers[done : done + len(block)] = block
        start, done = end, done + len(block)
    return numbers


def _parsed(lines: bytes, separator: bytes, width: int) -> np.ndarray | None:
    from pydantic_core import from_json

    lines = (lines.replace(b"\r\n", b"\n") if b"\r" in lines else lines).removesuffix(b"\n")
    frame = lines.translate(None, _IN_CELLS + b" " * (separator != b" ")) + b"\n"
    rows = len(frame) // width
    if frame != (separator * (width - 1) + b"\n") * rows:
        return None
    cells = (lines if separator == b"," else lines.replace(separator, b",")).replace(b"\n", b",")
    # Where spaces separate, two in a row leave no gap.
    for respelling in ((), _RESPELT if separator == b" " else _GAPS + _RESPELT):
        text = b",%b," % cells
        for old, new in respelling:
            text = text.replace(old, new)
        try:
            packed = struct.pack(f"{rows * width}d", *from_json(b"[%b]" % text[1:-1]))
        except (ValueError, OverflowError, struct.error):
            continue
        block = np.frombuffer(packed).reshape(rows, width)
        return block if np.isfinite(block).all() or _has_only_gaps(block) else None
    return None


def _has_only_gaps(block: np.ndarray) -> bool:
    return not np.isinf(block).any() and not np.isnan(block).all(axis=1).any()
