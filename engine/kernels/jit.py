"""The two decorators that compile kernels.

Kernels allocate nothing: callers hand them their arrays. That lets numba's reference counting be switched
off, which would otherwise cost two atomic operations per array in every call.
"""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

from breakeven.engine.kernels import cache

numba.config.CACHE_DIR = str(cache.folder())

F = TypeVar("F", bound=Callable[..., object])
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls. It is cached on disk."""
    return cast(F, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))


def inline(function: F) -> F:
    """Mark a step of a kernel. It is compiled into its callers and cannot be called from Python."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))
