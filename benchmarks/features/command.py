"""The features as commands, each in a new process."""

import subprocess
import sys
from pathlib import Path

import psutil

from benchmarks.features.inputs import Inputs
from benchmarks.features.measuring import Meter


def run(inputs: Inputs, folder: Path, measure: Meter) -> None:
    model = folder / "model.archesong"
    scanning = ["scan", model, inputs.survey, "-o", folder / "scan"]
    commands = {
        "`--help`": ["--help"],
        "Train": ["train", inputs.examples, "-o", model],
        "Evaluate": ["evaluate", inputs.examples],
        "Identify the clip": ["classify", model, inputs.clip],
        "Classify the examples": ["classify", model, inputs.examples],
        "Scan": scanning,
        "Export tables": [*scanning, "--export", "raven", "--export", "audacity"],
        "Export clips": [*scanning, "--export", "clips"],
    }
    for feature, arguments in commands.items():
        command = [sys.executable, "-m", "archesong", *map(str, arguments)]
        with measure(feature):
            process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            measure.watched = process
            _, messages = process.communicate()
        if process.returncode:
            raise RuntimeError(f"{feature} failed: {messages.decode(errors='replace')}")
