"""Getting one recording: a sample, a file or the microphone."""

from pathlib import Path

import streamlit as st

from archesong.samples import SAMPLE_CLIPS, SAMPLE_SOUNDSCAPE
from archesong.sound.decoding import find_recordings
from archesong.workspace import Entry
from archesong.workspace.uploads import Upload, keep_clip
from pages.widgets.identification import MAX_CLIP_MINUTES
from pages.widgets.session import current_workspace, knows_samples

_MAX_MEGABYTES = 200
_SAMPLE, _UPLOAD, _RECORD = "Pick a sample", "Upload", "Record"


def choose_clip(model: Entry) -> Path | None:
    """The recording that the user has chosen, on disk."""
    st.session_state.setdefault("clip-source", _SAMPLE if knows_samples(model) else _UPLOAD)
    row = st.container(horizontal=True)
    source = row.segmented_control(
        "Recording",
        (_SAMPLE, _UPLOAD, _RECORD),
        key="clip-source",
        required=True,
        label_visibility="collapsed",
    )
    if source == _SAMPLE:
        samples = {file.stem: file for file in (*find_recordings(SAMPLE_CLIPS), SAMPLE_SOUNDSCAPE)}
        name = row.selectbox(
            "Sample clip",
            list(samples),
            format_func=lambda stem: f"{stem.replace('_', ' ')} (synthetic)",
            label_visibility="collapsed",
        )
        if not knows_samples(model):
            st.caption("This model did not learn from the samples, so it may not know them.")
        return samples[name]

    if source == _UPLOAD:
        file = st.file_uploader(
            f"A recording of up to {MAX_CLIP_MINUTES} minutes", max_upload_size=_MAX_MEGABYTES
        )
    else:
        # Streamlit's own 16 kHz would cut off much bird song.
        file = st.audio_input("Record with this device's microphone", sample_rate=48_000)
    if file is None:
        return None
    if model.read_only:
        st.caption("The sample model knows synthetic voices only. Train your own for real animals.")
    name = file.name if source == _UPLOAD else "microphone.wav"
    return keep_clip(current_workspace(), Upload(name, file.getvalue()))
