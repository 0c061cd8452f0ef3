"""The start of a worker and its keeper. The arguments are the descriptors of their connections to the engine."""

import sys
from multiprocessing.connection import Connection

from breakeven.engine.running.executors import keeper, worker

if __name__ == "__main__":
    connection, lifeline = (Connection(int(descriptor)) for descriptor in sys.argv[1:])
    keeper.keep(worker.serve, connection, lifeline)
