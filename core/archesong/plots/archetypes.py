"""Archetypes of points in the plane. Call `.figure()` on a scene to see it in a notebook."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from archesong.archetypes.diagnostics import Stability
from archesong.arrays import Booleans, Floats
from archesong.lessons.archetype_fits import CountChoice, Fit, furthest_point, reconstructed
from archesong.lessons.archetype_weights import NEGLIGIBLE, Mix
from archesong.lessons.plane import outline
from archesong.lessons.point_sets import PointSet
from archesong.plots.scene import INK, Dots, Mark, Outline, Scene, Segments, view_of
from archesong.plots.theme import NEUTRAL, PALETTE, new_figure

BLUE, AMBER, GREEN, VERMILION = PALETTE[:4]
Cloud = PointSet | Floats
"""A `PointSet` can be edited in the app."""

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_MOST_LABELS = 12


def over_cloud(
    cloud: Cloud, marks: Sequence[Mark], title: str = "", *, hull: bool = False, size: float = 6
) -> Scene:
    """`marks` in front of the points."""
    points = points_of(cloud)
    ids = cloud.ids.tolist() if isinstance(cloud, PointSet) else []
    size *= 1 if len(points) <= 600 else 0.7
    behind: list[Mark] = [Dots(points, size=size, opacity=0.7, ids=ids)]
    if hull:
        behind.append(Outline(outline(points), "Hull", colour=INK, width=1.2, dashed=True))
    return Scene([*behind, *marks], title, view_of(points))


def points_of(cloud: Cloud) -> Floats:
    return cloud.points if isinstance(cloud, PointSet) else np.asarray(cloud)


def polytope_scene(
    cloud: Cloud,
    atoms: Floats,
    title: str = "",
    *,
    hull: bool = False,
    residuals: bool = True,
    centres: Floats | None = None,
) -> Scene:
    """The atoms and their polytope; and the hull, the residuals and k-means centres on request."""
    marks: list[Mark] = [_polytope(atoms)]
    if residuals:
        marks.append(Segments(_residuals(points_of(cloud), atoms), "Residuals", colour=AMBER))
    if centres is not None:
        marks.append(Dots(centres, "k-means centres", colour=BLUE, size=14, symbol="square"))
    return over_cloud(cloud, [*marks, _atoms(atoms)], title, hull=hull)


def outlier_scene(cloud: Cloud, atoms: Floats, title: str = "") -> Scene:
    """`polytope_scene`, with a ring round the point that lies furthest out."""
    scene, points = polytope_scene(cloud, atoms, title), points_of(cloud)
    outlier = points[[furthest_point(points)]]
    ring = Dots(outlier, "Furthest point", colour=INK, size=20, symbol="circle-open")
    return replace(scene, marks=[*scene.marks, ring])


def mix_scene(cloud: Cloud, mix: Mix, title: str = "") -> Scene:
    """A probe, its projection and its residual, and a spoke as thick as each weight."""
    is_few = len(mix.atoms) <= 4
    labels = [
        f"{atom_name(atom)} {weight:.0%}" if weight > NEGLIGIBLE or is_few else ""
        for atom, weight in enumerate(mix.weights)
    ]
    ends = np.array([mix.point, mix.projection])
    marks = [
        replace(_polytope(mix.atoms), name=""),
        Outline(outline(mix.atoms[mix.used]), colour=BLUE, fill=0.14, width=0),
        spokes(mix),
        Segments(ends[None], "Residual", colour=AMBER, width=3.5),
        replace(_atoms(mix.atoms), labels=labels),
        Dots(ends[1:], "Projection", colour=BLUE, size=12),
        Dots(ends[:1], "Probe", colour=INK, size=18, handle="probe"),
    ]
    return over_cloud(cloud, marks, title, size=4.5)


def spokes(mix: Mix) -> Segments:
    ends = np.stack(np.broadcast_arrays(mix.projection, mix.atoms[mix.used]), axis=1)
    return Segments(ends, "Weights", colour=BLUE, width=0.4 + 10 * mix.weights[mix.used])


def steps_scene(cloud: Cloud, fit: Fit) -> Scene:
    """Every step of a fit, with the path that each atom has taken so far."""
    points = points_of(cloud)
    moves = np.stack([fit.history[:-1], fit.history[1:]], axis=2)
    paths = [moves[:step].reshape(-1, 2, 2) for step in range(len(fit.history))]
    # Enough residuals to see them shrink, without sending thousands for every step.
    residuals = [_residuals(points[:300], atoms) for atoms in fit.history]
    marks = [
        Segments(residuals[-1], "Residuals", colour=AMBER, width=1, opacity=0.7, steps=residuals),
        replace(_polytope(fit.atoms), steps=[outline(atoms) for atoms in fit.history]),
        Segments(paths[-1], "Path", colour=BLUE, width=2.5, steps=paths),
        Dots(fit.history[0], "Start", colour=BLUE, size=11, symbol="circle-open"),
        replace(_atoms(fit.atoms), steps=list(fit.history), labels=()),
    ]
    return over_cloud(cloud, marks, size=4.5)


def starts_scene(cloud: Cloud, fits: Sequence[Fit], title: str) -> Scene:
    """Several fits of one set, with the best in front."""
    best = min(fits, key=lambda fit: fit.loss)
    marks = [
        *(Outline(outline(fit.atoms), "Other seeds", colour=BLUE, width=1.5) for fit in fits),
        replace(_polytope(best.atoms), name="Lowest loss", width=3),
        Dots(best.history[0], "Its start", colour=INK, size=10, symbol="circle-open"),
        replace(_atoms(best.atoms), name="Its atoms", labels=()),
    ]
    return over_cloud(cloud, marks, title, size=4)


def spare_scene(cloud: Cloud, atoms: Floats, spare: Booleans, title: str) -> Scene:
    marks = [
        _polytope(atoms),
        replace(_atoms(atoms[~spare]), name="Corner atoms", labels=()),
        Dots(atoms[spare], "Spare atoms", colour=BLUE, size=12),
    ]
    return over_cloud(cloud, marks, title, size=4.5)


def stability_scene(points: Floats, stability: Stability) -> Scene:
    """The atoms of all the points, over those of each resample."""
    marks = [
        *(
            Outline(outline(atoms), colour=BLUE, width=1, opacity=0.6)
            for atoms in stability.resampled
        ),
        replace(_atoms(stability.archetypes), labels=()),
        Dots(np.concatenate(stability.resampled), "Atoms of each resample", colour=BLUE, size=8),
    ]
    return over_cloud(points, marks, size=4.5)


def count_figure(choice: CountChoice, chosen: int | None = None, height: int = 320) -> go.Figure:
    """The scree plot, and the stability of each number of atoms."""
    figure = new_figure(
        height,
        font_size=15,
        legend_font_size=15,
        hovermode="x unified",
        xaxis={"title": "Atoms", "dtick": 1, "tickfont_size": 14},
        yaxis={"range": (-0.04, 1.04), "tickformat": ".0%", "tickfont_size": 14},
    )
    stabilities = [stability.score for stability in choice.stabilities]
    for name, values, colour, symbol in (
        ("Variance left unexplained", 1 - choice.explained, VERMILION, "diamond"),
        ("Stability", stabilities, BLUE, "circle"),
    ):
        marker = {"color": colour, "symbol": symbol, "size": 10}
        figure.add_scatter(x=choice.counts, y=values, name=name, marker=marker, line_width=3)
    if chosen:
        figure.add_vrect(chosen - 0.3, chosen + 0.3, fillcolor=NEUTRAL, opacity=0.2, line_width=0)
    return figure


def atom_name(atom: int) -> str:
    """z₁ for the first."""
    return f"z{atom + 1}".translate(_SUBSCRIPTS)


def _atoms(atoms: Floats) -> Dots:
    labels = [atom_name(atom) for atom in range(len(atoms))] if len(atoms) <= _MOST_LABELS else []
    return Dots(atoms, "Atoms", colour=VERMILION, size=15, symbol="diamond", labels=labels)


def _polytope(atoms: Floats) -> Outline:
    return Outline(outline(atoms), "Polytope", colour=VERMILION, fill=0.08)


def _residuals(points: Floats, atoms: Floats) -> Floats:
    """A segment from each point outside the polytope to its projection."""
    ends = np.stack([points, reconstructed(points, atoms)], axis=1)
    return ends[np.ptp(ends, axis=1).max(axis=1) > NEGLIGIBLE]
