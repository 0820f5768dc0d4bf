"""Telling whether two files hold the same audio."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache, reduce
from itertools import count
from pathlib import Path
from typing import TypeVar

import numpy as np

from archesong.arrays import Floats
from archesong.errors import BadFileError
from archesong.files import FileState
from archesong.progress import Progress, stage
from archesong.sound.decoders import open_decoder
from archesong.sound.decoding import AudioInfo, audio_info, read_audio, resample
from archesong.threads import map_threads, slices

Fact = TypeVar("Fact")

_GLANCE_BYTES = 4096
_OPENING_FRAMES, _BLOCK_FRAMES = 2**13, 2**17
# A lossy copy is as long as its original but for the encoder's padding, and follows its waveform.
_PADDING_SECONDS, _SKETCH_SECONDS, _SKETCH_RATE, _SKETCH_SIZE = 0.15, 10, 16_000, 512
_COPY_CORRELATION = 0.85


def glance(file: Path) -> str:
    """A digest of a file's size and of a few places in it, or its name if it is gone."""
    try:
        size = file.stat().st_size
        digest = hashlib.sha256(str(size).encode())
        with file.open("rb") as opened:
            for quarter in range(5):
                opened.seek(max(size - _GLANCE_BYTES, 0) * quarter // 4)
                digest.update(opened.read(_GLANCE_BYTES))
    except OSError:
        return file.name
    return digest.hexdigest()


def audio_id(file: Path) -> str:
    """What a recording is known by wherever it lies; "" if it cannot be reached."""
    try:
        digest = _glance_once(FileState.of(file))
    except BadFileError:
        return ""
    return "" if digest == file.name else digest[:32]


@lru_cache(maxsize=65_536)
def _glance_once(file: FileState) -> str:
    return glance(file.path)


def same_audio(files: Sequence[Path], progress: Progress) -> list[tuple[int, int]]:
    """Pairs of indices that join the files with equal samples, and copies in another format.

    Each test is dearer than the last, and is run only on the files that the last left in doubt.
    """

    def facts(
        test: Callable[[FileState], Fact], indices: Sequence[int], step: int
    ) -> dict[int, Fact]:
        def attempt(index: int) -> Fact | None:
            try:
                return test(FileState.of(files[index]))
            except BadFileError:
                return None

        report = stage(progress, step / 4, (step + 1) / 4)
        found = map_threads(attempt, indices, report, "Looking for copies")
        return {i: fact for i, fact in zip(indices, found, strict=True) if fact is not None}

    headers = facts(_header, range(len(files)), 0)
    alike = _alike({i: (header.rate, header.duration) for i, header in headers.items()})
    digests: list[Callable[[FileState], Hashable]] = [_opening_digest, _whole_digest]
    for step, digest in enumerate(digests, 1):
        alike = _alike(facts(digest, [index for group in alike for index in group], step))
    pairs = [(group[0], index) for group in alike for index in group[1:]]

    durations = np.array([headers[i].duration if i in headers else -1 for i in range(len(files))])
    kinds = np.unique([file.suffix.lower() for file in files], return_inverse=True)[1]

    def may_be_copies(some: Sequence[int], others: Sequence[int]) -> np.ndarray:
        close = abs(durations[some, None] - durations[others]) < _PADDING_SECONDS
        return close & (kinds[some, None] != kinds[others])

    readable = list(headers) if kinds.any() else []
    doubtful = [index for index in readable if may_be_copies([index], readable).any()]
    sketches = facts(_sketch, doubtful, 3)
    sketched, matrix = list(sketches), np.array(list(sketches.values()))
    for rows in slices(len(sketched), 256):
        similar = abs(matrix[rows] @ matrix.T) > _COPY_CORRELATION
        copies = np.argwhere(similar & may_be_copies(sketched[rows], sketched))
        pairs += [(sketched[rows][row], sketched[column]) for row, column in copies]
    return pairs


def _alike(facts: dict[int, Hashable]) -> list[list[int]]:
    groups = defaultdict(list)
    for index, fact in facts.items():
        groups[fact].append(index)
    return [group for group in groups.values() if len(group) > 1]


def _header(file: FileState) -> AudioInfo:
    return audio_info(file.path)


def _digests(file: FileState, block: int) -> Iterator[Hashable]:
    """The digest of the samples so far, after each block."""
    with closing(open_decoder(file)) as decoder:
        digest = hashlib.sha256(f"{decoder.rate} {decoder.frames}".encode())
        for first in count(0, block):
            channels = decoder.read(first, block).T
            # The extremes are the same for mono and for mono that was saved as stereo.
            for extreme in (np.minimum, np.maximum):
                digest.update(reduce(extreme, channels) + np.float32(0))
            yield digest.digest()
            if channels.shape[1] < block:
                return


@lru_cache(maxsize=16_384)
def _opening_digest(file: FileState) -> Hashable:
    return next(_digests(file, _OPENING_FRAMES))


@lru_cache(maxsize=16_384)
def _whole_digest(file: FileState) -> Hashable:
    return list(_digests(file, _BLOCK_FRAMES))[-1]


@lru_cache(maxsize=16_384)
def _sketch(file: FileState) -> Floats:
    """A short unit vector whose products with others estimate the waveforms' correlation."""
    samples, rate = read_audio(file.path, 0, _SKETCH_SECONDS)
    # Differences, so that hum and wind, which different recordings share, count for little.
    steps = np.diff(resample(samples, rate, _SKETCH_RATE))
    steps = np.pad(steps, (0, -len(steps) % _SKETCH_SIZE))
    signs = np.sign(np.random.default_rng(0).random(len(steps), np.float32) - 0.5)
    sketch = (steps * signs).reshape(-1, _SKETCH_SIZE).sum(axis=0)
    return sketch / (np.linalg.norm(sketch) or 1)
