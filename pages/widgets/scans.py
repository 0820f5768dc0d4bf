"""The scan that a page works with."""

from archesong.workspace import Entry
from pages.widgets.frame import chooser
from pages.widgets.session import current, current_workspace


def current_scan() -> Entry | None:
    """Draws the chooser, if there is a scan to choose."""
    entry = current("scans")
    if entry:
        chooser("Scan", current_workspace().scans)
    return entry
