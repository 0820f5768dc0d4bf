"""Whose workspace a page works in, and which dataset and model this tab has chosen."""

import os
import re
import secrets
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st

from archesong.preloading import import_engine
from archesong.workspace import (
    SAMPLE_DATASET,
    Classroom,
    Entry,
    Workspace,
    is_loopback,
    own_workspace,
)

_COOKIE = "archesong_visitor"


def current_workspace() -> Workspace:
    """The owner's workspace if only this computer can reach the app; else the visitor's own."""
    if not _is_classroom():
        return own_workspace()
    return _classroom(os.environ.get("ARCHESONG_PUBLISHED")).workspace(_visitor_token())


def current(kind: str) -> Entry | None:
    """The entry of a shelf that this tab works with.

    Each tab has its own choice, so that a button acts on what its own page shows.
    """
    workspace = current_workspace()
    entries = workspace.shelf(kind).entries()
    key = st.session_state.get(f"current-{kind}") or workspace.last_used(kind)
    entry = next((entry for entry in entries if entry.key == key), next(iter(entries), None))
    st.session_state[f"current-{kind}"] = entry and entry.key
    return entry


def current_dataset() -> Entry:
    return current("datasets") or current_workspace().datasets.entries()[0]


def current_model() -> Entry:
    return current("models") or current_workspace().sample_model


def knows_samples(model: Entry) -> bool:
    """Whether a model learnt from the sample calls."""
    return model.read_only or model.facts.get("dataset_key") == SAMPLE_DATASET.key


def use(entry: Entry) -> None:
    """Make an entry the current one of its kind. The sidebar follows on the next run."""
    st.session_state[f"current-{entry.kind}"] = entry.key
    current_workspace().remember(entry)


def keep_visitor_cookie() -> None:
    """Leave the visitor's token in the browser, so that a reload finds the same workspace."""
    if _is_classroom():
        cookie = f"{_COOKIE}={_visitor_token()}; path=/; SameSite=Strict"
        st.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)


def _is_classroom() -> bool:
    # A request under another host name came through a proxy, or from a page that is not ours.
    host = urlsplit(f"//{st.context.headers.get('Host', 'localhost')}").hostname
    private = is_loopback(st.get_option("server.address")) and is_loopback(host)
    return not private or os.environ.get("ARCHESONG_CLASSROOM") == "1"


@st.cache_resource(show_spinner="Opening the classroom")
def _classroom(published: str | None) -> Classroom:
    import_engine()
    return Classroom(Path(published) if published else None)


def _visitor_token() -> str:
    if "visitor-token" not in st.session_state:
        sent = str(st.context.cookies.get(_COOKIE))
        valid = re.fullmatch(r"[0-9a-f]{32}", sent)
        st.session_state["visitor-token"] = sent if valid else secrets.token_hex(16)
    return st.session_state["visitor-token"]
