"""`study.replay`, in a process of its own.

The fit may crash. And unpickling a user's class in the session that defined it would rewrite that class.
"""

import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from breakeven.engine.errors import BAD_INPUT, Exit, message_of
from breakeven.engine.running.executors.worker import environment
from breakeven.scenarios import session
from breakeven.scenarios.errors import ScenarioError
from breakeven.store.layout import Store


class Replay(NamedTuple):
    """Which fit to make again, and the frames and objects that it needs."""

    store: Store
    scenario: str
    method: str
    cell: dict[str, int | None]
    failed: bool
    loans: Sequence[session.Loan]


def output_of(asked: Replay) -> str:
    """Make the fit again, and give all that was printed."""
    done = subprocess.run(
        [sys.executable, "-P", "-u", "-c", f"from {__name__} import main; main()"],
        input=pickle.dumps(asked),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment(),
    )
    output = done.stdout.decode(errors="replace")
    if done.returncode == Exit.BAD_INPUT:
        raise ScenarioError(output.strip().rpartition("\n")[2])
    return f"{output}The process was ended by signal {-done.returncode}.\n" if done.returncode < 0 else output


def main() -> None:
    """Carry out the replay that `output_of` writes to this process."""
    from breakeven.engine.cli.replay import replay

    asked: Replay = pickle.load(sys.stdin.buffer)
    with ExitStack() as lent:
        for loan in asked.loans:
            lent.enter_context(session.lending(loan))
        try:
            replay(asked.store, asked.scenario, asked.method, asked.cell, None, failed=asked.failed)
        except BAD_INPUT as error:
            print(message_of(error))
            sys.exit(Exit.BAD_INPUT)
