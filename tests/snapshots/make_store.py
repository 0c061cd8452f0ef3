"""Makes studies/cohort.csv and store.duckdb.gz, the store that the snapshots are taken of.

The committed store was made by release 0.1.0, in format 1, so the snapshots also show what its users see after an upgrade.
"""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd

HERE = Path(__file__).parent
COMMANDS = [
    "run cohort.toml",
    "infer cohort.toml",
    "run swept.toml",
    "run E-21 --sizes 16,64,256 --replications 1",
    "run OR-8 --sizes 200,500 --seeds 1,2 --replications 2",
]


def made_up_cohort(rows=300):
    random = np.random.default_rng(1)
    age = random.normal(60, 10, rows).round()
    smoker = random.choice(["no", "yes"], rows)
    stage = random.choice(["I", "II", "III"], rows)
    log_odds = -1.5 + 0.07 * (age - 60) + 0.8 * (smoker == "yes") + 1.2 * (stage == "III")
    died = random.random(rows) < 1 / (1 + np.exp(-log_odds))
    return pd.DataFrame({"age": age.astype(int), "smoker": smoker, "stage": stage, "died": died.astype(int)})


made_up_cohort().to_csv(HERE / "studies/cohort.csv", index=False)
with TemporaryDirectory() as folder:
    shutil.copytree(HERE / "studies", folder, dirs_exist_ok=True)
    for command in COMMANDS:
        subprocess.run([sys.executable, "-P", "-m", "breakeven.engine", *command.split()], cwd=folder, check=True)
    with duckdb.connect(Path(folder) / "results.duckdb") as db:
        machine = {"host": "example", "system": "Linux", "processor": "example", "cpus": 2}
        db.execute("UPDATE runs SET machine = ?", [json.dumps(machine)])
        # The tests put their own folder in the place of /studies.
        db.execute("UPDATE definitions SET spec = replace(spec, ?, '/studies')", [folder])
        db.execute(f"ATTACH '{folder}/small.duckdb' AS small (STORAGE_VERSION 'v1.0.0')")
        db.execute("COPY FROM DATABASE results TO small")  # without the blocks that held the old values
    (HERE / "store.duckdb.gz").write_bytes(gzip.compress((Path(folder) / "small.duckdb").read_bytes(), mtime=0))
