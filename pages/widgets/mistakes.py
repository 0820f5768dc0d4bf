"""The clips behind a confusion matrix and behind doubtful labels, to hear and to relabel."""

from collections.abc import Sequence

import streamlit as st

from archesong.datasets import Example
from archesong.evaluation import Judged, Outcome, tables, words
from archesong.plots.evaluation import confusion_figure
from archesong.plots.scores import percent
from archesong.plots.theme import class_colours
from archesong.workspace import Entry
from archesong.workspace.evaluations import as_it_is_now, relabel
from pages.widgets.example_table import show_example
from pages.widgets.frame import guarded
from pages.widgets.session import current_workspace
from pages.widgets.sound import show_figure
from pages.widgets.tables import show_table
from pages.widgets.text import counted, plain

_MOST_CLASSES_BESIDE_A_CLIP = 24
_SUSPECTS_LISTED = 8


def show_confusion(outcome: Outcome, dataset: Entry | None, key: str) -> None:
    names, counts = outcome.plan.classes, outcome.confusion
    cells = {(label, answer): count for label, answer, count in outcome.confusions()}
    cells |= {(name, name): int(counts[i, i]) for i, name in enumerate(names) if counts[i, i]}

    def open_cell() -> None:
        for point in st.session_state[f"matrix-{key}"].selection.points[:1]:
            st.session_state[f"cell-{key}"] = names[round(point["y"])], names[round(point["x"])]

    def describe(cell: tuple[str, str]) -> str:
        what = "rightly named" if cell[0] == cell[1] else f"taken for {cell[1]}"
        return f"{cell[0]} {what} ({cells[cell]:,})"

    if len(names) > _MOST_CLASSES_BESIDE_A_CLIP:
        matrix, clips = st.container(), st.container()
    else:
        matrix, clips = st.columns([1.1, 1], gap="medium")
    with clips:
        cell = st.selectbox(
            "Click a cell, or choose one here", cells, format_func=describe, key=f"cell-{key}"
        )
        found = outcome.cell(*cell)
        _show_clip(found[_stepper(found, f"{key}-{cell}")], outcome, dataset, f"cell-{key}")
    with matrix:
        show_figure(
            confusion_figure(outcome, cell),
            key=f"matrix-{key}",
            toolbar=False,
            on_select=open_cell,
            selection_mode="points",
            alt="Confusion matrix: a row a label, a column an answer",
        )
        if counts.sum() > len(outcome.plan.tested):
            st.caption("A clip counts once for each fold that tested it.")


def show_suspects(outcome: Outcome, dataset: Entry | None, key: str) -> None:
    if not (suspects := outcome.suspects):
        st.markdown("No label looks wrong, in the classes that are recognised more often than not.")
        return
    listing, clips = st.columns([1.1, 1], gap="medium")
    with clips:
        place = _stepper(suspects, f"suspects-{key}")
        _show_clip(suspects[place], outcome, dataset, f"suspect-{key}")
    with listing:
        st.markdown(words.SUSPECTS)
        first = place - place % _SUSPECTS_LISTED
        rows = tables.clips_table(outcome.plan, suspects[first : first + _SUSPECTS_LISTED])
        numbered = [{"Clip": str(n)} | row for n, row in enumerate(rows, first + 1)]
        show_table(numbered, "Clips that are probably mislabelled")


def changed_labels(outcome: Outcome, dataset: Entry | None) -> str:
    """A sentence, if labels have changed since the evaluation."""
    now = as_it_is_now(dataset, outcome.plan.dataset.examples) if dataset else {}
    changed = sum(old.label != new.label for old, new in now.items())
    return f"{counted(changed, 'label')} changed since these figures were made." if changed else ""


def _stepper(clips: Sequence[Judged], key: str) -> int:
    if len(clips) == 1:
        return 0
    return st.pagination(len(clips), max_visible_pages=7, key=f"clip-{key}") - 1


@guarded()
def _show_clip(clip: Judged, outcome: Outcome, dataset: Entry | None, key: str) -> None:
    example = clip.example
    colour = class_colours(outcome.plan.classes)[str(example.label)]
    show_example(example, colour, key=f"sound-{key}", height=230)
    said = f"Taken for **{plain(clip.answer)}** with {plain(percent(clip.confidence))} confidence"
    own = f"; its label got {plain(percent(clip.label_confidence))}."
    st.markdown(said + ("." if clip.answer == example.label else own))
    now = as_it_is_now(dataset, (example,)).get(example) if dataset else None
    if dataset is None or now is None:
        st.caption("This clip is not in the dataset, so it cannot be relabelled here.")
    elif dataset.read_only:
        st.caption("This dataset is read-only. To relabel, copy it on the Examples page.")
    else:
        _relabelling(clip, now, dataset, outcome.plan.classes, key)


def _relabelling(
    clip: Judged, now: Example, dataset: Entry, classes: Sequence[str], key: str
) -> None:
    @guarded()
    def save(label: str | None) -> None:
        relabel(current_workspace(), dataset, now, label)

    with st.container(horizontal=True, vertical_alignment="center"):
        if now.label != clip.example.label:
            done = f"Relabelled as **{plain(now.label)}**" if now.label else "Left out"
            st.markdown(f":green[:material/check:] {done}", width="content")
            st.button("Undo", key=f"undo-{key}", on_click=save, args=(clip.example.label,))
            return
        if clip.answer != now.label:
            title = f"Relabel as {plain(clip.answer)}"
            st.button(title, key=f"accept-{key}", on_click=save, args=(clip.answer,))
        other = f"other-{key}-{hash(now)}"
        st.selectbox(
            "Another label",
            [name for name in classes if name != now.label],
            index=None,
            placeholder="Another label",
            accept_new_options=True,
            label_visibility="collapsed",
            key=other,
            on_change=lambda: save(st.session_state[other] or now.label),
        )
        st.button("Leave out", key=f"leave-{key}", on_click=save, args=(None,))
