"""A survey's nights, hours and timelines. A click on a night or a detection opens it."""

from collections.abc import Callable

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from archesong.errors import BadFileError
from archesong.plots.excerpts import excerpt
from archesong.plots.spectrogram import Box
from archesong.plots.survey import activity_figure, night_title, nights_figure, timeline_figure
from archesong.plots.theme import PALETTE
from archesong.survey.durations import spoken
from archesong.survey.nights import NO_DATE, activity_by_hour, files_of_night, site_by_night
from archesong.survey.verdicts import CONFIRMED, REJECTED
from archesong.workspace.reviews import Survey
from archesong.workspace.uploads import shown_name
from pages.widgets.frame import guarded
from pages.widgets.reviewing import link_to_night, sound_of, time_of
from pages.widgets.sound import show_figure, show_sound
from pages.widgets.text import counted, plain

_ROWS_WITHOUT_SCROLLING, _MOST_ROWS = 12, 1500
_NIGHTS_IN_HALF_THE_WIDTH = 12


def show_results(survey: Survey, checked: pd.DataFrame, label: str) -> None:
    own = checked[checked["label"] == label]
    nights = site_by_night(survey.files, own, label)
    confirmed = own[own["verdict"] == CONFIRMED]
    st.markdown(
        f"**{counted(int((own['verdict'] != REJECTED).sum()), 'detection')}**, "
        f"{len(confirmed):,} of them confirmed, in {spoken(survey.files['analysed'].sum())} "
        f"of audio. Confirmed at {confirmed['site'].nunique()} of "
        f"{counted(survey.files['site'].nunique(), 'site')}."
    )
    picked = st.session_state.setdefault(f"picked-{survey.entry.key}-{label}", {"sound": None})
    cells = list(zip(nights["site"], nights["night"], strict=True))
    if picked.get("cell") not in cells:
        busiest = nights.sort_values(["minutes_with_calls", "hours_analysed"], ascending=False)
        picked["cell"] = cells[busiest.index[0]]

    dated = bool((nights["night"] != NO_DATE).any())
    beside = dated and nights["night"].nunique() <= _NIGHTS_IN_HALF_THE_WIDTH
    columns = st.columns((3, 2), gap="medium") if beside else [st.container(), st.container()]
    with columns[0].container(gap="xsmall"):
        st.markdown("**Site by night** :gray[· minutes with calls. Click a night to open it.]")
        figure = nights_figure(nights, picked["cell"])
        _clickable(figure, "nights", lambda row: picked.update(cell=cells[row], sound=None))
    if dated:
        with columns[1].container(gap="xsmall"):
            st.markdown("**Activity by hour** :gray[· share of minutes with calls]")
            hours = activity_by_hour(survey.files, own, label)
            show_figure(activity_figure(hours), key="activity", alt="Activity by hour")
    with st.expander("Site by night, as a table", type="compact"):
        names = {name: name.replace("_", " ").capitalize() for name in nights}
        st.dataframe(nights.drop(columns="label").rename(columns=names), hide_index=True)
    with st.container(border=True), guarded():
        _night(survey, own, picked)


def _night(survey: Survey, checked: pd.DataFrame, picked: dict) -> None:
    site, night = picked["cell"]
    files = files_of_night(survey.files, site, night)
    st.markdown(
        f"**{plain(site)}, {night_title(night)}** :gray[· {counted(len(files), 'recording')}"
        + (f", the first {_MOST_ROWS:,} shown" if len(files) > _MOST_ROWS else "")
        + (". Click a detection to hear it.]" if len(files) else "]")
    )
    if files.empty:
        return
    scrolls = len(files) > _ROWS_WITHOUT_SCROLLING
    if scrolls:
        # Those with detections first, or a night of one-minute files would hide them.
        files = files.sort_values("file", key=lambda f: ~f.isin(checked["file"]), kind="stable")
    files = files.head(_MOST_ROWS)
    found = checked[checked["file"].isin(files["file"])]
    # By place, because the rows' numbers move with every verdict.
    places = dict(zip(zip(found["file"], found["start"], strict=True), found.index, strict=True))
    chosen = places.get(picked["sound"])
    if chosen is None and len(found):
        chosen = found["confidence"].where(found["verdict"] != REJECTED).fillna(0).idxmax()

    def choose(index: int) -> None:
        picked.update(sound=(found.at[index, "file"], found.at[index, "start"]), autoplay=True)

    timelines, sound = st.columns((3, 2), gap="medium")
    with timelines.container(height=420 if scrolls else "content", border=False):
        _clickable(timeline_figure(files, found, chosen), "timelines", choose)
    if found["confidence"].notna().any():
        with timelines:
            link_to_night(site, night)
    if chosen is not None:
        with sound:
            _detection(found.loc[chosen], picked.pop("autoplay", False))


def _detection(row: pd.Series, autoplay: bool) -> None:
    sound = sound_of(row)
    confidence = "" if pd.isna(row.confidence) else f" · confidence {row.confidence:.2f}"
    st.markdown(f"**{row.verdict.capitalize()}** :gray[· {plain(time_of(row))}{confidence}]")
    try:
        clip = excerpt(sound).read()
    except BadFileError as error:
        raise BadFileError(shown_name(sound.file), error.cause) from error
    box = Box(*sound.span(), sound.band, colour=PALETTE[1])
    show_sound(clip, [box], key="detection", height=190, autoplay=autoplay)


def _clickable(figure: go.Figure, key: str, choose: Callable[[int], None]) -> None:
    def clicked() -> None:
        for point in st.session_state[key].selection.points[-1:]:
            choose(int(point["customdata"]))

    show_figure(figure, key=key, on_select=clicked, selection_mode="points", alt=key.capitalize())
