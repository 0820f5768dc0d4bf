"""From uploaded recordings to a check, a corrected label, a comparison and a report."""

import json
import shutil

import pytest

from archesong.samples import SAMPLE_CALLS
from tests.browser.driver import serve

expect = pytest.importorskip("playwright.sync_api").expect

CLASSES = ("creaking frog", "fast triller", "wavy whistler")


@pytest.fixture
def pond(tmp_path):
    """Three classes, with one whistler filed among the frogs."""
    pond = tmp_path / "pond"
    for name in CLASSES:
        shutil.copytree(SAMPLE_CALLS / name, pond / name)
    (pond / CLASSES[2] / "wavy whistler_01.flac").rename(pond / CLASSES[0] / "misfiled.flac")
    return pond


def click_cell(app, label, answer):
    """Click where the cell lies: Plotly's own layer covers the points."""
    matrix = app.main.locator(".js-plotly-plot:has(.heatmaplayer image):has(.scatterlayer .point)")
    matrix = matrix.filter(has_text="Taken for")
    matrix.scroll_into_view_if_needed()
    box = matrix.locator(".nsewdrag").bounding_box()
    x = box["x"] + box["width"] * (CLASSES.index(answer) + 0.5) / len(CLASSES)
    y = box["y"] + box["height"] * (CLASSES.index(label) + 0.5) / len(CLASSES)
    app.page.mouse.move(x, y)
    matrix.locator(".hovertext").filter(has_text=f"taken for {answer}").wait_for()
    app.page.mouse.click(x, y)
    app.settle()


def test_an_uploaded_set_is_checked_corrected_compared_and_reported(visit, pond, tmp_path):
    with serve(tmp_path) as server:
        app = visit(server).open("examples")
        app.upload("A folder with", pond).click("Import").see("24 examples in 3 classes")
        app.go("Train and check").see("Model name").click("Train")
        app.see("of the time on new recordings").see("Click a cell")

        click_cell(app, "fast triller", "fast triller")
        app.see("pond/fast triller/").choose("Click a cell", "wavy whistler rightly named")
        app.see("pond/wavy whistler/")
        click_cell(app, "fast triller", "fast triller")
        app.see("pond/fast triller/")
        click_cell(app, "creaking frog", "wavy whistler")
        app.see("misfiled.flac")
        app.page.wait_for_function("document.querySelector('audio')?.duration > 1")
        app.screenshot("check", height=1300)

        app.main.get_by_role("tab", name="Probably mislabelled").click()
        expect(app.main.get_by_test_id("stTable").filter(visible=True)).to_contain_text("misfiled")
        app.click("Relabel as wavy whistler").see("1 label changed")
        app.screenshot("check-relabelled", height=1300)
        (stored,) = server.workspace.glob("datasets/*/dataset.json")
        labels = {
            row["file"]: row["label"] for row in json.loads(stored.read_text("utf-8"))["examples"]
        }
        assert [labels[file] for file in labels if "misfiled" in file] == ["wavy whistler"]

        saved = shutil.copy(app.click("Report").download("Web page"), tmp_path / "report.html")
        app.page.keyboard.press("Escape")
        report, addresses = app.page.context.new_page(), []
        report.on("request", lambda request: addresses.append(request.url))
        report.goto(saved.as_uri())
        expect(report.locator(".js-plotly-plot")).to_have_count(3)
        expect(report.get_by_text("creaking frog/misfiled.flac")).to_be_visible()
        assert all(url.startswith(("file:", "data:", "blob:")) for url in addresses)
        report.close()

        app.go("Compare methods").see("Best settings")
        app.main.get_by_text("Best settings").click()
        app.settle().main.get_by_text("Split and settings").click()
        app.fill("Settings", "max_frames=30").click("Run").see("tried on the validation rows")
        app.screenshot("compare-search", height=1300)
        figures = json.loads(app.click("Report").download("Figures (JSON)").read_text("utf-8"))
        assert figures["search"]["chosen"]["settings"]["max_frames"] == 30
        app.page.keyboard.press("Escape")
        app.click("Train the final model").see("DAA-IMK, simplex for pond is ready")
