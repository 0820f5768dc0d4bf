"""A survey's nights and hours. A click on a night opens it."""

import pandas as pd
import streamlit as st

from archesong.plots.survey import activity_figure, nights_figure
from archesong.survey.durations import spoken
from archesong.survey.nights import NO_DATE, activity_by_hour, site_by_night
from archesong.survey.verdicts import CONFIRMED, REJECTED
from archesong.workspace.reviews import Survey
from pages.widgets.sound import clickable_figure, show_figure
from pages.widgets.text import counted
from pages.widgets.timelines import show_night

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
    picked = st.session_state.setdefault(f"picked-{survey.entry.key}-{label}", {})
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
        clickable_figure(figure, "nights", lambda row: picked.update(cell=cells[int(row)]))
    if dated:
        with columns[1].container(gap="xsmall"):
            st.markdown("**Activity by hour** :gray[· share of minutes with calls]")
            hours = activity_by_hour(survey.files, own, label)
            show_figure(activity_figure(hours), key="activity", alt="Activity by hour")
    with st.expander("Site by night, as a table", type="compact"):
        names = {name: name.replace("_", " ").capitalize() for name in nights}
        st.dataframe(nights.drop(columns="label").rename(columns=names), hide_index=True)
    with st.container(border=True):
        show_night(survey, own, label, *picked["cell"])
