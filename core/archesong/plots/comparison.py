"""Figures that compare methods: folds as boxes, paired differences, and the papers' curves."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from archesong.evaluation import METRICS, Evaluation, Interval
from archesong.evaluation.candidates import title_of
from archesong.evaluation.tables import ranked
from archesong.evaluation.words import VARIED_TITLES, percent_range, points_range
from archesong.plots.theme import NEUTRAL, PALETTE, new_figure, plot_text, shortened

_DODGE = 0.05  # of the distance between values, so that intervals do not hide each other


def folds_figure(evaluation: Evaluation, metric: str = "accuracy") -> go.Figure:
    """A box a method and a point a fold. A split by call has the grouped one beside it."""
    names = list(ranked(evaluation, metric))
    figure = _a_row_a_method(evaluation, names, f"{METRICS[metric]} of each fold")
    figure.update_layout(xaxis_tickformat=".0%", showlegend=bool(evaluation.grouped))
    lowest = 1.0
    series = [(evaluation, "Folds", PALETTE[0], 0.0)]
    if evaluation.grouped:
        series = [
            (evaluation, "Split by call", PALETTE[1], -0.2),
            (evaluation.grouped, "Groups whole", PALETTE[0], 0.2),
        ]
    for each, title, colour, shift in series:
        points = [
            (names.index(name) + shift, value, f"{plot_text(fold)}: {value:.1%}")
            for name, outcome in each.methods.items()
            if name in names
            for fold, value in outcome.by_fold(metric).items()
        ]
        rows, values, texts = zip(*points, strict=True)
        lowest = min(lowest, *values)
        figure.add_box(
            x=values,
            y=rows,
            text=texts,
            name=title,
            orientation="h",
            width=0.34 if shift else 0.5,
            boxpoints="all",
            pointpos=0,
            jitter=0.6,
            marker={"color": colour, "size": 6},
            line_width=1.2,
            hoveron="points",
            hoverinfo="text",
        )
    # Left to itself, Plotly spreads folds that are all perfect over 0 to 200%.
    return figure.update_xaxes(range=[0.9, 1.01]) if lowest > 0.95 else figure


def differences_figure(evaluation: Evaluation, metric: str = "accuracy") -> go.Figure:
    """Each method's paired difference from the leader, with its interval."""
    names, best = list(ranked(evaluation, metric)), evaluation.best(metric)
    leader = plot_text(shortened(evaluation.methods[best].candidate.title))
    figure = _a_row_a_method(evaluation, names, f"Points against {leader}, on the same clips")
    figure.add_vline(0, line={"color": NEUTRAL, "width": 1})
    marker = {"color": PALETTE[0], "size": 10, "symbol": "diamond"}
    figure.add_scatter(
        x=[0], y=[names.index(best)], mode="markers", marker=marker, name="Best", hoverinfo="skip"
    )
    gaps = {
        row: evaluation.difference(name, best, metric)
        for row, name in enumerate(names)
        if name != best
    }
    for noise, title, colour, symbol in (
        (True, "Within noise", NEUTRAL, "circle-open"),
        (False, "Beyond noise", PALETTE[3], "circle"),
    ):
        shown = {row: gap for row, gap in gaps.items() if gap.within_noise == noise}
        figure.add_scatter(
            x=[100 * gap.value for gap in shown.values()],
            y=list(shown),
            error_x=_bars(list(shown.values()), colour, 100),
            mode="markers",
            marker={"color": colour, "size": 9, "symbol": symbol, "line_width": 2 * noise},
            name=title,
            hovertext=[points_range(gap) for gap in shown.values()],
            hoverinfo="text",
        )
    return figure.update_layout(showlegend=True)


def curves_figure(evaluation: Evaluation, metric: str = "accuracy") -> go.Figure:
    """What `vary` found: a line a method, with intervals."""
    curves, varied = evaluation.curves(metric), evaluation.varied
    values = list(dict.fromkeys(value for curve in curves.values() for value in curve))
    ticks = [f"{v:.0%}" if varied == "training_share" else plot_text(v) for v in values]
    figure = new_figure(
        360,
        xaxis={
            "title": VARIED_TITLES.get(varied, plot_text(varied)),
            "tickvals": list(range(len(values))),
            "ticktext": ticks,
        },
        yaxis={"title": METRICS[metric], "tickformat": ".0%"},
        showlegend=True,
    )
    for number, (name, curve) in enumerate(curves.items()):
        colour = PALETTE[number % len(PALETTE)]
        shift = _DODGE * (number - (len(curves) - 1) / 2) * min(1, 8 / len(curves))
        figure.add_scatter(
            x=[values.index(value) + shift for value in curve],
            y=[each.value for each in curve.values()],
            error_y=_bars(list(curve.values()), colour),
            mode="lines+markers",
            line_color=colour,
            name=plot_text(title_of(name)),
            hovertext=[percent_range(each) for each in curve.values()],
            hoverinfo="text+name",
        )
    return figure


def _a_row_a_method(evaluation: Evaluation, names: Sequence[str], title: str) -> go.Figure:
    titles = [plot_text(shortened(evaluation.methods[name].candidate.title)) for name in names]
    return new_figure(
        100 + len(names) * (46 if evaluation.grouped else 34),
        margin_t=40,
        xaxis={"title": title, "showgrid": True, "fixedrange": True},
        yaxis={
            "tickvals": list(range(len(names))),
            "ticktext": titles,
            "range": [len(names) - 0.5, -0.5],
            "showgrid": False,
            "fixedrange": True,
        },
    )


def _bars(intervals: Sequence[Interval], colour: str, scale: float = 1) -> dict[str, Any]:
    return {
        "array": [scale * (each.high - each.value) for each in intervals],
        "arrayminus": [scale * (each.value - each.low) for each in intervals],
        "color": colour,
        "thickness": 1.2,
        "width": 3,
    }
