"""A dataset's examples: a table in which labels are edited, beside the chosen one's sound."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from archesong.datasets import Dataset, Example
from archesong.errors import BadFileError
from archesong.plots.spectrogram import Box
from archesong.plots.theme import NEUTRAL, class_colours
from archesong.workspace import Entry
from archesong.workspace.datasets import open_dataset, replace_examples, store_dataset
from archesong.workspace.shelf import MAX_NAME_LENGTH
from archesong.workspace.uploads import shown_name
from pages.widgets.classes import show_classes, show_skipped
from pages.widgets.frame import guarded
from pages.widgets.session import current_workspace, use
from pages.widgets.sound import show_sound
from pages.widgets.text import counted, plain

_ALL, _UNLABELLED = "All examples", "Without a label"
_CONTEXT_SECONDS = 0.5
_LONGEST_PREVIEW_SECONDS = 60


def show_examples(entry: Entry) -> None:
    dataset = open_dataset(entry)
    counts = Counter(example.label for example in dataset.examples if example.label)
    unlabelled = len(dataset.examples) - counts.total()
    with st.container(gap="xsmall"):
        st.subheader(plain(entry.name), anchor=False)
        st.markdown(
            f"{counted(counts.total(), 'example')} in {counted(len(counts), 'class', 'classes')}"
            + (f", and {unlabelled:,} without a label" if unlabelled else "")
        )
        show_classes(counts)
    show_skipped((item.file, item.cause) for item in dataset.skipped)

    table, sound = st.columns(2, gap="medium")
    with table:
        rows = _filtered(dataset, bool(unlabelled))
        chosen = _table(entry, rows)
        # Below the table, whose toolbar would cover a button above it.
        with st.container(horizontal=True, vertical_alignment="center"):
            if entry.read_only:
                st.button("Copy to edit", icon=":material/edit:", on_click=_copy, args=(entry,))
            else:
                _relabel_all(entry, rows)
                st.caption(
                    "Or double-click a label; it is saved at once. An empty one is left out."
                )
    if chosen:
        with sound, guarded():
            show_example(chosen, class_colours(dataset.classes).get(chosen.label or "", NEUTRAL))


def _filtered(dataset: Dataset, has_unlabelled: bool) -> list[Example]:
    labels: dict[str, str | None] = {_UNLABELLED: None} if has_unlabelled else {}
    labels |= {f"Class: {name}": name for name in dataset.classes}
    shown = st.selectbox("Show", [_ALL, *labels], label_visibility="collapsed", key="shown-class")
    rows = [e for e in dataset.examples if shown == _ALL or e.label == labels[shown]]
    # Or a season's recordings would bury the calls that are marked in them.
    return sorted(rows, key=lambda example: not example.marked)


def _table(entry: Entry, rows: Sequence[Example]) -> Example | None:
    """Draw the table, and return the example whose play button was pressed last."""
    # Edits are kept by row number, so other rows need another widget.
    key = f"examples-{entry.key}-{hash(tuple((e.file, e.start, e.end) for e in rows))}"
    chosen = st.session_state.get(f"{key}-chosen", 0)
    columns = {
        "Play": [
            f":material/{'volume_up' if row == chosen else 'play_arrow'}:"
            for row in range(len(rows))
        ],
        "Recording": [example.file.name for example in rows],
        "Label": [example.label or "" for example in rows],
        "Start (s)": [example.start for example in rows],
        "Group": [example.group if example.has_own_group else "" for example in rows],
    }
    if not any(example.marked for example in rows):
        del columns["Start (s)"]

    def choose() -> None:
        st.session_state[f"{key}-chosen"] = st.session_state[f"{key}-play"].row
        st.session_state["autoplay-example"] = True

    st.data_editor(
        pd.DataFrame(columns),
        key=key,
        height=min(320, 38 + 33 * len(rows)),
        hide_index=True,
        placeholder="",
        disabled=[name for name in columns if entry.read_only or name not in ("Label", "Group")][
            1:
        ],
        column_config={
            "Play": st.column_config.ButtonColumn(
                "", width=40, type="tertiary", key=f"{key}-play", on_click=choose
            ),
            "Start (s)": st.column_config.NumberColumn(format="%.2f"),
            "Label": st.column_config.TextColumn(max_chars=200),
            "Group": st.column_config.TextColumn(
                help="Optional: a site or a recordist. Checks never train and test on one group.",
                max_chars=200,
            ),
        },
        on_change=_save_edits,
        args=(entry, rows, key),
        alt="The examples",
    )
    return rows[chosen] if rows else None


@guarded()
def _save_edits(entry: Entry, rows: Sequence[Example], key: str) -> None:
    # The widget reports all its edits every time. Saving old ones again would undo later changes.
    saved = st.session_state.setdefault(f"{key}-saved", {})
    edited = {
        (row, column.lower()): text or ""
        for row, cells in st.session_state[key]["edited_rows"].items()
        for column, text in cells.items()
    }
    edits: dict[Example, Example] = {}
    for (row, field), text in edited.items() - saved.items():
        edits[rows[row]] = replace(edits.get(rows[row], rows[row]), **{field: text.strip()})
    replace_examples(current_workspace(), entry, edits)
    st.session_state[f"{key}-saved"] = edited


def _relabel_all(entry: Entry, rows: Sequence[Example]) -> None:
    @guarded()
    def relabel() -> None:
        label = st.session_state["new-label"]
        replace_examples(current_workspace(), entry, {e: replace(e, label=label) for e in rows})

    # Under "All examples" one slip would wipe out every label.
    mixed = len({example.label for example in rows}) > 1
    advice = "Choose one class above the table, to rename it or merge it with another."
    with (
        st.popover(
            "Relabel", icon=":material/label:", disabled=mixed, help=advice if mixed else None
        ),
        st.form("relabel", border=False, clear_on_submit=True),
    ):
        st.text_input(
            f"New label for {counted(len(rows), 'example')}", key="new-label", required=True
        )
        st.form_submit_button("Save label", type="primary", on_click=relabel)


@guarded()
def _copy(entry: Entry) -> None:
    name = f"Copy of {entry.name}"[:MAX_NAME_LENGTH]
    use(store_dataset(current_workspace(), open_dataset(entry), name))


def show_example(example: Example, colour: str, *, key: str = "example", height: int = 280) -> None:
    """Its label and file, its spectrogram and its player."""
    start = example.start or 0.0
    end = min(example.span()[1], start + _LONGEST_PREVIEW_SECONDS)
    try:
        clip = replace(example, end=end).read(_CONTEXT_SECONDS)
    except BadFileError as error:
        raise BadFileError(shown_name(example.file), error.cause) from error
    box = Box(clip.start, clip.end, example.band, example.label or "", colour)
    cut = clip.end == start + _LONGEST_PREVIEW_SECONDS
    st.markdown(
        f"**{plain(example.label or 'No label')}** :gray[· {plain(shown_name(example.file))}"
        + (" · first minute]" if cut else "]")
    )
    autoplay = st.session_state.pop("autoplay-example", False)
    show_sound(clip, [box] if example.marked else (), key=key, height=height, autoplay=autoplay)
