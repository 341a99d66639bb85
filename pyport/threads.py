"""Working through a large matrix in blocks of rows, on all cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

BLOCK_CELLS = 2**17  # One megabyte of float64, which stays in a core's cache.

_pool_in_use = Lock()


def row_blocks(rows: int, columns: int, cells: int = BLOCK_CELLS) -> list[slice]:
    """Blocks that depend on the shape alone, so that no result depends on the core count."""
    step = max(cells // max(columns, 1), 1000) | 8  # A stride of 2^k rows would thrash the cache.
    return [slice(start, start + step) for start in range(0, rows, step)]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def single_threaded_blas() -> AbstractContextManager[Any]:
    return _blas().limit(limits=1)


@contextmanager
def mapper(tasks: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """An ordered `map` on as many threads as BLAS may use, each with BLAS to itself."""
    # A second caller works alone: the cores are busy, and the BLAS limit is process-wide.
    if tasks < 2 or not _pool_in_use.acquire(blocking=False):
        yield map
        return
    try:
        threads = max((library["num_threads"] for library in _blas().info()), default=None)
        with single_threaded_blas(), ThreadPoolExecutor(threads) as pool:
            yield map if threads == 1 else pool.map
    finally:
        _pool_in_use.release()


def for_each(work: Callable[[slice], object], blocks: list[slice]) -> None:
    if len(blocks) == 1:
        work(blocks[0])
        return
    with mapper(len(blocks)) as run:
        for _ in run(work, blocks):
            pass
