"""Frames out of audio files, by libsndfile where it is exact and by FFmpeg elsewhere."""

from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG
from typing import Protocol

import numpy as np
import soundfile

from archesong.arrays import Floats
from archesong.errors import BadFileError

# MP3 is left to FFmpeg: libsndfile guesses its length, seeks inexactly and writes to stderr.
_SNDFILE_SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"OggS", b"caff")
_UNKNOWN_LENGTH = 2**62


class Decoder(Protocol):
    """An open file. `frames` is what its header promises, which may be more than it holds."""

    rate: int
    channels: int
    frames: int

    def read(self, first: int, count: int) -> Floats:
        """(frames, channels) of float32; fewer than `count` only at the end of the file."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class FileState:
    """A file as it is now: the key under which facts about its content are remembered."""

    path: Path
    size: int
    modified: int

    @classmethod
    def of(cls, path: Path) -> "FileState":
        try:
            status = path.stat()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise BadFileError(path, "no such file") from None
        except OSError as error:
            raise unreadable(path, error) from error
        if not S_ISREG(status.st_mode):
            raise BadFileError(path, "is not a file")
        return cls(path, status.st_size, status.st_mtime_ns)


def unreadable(path: Path, error: OSError) -> BadFileError:
    """The error for a file that the system refuses to read."""
    return BadFileError(path, f"cannot be read ({error.strerror or error})")


def open_decoder(file: FileState) -> Decoder:
    """The decoder that suits the file's content, whatever its name."""
    if not file.size:
        raise BadFileError(file.path, "is empty (0 bytes)")
    try:
        with file.path.open("rb") as opened:
            signature = opened.read(4)
    except OSError as error:
        raise unreadable(file.path, error) from error
    if signature in _SNDFILE_SIGNATURES and (decoder := _SndfileDecoder.open(file.path)):
        return decoder
    from archesong.sound.ffmpeg import FFmpegDecoder

    return FFmpegDecoder(file)


class _SndfileDecoder:
    def __init__(self, path: Path) -> None:
        self._path, self._file = path, soundfile.SoundFile(path)
        self.rate, self.channels = self._file.samplerate, self._file.channels
        self.frames = self._file.frames

    @classmethod
    def open(cls, path: Path) -> "_SndfileDecoder | None":
        """None for a file that FFmpeg may still read, such as one whose length was never set."""
        try:
            decoder = cls(path)
        except (soundfile.LibsndfileError, UnicodeError):
            return None
        file = decoder._file
        if 0 < file.frames < _UNKNOWN_LENGTH and file.seekable() and "MPEG" not in file.subtype:
            return decoder
        decoder.close()
        return None

    def read(self, first: int, count: int) -> Floats:
        count = min(count, self.frames - first)
        if count <= 0:
            return np.empty((0, self.channels), np.float32)
        try:
            if first != self._file.tell():
                self._file.seek(first)
            return self._file.read(count, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise BadFileError(self._path, f"is damaged ({error.error_string})") from error

    def close(self) -> None:
        self._file.close()
