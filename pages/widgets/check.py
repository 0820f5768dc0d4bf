"""How well a model will do on new recordings, in plain words first."""

import streamlit as st

from archesong.evaluation import Evaluation, tables, words
from archesong.evaluation.splits import NothingToTestError
from archesong.workspace import SAMPLE_DATASET, Entry
from archesong.workspace.evaluations import check_job_name, dataset_of, start_check
from pages.widgets.frame import guarded, link
from pages.widgets.jobs import show_job
from pages.widgets.mistakes import changed_labels
from pages.widgets.model_summary import show_training
from pages.widgets.report import download_report, show_cautions, show_details, stored_evaluation
from pages.widgets.session import current_workspace
from pages.widgets.tables import show_table
from pages.widgets.text import plain


def show_model(entry: Entry, dataset: Entry) -> None:
    """The current model and its check. The sample model is shown with the sample calls only."""
    if entry.read_only and dataset != SAMPLE_DATASET:
        return
    with st.container(border=True):
        if entry.read_only:
            st.caption(
                "An example: the check of the sample model. Its calls are synthetic, "
                "and easier than real ones."
            )
        else:
            show_training(entry, dataset)
        _show_check(entry)


@guarded()
def _show_check(model: Entry) -> None:
    workspace = current_workspace()
    job = workspace.jobs.get(check_job_name(model))
    if job and isinstance(job.error, NothingToTestError):
        st.warning(f"The model can be used. {plain(job.error)}", icon=":material/warning:")
        return
    with st.container():
        show_job(job)
    if job and job.running:
        return
    evaluation = stored_evaluation(model)
    if evaluation:
        _show_answer(evaluation, model)
    unfinished = evaluation is None or evaluation.cancelled
    if unfinished and not model.read_only and dataset_of(workspace, model):
        st.button(
            "Check it again" if job or evaluation else "Check it",
            help="Train and test on parts of its dataset, to see how often it will be right.",
            on_click=guarded()(start_check),
            args=(workspace, model),
        )
    if evaluation:
        (outcome,) = evaluation.methods.values()
        show_details(outcome, model)


def _show_answer(evaluation: Evaluation, model: Entry) -> None:
    (outcome,) = evaluation.methods.values()
    with st.container(gap="xsmall", key="check"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.header(words.headline(outcome), anchor=False)
            download_report(evaluation, model.name)
        st.markdown(f"{plain(words.expectation(outcome))}  \n{plain(words.weak_spots(outcome))}")
    show_cautions(evaluation)
    if changed := changed_labels(outcome, dataset_of(current_workspace(), model)):
        st.info(f"{changed} Train again to learn from the change.", icon=":material/edit:")
    with st.expander("How this was measured", type="compact"):
        st.markdown(
            "Models like this one were trained on part of the dataset and tested on the rest. "
            + plain(words.how_split(evaluation.plan))
            + " Another site, season or recorder can be harder."
        )
        show_table(tables.metrics_table(evaluation), "Every measure")
        st.caption(
            "Brackets hold 95% intervals over recordings or groups. Once decoded, the examples "
            f"took {words.duration(outcome.train_seconds)} to learn from, and a clip took "
            f"{words.duration(outcome.classify_seconds)} to classify."
        )
        link("compare", "Compare it with other methods")
