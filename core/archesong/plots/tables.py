"""Archetypes of samples with any number of features."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from archesong.arrays import Floats
from archesong.plots.archetypes import VERMILION, atom_name
from archesong.plots.scene import INK, Dots, Mark, Outline, Scene, Symbol
from archesong.plots.theme import (
    NEUTRAL,
    class_colours,
    new_figure,
    plot_text,
    shortened,
)

_SYMBOLS: tuple[Symbol, ...] = ("circle", "square", "diamond")
_ROW_PIXELS = 21


def simplex_scene(weights: Floats, groups: Sequence[str] = ()) -> Scene:
    """Each sample at the mix of a regular polygon's corners that its convex `weights` give.

    With more than three atoms, different weights can fall on one spot.
    """
    n_atoms = weights.shape[1]
    angles = 2 * np.pi * (np.arange(n_atoms) - 0.5 * (n_atoms % 2 == 0)) / n_atoms
    corners = np.column_stack([np.sin(angles), np.cos(angles)])
    places = weights @ corners
    marks: list[Mark] = [Outline(corners, colour=INK, width=1.2)]
    for index, (group, colour) in enumerate(class_colours(groups).items()):
        own = places[[name == group for name in groups]]
        symbol = _SYMBOLS[index % len(_SYMBOLS)]
        marks.append(
            Dots(own, shortened(group, 20), colour=colour, size=7, opacity=0.85, symbol=symbol)
        )
    if not len(groups):
        marks.append(Dots(places, opacity=0.7))
    names = [atom_name(atom) for atom in range(n_atoms)]
    marks.append(Dots(corners, colour=VERMILION, size=15, symbol="diamond", labels=names))
    (left, bottom), (right, top) = corners.min(axis=0) - 0.22, corners.max(axis=0) + 0.22
    return Scene(marks, view=(float(left), float(bottom), float(right), float(top)))


def profile_figure(percentiles: Floats, columns: Sequence[str]) -> go.Figure:
    """For each atom, a bar a column: from the samples' median to the atom's percentile."""
    figure = new_figure(
        max(_ROW_PIXELS * len(columns), 120) + 80,
        showlegend=False,
        margin_t=28,
        bargap=0.25,
        yaxis={
            "tickvals": list(range(len(columns))),
            "ticktext": [plot_text(shortened(name, 22)) for name in columns],
            "tickfont_size": 14,
            "autorange": "reversed",
            "showgrid": False,
        },
        xaxis={
            "title_text": "Percentile among the rows: low, median, high",
            "showticklabels": False,
        },
    )
    # The atoms share one axis, each with a stretch of 100 and a gap.
    for atom, values in enumerate(percentiles):
        median = 120 * atom + 50
        figure.add_bar(
            x=values - 50,
            base=median,
            orientation="h",
            marker_color=VERMILION,
            customdata=values,
            hovertemplate="percentile %{customdata:.0f}<extra></extra>",
        )
        figure.add_vrect(median - 50, median + 50, fillcolor=NEUTRAL, opacity=0.12, line_width=0)
        figure.add_vline(median, line_color=NEUTRAL, line_width=1)
        figure.add_annotation(
            x=median,
            y=1,
            yref="paper",
            yanchor="bottom",
            text=atom_name(atom),
            showarrow=False,
            font_size=17,
        )
    return figure.update_layout(barmode="overlay")
