"""What is done to a file's columns before methods get them, in the words of a methods section."""

from collections.abc import Iterator

from breakeven.scenarios.sources.files import DataFile
from breakeven.scenarios.tables import evidence, recode
from breakeven.scenarios.tables.encode import MOST_INDICATORS, RARE_BELOW
from breakeven.scenarios.wording import listed


def describe_filling(file: DataFile, learnt_from: str) -> str | None:
    """Say how missing values are filled in, if the file has any."""
    if not any(column.missing for column in file.summary.columns):
        return None
    return f"A missing value was filled in with the median or the commonest level of {learnt_from}."


def describe_encoding(file: DataFile) -> str | None:
    """Say all that is learnt from each training sample of a file in order to encode it."""
    sentences = []
    if filling := describe_filling(file, "the training sample"):
        sentences.append(filling)
    if any(column.kind == "categorical" for column in file.summary.columns):
        sentences.append(
            "Categories became indicators against the training sample's commonest level, and levels with under "
            f"{RARE_BELOW} training rows, or beyond the {MOST_INDICATORS} commonest, were pooled."
        )
    if file.is_recoded:
        sentences += _recoding(file)
    return " ".join(sentences) or None


def _recoding(file: DataFile) -> Iterator[str]:
    columns = file.summary.columns
    marked = "Missing values"
    if recode.searched_columns(columns, file.as_numbers):
        marked = "Filled-in values, and each isolated or unusually frequent value of a numeric column,"
        exempt = [columns[position].name for position in file.as_numbers]
        but = f" other than {listed(exempt)}" if exempt else ""
        yield (
            f"In numeric columns{but}, values that a wide gap isolated from the rest of the training sample were "
            "replaced by the median, unless they were near enough to be real and strengthened the column's correlation "
            "with the training outcomes. Test values were kept within one range of the training values. A column "
            f"with up to {evidence.MOST_CODES} values also got indicators for its values if the training outcomes "
            f"departed from a trend in it (p < {evidence.SIGNIFICANCE})."
        )
    yield (
        f"{marked} got an indicator if at least {recode.FEWEST_MARKED} training rows had them and as many did not; "
        f"identical indicators were merged. With under {recode.EVENTS_PER_COLUMN} training rows of the rarer class "
        f"per column, only those associated with the training outcomes (p < {evidence.SIGNIFICANCE}) were kept. "
        "These steps were taken once for each training sample, before tuning, and all methods got the same columns."
    )
