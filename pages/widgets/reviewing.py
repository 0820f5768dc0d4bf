"""The queues of a review, as cards."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any
from zlib import crc32

import pandas as pd
import streamlit as st

from archesong.datasets import Example
from archesong.plots.survey import night_title
from archesong.survey import queues
from archesong.survey.checked import with_answers
from archesong.survey.nights import night_of
from archesong.survey.verdicts import CONFIRMED, REJECTED, UNCHECKED, UNSURE, Verdict
from archesong.workspace.reviews import Survey, give_verdict
from pages.widgets.cards import (
    CONFIRM,
    DOUBT,
    REJECT,
    RELABEL,
    RELABELLED,
    Card,
    Deck,
    card_grid,
    place_in_recording,
)
from pages.widgets.live import fingerprint
from pages.widgets.navigation import PAGES
from pages.widgets.session import current_workspace
from pages.widgets.text import plain

BEST, BANDS, UNDETECTED, ALL = "Best of each night", "Across confidence", "Undetected", "All"
_PURPOSES = {
    BEST: "The three most confident detections of each site and night. One confirmed call proves "
    "presence.",
    BANDS: "A sample from every band of confidence, below the threshold too. A few pages of it "
    "give a threshold.",
    UNDETECTED: "Random stretches in which this class was not detected. Do you hear it? Answer "
    "them in order, to estimate what is missed.",
    ALL: "Every detection, the most confident first.",
}
_UNDETECTED_CHOICES = (
    CONFIRM._replace(title="It is there", done="Missed call"),
    REJECT._replace(title="It is not", done="Not there"),
    DOUBT,
)


def choose_queue() -> str:
    return st.segmented_control(
        "Listen to", list(_PURPOSES), default=BEST, required=True, key="queue", bind="query-params"
    )


@lru_cache(maxsize=16)
def queue_of(survey: Survey, label: str, name: str) -> tuple[pd.DataFrame, float]:
    """The queue, and for undetected audio the hours that it stands for."""
    if name == UNDETECTED:
        # A model that learnt from the last sample would seem to miss nothing in it.
        seed = int(fingerprint(survey.entry.facts["model_key"]), 16)
        return queues.undetected_sample(survey.files, survey.detections, label, seed)
    events = survey.events if name == BANDS else survey.detections
    order = {BEST: queues.best_of_each_night, BANDS: queues.across_confidence}
    return order.get(name, queues.most_confident_first)(events[events["label"] == label]), 0.0


def link_to_night(site: str, night: str) -> None:
    st.page_link(
        PAGES["review"].script,
        label="Review this night",
        icon=PAGES["review"].icon,
        query_params={"queue": ALL, "site": site, "night": night},
    )


def _narrowed(queue: pd.DataFrame, name: str) -> pd.DataFrame:
    """Says what the queue holds. After `link_to_night`, that is the one night only."""
    site, night = st.query_params.get("site"), st.query_params.get("night")
    if name == ALL and night:
        own = queue[(queue["site"] == site) & (night_of(queue["clock"]) == night)]
        if len(own):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"Only **{plain(site)}, {night_title(night)}**.", width="content")
                st.button("Show every night", type="tertiary", on_click=_forget_night)
            return own
    _forget_night()
    st.caption(_PURPOSES[name])
    return queue


def _forget_night() -> None:
    for name in ("site", "night"):
        st.query_params.pop(name, None)


def review_grid(survey: Survey, label: str, name: str, verdicts: list[Verdict]) -> None:
    queue = with_answers(_narrowed(queue_of(survey, label, name)[0], name), verdicts)
    if queue.empty and not survey.scan.finished:
        st.info("Nothing to check yet: the scan has not finished.")
        return
    if queue.empty:
        st.info(
            "All of the audio has detections of this class."
            if name == UNDETECTED
            else f"Nothing to check here. Look under **{UNDETECTED}** for calls that were missed."
        )
        return

    def card(number: int) -> Card:
        row = queue.iloc[number]
        sound = sound_of(row)
        title = "No detection" if name == UNDETECTED else f"Confidence {row.confidence:.2f}"
        answer = RELABELLED if row.instead else "" if row.verdict == UNCHECKED else row.verdict
        return Card(sound, title, f"{row.site} · {time_of(row)}", answer, row.instead)

    def answer(number: int, said: str, instead: str) -> Callable[[], object]:
        # One spelling a class, as in a dataset.
        instead = next((c for c in labels if c.casefold() == instead.casefold()), instead)
        if said == RELABELLED:
            said, instead = (CONFIRMED, "") if instead == label else (REJECTED, instead)
        sound = sound_of(queue.iloc[number])
        verdict = Verdict(sound.file, *sound.span(), label, said, sound.band, instead)
        return give_verdict(workspace, survey, verdict)

    workspace = current_workspace()
    labels = sorted({*survey.scan.classes, *(v.instead for v in verdicts if v.instead)})
    counts = queue["verdict"].value_counts()
    tally = ", ".join(f"{counts.get(a, 0):,} {a}" for a in (CONFIRMED, REJECTED, UNSURE))
    is_open = queue["verdict"] == UNCHECKED
    own = survey.events[survey.events["label"] == label]
    # In a chorus, the events of two nights may all start at the same seconds.
    sounds = queue["file"].iloc[0], crc32(queue["start"].to_numpy().tobytes())
    deck = Deck(
        key=fingerprint(survey.entry.key, name, label, sounds),
        size=len(queue),
        card=card,
        answer=answer,
        first_open=int(is_open.argmax()) if is_open.any() else len(queue),
        highest_hz=own["high_hz"].median() if len(own) else survey.scan.band[1],
        tally=f"Saved: {tally}",
    )
    choices = _UNDETECTED_CHOICES if name == UNDETECTED else (CONFIRM, REJECT, DOUBT, RELABEL)
    card_grid("review", deck, choices, labels)


def sound_of(row: Any) -> Example:
    """A row of a table of events."""
    band = None if pd.isna(row.low_hz) else (float(row.low_hz), float(row.high_hz))
    return Example(Path(row.file), row.label, float(row.start), float(row.end), band)


def time_of(row: Any) -> str:
    """Its clock time, or else its place in its recording."""
    if pd.isna(row.clock):
        return place_in_recording(sound_of(row))
    return f"{row.clock:%d %b %H:%M:%S}".lstrip("0")
