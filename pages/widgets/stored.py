"""Lists of what a workspace holds, with the buttons that manage it."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

import streamlit as st

from archesong.errors import ArchesongError
from archesong.model import MODEL_SUFFIX
from archesong.workspace import Entry, Shelf
from archesong.workspace.datasets import labels_csv, open_dataset
from archesong.workspace.deleting import delete_entry, require_unused
from archesong.workspace.models import import_model
from archesong.workspace.networks import kept_network
from archesong.workspace.shelf import MAX_NAME_LENGTH
from archesong.workspace.uploads import Upload
from archesong.workspace.workspace import folder_bytes
from pages.widgets.frame import guarded
from pages.widgets.jobs import show_job
from pages.widgets.model_summary import download_model, method_title
from pages.widgets.session import current, current_workspace, use
from pages.widgets.text import counted, plain

_CONSEQUENCES = {
    "datasets": "Its labels and any recordings that you uploaded to it go too. Recordings that "
    "you named by their folder stay where they are, and models stay.",
    "models": "The dataset that it learnt from stays.",
    "scans": "Its detections and any recordings that you uploaded to it go too. Recordings that "
    "you named by their folder stay where they are.",
}


def list_jobs() -> None:
    for job in current_workspace().jobs:
        if job.running:
            show_job(job)


def list_models() -> None:
    def describe(entry: Entry) -> str:
        if entry.read_only:
            return "Learnt from the sample calls"
        source = f"from “{entry.facts['dataset']}”" if "dataset" in entry.facts else "uploaded"
        classes = counted(len(entry.facts["classes"]), "class", "classes")
        return f"{classes} · {method_title(entry)} · {source}"

    list_shelf(current_workspace().models, describe, lambda e: download_model(e, key=e.key))


def list_datasets() -> None:
    def describe(entry: Entry) -> str:
        dataset = open_dataset(entry)
        classes = counted(len(dataset.classes), "class", "classes")
        return f"{counted(len(dataset.labelled.examples), 'example')} in {classes}"

    def download_labels(entry: Entry) -> None:
        st.download_button(
            "Labels",
            partial(labels_csv, current_workspace(), entry),
            f"{entry.name}.csv",
            "text/csv",
            help="The list of examples, as CSV.",
            icon=":material/download:",
            key=f"labels-{entry.key}",
            on_click="ignore",
        )

    list_shelf(current_workspace().datasets, describe, download_labels)


def list_scans() -> None:
    list_shelf(current_workspace().scans, lambda entry: f"With “{entry.facts['model']}”")


def list_evaluations() -> None:
    list_shelf(current_workspace().evaluations, lambda entry: "See it on Compare methods")


def list_shelf(
    shelf: Shelf, describe: Callable[[Entry], str], buttons: Callable[[Entry], None] | None = None
) -> None:
    """A row an entry. `buttons` draws more beside Rename and Delete."""
    chosen = current(shelf.kind)
    for entry in [*shelf.entries(), *shelf.damaged()]:
        key = f"{shelf.kind}-{entry.key}"
        with st.container(border=True, horizontal=True, vertical_alignment="center", key=key):
            with st.container(gap=None):
                badge = " :green-badge[Current]" if entry == chosen else ""
                badge += " :gray-badge[Read-only]" if entry.read_only else ""
                st.markdown(f"**{plain(entry.name)}**{badge}")
                st.caption(_details(entry, describe))
            if entry.read_only:
                continue
            if not entry.problem:
                if buttons:
                    buttons(entry)
                if st.button("Rename", key=f"rename-{key}"):
                    _rename(shelf, entry)
            if st.button("Delete", key=f"delete-{key}"):
                _confirm_deletion(entry)


def add_model() -> None:
    key = f"model-file-{st.session_state.get('models-added', 0)}"

    with st.expander("Upload a model", icon=":material/upload:"), guarded():
        if file := st.file_uploader(f"A model file ({MODEL_SUFFIX})", key=key):
            workspace, network = current_workspace(), ""
            if not workspace.is_visitor:
                typed = st.text_input("Path of BirdNET's network, if the model uses it")
                network = typed or str(kept_network(workspace) or "")
            use(import_model(workspace, Upload(file.name, file.getvalue()), network))
            # A new uploader, or every rerun would add the file again.
            st.session_state["models-added"] = st.session_state.get("models-added", 0) + 1
            st.rerun()


def _details(entry: Entry, describe: Callable[[Entry], str]) -> str:
    try:
        if entry.problem:
            raise ArchesongError(entry.problem)
        parts = [describe(entry)]
    except ArchesongError as error:
        return f":red[Cannot be opened: {plain(error)}]"
    if not entry.read_only:
        day = datetime.fromisoformat(entry.created).astimezone()
        parts += [f"{day.day} {day:%b %Y}", f"{max(folder_bytes(entry.folder) / 1e6, 0.1):.1f} MB"]
    return plain(" · ".join(parts))


@st.dialog("Rename")
@guarded()
def _rename(shelf: Shelf, entry: Entry) -> None:
    with st.form("rename", border=False):
        name = st.text_input("New name", entry.name, max_chars=MAX_NAME_LENGTH)
        saved = st.form_submit_button("Save name", type="primary")
    if saved:
        shelf.rename(entry, name)
        st.rerun()


@st.dialog("Delete for good?")
@guarded()
def _confirm_deletion(entry: Entry) -> None:
    require_unused(current_workspace(), entry)
    consequences = _CONSEQUENCES.get(entry.kind, "")
    st.markdown(f"**{plain(entry.name)}** cannot be brought back. {consequences}")
    with st.container(horizontal=True, horizontal_alignment="right"):
        keep, delete = st.button("Keep it"), st.button("Delete it", type="primary")
    if delete:
        delete_entry(current_workspace(), entry)
    if keep or delete:
        st.rerun()
