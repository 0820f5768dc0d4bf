"""No setting breaks the Archetypes and Deep dictionaries pages."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

ROOT = Path(__file__).resolve().parents[2]
PARTS = {
    "archetypes": "corners weights recipes steps starts outliers spare count table",
    "deep_dictionaries": "three mix nine when sizes dimensions",
}
AWKWARD = [
    {"points": 1, "atoms": 1},
    {"points": 2, "atoms": 8, "pick": "3-8"},
    {"set": "line", "points": 20, "atoms": 4, "columns": "2"},
    {"points": 3, "atoms": 2, "edits": "0_1_1~1_1_1~2_1_1", "probe": "1_1"},
]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("ARCHESONG_WORKSPACE", str(tmp_path))

    def run_page(page, **settings):
        app = AppTest.from_file(ROOT / "app.py", default_timeout=180)
        app.switch_page(f"pages/{page}.py")
        app.query_params.update({key: str(value) for key, value in settings.items()})
        app.run()
        assert not app.exception, app.exception[0].stack_trace
        return app

    return run_page


@pytest.mark.parametrize(
    ("page", "part"), [(page, part) for page, parts in PARTS.items() for part in parts.split()]
)
def test_awkward_points_still_give_a_picture(run, page, part):
    for settings in AWKWARD[: 1 if part == "dimensions" else None]:
        app = run(page, part=part, **settings)
        assert not app.error and not app.warning, settings
        assert app.get("bidi_component") or app.get("plotly_chart"), settings
        assert not [text.value for text in app.markdown if "nan" in text.value.split("**")]


@pytest.mark.parametrize(
    ("key", "text", "limit"),
    [
        ("atoms", "31", "from 1 to 30"),
        ("points", "1e9", "from 1 to 2,000"),
        ("seed", "-1", "from 0 to 9,999"),
        ("set", "**x**", "one of triangle, uniform"),
        ("part", "tenth", "one of corners, weights"),
        ("edits", "1_0_0~" * 500, "at most 200"),
    ],
    ids=lambda value: value[:12],
)
def test_a_setting_past_its_limit_is_refused_and_the_rest_are_kept(run, key, text, limit):
    app = run("archetypes", hull=0, **{key: text})
    (warning,) = app.warning
    assert limit in warning.value.replace("\\", "")
    assert app.get("bidi_component") and not app.checkbox(key="url-hull").value


def test_columns_can_all_be_cleared_and_then_chosen(run):
    app = run("archetypes", part="table")
    app.multiselect(key="url-columns").set_value([]).run()
    assert "at least one column" in app.error[0].value
    app.multiselect(key="url-columns").set_value(["hue", "ash"]).run()
    assert not app.error and any("2 columns" in text.value for text in app.markdown)
