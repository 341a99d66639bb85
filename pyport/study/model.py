"""A trained model: from a table of raw columns to labels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport import columns
from pyport.checks import Floats, Ints
from pyport.files import PathLike
from pyport.learners.rules import Rule
from pyport.study import model_file
from pyport.study.encoding import Encoding
from pyport.study.schema import DATA, read_values
from pyport.threads import mapper, row_blocks


@dataclass(frozen=True)
class Model:
    name: str
    label: str
    classes: list[columns.Level]
    encoding: Encoding
    rule: Rule

    def predict(self, frame: Any) -> NDArray[Any]:
        """A label for each row. Columns are matched by name, and others are ignored."""
        numeric = len(set(map(type, self.classes))) == 1 and not isinstance(self.classes[0], str)
        return np.array(self.classes, None if numeric else object)[self.choices(self.values(frame))]

    def predict_proba(self, frame: Any) -> Floats:
        """Probabilities of shape (rows, classes), in the order of `classes`."""
        return self.probabilities(self.values(frame))

    def save(self, path: PathLike) -> None:
        """Write one JSON file, atomically."""
        model_file.write(path, **vars(self))

    def values(self, frame: Any) -> Floats:
        """The columns that the model reads, as `choices` and `probabilities` take them."""
        return read_values(
            columns.as_frame(frame, DATA), self.encoding.features.columns, DATA, strict=True
        )

    def choices(self, values: Floats) -> Ints:
        return self._in_blocks(self.rule.choices, values)

    def probabilities(self, values: Floats) -> Floats:
        return self._in_blocks(self.rule.probabilities, values)

    def _in_blocks(self, method: Callable[[Floats], Any], values: Floats) -> NDArray[Any]:
        """Many categories make the encoded rows far wider than the table."""
        blocks = row_blocks(values.shape[1], len(self.encoding.centres))
        with mapper(len(blocks)) as run:
            return np.concatenate(
                list(run(lambda rows: method(self.encoding.apply(values, rows)), blocks))
            )


def load_model(path: PathLike) -> Model:
    """Open a file that `Model.save` or `pyport train --save` wrote."""
    return Model(**model_file.read(path))
