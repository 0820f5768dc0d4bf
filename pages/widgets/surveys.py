"""The scan and the class that Review and Results work on."""

import streamlit as st

from archesong.survey.moving import lost_recordings
from archesong.workspace.reviews import Survey, open_survey, scan_sample_survey
from archesong.workspace.scans import open_scan, scan_job, start_scan
from pages.widgets.frame import show_error
from pages.widgets.jobs import in_background, show_job
from pages.widgets.missing import warn_of_missing_audio
from pages.widgets.scans import current_scan
from pages.widgets.session import current_workspace
from pages.widgets.text import counted

_SAMPLE_JOB = "sample-survey"


def ready_to_show() -> bool:
    """Whether there is a scan. If not, the sample survey is scanned, and the page shows that."""
    workspace = current_workspace()
    job = workspace.jobs.get(_SAMPLE_JOB)
    if workspace.scans.entries() and not (job and job.running):
        workspace.jobs.forget(_SAMPLE_JOB)
        return True
    title = "Scanning the sample survey"
    return bool(in_background(_SAMPLE_JOB, lambda p: scan_sample_survey(workspace, p), title))


def choose_survey(*, steady: bool = False) -> Survey:
    """Draws the chooser. `steady` tables do not grow under the user's hands while a scan runs."""
    entry = current_scan()
    assert entry is not None
    job = scan_job(current_workspace(), entry)
    if not (steady and job and job.running):
        return open_survey(entry)
    state = entry, job.started, open_scan(entry).thresholds
    if st.session_state.get("steady-survey", [None])[0] != state:
        st.session_state["steady-survey"] = state, open_survey(entry)
    return st.session_state["steady-survey"][1]


def choose_class(survey: Survey, more: tuple[str, ...] = ()) -> str:
    """One of the model's classes or of `more`; at first the one that was detected most."""
    counts = survey.detections["label"].value_counts().to_dict()
    classes = sorted({*survey.scan.classes, *more})
    wanted = st.session_state.get("survey-class") or st.query_params.get("class")
    label = wanted if wanted in classes else max(classes, key=lambda name: counts.get(name, 0))
    key = f"survey-class-{hash(tuple(classes))}"
    st.session_state[key] = st.session_state["survey-class"] = st.query_params["class"] = label
    st.selectbox(
        "Class",
        classes,
        key=key,
        on_change=lambda: st.session_state.update({"survey-class": st.session_state[key]}),
    )
    return label


def warn_of_gaps(survey: Survey) -> None:
    """Recordings that were not analysed must not pass for silence."""
    warn_of_missing_audio(survey.entry, lost_recordings(survey.files))
    outcomes = survey.files["outcome"].value_counts()
    job = scan_job(current_workspace(), survey.entry)
    if job and job.running:
        show_job(job, cancel="Stop")
    elif not survey.scan.finished:
        waiting = outcomes.get("waiting", 0)
        left = f" with {counted(waiting, 'recording')} to go" if waiting else ""
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"The scan stopped{left}.")
            if st.button("Carry on", type="primary"):
                start_scan(current_workspace(), survey.entry)
                st.rerun()
        if job and job.error:
            show_error(job.error)
    if failed := outcomes.get("failed", 0):
        caution(f"{counted(failed, 'recording')} could not be read. *Scan a folder* says why.")


def caution(text: str) -> None:
    st.markdown(f":small[:orange[{text}]]")
