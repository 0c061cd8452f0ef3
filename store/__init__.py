"""Where results live: the DuckDB schema and views, the spool and the publisher."""
