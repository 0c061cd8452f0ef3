"""What a worker uses together with the processes that a user's code has started."""

import re
import resource
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from breakeven.engine.running.executors.keeper import has_children


class Children(NamedTuple):
    """The descendants of this process."""

    cpu_seconds: float  # of all there have been
    left_running: bool  # not counting joblib's pool, which idles until the next fit needs it


def own_children() -> Children:
    """Add up the CPU time of this process's children, ended or not, and see whether any is left running."""
    running = psutil.Process().children(recursive=True) if has_children() else []
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = ended.ru_utime + ended.ru_stime
    left_running = False
    for process in running:
        with suppress(psutil.Error):
            times = process.cpu_times()
            seconds += times.user + times.system + times.children_user + times.children_system
            is_joblib = any("joblib.externals.loky" in argument for argument in process.cmdline())
            left_running = left_running or not is_joblib
    return Children(seconds, left_running)


def children_by_parent() -> dict[int, list[psutil.Process]]:
    """List the machine's processes under the ids of their parents."""
    children = defaultdict(list)
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            children[process.ppid()].append(process)
    return children


def descendants(pid: int, children: Mapping[int, Sequence[psutil.Process]]) -> list[psutil.Process]:
    """List the children of a process, their children, and so on."""
    found = list(children.get(pid, ()))
    for process in found:  # the list grows as it is read
        found.extend(children.get(process.pid, ()))
    return found


def memory_of(pids: Sequence[int]) -> int:
    """Count the bytes that these processes use between them, without libraries and the shared data set."""
    return _unshared(pids[0]) if len(pids) == 1 else sum(map(_proportional, pids))


def _unshared(pid: int) -> int:
    try:
        used = psutil.Process(pid).memory_info()
    except psutil.Error:
        return 0
    return used.rss - getattr(used, "shared", 0)


def _proportional(pid: int) -> int:
    """Forked processes share pages. Linux can divide each among them, so that it counts once."""
    with suppress(OSError):
        if found := re.search(r"Pss_Anon:\s+(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text()):
            return 1024 * int(found[1])
    return _unshared(pid)
