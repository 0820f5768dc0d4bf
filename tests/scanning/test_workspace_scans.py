import pytest

from archesong import ArchesongError
from archesong.workspace import Classroom, Workspace
from archesong.workspace.browsing import look_inside, starting_places
from archesong.workspace.models import store_model
from archesong.workspace.scans import create_scan, for_download, open_scan, run_scan, start_scan
from archesong.workspace.uploads import Upload


def test_a_scan_outlives_its_model(model, survey, scanned, tmp_path):
    workspace = Workspace(tmp_path)
    model_entry = store_model(workspace, model, "Three", {})
    entry = create_scan(workspace, model_entry, [survey], "May", zone="UTC+2")
    assert not open_scan(entry).finished and open_scan(entry).detections().empty
    workspace.models.delete(model_entry)

    job = start_scan(workspace, entry)
    assert job.wait(300) and job.state == "done"
    found = open_scan(entry).detections()
    assert found.drop(columns="clock").equals(scanned.detections().drop(columns="clock"))
    assert found["clock"].notna().all()


def test_a_visitor_scans_uploads_and_nothing_of_the_server(model, survey):
    classroom = Classroom()
    workspace = classroom.workspace("token")
    model_entry = store_model(workspace, model, "Three", {})
    secret, own = sorted(survey.glob("wood/*"))[:2]
    table = Upload("list.csv", f"file\n{secret}\n".encode())
    with pytest.raises(ArchesongError, match="no recordings"):
        create_scan(workspace, model_entry, [], "Mine", uploads=[table])

    uploads = [table, Upload("mine.wav", own.read_bytes())]
    entry = run_scan(workspace, create_scan(workspace, model_entry, [], "Mine", uploads=uploads))
    assert open_scan(entry).files()[["name", "site"]].to_numpy().tolist() == [
        ["mine.wav", "uploads"]
    ]
    events, files = open_scan(entry).events(), open_scan(entry).files()
    assert set(for_download(workspace, events, files)["file"]) == {"mine.wav"}
    for browse in (lambda: starting_places(workspace), lambda: look_inside(workspace, survey)):
        with pytest.raises(ArchesongError, match="closed to visitors"):
            browse()


def test_the_owner_browses_a_level_at_a_time(survey, tmp_path):
    workspace = Workspace(tmp_path)
    assert look_inside(workspace, survey) == ([survey / "pond", survey / "wood"], 0)
    assert look_inside(workspace, survey / "wood") == ([], 4)
