"""Components that react at once in the browser, and tell the server afterwards.

Streamlit keeps only a widget's latest value, so quick key presses would get lost. Here the browser
numbers its messages and repeats them until the server has acknowledged them.
"""

import base64
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from archesong.sound.clip import Clip
from pages.widgets.frame import guarded
from pages.widgets.sound import playable

Message = dict[str, Any]

_FOLDER = Path(__file__).with_name("live_parts")
_MOST_UNDONE = 500


@dataclass
class Channel:
    """What one component remembers between runs."""

    acknowledged: dict[str, Any] = field(default_factory=dict)
    replies: dict[str, Any] = field(default_factory=dict)
    """For the browser, once."""
    undos: list[Callable[[], object]] = field(default_factory=list)

    def play(self, message: Message, clip: Clip) -> None:
        """Answer a request for sound."""
        wav, slowdown = playable(clip)
        self.replies["sound"] = {
            "serial": message["serial"],
            "source": f"data:audio/wav;base64,{base64.b64encode(wav).decode()}",
            "start": clip.offset,
            "slowdown": slowdown,
        }

    def can_undo(self, undo: Callable[[], object]) -> None:
        self.undos[:] = [*self.undos[-_MOST_UNDONE:], undo]


def channel(name: str) -> Channel:
    return st.session_state.setdefault(f"channel-{name}", Channel())


def live_component(
    part: str, name: str, data: dict[str, Any], handle: Callable[[Message], None]
) -> None:
    """Draw `part`.js with `data`. Each of its messages but `undo` goes to `handle`, once."""
    own = channel(name)

    def receive() -> None:
        outbox = st.session_state[f"live-{name}"]["outbox"]
        for message in outbox["messages"]:
            known = own.acknowledged.get("sender") == outbox["sender"]
            if known and message["serial"] <= own.acknowledged["serial"]:
                continue
            with guarded():
                own.acknowledged = {"sender": outbox["sender"], "serial": message["serial"]}
                if message["kind"] != "undo":
                    handle(message)
                elif own.undos:
                    own.undos.pop()()

    state = {"acknowledged": own.acknowledged, "canUndo": bool(own.undos), **own.replies}
    component = st.components.v2.component(part, **_sources(part))
    component(key=f"live-{name}", data=data | state, on_outbox_change=receive)
    own.replies = {}


@cache
def _sources(part: str) -> dict[str, Any]:
    def read(ending: str) -> str:
        files = (_FOLDER / f"{name}.{ending}" for name in ("shared", part))
        return "\n".join(file.read_text(encoding="utf-8") for file in files)

    return {"css": read("css"), "js": read("js")}
