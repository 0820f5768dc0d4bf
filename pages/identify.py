"""Name the sound in one recording."""

import streamlit as st

from pages.widgets.frame import next_step, page
from pages.widgets.session import current_model

with page("identify", "What does the current model hear in a recording?"):
    from pages.widgets.clip_source import choose_clip
    from pages.widgets.identification import show_calls, show_identification
    from pages.widgets.why import show_why

    model = current_model()
    if file := choose_clip(model):
        with st.container(border=True):
            identification = show_identification(model, file)
        if identification:
            show_calls(identification, file)
            show_why(model, file, identification)
    next_step("scan", "Let the model listen to whole folders of long recordings.")
