"""The published data sets of the two source papers: where they come from, and how they are prepared."""

from breakeven.scenarios.datasets.files import fetch, is_available
from breakeven.scenarios.datasets.prepare import load_dataset
from breakeven.scenarios.datasets.registry import DATASETS, Dataset, dataset_named

__all__ = ["DATASETS", "Dataset", "dataset_named", "fetch", "is_available", "load_dataset"]
