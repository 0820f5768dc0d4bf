from dataclasses import replace

from archesong.workspace import SAMPLE_DATASET, Workspace
from archesong.workspace.datasets import open_dataset
from archesong.workspace.marks import Edit, open_for_marking
from pages.widgets.live import Channel
from pages.widgets.marking import MarkStore


def test_runs_that_overlap_edit_one_copy_of_a_read_only_dataset(tmp_path):
    workspace, channel = Workspace(tmp_path), Channel("cards")
    call = open_for_marking(SAMPLE_DATASET).examples[0]
    marks = [replace(call, start=start, end=start + 0.5) for start in (0.0, 1.0)]
    for mark in marks:
        MarkStore(channel, workspace, SAMPLE_DATASET).edit(Edit(added=[mark]))
    copy, _sample = workspace.datasets.entries()
    assert set(marks) <= set(open_dataset(copy).examples)
