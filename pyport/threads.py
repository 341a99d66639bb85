"""Working through a large matrix in blocks of rows, on all cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from threading import Lock
from typing import Protocol, TypeVar

from threadpoolctl import ThreadpoolController

BLOCK_CELLS = 2**17  # One megabyte of float64, which stays in a core's cache.
_FEWEST_ROWS = 1000  # BLAS is slow on thinner blocks,
_MOST_CELLS = 2**23  # but those of very wide data must be thinner.

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_pool_in_use = Lock()


class Map(Protocol):
    """Works as the built-in `map` does."""

    def __call__(
        self, work: Callable[[Task], Outcome], tasks: Iterable[Task], /
    ) -> Iterator[Outcome]: ...


def row_blocks(rows: int, columns: int, cells: int = BLOCK_CELLS) -> list[slice]:
    """Blocks that depend on the shape alone, so that no result depends on the core count."""
    columns = max(columns, 1)
    step = max(cells // columns, min(_FEWEST_ROWS, _MOST_CELLS // columns))
    step |= 8  # Never a large power of two, as such a stride would thrash the cache.
    return [slice(start, start + step) for start in range(0, rows, step)]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def single_threaded_blas() -> AbstractContextManager[object]:
    """A context in which BLAS uses one thread, in the whole process."""
    return _blas().limit(limits=1)


@contextmanager
def mapper(tasks: int) -> Iterator[Map]:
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
    """Call `work` on every block, in threads if there are several."""
    if len(blocks) == 1:
        work(blocks[0])
        return
    with mapper(len(blocks)) as run:
        for _ in run(work, blocks):
            pass
