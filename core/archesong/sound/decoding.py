"""Recordings as one channel of float32, whole, in part or block by block."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path, PurePath

import numpy as np
import soundfile
import soxr

from archesong.arrays import Floats
from archesong.errors import BadFileError
from archesong.files import FileState
from archesong.sound.decoders import open_decoder
from archesong.sound.mixing import Mix

AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".bwf", ".rf64", ".w64", ".flac", ".wv", ".aif", ".aiff", ".aifc", ".caf"}
    | {".au", ".mp3", ".mpga", ".mp2", ".ogg", ".oga", ".opus", ".m4a", ".mp4", ".aac", ".3gp"}
    | {".amr", ".webm", ".wma"}
)
MIN_RATE, MAX_RATE = 1_000, 1_000_000
MAX_CHANNELS = 64
MAX_DAYS = 31
MAX_READ_MINUTES = 30
MAX_READ_SAMPLES = 200_000_000

# Of all channels together. A file of one block is fitted its mix on all of it; a longer one on
# probes, which stay near the start so that a compressed file need not be searched.
_BLOCK_VALUES = 2**23
_N_PROBES, _PROBE_FRAMES, _PROBED_FRAMES = 15, 2**15, 2**24
_LOUDEST_SAMPLE = 2.0**32
_BROWSER_RATES = 8_000, 48_000
_CLUTTER = {"__macosx", "$recycle.bin", "@eadir", "config.txt", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class AudioInfo:
    """What a recording's header says. `duration` is in seconds."""

    rate: int
    channels: int
    duration: float


class Recording:
    """An open recording, for one thread. Use it in a `with` block."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._file = FileState.of(self.path)
        self._decoder = decoder = open_decoder(self._file)
        if cause := _header_fault(decoder.rate, decoder.channels, decoder.frames):
            decoder.close()
            raise BadFileError(self.path, cause)
        self.rate = decoder.rate
        self.info = AudioInfo(decoder.rate, decoder.channels, decoder.frames / decoder.rate)
        self._block = _BLOCK_VALUES // decoder.channels
        self._whole: Floats | None = None

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *error: object) -> None:
        self._decoder.close()

    def read(self, start: float | None = None, end: float | None = None) -> Floats:
        """The samples from `start` to `end`, in seconds, as far as the recording has them."""
        first = round(min(max(start or 0, 0), MAX_DAYS * 86_400) * self.rate)
        limit = read_limit(self.rate)
        wanted = limit + 1
        if end is not None:
            wanted = min(round(min(end, MAX_DAYS * 86_400) * self.rate) - first, wanted)
        if min(wanted, self._decoder.frames - first) <= limit:
            samples = self._samples(first, wanted)
            if len(samples) <= limit:
                return samples
        raise BadFileError(self.path, too_long(self.rate))

    def _samples(self, first: int, wanted: int) -> Floats:
        mix = self._mix()
        parts = [np.empty(0, np.float32)]
        for at in range(first, first + wanted, self._block):
            size = min(self._block, first + wanted - at)
            parts.append(mix.apply(self._frames(at, size)))
            if len(parts[-1]) < size:
                break
        return parts[1] if len(parts) == 2 else np.concatenate(parts)

    def _frames(self, first: int, size: int) -> Floats:
        if self._whole is not None:
            return self._whole[first : first + size]
        frames = self._decoder.read(first, size)
        if len(frames) and not -_LOUDEST_SAMPLE <= frames.min() <= frames.max() <= _LOUDEST_SAMPLE:
            raise BadFileError(self.path, "holds samples that are not numbers (NaN or infinite)")
        return frames

    def _mix(self) -> Mix:
        known = _known_mix(self._file)
        if not known:
            pieces = [piece for piece in self._probes() if len(piece)]
            if not pieces:
                raise BadFileError(self.path, "has a header but no audio")
            known.append(Mix.fit(pieces))
        return known[0]

    def _probes(self) -> list[Floats]:
        if self._decoder.frames < self._block:
            frames = self._frames(0, self._block)
            if len(frames) < self._block:
                self._whole = frames
            return np.array_split(frames, min(len(frames) // 4096 + 1, _N_PROBES))
        step = min(self._decoder.frames, _PROBED_FRAMES) // _N_PROBES
        probes = [self._frames(number * step, _PROBE_FRAMES) for number in range(_N_PROBES)]
        if self.info.channels > 1 and not any(map(_varies, probes)):
            # Silence says nothing of the channels' phase: go on to the first sound.
            size = self._block // 8
            onwards = (self._frames(at, size) for at in range(0, self._decoder.frames, size))
            probes += islice(filter(_varies, onwards), 1)
        return probes


def read_limit(rate: int) -> int:
    """The most samples that one read may give."""
    return min(MAX_READ_MINUTES * 60 * rate, MAX_READ_SAMPLES)


def too_long(rate: int) -> str:
    """The cause to give for an example beyond `read_limit`."""
    return (
        f"is too long to take as one example (the limit is {read_limit(rate) / rate / 60:.3g} "
        "minutes): mark the calls in it, or scan it"
    )


def _varies(frames: Floats) -> bool:
    return bool((frames[1:] != frames[:-1]).any())


@lru_cache(maxsize=16_384)
def _known_mix(file: FileState) -> list[Mix]:
    """The place for a file's mix, which the first reader fills from audio it decodes anyway."""
    return []


def _header_fault(rate: int, channels: int, frames: int) -> str | None:
    if not MIN_RATE <= rate <= MAX_RATE:
        return f"claims a sample rate of {rate:,} Hz, outside {MIN_RATE:,} to {MAX_RATE:,} Hz"
    if channels > MAX_CHANNELS:
        return f"claims {channels} channels; the limit is {MAX_CHANNELS}"
    if frames <= 0:
        return "has a header but no audio"
    if frames > MAX_DAYS * 86_400 * rate:
        return f"claims to last more than {MAX_DAYS} days"
    return None


def audio_info(path: str | os.PathLike[str]) -> AudioInfo:
    """A recording's rate, channels and duration, without decoding it."""
    with Recording(path) as recording:
        return recording.info


def read_audio(
    path: str | os.PathLike[str], start: float | None = None, end: float | None = None
) -> tuple[Floats, int]:
    """The samples from `start` to `end` seconds, as far as there are any, and their rate."""
    with Recording(path) as recording:
        return recording.read(start, end), recording.rate


def resample(samples: Floats, rate: float, new_rate: float) -> Floats:
    """`samples` at another rate."""
    return samples if rate == new_rate else soxr.resample(samples, rate, new_rate)


def wav_bytes(samples: Floats, rate: int) -> bytes:
    """A 16-bit WAV that browsers play: at 8 to 48 kHz, and turned down if it would clip."""
    playable_rate = int(np.clip(rate, *_BROWSER_RATES))
    samples = resample(samples, rate, playable_rate)
    wav = io.BytesIO()
    peak = np.abs(samples).max(initial=1.0)
    soundfile.write(wav, samples / peak, playable_rate, "PCM_16", format="WAV")
    return wav.getvalue()


def is_clutter(name: str) -> bool:
    """Whether a file or a folder is something that a system left behind, such as `._x.wav`."""
    return name.startswith((".", "~$")) or name.casefold() in _CLUTTER


def walk_files(folder: str | os.PathLike[str]) -> Iterator[Path]:
    """The files in a folder and below it, without clutter. Links are followed once."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        yield from (Path(parent, name) for name in sorted(names) if not is_clutter(name))


def is_recording(path: PurePath) -> bool:
    """Whether a file is named as audio."""
    return path.suffix.lower() in AUDIO_SUFFIXES


def find_recordings(folder: str | os.PathLike[str]) -> list[Path]:
    """The recordings in a folder and below it, sorted."""
    return sorted(filter(is_recording, walk_files(folder)), key=lambda file: file.parts)
