"""Words for the page."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds emoji, icons, addresses and arrows after the escapes are gone. A word joiner,
# which has no width, breaks them up.
_LIVE_AFTER_ESCAPING = re.compile(r":(?=[\w/+-])|@(?=\w)|www(?=\.)|[-<](?=[->])|[<>~](?==)", re.I)


def plain(text: object) -> str:
    """A user's text, on one line, such that Markdown shows it as it is."""
    line = _LIVE_AFTER_ESCAPING.sub("\\g<0>\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", line)


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as "1 class" and "1,200 examples"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
