"""Times the real app on a pseudo-terminal, with made-up stores the size of the thesis and ten times that.

    python -m benchmarks.app [--scales 1,10] [--keep FOLDER]

A time runs from the key, or from the start of the process, until the text that answers it reaches the terminal.
"""

import argparse
import fcntl
import os
import pty
import re
import select
import signal
import statistics
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from breakeven.engine.running.provenance import describe_run
from breakeven.engine.study.arms import arms_of
from breakeven.engine.study.definitions import definition_of
from breakeven.scenarios.catalog import built_in_catalogs
from breakeven.store import schema
from breakeven.store.layout import Store
from breakeven.store.measures import MEASURES
from breakeven.store.writing import publisher, spool

THESIS_CATALOGS = ("exploratory", "in-depth")
IDLE_SECONDS = 10
_UNSET = ("COLUMNS", "LINES", "PYTHONDONTWRITEBYTECODE")  # an installed package has its bytecode
_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=$]*[a-zA-Z]")
DOWN, RIGHT, LEFT = "\x1b[B", "\x1b[C", "\x1b[D"


def make_store(store: Store, scale: int) -> int:
    """Every fit of the thesis's designs, with `scale` times the replications. Returns how many.

    Scenarios share a sixth of their fits, so a fifth more replications keep the count at the thesis's.
    """
    run, definitions = describe_run("made up", 1), []
    for scenario in (each for name in THESIS_CATALOGS for each in built_in_catalogs()[name].scenarios):
        arms = arms_of(scenario)
        design = {"replications": scale * scenario.design.replications * 6 // 5}
        scaled = scenario.model_copy(update={"design": scenario.design.model_copy(update=design)})
        definitions.append(definition_of(scaled, arms) | {"run": run["run"], "revision": 1, "request": "made up"})
    publisher.publish(store, create=True)
    spool.append(store, runs=[run], definitions=definitions)
    publisher.publish(store)
    measures = ", ".join(
        f"0.5 + (0.3 + hash(data_key, method_key, {i}) % 100 / 1000)"
        f" * n / (n + 10 + hash({i}, method_key, data_key) % 60)"
        f" + (random() - 0.5) / sqrt(n) AS {measure}"
        for i, measure in enumerate(MEASURES)
    )
    with schema.attach(store.path, write=True) as db:
        db.execute(f"""
            SET enable_progress_bar = false;
            INSERT INTO fits BY NAME
            SELECT
                data_key, method_key, seed, n, replication, {schema.literal(run["run"])} AS run, 'ok' AS status,
                random() AS seconds, '{{"k":' || 1 + hash(seed, n, replication) % 15 || '}}' AS params, 0 AS redraws,
                {measures}
            FROM (
                SELECT min(scenario) AS scenario, d.data_key, method_key, seed, n, replication
                FROM current_definitions d JOIN scenario_methods USING (scenario),
                    unnest(seeds) AS a(seed), unnest(sizes) AS b(n), range(1, replications + 1) AS c(replication)
                WHERE in_design GROUP BY ALL
            )
            ORDER BY length(scenario), scenario, replication > 1, seed, replication, n;
            CHECKPOINT breakeven
        """)
        [(count,)] = db.execute("SELECT count(*) FROM fits").fetchall()
    publisher.publish(store)  # which works out the differences
    return count


class Terminal:
    """The `breakeven` command, with a pseudo-terminal as its controlling terminal."""

    def __init__(self, *arguments: str, columns: int = 80, rows: int = 24) -> None:
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self._since = time.monotonic()
        self.process = subprocess.Popen(
            [Path(sys.executable).with_name("breakeven"), *arguments],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={key: value for key, value in os.environ.items() if key not in _UNSET} | {"TERM": "xterm-256color"},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)

    def press(self, keys: str, until: str) -> float:
        self._since = time.monotonic()
        os.write(self._master, keys.encode())
        return self.wait_for(until)

    def wait_for(self, text: str, patience: float = 120) -> float:
        """Seconds from the last key, or from the start."""
        seen = b""
        while text.encode() not in _ESCAPES.sub(b"", seen):
            if not select.select([self._master], [], [], max(self._since + patience - time.monotonic(), 0))[0]:
                raise TimeoutError(
                    f"{text!r} did not appear in {_ESCAPES.sub(b'', seen)[-2000:].decode('utf8', 'ignore')}"
                )
            seen += os.read(self._master, 1 << 16)
        return time.monotonic() - self._since

    def listen(self, seconds: float) -> int:
        """How many bytes the app writes in that time."""
        count, end = 0, time.monotonic() + seconds
        while select.select([self._master], [], [], max(end - time.monotonic(), 0))[0]:
            count += len(os.read(self._master, 1 << 16))
        return count

    def hang_up(self) -> None:
        os.close(self._master)
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.process.send_signal(signal.SIGKILL)
            raise


def measure(store: Store, pause: float) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {}

    def timed(name: str, keys: str, until: str, then: float = 0.15) -> None:
        times.setdefault(name, []).append(terminal.press(keys, until))
        terminal.listen(then)

    warming = Terminal("--store", str(store.path))
    warming.wait_for("100%")
    warming.hang_up()
    for turn in range(3):
        terminal = Terminal("--store", str(store.path))
        try:
            times.setdefault("First paint", []).append(terminal.wait_for("E-21"))
            times.setdefault("Catalog with its patterns", []).append(terminal.wait_for("100%"))
            terminal.listen(pause)
            for number in range(22, 32):
                timed("Key: next row of the catalog", DOWN, f"─ E-{number} ─")
            timed("First chart", "\r", "lead ", pause)
            for number in range(32, 36):
                timed("Chart of the next scenario", "n", f"E-{number} ", pause)
            for _ in range(5):
                timed("Key: next size in the chart", LEFT, "n = 1,764")
                timed("Key: next size in the chart", RIGHT, "n = 1,936")
            timed("Pattern screen", "4", "labelled", pause)
            for _ in range(3):
                timed("Key: change of screen", "1", "listed")
                timed("Key: change of screen", "4", "labelled")
            if not turn:
                _idle(terminal, store)
        finally:
            terminal.hang_up()
    return times


def _idle(terminal: Terminal, store: Store) -> None:
    process = psutil.Process(terminal.process.pid)
    terminal.listen(1)
    before = sum(process.cpu_times()[:2])
    written = terminal.listen(IDLE_SECONDS)
    share = (sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS
    schema.attach(store.path, write=True).close()
    print(f"  Idle: {share:.1%} of a core, {written} bytes drawn, and the store opens for writing beside it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scales", default="1,10")
    parser.add_argument("--keep", type=Path, help="Keep the stores in this folder, and use any that are there.")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        for scale in map(int, options.scales.split(",")):
            store = Store.at((options.keep or Path(temporary)) / f"thesis-{scale}.duckdb")
            if store.exists():
                publisher.publish(store)
            print(f"{store.path.name}" if store.exists() else f"{make_store(store, scale):,} fits")
            for name, seconds in measure(store, pause=0.5 + scale / 10).items():
                print(
                    f"  {name}: median {1000 * statistics.median(seconds):,.0f} ms, worst {1000 * max(seconds):,.0f} ms"
                )
            print(f"  Load average: {os.getloadavg()[0]:.1f}", flush=True)


if __name__ == "__main__":
    main()
