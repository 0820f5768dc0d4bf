"""The parts of the Deep dictionaries page."""

import streamlit as st

from archesong.arrays import Floats
from archesong.lessons.archetype_fits import MAX_ATOMS
from archesong.lessons.layers import (
    MAX_LAYERS,
    Layers,
    fit_cases,
    fit_layers,
    largest_weights,
    read_atom,
)
from archesong.plots.layers import (
    copies_figure,
    depth_figure,
    family_scenes,
    layer_scene,
    nested_scene,
)
from pages.widgets.lesson import Lesson, show_figure
from pages.widgets.plane_controls import (
    above,
    beside,
    choose_atoms,
    choose_points,
    choose_start,
    presets,
)

_DEPTH = "**Depth** is 0 on the hull and 1 at the points' mean"


def three_layers(lesson: Lesson) -> None:
    stage = above("Deeper atoms can move inside")
    with stage.controls:
        setup = choose_points(lesson, "gaussian", 600)
        n_atoms = choose_atoms(lesson, 20, label="Atoms a layer")
        with setup.more:
            start = choose_start(lesson)
        layers = fit_layers(setup.cloud.points, [n_atoms] * 3, setup.seed, start)
        with presets():
            lesson.preset("Uniform", set="uniform")
            lesson.preset("Four atoms", atoms=4)
            setup.offer(_by_name(layers))
    stage.words.markdown(
        "Layer 1 finds the archetypes $D_1$ of the points. Layer 2 finds archetypes $D_2$ of their "
        "*weights*, and so on. Back among the points, a deep atom is a mix of archetypes, "
        r"$D_{L3} = D_3 D_2 D_1$, so it can be typical as well as extreme. "
        f"{_DEPTH}. Compare the DAA-IMK paper's Fig. 4."
    )
    with stage.picture:
        scenes = [layer_scene(setup.cloud, layers, layer) for layer in range(3)]
        setup.draw(scenes, "three-layers")


def family(lesson: Lesson) -> None:
    stage = above("A deep atom is a mix of the layer above")
    with stage.controls:
        setup = choose_points(lesson, "gaussian", 600)
        n_atoms = choose_atoms(lesson, 20, label="Atoms a layer")
        layers = fit_layers(setup.cloud.points, [n_atoms] * 3, setup.seed)
        setup.offer(_by_name(layers))
    layer, atom = lesson.read("pick", read_atom, (0, 0))
    if layer not in (1, 2) or atom >= n_atoms:
        layer, atom = 2, layers.most_mixed(2)
    largest = layers.mix(layer, atom, 0).weights.max()
    stage.words.markdown(
        "**Click an atom** in layer 2 or 3. The panels to its left show what it mixes, each line "
        "as thick as its weight. With nearly all its weight on one archetype it stays at the hull; "
        "shared among distant ones, it lies between them. "
        f"Atom {atom + 1} of layer {layer + 1} has at most **{largest:.0%}** of any one archetype, "
        f"and a depth of **{layers.depths[layer][atom]:.2f}**."
    )
    with stage.picture:
        scenes = family_scenes(setup.cloud, layers, layer, atom)
        setup.draw(scenes, "what-an-atom-mixes")


def nine_layers(lesson: Lesson) -> None:
    stage = above("The first layers do most of the moving")
    with stage.controls:
        setup = choose_points(lesson, "gaussian", 600)
        n_atoms = choose_atoms(lesson, 20, label="Atoms a layer")
        with setup.more:
            start = choose_start(lesson)
    layers = fit_layers(setup.cloud.points, [n_atoms] * MAX_LAYERS, setup.seed, start)
    shifts = layers.shifts()
    stage.words.markdown(
        f"Atoms shift by **{shifts[:2].mean():.3f}** a layer up to the third, and by "
        f"**{shifts[2:].mean():.3f}** after it: the paper's Fig. 7, and its reason to stop at "
        "three. A late jump is a layer that fitted badly. Each polytope lies within the last, so "
        "lost ground never returns."
    )
    with stage.picture:
        scenes = [layer_scene(setup.cloud, layers, i, scale=0.62) for i in range(MAX_LAYERS)]
        scenes.append(nested_scene(setup.cloud, layers))
        setup.draw(scenes, "nine-layers", height=172, columns=5)
        show_figure(depth_figure(layers, 320), "depths")
        setup.offer(_by_name(layers))


def not_a_law(lesson: Lesson) -> None:
    stage = above("Moving inside is not a law")
    with stage.controls:
        setup = choose_points(lesson, "gaussian", 600)
        n_atoms = choose_atoms(lesson, 20, label="Atoms in the widest layer")
        fitted = fit_cases(setup.cloud.points, n_atoms, setup.seed)
        setup.offer({title: layers.dictionaries[-1] for title, layers in fitted.items()})
    stage.words.markdown(
        "With equal sizes, copying the layer above is nearly a perfect fit, and nothing in the "
        "loss draws an atom inwards. So with **few atoms** the layers copy each other. An atom "
        "that few points need stays near its start: inside as a rule, but at the hull after a "
        "**far start** (furthest sum). **Widening** makes such atoms, and **narrowing** forces "
        "atoms to merge. Each panel shows layer 3."
    )
    with stage.picture:
        scenes = [
            layer_scene(
                setup.cloud, layers, 2, f"{title}\ndepth {layers.depths[2].mean():.2f}", scale=0.85
            )
            for title, layers in fitted.items()
        ]
        setup.draw(scenes, "when-atoms-move", height=270)


def own_sizes(lesson: Lesson) -> None:
    stage = above("Design your own layers")
    with stage.controls:
        setup = choose_points(lesson, "uniform", 600)
        with setup.more:
            start = choose_start(lesson)
        sizes = []
        for layer, (column, size) in enumerate(zip(st.columns(3), (6, 12, 24), strict=True), 1):
            with column:
                sizes.append(lesson.slider(f"Layer {layer}", f"layer{layer}", 1, MAX_ATOMS, size))
        layers = fit_layers(setup.cloud.points, sizes, setup.seed, start)
        with presets():
            lesson.preset("Far start", start="furthest-sum")
            lesson.preset("Narrowing", layer1=24, layer3=6)
            setup.offer(_by_name(layers))
    stage.words.markdown(
        "A narrow first layer and wider ones after it is the surest way to atoms both at the "
        "hull and inside. The inner ones are spare: they lower no loss, and lie where the start "
        f"put them. Can you keep every atom at the hull? Or leave none there? {_DEPTH}."
    )
    with stage.picture:
        scenes = [layer_scene(setup.cloud, layers, layer) for layer in range(3)]
        setup.draw(scenes, "own-layers")


def dimensions(lesson: Lesson) -> None:
    stage = beside("In many dimensions, layers copy")
    with stage.controls:
        n_atoms = choose_atoms(lesson, 20, label="Atoms a layer")
        seed = lesson.seed()
    with stage.picture:
        largest = _largest_weights(n_atoms, seed)
        show_figure(copies_figure(largest, 480), "copies")
    low, high = min(largest), max(largest)
    stage.words.markdown(
        "Each dot is a third-layer atom of 400 Gaussian points. At 1 it is a copy of one "
        "archetype.\n\nA hull in the plane has about ten corners, so twenty atoms leave some to "
        "spare. In many dimensions every point is a corner and no atom is spare. The mean is "
        f"**{largest[low].mean():.2f}** in {low} dimensions and **{largest[high].mean():.2f}** in "
        f"{high}, the size of the paper's sound frames. Expect less of depth on sounds than the "
        "flat pictures promise."
    )


@st.cache_data(max_entries=64, show_spinner="Fitting three layers in each number of dimensions")
def _largest_weights(n_atoms: int, seed: int) -> dict[int, Floats]:
    return largest_weights([n_atoms] * 3, seed=seed)


def _by_name(layers: Layers) -> dict[str, Floats]:
    return {f"layer {number}": atoms for number, atoms in enumerate(layers.dictionaries, 1)}
