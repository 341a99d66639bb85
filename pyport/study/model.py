"""A trained model: from a table of raw columns to labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport import columns
from pyport.checks import Floats
from pyport.files import PathLike
from pyport.learners.rules import Rule
from pyport.study import model_file
from pyport.study.encoding import Encoding
from pyport.study.table import DATA, read_values
from pyport.threads import for_each, row_blocks


@dataclass(frozen=True)
class Model:
    name: str
    label: str
    classes: list[columns.Level]
    encoding: Encoding
    rule: Rule

    def predict(self, frame: Any) -> NDArray[Any]:
        """A label for each row. Columns are matched by name, and others are ignored."""
        return self.labels(self.probabilities(self.values(frame)))

    def predict_proba(self, frame: Any) -> Floats:
        """Probabilities of shape (rows, classes), in the order of `classes`."""
        return self.probabilities(self.values(frame))

    def save(self, path: PathLike) -> None:
        """Write one JSON file, atomically."""
        model_file.write(path, **vars(self))

    def values(self, frame: Any) -> Floats:
        return read_values(
            columns.as_frame(frame, DATA), self.encoding.features.columns, DATA, strict=True
        )

    def probabilities(self, values: Floats) -> Floats:
        rows = np.arange(values.shape[1])
        out = np.empty((len(rows), len(self.classes)))

        def fill(block: slice) -> None:  # Many categories make the encoded rows far wider.
            out[block] = self.rule.probabilities(self.encoding.apply(values, rows[block]))

        for_each(fill, row_blocks(len(rows), len(self.encoding.centres)))
        return out

    def labels(self, probabilities: Floats) -> NDArray[Any]:
        numeric = len(set(map(type, self.classes))) == 1 and not isinstance(self.classes[0], str)
        return np.array(self.classes, None if numeric else object)[probabilities.argmax(axis=1)]


def load_model(path: PathLike) -> Model:
    """Open a file that `Model.save` or `pyport train --save` wrote."""
    return Model(**model_file.read(path))
