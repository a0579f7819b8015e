"""Compiling a kernel with numba. Import this only where one is defined: numba is slow to load."""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.extending import register_jitable


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """Kept on disk for the next run, unless no folder can be written to."""
    try:
        return njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    except RuntimeError:
        return njit(nogil=True, error_model="numpy", **options)(function)


def vectorised(function: Callable[..., Any]) -> Any:
    """As `compiled`, and free to add up in any order, so that a loop can take several numbers at once."""
    return compiled(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


inner: Any = register_jitable(error_model="numpy")
"""For a function that only kernels call. It is compiled once, whatever constants it is given."""
