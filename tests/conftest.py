import os
import subprocess
import sys
from pathlib import Path

import pytest

from breakeven.store import reading
from breakeven.store.layout import Store


@pytest.fixture
def shared():
    """The folder of other people's data, which is not part of the repository."""
    folder = Path(os.environ.get("BREAKEVEN_REFERENCE", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        pytest.skip("the published reference data are not here")
    return folder


@pytest.fixture
def store(tmp_path):
    return Store.at(tmp_path / "results.duckdb")


@pytest.fixture
def rows(store):
    def rows(query, of=store):
        with reading.connect(of) as db:
            return db.execute(query).fetchall()

    return rows


@pytest.fixture
def start_engine(tmp_path):
    """Start the real command in the test's folder."""
    started = []

    def start(*arguments):
        environment = {key: value for key, value in os.environ.items() if key != "BREAKEVEN_STORE"}
        started.append(
            subprocess.Popen(
                [sys.executable, "-P", "-m", "breakeven.engine", *map(str, arguments)],
                cwd=tmp_path,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def engine(start_engine):
    """Run the real command to its end, and check its exit code."""

    def run(*arguments, code=0):
        process = start_engine(*arguments)
        out, err = process.communicate(timeout=300)
        assert process.returncode == code, err
        return subprocess.CompletedProcess(arguments, code, out, err)

    return run


@pytest.fixture
def hold(store):
    """Open the store in another process, as a user's DuckDB client would."""
    clients = []

    def hold(*, read_only, sql="SELECT 1"):
        script = (
            f"import duckdb; db = duckdb.connect({str(store.path)!r}, read_only={read_only}); "
            f"db.execute({sql!r}).fetchall(); print(flush=True); input()"
        )
        clients.append(subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert clients[-1].stdout.readline() == b"\n"
        return clients[-1]

    yield hold
    for client in clients:
        client.kill()
        client.wait()


@pytest.fixture
def put(store):
    """Spool made-up fits, each given as scenario, method, n, seed, replication and its other columns."""
    from breakeven.engine.running.provenance import describe_run
    from breakeven.engine.study.arms import arms_of
    from breakeven.engine.study.definitions import definition_of
    from breakeven.store.writing import publisher, spool

    def put(scenarios, fits, publish=True):
        if not store.exists():
            reading.make_ready(store)
        run = describe_run("made up", 1)
        arms = {scenario.name: arms_of(scenario) for scenario in scenarios}
        data = {scenario.name: scenario.data.key for scenario in scenarios}
        common = {"run": run["run"], "status": "ok", "seconds": 0.01, "params": "{}", "redraws": 0}
        fits = list(fits)
        definitions = {s.name: definition_of(s, arms[s.name]) | {"asked": []} for s in scenarios}
        last = {}
        for name, method, n, seed, replication, _ in fits:
            last[name, method, n, seed] = max(replication, last.get((name, method, n, seed), 0))
        for (name, method, n, seed), replications in last.items():
            grid = {"sizes": [n], "seeds": [seed], "replications": replications}
            definitions[name]["asked"].append({"method": method, "method_key": arms[name][method].key, **grid})
        spool.append(
            store,
            runs=[run],
            definitions=[
                row | {"run": run["run"], "revision": 0, "request": "made up"} for row in definitions.values()
            ],
            fits=[
                {"data_key": data[name], "method_key": arms[name][method].key, "n": n, "seed": seed}
                | {"replication": replication, **common, **columns}
                for name, method, n, seed, replication, columns in fits
            ],
        )
        if publish:
            publisher.publish(store)

    return put
