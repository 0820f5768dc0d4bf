"""Small summaries of classes and of what was left out."""

from collections.abc import Iterable, Mapping

import streamlit as st

from archesong.plots.theme import class_colours, shortened
from pages.widgets.text import counted, plain

_CLASSES_SHOWN = 24


def show_classes(counts: Mapping[str, int]) -> None:
    """Each class with its colour and its number of examples."""
    chips = [
        f':color[●]{{foreground="{colour}"}} {plain(shortened(name, 40))}'
        + f" :gray[{counts[name]:,}]"
        for name, colour in class_colours(counts).items()
    ]
    # Lines break between classes only.
    chips = [chip.replace(" ", "\u00a0").replace("-", "-\u2060") for chip in chips]
    if len(chips) > _CLASSES_SHOWN:
        chips[_CLASSES_SHOWN:] = [f":gray[and {len(chips) - _CLASSES_SHOWN:,} more]"]
    st.markdown("\u2003 ".join(chips))


def show_skipped(skipped: Iterable[Iterable[str]]) -> None:
    """Pairs of a file and why it was not used, folded away."""
    if rows := [dict(zip(("File", "Why"), pair, strict=True)) for pair in skipped]:
        with st.expander(f"{counted(len(rows), 'item')} skipped", icon=":material/warning:"):
            st.dataframe(rows, alt="What was skipped, and why")
