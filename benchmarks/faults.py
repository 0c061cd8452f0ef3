"""The fault suite. After each case a resumed run must give exactly the measures of an undisturbed one.

python -m benchmarks.faults [--kills 100] [--seed 1] [--small-disk FOLDER]
"""

import argparse
import os
import random
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from breakeven.store import queue, reading
from breakeven.store.layout import Store
from breakeven.store.writing import spool

FITS = "SELECT * EXCLUDE (seconds, run) FROM replications ORDER BY scenario, method, seed, n, replication"
CLIENT = """
import duckdb, sys
db = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "ro")
db.execute(sys.argv[3]).fetchall()
print(flush=True)
input()
"""
RECONNECTING = """
import duckdb, select, sys
while not select.select([sys.stdin], [], [], 0.01)[0]:
    with duckdb.connect(sys.argv[1], read_only=True) as db:
        db.execute("SELECT count(*) FROM replications").fetchall()
"""


class Trial:
    """One run on one store, and what is done to it."""

    def __init__(self, folder: Path, replications: int, seed: int = 1) -> None:
        self.store, self.random = Store.at(folder / "results.duckdb"), random.Random(seed)
        self.fits = 30 * replications
        self._request = ["E-21", "--sizes", "36,576", "--seeds", "1-3", "--replications", str(replications)]

    def start(self, *more: str, **options: Any) -> subprocess.Popen[str]:
        command = [
            sys.executable,
            "-P",
            "-m",
            "breakeven.engine",
            "run",
            *self._request,
            "--store",
            str(self.store.path),
            *more,
        ]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, start_new_session=True, **options)

    def under_way(self) -> subprocess.Popen[str]:
        """Start, and return once some fits are spooled."""
        process = self.start("--workers", "1")
        while not any(b'{"fits"' in _read(batch) for batch in spool.waiting(self.store)):
            assert process.poll() is None, process.communicate()[1]
            time.sleep(0.02)
        return process

    def is_fitting(self, process: subprocess.Popen[str]) -> bool:
        engine = queue.live_engine(self.store)
        return bool(engine and engine.pid == process.pid and engine.job and engine.job.done)

    def is_publishing(self, process: subprocess.Popen[str]) -> bool:
        holder = _read(self.store.folder / "publish.lock").split()[-1:]
        return holder == [b"%d" % process.pid] and any(self.store.folder.glob("publishing-*"))

    def finish(self) -> list[tuple[Any, ...]]:
        ended(self.start(), 0)
        return self.rows(FITS)

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        with reading.connect(self.store, drain=False) as db:
            return db.execute(query).fetchall()

    def stored(self) -> int:
        return self.rows("SELECT count(*) FROM fits")[0][0] if reading.has_results(self.store) else 0

    def client(self, script: str, *arguments: str) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-c", script, str(self.store.path), *arguments]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _read(path: Path) -> bytes:
    with suppress(FileNotFoundError):
        return path.read_bytes()
    return b""


def ended(process: subprocess.Popen[str], code: int, *words: str) -> None:
    errors = process.communicate(timeout=1200)[1]
    assert process.returncode == code and "Traceback" not in errors and all(word in errors for word in words), errors


def family(process: subprocess.Popen[str]) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return psutil.Process(process.pid).children(recursive=True)
    return []


def none_left(children: list[psutil.Process]) -> None:
    for child in psutil.wait_procs(children, timeout=5)[1]:
        assert child.status() == psutil.STATUS_ZOMBIE, f"{child} was left behind"


def kills(trial: Trial, count: int = 4) -> str:
    """SIGKILL the engine, a worker or all of them. Every third time, wait for the publisher to be at work."""
    process, made, in_publishing, redone = trial.start(), 0, 0, 0.0
    while made < count:
        while made % 10 and process.poll() is None and not trial.is_fitting(process):
            time.sleep(0.02)  # every tenth kill does not wait, and so may hit the start-up
        time.sleep(trial.random.uniform(0.05, 1.2))
        deadline = time.monotonic() + 3 * (made % 3 == 2)
        while not (busy := trial.is_publishing(process)) and time.monotonic() < deadline:
            time.sleep(0.002)
        time.sleep(trial.random.uniform(0, 0.05) * busy)
        if process.poll() is not None:
            break
        children, engine = family(process), queue.live_engine(trial.store)
        victim = trial.random.choice(["engine", "all"] if busy or not children else ["engine", "worker", "all"])
        made, in_publishing = made + 1, in_publishing + busy
        with suppress(psutil.Error, ProcessLookupError):
            if victim == "worker":
                trial.random.choice(children).kill()
            else:
                (os.kill if victim == "engine" else os.killpg)(process.pid, signal.SIGKILL)
        if victim != "worker":
            process.communicate()
            none_left(children)
            if engine and engine.job and engine.job.done:
                finished = trial.fits - (engine.job.total - engine.job.done)
                redone = max(redone, (finished - trial.stored()) / engine.job.rate + 0.5)  # a beat may be that old
            process = trial.start()
    ended(process, 0)
    assert redone < 10
    return f"{made} kills, {in_publishing} while publishing; at most {redone:.1f} s of work lost"


def sigterm(trial: Trial) -> str:
    process = trial.under_way()
    children, sent = family(process), time.monotonic()
    os.killpg(process.pid, signal.SIGTERM)
    ended(process, 130, "kept")
    took = time.monotonic() - sent
    none_left(children)
    assert trial.stored()
    return f"stopped in {took:.1f} s"


def full_disk(trial: Trial) -> None:
    """Files cannot grow, which fails the same writes as a full disk. `--small-disk` fills a real one."""
    reading.make_ready(trial.store)
    limit = (150_000, 150_000)
    ended(trial.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)), 1, "File too large")
    assert trial.stored()


def really_full_disk(trial: Trial) -> None:
    process, filler = trial.under_way(), trial.store.path.with_name("filler")
    before = trial.stored()
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while process.poll() is None:
            with suppress(OSError):
                file.write(bytes(4096))
    ended(process, 1, "No space left")
    assert trial.stored() >= before
    filler.unlink()


def damaged_spool(trial: Trial) -> None:
    reading.make_ready(trial.store)
    holder = trial.client(CLIENT, "rw", "SELECT 1")
    assert holder.stdout and holder.stdout.readline()
    ended(trial.start(), 0, f"PID {holder.pid}")
    holder.communicate(b"\n")
    whole, batch = trial.stored(), max(spool.waiting(trial.store), key=lambda file: file.stat().st_size)
    data = batch.read_bytes()
    batch.write_bytes(data[: len(data) // 2])
    assert whole - data.count(b'{"fits"') < trial.stored() < whole
    batch.write_bytes(data.replace(b'"accuracy":0.', b'"accuracy":1.', 1))
    assert trial.stored() == whole - data.count(b'{"fits"')


def _lose_store(trial: Trial, how: Callable[[Path], object], *words: str) -> None:
    process = trial.under_way()
    with trial.store.lock("publish"):
        how(trial.store.path)
    ended(process, 1, *words)
    assert spool.waiting(trial.store)


def deleted_store(trial: Trial) -> None:
    _lose_store(trial, Path.unlink, "removed or moved")


def moved_store(trial: Trial) -> None:
    away = trial.store.path.with_name("away")
    _lose_store(trial, lambda path: path.rename(away), "removed or moved")
    away.rename(trial.store.path)
    assert trial.stored()


def corrupted_store(trial: Trial) -> None:
    _lose_store(trial, lambda path: path.write_bytes(path.read_bytes()[:13_000] + bytes(50_000)), "damaged")
    ended(trial.start(), 2, "damaged")
    trial.store.path.unlink()


def outside_clients(trial: Trial) -> None:
    """A writer holds the store for a whole run and dies. Then a reader holds it while another reconnects."""
    reading.make_ready(trial.store)
    writer = trial.client(CLIENT, "rw", "CREATE TABLE mine AS SELECT 42; CREATE VIEW seen AS FROM curves")
    assert writer.stdout and writer.stdout.readline()
    ended(trial.start("--seeds", "1"), 0, f"PID {writer.pid}")
    writer.kill()
    writer.wait()
    reader, looping = trial.client(CLIENT, "ro", "SELECT 1"), trial.client(RECONNECTING)
    assert reader.stdout and reader.stdout.readline()
    ended(trial.start(), 0)
    assert not spool.waiting(trial.store)
    for client in (reader, looping):
        client.communicate(b"\n")
        assert client.returncode == 0
    assert trial.rows("SELECT (FROM mine), count(*) > 0 FROM seen") == [(42, True)]


def crowd(trial: Trial) -> None:
    """Two commands, and two processes that do what an app does to queue a run, all at once."""
    for process in [trial.start(*flags) for flags in ([], [], ["--detach"], ["--detach"])]:
        ended(process, 0)
    while queue.live_engine(trial.store):
        time.sleep(0.1)
    assert trial.rows("SELECT count(DISTINCT run) FROM fits") == [(1,)]


CASES: list[Callable[[Trial], str | None]] = [
    kills,
    sigterm,
    full_disk,
    damaged_spool,
    deleted_store,
    moved_store,
    corrupted_store,
    outside_clients,
    crowd,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--small-disk", type=Path, help="a folder on a file system of about 20 MB, to fill")
    options = parser.parse_args()

    def check(case: Callable[[Trial], str | None], name: str, replications: int, where: Path | None = None) -> None:
        with TemporaryDirectory(dir=where) as folder:
            trial = Trial(Path(folder), replications, options.seed)
            remark = case(trial)
            assert trial.finish() == expected(replications), name
        print(f"{name}: same measures. {remark or ''}", flush=True)

    known: dict[int, list[tuple[Any, ...]]] = {}

    def expected(replications: int) -> list[tuple[Any, ...]]:
        with TemporaryDirectory() as folder:
            return known.get(replications) or known.setdefault(replications, Trial(Path(folder), replications).finish())

    for case in CASES[1:]:
        check(case, case.__name__, 40)
    if options.small_disk:
        check(really_full_disk, "really_full_disk", 40, options.small_disk)
    check(lambda trial: kills(trial, options.kills), "kills", 8 * options.kills)


if __name__ == "__main__":
    main()
