"""What can go wrong with a store. Each message is one line that names the cause and the next step."""


class StoreError(Exception):
    """The file cannot serve as a store, or a query on it failed."""


class StoreLost(StoreError):
    """The file has gone, and a run's fits have nowhere to go."""


class StoreHeld(StoreError):
    """Another process has the file open for writing."""
