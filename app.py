"""The home page."""

import streamlit as st

from pages.widgets.frame import page
from pages.widgets.navigation import PAGES

with page(
    "home",
    "Archesong learns your sounds from a few labelled recordings. "
    "Out of the box it knows no real species.",
    title="Teach it a few calls. It names the rest.",
):
    result = st.container(border=True)

    lessons = [name for name, entry in PAGES.items() if entry.group == "Learn"]
    ways = [
        ("identify", "Try the example", "Identify more sample clips. You need no recordings."),
        ("examples", "Use my recordings", "Bring labelled clips, or mark calls in long files."),
        *(
            (name, "Learn how it works", "Play with the geometry behind it.")
            for name in lessons[:1]
        ),
    ]
    for column, (name, label, text) in zip(st.columns(len(ways), border=True), ways, strict=True):
        with column.container(gap="xsmall"):
            st.page_link(PAGES[name].script, label=f"**{label}**", icon=PAGES[name].icon)
            st.caption(text)

    st.markdown("**How good is it on real recordings?**")
    # From docs/benchmarks.md; a test keeps the two in step.
    figures = {
        "Archesong": "70%",
        "BirdNET's embedding, with logistic regression": "82%",
        "Archesong with BirdNET's embedding": "87%",
    }
    for column, (name, figure) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(name, figure)
    st.caption(
        "The share of new recordings named rightly, among 20 bird species learnt from about five "
        "recordings each. BirdNET was pretrained on these species. The sample above is synthetic, "
        "so its scores say nothing about real animals."
    )

    # Drawn last, so that the rest is on screen while the numerical libraries load.
    with result:
        with st.spinner("Opening a sample recording"):
            from pages.widgets.identification import show_home_identification

        show_home_identification()
