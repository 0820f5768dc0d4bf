"""Figures of a survey: sites by nights, the hours of the day, and the timelines of recordings."""

from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from archesong.arrays import Floats
from archesong.plots.theme import NEUTRAL, PALETTE, faded, ink_on, new_figure, plot_text, shortened
from archesong.survey.nights import NO_DATE, NOT_ANALYSED, NOT_RECORDED, NOTHING_DETECTED
from archesong.survey.verdicts import CONFIRMED, REJECTED, UNCHECKED, UNSURE

_GREEN, _ORANGE, _RED = "#0B7A55", PALETTE[1], PALETTE[3]
_FAINT, _CLEAR = faded(NEUTRAL, 0.25), faded(NEUTRAL, 0)
_HATCHED = {"shape": "/", "fgcolor": NEUTRAL, "bgcolor": _CLEAR, "solidity": 0.2}
_NIGHT_COLOURS = {
    CONFIRMED: _GREEN,
    UNCHECKED: _ORANGE,
    NOTHING_DETECTED: _FAINT,
    NOT_ANALYSED: _CLEAR,
    NOT_RECORDED: _CLEAR,
}
# The shapes tell them apart without colour.
VERDICT_MARKERS = {
    CONFIRMED: (_GREEN, "circle"),
    UNCHECKED: (_ORANGE, "diamond"),
    UNSURE: (NEUTRAL, "square"),
    REJECTED: (_RED, "x"),
}
_MOST_NIGHTS_WITH_TOTALS, _MOST_NIGHTS_WITH_NUMBERS = 6, 16
_MOST_MOMENTS, _MOST_MOMENTS_A_ROW = 3000, 150


def night_title(night: str) -> str:
    """Such as "1 May 2026"."""
    return night if night == NO_DATE else f"{pd.Timestamp(night):%d %b %Y}".lstrip("0")


def clock_face(seconds: float) -> str:
    """Such as "2:03" or "1:02:03"."""
    minutes, rest = divmod(int(seconds), 60)
    whole = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{whole}:{rest:02}"


def nights_figure(table: pd.DataFrame, chosen: tuple[str, str] | None = None) -> go.Figure:
    """A `site_by_night` table. A cell's `customdata` is its row in the table."""
    sites, nights = (list(dict.fromkeys(table[column])) for column in ("site", "night"))
    cells = table.assign(
        x=pd.Index(nights).get_indexer(table["night"]),
        y=pd.Index(sites).get_indexer(table["site"]),
        row=np.arange(len(table)),
    )
    ticks = range(0, len(nights), -(-len(nights) // 6))
    fixed = {"showgrid": False, "fixedrange": True}
    figure = new_figure(
        90 + max(24, min(48, 400 // len(sites))) * len(sites),
        barmode="overlay",
        legend={"itemclick": False, "itemdoubleclick": False, "traceorder": "normal"},
        xaxis=fixed
        | {
            "title": {"text": "Night beginning on"},
            "tickvals": list(ticks),
            "ticktext": [night_title(nights[tick]) for tick in ticks],
            "range": [-0.5, len(nights) - 0.5],
        },
        yaxis=fixed | _named_rows(sites),
    )
    for status, colour in _NIGHT_COLOURS.items():
        if (own := cells[cells["status"] == status]).empty:
            continue
        has_calls = status in (CONFIRMED, UNCHECKED)
        is_chosen = np.array([cell == chosen for cell in zip(own.site, own.night, strict=True)])
        # Bars, because a heat map reports no clicks.
        figure.add_bar(
            name=status.capitalize(),
            x=own["x"],
            base=own["y"] - 0.44,
            y=np.full(len(own), 0.88),
            width=0.94,
            marker={"color": colour, "line": {"color": _FAINT, "width": 1}},
            marker_pattern=_HATCHED if status == NOT_ANALYSED else None,
            unselected={"marker": {"opacity": 1}},
            customdata=own["row"].tolist(),
            text=[_cell_text(cell, len(nights)) for cell in own.itertuples()],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            textfont={"color": ink_on(colour) if has_calls else NEUTRAL},
            hovertext=[
                f"{plot_text(cell.site)}, {night_title(cell.night)}: {status}<br>"
                f"{cell.hours_analysed:.3g} hours analysed, "
                f"{cell.minutes_with_calls} minutes with calls"
                for cell in own.itertuples()
            ],
            hoverinfo="text",
        )
        for cell in own[is_chosen].itertuples():
            corners = {"x0": cell.x - 0.47, "x1": cell.x + 0.47}
            outline = {
                "color": PALETTE[5],
                "width": 4 if len(nights) <= _MOST_NIGHTS_WITH_NUMBERS else 2,
            }
            figure.add_shape(**corners, y0=cell.y - 0.44, y1=cell.y + 0.44, line=outline)
    return figure.update_layout(showlegend=True)


def _cell_text(cell: Any, n_nights: int) -> str:
    tick = "✓ " if cell.status == CONFIRMED else ""
    if not cell.minutes_analysed or n_nights > _MOST_NIGHTS_WITH_NUMBERS:
        return ""
    total = f" of {cell.minutes_analysed}" if n_nights <= _MOST_NIGHTS_WITH_TOTALS else ""
    return f"{tick}{cell.minutes_with_calls}{total}"


def activity_figure(hours: pd.DataFrame, height: int = 230) -> go.Figure:
    """An `activity_by_hour` table as shares of the minutes analysed, from noon to noon."""
    hours = hours.loc[[*range(12, 24), *range(12)]]
    heard = hours[hours["minutes"] > 0]
    place = (heard.index - 12) % 24
    hover = [
        f"{row.Index:02}:00 to {row.Index + 1:02}:00: calls in {row.calls:,} of "
        f"{row.minutes:,} minutes, confirmed in {row.confirmed:,}"
        for row in heard.itertuples()
    ]
    # A rare animal calls in a few minutes of a hundred.
    top = np.clip(1.2 * np.max((heard["calls"] / heard["minutes"]).to_numpy(), initial=0), 0.05, 1)
    figure = new_figure(
        height,
        barmode="overlay",
        showlegend=False,
        xaxis={
            "title": {"text": "Hour of the day"},
            "tickvals": [tick - 0.5 for tick in range(0, 25, 6)],
            "ticktext": [f"{(tick + 12) % 24:02}:00" for tick in range(0, 25, 6)],
            "range": [-0.6, 23.6],
            "fixedrange": True,
        },
        yaxis={"tickformat": ".0%", "range": [0, top], "fixedrange": True},
    )
    for column, colour in (("minutes", _FAINT), ("calls", _ORANGE), ("confirmed", _GREEN)):
        shares = heard[column] / heard["minutes"]
        figure.add_bar(
            x=place, y=shares, width=0.9, marker_color=colour, hovertext=hover, hoverinfo="text"
        )
    return figure


def timeline_figure(
    files: pd.DataFrame, checked: pd.DataFrame, opened: tuple[str, float] | None = None
) -> go.Figure:
    """A row a recording, with its rows of `checked` and a line at the `opened` file and second.

    Any place on a row can be clicked. Its `customdata` is the number of the row, the seconds into
    that recording, and 1 if a row of `checked` starts there, or else 0.
    """
    longest = max(float(files["duration"].max()), 1.0)
    unit, seconds = ("Minutes", 60) if longest > 120 else ("Seconds", 1)
    # A recorder's files differ at the end of their names, where the time is.
    names = [shortened(PurePosixPath(name).stem[::-1], 26)[::-1] for name in files["name"]]
    figure = new_figure(
        100 + 26 * len(files),
        showlegend=True,
        barmode="overlay",
        # A marker wins over the row behind it from this many pixels away.
        hoverdistance=3,
        xaxis={"title": {"text": f"{unit} into the recording"}, "fixedrange": True},
        yaxis={"showgrid": False, "fixedrange": True} | _named_rows(names),
    )
    figure.add_bar(
        x=files["analysed"] / seconds,
        y=np.arange(len(files)),
        orientation="h",
        width=0.3,
        marker_color=_FAINT,
        unselected={"marker": {"opacity": 1}},
        showlegend=False,
        hoverinfo="skip",
    )
    _add_moments(figure, files["analysed"].to_numpy(float), seconds)
    for verdict, (colour, symbol) in VERDICT_MARKERS.items():
        if (own := checked[checked["verdict"] == verdict]).empty:
            continue
        rows = pd.Index(files["file"]).get_indexer(own["file"])
        gaps = np.full(len(own), np.nan)
        figure.add_scatter(
            x=np.column_stack([own["start"], own["end"], gaps]).ravel() / seconds,
            y=rows.repeat(3),
            mode="lines",
            line={"color": colour, "width": 4},
            legendgroup=verdict,
            showlegend=False,
            hoverinfo="skip",
        )
        figure.add_scatter(
            legendgroup=verdict,
            name=verdict.capitalize(),
            x=(own["start"] + own["end"]) / 2 / seconds,
            y=rows,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 10, "opacity": 1},
            unselected={"marker": {"opacity": 1}},
            customdata=np.column_stack([rows, own["start"], np.ones(len(own))]).tolist(),
            hovertext=[
                verdict if np.isnan(value) else f"{verdict}, confidence {value:.2f}"
                for value in own["confidence"]
            ],
            hoverinfo="text",
        )
    if opened:
        x, y = opened[1] / seconds, files["file"].tolist().index(opened[0])
        line = {"color": PALETTE[5], "width": 3}
        figure.add_shape(type="line", x0=x, x1=x, y0=y - 0.5, y1=y + 0.5, line=line)
    return figure


def _add_moments(figure: go.Figure, lengths: Floats, unit: float) -> None:
    """Unseen bars along each row, because Plotly reports which bar was clicked but not where."""
    most = np.clip(_MOST_MOMENTS // len(lengths), 1, _MOST_MOMENTS_A_ROW)
    step = max(np.ceil(lengths.max() / most), 1)
    rows, numbers = np.nonzero(np.arange(most) * step < lengths[:, None])
    starts = numbers * step
    figure.add_bar(
        base=starts / unit,
        x=np.minimum(step, lengths[rows] - starts) / unit,
        y=rows,
        orientation="h",
        width=1,
        marker={"color": _CLEAR, "line_width": 0},
        showlegend=False,
        customdata=np.column_stack([rows, starts, np.zeros(len(rows))]).tolist(),
        hovertext=[f"Listen from {clock_face(start)}" for start in starts],
        hoverinfo="text",
        hoverlabel={"bgcolor": NEUTRAL, "font_color": ink_on(NEUTRAL)},
    )


def _named_rows(names: list[str]) -> dict[str, object]:
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [plot_text(shortened(name)) for name in names],
        "range": [len(names) - 0.5, -0.5],
    }
