"""Everything that is stored: rename it, hand it on or delete it."""

import streamlit as st

from pages.widgets.frame import next_step, page
from pages.widgets.session import current_workspace
from pages.widgets.text import plain

with page("workspace", "Your datasets, models and scans."):
    from pages.widgets.stored import (
        add_model,
        list_datasets,
        list_evaluations,
        list_jobs,
        list_models,
        list_scans,
    )

    workspace = current_workspace()
    list_jobs()
    st.subheader("Models", anchor=False)
    list_models()
    add_model()
    st.subheader("Datasets", anchor=False)
    list_datasets()
    if workspace.scans.entries() or workspace.scans.damaged():
        st.subheader("Scans", anchor=False)
        list_scans()
    if len(workspace.evaluations.entries()) > 1 or workspace.evaluations.damaged():
        st.subheader("Comparisons", anchor=False)
        list_evaluations()
    if workspace.is_visitor:
        st.caption("This workspace is temporary. Download any model that you want to keep.")
    else:
        st.caption(f"Kept in {plain(workspace.folder)}. To back it up, copy that folder.")
    next_step("identify", "Put a model to use.")
