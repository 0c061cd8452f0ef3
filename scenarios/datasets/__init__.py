"""The published data sets of the two source papers: where they come from, and how they are prepared."""

from scenarios.datasets.files import fetch, is_available
from scenarios.datasets.prepare import load_dataset
from scenarios.datasets.registry import DATASETS, Dataset, dataset_named

__all__ = ["DATASETS", "Dataset", "dataset_named", "fetch", "is_available", "load_dataset"]
