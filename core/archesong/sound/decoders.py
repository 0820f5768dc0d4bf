"""Frames out of audio files, by libsndfile where it is exact and by FFmpeg elsewhere."""

from pathlib import Path
from typing import Protocol

import numpy as np
import soundfile

from archesong.arrays import Floats
from archesong.errors import BadFileError
from archesong.files import FileState, unreadable

# MP3 is left to FFmpeg: libsndfile guesses its length, seeks inexactly and writes to stderr.
# So is Ogg, in whose last page libsndfile seeks to the wrong place.
_SNDFILE_SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"caff")
_UNKNOWN_LENGTH = 2**62


class Decoder(Protocol):
    """An open file. `frames` is what its header promises, which may be more than it holds."""

    rate: int
    channels: int
    frames: int

    def read(self, first: int, count: int) -> Floats:
        """(frames, channels) of float32; fewer than `count` only at the end of the file."""

    def close(self) -> None: ...


def open_decoder(file: FileState) -> Decoder:
    """The decoder that suits the file's content, whatever its name."""
    if not file.size:
        raise BadFileError(file.path, "is empty (0 bytes)")
    try:
        with file.path.open("rb") as opened:
            signature = opened.read(4)
    except OSError as error:
        raise unreadable(file.path, error) from error
    if signature in _SNDFILE_SIGNATURES and (sound := _open_sndfile(file.path)) is not None:
        return _SndfileDecoder(file, sound)
    return _ffmpeg_decoder(file)


def _ffmpeg_decoder(file: FileState) -> Decoder:
    from archesong.sound.ffmpeg import FFmpegDecoder

    return FFmpegDecoder(file)


def _open_sndfile(path: Path) -> soundfile.SoundFile | None:
    """None for a file that FFmpeg may still read, such as one whose length was never set."""
    try:
        sound = soundfile.SoundFile(path)
    except (soundfile.LibsndfileError, UnicodeError):
        return None
    if 0 < sound.frames < _UNKNOWN_LENGTH and sound.seekable() and "MPEG" not in sound.subtype:
        return sound
    sound.close()
    return None


class _SndfileDecoder:
    def __init__(self, file: FileState, sound: soundfile.SoundFile) -> None:
        self._file, self._sound = file, sound
        self.rate, self.channels, self.frames = sound.samplerate, sound.channels, sound.frames
        self._successor: Decoder | None = None

    def read(self, first: int, count: int) -> Floats:
        count = min(count, self.frames - first)
        if count <= 0:
            return np.empty((0, self.channels), np.float32)
        if self._successor is None:
            try:
                if first != self._sound.tell():
                    self._sound.seek(first)
                if self._sound.subtype == "PCM_16":
                    # The same values, but numpy converts several times faster than libsndfile.
                    whole = self._sound.read(count, dtype="int16", always_2d=True)
                    return np.multiply(whole, np.float32(2**-15), dtype=np.float32)
                return self._sound.read(count, dtype="float32", always_2d=True)
            except soundfile.LibsndfileError:
                # libsndfile gives up on a FLAC that was cut off; FFmpeg reads what is there.
                self._successor = _ffmpeg_decoder(self._file)
        return self._successor.read(first, count)

    def close(self) -> None:
        self._sound.close()
        if self._successor is not None:
            self._successor.close()
