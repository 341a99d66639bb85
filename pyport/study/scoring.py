"""One repeat of a comparison: every model at every size, on one draw of the splits."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.checks import Floats, Ints
from pyport.errors import InputError
from pyport.rbase import RandomStream
from pyport.study import catalogue
from pyport.study.encoding import Features
from pyport.study.preprocessing import learn_encoding
from pyport.study.splits import Splitter
from pyport.study.table import Table
from pyport.threads import single_threaded_blas


def score_repeat(
    table: Table, test: Table | None, models: Mapping[str, Any], sizes: list[int], seed: int
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which rows were scored, (sizes, rows), and misclassified, (sizes, models, rows)."""
    features, splitter = Features(table.columns), Splitter(table.codes, RandomStream(seed))
    target = table if test is None else test
    scored = np.zeros((len(sizes), len(target)), bool)
    wrong = np.zeros((len(sizes), len(models), len(target)), bool)
    with single_threaded_blas():  # As in a worker, so that the job count changes no rounding.
        for s, size in enumerate(sizes):
            training, held_out = splitter.split(size)
            rows = held_out if test is None else np.arange(len(test))
            encoding, X = learn_encoding(features, table.values, training)
            new = encoding.apply(target.values, rows)
            codes, truth = table.codes[training], target.codes[rows]
            scored[s, rows] = True
            for m, (name, model) in enumerate(models.items()):
                model_seed = (seed + size) % 2**31
                if isinstance(model, str):
                    chosen = catalogue.fit(model, X, codes, model_seed).rule.choices(new)
                else:
                    chosen = _foreign_choices(name, model, table, X, codes, new, model_seed)
                wrong[s, m][rows] = chosen != truth
    return scored, wrong


def _foreign_choices(
    name: str, model: Any, table: Table, X: Floats, codes: Ints, new: Floats, seed: int
) -> Ints:
    """A scikit-learn classifier's class codes. It sees the real labels, as class_weight needs."""
    from sklearn.base import clone
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.utils import get_tags

    model = clone(model)
    unseeded = [
        key
        for key, value in model.get_params().items()
        if key.endswith("random_state") and value is None
    ]
    model.set_params(**dict.fromkeys(unseeded, seed))
    if len(table.classes) > 2 and not get_tags(model).classifier_tags.multi_class:
        model = OneVsRestClassifier(model)
    labels = np.array(table.classes)
    labels = labels.astype(str) if labels.dtype.kind == "f" else labels
    try:
        predicted = model.fit(X.copy(), labels[codes]).predict(new.copy())
    except ValueError as error:
        raise InputError(f"{name} failed on {len(X)} rows: {error}") from error
    order = labels.argsort()
    return order[labels.searchsorted(predicted, sorter=order)]
