"""`engine sql`."""

import sys
from itertools import islice

from breakeven.engine.render.text import table_lines, write_csv, write_json
from breakeven.store import console, reading
from breakeven.store.layout import Store

MOST_TABLE_ROWS = 10_000


def sql(store: Store, query: str, output: str) -> None:
    """Print the result of a read-only query as CSV, JSON or a table."""
    with reading.connect(store) as db:
        answer = console.ask(db, query)
        if output == "csv":
            write_csv(sys.stdout, answer.columns, answer.rows)
        elif output == "json":
            write_json(sys.stdout, answer.columns, answer.rows)
        else:
            print("\n".join(table_lines(answer.columns, islice(answer.rows, MOST_TABLE_ROWS))))
            if next(answer.rows, None) is not None:
                print(
                    f"Only the first {MOST_TABLE_ROWS:,} rows are shown. --format csv gives all.",
                    file=sys.stderr,
                )
