"""The layout and the controls that the lessons on points in the plane share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from archesong.arrays import Floats
from archesong.lessons.archetype_fits import MAX_ATOMS
from archesong.lessons.point_sets import MAX_POINTS, SET_TITLES, PointSet, point_set
from archesong.lessons.tables import Samples
from archesong.plots.scene import Scene, View, view_of
from pages.widgets.lesson import Lesson, download_atoms
from pages.widgets.point_editor import edited, point_editor

START_TITLES = {"k-means++": "k-means++", "furthest-sum": "Furthest sum", "random": "Random"}
OWN_POINTS = "own-points"
"""In the session's state: two columns of the reader's table, as `Samples`."""


class Stage(NamedTuple):
    """The places of a part. With all three filled it fits a screen of 1280 by 720."""

    picture: DeltaGenerator
    words: DeltaGenerator
    controls: DeltaGenerator


class Setup(NamedTuple):
    lesson: Lesson
    cloud: PointSet
    view: View
    """That of the unedited points, so that the picture holds still under a drag."""
    seed: int
    more: DeltaGenerator
    """The folded controls, to which a part adds its own."""
    table: Samples | None

    def draw(self, scenes: Sequence[Scene], name: str, height: int = 290, **more: Any) -> None:
        framed = [replace(scene, view=self.view) for scene in scenes]
        point_editor(self.lesson, framed, name, height=height, **more)

    def offer(self, dictionaries: Mapping[str, Floats]) -> None:
        """Offer the atoms as a download; those of a table in its own units."""
        if self.table is None:
            download_atoms(dictionaries)
        else:
            restored = {name: self.table.restored(atoms) for name, atoms in dictionaries.items()}
            download_atoms(restored, self.table.columns)


def beside(claim: str) -> Stage:
    """One large picture, with the words and the controls to its right."""
    picture, side = st.columns([3, 2], gap="medium")
    return Stage(picture, _words(side, claim), side.container(gap="xsmall"))


def above(claim: str) -> Stage:
    """A row of pictures, with the words and the controls over it."""
    words, controls = st.columns([3, 2], gap="medium")
    return Stage(st.container(), _words(words, claim), controls.container(gap="xsmall"))


def _words(place: DeltaGenerator, claim: str) -> DeltaGenerator:
    words = place.container(gap="xsmall")
    words.markdown(f"### {claim}", anchors=False)
    return words


def choose_points(lesson: Lesson, name: str, n_points: int = 300, seed: int = 0) -> Setup:
    """The choice of a set, with its size and seed folded away. The arguments are the defaults."""
    own: Samples | None = st.session_state.get(OWN_POINTS)
    titles = SET_TITLES | ({"table": "Your table"} if own else {})
    with st.container(horizontal=True, vertical_alignment="center"):
        clears = ("edits", "pick")
        name = lesson.select(
            "Set of points", "set", titles, name, clears=clears, label_visibility="collapsed"
        )
        more = st.popover("More", icon=":material/tune:")
    table = own if name == "table" else None
    with more:
        n_points = lesson.stepper("Points", "points", 1, MAX_POINTS, n_points, disabled=bool(table))
        seed = lesson.seed(seed, help="Draws the points and the solver's start.")
    cloud = PointSet.of(table.scaled) if table else point_set(name, n_points, seed)
    view = view_of(np.vstack([cloud.points, [(-0.5, -0.5), (0.5, 0.5)]]), margin=0.1)
    return Setup(lesson, edited(lesson, cloud), view, seed, more, table)


def choose_atoms(lesson: Lesson, default: int, most: int = MAX_ATOMS, label: str = "Atoms") -> int:
    return lesson.slider(label, "atoms", 1, most, default, clears=("pick",))


def choose_start(lesson: Lesson, default: str = "k-means++") -> str:
    return lesson.select("Start", "start", START_TITLES, default)


def presets() -> DeltaGenerator:
    """A row for `Lesson.preset` buttons and downloads."""
    return st.container(horizontal=True, gap="small")
