"""Every public function documents itself, and answers bad input with InputError."""

import dataclasses
import inspect
import re
import warnings

import numpy as np
import pytest

import pyport
from pyport import notebook, rbase, testing
from pyport.errors import InputError
from tests.support import table, xy


def public_functions():
    for module in (pyport, rbase, notebook, testing):
        for name in module.__all__:
            item = getattr(module, name)
            if inspect.isfunction(item):
                yield item
            elif inspect.isclass(item):
                for method_name, method in inspect.getmembers(item, callable):
                    is_ours = (getattr(method, "__module__", None) or "").startswith("pyport")
                    if is_ours and (method_name == "__call__" or not method_name.startswith("_")):
                        yield method


@pytest.mark.parametrize(
    "function", dict.fromkeys(public_functions()), ids=lambda f: f.__qualname__
)
def test_the_docstring_gives_arguments_result_and_errors(function):
    text = inspect.getdoc(function)
    signature = inspect.signature(function)
    arguments = [name for name in signature.parameters if name != "self"]
    assert text
    if arguments:
        described = text.partition("Parameters\n")[2]
        assert [name for name in arguments if not re.search(rf"\b{name}\b", described)] == []
        assert "Raises\n" in text
        assert signature.return_annotation is None or "Returns\n" in text


@pytest.mark.parametrize("name", [name for name in pyport.__all__ if name[0].isupper()])
def test_each_class_describes_its_arguments_or_fields(name):
    kind = getattr(pyport, name)
    names = (
        [field.name for field in dataclasses.fields(kind)]
        if dataclasses.is_dataclass(kind)
        else inspect.signature(kind).parameters
    )
    assert [name for name in names if name[0] != "_" and name not in kind.__doc__] == []


FRAME = table(24, 2)
X, Y = xy(FRAME)
JUNK = [object(), "junk", None, -3, np.nan, [], [[1, 2], [3]], {"a": object()}, 1j]


def calls(folder):
    """Each function, with arguments that work."""
    rng = rbase.RandomStream(1)
    model = pyport.train(FRAME).model
    model.save(folder / "model.json")
    FRAME.to_csv(folder / "data.csv", index=False)
    weights = {"w": [0, 1, 2], "X": X}
    training = {"train_data": X, "train_label": Y, "c0": 1}
    descent = {"train_len": 9, "epsilon": 0.1, "eta": 0.1, "tau_max": 5, "rng": rng}
    yield from [
        (rbase.RandomStream, {"seed": 1}),
        (rbase.RandomStream.from_random_seed, {"random_seed": rng.random_seed}),
        *((method, {"n": 2}) for method in (rng.runif, rng.rnorm, rng.rlnorm, rng.rexp)),
        *((method, {"df": 2}) for method in (rng.rchisq, rng.rt)),
        (rng.rgamma, {"n": 2, "shape": 2}),
        (rng.rbeta, {"shape1": 2, "shape2": 3}),
        (rng.rbinom, {"n": 2, "size": 5, "prob": 0.5}),
        (rng.rpois, {"lam": 2}),
        (rbase.round, {"x": Y}),
        (rbase.seq, {"start": 1, "stop": 3}),
        (rng.sample, {"x": 3}),
        (rng.rmvnorm, {"n": 2, "mean": [0, 0]}),
        (rng.uniforms_ahead_of, {"other": rng}),
        *((function, {"x": Y}) for function in (rbase.sum, rbase.mean, rbase.sd)),
        *((function, {"X": X}) for function in (rbase.scale, rbase.var, rbase.col_means)),
        (rbase.dmvnorm, {"x": X}),
        (rbase.matmul, {"A": X, "B": X.T}),
        (rbase.as_numeric, {"texts": ["1"]}),
        (notebook.sigmoid, weights),
        (notebook.predict, weights | {"c0": 1, "c1": -1}),
        (notebook.cost, weights | {"T": Y, "c0": 1}),
        (notebook.logistic, training | descent),
        (notebook.bayesian, training | {"test_data": X, "test_label": Y, "c1": -1}),
        (notebook.replay, {"train": FRAME, "test": FRAME, "tau_max": 5}),
        (pyport.read_table, {"path": folder / "data.csv"}),
        (pyport.load_model, {"path": folder / "model.json"}),
        (pyport.train, {"frame": FRAME}),
        (pyport.compare, {"frame": FRAME, "models": ["lda"], "sizes": [12], "repeats": 2}),
        (model.predict, {"frame": FRAME}),
        (model.predict_proba, {"frame": FRAME}),
        (model.save, {"path": folder / "again.json"}),
    ]
    quick = {
        "SGDLogisticRegression": {"max_updates": 9},
        "BatchLogisticRegression": {"max_iter": 9},
    }
    for name in ("BayesianClassifier", *quick):
        kind = getattr(pyport, name)
        fitted = kind(**quick.get(name, {})).fit(X, Y)

        def fit(kind=kind, **options):
            kind(**options).fit(X, Y)

        fit.__signature__, fit.__qualname__ = inspect.signature(kind), name
        yield fit, quick.get(name, {})
        yield fitted.predict_proba, {"X": X}
        yield fitted.fit, {"X": X, "y": Y}


def test_junk_in_any_argument_works_or_is_an_input_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warnings.simplefilter("ignore")
    others = []
    for function, good in calls(tmp_path):
        function(**good)
        for name in inspect.signature(function).parameters:
            for junk in JUNK:
                try:
                    function(**good | {name: junk})
                except InputError:
                    pass
                except Exception as error:
                    others.append(f"{function.__qualname__}({name}={junk!r}): {error!r}")
    assert not others, "\n".join(others)
