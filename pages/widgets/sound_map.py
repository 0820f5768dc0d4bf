"""The parts of the page Map of sounds."""

from typing import NamedTuple

import numpy as np
import streamlit as st
from PIL.Image import Image

from archesong.errors import SettingError
from archesong.lessons.listening import blends, in_turn
from archesong.lessons.sound_map import (
    MappedAtoms,
    SoundMap,
    atoms_in_features,
    atoms_on_map,
    neighbours,
)
from archesong.lessons.sound_sample import SoundSample
from archesong.plots.patches import SHOWN_PATCHES, band_of, blend_picture, moment_figure
from archesong.plots.sound_map import class_scene, map_scene
from archesong.sound.clip import Band, Clip
from pages.widgets.lesson import Lesson, download_atoms, show_figure
from pages.widgets.lesson_sounds import (
    Sounds,
    class_colours_of,
    example_title,
    play_frame,
    remembered,
)
from pages.widgets.point_editor import point_editor
from pages.widgets.sound import play
from pages.widgets.text import counted, plain

_PARTS = {
    "listen": "Alike sounds lie together",
    "edges": "The map's edge is not the sound's",
    "gallery": "An atom is a blend of moments",
}

_DEPTH = 5
_FITS = {"features": "In feature space", "map": "On the map"}
_ALL = -1


class _Card(NamedTuple):
    picture: Image
    sound: Clip
    weights: list[float]


def show_part(lesson: Lesson) -> None:
    with st.container(horizontal=True):
        part, sounds = lesson.claims(_PARTS), Sounds(lesson)
        sounds.choose_classes()
    body = st.container()
    with st.expander("The map's own settings"):
        left, right = st.columns(2)
        with left:
            tip = "About how many neighbours of each frame t-SNE tries to keep near it."
            options = {count: str(count) for count in (5, 15, 30, 60, 120)}
            perplexity = lesson.buttons("Perplexity", "perplexity", options, 30, help=tip)
        with right:
            seed = lesson.seed(clears=("pick",))
    with body:
        if found := sounds.mapped(perplexity, seed):
            sample, sound_map = found
            show = {"listen": _listen, "edges": _edges, "gallery": _gallery}[part]
            show(lesson, sample, sound_map, seed)
            st.caption(
                f"{sounds.statement(sample)} The map holds {len(sound_map.rows):,} of these "
                f"{len(sample.times):,} frames, as standardised MFCCs."
            )


@remembered
def _layers(sound_map: SoundMap, fit: str, n_atoms: int, seed: int) -> list[MappedAtoms]:
    return (atoms_on_map if fit == "map" else atoms_in_features)(sound_map, n_atoms, _DEPTH, seed)


def _controls(
    lesson: Lesson, sample: SoundSample, n_atoms: int, *, one_class: bool
) -> tuple[int, int, int]:
    """The class, the number of atoms and the layer, counted from 0."""
    classes = dict(enumerate(sample.frames.classes))
    classes = classes if one_class else {_ALL: "All classes", **classes}
    layers = {layer: str(layer) for layer in range(1, _DEPTH + 1)}
    return (
        lesson.select(
            "Class",
            "class",
            classes,
            max(classes) if one_class else _ALL,
            clears=("pick",),
            width=200,
        ),
        lesson.slider("Atoms a class", "atoms", 1, 16, n_atoms, clears=("pick",), width=150),
        lesson.buttons("Layer", "layer", layers, clears=("pick",)) - 1,
    )


def _download(sample: SoundSample, atoms: MappedAtoms) -> None:
    download_atoms(dict(zip(sample.frames.classes, atoms.mixes.dictionaries, strict=True)))


def _listen(lesson: Lesson, sample: SoundSample, sound_map: SoundMap, seed: int) -> None:
    with st.container(horizontal=True, gap="medium"):
        target, n_atoms, layer = _controls(lesson, sample, 4, one_class=False)
        fit = lesson.select("Atoms fitted", "fit", _FITS, clears=("pick",), width=170)
    atoms = _layers(sound_map, fit, n_atoms, seed)[layer]
    frame, atom = _picked(lesson, sound_map, atoms, target % len(sample.frames.classes))
    place = sound_map.locate(np.array([frame])) if atom is None else atoms.positions[atom]
    focus = None if target == _ALL else target
    scene = map_scene(sound_map, sample.dataset.classes, atoms, focus=focus, selected=place)

    picture, words = st.columns([3, 2], gap="medium")
    with picture:
        point_editor(lesson, [scene], "map-of-sounds", height=380)
    with words, st.container(gap="xsmall", key="picked"):
        _show_frame(sample, frame, autoplay=bool(lesson.text("pick")))
        if atom is None:
            st.caption("Click any dot or atom on the map to hear it.")
        else:
            weights = atoms.mixes.ingredients(atom)[1]
            st.caption(
                f"This atom mixes {counted(len(weights), 'frame')}. "
                f"You hear the heaviest, with {weights[0]:.0%} of the weight."
            )
    near = neighbours(sound_map)
    st.markdown(
        "Each dot is a moment of a call. t-SNE keeps alike moments together; the size of an "
        "island and the distance between two mean little. Here the nearest dot from *another* "
        f"example has the same class for **{near.same_class_elsewhere:.0%}** of the frames "
        f"(chance: about {1 / len(sample.frames.classes):.0%}). But for "
        f"**{near.same_example:.0%}** the very nearest dot is from the *same* example: its frames "
        "overlap in time, and share an individual, a place and a microphone. That is why a fair "
        "test keeps whole recordings out of training."
    )
    _download(sample, atoms)


def _picked(
    lesson: Lesson, sound_map: SoundMap, atoms: MappedAtoms, target: int
) -> tuple[int, int | None]:
    """The frame to hear, and the atom that was clicked, if one was."""
    limits = {"f": len(sound_map.frames.vectors), "a": len(atoms.positions)}

    def heaviest(atom: int) -> int:
        return int(sound_map.rows[atoms.mixes.ingredients(atom)[0][0]])

    def parse(text: str) -> tuple[int, int | None]:
        kind, digits = text[0], text[1:]
        if not (digits.isdecimal() and len(digits) < 9 and int(digits) < limits.get(kind, 0)):
            raise SettingError(
                f"it must be a frame from f0 to f{limits['f'] - 1} "
                f"or an atom from a0 to a{limits['a'] - 1}"
            )
        return (int(digits), None) if kind == "f" else (heaviest(int(digits)), int(digits))

    first_atom = int(np.searchsorted(atoms.mixes.classes, target))
    usual: tuple[int, int | None] = heaviest(first_atom), None
    return lesson.read("pick", parse, usual)


def _show_frame(sample: SoundSample, frame: int, *, autoplay: bool) -> None:
    number = sample.frames.owners[frame]
    clip, (start, end) = sample.recording(number), sample.interval(frame)
    st.markdown(f"**{plain(example_title(sample, number))}**")
    show_figure(
        moment_figure(clip, start, end, band_of([clip], sample.front_end.band_), 220), "frame"
    )
    st.caption(f"The marked moment, at {start:.2f} s, and then the whole example:")
    play_frame(sample, frame, autoplay=autoplay)
    play(clip)


def _edges(lesson: Lesson, sample: SoundSample, sound_map: SoundMap, seed: int) -> None:
    with st.container(horizontal=True, gap="medium"):
        target, n_atoms, layer = _controls(lesson, sample, 8, one_class=True)
    titles = {"map": "Fitted on the map, as in the paper", "features": "Fitted in feature space"}
    fits = {fit: _layers(sound_map, fit, n_atoms, seed)[layer] for fit in titles}
    scenes = [
        class_scene(sound_map, sample.dataset.classes, atoms, target, titles[fit])
        for fit, atoms in fits.items()
    ]
    point_editor(lesson, scenes, "two-fits", height=300)
    for column, atoms in zip(st.columns(2), fits.values(), strict=True):
        depths = atoms.depths(sound_map, target)
        column.markdown(
            f"**{np.sum(depths < 0.02)} of {len(depths)}** lie on the hull of the picture. "
            f"Their mixes explain **{atoms.explained(sound_map, target):.0%}** of the class's "
            "variance as sound."
        )
    st.markdown(
        "On the left, archetypal analysis sees two coordinates a frame, so its first layer "
        "outlines the picture, as in Fig. 4 of the DAA-IMK paper. On the right it sees all "
        f"{sound_map.vectors.shape[1]} features, as a classifier does, and each atom is then drawn "
        "among the three frames most like it. The two differ because t-SNE keeps neighbours, and "
        "not straight lines or extremes. The map $f$ of a mix is not the mix of the maps:"
    )
    st.latex(r"f\Big(\sum_i b_i\,x_i\Big) \;\ne\; \sum_i b_i\,f(x_i)")
    name = sample.frames.classes[target]
    download_atoms(
        {f"{name}, {_FITS[fit].lower()}": a.mixes.dictionaries[target] for fit, a in fits.items()}
    )


@remembered
def _cards(
    sample: SoundSample, sound_map: SoundMap, atoms: MappedAtoms, target: int
) -> tuple[list[_Card], Band]:
    own = np.flatnonzero(atoms.mixes.classes == target).tolist()
    mixes = [(sound_map.rows[rows].tolist(), w) for rows, w in map(atoms.mixes.ingredients, own)]
    heard = {sample.frames.owners[rows[0]] for rows, _ in mixes}
    band = band_of(map(sample.recording, heard), sample.front_end.band_)
    cards = [
        _Card(
            blend_picture(blend, band, class_colours_of(sample)[target]),
            in_turn(blend.clips[:SHOWN_PATCHES]),
            blend.weights.tolist(),
        )
        for blend in blends(sample, mixes)
    ]
    return cards, band


def _gallery(lesson: Lesson, sample: SoundSample, sound_map: SoundMap, seed: int) -> None:
    with st.container(horizontal=True, gap="medium"):
        target, n_atoms, layer = _controls(lesson, sample, 8, one_class=True)
    atoms = _layers(sound_map, "features", n_atoms, seed)[layer]
    cards, band = _cards(sample, sound_map, atoms, target)
    for number, card in enumerate(cards):
        if number % 4 == 0:
            columns = st.columns(4)
        with columns[number % 4], st.container(gap="xxsmall"):
            heaviest = ", ".join(f"{weight:.0%}" for weight in card.weights[:SHOWN_PATCHES])
            more = len(card.weights) - SHOWN_PATCHES
            st.markdown(f"**{number + 1}** :gray[{heaviest}{f' +{more} more' * (more > 0)}]")
            st.image(card.picture, width="stretch", output_format="PNG", alt=f"Atom {number + 1}")
            play(card.sound)
    low, high = (frequency / 1000 for frequency in band)
    st.markdown(
        "An atom is never invented: it is a convex mix of real frames, and so it can be heard. "
        f"Each card shows an atom's heaviest frames ({low:.1f} to {high:.1f} kHz) and plays them "
        "in turn. The framed picture averages all of its frames by their weights $b_i$. An atom "
        "tends to gather one *moment* of a call, such as an onset or a sweep, or one background."
    )
    st.latex(r"d = \sum_i b_i\,x_i \qquad b_i \ge 0, \quad \sum_i b_i = 1")
    _download(sample, atoms)
