from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest

from archesong.plots.scene import Dots, Scene
from archesong.plots.scores import percent, scores_figure
from archesong.plots.sound_map import map_scene
from archesong.plots.theme import PALETTE, class_colours, plot_text

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "typical": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
}
TO_XYZ = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])


def linear(colour):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def lab(colour, vision):
    x, y, z = np.cbrt(TO_XYZ @ np.clip(VISION[vision] @ linear(colour), 0, 1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISION)
def test_the_palettes_colours_stay_apart(vision):
    for one, other in combinations(PALETTE, 2):
        assert np.linalg.norm(lab(one, vision) - lab(other, vision)) > 15, (one, other)


@pytest.mark.parametrize("page", ["#FFFFFF", "#12171C"])
def test_the_palette_stands_out_from_the_page(page):
    for colour in PALETTE:
        darker, lighter = sorted(TO_XYZ[1] @ linear(each) + 0.05 for each in (colour, page))
        assert lighter / darker > 2, colour


def test_classes_get_the_same_colours_in_any_order():
    classes = [f"class {number}" for number in range(50)]
    assert class_colours(classes[::-1] * 2) == class_colours(classes)


def test_classes_of_one_colour_differ_in_shape_on_the_map():
    classes, each = [f"class {number:02}" for number in range(40)], np.arange(4)
    frames = SimpleNamespace(classes=classes[::10])
    mapped = SimpleNamespace(frames=frames, targets=each, rows=each, positions=np.eye(4, 2))
    marks = map_scene(mapped, classes).marks
    assert (len({m.colour for m in marks}), len({m.symbol for m in marks})) == (1, 4)


def test_marks_of_one_name_share_an_entry_in_the_legend():
    figure = Scene([Dots(np.eye(2), name) for name in ("a", "a", "", "b")]).figure()
    assert [trace.name for trace in figure.data if trace.showlegend] == ["a", "b"]


def test_a_class_keeps_its_colour_whatever_its_rank():
    scores = {"a": 0.1, "007": 0.2, "<b>c</b>": 0.7}
    figure = scores_figure(scores, top=2)
    colours = class_colours(scores)
    assert list(figure.data[0].marker.color) == [colours["<b>c</b>"], colours["007"]]
    assert figure.layout.yaxis.ticktext == ("&lt;b&gt;c&lt;/b&gt;", "007")


def test_plot_text_leaves_no_markup():
    assert not set(plot_text('<a href="x">%{y} $z$</a>')) & set("<>%$")


def test_no_probability_is_shown_as_certain():
    assert [percent(p) for p in (0.0001, 0.5, 0.9999)] == ["<1%", "50%", ">99%"]
