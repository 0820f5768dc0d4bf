"""The current dataset on the teaching pages: its sample, its map, and hearing its frames."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import accumulate, pairwise
from typing import TypeVar

import plotly.graph_objects as go
import streamlit as st

from archesong.datasets import Dataset
from archesong.lessons.listening import faded
from archesong.lessons.sound_map import SoundMap, map_frames
from archesong.lessons.sound_sample import (
    MOST_CLASSES,
    MOST_FRAMES_AN_EXAMPLE,
    SoundSample,
    class_groups,
    mfcc_sample,
)
from archesong.plots.sound_map import colours_of
from archesong.plots.theme import shortened
from archesong.progress import Progress
from archesong.workspace import SAMPLE_DATASET
from archesong.workspace.datasets import open_dataset
from archesong.workspace.uploads import shown_name
from pages.widgets.jobs import in_background
from pages.widgets.lesson import Lesson, show_figure
from pages.widgets.session import current_dataset, current_workspace
from pages.widgets.sound import play
from pages.widgets.text import plain
from pages.widgets.url_settings import write

Result = TypeVar("Result")

# Settings that name a part of one dataset, and mean nothing in another.
_OF_ONE_DATASET = ("data", "classes", "class", "pick", "a", "b", "call", "frame")

remembered = lru_cache(maxsize=8)
"""For quick work on samples and maps, which are known by their identity and never change."""


class Sounds:
    """The dataset of the sidebar. A link with `data=sample` first chooses the sample calls."""

    def __init__(self, lesson: Lesson) -> None:
        self._entry = current_dataset()
        before = st.session_state.get("lesson-dataset")
        pinned = lesson.option("data", {"current": "", "sample": ""}) == "sample"
        if pinned and before is None and self._entry != SAMPLE_DATASET:
            st.session_state["current-datasets"] = SAMPLE_DATASET.key
            st.rerun()
        st.session_state["lesson-dataset"] = self._entry.key
        if before not in (None, self._entry.key) and any(map(lesson.text, _OF_ONE_DATASET)):
            write(dict.fromkeys(_OF_ONE_DATASET))
            st.rerun()
        self.dataset: Dataset = open_dataset(self._entry)
        self.name = plain(self._entry.name)
        self._lesson = lesson
        self._classes: tuple[str, ...] = ()

    def choose_classes(self) -> None:
        """Many classes make confetti of a map, so `frames` then takes a few at a time."""
        if len(groups := class_groups(self.dataset)) == 1:
            return
        ends = list(accumulate(map(len, groups), initial=0))
        titles = {
            number: f"Classes {first + 1} to {last} of {ends[-1]}"
            for number, (first, last) in enumerate(pairwise(ends), 1)
        }
        many = len(self.dataset.classes) > MOST_CLASSES
        titles[0] = f"The {MOST_CLASSES} largest classes" if many else "All classes together"
        number = self._lesson.select(
            "Classes shown",
            "classes",
            titles,
            clears=("class", "pick", "a", "b"),
            label_visibility="collapsed",
            width=210,
        )
        self._classes = groups[number - 1] if number else ()

    def compute(
        self, title: str, work: Callable[[Progress], Result], *settings: object, seed: int = 0
    ) -> Result | None:
        """`work` in the background, once for each dataset and settings. None until it ends."""
        name = f"{title} {self._entry.key} {self.dataset.id} {self._classes} {settings} {seed}"
        # Seeds are endless, so one visitor could fill the whole room's queue with them.
        shared = self._entry.read_only and seed == 0
        workspace = current_workspace()
        # Work for settings that the reader has left would hold up the work that they want.
        earlier = st.session_state.setdefault("lesson-jobs", {})
        if earlier.get(title, name) != name and not (shared and workspace.is_visitor):
            left = workspace.jobs.get(earlier[title])
            if left and left.running:
                left.cancel()
                left.wait(2)
                workspace.jobs.forget(left.name)
        earlier[title] = name
        return in_background(name, work, title, shared=shared)

    def frames(self) -> SoundSample | None:
        work = partial(mfcc_sample, self.dataset, self._classes)
        return self.compute("Describing the recordings", work)

    def mapped(self, perplexity: int = 30, seed: int = 0) -> tuple[SoundSample, SoundMap] | None:
        if not (sample := self.frames()):
            return None
        return self.compute(
            "Drawing the map",
            lambda progress: (sample, map_frames(sample.frames, perplexity, seed, progress)),
            perplexity,
            seed=seed,
        )

    def statement(self, sample: SoundSample) -> str:
        """What is shown, for a caption."""
        return (
            f"{self.name}: {sample.statement}; "
            f"at most {MOST_FRAMES_AN_EXAMPLE} frames of each, {1000 * sample.span:.0f} ms long."
        )


def class_colours_of(sample: SoundSample) -> list[str]:
    return colours_of(sample.frames.classes, sample.dataset.classes)


def example_title(sample: SoundSample, number: int) -> str:
    """Its class, its file and, for a marked call, its time."""
    example = sample.examples[number]
    name = shown_name(example.file).rpartition("/")[2]
    time = f" at {example.start:.1f} s" if example.marked else ""
    return f"{shortened(example.label or '', 28)} · {shortened(name, 30)}{time}"


def show_clickable(figure: go.Figure, name: str, setting: str) -> None:
    """A figure in which a click on a point sets `setting` to the point's number, from 1."""

    def store() -> None:
        for point in st.session_state[name].selection.points[-1:]:
            write({setting: point["point_index"] + 1})

    show_figure(figure, name, on_select=store, selection_mode="points")


def play_frame(sample: SoundSample, frame: int, *, autoplay: bool = False) -> None:
    """A frame alone is too short to recognise, so a little of each side is played with it."""
    play(faded(sample.moment(frame).read(sample.span)), autoplay=autoplay)
