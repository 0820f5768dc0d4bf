"""From unlabelled long recordings to a checked list, with no table and no terminal."""

import csv
import io
import re
import zipfile

import pytest

from archesong.datasets import Example, read_annotations
from archesong.survey.stretches import overlaps_any
from archesong.workspace.uploads import shown_name
from tests.browser.driver import serve
from tests.long_recordings import FROG, hours_of_silence, pond_at_night
from tests.recordings import chirps

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = "<b>toad</b> *x*"


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """Not the session's: these tests change what a new tab opens with."""
    with serve(tmp_path_factory.mktemp("server")) as running:
        yield running


def view(app, title):
    app.main.get_by_role("radio", name=title, exact=True).click()
    return app.settle()


def open_for_marking(app, folder):
    app.click("Open my recordings").fill("Folder", str(folder)).click("Open for marking")
    return app.see("0 boxes")


def labels_in_sight(app):
    return app.main.locator(".box span").all_inner_texts()


def drag(app, start, end, seconds=15, top=8000):
    """From one (seconds into the view, Hz) to another."""
    stage = app.main.locator(".stage").bounding_box()
    (x0, y0), (x1, y1) = (
        (
            stage["x"] + time / seconds * stage["width"],
            stage["y"] + (1 - hz / top) * stage["height"],
        )
        for time, hz in (start, end)
    )
    app.page.mouse.move(x0, y0)
    app.page.mouse.down()
    app.page.mouse.move(x1, y1, steps=3)
    app.page.mouse.up()


def press(app, keys):
    for key in keys:
        app.page.keyboard.press(key)


def frogs_on_the_cards(app, calls):
    """Whether each card holds the frog, by the place that its caption gives."""
    frogs = [call for call in calls if call.label == FROG]
    files, is_frog = {shown_name(call.file): call.file for call in calls}, overlaps_any(frogs)
    hints = app.main.locator(".caption").evaluate_all("all => all.map(each => each.title)")
    places = (re.fullmatch(r"(\d+):(\d+) in (.+)", hint).groups() for hint in hints)
    starts = ((files[name], 60 * int(minutes) + int(seconds)) for minutes, seconds, name in places)
    return [is_frog(Example(file, None, start, start + 1.5)) for file, start in starts]


def hear(app):
    """Wait until the sound plays, which is when the playhead moves."""
    head = app.settle().main.locator(".playhead")
    expect(head).not_to_have_attribute("style", head.get_attribute("style"))
    return app


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_three_unlabelled_files_become_a_checked_list(visit, tmp_path):
    season = tmp_path / "season"
    names = ("A/A_20260501_220000.wav", "A/A_20260502_220000.wav", "B/B_20260501_230000.wav")
    calls = [c for n, name in enumerate(names) for c in pond_at_night(season / name, 180, n)]
    with serve(tmp_path) as server:
        app = open_for_marking(visit(server).open("examples?view=Mark+calls"), season)
        drag(app, (1.9, 900), (3.1, 2700))
        app.page.keyboard.type("my frog\n")
        app.see("1 box in 3:00, all saved")
        app.page.keyboard.press("ArrowRight")
        drag(app, (1.9, 900), (3.1, 2700))
        app.see("2 boxes in 3:00, all saved").screenshot("mark-calls")

        app.click("I marked every call").click("In this view").see(re.compile(r"background\s\d"))
        app.click("Undo the last change").see("2 boxes in 3:00, all saved")

        app.click("Next: Find similar").see("Saved: 2 calls")
        assert all(frogs_on_the_cards(app, calls))
        press(app, "y" * 12)
        app.see("Saved: 14 calls").screenshot("find-similar", height=900)

        app.click("Next: Add background").see("Loud sound")
        n_frogs = 14
        for first in (1, 13):
            frogs = frogs_on_the_cards(app.see(f"{first} to {first + 11} of 24"), calls)
            press(app, ["n" if frog else "y" for frog in frogs] + ["Enter"])
            n_frogs += sum(frogs)
        app.see(f"Saved: {n_frogs} calls and {38 - n_frogs} background")
        app.screenshot("add-background", height=900)

        app.go("Train and check").click("Train").see("season model is ready")
        app.main.get_by_role("link", name="Next: Scan a folder").click()
        expect(app.main.get_by_role("textbox", name="Folder")).to_have_value(str(season))
        app.main.get_by_role("button", name="Scan", exact=True).click()
        app.see("3 of 3").go("Review").see("1 to 9 of 9")
        assert all(frogs_on_the_cards(app, calls))
        press(app, "yyyynz")
        app.see("Saved: 4 confirmed, 0 rejected")

        app.page.reload()
        app.see("Saved: 4 confirmed, 0 rejected")
        press(app, "ynul")
        app.page.keyboard.type(f"{MARKUP}\n")
        app.see("Saved: 5 confirmed, 2 rejected, 1 unsure").see(MARKUP)
        app.screenshot("review", height=1150)

        app.go("Results").see("Confirmed at 1 of 2 sites")
        app.screenshot("results", height=1200)
        listed = rows(view(app, "Confirmed only").see("6 in 2 classes").download("CSV"))
        assert [row["label"] for row in listed].count("my frog") == 5
        assert [row["site"] for row in listed if row["label"] == MARKUP] == ["B"]
        is_frog = overlaps_any(call for call in calls if call.label == FROG)
        for row in listed:
            assert is_frog(Example(row["file"], None, float(row["start"]), float(row["end"])))
            assert (row["verdict"], row["clock"][:9]) == ("confirmed", "2026-05-0")
        nights = rows(app.download("Site by night"))
        assert [
            (r["site"], r["night"], r["status"]) for r in nights if r["label"] == "my frog"
        ] == [
            ("A", "2026-05-01", "confirmed"),
            ("A", "2026-05-02", "confirmed"),
            ("B", "2026-05-01", "unchecked"),
            ("B", "2026-05-02", "not recorded"),
        ]
        with zipfile.ZipFile(io.BytesIO(app.download("Raven tables").read_bytes())) as tables:
            assert len(tables.namelist()) == 3

        app.main.get_by_role("link", name="Review this night").click()
        app.see(re.compile("Only [AB], [12] May 2026"))
        assert len({text[0] for text in app.main.locator(".caption").all_inner_texts()}) == 1
        app.click("Show every night").see("the most confident first")

        app.click("Retrain with 7 verdicts")
        app.see("season model, reviewed is ready").click("Scan again with it")
        scan = app.main.get_by_role("combobox", name="Scan")
        expect(scan).to_have_value("season, reviewed")
        app.see("3 of 3").go("Results").see("5 of them confirmed")


def test_a_recording_of_hours_is_scrolled_played_and_marked(visit, server, tmp_path):
    file = hours_of_silence(tmp_path / "long.wav", 3, chirps(), 9005)
    app = open_for_marking(visit(server, dark=True).open("examples?view=Mark+calls"), file)
    app.fill("Go to time", "2:30:00").see("2:30:04")
    drag(app, (5, 500), (6, 3000))
    app.page.keyboard.type(f"{MARKUP}\n")
    drag(app, (6, 1750), (7, 1750))  # the right edge
    drag(app, (6, 1750), (6, 2750))  # the whole box
    drag(app, (10, 500), (11, 3000))
    press(app, ["Delete", "z", "z"])
    app.see("1 box in 3:00:00, all saved")

    app.page.reload()
    app.see("1 box in 3:00:00").see(MARKUP)
    (mark,) = read_annotations(app.download("Raven table").rename(tmp_path / "marks.txt"))
    assert (mark.start, mark.end) == pytest.approx((9005, 9007), abs=0.05)
    assert mark.band == pytest.approx((1500, 4000), abs=50)
    assert mark.label == MARKUP

    app.click("Zoom in").click("Zoom out")
    app.main.locator(".box").click()
    app.page.keyboard.press(" ")
    expect(app.main.locator(".playhead")).to_be_visible()
    app.screenshot("mark-calls-dark")


def test_marks_of_several_folders_stay_together_and_keep_their_labels(visit, tmp_path):
    for site in "AB":
        pond_at_night(tmp_path / site / "night.wav", 60, 0)
    (tmp_path / "A" / "dead battery.wav").touch()
    with serve(tmp_path) as server:
        app = open_for_marking(visit(server).open("examples?view=Mark+calls"), tmp_path / "A")
        drag(app, (2, 900), (3, 2700))
        app.page.keyboard.type("frog\n")
        app.see("1 box in 1:00, all saved")

        # The frog's box is still selected when it leaves the view.
        press(app, ["ArrowRight", "Delete"])
        app.main.get_by_role("combobox", name="Label").fill("toad")
        drag(app, (1, 900), (2, 2700))
        app.see("2 boxes in 1:00, all saved").page.keyboard.press("ArrowLeft")
        assert labels_in_sight(app.settle()) == ["frog", "toad"]

        app.main.locator(".box").first.click()
        drag(app, (6, 900), (7, 2700))
        assert labels_in_sight(app.see("3 boxes in 1:00, all saved")) == ["frog", "toad", "toad"]

        open_for_marking(app, tmp_path / "B")
        assert app.chosen("Dataset") == "A"
        app.page.reload()
        view(app.see("0 boxes"), "All examples").see("3 examples in 2 classes")


def test_answers_and_boxes_outlast_a_restart_of_the_server(visit, tmp_path):
    with serve(tmp_path) as server:
        review = visit(server).open("review?queue=All").see("Saved: 0")
        marking = visit(server).open("examples?view=Mark+calls").see("3 boxes")
        press(review, "y")
        review.see("Saved: 1 confirmed")
    press(review, "nn")
    with serve(tmp_path, port=server.port):
        for tab in (review, marking):
            tab.page.locator("[data-test-connection-state=CONNECTED]").wait_for()
        press(review, "u")
        review.see("Saved: 1 confirmed, 2 rejected, 1 unsure")
        expect(review.main.get_by_role("radio", name="All")).to_be_checked()
        drag(marking, (1, 6000), (2, 7000))
        marking.see("4 boxes in 1:00, all saved")


def test_quick_answers_on_the_practice_recordings_make_one_copy(visit, server):
    app = visit(server).open("examples?view=Find+similar")
    app.choose("Dataset", "Sample calls").see("Saved: 3 calls")
    app.main.locator(".card .picture").first.click()
    press(app, "yyyyynz")
    app.see("Saved: 8 calls and 0 background")
    assert app.chosen("Dataset") == "Practice marks (synthetic)"
    assert len(list(server.workspace.glob("datasets/practice-*"))) == 1

    assert not app.main.get_by_text("drawn since").count()
    drag(view(app, "Mark calls").see("all saved"), (1, 6000), (2, 7000))
    view(app.settle().see("all saved"), "Find similar").see("the 1 box drawn since")
    view(app, "Mark calls").click("Open my recordings")
    app.page.get_by_text("They may last hours").wait_for()
    assert not app.settle().page.get_by_text("Keep the marks").count()


def test_a_recording_without_detections_is_heard_from_its_timeline(visit, server):
    app = visit(server).open("results?class=creaking+frog").see("of 3 sites")
    quiet = app.main.locator(".st-key-nights .barlayer .trace").nth(-2)
    quiet.locator("path").first.click(force=True)
    row = app.see("opened at 0:00").main.locator(".st-key-timelines .barlayer path").nth(2)
    assert not app.main.locator(".st-key-timelines .scatterlayer .point").count()
    for _ in range(2):
        row.click(force=True)
        hear(app.see(re.compile("opened at 0:0[45]"))).click("Play or stop")
    app.screenshot("results-quiet", height=1200)


def test_a_download_waits_for_the_choice_before_it(visit, server):
    app = visit(server).open("results").see("of 3 sites")
    choice = app.main.get_by_role("radio", name="All detections").element_handle()
    button = app.main.get_by_role("button", name="CSV").filter(visible=True).element_handle()
    as_soon_as_it_runs = """([choice, button]) => {
      const watch = new MutationObserver(() => { watch.disconnect(); button.click(); });
      const attributeFilter = ["data-test-script-state"];
      watch.observe(document.querySelector("[data-testid=stApp]"), { attributeFilter });
      choice.click();
    }"""
    with app.page.expect_download() as download:
        app.page.evaluate(as_soon_as_it_runs, [choice, button])
    assert download.value.suggested_filename.endswith("all detections.csv")


def test_the_sample_survey_is_ready_to_review(visit, server):
    app = visit(server, dark=True).open("review?queue=Across+confidence").see("Saved: 0")
    other = visit(server).open("review?queue=Undetected&class=fast+triller").see("Saved: 0")
    press(app, "y" * 12)
    press(other, "nnyn")
    other.see("You heard it in 1 of 4").screenshot("review-undetected", height=1150)
    app.see(re.compile(r"Saved: 1\d confirmed")).click("Use this threshold")
    expect(app.main.get_by_role("button", name="Use this threshold")).to_be_disabled()
    app.screenshot("review-dark", height=1150)

    app.go("Results").see("of 3 sites")
    app.main.locator(".st-key-nights .barlayer .trace").last.locator("path").click(force=True)
    app.see("Open heath, 4 May 2026")
    app.main.locator(".st-key-nights .barlayer path").first.click(force=True)
    app.see("Click anywhere on a timeline")
    app.main.locator(".st-key-timelines .scatterlayer .point").first.click(force=True)
    hear(app).see(re.compile(r"confidence \d")).screenshot("results-dark", height=1200)

    app.click("Sites").fill("Its new name", MARKUP).click("Rename").screenshot("sites-dark")
    app.page.keyboard.press("Escape")
    app.see(MARKUP)
    zone = app.main.get_by_role("combobox", name="Time zone")
    zone.fill("Pacific/Auckland")
    zone.press("Enter")
    app.see("5 May 2026")
