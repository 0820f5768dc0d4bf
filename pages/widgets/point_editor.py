"""Scenes in which the reader adds, drags and removes points, drags probes and selects marks.

What the reader does becomes settings in the address: `edits`, `pick`, and one for each handle.
"""

from collections.abc import Sequence
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from archesong.arrays import Floats
from archesong.lessons.point_sets import (
    MAX_COORDINATE,
    MAX_EDITS,
    PointSet,
    read_edits,
    read_place,
)
from archesong.plots.scene import Scene
from pages.widgets.url_settings import UrlSettings, preview, write

_FOLDER = Path(__file__).with_name("editor")


def edited(settings: UrlSettings, points: PointSet) -> PointSet:
    """`points` after the reader's edits."""
    return points.edited(settings.read("edits", read_edits, {}))


def place_of(settings: UrlSettings, handle: str, default: tuple[float, float]) -> Floats:
    """Where the reader has dragged the `Dots` mark with this `handle`, as a (1, 2) array."""
    return np.array([settings.read(handle, read_place, default)])


def point_editor(
    settings: UrlSettings,
    scenes: Sequence[Scene],
    name: str,
    *,
    height: int = 420,
    columns: int = 0,
    losses: Sequence[float] = (),
) -> None:
    """Draw `scenes` in rows of `columns` (or in one), each `height` pixels high, over one legend.

    A click on a scene whose `Dots` have `ids` adds a point. With `losses`, one for each of the
    marks' `steps`, there is a player beside the loss curve. The picture downloads as `name`.svg.
    """
    key = f"editor-{name}"

    def store() -> None:
        change = st.session_state[key]["change"]
        texts = {str(setting): str(text) for setting, text in change["settings"].items()}
        (write if change["finished"] else preview)(texts)

    data = {
        "name": name,
        "scenes": _as_json(scenes),
        "height": height,
        "columns": columns or len(scenes),
        "losses": [float(loss) for loss in losses],
        "edits": settings.text("edits"),
        "limits": {"edits": MAX_EDITS, "coordinate": MAX_COORDINATE},
        # Tells the browser which of its changes this picture answers.
        "answers": (st.session_state.get(key, {}).get("change") or {}).get("serial"),
    }
    component = st.components.v2.component("point_editor", **_sources())
    component(key=key, data=data, on_change_change=store)


@cache
def _sources() -> dict[str, Any]:
    def read(*names: str) -> str:
        return "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in names)

    return {"css": read("editor.css"), "js": read("drawing.js", "player.js", "editor.js")}


def _as_json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.round(4).tolist()
    if isinstance(value, list | tuple | range):
        return [_as_json(item) for item in value]
    if is_dataclass(value):
        fields = {name: _as_json(field) for name, field in vars(value).items()}
        return {"kind": type(value).__name__, **fields}
    return value
