"""Detections as files that open in other tools.

Each function takes any table with the columns of `Scan.events`: all detections, or a choice of
them. A column `verdict` is written along.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import soundfile

from archesong.datasets import Annotation
from archesong.datasets.archives import portable_name
from archesong.datasets.formats import audacity, raven
from archesong.errors import ArchesongError, BadFileError, SettingError
from archesong.files import atomic_write, write_errors_reported
from archesong.progress import Progress, silent
from archesong.sound.decoding import Recording
from archesong.spreadsheets import csv_text
from archesong.survey.stored import EVENT_COLUMNS, Scan

TABLE_FILES = ("detections.csv", "candidates.csv", "files.csv")
CLIP_MARGIN = 0.5
"""Seconds on each side of an exported clip."""
MOST_ZIP_BYTES = 1_000_000_000

Files = Iterator[tuple[str, bytes]]

_UNSAFE_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.|[. ]$')
_LONGEST_CLIP_SOURCE, _MOST_NAME_BYTES = 60, 220
_NOT_EXPORTED = "not exported"
_ROWS_A_PART = 20_000


def detections_csv(table: pd.DataFrame) -> str:
    return _csv(table[[*EVENT_COLUMNS, *(["verdict"] if "verdict" in table else [])]])


def files_csv(files: pd.DataFrame) -> str:
    """A row a recording, from `Scan.files`."""
    columns = ["file", "duration", "outcome", "cause", "analysed", "site", "recorder", "clock"]
    return _csv(files[[*columns, "no_clock"]].round({"duration": 4, "analysed": 4}))


def write_tables(scan: Scan) -> None:
    """Write `TABLE_FILES` into the scan's folder, by its thresholds, sites and zone of now."""
    events = scan.events()
    detected = scan.reaches(events)
    texts = (*map(detections_csv, (events[detected], events[~detected])), files_csv(scan.files()))
    for name, text in zip(TABLE_FILES, texts, strict=True):
        with atomic_write(scan.folder / name) as file:
            file.write(text.encode())


def export_beside(scan: Scan, kind: str, progress: Progress = silent) -> Path:
    """Write the detections as one of `KINDS` into a folder of that name in the scan's folder.

    Nothing is replaced, since people edit such files: a second export goes to "raven 2".
    """
    with (
        write_errors_reported(scan.folder / kind),
        TemporaryDirectory(prefix=".export-", dir=scan.folder) as hidden,
    ):
        (draft := Path(hidden, "draft")).mkdir()
        for name, content in _exported(kind, scan.detections(), scan.files(), progress):
            # The rename makes the whole appear at once. Syncing each clip would take far longer.
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        taken = {path.name.casefold() for path in scan.folder.iterdir()}
        return draft.rename(scan.folder / _free_name(kind, taken))


def export_zip(
    kind: str, table: pd.DataFrame, files: pd.DataFrame, progress: Progress = silent
) -> bytes:
    """`table` as one of `KINDS`, in a zip. `files` is `Scan.files`."""
    packed = io.BytesIO()
    method = zipfile.ZIP_STORED if kind == "clips" else zipfile.ZIP_DEFLATED
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in _exported(kind, table, files, progress):
            archive.writestr(name, content)
            if packed.tell() > MOST_ZIP_BYTES:
                raise ArchesongError(
                    f"That is over {MOST_ZIP_BYTES / 1e9:g} GB. Export fewer detections, or use "
                    "`archesong scan --export`, which writes to a folder."
                )
    return packed.getvalue()


def checked_kind(kind: str) -> str:
    if kind not in KINDS:
        raise SettingError(f"{kind!r} is not an export. Choose from: {', '.join(KINDS)}")
    return kind


def _exported(kind: str, table: pd.DataFrame, files: pd.DataFrame, progress: Progress) -> Files:
    write = KINDS[checked_kind(kind)]
    rows_of = defaultdict(list)
    # Plain rows: a small frame for each of thousands of files costs more than writing them.
    for row in _with_clip_folders(table).sort_values("start", kind="stable").itertuples():
        rows_of[row.file].append(row)
    taken: set[str] = set()
    for number, file in enumerate(files.itertuples()):
        if file.file in rows_of:
            for name, content in write(file, rows_of[file.file]):
                yield _free_name(name, taken), content
        progress((number + 1) / len(files), "Exporting")


def _with_clip_folders(table: pd.DataFrame) -> pd.DataFrame:
    """A `folder` for each class. "song?" and "song*" have one safe name, but must not mix."""
    taken = {_NOT_EXPORTED}
    folders = {label: _free_name(_safe(label), taken) for label in sorted(set(table["label"]))}
    return table.drop(columns="clock", errors="ignore").assign(folder=table["label"].map(folders))


def _raven_table(file: Any, rows: list[Any]) -> Files:
    columns = [name for name in ("confidence", "verdict") if hasattr(rows[0], name)]
    extra = {name.title(): [getattr(row, name) for row in rows] for name in columns}
    text = raven.text(_marks(rows), file=str(Path(file.file)), extra=extra)
    yield f"{_stem(file.name)}.Table.1.selections.txt", text.encode()


def _audacity_labels(file: Any, rows: list[Any]) -> Files:
    yield f"{_stem(file.name)}.txt", audacity.text(_marks(rows)).encode()


def _clips(file: Any, rows: list[Any]) -> Files:
    """A folder a class, so that the export is itself a dataset. The rate stays the recorder's."""
    source = _safe(_stem(file.name).replace("/", "_")[-_LONGEST_CLIP_SOURCE:])
    try:
        with Recording(file.file) as recording:
            for row in rows:
                samples = recording.read(row.start - CLIP_MARGIN, row.end + CLIP_MARGIN)
                wav = io.BytesIO()
                peak = np.abs(samples).max(initial=1.0)
                soundfile.write(wav, samples / peak, recording.rate, "PCM_16", format="WAV")
                yield f"{row.folder}/{source}_{row.start:.2f}s.wav", wav.getvalue()
    except BadFileError as error:
        yield f"{_NOT_EXPORTED}/{source}.txt", f"{file.name}: {error.cause}\n".encode()


KINDS: dict[str, Callable[[Any, list[Any]], Files]] = {
    "raven": _raven_table,
    "audacity": _audacity_labels,
    "clips": _clips,
}


def _marks(rows: list[Any]) -> list[Annotation]:
    return [
        Annotation(row.start, row.end, row.label, _band(row.low_hz, row.high_hz)) for row in rows
    ]


def _band(low: float, high: float) -> tuple[float, float] | None:
    return None if pd.isna(low) or pd.isna(high) else (low, high)


def _csv(table: pd.DataFrame) -> str:
    """A part at a time, since cells take far more memory than columns."""
    columns = list(table.columns)
    parts = (table.iloc[at : at + _ROWS_A_PART] for at in range(0, len(table), _ROWS_A_PART))
    return csv_text(columns, chain.from_iterable(map(_cells, parts)))


def _cells(table: pd.DataFrame) -> list[dict[str, object]]:
    cells = {name: table[name].to_numpy(object, na_value=None).tolist() for name in table.columns}
    cells["clock"] = [time and time.isoformat("T", "milliseconds") for time in cells["clock"]]
    return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]


def _stem(name: str) -> str:
    """A recording's path under the survey, without its ending, safe on any system."""
    return "/".join(map(_safe, filter(None, str(PurePosixPath(name).with_suffix("")).split("/"))))


def _safe(name: str) -> str:
    # File systems limit a name's bytes, and an ending is still to come.
    short = name.encode()[:_MOST_NAME_BYTES].decode(errors="ignore")
    return portable_name(_UNSAFE_IN_A_NAME.sub("_", short))


def _free_name(name: str, taken: set[str]) -> str:
    """`name`, numbered if it is taken, as it is by `a.wav` for `a.flac`."""
    path, number = PurePosixPath(name), 1
    while name.casefold() in taken:
        number += 1
        name = str(path.with_stem(f"{path.stem} {number}"))
    taken.add(name.casefold())
    return name
