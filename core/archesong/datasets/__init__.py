"""Folders, zips, tables and annotation files as labelled examples."""

from archesong.datasets.archives import safe_relative_path, unpack_zip
from archesong.datasets.clips import map_clips
from archesong.datasets.dataset import Dataset, Skipped
from archesong.datasets.examples import Example
from archesong.datasets.formats import LABEL_SUFFIXES, read_annotations
from archesong.datasets.formats.annotation import Annotation, LabelColumnError
from archesong.datasets.loading import NoExamplesError, load_dataset, load_inputs
from archesong.datasets.storing import table_text, write_table
from archesong.datasets.units import split_units

__all__ = [
    "LABEL_SUFFIXES",
    "Annotation",
    "Dataset",
    "Example",
    "LabelColumnError",
    "NoExamplesError",
    "Skipped",
    "load_dataset",
    "load_inputs",
    "map_clips",
    "read_annotations",
    "safe_relative_path",
    "split_units",
    "table_text",
    "unpack_zip",
    "write_table",
]
