"""What this process may use of its machine. A batch scheduler or a container sets limits through control groups."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

GB = 10**9
MEMORY_SHARE = 0.75
USUAL_WORKER = 0.4 * GB
CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cpus() -> int:
    """Count the CPUs that this process may use."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [*_limits("", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([count, *(math.ceil(quota / period) for quota, period in quotas)])


def memory_budget() -> float:
    """Give the bytes that all workers may use together."""
    limits = [*_limits("", "memory.max"), *_limits("", "memory.high"), *_limits("memory", "memory.limit_in_bytes")]
    return MEMORY_SHARE * min([psutil.virtual_memory().total, *(limit for (limit,) in limits)])


def default_workers(memory: float | None = None) -> int:
    """Choose one worker for each usable CPU, or fewer if this many bytes would not hold them."""
    return max(min(usable_cpus(), int((memory or memory_budget()) / USUAL_WORKER)), 1)


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """Read limits from the process's own group and each one above it. Version 2 names no controller."""
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controller in controllers.split(","):
                for level in (Path(group), *Path(group).parents):
                    with suppress(OSError, ValueError):  # no such limit there, or "max"
                        folder = CGROUPS / controller / level.relative_to("/")
                        numbers = [int(word) for file in files for word in (folder / file).read_text().split()]
                        if min(numbers) > 0:
                            yield numbers
