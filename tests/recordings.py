"""Small synthetic audio files for the tests of reading."""

import shutil

import av
import numpy as np
import soundfile

from archesong.samples import SAMPLE_CALLS

RATE = 16_000
POND = ("creaking frog", "fast triller", "wavy whistler")


def chirps(seconds=1.0, rate=RATE, seed=0):
    """A wandering tone over faint noise: no two stretches of it are alike."""
    random = np.random.default_rng(seed)
    time = np.arange(round(seconds * rate)) / rate
    knots = np.arange(0, seconds + 0.1, 0.05)
    pitch = np.interp(time, knots, random.uniform(500, 3000, len(knots)))
    tone = 0.4 * np.sin(2 * np.pi * np.cumsum(pitch) / rate)
    return (tone + random.normal(0, 0.002, len(time))).astype(np.float32)


def write(path, samples=None, rate=RATE, **options):
    """A file by libsndfile: WAV, unless the name or `format` says otherwise."""
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = chirps(rate=rate) if samples is None else samples
    channels = 1 if samples.ndim == 1 else samples.shape[1]
    with soundfile.SoundFile(path, "w", rate, channels, **options) as file:
        # The Vorbis encoder overflows its stack on one long block.
        for first in range(0, len(samples), 2**16):
            file.write(samples[first : first + 2**16])
    return path


def encode(path, samples, rate, codec, container=None, **options):
    """A mono file by FFmpeg."""
    with av.open(str(path), "w", format=container, options=options) as file:
        stream = file.add_stream(codec, rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.rate, frame.pts = rate, 0
        file.mux(stream.encode(frame) + stream.encode(None))
    return path


def correlation(some, others):
    length = min(len(some), len(others))
    return np.corrcoef(some[:length], others[:length])[0, 1]


def pond(folder, n_each=4):
    """Class folders with a few of the sample calls."""
    for name in POND:
        (folder / name).mkdir(parents=True)
        for file in sorted((SAMPLE_CALLS / name).iterdir())[:n_each]:
            shutil.copy(file, folder / name)
    return folder
