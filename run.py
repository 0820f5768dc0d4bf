"""Install Archesong into `.venv` beside this file, then open the app or run the tests.

    python run.py [options of `archesong app`]
    python run.py test [options of pytest]

It needs only Python 3.11 or later. The install is repeated only when `pyproject.toml` changes.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(requirement: str) -> None:
    """Install the project, unless this very requirement is installed from the same settings."""
    record = ENVIRONMENT / f"installed {requirement}.toml"
    settings = (ROOT / "pyproject.toml").read_bytes()
    if record.exists() and record.read_bytes() == settings:
        return
    print("Installing Archesong. This takes a minute or two, once.", flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    # Compiling every module of every dependency would double the wait; most are never imported.
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--no-compile"]
    if subprocess.call([*pip, "--disable-pip-version-check", "-e", requirement], cwd=ROOT):
        sys.exit("The install failed: see pip's message above.")
    record.write_bytes(settings)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before anything is installed)
        sys.exit("Archesong needs Python 3.11 or later: https://www.python.org/downloads/")
    if arguments[:1] == ["test"]:
        install(".[test]")
        return subprocess.call([str(PYTHON), "-m", "pytest", "-n", "2", *arguments[1:]], cwd=ROOT)
    install(".")
    return subprocess.call([str(PYTHON), "-m", "archesong", "app", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
