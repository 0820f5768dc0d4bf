"""The form that trains a model."""

from collections import Counter

import streamlit as st

from archesong.workspace import Entry
from archesong.workspace.datasets import lost_examples, open_dataset
from archesong.workspace.evaluations import start_training
from archesong.workspace.shelf import MAX_NAME_LENGTH
from pages.widgets.birdnet import birdnet_settings
from pages.widgets.classes import show_classes
from pages.widgets.frame import chooser, guarded
from pages.widgets.jobs import show_job
from pages.widgets.method_settings import method_options
from pages.widgets.missing import warn_of_missing_audio
from pages.widgets.session import current_workspace


def training_form(dataset: Entry) -> None:
    workspace = current_workspace()
    job = workspace.jobs.get("train")
    stem = dataset.name.removesuffix(" (synthetic)")[: MAX_NAME_LENGTH - 6]
    suggestion = workspace.models.free_name(f"{stem} model")
    with st.container(border=True), guarded():
        with (row := st.container(horizontal=True, vertical_alignment="bottom")):
            chooser("Learn from", workspace.datasets)
            typed = st.text_input("Model name", max_chars=MAX_NAME_LENGTH, placeholder=suggestion)
            name = typed.strip() or suggestion
        warn_of_missing_audio(dataset, lost_examples(dataset))
        show_classes(Counter(e.label for e in open_dataset(dataset).examples if e.label))
        network = birdnet_settings()
        with st.expander("Method and settings", icon=":material/tune:", type="compact"):
            options = method_options(network or {})
        waiting = network is None or bool(job and job.running)
        if row.button("Train", type="primary", width=120, disabled=waiting):
            start_training(workspace, dataset, name, options)
            st.rerun()
    with st.container():
        show_job(job)
