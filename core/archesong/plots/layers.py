"""The layers of a deep dictionary. Call `.figure()` on a scene to see it in a notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from archesong.arrays import Floats
from archesong.lessons.layers import INSIDE, Layers
from archesong.lessons.plane import outline
from archesong.plots.archetypes import BLUE, GREEN, VERMILION, Cloud, over_cloud, spokes
from archesong.plots.scene import INK, Dots, Mark, Outline, Scene
from archesong.plots.theme import new_figure

# A lighter weight would only crowd the picture with its label.
_LEAST_LABELLED = 0.02


def layer_scene(
    cloud: Cloud, layers: Layers, layer: int, title: str = "", *, scale: float = 1.0
) -> Scene:
    """One layer's atoms, those inside the cloud marked apart. `scale` sizes the dots."""
    title = title or f"Layer {layer + 1} · depth {layers.depths[layer].mean():.2f}"
    polytope = Outline(outline(layers.dictionaries[layer]), colour=VERMILION, fill=0.07, width=1.2)
    return over_cloud(cloud, [polytope, *_atoms(layers, layer, scale)], title, size=4 * scale)


def family_scenes(cloud: Cloud, layers: Layers, layer: int, atom: int) -> list[Scene]:
    """Every layer, with the atom `atom` of `layer` shown as a mix in each layer above it."""
    place = layers.dictionaries[layer][[atom]]
    chosen = Dots(place, "Selected atom", colour=INK, size=22, symbol="circle-open")
    scenes = []
    for index, atoms in enumerate(layers.dictionaries):
        scene = layer_scene(cloud, layers, index)
        picks = [f"{index + 1}-{number + 1}" for number in range(len(atoms))] if index else []
        marks: list[Mark] = [*scene.marks[:2]]
        front: list[Mark] = [Dots(atoms, opacity=0, picks=picks)]
        if index < layer:
            mix = layers.mix(layer, atom, index)
            labels = [f"{w:.0%}" if w >= _LEAST_LABELLED else "" for w in mix.weights]
            marks.append(replace(spokes(mix), name="What it mixes", colour=GREEN))
            front.append(Dots(atoms, colour=INK, size=0, labels=labels))
        if index <= layer:
            front.append(chosen)
        scenes.append(replace(scene, marks=[*marks, *scene.marks[2:], *front]))
    return scenes


def nested_scene(cloud: Cloud, layers: Layers) -> Scene:
    """Every layer's polytope: each lies within the one before."""
    marks = [
        Outline(outline(atoms), colour=VERMILION, fill=0.01, width=1)
        for atoms in layers.dictionaries
    ]
    return over_cloud(cloud, marks, "All polytopes", size=2)


def depth_figure(layers: Layers, height: int = 260) -> go.Figure:
    """How far inside each atom lies, layer by layer."""
    numbers = list(range(1, len(layers.depths) + 1))
    return _strips(layers.depths, numbers, "Layer", "Depth (0 on the hull)", height)


def copies_figure(largest: Mapping[int, Floats], height: int = 400) -> go.Figure:
    """`largest_weights`: how nearly each deep atom copies one archetype, by dimension."""
    weights = list(largest.values())
    title = "Largest weight on one archetype"
    return _strips(weights, list(largest), "Dimensions of the data", title, height)


def _atoms(layers: Layers, layer: int, scale: float) -> list[Dots]:
    atoms, inside = layers.dictionaries[layer], layers.depths[layer] > INSIDE
    near = "Atom at the hull"
    return [
        Dots(atoms[~inside], near, colour=VERMILION, size=11 * scale, symbol="diamond"),
        Dots(atoms[inside], f"Atom inside (depth over {INSIDE})", colour=BLUE, size=12 * scale),
    ]


def _strips(
    columns: Sequence[Floats], ticks: Sequence[int], across: str, up: str, height: int
) -> go.Figure:
    """A dot for each atom, spread sideways so that equal values do not hide each other."""
    font = {"tickfont_size": 14, "title_font_size": 15}
    figure = new_figure(
        height,
        legend_font_size=15,
        xaxis={
            "title_text": across,
            "tickvals": list(range(len(ticks))),
            "ticktext": ticks,
            **font,
        },
        yaxis={"title_text": up, **font},
    )
    x = [i + np.linspace(-0.3, 0.3, len(values) + 2)[1:-1] for i, values in enumerate(columns)]
    figure.add_scatter(
        x=np.concatenate(x),
        y=np.concatenate(columns),
        name="An atom",
        mode="markers",
        marker={"color": BLUE, "size": 7, "opacity": 0.75},
        hovertemplate="%{y:.2f}",
    )
    means, line = [values.mean() for values in columns], {"color": VERMILION, "width": 3}
    return figure.add_scatter(y=means, name="Mean", line=line, hovertemplate="%{y:.2f}")
