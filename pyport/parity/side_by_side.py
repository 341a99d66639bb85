"""R's half of a verification, kept in step with the port's."""

from bisect import bisect_left
from functools import partial
from typing import Any

from pyport import columns, tables
from pyport.checks import Floats
from pyport.errors import InputError, RError
from pyport.files import PathLike
from pyport.notebook.dataset import Dataset
from pyport.notebook.regression import fit_logistic, stop_targets
from pyport.notebook.step import Step
from pyport.parity.report import Report, gaps
from pyport.parity.session import Session
from pyport.parity.stages import compare_step, weight_name
from pyport.parity.tolerance import ROUNDING
from pyport.rbase import RandomStream


class SideBySide:
    def __init__(
        self,
        R: Session,
        code: list[str],
        data: Dataset,
        settings: dict[str, Any],
        seed: int,
        stream: RandomStream,
    ) -> None:
        self._R, self._data, self._settings = R, data, settings
        self.report = Report(R.describe())
        defined = R("engine <<- load_engine(code); ls(engine)", code=code)
        if not {"logistic", "bayesian"} & set(defined):
            raise InputError("the notebook defines neither logistic nor bayesian as a function")
        R(
            "run <<- new_experiment(engine, train, train_is_c0, test, test_is_c0, c0, c1, settings)"
            "; NULL",
            train=data.train.unscaled,
            train_is_c0=data.train.is_c0,
            test=data.test.unscaled,
            test_is_c0=data.test.is_c0,
            c0=data.c0,
            c1=data.c1,
            settings=settings,
        )
        R("state <<- seeded_state(seed, kind)", seed=seed, kind=stream.sample_kind)
        self._port_state = stream.random_seed

    def compare_inputs(self, train: PathLike | None, test: PathLike | None) -> None:
        """R converts a file's digits as read.csv does, then goes on from the port's numbers."""
        features = self._data.features
        for name, source, part in (
            ("train", train, self._data.train),
            ("test", test, self._data.test),
        ):
            texts = None if source is None else tables.read_number_texts(source)
            scaled = self._R("as.matrix(run[[name]]$X)", name=name)
            names = features if texts is None else columns.find_columns(texts, features, name)
            for j, feature in enumerate(names):
                cells = part.unscaled[:, j] if texts is None else texts[feature].to_numpy(object)
                read = self._R("if (is.numeric(x)) x else type.convert(x, as.is = TRUE)", x=cells)
                place = partial(_cell, f"{name} column {feature!r}")
                self.report.compare("reading", read, part.unscaled[:, j], place)
                self.report.compare("scaling", scaled[:, j], part.scaled[:, j], place)

    def compare(self, step: Step) -> None:
        try:
            stages = self._R("stages <<- stages_at(run, size, state)", size=step.size)
        except RError as error:
            raise RError(f"at size {step.size}, {error}") from None
        compare_step(
            self.report, stages, step, self._data.features, lambda: self._trace_back(step.size)
        )
        self._R("state <<- stages$random_seed; NULL")
        self._port_state = step.random_seed

    def _trace_back(self, size: int) -> dict[str, Any]:
        """Bisect on tau_max for the first update after which the weights differ."""

        def gap(updates: int) -> float:
            return gaps(*self._weights(size, updates))[1].max()

        last = self._settings["tau_max"] - 1
        tolerance = ROUNDING if gap(last) > ROUNDING else 0.0
        update = bisect_left(range(last), True, key=lambda updates: gap(updates) > tolerance)
        theirs, ours = self._weights(size, update)
        j = int((gaps(theirs, ours)[1] > tolerance).argmax())
        quantity = weight_name(j, self._data.features)
        return {
            "update": update,
            "quantity": quantity,
            "r": float(theirs[j]),
            "port": float(ours[j]),
        }

    def _weights(self, size: int, updates: int) -> tuple[Floats, Floats]:
        theirs = self._R("fit_weights(run, size, state, tau_max)", size=size, tau_max=updates + 1)
        X, is_c0 = self._data.train.scaled[:size], self._data.train.is_c0[:size]
        settings = self._settings | {"tau_max": updates + 1}
        rng = RandomStream.from_random_seed(self._port_state)
        return theirs, fit_logistic(
            X, is_c0, stop_targets(is_c0, self._data.c0), **settings, rng=rng
        )


def _cell(quantity: str, row: int) -> dict[str, Any]:
    return {"quantity": quantity, "row": row + 1}
