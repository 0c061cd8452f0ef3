"""The preparation of each set, as Verlare (2024) and Brimacombe (2025) did it."""

import io
import warnings
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

Files = dict[str, bytes]

FRAMINGHAM = (
    *("SEX", "TOTCHOL", "AGE", "SYSBP", "DIABP", "CURSMOKE", "CIGPDAY", "BMI", "DIABETES", "BPMEDS", "HEARTRTE"),
    *("GLUCOSE", "educ", "PREVCHD", "PREVAP", "PREVMI", "PREVSTRK", "PREVHYP"),
)
ADULT = (
    *("age", "workclass", "fnlwgt", "education", "education-num", "marital-status", "occupation", "relationship"),
    *("race", "sex", "capital-gain", "capital-loss", "hours-per-week", "native-country", "income"),
)
DIAGNOSES = {
    "circulatory": (*range(390, 460), 785),
    "respiratory": (*range(460, 520), 786),
    "digestive": (*range(520, 580), 787),
    "genitourinary": (*range(580, 630), 788),
    "neoplasms": range(140, 240),
    "musculoskeletal": range(710, 740),
    "injury": range(800, 1000),
}


class Prepared(NamedTuple):
    """A recipe gives the predictors, the outcome, and the number of rows that it dropped for each reason."""

    predictors: pd.DataFrame
    y: pd.Series
    dropped: dict[str, int]
    event: str = "1"
    other: str = "0"
    categorical: tuple[str, ...] = ()  # besides the columns of words


def _r_frame(files: Files, name: str) -> pd.DataFrame:
    import rdata

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about attributes and classes that carry no values
        return rdata.read_rda(io.BytesIO(files[f"{name}.rda"]))[name]


def framingham(files: Files) -> Prepared:
    """Predict cardiovascular disease from the first examination, in the people whose record is complete."""
    raw = _r_frame(files, "framingham")
    first = raw.loc[raw["PERIOD"] == 1, [*FRAMINGHAM, "CVD"]]
    complete = first.dropna()
    dropped = {"a later examination": len(raw) - len(first), "incomplete": len(first) - len(complete)}
    return Prepared(complete[list(FRAMINGHAM)], complete["CVD"] == 1, dropped, categorical=("educ",))


def diagnosis_group(code: str) -> str:
    """Put an ICD-9 code into one of the thesis's nine groups."""
    if code.startswith("250."):  # the thesis files plain 250 under other
        return "diabetes"
    whole = code.partition(".")[0]
    return next((group for group, codes in DIAGNOSES.items() if whole.isdigit() and int(whole) in codes), "other")


def diabetes(files: Files) -> Prepared:
    """Predict readmission within 30 days from each patient's first complete stay."""
    diagnoses = ("diag_1", "diag_2", "diag_3")
    raw = pd.read_csv(
        io.BytesIO(files["diabetic_data.csv"]),
        keep_default_na=False,  # None is a level of the laboratory columns
        na_values=["?"],
        dtype=dict.fromkeys(diagnoses, str),
        low_memory=False,
    )
    complete = raw.drop(columns=["weight", "payer_code", "medical_specialty"]).dropna()
    first = complete.drop_duplicates("patient_nbr")
    first = first.assign(
        **{name: first[name].map({code: diagnosis_group(code) for code in first[name].unique()}) for name in diagnoses}
    )
    constant = ["examide", "citoglipton", "glimepiride-pioglitazone", "metformin-rosiglitazone"]
    return Prepared(
        first.drop(columns=["encounter_id", "patient_nbr", "readmitted", *constant]),
        first["readmitted"] == "<30",
        {"incomplete": len(raw) - len(complete), "a patient's later stay": len(complete) - len(first)},
        event="<30",
        other=">30 or NO",
        categorical=("admission_type_id", "discharge_disposition_id", "admission_source_id"),
    )


def adult(files: Files) -> Prepared:
    """Predict an income above $50,000 from the complete rows of the training and test files together."""
    text = files["adult.data"] + files["adult.test"].partition(b"\n")[2]
    raw = pd.read_csv(
        io.BytesIO(text), names=list(ADULT), skipinitialspace=True, keep_default_na=False, na_values=["?"]
    )
    complete = raw.dropna()
    return Prepared(
        complete.drop(columns=["fnlwgt", "education-num", "income"]),
        complete["income"].str.removesuffix(".") == ">50K",
        {"incomplete": len(raw) - len(complete)},
        event=">50K",
        other="<=50K",
    )


def birthwt(files: Files) -> Prepared:
    """Predict low birth weight.

    Race and ptlnew are numbers: the paper calls them yes/no, but only this coding gives its tables.
    """
    raw = _r_frame(files, "birthwt")
    return Prepared(raw.assign(ptlnew=raw["ptl"].clip(upper=2))[["race", "smoke", "ptlnew", "ht"]], raw["low"] == 1, {})


def urine(files: Files) -> Prepared:
    """Predict calcium oxalate crystals from four measurements, in the complete rows."""
    raw = _r_frame(files, "urine")
    complete = raw.dropna()
    dropped = {"incomplete": len(raw) - len(complete)}
    return Prepared(complete[["osmo", "cond", "urea", "calc"]], complete["r"] == 1, dropped)


def skulls(files: Files) -> Prepared:
    """Tell the earliest epoch from all later ones by two measurements of the skull."""
    raw = _r_frame(files, "skulls")
    return Prepared(raw[["mb", "bl"]], raw["epoch"] == "c4000BC", {}, event="c4000BC", other="a later epoch")


RECIPES: dict[str, Callable[[Files], Prepared]] = {
    recipe.__name__: recipe for recipe in (framingham, diabetes, adult, birthwt, urine, skulls)
}
