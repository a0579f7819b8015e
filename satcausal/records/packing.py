"""Arrays as text, for the parts of a result that are too large to spell out."""

import base64
import zlib

import numpy as np
from numpy.typing import DTypeLike


def upper_triangle(size: int) -> np.ndarray:
    """Marks each pair of a symmetric matrix once."""
    return ~np.tri(size, dtype=bool)


def packed(values: np.ndarray, level: int = zlib.Z_DEFAULT_COMPRESSION) -> str:
    """Deflated, and in base 64."""
    return base64.b64encode(zlib.compress(values.tobytes(), level)).decode()


def unpacked(text: str, dtype: DTypeLike) -> np.ndarray:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)
