"""The lessons on sounds, and "why this label", worked with a mouse at 1280 by 720."""

import csv
import io
import re

import numpy as np
import soundfile
from playwright.sync_api import expect
from scipy.spatial.distance import cdist

from tests.browser.gestures import changed, drag, marks, middle, settings, show_part


def heard(app, place):
    """The samples and the rate that a player would play."""
    player = place.locator("audio").first
    expect(player).to_have_attribute("src", re.compile("media"))
    return soundfile.read(io.BytesIO(app.page.request.get(player.evaluate("a => a.src")).body()))


def dot(app, name):
    """The middle of the dot of a class that lies furthest from anything else on the map."""

    def left_edges(paths):
        text = "".join(paths.evaluate_all("paths => paths.map(path => path.getAttribute('d'))"))
        return np.array(re.findall(r"M([-\d.e]+),([-\d.e]+)", text), float)

    own = left_edges(marks(app, name))
    others = left_edges(app.main.locator(f'svg.panel g:not([data-name="{name}"]) path'))
    x, y = own[cdist(own, others).min(axis=1).argmax()].tolist()
    panel = app.main.locator("svg.panel rect").first.bounding_box()
    return panel["x"] + x + 2, panel["y"] + y


def click_plot_point(app, key, number):
    point = app.main.locator(f".st-key-{key} .points .point").nth(number)
    point.scroll_into_view_if_needed()
    app.page.mouse.move(*middle(point), steps=3)
    app.page.wait_for_timeout(200)
    changed(app, lambda: app.page.mouse.click(*middle(point)))


def test_a_click_on_the_map_plays_that_moment_and_its_link_brings_it_back(app, visit):
    app.open("map_of_sounds?data=sample").see("The map holds 2,400")
    app.screenshot("map")
    picked = app.main.locator(".st-key-picked")
    expect(picked).to_contain_text("wavy whistler")
    changed(app, lambda: app.page.mouse.click(*dot(app, "creaking frog")))
    expect(picked).to_contain_text("creaking frog")
    assert re.fullmatch(r"f\d+", settings(app)["pick"])
    samples, rate = heard(app, picked)
    assert 0.2 < len(samples) / rate < 0.4 and abs(samples).max() > 0.5
    app.page.wait_for_function("document.querySelector('audio').played.length > 0")

    other = visit(app.server, dark=True).open(app.page.url.rpartition("/")[2])
    assert (heard(other, other.main.locator(".st-key-picked"))[0] == samples).all()
    other.screenshot("map-dark")

    rows = list(csv.reader(app.download("Atoms as CSV").read_text("utf-8-sig").splitlines()))
    assert (len(rows), len(rows[0])) == (1 + 8 * 4, 2 + 390)
    show_part(app, "Two ways to fit atoms")
    app.see("Fitted on the map: 8 of 8 at its edge").screenshot("map-edges")
    show_part(app, "Atom gallery")
    expect(app.main.locator("audio")).to_have_count(8)
    assert app.download("Save figure").read_bytes().startswith(b"\x89PNG")
    app.screenshot("map-gallery")


def test_pairs_follow_a_dragged_point_and_a_clicked_bar(app):
    app.open("local_vector_pairs?data=sample").screenshot("pairs")
    total = app.main.locator(".st-key-sum")
    before = total.inner_text()
    changed(
        app, lambda: drag(app, middle(marks(app, "Set A").first), middle(marks(app, "Set B").first))
    )
    expect(total).not_to_have_text(before)

    app.open("local_vector_pairs?part=recordings&data=sample&pick=1").see("Pair 1 gives")
    sides = [app.main.locator(f".st-key-recording-{side}") for side in "ab"]
    first = [heard(app, side)[0].tolist() for side in sides]
    app.screenshot("pairs-recordings")
    click_plot_point(app, "base-kernels", 21)
    app.see("Pair 22 gives")
    expect(sides[0]).to_contain_text("Pair 22")
    assert [heard(app, side)[0].tolist() for side in sides] != first


def test_the_rules_differ_until_the_far_side_is_tilted(app):
    app.open("nearest_or_simplex?part=differ").see("it selects P").see("it selects Q")
    app.screenshot("rules-differ")
    x, y = middle(app.main.locator('[data-handle="right"]').first)
    changed(app, lambda: drag(app, (x, y), (x, y - 100)))
    expect(app.main.get_by_text("it selects P")).to_have_count(2)
    changed(app, lambda: app.click("Reset"))
    app.see("2 of 3").screenshot("rules")


def test_a_clicked_frame_is_followed_to_its_vote(app):
    app.open("conv_codes?data=sample&bits=128").see("6. Vote.").screenshot("conv-codes", 1150)
    expect(app.main.locator(".st-key-conv-code")).to_contain_text("128 bits")
    vote = app.main.locator(".st-key-vote")
    expect(vote).to_contain_text("which is right")
    click_plot_point(app, "votes", 30)
    assert abs(int(settings(app)["frame"]) - 31) <= 1
    show_part(app, "Min-hash")
    app.see("Look-up:").screenshot("min-hash")


def test_why_this_label_plays_each_moment_and_the_training_sound(app):
    app.open("identify").see("Why this label").choose("Sample clip", "wavy whistler 09")
    why = app.main.locator(".st-key-why")
    expect(why).to_contain_text(re.compile(r"matched wavy whistler_0[1-8]"))
    n_moments = why.get_by_text("of the evidence").count()
    assert n_moments >= 1
    expect(why.locator("audio")).to_have_count(2 * n_moments)
    assert abs(heard(app, why)[0]).max() > 0.5
    app.screenshot("why", 1250)
