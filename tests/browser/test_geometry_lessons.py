"""The Archetypes and Deep dictionaries pages, worked with a mouse at 1280 by 720."""

import csv
import re
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browser.driver import serve
from tests.browser.gestures import (
    assert_picture_is_in_view,
    changed,
    drag,
    marks,
    middle,
    settings,
    shapes,
    show_part,
)


def test_an_edited_lesson_opens_from_its_link_on_a_cold_server(app, visit, tmp_path):
    app.open("archetypes")
    original = shapes(app, "Atoms")
    assert len(original) == 3
    panel = app.main.locator("svg.panel rect").bounding_box()
    spot = panel["x"] + 40, panel["y"] + 200
    changed(app, lambda: app.page.mouse.click(*spot))
    added = settings(app)["edits"]
    assert re.fullmatch(r"-1_-[\d.]+_-?[\d.]+", added)

    corner = panel["x"] + 20, panel["y"] + panel["height"] - 20
    changed(app, lambda: drag(app, spot, corner))
    assert settings(app)["edits"] != added and "~" not in settings(app)["edits"]
    followed = shapes(app, "Atoms")
    assert followed != original

    with serve(tmp_path) as cold:
        other = visit(cold)
        other.page.goto(f"{cold.url}/archetypes?{urlsplit(app.page.url).query}")
        assert shapes(other, "Atoms") == followed

    app.page.keyboard.down("Shift")
    changed(app, lambda: app.page.mouse.click(*corner))
    app.page.keyboard.up("Shift")
    assert not settings(app) and shapes(app, "Atoms") == original


def test_controls_reset_downloads_and_next(app):
    app.open("archetypes?atoms=5&seed=3")
    assert len(shapes(app, "Atoms")) == 5
    changed(app, lambda: app.choose("Set of points", "Ring"))
    assert settings(app) == {"atoms": "5", "seed": "3", "set": "ring"}

    rows = list(csv.DictReader(app.download("Atoms as CSV").read_text("utf-8").splitlines()))
    radii = [abs(complex(float(row["x"]), float(row["y"]))) for row in rows]
    assert radii == pytest.approx([0.92] * 5, abs=0.1)
    figure = ElementTree.parse(app.download("Save figure"))
    assert len(figure.find(".//*[@data-name='Atoms']").findall("{*}path")) == 5

    # Neither of two changes is lost when the second comes before the server's answer to the first.
    boxes = app.main.get_by_test_id("stCheckbox").locator("input")
    boxes.evaluate_all("all => all.forEach((box, i) => setTimeout(() => box.click(), 15 * i))")
    expect(app.page).to_have_url(re.compile("(?=.*hull=0)(?=.*residuals=0)(?=.*kmeans=0)"))

    changed(app, lambda: app.click("Reset"))
    assert not settings(app) and len(shapes(app, "Atoms")) == 3
    expect(app.main.get_by_role("combobox", name="Set of points")).to_have_value("Clusters")
    app.main.get_by_text("Answer", exact=True).click()
    app.see("Its residual is zero")
    app.main.get_by_role("link", name="Next").first.click()
    app.see("Deeper atoms can move inside")


def test_the_probe_the_player_and_every_part_of_archetypes(app):
    app.open("archetypes?part=weights").see(re.compile(r"Residual = 0\.[1-9]"))
    probe = marks(app, "Probe")
    changed(app, lambda: drag(app, middle(probe), middle(app.main.locator("svg.panel rect"))))
    app.see("Residual = 0.00")
    changed(app, lambda: app.main.locator("[data-handle=probe]").press("ArrowLeft"))

    show_part(app, "Steps")
    assert settings(app) == {"part": "steps"}
    fitted = shapes(app, "Atoms")
    app.main.get_by_role("slider", name="Step").fill("0")
    assert shapes(app, "Atoms") != fitted
    app.click("Step forward").see("Step 1 of")
    app.click("Play").see(re.compile(r"Step (\d+) of \1$"))
    assert shapes(app, "Atoms") == fitted

    for title in "Many recipes", "Starts", "Outliers", "Spare atoms", "How many?", "Your table":
        show_part(app, title)
        assert_picture_is_in_view(app)


def test_an_uploaded_table_with_text_and_gaps(app, tmp_path):
    name = "<b>mass</b> **g**"
    rows = [f"wren;{10 + i % 7},5;{50 + i * i % 11}" for i in range(30)]
    good, bad = tmp_path / "birds.csv", tmp_path / "words.csv"
    good.write_text("\n".join([f"kind;{name};wing", *rows, "tit;;70", "tit;heavy;71"]))
    bad.write_text("a,b\nx,y\n")
    app.open("archetypes?part=table").click("Upload")
    app.upload("A table", bad)
    expect(app.page.get_by_role("alert")).to_have_text(re.compile("words.csv: has no column of"))
    app.upload("A table", good).see("Left out for text or an empty cell: 2 rows")
    app.page.keyboard.press("Escape")
    app.see(name)
    changed(app, lambda: app.click("Drag its points"))
    atoms = list(csv.DictReader(app.download("Atoms as CSV").read_text("utf-8").splitlines()))
    assert all(10.49 < float(atom[name]) < 16.51 for atom in atoms) and len(atoms) == 3


def test_a_deep_atom_is_selected_by_a_click_and_every_part_is_in_view(visit, server):
    app = visit(server, dark=True).open("deep_dictionaries?part=mix")
    before = shapes(app, "What it mixes")
    second_layer = app.main.locator("svg.panel").nth(1)
    atom = second_layer.locator('[data-name="Atom at the hull"] path').first
    changed(app, lambda: app.page.mouse.click(*middle(atom)))
    assert settings(app)["pick"].startswith("2-") and "edits" not in settings(app)
    assert shapes(app, "What it mixes") != before
    app.see("of layer 2 has at most")

    for title in "Nine layers", "When atoms move", "Your own layers", "Many dimensions", "Three":
        show_part(app, title)
        assert_picture_is_in_view(app)
