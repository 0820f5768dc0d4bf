"""A grid of spectrograms that is answered from the keyboard, a page at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import streamlit as st

from archesong.datasets import Example
from archesong.errors import ArchesongError, BadFileError
from archesong.plots.excerpts import excerpt, picture
from archesong.plots.survey import clock_face
from archesong.survey.verdicts import CONFIRMED, REJECTED, UNSURE
from archesong.threads import map_threads
from archesong.workspace.uploads import shown_name
from pages.widgets.live import Message, channel, live_component

RELABELLED = "relabelled"

_PAGE_SIZE = 12
_HEADROOM = 1.6


class Choice(NamedTuple):
    """An answer, with its key, the words on its button, and those on a card that has it."""

    answer: str
    key: str
    title: str
    done: str


CONFIRM = Choice(CONFIRMED, "Y", "Confirm", "Confirmed")
REJECT = Choice(REJECTED, "N", "Reject", "Rejected")
DOUBT = Choice(UNSURE, "U", "Unsure", "Unsure")
RELABEL = Choice(RELABELLED, "L", "Relabel", "Relabelled")


class Card(NamedTuple):
    sound: Example
    title: str
    caption: str
    answer: str = ""
    instead: str = ""


@dataclass(frozen=True)
class Deck:
    """Sounds to be answered, of which only one page is ever looked at.

    Attributes
    ----------
    key : changes whenever the sounds or their order do
    card : the card of a number, with its answer so far
    answer : stores the answer to a number, with any new label, and returns how to undo that
    first_open : the first number without an answer, where work resumes after a reload
    highest_hz : how high the sounds reach
    tally : how far the work is, in words
    """

    key: str
    size: int
    card: Callable[[int], Card]
    answer: Callable[[int, str, str], Callable[[], object]]
    first_open: int
    highest_hz: float
    tally: str


def card_grid(name: str, deck: Deck, choices: Sequence[Choice], labels: Sequence[str]) -> None:
    """Draw the current page of `deck`. `labels` are offered for relabelling."""
    own = channel(name)
    place = st.session_state.setdefault(f"place-{name}", {})
    if place.get("deck") != deck.key:
        place.update(deck=deck.key, number=min(deck.first_open, deck.size - 1))
        # An undo must never change what is out of sight.
        own.undos.clear()

    def handle(message: Message) -> None:
        if message["deck"] != deck.key:
            raise ArchesongError("The list changed before your last key arrived. Look again.")
        number = min(max(int(message["card"]), 0), deck.size - 1)
        if message["kind"] == "page":
            place["number"] = number
        elif message["kind"] == "play":
            own.play(message, excerpt(deck.card(number).sound).read())
        else:
            take_back = deck.answer(number, str(message["answer"]), str(message["instead"]))

            def undo() -> None:
                take_back()
                place["number"] = own.replies["undone"] = number

            own.can_undo(undo)

    first = place["number"] // _PAGE_SIZE * _PAGE_SIZE
    cards = {n: deck.card(n) for n in range(first, min(first + _PAGE_SIZE, deck.size))}
    top = _HEADROOM * deck.highest_hz
    data = {
        "deck": deck.key,
        "first": first,
        "size": _PAGE_SIZE,
        "total": deck.size,
        "cards": map_threads(lambda number: _drawn(number, cards[number], top), cards),
        "choices": [choice._asdict() for choice in choices],
        "labels": list(labels),
        "tally": deck.tally,
    }
    live_component("cards", name, data, handle)


def place_in_recording(sound: Example) -> str:
    """Such as "1:02:03 in pond/May.wav": recorders give the same names at every site."""
    return f"{clock_face(sound.start or 0)} in {shown_name(sound.file)}"


def _drawn(number: int, card: Card, top: float) -> dict[str, Any]:
    sound = card.sound
    drawn = {**card._asdict(), "number": number, "hint": place_in_recording(sound)}
    del drawn["sound"]
    top = max(top, 1.15 * sound.band[1]) if sound.band else top
    try:
        shown = picture(excerpt(sound), top, width=420, height=200)
    except BadFileError as error:
        return drawn | {"problem": f"{shown_name(sound.file)}: {error.cause}", "scale": ""}
    (start, end), seconds = sound.span(), shown.end - shown.start
    drawn |= {"image": shown.source, "start": shown.start, "end": shown.end}
    drawn["scale"] = f"{seconds:.1f} s · {shown.top / 1000:.1f} kHz"
    if sound.band:
        low, high = (min(hertz / shown.top, 1) for hertz in sound.band)
        drawn["box"] = (start - shown.start) / seconds, low, (end - start) / seconds, high - low
    return drawn
