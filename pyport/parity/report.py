"""How far R's values and the port's lie apart, stage by stage."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats, floats, one_of
from pyport.parity.tolerance import ROUNDING
from pyport.testing.comparing.ulps import gaps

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

Verdict = Literal["identical", "within rounding", "different"]
_SMALLEST_NORMAL = float(np.finfo(np.float64).tiny)  # Below it, a double has fewer digits.


@dataclass(frozen=True)
class Difference:
    """One value on which R and the port disagree.

    Attributes
    ----------
    stage, quantity : str
        What was compared.
    r, port : float
        The two values.
    size, row, update : int or None
        Where, as far as they apply. Rows and updates count from 1; update 0 is the initial weights.
    """

    stage: str
    quantity: str
    r: float
    port: float
    size: int | None = None
    row: int | None = None
    update: int | None = None

    def __str__(self) -> str:
        counts = {"size": self.size, "update": self.update, "row": self.row}
        place = [f"{name} {count}" for name, count in counts.items() if count is not None]
        where = ", ".join([self.stage, *place, self.quantity])
        return f"{where}: R has {self.r!r}, the port {self.port!r}"


class Location(TypedDict, total=False):
    """Fields of a `Difference`. `r` and `port` are given only to replace the values compared."""

    quantity: str
    size: int | None
    row: int | None
    update: int
    r: float
    port: float


Place = Callable[..., Location]  # It takes an index into the values.


@dataclass
class Stage:
    """The outcome of one stage.

    Attributes
    ----------
    name : str
    values : int
        How many were compared.
    absolute, relative, ulps : float
        The largest differences among them.
    verdict : "identical", "within rounding" or "different"
    first : Difference or None
        The first value that earns the verdict.
    """

    name: str
    values: int = 0
    absolute: float = 0.0
    relative: float = 0.0
    ulps: float = 0.0
    verdict: Verdict = "identical"
    first: Difference | None = None


@dataclass
class Report:
    """The outcome of `verify`.

    Attributes
    ----------
    passed : bool
        Whether R ran to its end, and nothing that was compared differs beyond rounding.
    r_version : str
    settings : dict
        The keywords with which `notebook.replay` gives the numbers that were compared.
    stages : list of Stage
        Those that were compared.
    not_checked : list of str
        The names of the others.
    first_difference : Difference or None
        The first beyond rounding.
    differing_sizes, singular_sizes : list of int
        The sizes with such a difference, and those of them that a singular covariance explains.
    unverified : str or None
        Why it has not passed, where a difference alone does not say it.
    unfilled_rows : int
        How many rows of the notebook's error table were never filled.
    left_out : list of str
        The places in the notebook that were not run.
    remarks : list of str
        How the data were read, and why a stage was not checked.
    warnings : list of str
        R's own.
    """

    r_version: str
    settings: dict[str, Any] = field(default_factory=dict)
    stages: list[Stage] = field(default_factory=list)
    first_difference: Difference | None = None
    differing_sizes: list[int] = field(default_factory=list)
    singular_sizes: list[int] = field(default_factory=list)
    unverified: str | None = None
    unfilled_rows: int = 0
    left_out: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return self.first_difference is None and self.unverified is None

    @property
    def not_checked(self) -> list[str]:
        checked = [stage.name for stage in self.stages]
        return [name for name in STAGES if name not in checked]

    def to_json(self) -> bytes:
        """Every attribute, as JSON. NaN and the infinities become null."""
        contents = {"passed": self.passed, "not_checked": self.not_checked, **vars(self)}
        return msgspec.json.format(msgspec.json.encode(contents)) + b"\n"

    def compare(self, name: str, r: ArrayLike, port: ArrayLike, place: Place) -> bool:
        """Add one array to a stage.

        Parameters
        ----------
        name : str
            The stage.
        r, port : array_like
            The two sides' numbers.
        place : callable
            Describes an index into them, as keywords of `Difference`.

        Returns
        -------
        bool
            Whether they agree within rounding.

        Raises
        ------
        InputError
            If there is no such stage, or either side holds other things than numbers.
        """
        ours = np.atleast_1d(floats("port", port))
        theirs = floats("r", r)
        stage = self._stage(one_of("name", name, STAGES))
        stage.values += ours.size
        if theirs.size != ours.size:
            where = place(*[0] * ours.ndim)
            stage.absolute = stage.relative = stage.ulps = np.inf
            counts = Difference(name, "number of values", theirs.size, ours.size, where.get("size"))
            self._judge(stage, "different", counts)
            return False

        theirs = theirs.reshape(ours.shape)
        gap = gaps(ours, theirs)
        if not gap.ulps.any():
            return True
        relative = relative_gaps(ours, theirs, is_density=name == "densities")
        stage.absolute = max(stage.absolute, float(gap.absolute.max()))
        stage.relative = max(stage.relative, float(relative.max()))
        stage.ulps = max(stage.ulps, float(gap.ulps.max()))

        beyond = relative > ROUNDING
        verdict: Verdict = "different" if beyond.any() else "within rounding"
        if stage.verdict not in ("different", verdict):
            index = tuple(np.argwhere(beyond if beyond.any() else gap.ulps)[0].tolist())
            details = Location(r=float(theirs[index]), port=float(ours[index])) | place(*index)
            self._judge(stage, verdict, Difference(name, **details))
        return not beyond.any()

    def _stage(self, name: str) -> Stage:
        if name in self.not_checked:
            self.stages.append(Stage(name))
            self.stages.sort(key=lambda stage: STAGES.index(stage.name))
        return next(stage for stage in self.stages if stage.name == name)

    def _judge(self, stage: Stage, verdict: Verdict, difference: Difference) -> None:
        if stage.verdict != "different":
            stage.verdict = verdict
            stage.first = difference
        if verdict == "different" and self.first_difference is None:
            self.first_difference = difference


def relative_gaps(ours: Floats, theirs: Floats, *, is_density: bool = False) -> Floats:
    """Each difference over the size that it is judged against, as `tolerance.ROUNDING` explains."""
    absolute = gaps(ours, theirs).absolute
    own_size = np.fmax(np.abs(ours), np.abs(theirs))
    size = np.max(own_size, where=np.isfinite(own_size), initial=0.0)
    with np.errstate(all="ignore"):
        if is_density:
            own_size = np.fmax(own_size, _SMALLEST_NORMAL)
            size = np.fmin(size, own_size * np.fmax(1, np.abs(np.log(own_size))))
        return np.where(absolute > 0, absolute / size, 0.0)
