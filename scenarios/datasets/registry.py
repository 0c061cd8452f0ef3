"""Each set's source, terms, checksums and prepared size."""

from breakeven.scenarios.base import Spec
from breakeven.scenarios.errors import ScenarioError, did_you_mean

CRAN = "https://cran.r-project.org/src/contrib"
UCI = "https://archive.ics.uci.edu/static/public"


class Dataset(Spec):
    """This says where a published set comes from and on what terms. Its counts are those after preparation."""

    name: str
    credit: str
    terms: str
    urls: tuple[str, ...]  # of one archive, tried in turn
    members: dict[str, str]  # base name and SHA-256; an archive may be repacked, so it has no checksum of its own
    rows: int
    cases: int
    predictors: int
    columns: int  # once categories are indicators


def _on_cran(package: str, version: str) -> tuple[str, ...]:
    """CRAN moves a version to its archive when the next one appears."""
    return f"{CRAN}/{package}_{version}.tar.gz", f"{CRAN}/Archive/{package}/{package}_{version}.tar.gz"


DATASETS = {
    dataset.name: dataset
    for dataset in (
        Dataset(
            name="framingham",
            credit="Framingham Heart Study (NHLBI and Boston University); "
            "packaged by J. Grembi and E. Rogawski McQuade in riskCommunicator 1.0.1",
            terms="Package GPL-3, with the data by NHLBI's permission. "
            "Teaching data, altered for anonymity: no medical conclusions may be drawn from it.",
            urls=_on_cran("riskCommunicator", "1.0.1"),
            members={"framingham.rda": "8fdd578ae462f823bf737f451d8a98227c35cb2dbd6390cf2df3b3fa97050f56"},
            rows=3826,
            cases=1011,
            predictors=18,
            columns=20,
        ),
        Dataset(
            name="diabetes",
            credit="Clore, Cios, DeShazo and Strack (2014), from the Health Facts database; doi:10.24432/C5230J",
            terms="CC BY 4.0",
            urls=(f"{UCI}/296/diabetes+130-us+hospitals+for+years+1999-2008.zip",),
            members={"diabetic_data.csv": "0689e7ec031237dc63031b938805c48377748761a3b26acab621567afa24df97"},
            rows=68630,
            cases=6126,
            predictors=40,
            columns=147,
        ),
        Dataset(
            name="adult",
            credit="Becker and Kohavi (1996), from 1994 US Census Bureau records; doi:10.24432/C5XW20",
            terms="CC BY 4.0",
            urls=(f"{UCI}/2/adult.zip",),
            members={
                "adult.data": "5b00264637dbfec36bdeaab5676b0b309ff9eb788d63554ca0a249491c86603d",
                "adult.test": "a2a9044bc167a35b2361efbabec64e89d69ce82d9790d2980119aac5fd7e9c05",
            },
            rows=45222,
            cases=11208,
            predictors=12,
            columns=94,
        ),
        Dataset(
            name="birthwt",
            credit="Baystate Medical Center, 1986; Hosmer and Lemeshow (1989); from MASS 7.3-65",
            terms="Package GPL-2 or GPL-3; its authors regard the data files as free of copyright.",
            urls=_on_cran("MASS", "7.3-65"),
            members={"birthwt.rda": "84b0f19a5aaac83a93639ad3578486da0ebdddc6b55dd65d909eedaa66be00ae"},
            rows=189,
            cases=59,
            predictors=4,
            columns=4,
        ),
        Dataset(
            name="urine",
            credit="Andrews and Herzberg (1985); from boot 1.3-31",
            terms='Package licence "Unlimited"',
            urls=_on_cran("boot", "1.3-31"),
            members={"urine.rda": "54c4ae0cb0fc0896051ee8bb77865cd3afddca1df9206688433425d78df41f53"},
            rows=77,
            cases=33,
            predictors=4,
            columns=4,
        ),
        Dataset(
            name="skulls",
            credit="Thomson and Randall-MacIver (1905), via Hand et al. (1994); from HSAUR 1.3-10",
            terms="Package GPL",
            urls=_on_cran("HSAUR", "1.3-10"),
            members={"skulls.rda": "c07752e743c0f0c4b07ab7497808461debfbe0a6b6d2f0eb22acc87f7544f46b"},
            rows=150,
            cases=30,
            predictors=2,
            columns=2,
        ),
    )
}


def dataset_named(name: str) -> Dataset:
    """Look up a set in any letter case. An unknown name gets an error that suggests a known one."""
    if found := DATASETS.get(name.strip().casefold()):
        return found
    hint = did_you_mean(name, DATASETS) or f" Choose from {', '.join(DATASETS)}."
    raise ScenarioError(f"there is no data set {name!r}.{hint}")
