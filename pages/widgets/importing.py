"""The form that brings recordings into the workspace."""

from functools import partial
from pathlib import PureWindowsPath

import streamlit as st

from archesong.datasets import LabelColumnError
from archesong.workspace import Entry, Job
from archesong.workspace.imports import import_path, import_uploads
from archesong.workspace.shelf import MAX_NAME_LENGTH
from archesong.workspace.uploads import Upload
from pages.widgets.frame import guarded
from pages.widgets.jobs import show_job
from pages.widgets.session import current_workspace

_FOLDER, _FILES, _LOCAL = "Upload a folder", "Upload files or a zip", "Name a local folder"


def import_recordings(dataset: Entry) -> None:
    workspace = current_workspace()
    job = workspace.jobs.get("import")
    # The form starts afresh, and lets go of its files, once they are safely stored.
    if job and job.state == "done":
        st.session_state["imported"] = job.started
    nothing_yet = all(entry.read_only for entry in workspace.datasets.entries())
    form_key = f"import-{st.session_state.get('imported')}"
    with (
        st.expander("Add recordings", expanded=nothing_yet, icon=":material/add:", key=form_key),
        guarded(),
    ):
        _form(dataset, form_key, job)
    with st.container():
        show_job(workspace.jobs.get("import"))


def _form(dataset: Entry, key: str, job: Job[Entry] | None) -> None:
    workspace = current_workspace()
    if not workspace.is_visitor:
        st.markdown(
            "This is for recordings that are labelled, or sorted by species. "
            "For a recorder's files, or a folder for each site, use **Mark calls** above."
        )
    ways = (_FOLDER, _FILES) if workspace.is_visitor else (_FOLDER, _FILES, _LOCAL)
    way = st.segmented_control(
        "From", ways, default=_FOLDER, required=True, label_visibility="collapsed"
    )
    typed, files, suggestion = "", [], "My recordings"
    if way == _LOCAL:
        typed = st.text_input(
            "Path of a folder, a table or a zip. A folder's recordings are read where they lie.",
            key=f"{key}-path",
        )
        suggestion = PureWindowsPath(typed.strip(' "')).stem or suggestion
    else:
        files = st.file_uploader(
            "A folder with one subfolder a class, or with a table or annotation files"
            if way == _FOLDER
            else "Recordings, with any table or annotation files, or a zip of a folder",
            accept_multiple_files="directory" if way == _FOLDER else True,
            key=f"{key}-{way}",
        )
        if files and (way == _FOLDER or files[0].name.lower().endswith(".zip")):
            suggestion = PureWindowsPath(files[0].name.split("/")[0]).stem
    if not files and way != _LOCAL:
        return

    with st.container(horizontal=True, vertical_alignment="bottom"):
        targets = ["A new dataset", *([] if dataset.read_only else [f"“{dataset.name}”"])]
        is_new = len(targets) == 1 or st.selectbox("Put them in", targets) == targets[0]
        target: str | Entry = dataset
        if is_new:
            suggestion = workspace.datasets.free_name(suggestion[:MAX_NAME_LENGTH].strip() or "_")
            name = st.text_input(
                "Dataset name", max_chars=MAX_NAME_LENGTH, placeholder=suggestion, key=f"{key}-name"
            )
            target = workspace.datasets.free_name(name.strip() or suggestion)
        label = st.text_input("One label for all", placeholder="Optional", key=f"{key}-as")
        column = None
        if job and isinstance(job.error, LabelColumnError):
            column = st.selectbox("Label column", job.error.candidates)
        if not st.button("Import", type="primary", disabled=bool(job and job.running)):
            return
    if way == _LOCAL:
        work = partial(import_path, workspace, typed, target, label=label, label_column=column)
    else:
        uploads = [Upload(file.name, file.getvalue()) for file in files]
        work = partial(import_uploads, workspace, uploads, target, label=label, label_column=column)
    workspace.jobs.start("import", lambda progress: work(progress=progress), "Importing")
    st.rerun()
