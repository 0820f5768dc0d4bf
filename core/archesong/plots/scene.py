"""A picture in the plane, as a list of marks.

`Scene.figure` draws it with Plotly. The app draws the same marks in an editor, where points can be
dragged.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
import plotly.graph_objects as go

from archesong.arrays import Floats
from archesong.plots.theme import NEUTRAL, equal_axes, faded, new_figure, plot_text

View = tuple[float, float, float, float]
"""The left, bottom, right and top of what must be visible."""

Symbol = Literal["circle", "diamond", "square", "x", "circle-open"]

INK = "ink"
"""As a colour: that of the page's text."""


@dataclass(frozen=True)
class Mark:
    points: Floats
    """(n, 2)."""
    name: str = ""
    """Its entry in the legend, if it has one."""
    _: KW_ONLY
    colour: str = NEUTRAL
    opacity: float = 1.0
    steps: Sequence[Floats] = ()
    """`points` at each step of an animation, which the app can play."""


@dataclass(frozen=True, kw_only=True)
class Dots(Mark):
    size: float | Floats = 6
    """The diameter in pixels, of all or of each."""
    symbol: Symbol = "circle"
    labels: Sequence[str] = ()
    ids: Sequence[int] = ()
    """With `PointSet.ids`, the app lets the reader drag and remove these points."""
    handle: str = ""
    """For a single dot that the reader can drag: the setting that holds its place."""
    picks: Sequence[str] = ()
    """What a click on each dot selects in the app."""


@dataclass(frozen=True, kw_only=True)
class Outline(Mark):
    """A closed line through the points."""

    width: float = 2
    dashed: bool = False
    fill: float = 0.0
    """The opacity of the inside."""


@dataclass(frozen=True, kw_only=True)
class Segments(Mark):
    """Separate lines: `points` is (n, 2, 2), each line's two ends."""

    width: float | Floats = 1.5
    dashed: bool = False


@dataclass(frozen=True, kw_only=True)
class Field(Mark):
    """Shading over a rectangle: `points` is its lower left and its upper right corner."""

    values: Floats
    """(rows, columns) from 0 (clear) to 1 (`colour`). The first row is the lowest."""


@dataclass(frozen=True)
class Scene:
    marks: Sequence[Mark]
    """From back to front."""
    title: str = ""
    view: View = (-1.1, -1.1, 1.1, 1.1)

    def figure(self, height: int = 460) -> go.Figure:
        left, bottom, right, top = self.view
        figure = new_figure(
            height,
            title=plot_text(self.title).replace("\n", "<br>"),
            margin_t=40 if self.title else 8,
            legend={"y": 0, "yanchor": "top"},
            xaxis={"range": (left, right), "visible": False},
            yaxis={"range": (bottom, top), "visible": False},
        )
        named = {""}
        for mark in self.marks:
            for trace in _traces(mark):
                trace.update(name=plot_text(mark.name), showlegend=mark.name not in named)
                named.add(mark.name)
                figure.add_trace(trace.update(opacity=mark.opacity))
        return equal_axes(figure)


def view_of(points: Floats, margin: float = 0.08) -> View:
    """A view that holds all of `points`, with room around them."""
    room = margin * (float(np.ptp(points, axis=0).max()) or 1.0)
    (left, bottom), (right, top) = points.min(axis=0) - room, points.max(axis=0) + room
    return float(left), float(bottom), float(right), float(top)


def _traces(mark: Mark) -> list[go.Scatter | go.Heatmap]:
    colour = NEUTRAL if mark.colour == INK else mark.colour
    if isinstance(mark, Dots):
        return [
            go.Scatter(
                x=mark.points[:, 0],
                y=mark.points[:, 1],
                mode="markers+text",
                text=[plot_text(label) for label in mark.labels],
                textposition="top center",
                marker={"color": colour, "size": mark.size, "symbol": mark.symbol},
            )
        ]
    if isinstance(mark, Outline):
        points = np.vstack([mark.points, mark.points[:1]])
        line = _line(points, colour, mark.width, mark.dashed)
        return [line.update(fill="toself", fillcolor=faded(colour, mark.fill))]
    if isinstance(mark, Segments):
        widths = np.broadcast_to(mark.width, len(mark.points))
        # Plotly breaks a line at NaN, and gives each trace one width.
        broken = np.pad(mark.points, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        return [
            _line(broken[widths == width].reshape(-1, 2), colour, float(width), mark.dashed)
            for width in np.unique(widths)
        ]
    assert isinstance(mark, Field)
    x, y = map(np.linspace, *mark.points, np.add(mark.values.shape[::-1], 1))
    shades = [faded(colour, 0), colour]
    return [go.Heatmap(x=x, y=y, z=mark.values, zmin=0, zmax=1, colorscale=shades, showscale=False)]


def _line(points: Floats, colour: str, width: float, dashed: bool) -> go.Scatter:
    style = {"color": colour, "width": width, "dash": "dash" if dashed else "solid"}
    return go.Scatter(x=points[:, 0], y=points[:, 1], mode="lines", line=style, hoverinfo="skip")
