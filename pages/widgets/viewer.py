"""A recording of any length to scroll, zoom and play: the server's side of viewer.js."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from archesong.datasets import Example
from archesong.plots.excerpts import overview, picture
from archesong.sound.decoding import AudioInfo, audio_info
from pages.widgets.live import Message, channel, fingerprint, live_component

View = dict[str, float]
"""What is in sight: its `start`, its `seconds`, and its `top` in Hz."""

_FIRST_VIEW_SAMPLES, _LONGEST_VIEW_SAMPLES, _LONGEST_VIEW_SECONDS = 1_000_000, 6_000_000, 120
_TOPS_HZ = (500, 1000, 2000, 4000, 8000, 12_000, 16_000, 24_000, 48_000, 96_000)
_USUAL_TOP_HZ, _FASTEST_AUDIBLE_RATE = 8000, 96_000


def view_at(recording: Example, time: float, seconds: float, lead: float, highest: float) -> View:
    """Up to `seconds`, of which the share `lead` lies before `time`, and `highest` Hz or more."""
    info = audio_info(recording.file)
    seconds = min(seconds, _FIRST_VIEW_SAMPLES / info.rate, info.duration)
    wanted = max(_USUAL_TOP_HZ, highest) if info.rate <= _FASTEST_AUDIBLE_RATE else info.rate
    top = next((top for top in _tops(info) if top >= wanted), info.rate / 2)
    return _within(info, {"start": time - lead * seconds, "seconds": seconds, "top": top})


def in_view(recording: Example, view: View) -> Example:
    return replace(recording, start=view["start"], end=view["start"] + view["seconds"])


def show_viewer(
    part: str,
    recording: Example,
    view: View,
    data: dict[str, Any],
    edit: Callable[[Message], None] | None = None,
) -> None:
    """Draw a subclass of `Viewer`, whose `data` hold `boxes` and the `colours` of their labels.

    `view` follows the user. Messages that neither look nor play go to `edit`.
    """
    # The browser is told a fingerprint, not a path, and can name no other file.
    own, identity, info = channel(part), fingerprint(recording.file), audio_info(recording.file)

    def handle(message: Message) -> None:
        if message["file"] != identity:
            return
        if message["kind"] == "view":
            view.update(_within(info, message["view"]))
        elif message["kind"] == "play":
            start = float(message["start"])
            end = min(float(message["end"]), start + _longest_view(info))
            own.play(message, replace(recording, start=start, end=end).read())
        elif edit:
            edit(message)

    shown = {
        "file": identity,
        "duration": info.duration,
        "longest": _longest_view(info),
        "tops": _tops(info),
        "view": view,
        "picture": picture(in_view(recording, view), view["top"], 1400, 420)._asdict(),
        "overview": overview(recording.file, view["top"]),
    }
    live_component(part, part, shown | data, handle)


def _tops(info: AudioInfo) -> list[float]:
    return [*(top for top in _TOPS_HZ if top < info.rate / 2), info.rate / 2]


def _longest_view(info: AudioInfo) -> float:
    return min(_LONGEST_VIEW_SECONDS, _LONGEST_VIEW_SAMPLES / info.rate, info.duration)


def _within(info: AudioInfo, view: View) -> View:
    seconds = min(max(view["seconds"], 0.01), _longest_view(info))
    start = min(max(view["start"], 0.0), info.duration - seconds)
    return {"start": start, "seconds": seconds, "top": max(view["top"], _TOPS_HZ[0])}
