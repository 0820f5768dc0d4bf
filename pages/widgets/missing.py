"""Recordings that are not where they were: saying so, and asking where they are now."""

import streamlit as st

from archesong.datasets.moves import shared_folder
from archesong.workspace import Entry
from pages.widgets.folders import choose_folder
from pages.widgets.frame import guarded
from pages.widgets.session import current_workspace
from pages.widgets.text import counted, plain


def warn_of_missing_audio(entry: Entry, missing: list[str]) -> None:
    """For a scan or a dataset. A classroom's visitors cannot name folders."""
    if current_workspace().is_visitor or not missing:
        return
    folder = shared_folder(missing).rstrip("/") or missing[0].rpartition("/")[0]
    kept = "The results and your answers" if entry.kind == "scans" else "Your labels and marks"
    changed = ", or changed after the scan" if entry.kind == "scans" else ""
    st.warning(
        f"{counted(len(missing), 'recording')} cannot be found in “{plain(folder)}”{changed}. "
        f"{kept} are kept. To hear them, plug in their disk or say where they are now.",
        icon=":material/folder_off:",
    )
    if st.button("Find them", icon=":material/folder_open:"):
        _ask_for_the_folder(entry, folder)


@st.dialog("Where are the recordings now?", width="large")
@guarded()
def _ask_for_the_folder(entry: Entry, was: str) -> None:
    from archesong.workspace.moving import find_again  # which loads the whole engine

    st.markdown(f"They were in “{plain(was)}”. Choose that folder in its new place, or its disk.")
    folder = choose_folder("moved")
    if st.button("Look here", type="primary", disabled=not folder) and folder:
        with st.spinner("Looking for the recordings"):
            find_again(current_workspace(), entry, folder)
        st.rerun()
