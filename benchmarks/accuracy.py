"""Every method on every table of real recordings, scored through the installed command.

python -m benchmarks.accuracy [METHOD...]      such as: auto "auto --embedding"
"""

import os
import subprocess
import sys
from pathlib import Path

from archesong.model import METHODS
from benchmarks import DATA
from benchmarks.birdnet import network_file

TABLES = ("birds20", "frogs16", "activity", "syllables11", "species51", "species51_by_call")
WITH_EMBEDDING = "auto --embedding"


def score(method: str, table: str) -> str:
    options = ["--embedding", network_file()] if method == WITH_EMBEDDING else ["--method", method]
    command = [sys.executable, DATA.parent / "score.py", DATA / f"{table}.csv", *options]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    printed = subprocess.check_output(command, text=True, env=os.environ | {"PATH": path})
    return printed.split()[1]


if __name__ == "__main__":
    saved = [name for name, method in METHODS.items() if not method.comparison_only]
    print("| Method |", " | ".join(TABLES), "|\n|---|" + "--:|" * len(TABLES))
    for method in sys.argv[1:] or [WITH_EMBEDDING, *saved]:
        print(f"| `{method}` |", end="")
        for table in TABLES:
            print(f" {score(method, table)} |", end="", flush=True)
        print()
