"""Find, download and verify the publishers' files."""

import gzip
import hashlib
import os
import tarfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from breakeven.scenarios.datasets.registry import Dataset, dataset_named
from breakeven.scenarios.errors import ScenarioError

FOLDER_VARIABLE = "BREAKEVEN_DATA"
TIMEOUT_SECONDS = 30
DAMAGED = (OSError, EOFError, zlib.error, tarfile.TarError, zipfile.BadZipFile)


def is_available(name: str) -> bool:
    """Say whether the set's files are there. They are verified only when they are read."""
    dataset = dataset_named(name)
    return all(_stored(dataset, member) for member in dataset.members)


def fetch(name: str) -> Path:
    """Return the folder with the set's verified files, which are downloaded unless BREAKEVEN_DATA is set."""
    dataset = dataset_named(name)
    try:
        contents(dataset)
    except ScenarioError:
        if os.environ.get(FOLDER_VARIABLE):
            raise
        _download(dataset)
    return _folder(dataset)


def contents(dataset: Dataset) -> dict[str, bytes]:
    """Read each of the set's files, and refuse one that is missing or whose checksum is not the published one."""
    if os.environ.get(FOLDER_VARIABLE):
        fix = f"Put the publisher's file there, or unset {FOLDER_VARIABLE} and run `engine data {dataset.name}`."
    else:
        fix = f"Run `engine data {dataset.name}`."
    found = {}
    for member, checksum in dataset.members.items():
        if (path := _stored(dataset, member)) is None:
            raise ScenarioError(f"{dataset.name} needs {member}, which is not in {_folder(dataset)}. {fix}")
        try:
            found[member] = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        except DAMAGED as error:
            raise ScenarioError(f"{path} cannot be read ({error}). {fix}") from error
        if hashlib.sha256(found[member]).hexdigest() != checksum:
            raise ScenarioError(f"{path} is not the published file: its checksum differs. {fix}")
    return found


def _folder(dataset: Dataset) -> Path:
    given = os.environ.get(FOLDER_VARIABLE)
    return (Path(os.path.expanduser(given)) if given else user_cache_path("breakeven") / "data") / dataset.name


def _stored(dataset: Dataset, member: str) -> Path | None:
    for name in (member, f"{member}.gz"):
        path = _folder(dataset) / name
        if path.is_file():
            return path
    return None


def _download(dataset: Dataset) -> None:
    import pooch  # type: ignore[import-untyped, unused-ignore]

    folder = _folder(dataset)
    problems = []
    for url in dataset.urls:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder) as scratch:
                archive = Path(scratch, "archive")
                pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, str(archive), None)
                for member, content in _verified_members(archive, dataset).items():
                    Path(scratch, member).write_bytes(content)
                    Path(scratch, member).replace(folder / member)
            return
        except (*DAMAGED, ScenarioError) as error:  # the errors of requests are OSErrors
            problems.append(f"{url}: {_cause(error)}")
    needed = ", ".join(f"{dataset.name}/{member}" for member in dataset.members)
    raise ScenarioError(
        f"{dataset.name} could not be downloaded ({'; '.join(problems)}). "
        f"Try again, or set {FOLDER_VARIABLE} to a folder with {needed}."
    )


def _cause(error: Exception) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"HTTP {response.status_code}"
    if isinstance(error, tarfile.TarError | zipfile.BadZipFile | EOFError | zlib.error):
        return "not an intact archive"
    return "the connection failed" if hasattr(error, "request") else str(error)


def _verified_members(archive: Path, dataset: Dataset) -> dict[str, bytes]:
    """Members are read by base name and never extracted, so an archive decides no path."""
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            names = [name for name in zipped.namelist() if PurePosixPath(name).name in dataset.members]
            candidates = [zipped.read(name) for name in names]
    else:
        with tarfile.open(archive) as tarred:
            entries = [
                entry for entry in tarred if entry.isfile() and PurePosixPath(entry.name).name in dataset.members
            ]
            candidates = [file.read() for entry in entries if (file := tarred.extractfile(entry))]
    by_checksum = {hashlib.sha256(content).hexdigest(): content for content in candidates}
    for member, checksum in dataset.members.items():
        if checksum not in by_checksum:
            raise ScenarioError(f"no {member} with the published checksum")
    return {member: by_checksum[checksum] for member, checksum in dataset.members.items()}
