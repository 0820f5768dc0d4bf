"""From a fresh clone to the first answer, in the app and from the command.

Each starts with no environment, no downloaded package, no bytecode and no compiled kernel. The time
of the install depends on the way to the package index.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from archesong.samples import APP_FOLDER, HOME_CLIP, SAMPLE_CALLS
from benchmarks.features.cold_server import HEADER, home_row


def run(title: str, *command: object, **environment: str) -> None:
    began = time.perf_counter()
    arguments = [sys.executable, *map(str, command)]
    subprocess.run(arguments, env=os.environ | environment, check=True, capture_output=True)
    print(f"| {title} | {time.perf_counter() - began:.1f} |", flush=True)


@contextmanager
def fresh_install() -> Iterator[Path]:
    print("| Step | Seconds |\n|---|--:|")
    with TemporaryDirectory() as folder:
        clone = Path(folder, "clone")
        subprocess.run(["git", "clone", "--quiet", APP_FOLDER, clone], check=True)
        caches = dict.fromkeys(("UV_CACHE_DIR", "PIP_CACHE_DIR"), str(Path(folder, "cache")))
        run("`python run.py install`", clone / "run.py", "install", **caches)
        yield clone


def main() -> None:
    with fresh_install() as clone:
        script, model = clone / "run.py", clone / "model.archesong"
        run("The first `train`, on the sample calls", script, "train", SAMPLE_CALLS, "-o", model)
        run("The first `classify`", script, "classify", model, HOME_CLIP)
    print()
    with fresh_install() as clone:
        # Not through run.py, whose child would outlive it when the server is stopped.
        scripts = clone / ".venv" / ("Scripts" if os.name == "nt" else "bin")
        program = [str(scripts / "archesong"), "app", "--no-browser"]
        print(f"\n{HEADER}")
        print(home_row("The first start", clone.parent, program, PYTHONDONTWRITEBYTECODE=""))


if __name__ == "__main__":
    main()
