"""What Scan a folder, Review and Results say about a scan, without a browser."""

import shutil

import pytest
from streamlit.testing.v1 import AppTest

from archesong.datasets import Dataset
from archesong.samples import APP_FOLDER
from archesong.survey.exports import export_zip
from archesong.survey.verdicts import CONFIRMED, REJECTED, Verdict
from archesong.workspace import own_workspace
from archesong.workspace.datasets import store_dataset
from archesong.workspace.models import train_model
from archesong.workspace.reviews import open_survey, retrain_model, scan_again, verdict_store
from archesong.workspace.scans import create_scan, open_scan, run_scan, scan_job
from pages.widgets import survey_exports
from pages.widgets.reviewing import UNDETECTED, queue_of
from tests.long_recordings import FROG, pond_at_night


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("ARCHESONG_WORKSPACE", str(tmp_path / "workspace"))
    return own_workspace()


@pytest.fixture
def scan(workspace, tmp_path):
    """One that has yet to run."""
    known = pond_at_night(tmp_path / "known.wav", 45, seed=9, every=3)
    taught = Dataset(tuple(call for call in known if call.label in (FROG, "fast triller")))
    model = train_model(workspace, store_dataset(workspace, taught, "Frog"), "Frog model")
    pond_at_night(tmp_path / "season" / "night.wav", 150, seed=0, every=3)
    workspace.remember(model)
    return create_scan(workspace, model, [tmp_path / "season"], "May")


def shown(page, **settings):
    app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=180)
    app.switch_page(f"pages/{page}.py").query_params.update(settings)
    assert not app.run().exception, app.exception[0].stack_trace
    return app


def test_a_stopped_scan_carries_on_from_its_results(workspace, scan):
    app = shown("results")
    assert app.warning[0].value == "The scan stopped."
    next(button for button in app.button if button.label == "Carry on").click().run()
    scan_job(workspace, scan).wait()
    assert open_scan(scan).finished and not shown("results").warning


def test_a_retrained_model_is_not_judged_by_what_it_learnt(workspace, scan):
    old = open_survey(run_scan(workspace, scan))
    frogs = old.detections[old.detections["label"] == FROG].itertuples()
    verdict_store(workspace).add(
        Verdict(f.file, f.start, f.end, FROG, CONFIRMED, (f.low_hz, f.high_hz)) for f in frogs
    )
    assert shown("review", **{"class": FROG}).select_slider

    model = retrain_model(workspace, scan)
    workspace.remember(model)
    assert shown("scan").expander[0].proto.expanded
    workspace.remember(again := scan_again(workspace, scan, model))
    scan_job(workspace, again).wait()
    app = shown("review", **{"class": FROG})
    assert not app.select_slider
    assert any("learnt from do not count" in caption.value for caption in app.caption)
    samples = (queue_of(each, FROG, UNDETECTED)[0] for each in (old, open_survey(again)))
    assert len({tuple(sample["start"][:6]) for sample in samples}) == 2


def test_nights_with_calls_at_the_same_seconds_are_different_decks(workspace, scan, tmp_path):
    for day in "12":
        shutil.copy(tmp_path / "season/night.wav", tmp_path / f"season/2026050{day}_220000.wav")
    open_scan(scan).set_zone("UTC")
    site = open_survey(run_scan(workspace, scan)).files["site"][0]
    nights = (shown("review", queue="All", site=site, night=f"2026-05-0{day}") for day in "12")
    assert len({app.session_state["place-review"]["deck"] for app in nights}) == 2


def test_a_retraining_says_what_it_could_not_read(workspace, scan, tmp_path):
    shutil.copy(tmp_path / "known.wav", archived := tmp_path / "season/archived.wav")
    run_scan(workspace, scan)
    files = archived, tmp_path / "season/night.wav"
    verdict_store(workspace).add(Verdict(f, 1, 2, FROG, REJECTED, (900, 2700)) for f in files)
    archived.unlink()
    app = shown("review")
    next(button for button in app.button if button.label.startswith("Retrain")).click().run()
    assert workspace.jobs.get(f"retrain-{scan.key}").wait(180)
    assert any("could not be read" in text.value for text in app.run().markdown)


def test_clips_that_would_not_fit_a_download_are_refused_beforehand(workspace, scan, monkeypatch):
    survey = open_survey(run_scan(workspace, scan))
    size = len(export_zip("clips", survey.detections, survey.files))
    for limit, refused in ((size - 1, True), (1.1 * size, False)):
        monkeypatch.setattr(survey_exports, "MOST_ZIP_BYTES", limit)
        buttons = {button.label: button for button in shown("results").get("download_button")}
        assert buttons["Audio clips"].disabled == refused
        assert not buttons["Raven tables"].disabled
