"""Scanning on a Dask cluster, whose workers see the recordings under the same paths.

Dask is an extra, so it is imported only where it is used.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from joblib import parallel_config

import archesong
from archesong.errors import ArchesongError
from archesong.model import load_model
from archesong.survey.blocks import Block
from archesong.survey.identity import model_file_bytes
from archesong.survey.listening import Listener, Outcome

_CONNECTING_SECONDS = 10
_WAITING_FOR_WORKERS_SECONDS = 60


@contextmanager
def joined_cluster(
    listener: Listener, scheduler: str
) -> Iterator[tuple[int, Callable[[list[Block]], list[Outcome]]]]:
    """Point joblib at the cluster. Gives its number of threads, and what they should run."""
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise ArchesongError("A cluster needs Dask: pip install 'archesong[dask]'") from error
    try:
        client = Client(scheduler, timeout=_CONNECTING_SECONDS)
    except (OSError, ValueError) as error:
        raise ArchesongError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    name = f"archesong-{uuid4().hex}"
    try:
        with client:
            client.wait_for_workers(1, _WAITING_FOR_WORKERS_SECONDS)
            try:
                client.register_plugin(_model_plugin(model_file_bytes(listener.model)), name)
                with parallel_config("dask", n_jobs=-1):
                    yield sum(client.nthreads().values()), partial(_listen, name)
            finally:
                client.unregister_worker_plugin(name)
    except (CommClosedError, KilledWorker, TimeoutError) as error:
        raise ArchesongError(
            f"The cluster at {scheduler} failed ({error}). Scan again to carry on."
        ) from error


def _model_plugin(model_file: bytes) -> Any:
    """Gives every worker the model once, also one that joins later or starts again."""
    from distributed import WorkerPlugin

    version = archesong.__version__

    class ModelOnWorkers(WorkerPlugin):
        def setup(self, worker: object) -> None:
            self.listener = _listener_on_worker(model_file, version)

    return ModelOnWorkers()


def _listener_on_worker(model_file: bytes, version: str) -> Listener:
    if version != archesong.__version__:
        raise ArchesongError(f"A worker has Archesong {archesong.__version__}, and not {version}.")
    with TemporaryDirectory() as folder:
        (file := Path(folder, "model")).write_bytes(model_file)
        return Listener(load_model(file))


def _listen(plugin_name: str, blocks: list[Block]) -> list[Outcome]:
    from distributed import get_worker

    plugin: Any = get_worker().plugins[plugin_name]
    return list(map(plugin.listener.listen, blocks))
