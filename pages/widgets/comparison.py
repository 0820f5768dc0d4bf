"""A stored comparison, experiment or search."""

import streamlit as st

from archesong.evaluation import METRICS, Evaluation, tables, words
from archesong.model import METHODS
from archesong.plots.comparison import curves_figure, differences_figure, folds_figure
from archesong.workspace import SAMPLE_DATASET, Entry
from archesong.workspace.evaluations import dataset_of, start_training
from archesong.workspace.shelf import MAX_NAME_LENGTH
from pages.widgets.frame import chooser, guarded
from pages.widgets.mistakes import changed_labels
from pages.widgets.navigation import PAGES
from pages.widgets.report import download_report, show_cautions, show_details, stored_evaluation
from pages.widgets.session import current_dataset, current_workspace
from pages.widgets.sound import show_figure
from pages.widgets.tables import show_table
from pages.widgets.text import plain


@guarded()
def show_comparison(entry: Entry) -> None:
    workspace = current_workspace()
    if len(workspace.evaluations.entries()) == 1 and current_dataset() != SAMPLE_DATASET:
        st.caption("Results appear here, and are kept. For an example, choose the sample calls.")
        return
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        chooser("Result", workspace.evaluations)
    if (evaluation := stored_evaluation(entry)) is None:
        return
    dataset = dataset_of(workspace, entry)
    with controls:
        metric = st.selectbox("Measure", METRICS, format_func=METRICS.__getitem__, width=200)
        download_report(evaluation, entry.name)

    with st.container(gap="xsmall", key="conclusion"):
        st.markdown(f"#### {plain(words.conclusion(evaluation, metric))}", anchors=False)
        st.caption(plain(words.how_split(evaluation.plan)))
    if evaluation.trials and dataset:
        _offer_training(evaluation, dataset)
    show_cautions(evaluation)
    _figures(evaluation, metric)
    show_table(tables.comparison_table(evaluation, metric), "The methods, the best first")
    st.caption(words.READING_THE_TABLE)
    with st.expander("All measures", type="compact"):
        show_table(tables.metrics_table(evaluation), "Every measure of every method")
    if evaluation.trials:
        with st.expander("What the search tried", type="compact"):
            show_table(tables.trials_table(evaluation), "The settings that were tried")

    methods = tables.ranked(evaluation, "accuracy")
    name = next(iter(methods))
    if len(methods) > 1:
        name = st.selectbox(
            "Look closer at",
            methods,
            format_func=lambda name: methods[name].candidate.title,
            width=360,
            key=f"closer-{entry.key}",
        )
    if changed := changed_labels(methods[name], dataset):
        st.info(f"{changed} Run again to see the effect.", icon=":material/edit:")
    show_details(methods[name], entry)


def _figures(evaluation: Evaluation, metric: str) -> None:
    if evaluation.varied:
        show_figure(curves_figure(evaluation, metric), key="curves", alt="A curve a method")
        return
    several = len(evaluation.methods) > 1
    if not several and not evaluation.grouped:
        return
    columns = st.columns(1 + several, gap="medium")
    with columns[0]:
        show_figure(folds_figure(evaluation, metric), key="folds", alt="Box plots of the folds")
    if several:
        with columns[1]:
            figure = differences_figure(evaluation, metric)
            show_figure(figure, key="differences", alt="Paired differences from the best method")


def _offer_training(evaluation: Evaluation, dataset: Entry) -> None:
    chosen, workspace = evaluation.chosen, current_workspace()
    job = workspace.jobs.get("train")
    if st.button(
        "Train the final model",
        type="primary",
        help="With the chosen settings, on all the examples.",
        disabled=bool(job and job.running),
    ):
        name = f"{METHODS[chosen.method].title} for {dataset.name}"[:MAX_NAME_LENGTH]
        start_training(workspace, dataset, name, chosen.options | {"seed": evaluation.seed})
        st.switch_page(PAGES["train"].script)
