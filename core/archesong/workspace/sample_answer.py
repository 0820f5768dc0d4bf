"""The sample model's answer for the home page's clip, stored with the sample data.

On the very first start the engine has to compile and the sample model to train. The home page
shows this answer meanwhile, and says so.
"""

from pathlib import Path
from typing import Any

from archesong.datasets import Example
from archesong.model import Identification, Prediction
from archesong.samples import HOME_CLIP, SAMPLE_DATA
from archesong.workspace.records import read_record, write_record

_FILE = "home_answer.json"
_FIELDS = ("start", "end", "label", "confidence", "scores", "reason")


def write_sample_answer(found: Identification, folder: Path = SAMPLE_DATA) -> None:
    rows = [
        {name: getattr(answer, name) for name in _FIELDS} | {"band": answer.example.band}
        for answer in (found.overall, *found.calls)
    ]
    write_record(folder / _FILE, "answer", {"rows": rows})


def read_sample_answer() -> Identification:
    def prediction(band: list[float] | None, **fields: Any) -> Prediction:
        return Prediction(Example(HOME_CLIP, band=(band[0], band[1]) if band else None), **fields)

    overall, *calls = (
        prediction(**row) for row in read_record(SAMPLE_DATA / _FILE, "answer")["rows"]
    )
    return Identification(overall, calls)
