"""BirdNET's window embeddings as a set of vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from archesong.arrays import Floats, unit_rows
from archesong.errors import BadFileError, SettingError
from archesong.parts import Setting
from archesong.sound.birdnet import RATE, WINDOW, WINDOW_SECONDS, Network, open_network
from archesong.sound.clip import Clip
from archesong.sound.decoding import resample
from archesong.sound.front_ends.base import FrontEnd, View, Views
from archesong.sound.spectra import at_unit_peak

_HOP = WINDOW // 2
_MOST_WINDOWS = 24
_AROUND_A_MARK = 0.3  # the amplitude left to the audio beside a marked call
_FADE_SECONDS = 0.02


class EmbeddingFrontEnd(FrontEnd):
    """One vector for each 3 s window, from the network in the file `embedding`."""

    settings: ClassVar[dict[str, Setting]] = FrontEnd.settings | {
        "embedding": Setting(str, "BirdNET 2.4's .tflite file, for its pretrained embedding."),
    }
    stored: ClassVar[tuple[str, ...]] = (*FrontEnd.stored, "network_sha256_")

    network_sha256_: str | None

    def __init__(
        self,
        *,
        low_hz: float | None = None,
        high_hz: float | None = None,
        embedding: str | None = None,
    ) -> None:
        self.low_hz, self.high_hz, self.embedding = low_hz, high_hz, embedding

    def fit(self, clips: Sequence[Clip], labels: Sequence[str]) -> Self:
        self.network_sha256_ = None
        if self.embedding:
            self.embedding = str(Path(self.embedding).expanduser().resolve())
            self.network_sha256_ = open_network(Path(self.embedding)).sha256
        return super().fit(clips, labels)

    def transform(self, clip: Clip) -> Views:
        network = self._network()
        samples = resample(clip.samples, clip.rate, RATE)
        samples = at_unit_peak(samples - samples.mean()) if len(samples) else np.zeros(1, "f4")
        if clip.marked:
            samples = samples * _emphasis(clip, len(samples))
        spare = max(len(samples) - WINDOW, 0)
        starts = np.linspace(0, spare, -(-spare // _HOP) + 1).astype(int)
        if len(starts) > _MOST_WINDOWS:
            # The difference of neighbouring samples leaves out wind and rumble.
            loudness = [np.diff(samples[start : start + WINDOW]).std() for start in starts]
            starts = np.sort(starts[np.argsort(loudness)[-_MOST_WINDOWS:]])
        # A short clip is repeated: the network never met digital silence beside a call.
        windows = (np.resize(samples[start : start + WINDOW], WINDOW) for start in starts)
        vectors = np.nan_to_num([network.embed(window) for window in windows])
        span = min(WINDOW_SECONDS, clip.end - clip.start)
        centres = clip.offset + starts / RATE + WINDOW_SECONDS / 2
        times = np.clip(centres, clip.start + span / 2, clip.end - span / 2)
        return {"embedding": View(unit_rows(np.sqrt(np.maximum(vectors, 0))), times, span)}

    def restored(self) -> None:
        super().restored()
        if not isinstance(self.network_sha256_, str if self.embedding else type(None)):
            raise ValueError("it does not say which network it needs")

    def _network(self) -> Network:
        if not self.embedding:
            raise SettingError("This front end needs BirdNET's network: give --embedding FILE.")
        path = Path(self.embedding)
        advice = "Name the file that the model was trained with, by --embedding FILE"
        if not path.is_file():
            raise BadFileError(path, f"the model needs BirdNET's network, which is gone. {advice}")
        network = open_network(path)
        if network.sha256 != self.network_sha256_:
            raise BadFileError(path, f"is another network than the model's. {advice}")
        return network


def _emphasis(clip: Clip, length: int) -> Floats:
    """Turns the margin down, so that the marked call is heard above its neighbours."""
    edges = clip.start - _FADE_SECONDS, clip.start, clip.end, clip.end + _FADE_SECONDS
    times = clip.offset + np.arange(length) / RATE
    return np.interp(times, edges, (_AROUND_A_MARK, 1, 1, _AROUND_A_MARK)).astype(np.float32)
