"""When a recording began, and on which recorder. A file's modification time is never used."""

import re
import struct
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from os import SEEK_CUR, PathLike
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import soundfile

from archesong.errors import SettingError

Source = Literal["GUANO", "AudioMoth comment", "file name"]

_OFFSET = r"UTC(?:(?P<sign>[+-])(?P<hours>\d{1,2})(?::?(?P<minutes>\d\d))?)?"
_COMMENT_TIME = re.compile(rf"Recorded at (\d\d:\d\d:\d\d)\S* (\d\d/\d\d/\d{{4}}) \(({_OFFSET})\)")
_COMMENT_RECORDER = re.compile(r"by AudioMoth (\w+)")
_NAME_TIME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)-?(\d\d)-?(\d\d)[_T$ -]?(\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)(Z\b)?"
)
_TRIGGERED_NAME = re.compile(r"\d{6}T\.\w+$", re.IGNORECASE)
_MAX_CHUNKS, _MAX_GUANO_BYTES = 64, 2**20


@dataclass(frozen=True)
class Clock:
    """What is known of a recording's place in time.

    Attributes
    ----------
    start : the time of the first sample, with its zone; None if unknown
    recorder : a serial number or the prefix of the file's name; "" if unknown
    source : where `start` was found
    reason : why there is no `start`, in words for the user
    """

    start: datetime | None
    recorder: str = ""
    source: Source | None = None
    reason: str = ""

    def at(self, seconds: float) -> datetime | None:
        """The time `seconds` into the recording, right across a change of summer time too."""
        if self.start is None:
            return None
        moment = self.start.astimezone(UTC) + timedelta(seconds=seconds)
        return moment.astimezone(self.start.tzinfo)


def time_zone(name: str) -> tzinfo:
    """The zone called `Europe/Berlin`, `UTC`, `UTC-5` or `UTC+5:30`."""
    with suppress(ValueError, OSError, ZoneInfoNotFoundError):
        if not (offset := re.fullmatch(_OFFSET, name.strip().upper())):
            return ZoneInfo(name.strip())
        shift = timedelta(hours=int(offset["hours"] or 0), minutes=int(offset["minutes"] or 0))
        return timezone(-shift if offset["sign"] == "-" else shift)
    raise SettingError(f"{name!r} is not a time zone such as Europe/Berlin, UTC or UTC+5:30")


@cache
def zone_names() -> list[str]:
    """The zones to choose from."""
    # Recorders do not change to summer time, so theirs is often a fixed offset.
    offsets = [f"UTC{hours:+}" for hours in range(-12, 15) if hours]
    places = [name for name in available_timezones() if "/" in name and name[:4] != "Etc/"]
    return ["UTC", *sorted(places), *offsets]


def read_clock(path: str | PathLike[str], zone: str | tzinfo | None = None) -> Clock:
    """The clock from GUANO, else from AudioMoth's comment, else from the file's name.

    `zone` is that of times which do not state their own. Without it they are unknown.
    """
    path, zone = Path(path), time_zone(zone) if isinstance(zone, str) else zone
    guano, comment = _guano(path), _comment(path)
    stamps = list(_NAME_TIME.finditer(path.stem))
    moth = _COMMENT_RECORDER.search(comment)
    prefix = path.stem[: stamps[0].start()].strip("_-. ") if stamps else ""
    recorder = guano.get("Serial") or (moth[1] if moth else prefix)
    if any(map(_TRIGGERED_NAME.search, (path.name, guano.get("Original Filename", "")))):
        reason = "a triggered AudioMoth recording leaves out its silences: expand it first"
        return Clock(None, recorder, reason=reason)
    found: dict[Source, list[datetime | None]] = {
        "GUANO": [_iso_time(guano.get("Timestamp", ""))],
        "AudioMoth comment": [_comment_time(comment)],
        "file name": [_iso_time("{}-{}-{}T{}:{}:{}{}".format(*s.groups(""))) for s in stamps],
    }
    reason = "neither the file nor its name gives a time"
    for source, times in found.items():
        known = [time.replace(tzinfo=time.tzinfo or zone) for time in times if time]
        if known and all(time.tzinfo for time in known):
            return Clock(min(known), recorder, source)
        if known:
            reason = "its time is in no stated zone: give the recorder's time zone"
    return Clock(None, recorder, reason=reason)


def _iso_time(text: str) -> datetime | None:
    with suppress(ValueError):
        time = datetime.fromisoformat(text)
        # A date alone is not midnight, and 1970 is a clock that nobody set.
        if ":" in text and 1970 < time.year < 2200:
            return time
    return None


def _comment_time(comment: str) -> datetime | None:
    with suppress(SettingError):
        if match := _COMMENT_TIME.search(comment):
            day, month, year = match[2].split("/")
            time = _iso_time(f"{year}-{month}-{day}T{match[1]}")
            return time and time.replace(tzinfo=time_zone(match[3]))
    return None


def _comment(path: Path) -> str:
    # Only the formats that keep AudioMoth's comment: libsndfile's MP3 reader writes to stderr.
    if path.suffix.lower() in {".wav", ".flac"}:
        with suppress(soundfile.LibsndfileError, UnicodeError), soundfile.SoundFile(path) as sound:
            return sound.comment
    return ""


def _guano(path: Path) -> dict[str, str]:
    """The fields of a WAV's `guan` chunk. The `guano` package cannot open float WAVs."""
    with suppress(OSError, struct.error), path.open("rb") as file:
        if file.read(12)[8:] == b"WAVE":
            for _ in range(_MAX_CHUNKS):
                name, size = struct.unpack("<4sI", file.read(8))
                if name == b"guan":
                    text = file.read(min(size, _MAX_GUANO_BYTES)).decode(errors="replace")
                    fields = (line.partition(":") for line in text.split("\n"))
                    return {key.strip(): value.strip(" \t\r\0") for key, _, value in fields}
                file.seek(size + size % 2, SEEK_CUR)
    return {}
