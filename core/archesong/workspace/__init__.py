"""Stored datasets, models and results, and background jobs.

These names load no numerical library, so that a page can paint at once. What is inside an entry
is read and written by the modules `datasets`, `imports` and `models`.
"""

from archesong.workspace.classroom import Classroom, is_loopback
from archesong.workspace.jobs import Job, Jobs
from archesong.workspace.shelf import Entry, Shelf
from archesong.workspace.workspace import SAMPLE_DATASET, Workspace, own_workspace

__all__ = [
    "SAMPLE_DATASET",
    "Classroom",
    "Entry",
    "Job",
    "Jobs",
    "Shelf",
    "Workspace",
    "is_loopback",
    "own_workspace",
]
