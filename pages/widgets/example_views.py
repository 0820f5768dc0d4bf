"""The parts of the Examples page, and the step that suits the dataset next."""

import streamlit as st

from archesong.labels import is_background
from archesong.workspace import Entry
from pages.widgets.frame import next_step

_ALL, _MARK, _SIMILAR, _BACKGROUND = "All examples", "Mark calls", "Find similar", "Add background"
_ENOUGH_CALLS, _ENOUGH_BACKGROUND = 8, 12


def choose_view() -> str:
    views = (_ALL, _MARK, _SIMILAR, _BACKGROUND)
    return st.segmented_control(
        "View",
        views,
        default=_ALL,
        required=True,
        key="view",
        bind="query-params",
        label_visibility="collapsed",
    )


def show_view(view: str, entry: Entry) -> None:
    """Each view loads its own libraries, so that the others do not wait for them."""
    from archesong.workspace.datasets import lost_examples
    from pages.widgets.missing import warn_of_missing_audio

    warn_of_missing_audio(entry, lost_examples(entry))
    if view == _ALL:
        from pages.widgets.example_table import show_examples
        from pages.widgets.importing import import_recordings

        import_recordings(entry)
        show_examples(entry)
    elif view == _MARK:
        from pages.widgets.marking import mark_calls

        mark_calls(entry)
    else:
        from pages.widgets.suggestions import offered_background, similar_calls

        (similar_calls if view == _SIMILAR else offered_background)(entry)


def next_view(view: str, entry: Entry) -> None:
    """On to training, unless the dataset lacks something that another view adds."""
    from archesong.workspace.datasets import open_dataset

    if view == _ALL:
        dataset = open_dataset(entry)
    else:
        from archesong.workspace.marks import open_for_marking

        dataset = open_for_marking(entry)
    calls = [e for e in dataset.labelled.examples if not is_background(e.label or "")]
    few_marks = len(calls) < _ENOUGH_CALLS and any(call.marked for call in calls)
    one_class = len({call.label for call in calls}) == 1
    n_background = len(dataset.labelled.examples) - len(calls)
    if not calls and view != _MARK:
        _go_on(_MARK, "Nothing is labelled yet. Draw a box around a few calls.")
    elif view == _MARK and (few_marks or not calls):
        _go_on(_SIMILAR, "Two or three boxes are enough to search for more.")
    elif one_class and n_background < _ENOUGH_BACKGROUND and view != _BACKGROUND:
        _go_on(_BACKGROUND, "With one class, a model also needs examples of everything else.")
    else:
        next_step("train", "Turn these examples into a model.")


def _go_on(view: str, why: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.button(
            f"**Next: {view}**",
            icon=":material/arrow_forward:",
            type="tertiary",
            on_click=st.session_state.update,
            args=({"view": view},),
        )
        st.markdown(f":gray[{why}]")
