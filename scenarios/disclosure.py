"""The one rule for what may be stored or reported of a user's rows. docs/privacy.md lists what follows from it."""

FEWEST_ROWS = 10  # what fewer rows have in common may point to a patient
WITHHELD = "(withheld)"


def numbered_level(position: int) -> str:
    """Say what a level is called where its name is withheld."""
    return f"(level {position + 1})"
