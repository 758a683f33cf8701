"""Run two halves of a batch side by side, each on half the cores.

Threads that share one product wait for each other after every operation. Two independent passes
do not, which matters most where the products are fast.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import accumulate
from threading import Barrier
from typing import TypeVar

import torch

from vectors.model.spans import Family, size

_T = TypeVar("_T")
# Fewer tokens than this make products too small to be efficient.
_LEAST_TOKENS = 400


def divide(families: list[Family]) -> list[list[Family]]:
    ends = list(accumulate(map(size, families)))
    if not ends or torch.get_num_threads() < 2:
        return [families] if ends else []
    cut = min(range(len(ends)), key=lambda i: abs(2 * ends[i] - ends[-1]))
    if min(ends[cut], ends[-1] - ends[cut]) < _LEAST_TOKENS:
        return [families]
    return [families[: cut + 1], families[cut + 1 :]]


def run(passes: Sequence[Callable[[], _T]]) -> list[_T]:
    if len(passes) < 2:
        return [work() for work in passes]
    futures = [_pool(torch.get_num_threads()).submit(work) for work in passes]
    # Both must end before an error is raised, or one would still be using the model.
    wait(futures)
    return [future.result() for future in futures]


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    both = Barrier(2)

    def start(_: int) -> None:
        torch.get_num_threads()  # A thread's first call resets its count to the global one.
        torch.set_num_threads(threads // 2)
        both.wait()

    pool = ThreadPoolExecutor(2, "polivec-lane")
    list(pool.map(start, range(2)))
    torch.set_num_threads(threads)
    return pool
