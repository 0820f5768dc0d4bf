"""BirdNET 2.4's network, from the `.tflite` file that its makers publish, as an embedding."""

import hashlib
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from archesong.arrays import Floats
from archesong.errors import BadFileError

RATE = 48_000
WINDOW_SECONDS = 3.0
WINDOW = round(WINDOW_SECONDS * RATE)

_MOST_BYTES = 500_000_000
_NOT_BIRDNET = "is not BirdNET 2.4's network (a .tflite file that takes 3 s of audio at 48 kHz)"


class Network:
    """Turns windows of audio into the values that feed BirdNET's output layer.

    Threads may share it: each gets an interpreter of its own.
    """

    def __init__(self, path: Path) -> None:
        try:
            from ai_edge_litert import interpreter, schema_py_generated
        except ImportError as error:
            advice = "In Archesong's folder, run: python run.py install embedding"
            raise BadFileError(path, f"needs the package ai-edge-litert. {advice}") from error
        content = bytearray(path.read_bytes())
        self.sha256 = hashlib.sha256(content).hexdigest()
        self._new_interpreter, self._local = interpreter.Interpreter, threading.local()
        try:
            # The last layer's input becomes the graph's output. Asking the interpreter for an
            # inner tensor instead would switch off its fast kernels.
            graph = schema_py_generated.Model.GetRootAs(content).Subgraphs(0)
            graph.OutputsAsNumpy()[0] = graph.Operators(graph.OperatorsLength() - 1).Inputs(0)
            self._content = bytes(content)
            self.embed(np.zeros(WINDOW, np.float32))
        except Exception as error:
            raise BadFileError(path, _NOT_BIRDNET) from error

    def embed(self, window: Floats) -> Floats:
        """The embedding of `WINDOW` samples at `RATE`."""
        interpreter = self._interpreter()
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], window[None])
        interpreter.invoke()
        return interpreter.get_tensor(interpreter.get_output_details()[0]["index"])[0]

    def _interpreter(self) -> Any:
        if not hasattr(self._local, "interpreter"):
            self._local.interpreter = self._new_interpreter(
                model_content=self._content, num_threads=1
            )
            self._local.interpreter.allocate_tensors()
        return self._local.interpreter


def open_network(path: Path) -> Network:
    """The network in `path`. It is loaded once, and again only if the file changes."""
    if not path.is_file():
        raise BadFileError(path, "BirdNET's network is not there")
    status = path.stat()
    if status.st_size > _MOST_BYTES:
        raise BadFileError(path, _NOT_BIRDNET)
    return _loaded(path.resolve(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=2)
def _loaded(path: Path, size: int, modified: int) -> Network:
    return Network(path)
