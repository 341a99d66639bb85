"""The one progress bar: on standard error, if that is a terminal and the work takes a while."""

from typing import Any

from tqdm import tqdm


def progress_bar(total: int, unit: str) -> Any:
    return tqdm(total=total, unit=unit, delay=0.5, leave=False, disable=None, dynamic_ncols=True)
