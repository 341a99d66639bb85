"""A scaler and a fitted rule together: what a saved model holds, and how it predicts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats, Ints
from pyport.learners.design import Design, Layout, Scaling
from pyport.learners.rules import Linear, LowRank, NaiveBayes, OneVsRest, Quadratic, Result, Rule
from pyport.threads import mapper, row_blocks

RULES: dict[str, type[Linear | Quadratic | LowRank | NaiveBayes]] = {
    "linear": Linear,
    "one-vs-rest": OneVsRest,
    "quadratic": Quadratic,
    "low-rank": LowRank,
    "naive-bayes": NaiveBayes,
}


@dataclass(frozen=True)
class Predictor:
    """Its methods take a table's values, of shape (columns, rows)."""

    scaling: Scaling
    rule: Rule

    def probabilities(self, values: Floats) -> Floats:
        """Shape (rows, classes)."""
        return self._in_blocks(self.rule.probabilities, values)

    def log_probabilities(self, values: Floats) -> Floats:
        """The logarithm of `probabilities`, which stays finite where they underflow."""
        return self._in_blocks(self.rule.log_probabilities, values)

    def choices(self, values: Floats) -> Ints:
        """The code of each row's most probable class. A tie goes to the first."""
        return self._in_blocks(self.rule.choices, values)

    def weights(self) -> Floats | None:
        """A linear rule in the table's units: (1 + features, scores), the intercepts first."""
        if not isinstance(self.rule, Linear):
            return None
        rule = self.rule.unscaled(self.scaling)
        return np.vstack([rule.intercept, rule.coef.T])

    def class_means(self) -> Floats | None:
        """Any other rule's means in the table's units, (features, classes).

        A category's mean is its frequency in the class.
        """
        rule, scaling = self.rule, self.scaling
        if not isinstance(rule, Quadratic | LowRank | NaiveBayes):
            return None
        means = rule.means / np.where(scaling.factors > 0, scaling.factors, 1) + scaling.centres
        if isinstance(rule, NaiveBayes):
            seen = ~scaling.layout.is_number & (scaling.centres > 0)
            means[:, seen] = np.exp(rule.log_frequencies[:, seen])
        return means.T

    @property
    def kind(self) -> str:
        """The rule's name in a model file."""
        return next(kind for kind, rule_type in RULES.items() if type(self.rule) is rule_type)

    def parameters(self) -> dict[str, Floats]:
        """The rule's arrays by name."""
        return {field.name: getattr(self.rule, field.name) for field in fields(RULES[self.kind])}

    @classmethod
    def from_arrays(
        cls,
        kind: str,
        parameters: Mapping[str, ArrayLike],
        *,
        centres: ArrayLike,
        factors: ArrayLike,
        category_counts: ArrayLike,
        classes: int,
    ) -> Self:
        """Rebuild a predictor from a file, or raise ValueError if its parts do not fit together."""
        if kind not in RULES:
            raise ValueError(f"there is no rule {kind!r}")
        names = [field.name for field in fields(RULES[kind])]
        if set(parameters) != set(names):
            raise ValueError(f"a {kind} rule has the parameters {', '.join(names)}")
        layout = Layout(np.array(category_counts, np.int64))
        scaling = Scaling(np.array(centres, np.float64), np.array(factors, np.float64), layout)
        arrays = {name: np.array(parameters[name], np.float64) for name in names}

        expected = _expected_shapes(kind, arrays, classes, layout.features)
        stored = {"centres": scaling.centres, "factors": scaling.factors, **arrays}
        for name, array in stored.items():
            if array.shape != expected[name] or not array.size:
                raise ValueError(f"{name} has shape {array.shape}, not {expected[name]}")
        return cls(scaling, RULES[kind](**arrays))

    def _in_blocks(self, method: Callable[[Design], Result], values: Floats) -> Result:
        """Encode a block of rows at a time, while it is in the cache."""

        def predict(rows: slice) -> Result:
            return method(self.scaling.encode(values[:, rows]))

        blocks = row_blocks(max(values.shape[1], 1), len(values))
        with mapper(len(blocks)) as run:
            return np.concatenate(list(run(predict, blocks)))


def _expected_shapes(
    kind: str, arrays: dict[str, Floats], classes: int, features: int
) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {"centres": (features,), "factors": (features,)}
    for name in ("intercept", "offsets", "ranks", "log_priors"):
        shapes[name] = (classes,)
    for name in ("coef", "means", "whitening", "scales", "log_frequencies"):
        shapes[name] = (classes, features)

    if kind == "linear" and classes == 2 and arrays["intercept"].size == 1:
        shapes.update(coef=(1, features), intercept=(1,))
    elif kind == "quadratic" and arrays["whitening"].ndim == 3:
        shapes["whitening"] = (classes, features, arrays["whitening"].shape[2])
    elif kind == "low-rank":
        ranks = arrays["ranks"]
        if not np.isfinite(ranks.sum()) or (ranks < 0).any() or (ranks % 1).any():
            raise ValueError("ranks must be whole numbers")
        shapes["directions"] = (int(ranks.sum()), features)
    return shapes
