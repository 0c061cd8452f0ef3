"""The screens. Each is one file and one line here; its place in the list is its key."""

from breakeven.tui.page import Page
from breakeven.tui.screens import catalog, patterns, results, runs, sql

PAGES: tuple[type[Page], ...] = (
    catalog.CatalogPage,
    runs.RunsPage,
    results.ResultsPage,
    patterns.PatternsPage,
    sql.SqlPage,
)
