"""The settings of one verification: the user's options, the notebook's own, and the defaults."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pyport import defaults
from pyport.errors import InputError
from pyport.notebook.dataset import Dataset, load_dataset
from pyport.notebook.settings import Settings
from pyport.rbase import RandomStream
from pyport.schema import Level, RawTable
from pyport.text import size_ranges


@dataclass(frozen=True)
class Choices:
    """`replay`'s keywords. None leaves one open."""

    seed: int | None = None
    label: str | None = None
    c0: Level | None = None
    c1: Level | None = None
    sizes: Iterable[int] | None = None
    eta: float | None = None
    epsilon: float | None = None
    tau_max: int | None = None
    sample_kind: str | None = None

    def made(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def over(self, others: Mapping[str, Any]) -> "Choices":
        """These choices, with the open ones taken from `others`."""
        return replace(Choices(**others), **self.made())

    def check(self) -> None:
        """Refuse the settings that are wrong whatever the data."""
        RandomStream(self.start_seed, self.sampler)
        self.descent()

    @property
    def start_seed(self) -> int:
        return defaults.SEED if self.seed is None else self.seed

    @property
    def sampler(self) -> str:
        return defaults.SAMPLE_KINDS[0] if self.sample_kind is None else self.sample_kind

    def descent(self) -> Settings:
        names = ("eta", "epsilon", "tau_max")
        return Settings(**{name: value for name, value in self.made().items() if name in names})


@dataclass(frozen=True)
class Experiment:
    """Everything settled, and checked."""

    data: Dataset
    seed: int
    sample_kind: str
    sizes: list[int]
    descent: Settings

    def keywords(self) -> dict[str, Any]:
        """With these, `replay` runs this experiment."""
        return {
            "seed": self.seed,
            "label": self.data.label,
            "c0": self.data.c0,
            "c1": self.data.c1,
            "sizes": self.sizes,
            "eta": self.descent.eta,
            "epsilon": self.descent.epsilon,
            "tau_max": self.descent.tau_max,
            "sample_kind": self.sample_kind,
        }


def settle(choices: Choices, train: RawTable, test: RawTable) -> Experiment:
    choices.check()
    data = load_dataset(train, test, choices.label, choices.c0, choices.c1)
    settings = Settings(**choices.made()).settled(data)
    return Experiment(data, settings.seed, choices.sampler, settings.sizes_for(data), settings)


def refuse_contradictions(
    given: Choices, passed: Collection[str], notebooks: Experiment, train: RawTable, test: RawTable
) -> None:
    """Refuse an option that differs from a setting which the notebook `passed` to its functions."""
    theirs = notebooks.keywords()
    for name, value in given.made().items():
        if name not in passed:
            continue
        if name in ("c0", "c1"):  # The same class may be typed in several ways.
            value = getattr(load_dataset(train, test, theirs["label"], **{name: value}), name)
        elif name == "sizes":
            value = Settings(sizes=value).sizes_for(notebooks.data)
        if value != theirs[name]:
            show: Callable[[Any], str] = size_ranges if name == "sizes" else repr
            raise InputError(
                f"--{name.replace('_', '-')} is {show(value)}, but the notebook uses "
                f"{show(theirs[name])}: leave the option out, or add --functions-only to try the "
                "notebook's functions with it"
            )
