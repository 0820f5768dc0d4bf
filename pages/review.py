"""Check a scan's detections by eye and ear."""

import streamlit as st

from pages.widgets.frame import next_step, page
from pages.widgets.session import current_workspace

with page("review", "Check what the scan found. Every answer is saved at once."):
    from archesong.workspace.reviews import verdicts_on
    from pages.widgets.review_outcomes import show_outcomes
    from pages.widgets.reviewing import choose_queue, review_grid
    from pages.widgets.surveys import choose_class, choose_survey, ready_to_show, warn_of_gaps

    if ready_to_show():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            survey = choose_survey(steady=True)
            label, queue = choose_class(survey), choose_queue()
        verdicts = verdicts_on(current_workspace(), survey)
        with st.container(gap="xsmall"):
            warn_of_gaps(survey)
            review_grid(survey, label, queue, verdicts)
        show_outcomes(survey, label, verdicts)
    next_step("results", "See which sites and nights have calls, and export the list.")
