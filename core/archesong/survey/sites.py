"""Which site a recording comes from."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from archesong.datasets.moves import shared_folder
from archesong.errors import SettingError

SiteRule = int | str
"""A folder level (1 is just under the folder that holds all recordings), "recorder" or "auto"."""

_UNNAMED = "all"


def checked_rule(rule: SiteRule) -> SiteRule:
    if rule in ("auto", "recorder"):
        return rule
    if not str(rule).isdecimal():
        raise SettingError(f"sites come from auto, recorder or a folder level, not {rule!r}")
    return int(rule)


def sites_by_rule(files: Sequence[str], recorders: Sequence[str], rule: SiteRule) -> list[str]:
    """The site of each file. "auto" is the first folder level, or without one the recorder."""
    shared = shared_folder(files)
    top = PurePosixPath(shared).name or _UNNAMED

    def site(file: str, recorder: str) -> str:
        folders = [top, *filter(None, file[len(shared) :].split("/")[:-1])]
        if rule == "recorder" or (rule == "auto" and len(folders) == 1):
            return recorder or folders[-1]
        return folders[min(rule if isinstance(rule, int) else 1, len(folders) - 1)]

    return [site(*pair) for pair in zip(files, recorders, strict=True)]
