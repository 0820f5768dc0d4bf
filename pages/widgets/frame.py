"""What every page has: the sidebar, a title, plain errors and a next step."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from archesong.errors import ArchesongError, BadFileError
from archesong.preloading import turn_to_import
from archesong.workspace import Entry, Shelf
from archesong.workspace.jobs import thread_limit
from pages.widgets.navigation import GROUPS, PAGES
from pages.widgets.session import current, current_workspace, keep_visitor_cookie, use
from pages.widgets.text import plain

_HERE = Path(__file__).parent
_DOWNLOADS_WAIT = f"<script>{(_HERE / 'downloads.js').read_text(encoding='utf-8')}</script>"


@contextmanager
def page(name: str, subtitle: str = "", *, title: str = "") -> Iterator[DeltaGenerator]:
    """The frame of the page `name` in `PAGES`; the block is its body. Yields the title's row."""
    heading = PAGES[name].title
    st.set_page_config(
        page_title="Archesong" if name == "home" else f"{heading} · Archesong",
        page_icon=str(_HERE / "icon.svg"),
        layout="wide",
        initial_sidebar_state=250,
    )
    with guarded():
        adopt_finished_work()
        for channel in st.session_state.get("channels", {}).values():
            channel.catch_up()  # on key presses that an interrupted run left unhandled
        _sidebar()
        row = st.container(horizontal=True, vertical_alignment="center")
        with row.container(gap=None):
            st.title(title or heading, anchor=False)
            if subtitle:
                st.markdown(f":gray[{subtitle}]")
        yield row


@contextmanager
def guarded() -> Iterator[None]:
    """Show an `ArchesongError` as a message, and hold a visitor to their share of the cores.

    Fragments, dialogs and callbacks run outside the page's frame: decorate them with `@guarded()`.
    """
    try:
        workspace = current_workspace()
    except ArchesongError as error:
        show_error(error)
        st.stop()
    try:
        with turn_to_import(), thread_limit(workspace.jobs.threads):
            yield
    except ArchesongError as error:
        show_error(error)


def show_error(error: object) -> None:
    if isinstance(error, BadFileError) and current_workspace().is_visitor:
        error = BadFileError(Path(error.file).name, error.cause)
    st.error(plain(error), icon=":material/error:")


def link(name: str, label: str = "") -> None:
    st.page_link(PAGES[name].script, label=label or PAGES[name].title, icon=PAGES[name].icon)


def next_step(name: str, why: str = "") -> None:
    """End the page with a link to the page `name`."""
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.page_link(
            PAGES[name].script,
            label=f"**Next: {PAGES[name].title}**",
            icon=":material/arrow_forward:",
        )
        if why:
            st.markdown(f":gray[{why}]")


def adopt_finished_work() -> bool:
    """What a job has just stored becomes current, on whichever page the user then is."""
    adopted = False
    for job in current_workspace().jobs:
        if job.state == "done" and isinstance(job.result, Entry) and job.claim():
            use(job.result)
            adopted = True
    return adopted


def _sidebar() -> None:
    workspace = current_workspace()
    st.logo(str(_HERE / "logo.svg"), icon_image=str(_HERE / "icon.svg"), size="large")
    with st.sidebar:
        with st.container(gap="xsmall"):
            chooser("Dataset", workspace.datasets)
            chooser("Model", workspace.models)
        for group in GROUPS:
            if names := [name for name, entry in PAGES.items() if entry.group == group]:
                with st.container(gap="xsmall"):
                    if group:
                        st.caption(group)
                    for name in names:
                        link(name)
        if workspace.is_visitor:
            st.caption("Classroom: your work is private, and gone when the server stops.")
        keep_visitor_cookie()
        st.html(_DOWNLOADS_WAIT, unsafe_allow_javascript=True)


def chooser(label: str, shelf: Shelf) -> None:
    """A select box for the current entry of a shelf."""
    entries = {entry.key: entry for entry in shelf.entries()}
    chosen = current(shelf.kind)
    # The browser keeps a selection by its text, so a new name needs a new widget. So does a new
    # choice: with quick key presses the browser repeats the old one, which must not come back.
    key = f"choose-{label}-{hash((chosen, *entries.values()))}"
    st.session_state[key] = chosen and chosen.key

    def change() -> None:
        if (picked := entries[st.session_state[key]]) != chosen:
            use(picked)

    st.selectbox(
        label,
        list(entries),
        format_func=lambda entry_key: entries[entry_key].name,
        key=key,
        on_change=change,
    )
