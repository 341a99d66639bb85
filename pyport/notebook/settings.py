"""Everything that decides a run of the notebook, apart from the data."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from pyport import defaults
from pyport.checks import real_number, training_sizes, whole_number
from pyport.notebook.dataset import Dataset
from pyport.rbase import RandomStream
from pyport.schema import Level

_NOTEBOOK_SIZES = range(5, 501, 5)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The keywords of `replay`, which describes them. None leaves a choice to the data."""

    seed: int = defaults.SEED
    label: str | int | None = None
    c0: Level | None = None
    c1: Level | None = None
    sizes: Iterable[int] | None = None
    eta: float = defaults.ETA
    epsilon: float = defaults.EPSILON
    tau_max: int = defaults.TAU_MAX
    sample_kind: str = "rejection"

    def __post_init__(self) -> None:
        """Refuse what is wrong whatever the data, before any are read."""
        self.stream()
        check_descent(self.epsilon, self.eta, self.tau_max)

    def stream(self) -> RandomStream:
        """R's stream at the start of the run."""
        return RandomStream(self.seed, self.sample_kind)

    def sizes_for(self, data: Dataset) -> list[int]:
        """The sizes asked for, or else the notebook's, cut to the rows there are."""
        rows = len(data.train.scaled)
        if self.sizes is None:
            return [size for size in _NOTEBOOK_SIZES if size <= rows] or [rows]
        return training_sizes(self.sizes, 1, rows)

    def settled(self, data: Dataset) -> Self:
        """These settings with every choice made, as plain numbers, text and a list of sizes."""
        return replace(
            self,
            seed=int(self.seed),
            label=data.label,
            c0=data.c0,
            c1=data.c1,
            sizes=self.sizes_for(data),
            eta=float(self.eta),
            epsilon=float(self.epsilon),
            tau_max=int(self.tau_max),
        )


def check_descent(epsilon: float, eta: float, tau_max: int) -> None:
    real_number("eta", eta, 0)
    real_number("epsilon", epsilon)
    whole_number("tau_max", tau_max, 1)
