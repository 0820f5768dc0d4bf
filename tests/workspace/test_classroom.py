import pytest

from archesong.errors import ArchesongError
from archesong.samples import SAMPLE_CALLS
from archesong.threads import thread_count
from archesong.workspace import Classroom, classroom, is_loopback
from archesong.workspace.datasets import (
    change_dataset,
    labels_csv,
    open_dataset,
    store_dataset,
)
from archesong.workspace.imports import import_path, import_uploads
from archesong.workspace.uploads import Upload

RECORDING = next(SAMPLE_CALLS.glob("*/*.flac"))
UPLOAD = Upload("frog/a.flac", RECORDING.read_bytes())


@pytest.mark.parametrize("address", ["127.0.0.1", "localhost", "::1"])
def test_loopback_addresses(address):
    assert is_loopback(address)


@pytest.mark.parametrize("address", [None, "", "0.0.0.0", "::", "192.0.2.7", "localhost.example"])
def test_any_other_address_is_a_classroom(address):
    assert not is_loopback(address)


def test_visitors_share_only_the_commons():
    room = Classroom()
    one, other = room.workspace("one"), room.workspace("other")
    entry = import_uploads(one, [UPLOAD], "Mine")
    assert entry in room.workspace("one").datasets.entries()
    assert all(entry.read_only for entry in other.datasets.entries())
    assert one.jobs is not other.jobs
    assert one.sample_model == other.sample_model


def test_a_visitor_cannot_name_a_folder_of_the_server():
    with pytest.raises(ArchesongError, match="closed to visitors"):
        import_path(Classroom().workspace("one"), str(SAMPLE_CALLS), "Theirs")


def test_a_visitors_table_cannot_reach_or_probe_other_files():
    room = Classroom()
    theirs = import_uploads(room.workspace("other"), [UPLOAD], "Theirs")
    private = open_dataset(theirs).examples[0].file
    relative = (
        "../../../../" + private.relative_to(room.workspace("other").folder.parent).as_posix()
    )
    outside = [RECORDING, RECORDING.with_name("absent.flac"), private, relative]
    table = "file,label\nmine.flac,frog\n" + "".join(f"{path},stolen\n" for path in outside)
    uploads = [UPLOAD._replace(name="mine.flac"), Upload("labels.csv", table.encode())]
    dataset = open_dataset(import_uploads(room.workspace("one"), uploads, "Mine"))
    assert [example.file.name for example in dataset.examples] == ["mine.flac"]
    assert len(dataset.skipped) >= 3
    assert len({item.cause for item in dataset.skipped}) == 1


def test_the_published_dataset_is_read_only_but_can_be_copied():
    visitor = Classroom(SAMPLE_CALLS).workspace("one")
    published = visitor.datasets.entries()[0]
    assert published.name == "calls (published)"
    with pytest.raises(ArchesongError, match="read-only"):
        change_dataset(visitor, published, lambda dataset: dataset.subset([0]))
    copy = store_dataset(visitor, open_dataset(published), "Mine")
    assert open_dataset(copy).examples == open_dataset(published).examples
    first = open_dataset(copy).examples[0].file.relative_to(SAMPLE_CALLS).as_posix()
    assert labels_csv(visitor, copy).splitlines()[1].startswith(f"{first},")
    visitor.datasets.delete(copy)
    assert RECORDING.exists()


def test_a_visitor_has_one_thread_and_limited_room(monkeypatch):
    monkeypatch.setattr(classroom, "VISITOR_BYTES", int(1.5 * len(UPLOAD.content)))
    visitor = Classroom().workspace("one")
    job = visitor.jobs.start("count", lambda progress: thread_count())
    assert job.wait(30)
    assert job.result == 1
    import_uploads(visitor, [UPLOAD], "First")
    with pytest.raises(ArchesongError, match="may keep"):
        import_uploads(visitor, [UPLOAD], "Second")


def test_a_full_room_admits_nobody_until_somebody_has_long_gone(monkeypatch):
    monkeypatch.setattr(classroom, "MAX_VISITORS", 1)
    room = Classroom()
    entry = import_uploads(room.workspace("one"), [UPLOAD], "Mine")
    with pytest.raises(ArchesongError, match="full"):
        room.workspace("other")
    monkeypatch.setattr(classroom, "IDLE_SECONDS", -1)
    room.workspace("other")
    assert not entry.folder.exists()
