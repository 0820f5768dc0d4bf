"""What must stay on one side of a split."""

from collections.abc import Iterable

import numpy as np

from archesong.arrays import Integers
from archesong.datasets.examples import Example
from archesong.datasets.identity import same_audio
from archesong.progress import Progress, silent


def split_units(
    examples: Iterable[Example], *, by_file: bool = True, progress: Progress = silent
) -> Integers:
    """For each example, the number of its unit, counted from 0 in order of appearance.

    Two examples share a unit if a chain of shared groups, shared recordings or recordings with
    the same audio joins them. Without `by_file` only groups and the same stretch of the same
    audio join, which is how the papers split by call.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    todo = list(examples)
    files = list(dict.fromkeys(example.file for example in todo))
    file_numbers = {file: number for number, file in enumerate(files)}

    def components(size: int, pairs: list[tuple[int, int]]) -> Integers:
        ends = np.array(pairs, int).reshape(-1, 2).T
        graph = coo_array((np.ones(len(pairs)), tuple(ends)), shape=(size, size))
        return connected_components(graph, directed=False)[1]

    audio = components(len(files), same_audio(files, progress))
    firsts: dict[object, int] = {}
    links = []
    for index, example in enumerate(todo):
        sound = audio[file_numbers[example.file]], None if by_file else example.span()
        links += [(index, firsts.setdefault(key, index)) for key in (sound, example.group)]
    return components(len(todo), links)
