import pytest

from archesong.datasets import Dataset, Example
from archesong.errors import ArchesongError
from archesong.workspace import Workspace
from archesong.workspace.datasets import open_dataset, store_dataset
from archesong.workspace.deleting import delete_entry
from archesong.workspace.imports import import_uploads
from archesong.workspace.models import train_model
from archesong.workspace.reviews import open_survey, scan_again
from archesong.workspace.scans import create_scan, run_scan, scan_job
from archesong.workspace.uploads import Upload
from tests.recordings import pond


def test_uploads_stay_while_anything_else_reads_them(tmp_path):
    workspace, folder = Workspace(tmp_path / "workspace"), pond(tmp_path / "pond", 1)
    uploads = [Upload(f"{f.parent.name}/{f.name}", f.read_bytes()) for f in folder.glob("*/*")]
    original = import_uploads(workspace, uploads, "Pond")
    copy = store_dataset(workspace, open_dataset(original), "Copy")
    model = train_model(workspace, original, "Model")
    scan = run_scan(workspace, create_scan(workspace, model, [], "May", uploads=uploads[:1]))
    again = scan_again(workspace, scan, model)
    assert scan_job(workspace, again).wait(300)
    heard = Example(open_survey(scan).files["file"][0], "frog")
    learnt = store_dataset(workspace, Dataset((heard,)), "Learnt")

    with pytest.raises(ArchesongError, match=r"by the dataset “Copy”\. Delete that"):
        delete_entry(workspace, original)
    with pytest.raises(ArchesongError, match="the dataset “Learnt” and the scan “May, reviewed”"):
        delete_entry(workspace, scan)
    assert all(example.file.is_file() for example in (heard, *open_dataset(copy).examples))

    for entry in (copy, original, learnt, again, scan, model):
        delete_entry(workspace, entry)
        assert not entry.folder.exists()
