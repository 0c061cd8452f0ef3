"""An `engine` command in a process of its own, which keeps its time and its libraries out of the app's."""

import asyncio
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textual.dom import DOMNode

from breakeven.engine.printable import printable
from breakeven.store.layout import Store


class Finished(NamedTuple):
    """A command that has ended leaves what it printed, and its problem if it failed."""

    output: str
    problem: str | None  # in one line


@dataclass(frozen=True)
class EngineSubprocess:
    """This is an `engine` command on a store, ready to be started from the app."""

    store: Store
    command: str
    targets: Sequence[str]
    options: Mapping[str, str | None]  # None for a flag

    def start(self, owner: DOMNode, then: Callable[[Finished], object]) -> None:
        """Run the command in the background and call `then` when it ends. Closing the app interrupts it."""

        async def work() -> None:
            then(await self._run())

        owner.run_worker(work, name="engine subprocess")  # type: ignore[arg-type]

    async def _run(self) -> Finished:
        options = {"store": str(self.store.path), **self.options}
        flags = [f"--{name}" if value is None else f"--{name}={value}" for name, value in options.items()]
        # After `--`, no name is taken for an option.
        arguments = ["-P", "-m", "breakeven.engine", self.command, *flags, "--", *self.targets]
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                sys.executable, *arguments, stdin=asyncio.subprocess.DEVNULL, stdout=pipe, stderr=pipe
            )
        except (OSError, ValueError) as error:
            return Finished("", f"`engine {self.command}` did not start: {error}")
        try:
            out, err = (stream.decode(errors="replace") for stream in await process.communicate())
        finally:
            if process.returncode is None:  # the app is closing; on this signal the command removes a partial file
                process.send_signal(signal.SIGINT)
                await process.wait()
        if process.returncode == 0:
            return Finished(out, None)
        lines = err.strip().splitlines() or [f"`engine {self.command}` stopped with code {process.returncode}."]
        return Finished(out, printable(lines[-1].removeprefix("engine: ")))
