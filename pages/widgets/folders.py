"""Browsing to a folder on the computer that runs the app."""

from pathlib import Path

import streamlit as st

from archesong.errors import ArchesongError
from archesong.workspace.browsing import look_inside, starting_places
from pages.widgets.frame import show_error
from pages.widgets.session import current_workspace
from pages.widgets.text import counted, plain

_MOST_BUTTONS = 24


def start_at(key: str, folder: Path) -> None:
    """Have the chooser `key` open in a folder."""
    st.session_state[f"{key}-kept"] = str(folder)


def choose_folder(key: str) -> Path | None:
    """The folder or file that the user has typed or browsed to. Not for a classroom's visitors."""
    workspace, box = current_workspace(), f"{key}-path"

    def go(path: Path | str | None) -> None:
        st.session_state[box] = st.session_state[f"{key}-kept"] = str(path or "")

    # Streamlit forgets a widget's value on another page.
    st.session_state.setdefault(box, st.session_state.get(f"{key}-kept", ""))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input(
            "Folder",
            key=box,
            placeholder="Browse below, or paste a path",
            on_change=lambda: go(st.session_state[box]),
        )
        try:
            path = workspace.local_path(typed) if typed.strip() else None
            problem = None
        except ArchesongError as error:
            path, problem = None, error
        parent = path.parent if path and path.parent != path else None
        up = ":material/arrow_upward:"
        st.button("Up", key=f"{key}-up", icon=up, on_click=go, args=(parent,), disabled=not typed)
    if problem:
        show_error(problem)
    try:
        folders, n_recordings = look_inside(workspace, path) if path else ([], 0)
        places = {folder.name: folder for folder in folders} if path else starting_places(workspace)
    except ArchesongError as error:
        show_error(error)
        return None

    if len(places) > _MOST_BUTTONS:
        inside = f"{key}-inside-{path}"
        st.selectbox(
            "Open a folder",
            list(places),
            index=None,
            key=inside,
            placeholder=f"Open one of {len(places):,} folders",
            label_visibility="collapsed",
            on_change=lambda: go(places[st.session_state[inside]]),
        )
    elif places:
        with st.container(horizontal=True, gap="xsmall"):
            for name, place in places.items():
                icon = ":material/folder:"
                st.button(plain(name), key=f"{key}-{place}", icon=icon, on_click=go, args=(place,))
    if path and path.is_dir():
        parts = [counted(n_recordings, "recording")] if n_recordings or not places else []
        parts += [f"every recording in {counted(len(places), 'folder')}"] if places else []
        st.caption(f"Chosen: {' and '.join(parts)}.")
    return path
