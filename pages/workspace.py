"""Everything that is stored: rename it, hand it on or delete it."""

import streamlit as st

from pages.widgets.frame import next_step, page
from pages.widgets.session import current_workspace
from pages.widgets.text import plain

with page("workspace", "Your datasets and models."):
    from pages.widgets.stored import add_model, list_datasets, list_jobs, list_models

    workspace = current_workspace()
    list_jobs()
    st.subheader("Models", anchor=False)
    list_models()
    add_model()
    st.subheader("Datasets", anchor=False)
    list_datasets()
    if workspace.is_visitor:
        st.caption("This workspace is temporary. Download any model that you want to keep.")
    else:
        st.caption(f"Kept in {plain(workspace.folder)}. To back it up, copy that folder.")
    next_step("identify", "Put a model to use.")
