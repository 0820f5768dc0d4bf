"""Install Archesong into `.venv` beside this file, then open the app, run a command or test it.

    python run.py [options of `archesong app`]
    python run.py COMMAND ...                   as `archesong COMMAND ...`, such as train or scan
    python run.py test [options of pytest]
    python run.py install [EXTRA ...]           only install, with extras such as dask or lint

It needs only Python 3.11 to 3.14. The install is repeated only when `pyproject.toml` has changed or
this folder has moved.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

PIP = ["pip", "install", "-q", "--prefer-binary", "--no-compile", "--disable-pip-version-check"]
UV = ["uv", "pip", "install", "-q", "--only-binary", ":all:"]
NEWEST_PYTHON = (3, 14)
"""The last for which every dependency has a wheel. A later one needs a C++ compiler."""


def install(*extras: str) -> None:
    """Install the project with these extras, unless all that is there from the same settings."""
    records = [ENVIRONMENT / f"installed-{name}" for name in ("archesong", *extras)]
    settings = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    if all(record.exists() and record.read_bytes() == settings for record in records):
        return
    print("Installing Archesong. This takes a minute or so, once.", file=sys.stderr, flush=True)
    # A first install that failed may have left half an environment, or one of another Python.
    if not (PYTHON.exists() and records[0].exists()):
        venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=os.name != "nt")
    # uv is several times quicker, but knows nothing of a mirror or certificate set up for pip.
    installers = [UV, PIP] if succeeds(*PIP, "uv") else [PIP]
    # BirdNET's runtime comes along, except where it has no wheel, as on Intel Macs.
    projects = [
        f".[{','.join(names)}]" if names else "." for names in ((*extras, "embedding"), extras)
    ]
    if not any(succeeds(*tool, "-e", project) for tool in installers for project in projects):
        too_new = sys.version_info[:2] > NEWEST_PYTHON
        advice = " Install Python {}.{} and start again.".format(*NEWEST_PYTHON)
        sys.exit(f"The install failed: see the messages above.{advice if too_new else ''}")
    print("Installed.", file=sys.stderr, flush=True)
    for record in records:
        record.write_bytes(settings)


def succeeds(*arguments: str) -> bool:
    return subprocess.call([str(PYTHON), "-m", *arguments], cwd=ROOT) == 0


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before anything is installed)
        sys.exit("Archesong needs Python 3.11 to 3.14: https://www.python.org/downloads/")
    # Most modules of the dependencies are never imported, so each is compiled on first use instead
    # of during the install. Without its cached bytecode, every start would take seconds longer.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if not arguments or arguments[0].startswith("-"):
        arguments = ["app", *arguments]
    command, *options = arguments
    if command == "install":
        install(*options)
        return 0
    if command == "test":
        install("test")
        return subprocess.call([str(PYTHON), "-m", "pytest", "-n", "2", *options], cwd=ROOT)
    install()
    return subprocess.call([str(PYTHON), "-m", "archesong", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
