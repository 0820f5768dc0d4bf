"""Where and when a class was heard, and the exports."""

import streamlit as st

from pages.widgets.frame import next_step, page
from pages.widgets.session import current_workspace

with page("results", "Where and when each class was heard."):
    from archesong.survey.checked import checked_list
    from archesong.workspace.reviews import verdicts_on
    from pages.widgets.results import show_results
    from pages.widgets.survey_exports import export_buttons
    from pages.widgets.survey_settings import choose_zone, edit_sites, warn_of_missing_clocks
    from pages.widgets.surveys import choose_class, choose_survey, ready_to_show, warn_of_gaps

    if ready_to_show():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            survey = choose_survey()
            verdicts = verdicts_on(current_workspace(), survey)
            checked = checked_list(survey.events, survey.detected, survey.files, verdicts)
            label = choose_class(survey, tuple(checked["label"].unique()))
            choose_zone(survey)
            edit_sites(survey)
        with st.container(gap="xsmall"):
            warn_of_gaps(survey)
            warn_of_missing_clocks(survey)
        if len(survey.files):
            show_results(survey, checked, label)
            export_buttons(survey, checked, label)
    next_step("review", "A night stays unchecked until you confirm a call in it.")
