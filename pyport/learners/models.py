"""The models that the commands know by name, fitted to a table's values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyport import defaults, limits
from pyport.checks import Floats, Ints, one_of
from pyport.errors import InputError
from pyport.learners.design import Design, Layout, Scaling
from pyport.learners.design.scaling import learn_table_scaling
from pyport.learners.gaussian.discriminant import check_size, fit_gaussian
from pyport.learners.gaussian.naive_bayes import fit_naive_bayes
from pyport.learners.logistic import separation
from pyport.learners.logistic.batch import OnProgress, Rows, fit_batch, no_progress, stable_rate
from pyport.learners.logistic.maximum import PENALTY_IN_WORDS, fit_logistic
from pyport.learners.logistic.sgd import NOTEBOOK_SETTINGS, SGDSettings, fit_sgd
from pyport.learners.predictor import Predictor
from pyport.learners.rules import Linear, OneVsRest, Rule
from pyport.rbase import RandomStream
from pyport.text import listing

_COVARIANCES = {"lda": "shared", "qda": "per_class"}
_SGD_SETTINGS = {"sgd": SGDSettings(), "notebook-sgd": NOTEBOOK_SETTINGS}


class TrainingSet:
    """Training rows, scaled once for all the models that are fitted to them.

    `values` has shape (columns, rows), and holds numbers and the positions of categories, with NaN
    where missing. `category_counts` is 0 for numbers. Every class must occur in `codes`.
    """

    def __init__(
        self, values: Floats, category_counts: ArrayLike, codes: Ints, names: Sequence[str]
    ) -> None:
        layout = Layout(np.asarray(category_counts, np.int64))
        try:
            self.scaling = learn_table_scaling(values, layout)
        except InputError:
            raise _unscalable_column(values, layout, names) from None
        self.design = self.scaling.encode(values)
        self.codes = np.asarray(codes, np.int64)
        self.classes = int(self.codes.max()) + 1
        self.names = names


class HeldOut(NamedTuple):
    design: Design
    codes: Ints


@dataclass(frozen=True)
class Fit:
    scaling: Scaling
    rule: Rule
    no_maximum: str | None = None  # A remark, if the likelihood has none.
    penalised: bool = False
    costs: Floats | None = None  # For batch: (iterations, 1 or 2), the training rows first.

    @property
    def predictor(self) -> Predictor:
        return Predictor(self.scaling, self.rule)


def check_model(name: object, *, rows: int, category_counts: ArrayLike, classes: int) -> None:
    """Raise InputError for an unknown name, or if the model cannot be fitted at this size."""
    name = one_of("model", name, defaults.MODELS)
    features = Layout(np.asarray(category_counts, np.int64)).features
    try:
        if name in (*_COVARIANCES, "logistic", "batch"):
            _check_matrices(rows, features)
        if name in _COVARIANCES:  # The fit checks again, with the true sizes of the classes.
            check_size(_COVARIANCES[name], np.full(classes, rows // classes), features)
        if name == "logistic":
            what = "cells arise from rows times classes"
            limits.enforce(rows * classes, limits.CELLS, what, "choose lda")
    except InputError as error:
        raise InputError(f"for {name}, {error}") from None


def _check_matrices(rows: int, features: int) -> None:
    remedy = "drop columns, or choose naive-bayes or sgd"
    what = f"is the lesser of {rows:,} rows and {features:,} features"
    limits.enforce(min(rows, features), limits.MATRIX_SIDE, what, remedy)
    if features > rows:  # The 0/1 features are then written out.
        what = "cells arise from rows times features"
        limits.enforce(rows * features, limits.MATRIX_CELLS, what, remedy)


def fit_model(
    name: str,
    training: TrainingSet,
    seed: int,
    held_out: HeldOut | None = None,
    on_progress: OnProgress = no_progress,
) -> Fit:
    """Fit one of `defaults.MODELS`.

    `seed` and `on_progress` are for the descents, and `held_out` is for batch's second cost curve.
    """
    design, codes = training.design, training.codes
    if name in _COVARIANCES:
        return Fit(training.scaling, fit_gaussian(design, codes, _COVARIANCES[name]).rule)
    if name == "naive-bayes":
        return Fit(training.scaling, fit_naive_bayes(design, codes))
    if name == "majority":
        no_slopes = np.zeros((training.classes, design.shape[1]))
        return Fit(training.scaling, Linear(no_slopes, np.log(np.bincount(codes))))
    if name == "logistic":
        return _fit_logistic(training)
    if name == "batch":
        return _fit_batch(training, RandomStream(seed), held_out, on_progress)
    return _fit_sgd(training, RandomStream(seed), _SGD_SETTINGS[name], on_progress)


def _fit_logistic(training: TrainingSet) -> Fit:
    fit = fit_logistic(training.design, training.codes)
    if not fit.penalised:
        return Fit(training.scaling, fit.rule)
    if fit.lacking_columns:
        names = listing([training.names[column] for column in fit.lacking_columns], 4)
        cause = f"A value of {names} never occurs with some class in the training rows"
    else:
        cause = "The features separate some or all of the training rows"
    remark = f"{cause}, so the likelihood has no maximum. The saved model uses {PENALTY_IN_WORDS}."
    return Fit(training.scaling, fit.rule, remark, penalised=True)


def _fit_sgd(
    training: TrainingSet, rng: RandomStream, settings: SGDSettings, on_progress: OnProgress
) -> Fit:
    events = _modelled_classes(training)
    weights = []
    for event in events:
        weights.append(fit_sgd(training.design, training.codes == event, rng, settings).weights)
        on_progress(len(weights) / len(events))
    return _descent_fit(training, weights)


def _fit_batch(
    training: TrainingSet, rng: RandomStream, held_out: HeldOut | None, on_progress: OnProgress
) -> Fit:
    events = _modelled_classes(training)
    rate = stable_rate(training.design)
    weights: list[Floats] = []
    curves = []

    def report(share: float) -> None:
        on_progress((len(weights) + share) / len(events))

    for event in events:
        sets = [Rows(training.design, training.codes == event)]
        if held_out is not None:
            sets.append(Rows(held_out.design, held_out.codes == event))
        fit = fit_batch(sets, rng, rate, on_progress=report)
        weights.append(fit.weights)
        curves.append(fit.costs)
    return _descent_fit(training, weights, costs=np.mean(curves, axis=0).T)


def _modelled_classes(training: TrainingSet) -> list[int]:
    """The second of two classes. With more, each goes against the rest."""
    return [1] if training.classes == 2 else list(range(training.classes))


def _descent_fit(training: TrainingSet, weights: list[Floats], costs: Floats | None = None) -> Fit:
    rule_type = Linear if training.classes == 2 else OneVsRest
    rule = rule_type.from_weights(np.array(weights))
    remark = None
    if separation.separates(rule, training.design, training.codes):
        remark = f"{separation.NO_MAXIMUM.capitalize()}."
    return Fit(training.scaling, rule, remark, costs=costs)


def _unscalable_column(values: Floats, layout: Layout, names: Sequence[str]) -> InputError:
    """Name the column that the scaler refused, by trying each alone."""
    one_number = Layout(np.zeros(1, np.int64))
    for column in layout.number_columns.tolist():
        try:
            learn_table_scaling(values[column][None], one_number)
        except InputError:
            size = "large" if np.nanmax(np.abs(values[column])) > 1 else "small"
            return InputError(f"column {names[column]!r} is too {size} to square: change its unit")
    return InputError("the columns are too large to square: change their units")
