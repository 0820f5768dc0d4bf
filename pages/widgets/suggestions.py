"""Sounds that are offered as examples: more calls like the marked ones, and background."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import streamlit as st

from archesong.datasets import Dataset, Example
from archesong.labels import is_background
from archesong.plots.theme import shortened
from archesong.progress import Progress
from archesong.survey.negatives import varied_background
from archesong.survey.retraining import background_label
from archesong.survey.similar import Suggestion, find_similar
from archesong.survey.stretches import overlaps_any
from archesong.survey.verdicts import CONFIRMED, REJECTED
from archesong.workspace import Entry
from archesong.workspace.marks import Edit, open_for_marking, recordings_of, unlabelled
from pages.widgets.cards import (
    CONFIRM,
    REJECT,
    RELABEL,
    RELABELLED,
    Card,
    Choice,
    Deck,
    card_grid,
    place_in_recording,
)
from pages.widgets.folders import choose_folder
from pages.widgets.jobs import in_background
from pages.widgets.live import channel, fingerprint
from pages.widgets.marking import MarkStore
from pages.widgets.session import current_workspace
from pages.widgets.text import counted

_HOURS = {2.0: "Up to 2 hours", 20.0: "Up to 20 hours", float("inf"): "All of the audio"}
_AUDIBLE_HZ = 6000.0
_TARGET = "target"


def similar_calls(entry: Entry) -> None:
    dataset = open_for_marking(entry)
    calls = [e for e in dataset.labelled.examples if e.marked and not is_background(e.label or "")]
    if not calls:
        st.info("Draw a box around a call or two under **Mark calls** first, and label them.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        classes = sorted({str(call.label) for call in calls})
        label = st.selectbox("Class", classes, key="similar-to", label_visibility="collapsed")
        folder, hours = _where_to_search()
        name = f"similar-{_lineage(dataset)}-{folder}-{hours}-{label}"
        _again("Search again", name, "From all the calls that you have by now.")
    marks = [call for call in calls if call.label == label]

    def search(progress: Progress) -> tuple[list[Example], list[Suggestion]]:
        recordings = recordings_of(unlabelled(folder) if folder else dataset)
        known = dataset.labelled.examples
        return marks, find_similar(marks, recordings, known=known, hours=hours, progress=progress)

    if result := in_background(name, search, "Finding similar sounds"):
        searched, found = result
        if drawn := len({*marks} - {*searched} - {sound for sound, _ in found}):
            st.info(f"**Search again** to use the {counted(drawn, 'box', 'boxes')} drawn since.")
        st.caption(
            "The most alike come first. A call that you confirm becomes an example, and a sound "
            "that you reject becomes background. Pass over any that you are unsure of."
        )
        offers = {sound: f"Likeness {likeness:.2f}" for sound, likeness in found}
        highest = median([sound.band[1] for sound in offers if sound.band] or [_AUDIBLE_HZ])
        choices = (CONFIRM, REJECT._replace(done="Background"), RELABEL)
        _offer("similar", dataset, offers, choices, {REJECTED: background_label(dataset)}, highest)


def offered_background(entry: Entry) -> None:
    dataset = open_for_marking(entry)
    name = f"background-{_lineage(dataset)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.container(width=620).markdown(
            "A model must also hear what your call is **not**. Confirm each sound that holds none "
            "of your classes. Your own call may turn up here too, so look at each one."
        )
        st.space("stretch")
        _again("Offer others", name, "Sounds that are not among your examples yet.")

    def search(progress: Progress) -> list[Example]:
        recordings, known = recordings_of(dataset), dataset.labelled.examples
        label = background_label(dataset)
        return varied_background(recordings, known, label=label, progress=progress)

    if (sounds := in_background(name, search, "Looking for background")) is not None:
        titles = ["Loud sound" if sound.band else "Steady noise" for sound in sounds]
        choices = [CONFIRM._replace(title="It is background", done="Background"), RELABEL]
        targets = [label for label in dataset.classes if not is_background(label)]
        other = targets[0] if len(targets) == 1 else ""
        if other:
            choices.insert(1, Choice(_TARGET, "N", f"It is {shortened(other, 24)}", other))
        marked = median([e.band[1] for e in dataset.examples if e.band] or [0])
        offers = dict(zip(sounds, titles, strict=True))
        others = {_TARGET: other} if other else {}
        _offer("background", dataset, offers, choices, others, max(marked, _AUDIBLE_HZ))


def _lineage(dataset: Dataset) -> int:
    """The same for a read-only dataset and the copy that its first edit makes."""
    return hash(dataset.examples[0].file)


def _again(title: str, job: str, help: str) -> None:
    forget = current_workspace().jobs.forget
    st.button(title, icon=":material/refresh:", help=help, on_click=forget, args=(job,))


def _where_to_search() -> tuple[Path | None, float]:
    chosen = st.session_state.setdefault("searching", {"folder": None, "hours": min(_HOURS)})
    with st.popover("Where to search", icon=":material/folder_open:"):
        hours = st.radio(
            "How much",
            list(_HOURS),
            list(_HOURS).index(chosen["hours"]),
            format_func=_HOURS.__getitem__,
            horizontal=True,
            help="Of more audio than this, stretches from all over are searched.",
        )
        folder = None
        if not current_workspace().is_visitor:
            st.caption("With no folder, the recordings of the dataset are searched.")
            folder = choose_folder("similar")
        if st.button("Search there", type="primary"):
            chosen.update(folder=folder, hours=hours)
    return chosen["folder"], chosen["hours"]


def _offer(
    name: str,
    dataset: Dataset,
    offers: Mapping[Example, str],
    choices: Sequence[Choice],
    label_of_answer: Mapping[str, str],
    highest_hz: float,
) -> None:
    """Cards for sounds and their titles. The dataset holds the answers, as those sounds' labels."""
    store, stored = MarkStore(channel(name)), _by_sound(dataset)
    offered = {replace(sound, label=None) for sound in offers}
    marked_since = overlaps_any(mark for sound, mark in stored.items() if sound not in offered)
    if not (sounds := [sound for sound in offers if not marked_since(sound)]):
        st.info("Nothing was found that is not among your examples already.")
        return
    kept = [stored.get(replace(sound, label=None)) for sound in sounds]

    def card(number: int) -> Card:
        sound, example = sounds[number], kept[number]
        place = place_in_recording(sound)
        # Song Meters keep their files in a folder "Data" at every site.
        if sound.has_own_group and sound.group != sound.file.parent.name:
            place = f"{sound.group} · {place}"
        shown = Card(sound, offers[sound], place)
        if example is None:
            return shown
        answers = {label: said for said, label in label_of_answer.items()}
        said = (answers | {str(sound.label): CONFIRMED}).get(label := str(example.label))
        return shown._replace(answer=said or RELABELLED, instead="" if said else label)

    def answer(number: int, said: str, instead: str) -> Callable[[], object]:
        sound = sounds[number]
        label = sound.label if said == CONFIRMED else label_of_answer.get(said, instead)
        # Read afresh: several answers may arrive before the page is drawn again.
        before = _by_sound(open_for_marking(store.entry)).get(replace(sound, label=None))
        return store.edit(Edit([before] if before else [], [replace(sound, label=label)]))

    n_background = sum(is_background(example.label or "") for example in dataset.examples)
    n_calls = len(dataset.labelled.examples) - n_background
    tally = f"Saved: {counted(n_calls, 'call')} and {counted(n_background, 'background sound')}"
    key, first_open = fingerprint(sounds), [*kept, None].index(None)
    deck = Deck(key, len(sounds), card, answer, first_open, highest_hz, tally)
    card_grid(name, deck, choices, dataset.classes)


def _by_sound(dataset: Dataset) -> dict[Example, Example]:
    return {replace(e, label=None): e for e in dataset.labelled.examples if e.marked}
