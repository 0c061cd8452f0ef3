"""Where compiled kernels are kept.

Numba checks only the file that defines a kernel, so it would keep stale code after a change to a file that
the kernel calls. One folder per version of all the kernel sources rules that out.
"""

import hashlib
import os
import platform
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from breakeven.engine.errors import RunFailed


@cache
def folder() -> Path:
    """Name the cache folder for these kernel sources and these versions of Python and Numba."""
    digest = hashlib.sha256(f"{sys.version} {version('numba')}".encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(f"{source} {source.stat().st_mtime_ns}".encode() + source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("breakeven")
    return Path(root) / f"kernels-{digest.hexdigest()[:16]}"


def create() -> None:
    """Make the cache folder, or fail with advice if it cannot be made."""
    try:
        folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RunFailed(
            f"Cannot keep compiled kernels in {folder().parent}: {error.strerror}. "
            "Set NUMBA_CACHE_DIR to a folder you can write to."
        ) from None


def compiled_marker(method: str) -> Path:
    """Name the file that exists once a method's kernels are compiled on this host.

    Hosts that share a home folder may differ in CPU.
    """
    return folder() / f"{method}@{platform.node()}.compiled"
