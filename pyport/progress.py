"""Progress bars: on standard error, if that is a terminal and the work takes a while."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

_QUIET_AT_FIRST = {"delay": 0.5, "leave": False, "disable": None, "dynamic_ncols": True}


def progress_bar(total: int, unit: str) -> tqdm:
    """A bar that counts `total` steps of this `unit`, each marked by its `update`."""
    return tqdm(total=total, unit=unit, **_QUIET_AT_FIRST)


@contextmanager
def share_bar(task: str) -> Iterator[Callable[[float], None]]:
    """A bar for work that has no steps to count. It yields a function to tell the share done."""
    layout = "{l_bar}{bar}| {elapsed}"
    with tqdm(total=1.0, desc=task, bar_format=layout, miniters=0, **_QUIET_AT_FIRST) as bar:
        yield lambda share: bar.update(share - bar.n)
