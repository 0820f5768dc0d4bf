"""Small tables of text."""

from collections.abc import Mapping, Sequence
from typing import Literal

import pandas as pd
import streamlit as st

from pages.widgets.text import plain

_ROWS_WITHOUT_SCROLLING = 26


def show_table(rows: Sequence[Mapping[str, str]], alt: str) -> None:
    height: int | Literal["content"] = 520 if len(rows) > _ROWS_WITHOUT_SCROLLING else "content"
    cells = pd.DataFrame(rows).map(plain)
    st.table(cells, border="horizontal", hide_index=True, height=height, alt=alt)
