"""The form that tries a sample of some recordings, and starts a scan of them."""

from pathlib import Path

import streamlit as st

from archesong.datasets import Example
from archesong.plots.scores import percent
from archesong.plots.spectrogram import Box
from archesong.plots.theme import class_colours
from archesong.progress import Progress
from archesong.samples import SAMPLE_SURVEY
from archesong.sound.clock import zone_names
from archesong.survey.durations import spoken
from archesong.survey.events import DEFAULT_THRESHOLD, Event
from archesong.survey.trial import Trial, try_sample
from archesong.workspace import Entry
from archesong.workspace.models import open_model
from archesong.workspace.scans import create_scan, start_scan
from archesong.workspace.shelf import MAX_NAME_LENGTH
from archesong.workspace.uploads import Upload, shown_name
from pages.widgets.folders import choose_folder
from pages.widgets.frame import chooser, guarded
from pages.widgets.jobs import show_job
from pages.widgets.session import current_model, current_workspace, knows_samples
from pages.widgets.sound import show_sound
from pages.widgets.text import counted, plain

_SAMPLE, _LOCAL, _UPLOAD = "Sample survey", "A folder on this computer", "Upload"
_SAME_ZONE = "The same as mine"
_SHOWN_EVENTS = 3


def scan_form() -> None:
    workspace = current_workspace()
    scans = workspace.scans.entries()
    # A new scan folds the form away, and lets go of any uploaded files.
    key = f"new-scan-{scans[0].key if scans else ''}"
    # Open for a model that has scanned nothing, and then whichever is chosen in it.
    if all(scan.facts["model_key"] != current_model().key for scan in scans):
        st.session_state[f"{key}-open"] = True
    expanded = f"{key}-open" in st.session_state
    with st.expander("New scan", expanded, icon=":material/add:", key=key), guarded():
        _form(key, current_model())
    with st.container():
        show_job(workspace.jobs.get("new-scan"))


def _form(key: str, model: Entry) -> None:
    workspace = current_workspace()
    ways = (_SAMPLE, _UPLOAD) if workspace.is_visitor else (_SAMPLE, _LOCAL, _UPLOAD)
    st.session_state.setdefault("scan-source", ways[0] if knows_samples(model) else ways[1])
    way = st.segmented_control(
        "Recordings", ways, key="scan-source", required=True, label_visibility="collapsed"
    )
    path, files, suggestion = None, [], "My recordings"
    if way == _SAMPLE:
        path, suggestion = SAMPLE_SURVEY, "Sample survey (synthetic)"
        st.caption("Synthetic recordings of the sample voices, from three sites over four nights.")
    elif way == _LOCAL:
        if path := choose_folder("scan"):
            suggestion = path.name[:MAX_NAME_LENGTH].strip() or suggestion
    else:
        files = st.file_uploader("Recordings to scan", accept_multiple_files=True, key=f"{key}-up")

    suggestion = workspace.scans.free_name(suggestion)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chooser("Listen with", workspace.models)
        name = st.text_input("Scan name", placeholder=suggestion, key=f"{key}-name")
        zone, recorder_zone = _zones()
    if model.read_only and way != _SAMPLE:
        st.caption("The sample model knows synthetic voices only. Train your own for real animals.")

    trial_name = f"trial {model.key} {path}"
    with st.container(horizontal=True):
        starting = st.button("Scan", type="primary", width=120, disabled=not (path or files))
        trying = way != _UPLOAD and st.button(
            "Try a sample",
            disabled=not path,
            help="Scans a few minutes from all over the folder, and says how long the rest takes.",
        )
    if trying and path:
        workspace.jobs.start(
            trial_name,
            lambda progress: try_sample(open_model(model, progress), path, progress),
            "Trying a sample",
        )
    if show_job(job := workspace.jobs.get(trial_name)) and job and job.result:
        _show_trial(job.result, class_colours(open_model(model).classes))

    if starting:
        uploads = [Upload(file.name, file.getvalue()) for file in files]

        def begin(progress: Progress) -> Entry:
            entry = create_scan(
                workspace,
                model,
                [path] if path else [],
                name.strip() or suggestion,
                uploads=uploads,
                zone=zone,
                recorder_zone=recorder_zone,
                progress=progress,
            )
            start_scan(workspace, entry)
            return entry

        workspace.jobs.start("new-scan", begin, "Preparing the scan").wait(0.5)
        st.rerun()


def _zones() -> tuple[str, str | None]:
    names = zone_names()
    own = st.context.timezone
    zone = st.selectbox(
        "Your time zone",
        names,
        names.index(own) if own in names else 0,
        help="Results are given in this zone. It can be changed after the scan.",
    )
    recorder_zone = st.selectbox(
        "Recorders' time zone",
        [_SAME_ZONE, *names],
        help="For times in file names. A recorder that states its zone is taken at its word.",
    )
    return zone, None if recorder_zone == _SAME_ZONE else recorder_zone


def _show_trial(trial: Trial, colours: dict[str, str]) -> None:
    found = [each for each in trial.events if each[1].confidence >= DEFAULT_THRESHOLD]
    bad = {file: header.cause for file, header in trial.headers.items() if header.cause}
    with st.container(horizontal=True, key="trial"):
        st.metric("Recordings", f"{len(trial.headers) - len(bad):,}")
        st.metric("Audio", spoken(trial.total_seconds))
        st.metric("Time needed", f"about {spoken(max(trial.needed_seconds, 1))}")
        st.metric(f"Detections in {spoken(trial.sampled_seconds)} tried", f"{len(found):,}")
    if bad:
        file, cause = next(iter(bad.items()))
        st.warning(
            f"{counted(len(bad), 'file')} cannot be read and will be left out. "
            f"{'The first: ' if len(bad) > 1 else ''}“{plain(shown_name(file))}”: {plain(cause)}.",
            icon=":material/warning:",
        )
    if not found:
        st.caption("Nothing was detected in the sample. A rare call may still turn up in the rest.")
        return
    # The best of each class first, then of each recording, so that no animal fills the row.
    of_classes = {event.label: (file, event) for file, event in reversed(found)}
    of_files = {file: (file, event) for file, event in reversed(found)}
    best = [
        each for kind in (of_classes, of_files) for each in sorted(kind.values(), key=found.index)
    ]
    shown = list(dict.fromkeys([*best, *found]))[:_SHOWN_EVENTS]
    for number, (column, each) in enumerate(zip(st.columns(_SHOWN_EVENTS), shown, strict=False)):
        with column:
            _show_event(*each, colours[each[1].label], f"trial-{number}")


def _show_event(file: Path, event: Event, colour: str, key: str) -> None:
    band, end = (event.low_hz, event.high_hz), min(event.end, event.start + 8)
    box = Box(event.start, end, band, event.label, colour, percent(event.confidence))
    show_sound(Example(file, None, event.start, end).read(0.5), [box], key=key, height=170)
    st.caption(plain(shown_name(file)))
