"""The recordings of one night as timelines. A click anywhere on one opens its sound there."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import streamlit as st

from archesong.datasets import Example
from archesong.errors import BadFileError
from archesong.plots.excerpts import excerpt
from archesong.plots.survey import VERDICT_MARKERS, clock_face, night_title, timeline_figure
from archesong.survey.nights import files_of_night
from archesong.survey.verdicts import REJECTED
from archesong.workspace.reviews import Survey
from archesong.workspace.uploads import shown_name
from pages.widgets.frame import guarded
from pages.widgets.reviewing import link_to_night, sound_of, time_of
from pages.widgets.sound import clickable_figure
from pages.widgets.text import counted, plain
from pages.widgets.viewer import View, show_viewer, view_at

_ROWS_WITHOUT_SCROLLING, _MOST_ROWS = 12, 1500
_VIEW_SECONDS = 10


@dataclass
class _Opening:
    """Where a recording was opened. Not by a row's number, which moves with every verdict."""

    file: str
    start: float
    at_detection: bool
    plays: bool = False
    view: View = field(default_factory=dict)
    id: str = field(default_factory=secrets.token_hex)


@st.fragment
@guarded()
def show_night(survey: Survey, checked: pd.DataFrame, label: str, site: str, night: str) -> None:
    """`checked` holds the rows of the class `label`."""
    files = files_of_night(survey.files, site, night)
    st.markdown(
        f"**{plain(site)}, {night_title(night)}** :gray[· {counted(len(files), 'recording')}"
        + (f", the first {_MOST_ROWS:,} shown" if len(files) > _MOST_ROWS else "")
        + (". Click anywhere on a timeline to hear it.]" if files["analysed"].any() else "]")
    )
    if not files["analysed"].any():
        st.caption("No audio of this night has been analysed.")
        return
    scrolls = len(files) > _ROWS_WITHOUT_SCROLLING
    if scrolls:
        # Those with detections first, or a night of one-minute files would hide them.
        files = files.sort_values("file", key=lambda f: ~f.isin(checked["file"]), kind="stable")
    files = files.head(_MOST_ROWS)
    found = checked[checked["file"].isin(files["file"])]
    openings = st.session_state.setdefault("openings", {})
    key = survey.entry.key, label, site, night
    if key not in openings or not files["file"].eq(openings[key].file).any():
        openings[key] = _first_opening(files, found)
    opening = openings[key]
    own = found[found["file"] == opening.file]
    chosen = next(iter(own.index[(own["start"] == opening.start) & opening.at_detection]), None)

    def choose(place: list[float]) -> None:
        row, start, marked = place
        openings[key] = _Opening(files["file"].iloc[int(row)], start, bool(marked), plays=True)

    timelines, sound = st.columns(2, gap="medium")
    with timelines.container(height=420 if scrolls else "content", border=False):
        figure = timeline_figure(files, found, (opening.file, opening.start))
        # A new figure for each click, or a second one on the same place would only deselect it.
        clickable_figure(figure.update_layout(meta=opening.id), "timelines", choose, toolbar=False)
    if found["confidence"].notna().any():
        with timelines:
            link_to_night(site, night)
    with sound.container(gap="xsmall"):
        _sound(opening, own, chosen, survey.scan.band[1])


def _first_opening(files: pd.DataFrame, found: pd.DataFrame) -> _Opening:
    """The best detection, or else the start of the first recording that was analysed."""
    if found.empty:
        return _Opening(files.at[(files["analysed"] > 0).idxmax(), "file"], 0.0, False)
    best = found["confidence"].where(found["verdict"] != REJECTED).fillna(0).idxmax()
    return _Opening(found.at[best, "file"], float(found.at[best, "start"]), True)


# Scrolling and playing need not draw the timelines again.
@st.fragment
@guarded()
def _sound(opening: _Opening, found: pd.DataFrame, chosen: int | None, model_hz: float) -> None:
    try:
        _listen(opening, found, chosen, model_hz)
    except BadFileError as error:
        raise BadFileError(shown_name(Path(opening.file)), error.cause) from error


def _listen(opening: _Opening, found: pd.DataFrame, chosen: int | None, model_hz: float) -> None:
    recording = Example(Path(opening.file))
    start, end = opening.start, None
    if chosen is None:
        st.markdown(f"**{plain(recording.file.name)}** :gray[· opened at {clock_face(start)}]")
    else:
        row = found.loc[chosen]
        start, end = excerpt(sound_of(row)).span()
        confidence = "" if pd.isna(row.confidence) else f" · confidence {row.confidence:.2f}"
        st.markdown(f"**{row.verdict.capitalize()}** :gray[· {plain(time_of(row))}{confidence}]")
    if not opening.view:
        highest = found["high_hz"].max() if found["high_hz"].notna().any() else model_hz
        opening.view = view_at(recording, start, _VIEW_SECONDS, 0.1, highest)
    data = {
        "opening": {"id": opening.id, "start": start, "end": end, "plays": opening.plays},
        "boxes": [
            {"start": row.start, "end": row.end, "band": sound_of(row).band, "label": row.verdict}
            for row in found.itertuples()
        ],
        "colours": {verdict: colour for verdict, (colour, _) in VERDICT_MARKERS.items()},
    }
    show_viewer("listener", recording, opening.view, data)
    # Once: not again on coming back to this night.
    opening.plays = False
