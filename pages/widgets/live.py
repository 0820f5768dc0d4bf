"""Components that react at once in the browser, and tell the server afterwards.

Streamlit keeps only a widget's latest value, so quick key presses would get lost. Here the browser
numbers its messages and repeats them until the server has acknowledged them. After a
laptop's sleep or a restart the server has a new session, and they are repeated to that.
"""

import base64
import hashlib
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from archesong.sound.clip import Clip
from archesong.workspace import Entry
from pages.widgets.frame import guarded
from pages.widgets.session import use
from pages.widgets.sound import playable

Message = dict[str, Any]

_FOLDER = Path(__file__).with_name("live_parts")
_BASES = {"cards": ("shared",), "marker": ("shared", "viewer"), "listener": ("shared", "viewer")}
_MOST_UNDONE = 500


@dataclass
class Channel:
    """What one component remembers between runs."""

    key: str
    address: str = field(default_factory=secrets.token_hex)
    """A new session is handed the browser's last messages, which the old one may have handled."""
    handle: Callable[[Message], None] | None = None
    acknowledged: dict[str, Any] = field(default_factory=dict)
    replies: dict[str, Any] = field(default_factory=dict)
    """For the browser, once."""
    undos: list[Callable[[], object]] = field(default_factory=list)
    made: Entry | None = None
    """What a handler has stored, and is to become current."""
    copies: dict[Entry, Entry] = field(default_factory=dict)
    """Where the edits of each read-only entry go."""
    # A run that a newer one has replaced may still be at work.
    _turn: threading.Lock = field(default_factory=threading.Lock)

    def catch_up(self) -> None:
        """Handle the messages that are new. Every page's frame calls this."""
        outbox = st.session_state.get(self.key, {}).get("outbox")
        with self._turn:
            for message in outbox["messages"] if outbox and outbox["to"] == self.address else ():
                known = self.acknowledged.get("sender") == outbox["sender"]
                if known and message["serial"] <= self.acknowledged["serial"]:
                    continue
                with guarded():
                    self.acknowledged = {"sender": outbox["sender"], "serial": message["serial"]}
                    if message["kind"] == "undo":
                        if self.undos:
                            self.undos.pop()()
                    elif self.handle:
                        self.handle(message)
            if self.made:
                use(self.made)
                self.made = None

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
    return st.session_state.setdefault("channels", {}).setdefault(name, Channel(f"live-{name}"))


def fingerprint(*parts: object) -> str:
    """A name for what a message is about. Unlike `hash`, it is the same after a restart."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def live_component(
    part: str, name: str, data: dict[str, Any], handle: Callable[[Message], None]
) -> None:
    """Draw `part`.js with `data`. Each of its messages but `undo` goes to `handle`, once.

    `handle` must not touch Streamlit, nor its session state: there the next key press would cut it
    short.
    """
    own = channel(name)
    own.handle = handle
    state = {"acknowledged": own.acknowledged, "canUndo": bool(own.undos), **own.replies}
    component = st.components.v2.component(part, **_sources(part))
    component(
        key=own.key, data={**data, **state, "address": own.address}, on_outbox_change=own.catch_up
    )
    own.replies = {}


@cache
def _sources(part: str) -> dict[str, Any]:
    def read(ending: str) -> str:
        files = (_FOLDER / f"{name}.{ending}" for name in (*_BASES[part], part))
        return "\n".join(file.read_text(encoding="utf-8") for file in files)

    return {"css": read("css"), "js": read("js")}
