"""How well and how fast the two segmenters find the annotated events of NIPS4Bplus.

Settings were chosen on the odd-numbered clips, which also give the Rényi method its basis. The
even-numbered clips are reported. Empty clips are those with no bird and no event.
"""

import csv
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import fft
from scipy.optimize import linear_sum_assignment

from archesong.arrays import Booleans, Floats
from archesong.sound.clip import Call, Clip
from archesong.sound.decoding import read_audio
from archesong.sound.segmentation import RenyiSegmenter, find_calls
from archesong.sound.synthesis import VOICES, soundscape
from archesong.threads import single_threaded_blas
from benchmarks import DATA

ODD, EVEN = range(1, 688, 2), range(2, 688, 2)
FRAME_SECONDS = 0.01
LEAST_OVERLAP = 0.3
"""Intersection over union, in time, from which a call and an event can be paired one to one."""

Detector = Callable[[Clip], list[Call]]


@dataclass(frozen=True)
class Annotated:
    clip: Clip
    events: list[Call]


def load_clips(numbers: range) -> list[Annotated]:
    """The clips with these numbers that have events, or are known to have no bird."""
    events = defaultdict(list)
    with (DATA / "nips4b_events.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            events[DATA / row["file"]].append(Call(float(row["start"]), float(row["end"])))
    with (DATA / "activity.csv").open(encoding="utf-8") as table:
        files = {DATA / row["file"] for row in csv.DictReader(table)} | set(events)
    return [
        Annotated(Clip.whole(*read_audio(file)), events[file])
        for file in sorted(files)
        if int(file.stem) in numbers
    ]


def spans(calls: Sequence[Call]) -> Floats:
    return np.array([(call.start, call.end) for call in calls]).reshape(-1, 2)


def frames(times: Floats, seconds: float) -> Booleans:
    active = np.zeros(round(seconds / FRAME_SECONDS), bool)
    for first, last in np.round(times / FRAME_SECONDS).astype(int):
        active[first:last] = True
    return active


def scores(clips: Sequence[Annotated], detector: Detector) -> dict[str, float]:
    """Counts are pooled over the clips before they are divided."""
    frame_counts, event_counts, touched, false_calls, empty_seconds = (
        np.zeros(3),
        np.zeros(3),
        0,
        0,
        0.0,
    )
    for annotated in clips:
        found, true = spans(detector(annotated.clip)), spans(annotated.events)
        said, truth = (frames(times, annotated.clip.end) for times in (found, true))
        frame_counts += (said & truth).sum(), said.sum(), truth.sum()
        starts, ends = np.moveaxis(np.broadcast_arrays(found[:, None], true[None]), 3, 0)
        overlap = (ends.min(axis=0) - starts.max(axis=0)) / (ends.max(axis=0) - starts.min(axis=0))
        close = overlap >= LEAST_OVERLAP
        event_counts += (
            close[linear_sum_assignment(close, maximize=True)].sum(),
            len(found),
            len(true),
        )
        touched += (overlap > 0).any(axis=0).sum()
        if not len(true):
            false_calls += len(found)
            empty_seconds += annotated.clip.end
    result = {}
    for unit, (right, n_found, n_true) in (("Frame", frame_counts), ("Event", event_counts)):
        result[f"{unit} precision"] = right / max(n_found, 1)
        result[f"{unit} recall"] = right / n_true
        result[f"{unit} F1"] = 2 * right / (n_found + n_true)
    result["Events touched"] = touched / event_counts[2]
    result["Calls a second in empty clips"] = false_calls / empty_seconds
    return result


def fitted_renyi(clips: Sequence[Annotated]) -> RenyiSegmenter:
    return RenyiSegmenter().fit(
        replace(annotated.clip, start=event.start, end=event.end)
        for annotated in clips
        for event in annotated.events
    )


def best_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(7):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells), "|")


def print_header(*names: str) -> None:
    print_row(*names)
    print("|" + "---|" * len(names))


def report_speed(detectors: dict[str, Detector]) -> None:
    clip = soundscape(list(VOICES.values()), 120, rate=48000, calls_per_minute=6).clip
    windows = np.lib.stride_tricks.sliding_window_view(clip.samples, 512)[::256]
    window = np.hanning(512).astype(np.float32)
    work: dict[str, Callable[[], object]] = {
        name: partial(detector, clip) for name, detector in detectors.items()
    }
    work["A plain spectrogram (scipy.fft)"] = lambda: np.abs(fft.rfft(windows * window))
    print_header("48 kHz, one core", "Times real time")
    with single_threaded_blas:
        for name, job in work.items():
            print_row(name, f"{clip.end / best_seconds(job):,.0f}")


def main() -> None:
    renyi, clips = fitted_renyi(load_clips(ODD)), load_clips(EVEN)
    detectors: dict[str, Detector] = {"Noise floor": find_calls, "Rényi": renyi.find_calls}
    columns = {**detectors, "Whole clip as one call": lambda clip: [Call(clip.start, clip.end)]}
    results = [scores(clips, detector) for detector in columns.values()]
    n_events = sum(len(annotated.events) for annotated in clips)
    print_header(f"{len(clips)} clips, {n_events:,} events", *columns)
    for measure in results[0]:
        print_row(measure, *(result[measure] for result in results))
    print()
    report_speed({**detectors, "Noise floor, separate bands": partial(find_calls, separate=True)})


if __name__ == "__main__":
    main()
