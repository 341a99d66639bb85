"""An R notebook's Bayesian and logistic classifiers, ported to the last bit."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Each name loads on first use, so that `import pyport` loads no numerical library.
_HOMES = {
    "BatchLogisticRegression": "estimators",
    "BayesianClassifier": "estimators",
    "SGDLogisticRegression": "estimators",
    "compare": "study.comparison",
    "load_example": "example",
    "load_model": "study.model",
    "read_table": "tables",
    "train": "study.training",
    "verify": "parity.verification",
}
__all__ = [
    "BatchLogisticRegression",
    "BayesianClassifier",
    "SGDLogisticRegression",
    "compare",
    "load_example",
    "load_model",
    "read_table",
    "train",
    "verify",
]

if TYPE_CHECKING:
    from pyport.estimators import BatchLogisticRegression, BayesianClassifier, SGDLogisticRegression
    from pyport.example import load_example
    from pyport.parity.verification import verify
    from pyport.study.comparison import compare
    from pyport.study.model import load_model
    from pyport.study.training import train
    from pyport.tables import read_table


def __getattr__(name: str) -> Any:
    if name in ("errors", "notebook", "rbase"):
        return import_module(f"pyport.{name}")
    if name in _HOMES:
        return getattr(import_module(f"pyport.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'pyport' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
