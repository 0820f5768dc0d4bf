"""A workspace on another disk, and recordings that come back under another path."""

import hashlib
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from archesong.datasets import Dataset, Example, load_dataset, stored_paths
from archesong.datasets.identity import audio_id
from archesong.errors import ArchesongError
from archesong.samples import SAMPLE_CALLS
from archesong.sound.front_ends import embedding
from archesong.survey.database import transaction
from archesong.survey.listening import Listener
from archesong.survey.moving import lost_recordings
from archesong.survey.verdicts import Verdict
from archesong.workspace import Workspace, networks
from archesong.workspace.datasets import lost_examples, open_dataset, store_dataset
from archesong.workspace.deleting import delete_entry
from archesong.workspace.evaluations import (
    as_it_is_now,
    check_job_name,
    open_evaluation,
    start_check,
)
from archesong.workspace.imports import import_uploads
from archesong.workspace.models import open_model, train_model, training_options
from archesong.workspace.moving import find_again
from archesong.workspace.reviews import (
    give_verdict,
    open_survey,
    retrain_model,
    scan_again,
    verdict_store,
    verdicts_on,
)
from archesong.workspace.scans import create_scan, open_scan, run_scan, scan_job
from archesong.workspace.uploads import Upload
from tests.recordings import chirps, pond, write

QUICK = {"settings": {"n_atoms": 3}}


def moved(folder, to):
    """As a backup is restored: the files have new modification times, and the old ones are gone."""
    shutil.copytree(folder, to, copy_function=shutil.copy)
    shutil.rmtree(folder)
    return to


def uploads_of(folder):
    return [Upload(f"{f.parent.name}/{f.name}", f.read_bytes()) for f in folder.glob("*/*")]


def reject_first(workspace, scan):
    survey = open_survey(scan)
    first = survey.events.iloc[0]
    said = first.file, first.start, first.end, first.label, "rejected", (500, 5000), "owl"
    verdict_store(workspace).add([Verdict(*said)])


def results(workspace, scan):
    """All that a scan and its review say, without the paths."""
    survey = open_survey(workspace.scans.get(scan.key))
    verdicts = [(Path(v.file).name, v.start, v.answer) for v in verdicts_on(workspace, survey)]
    tables = (table.drop(columns="file").to_csv() for table in (survey.files, survey.events))
    return [*tables, verdicts]


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def season(tmp_path, workspace):
    """A dataset, its model and a reviewed scan, all of recordings on a drive."""
    folder = pond(tmp_path / "E" / "season", 3)
    (folder / "fast triller" / "empty.wav").touch()
    dataset = store_dataset(workspace, load_dataset(folder), "Pond")
    model = train_model(workspace, dataset, "Model", options=QUICK)
    scan = run_scan(workspace, create_scan(workspace, model, [folder], "May"))
    open_scan(scan).set_sites({open_scan(scan).files()["file"][0]: "North bank"})
    reject_first(workspace, scan)
    return SimpleNamespace(folder=folder, dataset=dataset, model=model, scan=scan)


def test_all_that_is_inside_moves_with_a_workspace(workspace, tmp_path, monkeypatch):
    calls = uploads_of(pond(tmp_path / "pond", 3))
    dataset = import_uploads(workspace, calls, "Pond")
    model = train_model(workspace, dataset, "Model", options=QUICK)
    scan = run_scan(workspace, create_scan(workspace, model, [], "May", uploads=calls[:2]))
    reject_first(workspace, scan)
    better = retrain_model(workspace, scan)
    again = scan_again(workspace, scan, better)
    assert scan_job(workspace, again).wait(300)
    before = [results(workspace, each) for each in (scan, again)]

    there = Workspace(moved(workspace.folder, tmp_path / "laptop" / "Études"))
    monkeypatch.setattr(Listener, "listen", lambda *_: pytest.fail("scanned again"))
    for each in (scan, again):
        files = open_scan(run_scan(there, there.scans.get(each.key))).files()["file"]
        assert all(Path(file).is_file() for file in files)
    assert [results(there, each) for each in (scan, again)] == before and before[0][-1]
    learnt = open_dataset(there.datasets.get(better.facts["dataset_key"]))
    assert "owl" in learnt.classes and all(e.file.is_file() for e in learnt.examples)
    with pytest.raises(ArchesongError, match="May, reviewed"):
        delete_entry(there, there.scans.get(scan.key))


def test_sample_recordings_are_found_in_another_installation(workspace, tmp_path, monkeypatch):
    copy = store_dataset(workspace, load_dataset(SAMPLE_CALLS), "Copy")
    monkeypatch.setattr(stored_paths, "_SAMPLE_FOLDER", f"{tmp_path.as_posix()}/app/")
    assert all(e.file.is_relative_to(tmp_path / "app/calls") for e in open_dataset(copy).examples)


def test_birdnet_moves_with_a_workspace(workspace, tmp_path, monkeypatch):
    def stand_in(path):
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        return SimpleNamespace(sha256=digest, embed=lambda window: window[:16] ** 2)

    for module in (embedding, networks):
        monkeypatch.setattr(module, "open_network", stand_in)
    network = networks.keep_network(workspace, Upload("a.tflite", b"the first"))
    networks.keep_network(workspace, Upload("b.tflite", b"a later one"))
    dataset = import_uploads(workspace, uploads_of(pond(tmp_path / "pond", 2)), "Pond")
    options = {"settings": {"embedding": str(network), "n_atoms": 3}}
    key = train_model(workspace, dataset, "Model", options=options).key

    there = Workspace(moved(workspace.folder, tmp_path / "there"))
    network = there.folder / "birdnet" / network.name
    network.unlink()
    with pytest.raises(ArchesongError, match=r"^Model: needs BirdNET's network"):
        open_model(there.models.get(key))
    networks.keep_network(there, Upload("again.tflite", b"the first"))
    assert training_options(there.models.get(key))["settings"]["embedding"] == str(network)


def test_a_drive_comes_back_under_another_name(workspace, season, tmp_path, monkeypatch):
    start_check(workspace, season.model)
    assert workspace.jobs.get(check_job_name(season.model)).wait(300)
    before = results(workspace, season.scan)
    drive = moved(tmp_path / "E", tmp_path / "Volumes" / "F")

    assert results(workspace, season.scan) == before and before[-1]
    assert len(lost_recordings(open_scan(season.scan).files())) == 9
    assert len(lost_examples(season.dataset)) == 9
    with pytest.raises(ArchesongError, match="Plug in their disk"):
        retrain_model(workspace, season.scan)
    with pytest.raises(ArchesongError, match="Plug in their disk"):
        scan_again(workspace, season.scan, season.model)

    # A folder of favourites must not be taken for the season.
    (drive / "best").mkdir()
    shutil.copy(min(drive.glob("season/*/*.flac")), drive / "best")
    find_again(workspace, season.scan, drive)
    assert open_scan(season.scan).inputs == [drive / "season"]
    assert not lost_examples(season.dataset)
    checked = open_evaluation(workspace, season.model).plan.dataset.examples
    assert len(as_it_is_now(season.dataset, checked)) == 9
    with monkeypatch.context() as patch:
        patch.setattr(Listener, "listen", lambda *_: pytest.fail("scanned again"))
        run_scan(workspace, season.scan)
    assert results(workspace, season.scan) == before
    assert "owl" in retrain_model(workspace, season.scan).facts["classes"]

    shutil.rmtree(drive)
    assert results(workspace, season.scan) == before, "unplugged once more"


def test_one_site_is_moved_out_of_the_season(workspace, season, tmp_path):
    sites = open_scan(season.scan).files()["site"]
    away = moved(season.folder / "wavy whistler", tmp_path / "archive" / "old")
    find_again(workspace, season.scan, away)
    files = open_scan(run_scan(workspace, season.scan)).files()
    assert sorted(files["site"]) == sorted(sites) and not lost_recordings(files)


def test_a_scan_that_was_stopped_on_windows_carries_on_here(workspace, season):
    before = results(workspace, season.scan)
    with transaction(season.scan.folder) as database:
        drive = season.folder.parent.as_posix()
        database.execute("UPDATE files SET file = replace(file, ?, 'Q:')", (drive,))
        database.execute("UPDATE facts SET value = replace(value, ?, 'Q:')", (drive,))
        database.execute("UPDATE files SET outcome = 'waiting' WHERE id = 2")
        database.execute("DELETE FROM events WHERE file = 2")
    assert lost_recordings(open_scan(season.scan).files())[0].startswith("Q:/season/")
    find_again(workspace, season.scan, season.folder)
    assert results(workspace, run_scan(workspace, season.scan)) == before


def test_marks_never_go_to_another_sites_recordings_of_the_same_names(workspace, tmp_path):
    for seed, site in enumerate(("north", "south")):
        write(tmp_path / "card" / site / "20260501_220000.WAV", chirps(seed=seed))
    whole = write(tmp_path / "card" / "south" / "20260501_230000.WAV")
    mark = Example(tmp_path / "card/south/20260501_220000.WAV", "frog", 0.1, 0.5)
    entry = store_dataset(workspace, Dataset((mark, Example(whole))), "Marks")
    west = Dataset((Example(tmp_path / "card/west/20260501_230000.WAV"),))
    unmarked = store_dataset(workspace, west, "West")
    new = moved(tmp_path / "card", tmp_path / "disk")
    (new / "south").rename(new / "site 2")

    with pytest.raises(ArchesongError, match="None of the missing recordings"):
        find_again(workspace, entry, new / "north")
    find_again(workspace, entry, new)
    assert lost_examples(unmarked), "its names are there too, but its site is not"
    examples = open_dataset(entry).examples
    assert {e.file.parent for e in examples} == {new / "site 2"}
    assert (examples[0].label, examples[0].end, examples[0].has_own_group) == ("frog", 0.5, False)


def test_another_sites_card_in_the_same_slot(workspace, season, tmp_path):
    """Recorders on one schedule give the same names, and every card gets the same drive letter."""
    file = tmp_path / "card" / "20260501_220000.WAV"
    write(file, chirps(seed=1))
    (dead := file.with_stem("20260501_230000")).touch()
    north = run_scan(workspace, create_scan(workspace, season.model, [file.parent], "North"))
    verdict_store(workspace).add([Verdict(file, 0.1, 0.5, "owl", "confirmed", (500, 5000))])
    copy = moved(file.parent, tmp_path / "north")
    write(file, chirps(seed=2))
    dead.touch()
    south = run_scan(workspace, create_scan(workspace, season.model, [file.parent], "South"))

    def heard(scan):
        return [verdict.label for verdict in verdicts_on(workspace, open_survey(scan))]

    file.rename(tmp_path / "ejected")
    assert heard(south) == []
    (tmp_path / "ejected").rename(file)
    verdict_store(workspace).add([Verdict(file, 0.1, 0.5, "toad", "confirmed", (500, 5000))])
    assert (heard(north), heard(south)) == (["owl"], ["toad"])

    assert lost_recordings(open_scan(north).files()) == [file.as_posix()]
    with pytest.raises(ArchesongError, match="not the recording that was scanned"):
        give_verdict(workspace, open_survey(north), Verdict(file, 0.6, 0.9, "owl", "unsure"))
    with pytest.raises(ArchesongError, match="not the recording that was scanned"):
        retrain_model(workspace, north)
    with pytest.raises(ArchesongError, match="Plug in their disk"):
        scan_again(workspace, north, season.model)
    find_again(workspace, north, copy)
    assert [open_scan(scan).inputs for scan in (north, south)] == [[copy], [file.parent]]


def test_labels_are_not_learnt_from_another_card(workspace, tmp_path):
    files = [write(tmp_path / "card" / f"{n}.wav", chirps(seed=n)) for n in range(2)]
    labelled = Dataset(tuple(map(Example, files, ("owl", "toad"))))
    entry = store_dataset(workspace, labelled, "Card")
    write(files[0], chirps(seed=2))
    assert train_model(workspace, entry, "One was edited").facts["classes"]["owl"] == 1
    write(files[1], chirps(seed=3))
    with pytest.raises(ArchesongError, match="another memory card"):
        train_model(workspace, entry, "Both are new")


@pytest.fixture
def sites(workspace, season, tmp_path):
    """A scan and marks of three sites, whose recordings have the same names."""
    names = [f"{site}/{month}.wav" for site in "abc" for month in ("june", "may")]
    files = [write(tmp_path / "old" / name, chirps(seed=n)) for n, name in enumerate(names)]
    scan = run_scan(workspace, create_scan(workspace, season.model, [tmp_path / "old"], "Sites"))
    marks = Dataset(tuple(Example(file, "frog", 0.1, 0.5) for file in files))
    return scan, store_dataset(workspace, marks, "Marks"), moved(tmp_path / "old", tmp_path / "new")


def find_all(workspace, scan, marks, folder):
    """Press “Find them” for as long as a page offers it. Then all must lead to their own audio."""
    audio = open_scan(scan).files()["audio"].tolist()
    for _ in audio:
        if lost_recordings(open_scan(scan).files()):
            find_again(workspace, scan, folder)
        if lost_examples(marks):
            find_again(workspace, marks, folder)
    files = open_scan(scan).files()
    assert [audio_id(Path(file)) for file in files["file"]] == files["audio"].tolist()
    assert [audio_id(example.file) for example in open_dataset(marks).examples] == audio
    assert sorted(open_scan(run_scan(workspace, scan)).files()["audio"]) == sorted(audio)


def test_two_sites_have_swapped_their_names(workspace, sites):
    new = sites[-1]
    for old, name in ("bx", "cb", "xc"):
        (new / old).rename(new / name)
    find_all(workspace, *sites)


def test_a_sites_recordings_have_been_sorted_by_month(workspace, sites):
    for file in list(sites[-1].glob("b/*.wav")):
        file.with_suffix("").mkdir()
        file.rename(file.with_suffix("") / file.name)
    find_all(workspace, *sites)


def test_a_scan_runs_again_after_its_folder_and_all_its_sites_were_renamed(workspace, sites):
    for site in list(sites[-1].iterdir()):
        site.rename(site.with_name(f"site {site.name}"))
    find_all(workspace, *sites)


def test_an_unmarked_site_is_not_found_in_a_site_of_the_same_dataset(workspace, tmp_path):
    north = Example(write(tmp_path / "north" / "a.wav"), "frog", 0.1, 0.5)
    entry = store_dataset(workspace, Dataset((north, Example(tmp_path / "west/a.wav"))), "Marks")
    with pytest.raises(ArchesongError, match="None of the missing recordings"):
        find_again(workspace, entry, tmp_path / "north")
