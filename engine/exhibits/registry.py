"""Every exhibit. `engine show`, `engine export`, the report, the app and the Python API all look here."""

from breakeven.engine.analysis.results import Studies
from breakeven.engine.exhibits import (
    catalog,
    curves,
    decisions,
    design,
    differences,
    failures,
    found,
    methods,
    odds_ratios,
    patterns,
    recovery,
    risks,
    settings,
    sizes_needed,
    splits,
)
from breakeven.engine.exhibits.exhibit import Exhibit

# The report, `engine show` and the app each give these a place of their own, or leave them out.
PLACED = (
    curves.CURVES,
    differences.DIFFERENCES,
    risks.ROC,
    risks.CALIBRATION,
    sizes_needed.SIZES_NEEDED,
    splits.SPLIT_SUMMARY,
    patterns.PATTERNS,
    patterns.CONFUSION,
    settings.BREAK_EVEN,
    settings.GAPS,
    catalog.ANSWERS,
    catalog.LEVELS,
    recovery.RECOVERY,
    recovery.RECOVERY_STRICT,
    found.FOUND_INTERACTIONS,
    odds_ratios.INFERENCE,
    failures.FAILURES,
    design.DESIGN,
    methods.METHODS,
    found.MODELS,
)
# Add a new exhibit here. It follows a study's other results in the report and in `engine show --table`, and gets a tab.
FURTHER: list[Exhibit] = [decisions.DECISION_CURVES]


def every_exhibit() -> list[Exhibit]:
    """List the exhibits in the order of `engine export --list`."""
    return [*PLACED, *FURTHER]


def further_exhibits(studies: Studies) -> list[Exhibit]:
    """List the exhibits that apply to these studies and have no place of their own."""
    return [exhibit for exhibit in FURTHER if exhibit.needs.is_met(studies)]
