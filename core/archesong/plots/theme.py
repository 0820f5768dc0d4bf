"""The look that all figures share. It works on a light page and on a dark one.

Figures leave the colour of text, grid and paper to the page that shows them.
"""

import html
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

# Six of Okabe and Ito's colours, and four that stay apart from those under red-green colour
# blindness. All stand out from white and from near black.
PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#CC2244",
    "#AABB66",
    "#4455CC",
    "#AA1177",
)
NEUTRAL = "#8A8F98"
"""For what belongs to no class: `unknown`, guides, context."""
ORDERED = ("#8E5BB5", "#4A7BC0", "#21918C", "#62A93F", "#C9A400")
"""For steps of a quantity, such as layers or sizes: viridis, without its darkest and palest."""


def class_colours(classes: Iterable[str]) -> dict[str, str]:
    """A colour a class. Pass all the classes of the dataset or model, even to draw only some."""
    return {name: PALETTE[i % len(PALETTE)] for i, name in enumerate(sorted(set(classes)))}


def plot_text(text: object) -> str:
    """A user's text, such that Plotly shows it and reads no HTML, template or formula in it."""
    return html.escape(str(text), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def shortened(text: str, length: int = 32) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def faded(colour: str, opacity: float) -> str:
    """`colour` (#RRGGBB), with the page showing through."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def ink_on(colour: str) -> str:
    """Black or white, whichever is easier to read on `colour` (#RRGGBB)."""
    red, green, blue = bytes.fromhex(colour[1:])
    return "#000000" if 0.299 * red + 0.587 * green + 0.114 * blue > 130 else "#FFFFFF"


def new_figure(height: int = 320, **layout: Any) -> go.Figure:
    """An empty figure with the shared look; `layout` overrides it."""
    shared = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "colorway": PALETTE,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": {"automargin": True, "zeroline": False},
        "yaxis": {"automargin": True, "zeroline": False},
    }
    return go.Figure(layout=shared).update_layout(**layout)


def equal_axes(figure: go.Figure) -> go.Figure:
    """One scale on both axes, without which distances and angles mislead."""
    return figure.update_yaxes(scaleanchor="x", scaleratio=1)
