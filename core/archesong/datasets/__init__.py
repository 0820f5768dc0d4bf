"""Folders, zips, tables and annotation files as labelled examples."""

from archesong.datasets.clips import map_clips
from archesong.datasets.dataset import Dataset, Skipped
from archesong.datasets.examples import UNKNOWN, Example
from archesong.datasets.loading import load_dataset, load_inputs

__all__ = ["UNKNOWN", "Dataset", "Example", "Skipped", "load_dataset", "load_inputs", "map_clips"]
