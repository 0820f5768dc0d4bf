"""Bars that compare classes."""

from collections.abc import Mapping

import plotly.graph_objects as go

from archesong.plots.theme import class_colours, new_figure, plot_text, shortened


def scores_figure(scores: Mapping[str, float], *, top: int = 5) -> go.Figure:
    """The `top` most probable classes. Pass every class, so that each keeps its colour."""
    colours = class_colours(scores)
    best = sorted(scores, key=lambda name: -scores[name])[:top]
    # Rows are numbered, or Plotly would read a class called 007 as a number.
    rows = list(range(len(best)))
    figure = new_figure(
        16 + 30 * len(best),
        bargap=0.35,
        margin={"r": 44},
        xaxis={"range": [0, 1], "visible": False, "fixedrange": True},
        yaxis={
            "tickvals": rows,
            "ticktext": [plot_text(shortened(name, 26)) for name in best],
            "autorange": "reversed",
            "showgrid": False,
            "fixedrange": True,
        },
    )
    return figure.add_bar(
        x=[scores[name] for name in best],
        y=rows,
        orientation="h",
        marker_color=[colours[name] for name in best],
        text=[percent(scores[name]) for name in best],
        textposition="outside",
        cliponaxis=False,
        hovertext=[plot_text(name) for name in best],
        hoverinfo="text",
    )


def percent(probability: float) -> str:
    """A probability, never rounded to a certainty."""
    if probability < 0.005:
        return "<1%"
    return ">99%" if probability >= 0.995 else f"{probability:.0%}"
