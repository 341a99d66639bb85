"""A trained model: from a table of raw columns to labels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pyport.checks import Floats, Ints, one_of, real_number
from pyport.errors import InputError
from pyport.files import PathLike
from pyport.schema import Level, TableLike, raw_table
from pyport.schema.columns import Values
from pyport.study import model_file
from pyport.text import listing


@dataclass(frozen=True, repr=False)
class Model(model_file.Contents):
    """A fitted classifier, together with how it reads a table.

    Attributes
    ----------
    name : str
        Such as "lda".
    schema : Schema
        The label, the classes and the feature columns.
    predictor : Predictor
        The scaling and the fitted rule.
    positive : int or None
        The position of the class that a threshold refers to. Of two classes, None means the second.
    """

    @property
    def label(self) -> str:
        """The name of the label column."""
        return self.schema.label

    @property
    def classes(self) -> list[Level]:
        """The classes, in the order of the probabilities."""
        return self.schema.classes

    def __repr__(self) -> str:
        return f"<Model {self.name} of {self.label!r}: {listing(self.classes)}>"

    def predict(
        self,
        frame: TableLike,
        *,
        threshold: float | None = None,
        unseen: Literal["stop", "impute"] = "stop",
    ) -> NDArray[np.generic]:
        """A label for each row.

        Parameters
        ----------
        frame : DataFrame, array or path
            New rows. Columns are matched by name, and others are ignored.
        threshold : float, optional
            Predict the positive class where its probability is at least this, and otherwise the
            most probable of the others. By default, predict the most probable class.
        unseen : {"stop", "impute"}
            What to do with a category that training never saw, in a column that has no pool.

        Returns
        -------
        ndarray of shape (rows,)
            Each is one of `classes`.

        Raises
        ------
        InputError
            If a column is absent, a cell cannot be read, or `threshold` has no positive class.
        """
        choices = self.choices(self.read(frame, unseen).values, threshold)
        types = {type(level) for level in self.classes}
        is_numeric = len(types) == 1 and str not in types
        return np.array(self.classes, None if is_numeric else object)[choices]

    def predict_proba(
        self, frame: TableLike, *, unseen: Literal["stop", "impute"] = "stop"
    ) -> Floats:
        """Each class's probability for each row.

        Parameters
        ----------
        frame, unseen
            As for `predict`.

        Returns
        -------
        ndarray of shape (rows, classes)
            In the order of `classes`.

        Raises
        ------
        InputError
            If a column is absent, or a cell cannot be read.
        """
        return self.predictor.probabilities(self.read(frame, unseen).values)

    def save(self, path: PathLike) -> None:
        """Write the model as one JSON file, atomically.

        Parameters
        ----------
        path : str or PathLike
            The file.

        Raises
        ------
        InputError
            If it cannot be written.
        """
        model_file.write(path, self)

    def read(self, data: TableLike, unseen: Literal["stop", "impute"]) -> Values:
        """The feature columns of new rows, as `choices` and the predictor take them.

        Parameters
        ----------
        data, unseen
            As `frame` and `unseen` for `predict`.

        Returns
        -------
        Values
            `values` of shape (columns, rows), and `remarks` on what is imputed or pooled.

        Raises
        ------
        InputError
            If a column is absent, or a cell cannot be read.
        """
        one_of("unseen", unseen, ("stop", "impute"))
        return self.schema.read(raw_table(data, "the data", to_predict=self.schema.names), unseen)

    @property
    def positive_code(self) -> int:
        """The position of the class that a threshold refers to."""
        if self.positive is not None:
            return self.positive
        if len(self.classes) > 2:
            raise InputError(
                f"a threshold needs a positive class, and this model has {len(self.classes)} "
                "classes: train it with --positive, or leave the threshold out"
            )
        return 1

    def choices(self, values: Floats, threshold: float | None = None) -> Ints:
        """The position of each row's predicted class.

        Parameters
        ----------
        values : ndarray of shape (columns, rows)
            From `read`.
        threshold : float, optional
            As for `predict`.

        Returns
        -------
        ndarray of shape (rows,)
            Positions in `classes`.

        Raises
        ------
        InputError
            If `threshold` is not from 0 to 1, or there is no positive class.
        """
        if threshold is None:
            return self.predictor.choices(values)
        real_number("threshold", threshold, 0, 1)
        positive = self.positive_code
        is_positive = self.predictor.probabilities(values)[:, positive] >= threshold
        if len(self.classes) == 2:
            return np.where(is_positive, positive, 1 - positive)
        others = self.predictor.log_probabilities(values)
        others[:, positive] = -np.inf
        return np.where(is_positive, positive, others.argmax(axis=1))


def load_model(path: PathLike) -> Model:
    """Open a file that `Model.save` or `pyport train --save` wrote, in this release or an earlier.

    Parameters
    ----------
    path : str or PathLike
        The file.

    Returns
    -------
    Model

    Raises
    ------
    InputError
        If the file cannot be read, is damaged, or needs a later pyport.
    """
    saved = model_file.read(path)
    return Model(saved.name, saved.schema, saved.predictor, saved.positive)
