"""Marking calls in long recordings."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from archesong.datasets import Dataset, Example
from archesong.datasets.formats.annotation import band_of, check_times
from archesong.datasets.moves import shared_folder
from archesong.errors import BadFileError
from archesong.labels import is_background
from archesong.plots.theme import class_colours
from archesong.samples import SAMPLE_DATA
from archesong.sound.decoding import audio_info
from archesong.workspace import SAMPLE_DATASET, Entry, Workspace
from archesong.workspace.datasets import change_dataset
from archesong.workspace.marks import (
    Edit,
    declare_fully_marked,
    edit_marks,
    groups_of_recordings,
    marks_of,
    open_for_marking,
    open_recordings,
    raven_table,
    unlabelled,
    writable,
)
from archesong.workspace.uploads import shown_name
from pages.widgets.classes import show_classes
from pages.widgets.folders import choose_folder, start_at
from pages.widgets.frame import guarded
from pages.widgets.live import Channel, Message, channel
from pages.widgets.session import current_dataset, current_workspace, use
from pages.widgets.text import plain
from pages.widgets.viewer import View, in_view, show_viewer, view_at

_FIRST_VIEW_SECONDS = 15


def mark_calls(entry: Entry) -> None:
    dataset = open_for_marking(entry)
    with st.container(horizontal=True, vertical_alignment="center"):
        if entry == SAMPLE_DATASET:
            st.markdown(":gray[Practise on a synthetic recording]", width="content")
        recording = _choose_recording(dataset)
        _open_button(entry, dataset)
    marks = marks_of(dataset, recording.file)
    views = st.session_state.setdefault("marking-views", {})
    if recording.file not in views:
        views[recording.file] = _first_view(dataset, recording)
    view = views[recording.file]
    _forget_undos_out_of_sight(entry, recording.file)
    store = MarkStore(channel("marker"))
    _marker(store, dataset, recording, marks, view)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            show_classes(Counter(example.label for example in dataset.examples if example.label))
        _fully_marked(store, recording, view)
        st.download_button(
            "Raven table",
            partial(raven_table, marks, recording.file),
            f"{recording.file.stem}.Table.1.selections.txt",
            help="The boxes of this recording.",
            icon=":material/download:",
            on_click="ignore",
            disabled=not marks,
        )


@dataclass
class MarkStore:
    """Where a component's edits go: the current dataset or, if that is read-only, one copy."""

    channel: Channel
    workspace: Workspace = field(default_factory=current_workspace)
    entry: Entry = field(default_factory=current_dataset)

    def edit(self, edit: Edit) -> Callable[[], object]:
        """Store a change, and return how to undo it."""
        return self._undo(edit_marks(self.workspace, self._writable(), edit))

    def declare_fully_marked(self, stretch: Example) -> Callable[[], object]:
        return self._undo(declare_fully_marked(self.workspace, self._writable(), stretch))

    def _writable(self) -> Entry:
        if self.entry.read_only:
            # A run that began before the first edit has its own store, and must not copy again.
            copies = self.channel.copies
            if copies.get(self.entry) not in self.workspace.datasets.entries():
                copies[self.entry] = writable(self.workspace, self.entry)
            self.entry = self.channel.made = copies[self.entry]
        return self.entry

    def _undo(self, done: Edit) -> Callable[[], object]:
        return partial(edit_marks, self.workspace, self.entry, done.inverse)


def _choose_recording(dataset: Dataset) -> Example:
    groups = groups_of_recordings(dataset)
    paths = [file.as_posix() for file in groups]
    shared = len(shared_folder(paths))
    names = [shown_name(path) if "/upload-" in path else path[shared:] for path in paths]
    if (wanted := st.session_state.get("marking-file")) in paths:
        index = paths.index(wanted)
    elif (wanted := st.query_params.get("recording")) in names:
        index = names.index(wanted)
    else:
        index = paths.index(_where_to_begin(dataset).as_posix())
    st.query_params["recording"] = names[index]
    key = f"recording-{hash(tuple(paths))}"
    st.session_state[key], st.session_state["marking-file"] = index, paths[index]
    st.selectbox(
        "Recording",
        range(len(paths)),
        format_func=names.__getitem__,
        key=key,
        label_visibility="collapsed",
        on_change=lambda: st.session_state.update({"marking-file": paths[st.session_state[key]]}),
    )
    file = Path(paths[index])
    return Example(file, group=groups[file])


def _where_to_begin(dataset: Dataset) -> Path:
    """The recording in which the last box was drawn, or else the first that can be read."""
    marks = [example for example in dataset.examples if example.marked]
    for example in [*marks[::-1], *dataset.examples]:
        with suppress(BadFileError):
            audio_info(example.file)
            return example.file
    return dataset.examples[0].file


def _open_button(entry: Entry, dataset: Dataset) -> None:
    if current_workspace().is_visitor:
        st.caption("To mark your own recordings, upload them under All examples.")
    elif st.button(
        "Open my recordings",
        # A new button, or the closing dialog would give it the focus, and with that the space bar.
        key=f"open-{entry.key}",
        icon=":material/folder_open:",
        type="primary" if entry == SAMPLE_DATASET else "secondary",
    ):
        # Practice marks must not get among real ones.
        own = (e.marked and not e.file.is_relative_to(SAMPLE_DATA) for e in dataset.examples)
        _open_dialog(entry, not entry.read_only and any(own))


@st.dialog("Open my recordings", width="medium")
@guarded()
def _open_dialog(entry: Entry, has_marks: bool) -> None:
    st.markdown("They may last hours, and stay where they are.")
    path = choose_folder("marking")
    places = {True: f"With those in “{plain(entry.name)}”", False: "In a new dataset"}
    joining = has_marks and st.radio("Keep the marks", places, format_func=places.__getitem__)
    if st.button("Open for marking", type="primary", disabled=path is None) and path:
        if joining:
            _add_recordings(entry, unlabelled(path))
        else:
            use(open_recordings(current_workspace(), str(path)))
        if path.is_dir():
            start_at("scan", path)
        st.rerun()


def _add_recordings(entry: Entry, opened: Dataset) -> None:
    def extended(dataset: Dataset) -> Dataset:
        known = {example.file for example in dataset.examples}
        return dataset.extended([e for e in opened.examples if e.file not in known])

    change_dataset(current_workspace(), entry, extended)
    st.session_state["marking-file"] = _where_to_begin(opened).as_posix()


def _first_view(dataset: Dataset, recording: Example) -> View:
    calls = [e for e in dataset.examples if e.marked and not is_background(e.label or "")]
    last = next((call.span()[0] for call in reversed(calls) if call.file == recording.file), 0.0)
    highest = max((call.band[1] for call in calls if call.band), default=0)
    return view_at(recording, last, _FIRST_VIEW_SECONDS, 0.7, highest)


def _forget_undos_out_of_sight(entry: Entry, file: Path) -> None:
    old_entry, old_file = st.session_state.get("marking", (entry, file))
    # The first edit of a read-only dataset moves on to its copy, and can still be undone.
    if old_file != file or (old_entry != entry and not old_entry.read_only):
        channel("marker").undos.clear()
    st.session_state["marking"] = entry, file


def _marker(
    store: MarkStore, dataset: Dataset, recording: Example, marks: list[Example], view: View
) -> None:
    def as_mark(box: Message) -> Example:
        check_times(start := float(box["start"]), end := float(box["end"]))
        band = band_of(*map(float, box["band"])) if box["band"] else None
        return replace(recording, label=str(box["label"]), start=start, end=end, band=band)

    def edit(message: Message) -> None:
        boxes = (message.get(side) for side in ("before", "after"))
        store.channel.can_undo(store.edit(Edit(*([as_mark(box)] if box else [] for box in boxes))))

    calls = [e for e in dataset.examples if e.label and not is_background(e.label)]
    # A new box in a bullfrog's recording is a bullfrog, whatever was labelled last elsewhere.
    calls = [call for call in calls if call.file == recording.file] or calls
    data: dict[str, Any] = {
        "boxes": [
            {"start": mark.start, "end": mark.end, "band": mark.band, "label": mark.label or ""}
            for mark in marks
        ],
        "colours": class_colours(dataset.classes),
        "label": calls[-1].label if calls else "",
    }
    show_viewer("marker", recording, view, data, edit)


def _fully_marked(store: MarkStore, recording: Example, view: View) -> None:
    @guarded()
    def declare(stretch: Example) -> None:
        store.channel.can_undo(store.declare_fully_marked(stretch))
        st.session_state["fully-marked"] = False

    title, icon = "I marked every call", ":material/done_all:"
    with st.popover(title, icon=icon, key="fully-marked", on_change="rerun"):
        st.markdown(
            "Time without a box teaches the model nothing, because it may hold calls that you "
            "passed over. Say where it holds none, and up to 24 varied pieces of it become "
            "**background**."
        )
        with st.container(horizontal=True):
            st.button("In this view", on_click=declare, args=(in_view(recording, view),))
            st.button("In the whole recording", on_click=declare, args=(recording,))
