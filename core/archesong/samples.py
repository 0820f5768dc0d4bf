"""Where the app and its synthetic sample data lie, in a checkout or in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parents[1]
"""The folder that holds `app.py`."""

SAMPLE_DATA = APP_FOLDER / "sample_data"

SAMPLE_CALLS = SAMPLE_DATA / "calls"
"""A dataset: one folder of recordings a class."""

SAMPLE_CLIPS = SAMPLE_DATA / "new_clips"
"""Individuals that are not in the dataset, each named `<class>_<number>`."""

HOME_CLIP = SAMPLE_CLIPS / "wavy whistler_09.flac"

SAMPLE_SOUNDSCAPE = SAMPLE_DATA / "soundscape" / "pond_at_dawn.flac"
"""A longer recording of all the voices. Its Raven table lies beside it."""

SAMPLE_SURVEY = SAMPLE_DATA / "survey"
"""Dated recordings of four nights, one folder a site."""
