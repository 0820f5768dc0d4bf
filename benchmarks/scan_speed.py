"""The scanner beside BirdNET's network, and its peak memory.

`python -m benchmarks.scan_speed [SHARE]`, where a share under 1 shortens all the audio. It needs
6 GB of temporary space.
"""

import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from archesong import scan, train
from archesong.datasets import Dataset
from archesong.model import Model
from archesong.sound.decoding import audio_info, find_recordings
from archesong.sound.synthesis import background_noise
from archesong.threads import thread_count
from benchmarks.birdnet import network_seconds
from benchmarks.soundscapes import LEVEL, RATE, chorus, joined, mixed, rows, write_wav

METHODS = ("auto", "conv-codes")
SHORT_SECONDS = 15
WINDOW_SECONDS = 3


def sparse_audio(seconds: float, background: np.ndarray) -> np.ndarray:
    """birds20 test recordings at 10 dB, for a tenth of the time."""
    birds = [e for e in rows("birds20", 1, "test") if audio_info(e.file).duration > 7.9]
    chosen = np.random.default_rng(0).permutation(len(birds))[: math.ceil(seconds / 80)]
    samples, _ = mixed([birds[number] for number in chosen], background, 10, gap=72)
    return np.resize(samples, round(seconds * RATE))


def write_inputs(folder: Path, share: float) -> dict[str, Path]:
    wind = background_noise("wind", 300, rate=RATE)
    hour, count = sparse_audio(3600 * share, wind * (LEVEL / wind.std())), round(1000 * share)
    write_wav(folder / "long/hour.wav", hour)
    write_wav(folder / "ten/hours.wav", hour, repeats=10)
    size = SHORT_SECONDS * RATE
    for number in range(count):
        first = number * size % len(hour)
        write_wav(folder / f"short/{number:04}.wav", hour[first : first + size])
    write_wav(folder / "chorus/chorus.wav", chorus(rows("birds20", 1, "test"), 900 * share, 3))
    # Insects, rain and handling noise, all of which the model has to hear before it can refuse.
    restless = joined(e for n in (1, 2) for e in rows("activity", n, "test", "no bird"))
    write_wav(folder / "restless/hour.wav", sparse_audio(3600 * share, restless))
    return {
        "Calls over wind, one file": folder / "long",
        f"Calls over wind, {count:,} files": folder / "short",
        "Calls over the `no bird` clips": folder / "restless",
        "A continuous chorus": folder / "chorus",
    }


def scan_seconds(model: Model, recordings: Path) -> tuple[float, float]:
    """Wall time and CPU time, from listing the files to the written tables."""
    with tempfile.TemporaryDirectory() as results:
        began = time.perf_counter(), time.process_time()
        scan(model, recordings, results)
        return time.perf_counter() - began[0], time.process_time() - began[1]


def peak_megabytes(model_file: Path, recordings: Path) -> float:
    """The resident memory of `archesong scan`, looked at every 5 ms."""
    with tempfile.TemporaryDirectory() as results:
        command = [sys.executable, "-m", "archesong", "scan", model_file, recordings, "-o", results]
        process, peak = psutil.Popen(command, stderr=subprocess.DEVNULL), 0
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak / 1e6


def report_speed(models: dict[str, Model], inputs: dict[str, Path]) -> None:
    print(f"48 kHz WAV, 20 classes, {thread_count()} cores, decoding included.\n")
    print("| Audio | Method | Seconds | CPU ms a second | Times real time | Times BirdNET |")
    print("|---|---|---|---|---|---|")
    for name, folder in inputs.items():
        durations = [audio_info(file).duration for file in find_recordings(folder)]
        audio, windows = sum(durations), sum(math.ceil(d / WINDOW_SECONDS) for d in durations)
        peer = network_seconds(windows)
        name = f"{name}, {audio / 60:.0f} min"
        print(f"| {name} | BirdNET's network | {peer:.1f} | | {audio / peer:,.0f} | 1 |")
        for method, model in models.items():
            wall, cpu = scan_seconds(model, folder)
            figures = f"{wall:.2f} | {1000 * cpu / audio:.2f} | {audio / wall:,.0f}"
            print(f"| | `{method}` | {figures} | **{peer / wall:.1f}** |", flush=True)


def main(share: float) -> None:
    birds = Dataset(tuple(rows("birds20", 1, "train")))
    models = {method: train(birds, method) for method in METHODS}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        inputs = write_inputs(folder, share)
        for model in models.values():
            scan_seconds(model, birds.examples[0].file)  # loads the kernels
        report_speed(models, inputs)

        models["auto"].save(file := folder / "auto.archesong")
        print("\n| `archesong scan` of one file, `auto` | Peak memory (MB) |\n|---|---|")
        for hours, name in ((share, "long"), (10 * share, "ten")):
            print(f"| {hours:g} h | {peak_megabytes(file, folder / name):.0f} |", flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 1.0)
