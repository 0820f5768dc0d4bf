"""The errors that the engine raises on purpose. Their messages are written for users."""

from os import PathLike


class ArchesongError(Exception):
    """Something that the user can understand and put right. Shown without a traceback."""


class BadFileError(ArchesongError):
    """A file that cannot be used, with the reason."""

    def __init__(self, file: str | PathLike[str], cause: str) -> None:
        super().__init__(file, cause)
        self.file, self.cause = file, cause

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}"


def newer_format(file: str | PathLike[str]) -> BadFileError:
    """The error for a stored file whose version is above the one that this code writes."""
    return BadFileError(file, "was written by a newer Archesong; upgrade to open it")


class SettingError(ArchesongError, ValueError):
    """A setting or an argument with a value that cannot work."""


class Cancelled(ArchesongError):
    """Raised by a progress callback to stop the work that called it."""
