"""The nearest rule beside the simplex rule."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from archesong.arrays import Floats
from archesong.lessons.plane import outline
from archesong.lessons.selection_rules import Agreement, Choices, score_fields
from archesong.plots.scene import INK, Dots, Field, Mark, Outline, Scene, Segments, View
from archesong.plots.sound_map import ring
from archesong.plots.theme import NEUTRAL, ORDERED, PALETTE, new_figure

RULE_COLOURS = {"nearest": PALETTE[5], "simplex": PALETTE[2]}
RULE_TITLES = {"nearest": "Nearest: least distance", "simplex": "Simplex: most weight"}

_DISAGREEMENT = PALETTE[4]
_BANDS = 8


def rule_scenes(
    atoms: Floats,
    points: Floats,
    choices: Choices,
    atom: int,
    own_marks: Sequence[Mark],
    view: View,
    *,
    every_atom: bool = True,
    notes: Sequence[str] = ("", ""),
) -> list[Scene]:
    """A scene a rule: its score for `atom` as shading, and the point that each atom selects.

    `own_marks` draw the atoms and the points themselves, on top.
    """
    low, high = np.reshape(view, (2, 2))
    # Wider than the panel, so that the shading has no visible edge.
    reach = max((high - low) / (1.5, 1)) * np.array([0.85, 0.62])
    shaded = (low + high) / 2 + np.array([-reach, reach])
    distance, weight = score_fields(atoms, atom, shaded)
    span = np.linalg.norm(atoms - atoms[atom], axis=1).max() or 1.0
    scores = {"nearest": np.maximum(1 - distance / span, 0), "simplex": weight}
    shown = np.arange(len(atoms)) if every_atom else np.array([atom])
    scenes = []
    for rule, picks, note in zip(scores, choices[:2], notes, strict=True):
        lines = np.stack([atoms, points[picks]], axis=1)
        same, other = (shown[choices.differ[shown] == differ] for differ in (False, True))
        bands = np.ceil(scores[rule] * _BANDS - 1e-3) / _BANDS
        marks = [
            Field(shaded, colour=RULE_COLOURS[rule], values=bands, opacity=0.6),
            Outline(outline(atoms), width=1.5),
            Segments(lines[same], "The rules agree", colour=INK, width=2),
            Segments(lines[other], "They differ", colour=_DISAGREEMENT, width=5),
            Dots(lines[other, 1], colour=_DISAGREEMENT, size=20, symbol="circle-open"),
            ring(atoms[atom], 28),
            *own_marks,
        ]
        scenes.append(Scene(marks, f"{RULE_TITLES[rule]}\n{note}".strip(), view))
    return scenes


def agreement_figure(agreement: Agreement, height: int = 460) -> go.Figure:
    """How often the rules agree, against the number of atoms; a line a layer."""
    figure = new_figure(
        height,
        xaxis={"title": "Atoms a class", "type": "log", "tickvals": agreement.counts},
        yaxis={"title": "Selections that agree", "range": [0, 1.03], "tickformat": ".0%"},
    )
    looks = zip(ORDERED[::2], ("circle", "square", "diamond"), (11, 8, 6), strict=True)
    for layer, (same, (colour, symbol, size)) in enumerate(
        zip(agreement.same, looks, strict=False)
    ):
        figure.add_scatter(
            x=agreement.counts,
            y=same,
            name=f"Layer {layer + 1}",
            line={"color": colour, "width": size / 3},
            marker={"symbol": symbol, "size": size},
        )
    guides = {
        "By default": (agreement.unweighted.mean(axis=0), "dash"),
        "Chance": (np.full(len(agreement.counts), agreement.chance), "dot"),
    }
    if agreement.overlapping is not None:
        guides = {"Overlapping": (agreement.overlapping.mean(axis=0), "solid"), **guides}
    for name, (values, dash) in guides.items():
        line = {"color": NEUTRAL, "dash": dash}
        figure.add_scatter(x=agreement.counts, y=values, name=name, mode="lines", line=line)
    return figure


def folds_figure(
    by_rule: Mapping[str, Sequence[float]], title: str, tick_format: str, height: int = 290
) -> go.Figure:
    """A dot a fold for each rule, a line between the same fold's two, and a bar at each mean."""
    table = np.array(list(by_rule.values()))
    figure = new_figure(
        height,
        showlegend=False,
        xaxis={
            "tickvals": [0, 1],
            "ticktext": [rule.capitalize() for rule in by_rule],
            "range": [-0.5, 1.5],
        },
        yaxis={"title": title, "tickformat": tick_format, "range": [0, 1.08 * table.max() or 1]},
    )
    colours = [RULE_COLOURS[rule] for rule in by_rule]
    figure.add_bar(y=table.mean(axis=1), width=0.55, marker={"color": colours, "opacity": 0.35})
    # Folds with equal results would hide each other.
    shifts = np.linspace(-0.12, 0.12, table.shape[1] + 2)[1:-1]
    for number, (values, shift) in enumerate(zip(table.T, shifts, strict=True), 1):
        figure.add_scatter(
            x=[shift, 1 + shift],
            y=values,
            name=f"Fold {number}",
            line={"color": NEUTRAL, "width": 1},
            marker={"color": colours, "size": 10},
        )
    return figure.update_traces(hoverinfo="y")
