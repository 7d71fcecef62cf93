"""Games as Parquet files with a row for each decision, for learning without playing."""

from crywolf_baselines.datasets.folder import Dataset
from crywolf_baselines.datasets.making import make_dataset
from crywolf_baselines.datasets.manifest import Manifest

__all__ = ["Dataset", "Manifest", "make_dataset"]
