"""Where blocks are scanned: on this computer's cores, or on a Dask cluster. Both through joblib."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from joblib import Parallel, delayed, parallel_config

from archesong.survey.blocks import Block
from archesong.survey.cluster import joined_cluster
from archesong.survey.listening import Listener, Outcome
from archesong.threads import single_threaded_blas, thread_count

# Short files travel together, so that a task is worth its overhead.
_TASK_SECONDS = 120.0


@dataclass(frozen=True)
class Workers:
    """`count` threads, each of which can run `work`."""

    count: int
    work: Callable[[list[Block]], list[Outcome]]

    def run(self, blocks: Sequence[Block], take: Callable[[list[Outcome]], None]) -> None:
        """Scan the blocks, and hand their outcomes to `take`, on this thread, as they come."""
        total = sum(block.end - block.start for block in blocks)
        tasks = _tasks(blocks, min(_TASK_SECONDS, total / (4 * self.count)))
        parallel = Parallel(return_as="generator_unordered", batch_size=1)
        results = parallel(map(delayed(self.work), tasks))
        for outcomes in results:
            try:
                take(outcomes)
            except BaseException as error:
                # joblib then drops the tasks that are left, without a warning.
                results.throw(error)


@contextmanager
def workers_for(listener: Listener, scheduler: str | None) -> Iterator[Workers]:
    """This computer's threads, or those of the Dask cluster at `scheduler`."""
    with ExitStack() as stack:
        if scheduler:
            yield Workers(*stack.enter_context(joined_cluster(listener, scheduler)))
        else:
            stack.enter_context(parallel_config("threading", n_jobs=thread_count()))
            stack.enter_context(single_threaded_blas)
            yield Workers(thread_count(), lambda task: list(map(listener.listen, task)))


def _tasks(blocks: Sequence[Block], seconds: float) -> Iterator[list[Block]]:
    task, held = [], 0.0
    for block in blocks:
        task.append(block)
        held += block.end - block.start
        if held >= seconds:
            yield task
            task, held = [], 0.0
    if task:
        yield task
