"""Progress bars: on standard error, if that is a terminal and the work takes a while."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Event, Thread

from tqdm import tqdm

_TICK = 0.5  # Seconds before a bar appears, and between redrawings of its clock.


def progress_bar(total: int, unit: str) -> AbstractContextManager[tqdm]:
    """A bar that counts `total` steps of this `unit`, each marked by its `update`."""
    return _ticking_bar(total=total, unit=unit)


@contextmanager
def share_bar(task: str) -> Iterator[Callable[[float], None]]:
    """A bar for work that has no steps to count. It yields a function to tell the share done."""
    with _ticking_bar(total=1.0, desc=task, bar_format="{l_bar}{bar}| {elapsed}") as bar:
        yield lambda share: bar.update(share - bar.n)


@contextmanager
def _ticking_bar(**options: object) -> Iterator[tqdm]:
    """tqdm draws only on an update, so a thread keeps the clock running through a long step."""
    finished = Event()

    def tick() -> None:
        while not finished.wait(_TICK):
            bar.update(0)

    with tqdm(
        delay=_TICK,
        miniters=0,
        smoothing=0,
        leave=False,
        disable=None,
        dynamic_ncols=True,
        **options,
    ) as bar:
        if bar.disable:
            yield bar
            return
        ticker = Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield bar
        finally:
            finished.set()
            ticker.join()
