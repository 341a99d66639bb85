"""How far R's values and the port's lie apart, stage by stage."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats
from pyport.parity.tolerance import ROUNDING

STAGES = (
    "reading",
    "scaling",
    "random stream",
    "priors and means",
    "covariances",
    "densities",
    "weights",
    "predictions",
    "error rates",
)


@dataclass(frozen=True)
class Difference:
    """One value on which R and the port disagree. Rows and updates count from 1."""

    stage: str
    quantity: str
    r: float
    port: float
    size: int | None = None
    row: int | None = None
    update: int | None = None  # 0 stands for the initial weights.

    def __str__(self) -> str:
        counts = {"size": self.size, "update": self.update, "row": self.row}
        place = [f"{name} {count}" for name, count in counts.items() if count is not None]
        where = ", ".join([self.stage, *place, self.quantity])
        return f"{where}: R has {self.r!r}, the port {self.port!r}"


@dataclass
class Stage:
    """The largest differences among the values of one stage."""

    name: str
    values: int = 0
    absolute: float = 0.0
    relative: float = 0.0
    ulps: float = 0.0
    verdict: Literal["identical", "within rounding", "different"] = "identical"
    first: Difference | None = None  # The first value that earns the verdict.


@dataclass
class Report:
    """The outcome of `verify`."""

    r_version: str
    stages: list[Stage] = field(default_factory=list)
    first_difference: Difference | None = None  # The first beyond rounding.
    differing_sizes: list[int] = field(default_factory=list)
    singular_sizes: list[int] = field(
        default_factory=list
    )  # Those that a singular matrix explains.
    remarks: list[str] = field(default_factory=list)  # On how the data were read.

    @property
    def passed(self) -> bool:
        return self.first_difference is None

    def to_json(self) -> bytes:
        """Every field, and `passed`. NaN and the infinities become null."""
        return (
            msgspec.json.format(msgspec.json.encode({"passed": self.passed, **vars(self)})) + b"\n"
        )

    def stage(self, name: str) -> Stage:
        """The stage of this name, which is added if it is new."""
        if not any(stage.name == name for stage in self.stages):
            self.stages = sorted([*self.stages, Stage(name)], key=lambda s: STAGES.index(s.name))
        return next(stage for stage in self.stages if stage.name == name)

    def compare(
        self, name: str, r: ArrayLike, port: ArrayLike, place: Callable[..., dict[str, Any]]
    ) -> bool:
        """Add one array to a stage, and say if it agrees. `place` describes an index into it."""
        ours = np.atleast_1d(np.asarray(port, np.float64))
        theirs = np.asarray(r, np.float64).reshape(ours.shape)
        stage = self.stage(name)
        stage.values += ours.size
        absolute, relative = gaps(theirs, ours)
        if not absolute.any():
            return True
        stage.absolute = max(stage.absolute, float(absolute.max()))
        stage.relative = max(stage.relative, float(relative.max()))
        stage.ulps = max(stage.ulps, _ulps(theirs[absolute > 0], ours[absolute > 0]))

        beyond = relative > ROUNDING
        verdict: Any = "different" if beyond.any() else "within rounding"
        if stage.verdict not in ("different", verdict):
            index = tuple(np.argwhere(beyond if beyond.any() else absolute)[0].tolist())
            details = {"r": float(theirs[index]), "port": float(ours[index]), **place(*index)}
            stage.verdict, stage.first = verdict, Difference(name, **details)
            if beyond.any():
                self.first_difference = self.first_difference or stage.first
        return not beyond.any()


def gaps(r: Floats, port: Floats) -> tuple[Floats, Floats]:
    """Absolute and relative differences. NaN equals NaN, and is infinitely far from a number."""
    same = (r == port) | (np.isnan(r) & np.isnan(port))
    with np.errstate(all="ignore"):
        absolute = np.where(same, 0.0, np.nan_to_num(np.abs(r - port), nan=np.inf, posinf=np.inf))
        largest = np.max(np.abs([r, port]), where=np.isfinite([r, port]), initial=0.0)
        return absolute, np.where(same, 0.0, absolute / largest)


def _ulps(r: Floats, port: Floats) -> float:
    """The most doubles that lie between two paired values."""
    if not np.isfinite([r, port]).all():
        return np.inf
    a, b = np.abs(r).view(np.int64), np.abs(port).view(np.int64)
    return float(np.where(np.signbit(r) == np.signbit(port), np.abs(a - b), a + b * 1.0).max())
