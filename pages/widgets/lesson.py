"""What every teaching page has: settings in its address, Reset, Next, and an exercise.

This module loads no numerical library, so that the title and a message appear at once. A page
imports its own numerical parts inside the `with` block.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import streamlit as st

from archesong.spreadsheets import csv_text
from pages.widgets.frame import guarded, next_step, page
from pages.widgets.navigation import PAGES
from pages.widgets.url_settings import UrlSettings, overwrite

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from archesong.arrays import Floats

_FIRST_USE = (
    "Starting the solver. The first time on a computer it is compiled, which can take a minute."
)

# Streamlit greys the text of axes, which a projector then washes out.
_STYLE = """<style>.xtick text, .ytick text, .xtitle, .ytitle {
    fill: currentColor !important; fill-opacity: 1 !important
}</style>"""


class Lesson(UrlSettings):
    def claims(self, titles: Mapping[str, str]) -> str:
        """A row of the page's parts; returns the chosen key. Each opens on its own defaults."""
        others = tuple(self._texts)
        return self.buttons("Part", "part", titles, clears=others, label_visibility="collapsed")

    def show(self, parts: Mapping[str, tuple[str, Callable[["Lesson"], None]]]) -> None:
        """`claims`, and then the chosen part. Each has a title and a function that draws it."""
        chosen = self.claims({key: title for key, (title, _) in parts.items()})
        parts[chosen][1](self)

    def preset(self, label: str, **settings: object) -> None:
        """A button that shows the present part with these settings and no others."""
        wanted = {"part": self.text("part"), **settings}
        icon = ":material/play_circle:"
        st.button(label, icon=icon, type="tertiary", on_click=overwrite, args=(wanted,))


@contextmanager
def lesson_page(name: str, subtitle: str, *, exercise: str, answer: str) -> Iterator[Lesson]:
    """The frame of the teaching page `name`. `exercise` and `answer` are Markdown."""
    lessons = [other for other, entry in PAGES.items() if entry.group == "Learn"]
    following = [*lessons, "identify"][lessons.index(name) + 1]
    with page(name, subtitle) as heading:
        heading.button("Reset", icon=":material/restart_alt:", on_click=overwrite, args=({},))
        heading.page_link(PAGES[following].script, label="Next", icon=":material/arrow_forward:")
        with guarded(), st.container():
            st.html(_STYLE)
            lesson = Lesson()
            _start_solver()
            yield lesson
        with st.container(border=True):
            st.markdown(f"**Exercise.** {exercise}")
            st.expander("Answer").markdown(answer)
        next_step(following)


@st.cache_resource(show_spinner=_FIRST_USE)
def _start_solver() -> None:
    from archesong.archetypes import DeepArchetypalAnalysis
    from archesong.lessons.point_sets import point_set

    DeepArchetypalAnalysis((4, 3), random_state=0).fit(point_set("ring", 20).points)


def show_figure(figure: "go.Figure", name: str, **more: Any) -> Any:
    """Draw a figure whose camera button saves it as `name`.svg. `name` is also its key."""
    config = {
        "displaylogo": False,
        "modeBarButtons": [["toImage", "resetScale2d"]],
        "toImageButtonOptions": {"format": "svg", "filename": name},
    }
    return st.plotly_chart(figure, key=name, config=config, **more)


def download_atoms(dictionaries: Mapping[str, "Floats"], columns: Sequence[str] = ()) -> None:
    """A button that saves named dictionaries as one CSV table, one row an atom."""

    def table() -> str:
        width = next(iter(dictionaries.values())).shape[1]
        names = columns or (("x", "y") if width == 2 else [f"x{i + 1}" for i in range(width)])
        own = [f"{name} (column)" if name in ("dictionary", "atom") else name for name in names]
        rows = (
            {"dictionary": title, "atom": number, **dict(zip(own, atom, strict=True))}
            for title, atoms in dictionaries.items()
            for number, atom in enumerate(atoms.tolist(), 1)
        )
        return csv_text(["dictionary", "atom", *own], rows)

    st.download_button(
        "Atoms as CSV",
        table,
        "atoms.csv",
        "text/csv",
        icon=":material/download:",
        type="tertiary",
        on_click="ignore",
    )
