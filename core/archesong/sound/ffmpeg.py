"""MP3, M4A and the other formats of phones, through PyAV. Slow to import, so imported on need."""

from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from itertools import chain, islice
from typing import Any

import av
import numpy as np

from archesong.arrays import Floats, Integers
from archesong.errors import BadFileError
from archesong.files import FileState

# FFmpeg goes by content, and would follow a playlist named `.wav` to other files and hosts.
_OPTIONS = {
    "format_whitelist": "aac,aiff,amr,asf,au,caf,flac,matroska,mov,mp3,ogg,w64,wav,wv",
    "protocol_whitelist": "file",
}
# A lossy frame leans on those before it, so decoding starts this many frames early.
_RUN_UP = 16_384
_BATCH = 32_768
_PACKETS_A_LANDMARK = 32
_MOST_MP3_PADDING = 4096


class FFmpegDecoder:
    """Reads onwards where it can, and seeks where that is quicker."""

    def __init__(self, file: FileState) -> None:
        self._file = file
        self._container = _open(file)
        stream = self._container.streams.audio[0]
        self.rate, self.channels = stream.codec_context.rate, stream.codec_context.channels
        self._is_mp3 = self._container.format.name == "mp3"
        self._tick = (stream.time_base or 0) * self.rate
        self._origin = stream.start_time or 0
        try:
            self.frames = self._length()
        except av.FFmpegError as error:
            self.close()
            raise BadFileError(file.path, f"is damaged ({error.strerror})") from error
        self._blocks = self._decode(0)
        self._padding_from: int | None = None
        # The decoded frames that have not been passed yet, and where the first of them lies.
        self._held, self._position = np.empty((0, self.channels), np.float32), 0

    def read(self, first: int, count: int) -> Floats:
        parts = []
        try:
            far_ahead = first > self._position + len(self._held) + 4 * _RUN_UP
            # Timestamps that are coarser than a sample (WebM, WMA) cannot place a seek exactly.
            if first < self._position or (far_ahead and self._tick <= 1):
                self._seek(first - _RUN_UP if self._tick <= 1 else 0)
            while True:
                skip = max(first - self._position, 0)
                parts.append(self._held[skip : first + count - self._position])
                if self._position + len(self._held) >= first + count:
                    break
                if (block := next(self._blocks, None)) is None:
                    break
                self._position, self._held = block
        except (av.FFmpegError, ValueError) as error:
            cause = getattr(error, "strerror", "its format changes midway")
            raise BadFileError(self._file.path, f"is damaged ({cause})") from error
        frames = np.concatenate(parts)
        return frames[: max(self._padding_from - first, 0)] if self._padding_from else frames

    def close(self) -> None:
        self._container.close()

    def _length(self) -> int:
        stream = self._container.streams.audio[0]
        if stream.duration and not self._length_is_a_guess():
            return round(stream.duration * self._tick)
        return self._end_of_packets()

    def _end_of_packets(self) -> int:
        return round(int(_landmarks(self._file)[-1, 0] - self._origin) * self._tick)

    def _length_is_a_guess(self) -> bool:
        """Whether FFmpeg had only the first bit rate to go by, and the bit rate varies."""
        if self._container.format.name == "aac":
            return True
        if not self._is_mp3 or self._origin:
            return False
        with closing(_open(self._file)) as container:
            sizes = [packet.size for packet in islice(_packets(container), 100)]
        return not sizes or max(sizes) - min(sizes) > 1

    def _seek(self, frame: int) -> None:
        time = self._origin + int(frame / self._tick) if frame > _RUN_UP else None
        if time is not None and not self._is_mp3:
            self._container.seek(time, stream=self._container.streams.audio[0])
            self._blocks = self._decode(None)
        else:
            byte = position = 0
            if time is not None:
                # MP3 has no index, and FFmpeg would walk from the start at every opening.
                marks, end = _landmarks(self._file)[:-1], self._end_of_packets()
                # Opened midway, it no longer knows of the encoder's padding at the end.
                if 0 < end - self.frames < _MOST_MP3_PADDING:
                    self._padding_from = self.frames
                time, byte = marks[max(int(np.searchsorted(marks[:, 0], time)) - 1, 0)].tolist()
                position = round((time - self._origin) * self._tick)
            self._container.close()
            self._container = _open(self._file, byte if position > 0 else 0)
            self._blocks = self._decode(max(position, 0))
        self._held, self._position = self._held[:0], 0

    def _decode(self, position: int | None) -> Iterator[tuple[int, Floats]]:
        """Blocks and where each lies, counted on from `position` or from the first timestamp."""
        # Converting frame by frame would cost three times as much as decoding.
        queue, converter = av.AudioFifo(), av.AudioResampler(format="flt")

        def queued() -> Iterator[Floats]:
            if (batch := queue.read()) is not None:
                for frame in converter.resample(batch):
                    plane: Any = frame.planes[0]  # a buffer, though its stub does not say so
                    values = np.frombuffer(plane, np.float32, frame.samples * self.channels)
                    yield values.reshape(-1, self.channels)

        def blocks() -> Iterator[Floats]:
            nonlocal position
            lost = []
            for packet in chain(_packets(self._container), [None]):
                try:
                    frames = self._container.streams.audio[0].decode(packet)
                except av.InvalidDataError:
                    if packet is not None and position is not None:
                        lost.append(min(round((packet.duration or 0) * self._tick), self.rate))
                    continue
                # A damaged packet becomes silence, so that what follows keeps its time.
                while frames and lost:
                    yield from queued()
                    yield np.zeros((lost.pop(), self.channels), np.float32)
                for frame in frames:
                    if position is None:
                        position = round(((frame.pts or 0) - self._origin) * self._tick)
                    frame.pts = None
                    queue.write(frame)
                if queue.samples >= _BATCH:
                    yield from queued()
            yield from queued()

        for block in blocks():
            assert position is not None
            yield position, block
            position += len(block)


def _open(file: FileState, mp3_byte: int = 0) -> av.container.InputContainer:
    try:
        container = av.open(
            str(file.path.absolute()),
            format="mp3" if mp3_byte else None,
            container_options={**_OPTIONS, "skip_initial_bytes": str(mp3_byte)},
        )
    except (av.FFmpegError, ValueError) as error:
        raise BadFileError(file.path, "is not a recording, or its header is damaged") from error
    streams = container.streams.audio
    if not streams or not streams[0].codec_context or not streams[0].codec_context.channels:
        container.close()
        raise BadFileError(file.path, "holds no audio that can be decoded")
    return container


def _packets(container: av.container.InputContainer) -> Iterator[av.Packet]:
    """The packets up to the end of the file, or up to where it was cut off."""
    try:
        yield from (packet for packet in container.demux(audio=0) if packet.size)
    except av.InvalidDataError:
        return


@lru_cache(maxsize=64)
def _landmarks(file: FileState) -> Integers:
    """(timestamp, byte) of every so many packets, then of the end. Nothing is decoded."""
    marks, end = [], 0
    with closing(_open(file)) as container:
        for number, packet in enumerate(_packets(container)):
            if not number % _PACKETS_A_LANDMARK:
                marks.append((packet.pts or 0, packet.pos or 0))
            end = (packet.pts or 0) + (packet.duration or 0)
    return np.array([*marks, (end, file.size)])
