"""What a run records about itself, so that a number can be traced to its command, packages and machine."""

import json
import platform
import re
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, requires, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from breakeven.engine.running.machine import usable_cpus


def new_run_id() -> str:
    """Make an id that sorts after those of all earlier runs."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S.%f}-{uuid.uuid4().hex[:4]}"


def describe_run(command: str, workers: int, scheduler: str | None = None) -> dict[str, Any]:
    """Make a row of the table `runs`."""
    now = datetime.now(UTC).replace(tzinfo=None)
    machine = {
        "host": platform.node(),
        "system": platform.platform(),
        "processor": processor(),
        "cpus": usable_cpus(),
    }
    return {
        "run": new_run_id(),
        "started_at": now.isoformat(),
        "command": command,
        "workers": workers,
        "versions": json.dumps(versions()),
        "machine": json.dumps(machine | ({"scheduler": scheduler} if scheduler else {})),
    }


def versions() -> dict[str, str]:
    """Give the versions of Python, Breakeven and the packages that it needs."""
    found = {"python": platform.python_version()}
    needs = [need for need in requires("breakeven") or () if "extra ==" not in need]
    for package in ("breakeven", "llvmlite", *(re.split(r"[^\w.-]", need)[0] for need in needs)):
        with suppress(PackageNotFoundError):  # a run that does not need it goes on
            found[package] = _xgboost_version() if package == "xgboost" else version(package)
    return found


def _xgboost_version() -> str:
    """The version that an import would give, read from the file from which XGBoost reads it.

    Several distributions install a package of this name over each other, so their metadata cannot tell.
    """
    spec = find_spec("xgboost")
    if not (spec and spec.origin and (file := Path(spec.origin).with_name("VERSION")).is_file()):
        raise PackageNotFoundError("xgboost")
    return file.read_text().strip()


def processor() -> str:
    """Name this machine's processor."""
    with suppress(OSError):
        if name := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            return name[1]
    return platform.machine()
