"""Figures of one method's answers: the confusion matrix, and ROC and precision-recall curves."""

import numpy as np
import plotly.graph_objects as go

from archesong.arrays import Floats
from archesong.evaluation import Outcome
from archesong.plots.theme import (
    NEUTRAL,
    PALETTE,
    class_colours,
    faded,
    new_figure,
    plot_text,
    shortened,
)

RIGHT, WRONG = PALETTE[0], PALETTE[3]
_CHOSEN = "#6B7280"

_MOST_CLASSES_WITH_COUNTS = 24
_MOST_CURVE_POINTS = 200


def confusion_figure(outcome: Outcome, chosen: tuple[str, str] | None = None) -> go.Figure:
    """A row a label, a column an answer, shaded by the share of the row.

    Each filled cell is a point at (answer, label) in `classes`, so that a page can open it.
    """
    names, counts = outcome.plan.classes, outcome.confusion
    size = len(names)
    cell = int(np.clip(320 / size, 13, 64))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ticks = [plot_text(shortened(name, 22)) for name in names]
    # Classes are numbered, or Plotly would read a class called 007 as a number.
    axis = {
        "tickvals": list(range(size)),
        "ticktext": ticks,
        "tickfont": {"size": min(12, cell - 3)},
        "showgrid": False,
        "fixedrange": True,
    }
    longest = max(len(shortened(name, 22)) for name in names)
    # Slanted names overlap once the cells are narrow.
    angle, per_letter = (-45, 5) if size <= 12 else (-90, 7)
    figure = new_figure(
        cell * size + 60 + per_letter * longest,
        width=cell * size + 70 + 7 * longest,
        xaxis=axis | {"title": "Taken for", "range": [-0.55, size - 0.45], "tickangle": angle},
        yaxis=axis | {"title": "Label", "range": [size - 0.45, -0.55]},
        showlegend=False,
        hovermode="closest",
        dragmode=False,
    )
    # One scale holds both colours: mistakes are negative, and even one of them shows.
    shade = np.where(counts > 0, 0.1 + 0.9 * shares**0.7, 0) * np.where(np.eye(size), 1, -1)
    scale = [(0, WRONG), (0.45, faded(WRONG, 0.13)), (0.5, faded(NEUTRAL, 0.08))]
    scale += [(0.55, faded(RIGHT, 0.13)), (1, RIGHT)]
    gap = 2 if cell > 16 else 1
    figure.add_heatmap(
        z=shade, zmin=-1, zmax=1, colorscale=scale, showscale=False, hoverinfo="skip"
    ).update_traces(xgap=gap, ygap=gap)
    rows, columns = np.nonzero(counts)
    strong = abs(shade[rows, columns]) > 0.7
    for part, font in ((strong, {"color": "#FFFFFF"}), (~strong, {})):
        cells = list(zip(rows[part].tolist(), columns[part].tolist(), strict=True))
        figure.add_scatter(
            x=[column for _, column in cells],
            y=[row for row, _ in cells],
            mode="markers+text" if size <= _MOST_CLASSES_WITH_COUNTS else "markers",
            marker={"symbol": "square", "size": cell, "color": "rgba(0,0,0,0)"},
            text=[str(counts[place]) for place in cells],
            textfont=font | {"size": min(13, cell // 2 + 2)},
            unselected={"textfont": font},
            hovertext=[
                f"{plot_text(names[i])}<br>taken for {plot_text(names[j])}<br>"
                f"{counts[i, j]:,} of {counts[i].sum():,}"
                for i, j in cells
            ],
            hoverinfo="text",
        )
    if chosen:
        y, x = map(names.index, chosen)
        corners = {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
        figure.add_shape(type="rect", line={"color": _CHOSEN, "width": 3}, **corners)
    return figure


def roc_figure(outcome: Outcome) -> go.Figure:
    """Each class against the rest, and their mean."""
    from sklearn.metrics import roc_curve

    curves = {name: roc_curve(*ranking)[:2] for name, ranking in _rankings(outcome).items()}
    figure = _curves_figure(outcome, curves, "False-positive rate", "Recall")
    guide = {"color": NEUTRAL, "width": 1, "dash": "dot"}
    return figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line=guide)


def precision_recall_figure(outcome: Outcome) -> go.Figure:
    """Each class against the rest, and their mean."""
    from sklearn.metrics import precision_recall_curve

    curves = {}
    for name, ranking in _rankings(outcome).items():
        precision, recall, _ = precision_recall_curve(*ranking)
        all_found = np.count_nonzero(recall == 1) - 1
        curves[name] = recall[all_found:][::-1], precision[all_found:][::-1]
    return _curves_figure(outcome, curves, "Recall", "Precision")


def _rankings(outcome: Outcome) -> dict[str, tuple[np.ndarray, Floats]]:
    answers = outcome.answers
    tested = np.unique(answers.targets)
    return {
        outcome.plan.classes[target]: (answers.targets == target, answers.evidence_for(target))
        for target in (tested if len(tested) > 1 else ())
    }


def _curves_figure(
    outcome: Outcome, curves: dict[str, tuple[Floats, Floats]], x_title: str, y_title: str
) -> go.Figure:
    axis = {"range": [-0.02, 1.02], "tickformat": ".0%", "dtick": 0.25}
    figure = new_figure(
        400,
        xaxis=axis | {"title": x_title},
        yaxis=axis | {"title": y_title},
        legend={"y": 0, "yref": "container", "yanchor": "bottom", "font": {"size": 11}},
    )
    colours, few = class_colours(outcome.plan.classes), len(curves) <= len(PALETTE)
    for name, (x, y) in curves.items():
        # Evenly along the line: most thresholds crowd into one corner of it.
        along = np.cumsum(np.hypot(np.diff(x, prepend=x[0]), np.diff(y, prepend=y[0])))
        kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], _MOST_CURVE_POINTS)))
        figure.add_scatter(
            x=x[kept],
            y=y[kept],
            mode="lines",
            line={"color": colours[name] if few else faded(NEUTRAL, 0.35), "width": 1.5},
            name=plot_text(shortened(name, 22)),
            showlegend=few,
            hovertemplate=f"{plot_text(name)}<br>%{{x:.0%}}, %{{y:.0%}}<extra></extra>",
        )
    if len(curves) > 2:
        grid = np.linspace(0, 1, 101)
        mean = np.mean([np.interp(grid, x, y) for x, y in curves.values()], axis=0)
        line = {"color": NEUTRAL if few else RIGHT, "width": 3.5}
        figure.add_scatter(x=grid, y=mean, mode="lines", line=line, name="Mean of the classes")
    return figure.update_layout(showlegend=True)
