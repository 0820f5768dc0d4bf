"""A stored scan, finished or not, as tables."""

from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from archesong.datasets.examples import tidy
from archesong.datasets.moves import shared_folder
from archesong.errors import SettingError
from archesong.sound.clip import Band
from archesong.sound.clock import time_zone
from archesong.survey.database import file_keys, read_facts, stored_paths, transaction, write_facts
from archesong.survey.sites import SiteRule, checked_rule, sites_by_rule

EVENT_COLUMNS = ["file", "start", "end", "label", "confidence"]
EVENT_COLUMNS += ["site", "clock", "low_hz", "high_hz"]
FILE_COLUMNS = ["file", "name", "site", "recorder", "clock", "no_clock", "rate"]
FILE_COLUMNS += ["duration", "analysed", "outcome", "cause", "audio"]

Thresholds = float | Mapping[str, float]
"""The lowest confidence of a detection: one for all classes, or one for each class named."""


class Scan:
    """What `scan` returns. Nothing is cached: each call reads the folder as it is now.

    Thresholds, sites and time zones are applied on reading, so changing them needs no rescan.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        facts = self._facts()
        self.classes: tuple[str, ...] = tuple(facts["classes"])
        """The model's classes, without background."""
        self.band: Band = tuple(facts["band"])
        """Where the model listens, in Hz."""

    def __repr__(self) -> str:
        return f"<Scan in {self.folder}>"

    @property
    def thresholds(self) -> dict[str, float]:
        """The lowest confidence of a detection, for each of `classes`."""
        return dict(self._facts()["thresholds"])

    @property
    def zone(self) -> str | None:
        """The zone in which clock times are given. None means UTC."""
        return self._facts()["zone"]

    @property
    def recorder_zone(self) -> str | None:
        """The zone of recorders that do not state theirs, if it is not `zone`."""
        return self._facts()["recorder_zone"]

    @property
    def site_rule(self) -> SiteRule:
        return self._facts()["sites"]

    @property
    def inputs(self) -> list[Path]:
        """The files and folders that were named."""
        with transaction(self.folder) as database:
            paths = stored_paths(database, self.folder)
            return [Path(paths.path(name)) for name in read_facts(database)["inputs"]]

    @property
    def finished(self) -> bool:
        """Whether no recording is still waiting."""
        with transaction(self.folder) as database:
            rows = database.execute("SELECT DISTINCT outcome FROM files WHERE listed")
            outcomes = {outcome for (outcome,) in rows}
        return bool(outcomes) and "waiting" not in outcomes

    def files(self) -> pd.DataFrame:
        """A row a recording, sorted by path, with `FILE_COLUMNS`.

        `name` is the path under the folder that holds them all. `clock` is the time of the first
        sample, or NaT for the reason in `no_clock`. `duration` and `analysed` are seconds.
        `outcome` is "done", "waiting" or "failed", the last with a `cause`. Only a file that is
        done has events. `audio` is the id by which verdicts name the recording.
        """
        return self._files().reset_index(drop=True)

    def events(self) -> pd.DataFrame:
        """Detections and candidates together, by file and time, with `EVENT_COLUMNS`.

        `start` and `end` are seconds in the file, and `clock` is the time of `start`, or NaT.
        """
        query = "SELECT events.* FROM events JOIN files ON files.id = events.file WHERE listed"
        with transaction(self.folder) as database:
            table = pd.read_sql(query, database)
        numbers = dict.fromkeys(("start", "end", "confidence", "low_hz", "high_hz"), float)
        table = table.astype({**numbers, "label": str})
        files = self._files()
        table["file"] = files.index.get_indexer(table["file"])
        table = table.sort_values(["file", "start", "end", "label"], ignore_index=True)
        files = files[["file", "site", "clock"]].iloc[table["file"]].reset_index(drop=True)
        table["file"], table["site"] = files["file"], files["site"]
        table["clock"] = files["clock"] + pd.to_timedelta((table["start"] * 1000).round(), "ms")
        return table[EVENT_COLUMNS]

    def detections(self, thresholds: Thresholds | None = None) -> pd.DataFrame:
        """The events that reach their class's threshold: the stored one, unless one is given."""
        events = self.events()
        return events[self.reaches(events, thresholds)].reset_index(drop=True)

    def candidates(self, thresholds: Thresholds | None = None) -> pd.DataFrame:
        """The events that fall short of it."""
        events = self.events()
        return events[~self.reaches(events, thresholds)].reset_index(drop=True)

    def reaches(self, events: pd.DataFrame, thresholds: Thresholds | None = None) -> pd.Series:
        """Whether each of `events` is a detection."""
        return events["confidence"] >= events["label"].map(self._with(thresholds)).astype(float)

    def set_thresholds(self, thresholds: Thresholds) -> None:
        self._change(thresholds=self._with(thresholds))

    def set_zone(self, zone: str | None, recorder_zone: str | None = None) -> None:
        """Give clock times in `zone`, such as "Europe/Berlin" or "UTC-5"."""
        for name in filter(None, (zone, recorder_zone)):
            time_zone(name)
        self._change(zone=zone or None, recorder_zone=recorder_zone or None)

    def set_site_rule(self, rule: SiteRule) -> None:
        """Take every site from a folder level or from the recorder. This undoes `set_sites`."""
        with transaction(self.folder) as database:
            write_facts(database, {"sites": checked_rule(rule)})
            database.execute("UPDATE files SET own_site = NULL")

    def set_sites(self, site_of_file: Mapping[str, str]) -> None:
        """Name the sites of some files. An empty name gives a file back to the rule."""
        with transaction(self.folder) as database:
            keys = file_keys(database, self.folder)
            database.executemany(
                "UPDATE files SET own_site = ? WHERE id = ?",
                [(tidy(site) or None, keys.get(file)) for file, site in site_of_file.items()],
            )

    def _files(self) -> pd.DataFrame:
        with transaction(self.folder) as database:
            facts, paths = read_facts(database), stored_paths(database, self.folder)
            table = pd.read_sql("SELECT * FROM files WHERE listed", database, index_col="id")
        table = table.assign(file=list(map(paths.path, table["file"].tolist()))).sort_values("file")
        table = table.astype({"file": str, "rate": int, "duration": float, "analysed": float})
        files = table["file"].tolist()
        by_rule = sites_by_rule(files, table["recorder"].tolist(), facts["sites"])
        table["site"] = table["own_site"].where(table["own_site"].notna(), by_rule).astype(str)
        table["name"] = table["file"].str[len(shared_folder(files)) :]
        unstated = facts["recorder_zone"] or facts["zone"]
        zone = time_zone(unstated) if unstated else None
        clocks = [_in_utc(began, zone) for began in table["began"].fillna("")]
        table["clock"] = pd.Series(clocks, table.index, "datetime64[us, UTC]").dt.tz_convert(
            time_zone(facts["zone"] or "UTC")
        )
        table["no_clock"] = table["no_clock"].where(table["clock"].isna(), "")
        return table[FILE_COLUMNS]

    def _with(self, thresholds: Thresholds | None) -> dict[str, float]:
        given = {} if thresholds is None else thresholds
        return self.thresholds | checked_thresholds(given, self.classes)

    def _facts(self) -> dict[str, Any]:
        with transaction(self.folder) as database:
            return read_facts(database)

    def _change(self, **facts: Any) -> None:
        with transaction(self.folder) as database:
            write_facts(database, facts)


def checked_thresholds(thresholds: Thresholds, classes: tuple[str, ...]) -> dict[str, float]:
    each = thresholds if isinstance(thresholds, Mapping) else dict.fromkeys(classes, thresholds)
    for label, value in each.items():
        if label not in classes:
            raise SettingError(f"the scan has no class {label!r}, only {', '.join(classes)}")
        if not 0 <= value <= 1:
            raise SettingError(f"a threshold lies between 0 and 1, not at {value}")
    return {label: float(value) for label, value in each.items()}


def _in_utc(began: str, unstated_zone: tzinfo | None) -> datetime | None:
    time = datetime.fromisoformat(began) if began else None
    if time is None or not (zone := time.tzinfo or unstated_zone):
        return None
    return time.replace(tzinfo=zone).astimezone(UTC)
