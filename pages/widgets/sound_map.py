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
from archesong.plots.patches import SHOWN_PATCHES, band_of, blend_picture, moment_figure, sheet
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
from pages.widgets.plane_controls import above, beside, presets
from pages.widgets.point_editor import point_editor
from pages.widgets.sound import play
from pages.widgets.text import counted, plain

_PARTS = {"listen": "Listen", "edges": "Two ways to fit atoms", "gallery": "Atom gallery"}
_DEPTH = 5
_FITS = {"features": "Fitted on features", "map": "Fitted on the map"}
_ALL = -1
_AT_THE_HULL = 0.02


class _Card(NamedTuple):
    picture: Image
    sound: Clip
    weights: list[float]


def show_part(lesson: Lesson) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        part, sounds = lesson.claims(_PARTS), Sounds(lesson)
        st.space("stretch")
        sounds.choose_classes()
        with st.popover("t-SNE", icon=":material/tune:"):
            tip = "About how many neighbours of each frame t-SNE tries to keep near it."
            options = {count: str(count) for count in (5, 15, 30, 60, 120)}
            perplexity = lesson.buttons("Perplexity", "perplexity", options, 30, help=tip)
            seed = lesson.seed(clears=("pick",))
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


def _choose_class(lesson: Lesson, sample: SoundSample, *, or_all: bool = False) -> int:
    classes = dict(enumerate(sample.frames.classes))
    options, usual = ({_ALL: "All classes", **classes}, _ALL) if or_all else (classes, max(classes))
    return lesson.select(
        "Class", "class", options, usual, clears=("pick",), label_visibility="collapsed"
    )


def _choose_atoms(lesson: Lesson, usual: int) -> tuple[int, int]:
    """The number of atoms a class, and the layer, counted from 0."""
    with st.container(horizontal=True):
        return (
            lesson.slider("Atoms a class", "atoms", 1, 16, usual, clears=("pick",)),
            lesson.slider("Layer", "layer", 1, _DEPTH, 1, clears=("pick",)) - 1,
        )


def _download(sample: SoundSample, atoms: MappedAtoms) -> None:
    download_atoms(dict(zip(sample.frames.classes, atoms.mixes.dictionaries, strict=True)))


def _listen(lesson: Lesson, sample: SoundSample, sound_map: SoundMap, seed: int) -> None:
    stage = beside("Alike moments lie together")
    with stage.controls:
        with st.container(horizontal=True, gap="xsmall"):
            target = _choose_class(lesson, sample, or_all=True)
            fit = lesson.select(
                "Atoms", "fit", _FITS, clears=("pick",), label_visibility="collapsed"
            )
        n_atoms, layer = _choose_atoms(lesson, 4)
    atoms = _layers(sound_map, fit, n_atoms, seed)[layer]
    frame, atom = _picked(lesson, sound_map, atoms, target % len(sample.frames.classes))
    place = sound_map.locate(np.array([frame])) if atom is None else atoms.positions[atom]
    focus = None if target == _ALL else target
    scene = map_scene(sound_map, sample.dataset.classes, atoms, focus=focus, selected=place)

    with stage.picture:
        point_editor(lesson, [scene], "map-of-sounds", height=420)
    with stage.words, st.container(gap="xsmall", key="picked"):
        if atom is None:
            st.markdown(
                "Each dot is a *frame*: a moment of a call. Click a dot or an atom to hear it."
            )
        else:
            weights = atoms.mixes.ingredients(atom)[1]
            st.markdown(
                f"This atom mixes {counted(len(weights), 'frame')}. "
                f"You hear the heaviest, which has {weights[0]:.0%} of the weight."
            )
        _show_frame(sample, frame, autoplay=bool(lesson.text("pick")))
    near = neighbours(sound_map)
    st.markdown(
        "t-SNE keeps alike frames together; the size of an "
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
        moment_figure(clip, start, end, band_of([clip], sample.front_end.band_), 150), "frame"
    )
    moment, whole = (column.container(gap=None) for column in st.columns(2, gap="xsmall"))
    with moment:
        st.caption(f"The moment at {start:.2f} s")
        play_frame(sample, frame, autoplay=autoplay)
    with whole:
        st.caption("The whole example")
        play(clip)


def _edges(lesson: Lesson, sample: SoundSample, sound_map: SoundMap, seed: int) -> None:
    stage = above("The edge of the map is not the edge of the sound")
    with stage.controls:
        target, (n_atoms, layer) = _choose_class(lesson, sample), _choose_atoms(lesson, 8)
    stage.words.markdown(
        "Left, atoms fitted on the map's two coordinates, as in the DAA-IMK paper's Fig. 4. Right, "
        f"atoms fitted on all {sound_map.vectors.shape[1]} features, as a classifier does, and "
        "drawn among the three frames most like them. They differ because t-SNE keeps neighbours, "
        r"not lines or extremes: $f(\sum b_i x_i) \ne \sum b_i f(x_i)$."
    )
    fits = {
        _FITS[fit]: _layers(sound_map, fit, n_atoms, seed)[layer] for fit in ("map", "features")
    }
    scenes = []
    for title, atoms in fits.items():
        depths, explained = atoms.depths(sound_map, target), atoms.explained(sound_map, target)
        facts = (
            f"{title}: {np.sum(depths < _AT_THE_HULL)} of {len(depths)} at its edge\n"
            f"They explain {max(explained, 0):.0%} of the sound's variance"
        )
        scenes.append(class_scene(sound_map, sample.dataset.classes, atoms, target, facts))
    with stage.picture:
        point_editor(lesson, scenes, "two-fits", height=310)
    download_atoms({title: atoms.mixes.dictionaries[target] for title, atoms in fits.items()})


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
    stage = above("An atom is a blend of real moments")
    with stage.controls:
        target, (n_atoms, layer) = _choose_class(lesson, sample), _choose_atoms(lesson, 8)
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
    stage.words.markdown(
        r"An atom is a convex mix of frames, $z = \sum b_i x_i$, so it can be heard. Each card "
        f"shows the heaviest frames ({low:.1f} to {high:.1f} kHz) with their weights $b_i$, and "
        "plays them in turn. The framed picture is the blend of them all. An atom tends to gather "
        "one moment of a call, such as an onset or a sweep, or one background."
    )
    with stage.controls, presets():
        st.download_button(
            "Save figure",
            lambda: sheet([card.picture for card in cards]),
            "atom-gallery.png",
            "image/png",
            icon=":material/download:",
            type="tertiary",
            on_click="ignore",
        )
        _download(sample, atoms)
