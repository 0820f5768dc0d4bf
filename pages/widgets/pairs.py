"""The parts of the page Local-vector pairs."""

from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from archesong.errors import SettingError
from archesong.lessons.labelled_sets import LabelledSets
from archesong.lessons.pairs import (
    CENTRES,
    SETS_A_CLASS,
    SHAPES,
    Contrast,
    Matching,
    Pairs,
    contrast,
    match,
    plane_sets,
)
from archesong.lessons.point_sets import PointSet
from archesong.lessons.sound_sample import SoundSample
from archesong.plots.pairs import (
    choices_scene,
    contrast_figure,
    gram_figure,
    kernels_figure,
    mapped_scene,
    marked_spectrogram,
    plane_scene,
)
from archesong.plots.theme import PALETTE
from pages.widgets.lesson import Lesson, download_atoms, show_figure
from pages.widgets.lesson_sounds import (
    Sounds,
    class_colours_of,
    example_title,
    play_frame,
    remembered,
    show_clickable,
)
from pages.widgets.plane_controls import above, beside, presets
from pages.widgets.point_editor import edited, point_editor

_PARTS = {
    "pairs": "Pairs",
    "edges": "Centres or archetypes",
    "recordings": "Two recordings",
    "gram": "Gram matrix",
}
_LAYERS = {CENTRES: "Cluster centres", 1: "Archetypes", 2: "Layer 2", 3: "Layer 3", 6: "Layer 6"}
_WIDTHS = (0.03, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 30.0)
_KERNEL = r"K(A,B) = \tfrac{1}{Q}\textstyle\sum_{j=1}^{Q} e^{-\delta\,\lVert a_j - b_j\rVert^2}"
_RECORDINGS = "recordings"

_match = remembered(match)
_plane_sets = remembered(plane_sets)


def _virtual(lesson: Lesson, n_atoms: int) -> tuple[int, int]:
    """How many virtual vectors a class, and of which layer."""
    layer = lesson.select("Virtual vectors", "layer", _LAYERS, 1, clears=("pick",), width=150)
    return lesson.slider("How many a class", "atoms", 1, 12, n_atoms, clears=("pick",)), layer


def _more() -> DeltaGenerator:
    return st.popover("More", icon=":material/tune:")


def _width(lesson: Lesson) -> float:
    tip = "δ times the mean squared distance within pairs: the classifier's setting `width`."
    options = {width: f"{width:g}" for width in _WIDTHS}
    return lesson.select(
        "Width δ: wide to narrow", "width", options, 1.0, widget=st.select_slider, help=tip
    )


def _download(matching: Matching) -> None:
    download_atoms(dict(zip(matching.sets.classes, matching.dictionaries, strict=True)))


def _show_kernels(matching: Matching, pairs: Pairs, colours: list[str], chosen: int) -> None:
    figure = kernels_figure(pairs, matching.virtual_classes, colours, chosen)
    show_clickable(figure, "base-kernels", "pick")


def _show_sum(pairs: Pairs, chosen: int) -> None:
    with st.container(key="sum"):
        st.markdown(
            f"Pair {chosen + 1} gives **{pairs.kernels[chosen]:.2f}**. All {len(pairs.kernels)} "
            f"sum to {pairs.kernels.sum():.2f}, so K = **{pairs.kernels.mean():.2f}**."
        )


def _pairs(lesson: Lesson) -> None:
    stage = beside("Each virtual vector picks a pair")
    with stage.controls:
        with st.container(horizontal=True):
            n_atoms, layer = _virtual(lesson, 4)
        with (row := presets()):
            same = lesson.toggle("B is of A's class", "same", clears=("edits",))
            with _more():
                shape = lesson.select("Classes", "set", SHAPES, clears=("edits",))
                seed = lesson.seed(clears=("edits",))
    drawn, compared = _plane_sets(shape, seed=seed), (0, 1 if same else SETS_A_CLASS)
    rows = np.concatenate([drawn.rows(number) for number in compared])
    points = edited(lesson, PointSet.of(drawn.vectors[rows], drawn.owners[rows]))
    members = [points.classes == number for number in compared]
    if not all(map(np.any, members)):
        raise SettingError("A set needs at least one point. Reset brings them back.")
    changed = {n: points.points[own] for n, own in zip(compared, members, strict=True)}
    matching = _match(drawn, n_atoms, layer, seed=seed).applied_to(drawn.with_sets(changed))
    pairs = matching.pairs(*compared, 1.0)
    chosen = lesson.number("pick", 1, len(pairs.kernels), 1) - 1

    with stage.picture:
        ids = points.ids[members[0]].tolist(), points.ids[members[1]].tolist()
        scene = plane_scene(matching, compared, 1.0, chosen, ids)
        point_editor(lesson, [scene], "local-vector-pairs", height=440)
    with stage.words:
        st.markdown(
            "Sets of different sizes cannot be compared point by point. So each diamond takes its "
            "nearest point of A and of B, and the sets are alike as far as those pairs are close. "
            "Click a diamond."
        )
        st.latex(_KERNEL)
        _show_kernels(matching, pairs, list(PALETTE), chosen)
        _show_sum(pairs, chosen)
    with row:
        _download(matching)


def _edges(lesson: Lesson) -> None:
    stage = above("Centres pick the middle, archetypes the rim")
    with stage.controls:
        with st.container(horizontal=True):
            shape = lesson.select("Classes", "set", SHAPES, label_visibility="collapsed")
            with _more():
                deep = lesson.buttons("Deep layer", "layer", {n: str(n) for n in (2, 3, 6)}, 3)
                seed = lesson.seed()
        n_atoms = lesson.slider("Virtual vectors a class", "atoms", 1, 12, 4)
    stage.words.markdown(
        "The strong dots are all that the kernel ever sees of twenty sets. Cluster centres choose "
        "typical points. Archetypes choose the rim, and so the points that face the other class, "
        "which an SVM needs for its boundary. These are the DAA-IMK paper's Figs. 1 and 2. "
        "*Outward* is the share of a class that lies nearer to its mean than a chosen point."
    )
    titles = {CENTRES: "Cluster centres", 1: "Archetypes", deep: f"Layer {deep}"}
    sets = _plane_sets(shape, 40, seed)
    matchings = {title: _match(sets, n_atoms, layer, seed=seed) for layer, title in titles.items()}
    scenes = [
        choices_scene(matching, f"{title} · {matching.outwardness():.0%} outward")
        for title, matching in matchings.items()
    ]
    with stage.picture:
        point_editor(lesson, scenes, "choices", height=270)
    with stage.controls, presets():
        lesson.preset("Atoms to spare", atoms=12)
        download_atoms({title: matching.virtual for title, matching in matchings.items()})


def _recordings(lesson: Lesson, sounds: Sounds) -> None:
    if not (found := sounds.mapped()):
        return
    sample, sound_map = found
    names = {n: f"{n + 1}. {example_title(sample, n)}" for n in range(len(sample.examples))}
    # As in the paper, it opens on two classes: A is of the last, and B of an earlier one.
    other = int(np.searchsorted(sample.frames.targets, min(1, len(sample.frames.classes) - 2)))
    picture, heard = st.columns(2, gap="medium")
    picture.markdown("### The same holds for two recordings", anchors=False)
    with picture, st.container(horizontal=True, vertical_alignment="bottom"):
        n_atoms, layer = _virtual(lesson, 3)
        zoomed = lesson.toggle("Zoom", "zoom", True)
    panels = [heard.container(gap="xxsmall", key=f"recording-{name}") for name in "ab"]
    choose = partial(lesson.select, clears=("pick",), label_visibility="collapsed")
    with panels[0]:
        first = choose(
            "Recording A", "a", {n: f"A: {name}" for n, name in names.items()}, max(names)
        )
    with panels[1]:
        second = choose("Recording B", "b", {n: f"B: {name}" for n, name in names.items()}, other)
    matching, colours = _match(sample.frames, n_atoms, layer), class_colours_of(sample)
    pairs = matching.pairs(first, second, 1.0)
    own = matching.virtual_classes == sample.frames.targets[first]
    # The closest pair is often two silences, which teach little.
    usual = int(np.where(own, pairs.kernels, np.inf).argmin())
    chosen = lesson.number("pick", 1, len(own), usual + 1) - 1

    with picture:
        scene = mapped_scene(matching, sound_map, (first, second), 1.0, chosen, colours, zoomed)
        point_editor(lesson, [scene], "pairs-on-the-map", height=320)
    pair_colours = [colours[target] for target in matching.virtual_classes]
    for panel, name, frames in zip(panels, "AB", pairs[:2], strict=True):
        with panel:
            _show_side(sample, name, frames.tolist(), pair_colours, chosen)
    with heard:
        _show_sum(pairs, chosen)
    _show_kernels(matching, pairs, colours, chosen)
    st.markdown(
        "Every class's atoms take part, each choosing one moment of A and one of B. Ticks on the "
        "spectrograms mark all the choices, in the colour of the atom's class. Click a diamond or "
        "a bar to hear its pair; then make B a recording of A's class and watch K. "
        "An atom chooses even where nothing resembles it, and then often takes a quiet moment. "
        "Base kernels are measured between the features: lengths on the map are only a guide."
    )
    _download(matching)
    st.caption(sounds.statement(sample))


def _show_side(
    sample: SoundSample, name: str, frames: list[int], colours: list[str], chosen: int
) -> None:
    show_figure(marked_spectrogram(sample, frames, colours, chosen), f"recording-{name}-pairs")
    play_frame(sample, frames[chosen])


@remembered
def _contrasts(matching: Matching) -> list[Contrast]:
    return [contrast(matching.gram(width), matching.sets.targets) for width in _WIDTHS]


def _gram(lesson: Lesson, sounds: Sounds | None) -> None:
    stage = beside("At the right width, classes are blocks")
    with stage.controls:
        width = _width(lesson)
        with st.container(horizontal=True):
            sources = {**SHAPES, _RECORDINGS: "The current dataset"}
            source = lesson.select("Sets", "set", sources, label_visibility="collapsed")
            with _more():
                n_atoms, layer = _virtual(lesson, 4)
                stretched = lesson.toggle("Stretch the shades", "stretch")
    sets: LabelledSets
    if sounds is None:
        sets, colours, statement = _plane_sets(source), list(PALETTE), ""
    else:
        with stage.picture:
            if not (sample := sounds.frames()):
                return
        sets, colours = sample.frames, class_colours_of(sample)
        statement = (
            f"{sounds.statement(sample)} On real recordings the blocks are faint. A stripe is one "
            "recording that is unlike all others, often because of its background."
        )
    matching = _match(sets, n_atoms, layer)
    contrasts = _contrasts(matching)
    with stage.picture:
        show_figure(gram_figure(matching.gram(width), sets, colours, stretched), "gram-matrix")
    with stage.words:
        same, other = contrasts[_WIDTHS.index(width)]
        within = "" if np.isnan(same) else f"**{same:.2f}** within a class and "
        st.markdown(
            "The *Gram matrix* holds K for every two sets, and is all that the SVM sees. Here K "
            f"averages {within}**{other:.2f}** between classes. Too wide a base kernel finds "
            "everything alike; too narrow a one finds each set like itself alone."
        )
        show_figure(contrast_figure(_WIDTHS, contrasts, width), "kernel-by-width")
    with stage.controls, presets():
        lesson.preset("On recordings", set=_RECORDINGS, stretch=1, atoms=8)
        _download(matching)
    if statement:
        st.caption(statement)


def show_part(lesson: Lesson) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        part, sounds = lesson.claims(_PARTS), None
        if part == "recordings" or (part == "gram" and lesson.text("set") == _RECORDINGS):
            sounds = Sounds(lesson)
            st.space("stretch")
            sounds.choose_classes()
    if part == "gram":
        _gram(lesson, sounds)
    elif sounds:
        _recordings(lesson, sounds)
    else:
        (_pairs if part == "pairs" else _edges)(lesson)
