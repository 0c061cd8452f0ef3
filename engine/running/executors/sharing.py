"""Giving a data set to the workers of this machine.

The rows go into a temporary file that has no name, and each worker maps it. So there is one copy in memory however
many workers there are, and no patient's row is left on disk, even after a crash.
"""

import mmap
import os
from collections.abc import Callable
from dataclasses import replace
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from breakeven.engine.errors import RunFailed
from breakeven.scenarios.spec import Data
from breakeven.scenarios.tables.model import Table


class SharedTable:
    """The one data set that the workers currently map."""

    def __init__(self, load: Callable[[Data], Table | None]) -> None:
        self._load = load
        self._key: object = None
        self._file: IO[bytes] | None = None

    def hold(self, data: Data) -> None:
        """Put the rows of this source in the place of those that are held, unless they are the same."""
        if data.table_key != self._key and (table := self._load(data)):
            self.close()
            try:
                self._file = TemporaryFile()  # noqa: SIM115 (it lives until `close`)
                self._file.write(np.ascontiguousarray(table.x, float).data)
                self._file.flush()
            except OSError as error:
                raise RunFailed(
                    f"Cannot write a temporary file: {error.strerror}. Set TMPDIR to a larger disk."
                ) from None
            self._key = data.table_key
            self._rest = replace(table, x=np.empty((0, 0)))

    def send(self, connection: Connection, pid: int | None) -> None:
        """Send the held table to a worker, which takes it with `receive`."""
        assert self._file
        connection.send(self._rest)
        send_handle(connection, self._file.fileno(), pid or 0)

    def close(self) -> None:
        """Release the rows. They are gone once no worker maps them."""
        if self._file:
            self._file.close()
        self._key = self._file = None


def receive(connection: Connection, rest: Table) -> Table:
    """Complete a table with the rows whose descriptor comes next on the connection."""
    descriptor = recv_handle(connection)
    rows = mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
    os.close(descriptor)
    return replace(rest, x=np.frombuffer(rows).reshape(len(rest.y), -1))
