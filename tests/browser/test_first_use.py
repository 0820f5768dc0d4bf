"""What a new user does, from the home page to a downloaded answer."""

import csv
import shutil

import pytest

from archesong.samples import SAMPLE_CALLS, SAMPLE_CLIPS
from tests.browser.driver import serve

expect = pytest.importorskip("playwright.sync_api").expect

CLASSES = ("creaking frog", "fast triller", "wavy whistler")
MARKUP = "**a** <b>b</b> [c](d) :red[e] $f$ :tada: :material/add: www.g.org h@i.j -> %{x}"


@pytest.fixture
def pond(tmp_path):
    for name in CLASSES:
        shutil.copytree(SAMPLE_CALLS / name, tmp_path / "pond" / name)
    (tmp_path / "pond" / CLASSES[0] / "dead battery.wav").write_bytes(b"")
    return tmp_path / "pond"


def answer(app):
    return app.main.locator(".st-key-answer h2")


def seconds_of_audio(app):
    app.page.wait_for_function("document.querySelector('audio')?.duration > 0")
    return app.page.evaluate("document.querySelector('audio').duration")


def test_home_plays_a_result_and_asks_no_other_host(app, visit):
    addresses = []
    app.page.on("request", lambda request: addresses.append(request.url))
    app.open().see("knows no real species")
    assert seconds_of_audio(app) > 1
    expect(answer(app)).to_have_text("wavy whistler")
    app.screenshot("home-first")
    app.see("has never heard this one")
    expect(answer(app)).to_have_text("wavy whistler")
    app.screenshot("home")
    assert list(app.server.workspace.glob("cache/*/*.archesong"))

    app.main.get_by_role("link", name="Try the example").click()
    app.see("Download CSV").choose("Sample clip", "falling whistler 09")
    expect(answer(app)).to_have_text("falling whistler")
    app.screenshot("identify-sample")
    assert all(url.startswith((app.server.url, "data:", "blob:")) for url in addresses)

    dark = visit(app.server, dark=True).open()
    expect(answer(dark)).to_be_visible()
    dark.screenshot("home-dark")


def test_upload_train_identify_download_and_restart(visit, pond, tmp_path):
    clip = SAMPLE_CLIPS / "fast triller_09.flac"
    with serve(tmp_path) as server:
        app = visit(server).open("examples").see("64 examples")
        app.screenshot("examples-sample", height=1100)
        app.upload("A folder with", pond).screenshot("examples-uploading")
        app.click("Import").see("24 examples in 3 classes").see("1 item skipped")
        assert seconds_of_audio(app) > 1
        app.screenshot("examples", height=900)

        app.main.get_by_role("link", name="Next: Train and check").click()
        app.see("Model name").fill("Model name", "Pond model").click("Train")
        app.screenshot("train-running")
        app.page.reload()
        app.see("Pond model is ready").see("3 classes from 24 examples").screenshot("train")

        app.go("Identify a clip").upload("A recording of", clip)
        expect(answer(app)).to_have_text("fast triller")
        app.screenshot("identify")
        whole, *calls = csv.DictReader(app.download("Download CSV").read_text("utf-8").splitlines())
        assert (whole["file"], whole["label"]) == (clip.name, "fast triller")
        assert sum(float(whole[f"score:{name}"]) for name in CLASSES) == pytest.approx(1)
        assert calls

    with serve(tmp_path) as server:
        app = visit(server).open("workspace").see("24 examples")
        assert (app.chosen("Dataset"), app.chosen("Model")) == ("pond", "Pond model")
        model = app.click("Download").download("Save model file")
        sent = shutil.copy(model, tmp_path / "From a colleague.archesong")
        app.page.keyboard.press("Escape")
        app.main.get_by_text("Upload a model").click()
        app.upload("A model file", sent).see("From a colleague").screenshot("workspace")

        app.click("Delete").screenshot("workspace-delete")
        app.click("Keep it")
        assert len(list(server.workspace.glob("models/*/*.archesong"))) == 2
        app.click("Delete").click("Delete it")
        expect(app.main.get_by_text("From a colleague")).to_have_count(0)
        assert len(list(server.workspace.glob("models/*/*.archesong"))) == 1


def test_a_label_is_edited_in_the_table_and_stays_text(visit, pond, tmp_path):
    with serve(tmp_path) as server:
        app = visit(server).open("examples")
        app.main.get_by_text("Name a local folder").click()
        app.fill("Path of a folder", str(pond)).fill("Dataset name", MARKUP).click("Import")
        app.see("24 examples")
        heading = app.main.locator("h3")
        assert heading.inner_text().replace("\u2060", "") == MARKUP
        assert heading.locator("a, strong, b, [role=img], .katex").count() == 0

        table = app.main.locator(".dvn-scroller").filter(visible=True)
        table.click(position={"x": 20, "y": 82})
        app.see("creaking frog_02.flac")
        table.dblclick(position={"x": 260, "y": 82})
        app.page.locator(".gdg-input").fill("<b>toad</b>")
        app.page.keyboard.press("Enter")
        app.see("24 examples in 4 classes")
        app.page.reload()
        app.see("<b>toad</b>").screenshot("examples-edited")

        app.choose("Show", f"Class: {CLASSES[1]}").click("Relabel")
        app.fill("New label", MARKUP).click("Save label")
        app.go("Train and check").click("Train").see("is ready")
        assert app.main.locator("b, .katex, a[href*='g.org']").count() == 0
        app.go("Identify a clip").upload(
            "A recording of", pond / CLASSES[1] / "fast triller_01.flac"
        )
        app.see("Download CSV").screenshot("identify-markup")
        assert answer(app).inner_text().replace("\u2060", "") == MARKUP
        expect(app.main.locator(".annotation-text").first).to_contain_text("**a** <b>b</b>")
        assert app.main.locator("b, .katex, a[href*='g.org']").count() == 0


def test_the_microphone_and_a_bad_file(app, tmp_path):
    app.open("identify")
    app.main.get_by_text("Upload", exact=True).click()
    (tmp_path / "notes.wav").write_text("not audio")
    app.upload("A recording of", tmp_path / "notes.wav")
    expect(app.main.get_by_test_id("stAlert")).to_contain_text("notes.wav: ")

    app.main.get_by_text("Record", exact=True).click()
    microphone = app.main.get_by_test_id("stAudioInput")
    microphone.get_by_role("button", name="Record", exact=True).click()
    expect(microphone).to_contain_text("00:02")
    microphone.get_by_role("button", name="Stop recording").click()
    expect(answer(app)).to_be_visible()
    app.screenshot("identify-recorded")
