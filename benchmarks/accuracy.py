"""Every method on every table of real recordings, scored through the installed command.

python -m benchmarks.accuracy [--first-split] [METHOD...]     such as: auto "auto --embedding"

`--first-split` scores the two large tables on the first of their three splits.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from archesong.model import METHODS
from benchmarks import DATA
from benchmarks.birdnet import network_file

LARGE_TABLES = ("species51", "species51_by_call")
TABLES = ("birds20", "frogs16", "activity", "syllables11", *LARGE_TABLES)
WITH_EMBEDDING = "auto --embedding"


def score(method: str, table: Path) -> str:
    options = ["--embedding", network_file()] if method == WITH_EMBEDDING else ["--method", method]
    command = [sys.executable, DATA.parent / "score.py", table, *options]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.check_output(command, text=True, env=os.environ | {"PATH": path}).split()[1]


def with_first_split(table: Path, folder: Path) -> Path:
    rows = pd.read_csv(table, dtype=str).drop(columns=["split2", "split3"])
    rows.assign(file=[DATA / file for file in rows.file]).to_csv(folder / table.name, index=False)
    return folder / table.name


def main(arguments: list[str]) -> None:
    saved = [name for name, method in METHODS.items() if not method.comparison_only]
    methods = [word for word in arguments if word != "--first-split"] or [WITH_EMBEDDING, *saved]
    print("| Method |", " | ".join(TABLES), "|\n|---|" + "--:|" * len(TABLES))
    with TemporaryDirectory() as folder:
        for method in methods:
            print(f"| `{method}` |", end="")
            for name in TABLES:
                table = DATA / f"{name}.csv"
                if "--first-split" in arguments and name in LARGE_TABLES:
                    table = with_first_split(table, Path(folder))
                print(f" {score(method, table)} |", end="", flush=True)
            print()


if __name__ == "__main__":
    main(sys.argv[1:])
