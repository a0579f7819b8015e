"""Compiling a kernel with numba. Import this only where one is defined: numba is slow to load."""

import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from numba import njit, typeof
from numba.core.types import unliteral

_ANY_ORDER = {"reassoc", "contract", "nsz", "arcp"}


@cache
def _stamp(folder: Path) -> str:
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    return f"_{zlib.crc32(b''.join(source for source in sources if __name__.encode() in source)):x}"


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """Kept on disk for the next run, unless no folder can be written to."""
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    # numba names its cache after the function, and sees no change in the kernels of other files that this one calls.
    function.__qualname__ += _stamp(Path(function.__code__.co_filename).parent)
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:
        return njit(**options)(function)


def vectorised(function: Callable[..., Any]) -> Any:
    """As `compiled`, and free to add up in any order, so that a loop can take several numbers at once."""
    return compiled(function, fastmath=_ANY_ORDER, _nrt=True)


def lean(function: Callable[..., Any]) -> Any:
    """As `vectorised`, for one that makes no array. Counting references to arrays can take longer than the work."""
    return compiled(function, fastmath=_ANY_ORDER, _nrt=False)


def _called(function: Callable[..., Any], **options: Any) -> Any:
    options |= {"error_model": "numpy", "fastmath": _ANY_ORDER, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    kernel = njit(**options)(function)
    if kernel is not function:  # as it is under NUMBA_DISABLE_JIT
        # Left to itself numba compiles a function anew for each constant passed to it, and `register_jitable` for
        # each kind of caller. Python gets the plain function, since this kernel has no way in for it.
        typed = kernel.get_call_template
        kernel.get_call_template = lambda types, named: typed(tuple(map(unliteral, types)), named)
        vars(function).update(kernel=kernel, _numba_type_=typeof(kernel))
    return function


inner: Any = partial(_called, _nrt=False, forceinline=False)
"""For a `lean` function that only kernels call. It is compiled once."""
inlined: Any = partial(_called, _nrt=False, forceinline=True)
"""As `inner`, for one so short that handing it its arrays would take longer than it does."""
allocating: Any = partial(_called, _nrt=True, forceinline=False)
"""As `inner`, for one that makes arrays."""
pasted: Any = njit(inline="always")
"""For a long function with one caller. Apart, all that it calls would be compiled once more."""
