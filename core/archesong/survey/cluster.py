"""Scanning on a Dask cluster, whose workers see the recordings under the same paths."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from distributed.comm import CommClosedError
from joblib import parallel_config

from archesong import __version__
from archesong.errors import ArchesongError
from archesong.model import load_model
from archesong.survey.blocks import Block
from archesong.survey.identity import model_file_bytes
from archesong.survey.listening import Listener, Outcome

_CONNECTING_SECONDS = 10
_WAITING_FOR_WORKERS_SECONDS = 60


class _ModelOnWorkers(WorkerPlugin):
    """Gives every worker the model once, also one that joins later or starts again."""

    def __init__(self, model_file: bytes) -> None:
        self.model_file, self.version = model_file, __version__

    def setup(self, worker: object) -> None:
        with TemporaryDirectory() as folder:
            (file := Path(folder, "model")).write_bytes(self.model_file)
            self.listener = Listener(load_model(file))


def _listen(plugin_name: str, blocks: list[Block]) -> list[Outcome]:
    plugin = get_worker().plugins[plugin_name]
    assert isinstance(plugin, _ModelOnWorkers)
    if plugin.version != __version__:
        raise ArchesongError(f"A worker has Archesong {__version__}; it needs {plugin.version}.")
    return list(map(plugin.listener.listen, blocks))


@contextmanager
def joined_cluster(
    listener: Listener, scheduler: str
) -> Iterator[tuple[int, Callable[[list[Block]], list[Outcome]]]]:
    """Point joblib at the cluster. Gives its number of threads, and what they should run."""
    try:
        client = Client(scheduler, timeout=_CONNECTING_SECONDS)
    except (OSError, ValueError) as error:
        raise ArchesongError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    name = f"archesong-{uuid4().hex}"
    try:
        with client:
            client.wait_for_workers(1, _WAITING_FOR_WORKERS_SECONDS)
            client.register_plugin(_ModelOnWorkers(model_file_bytes(listener.model)), name)
            try:
                with parallel_config("dask", n_jobs=-1):
                    yield sum(client.nthreads().values()), partial(_listen, name)
            finally:
                client.unregister_worker_plugin(name)
    except (CommClosedError, KilledWorker, TimeoutError) as error:
        raise ArchesongError(
            f"The cluster at {scheduler} failed ({error}). Scan again to carry on."
        ) from error
