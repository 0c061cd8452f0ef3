"""What a report says that it discloses of the user's own data."""

from collections.abc import Iterator

from breakeven.engine.analysis.results import Studies
from breakeven.scenarios.disclosure import FEWEST_ROWS
from breakeven.store import queries

NO_ROWS = "This report has no row of the data, and no error message from fitting them."
OF_A_FILE = (
    "Of a data file it has the name and SHA-256, counts of rows, events, groups and missing values, the outcome's name "
    "and event, the name of any grouping column, and the options and terms that its author wrote."
)
LEVELS = (
    "It names columns, and the levels of categories, which may be the names of doctors or hospitals. In a data file, a "
    f"level that under {FEWEST_ROWS} rows have is given a number instead, unless it is a plain yes or no."
)
NUMBERS = (
    f"A number with its own indicator, such as a code for missing, is named if {FEWEST_ROWS} training rows have it."
)
TREES = (
    f"Trees and rules on a data file have rounded cut points, and the events and rows in parts of {FEWEST_ROWS} rows "
    f"or more. A smaller part's counts may follow by subtraction. A cut with under {FEWEST_ROWS} rows on one side is "
    "withheld. Only trees that were first kept in a store of format 1 have exact cuts and counts."
)


def disclosure(studies: Studies) -> Iterator[str]:
    """Give no sentence if all data are simulated or published. An inference does not record its data's origin."""
    on_files = [each.name for each in studies.scenarios if each.data.file_behind]
    public = [each.name for each in studies.scenarios if not each.data.is_private]
    has_odds_ratios = any(name not in public for name in studies.inferences)
    has_trees = bool(queries.having_rows(studies.db, "found_fits", on_files))
    if has_odds_ratios or len(public) < len(studies):
        yield NO_ROWS
    if on_files or has_odds_ratios:
        yield OF_A_FILE
    if has_trees or has_odds_ratios:
        yield LEVELS
    if has_trees:
        yield TREES
        if any((file := each.data.file_behind) and file.is_recoded for each in studies.scenarios):
            yield NUMBERS
