"""A trained model, and its file: JSON of plain data, described in docs/model-file.md."""

import warnings
from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from pyport import files
from pyport.checks import Floats, Ints, one_of, real_number
from pyport.errors import InputError
from pyport.files import PathLike
from pyport.learners.predictor import Predictor
from pyport.schema import Column, Level, Schema, TableLike, raw_table
from pyport.schema.levels import Spellings
from pyport.text import listing

_LATEST_VERSION = 3  # It differs from version 2 only in allowing the spellings "frame".

# By Chebyshev's inequality, at most 1% of the training rows lay this many standard deviations out.
_FAR = 10
_ROWS_CHECKED = 10_000


@dataclass(frozen=True, repr=False)
class Model:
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

    name: str
    schema: Schema
    predictor: Predictor
    positive: int | None = None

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
        chosen = choices(self, self._read(frame, unseen), threshold)
        types = {type(level) for level in self.classes}
        is_numeric = len(types) == 1 and str not in types
        return np.array(self.classes, None if is_numeric else object)[chosen]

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
        return self.predictor.probabilities(self._read(frame, unseen))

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
        scaling = self.predictor.scaling
        file = _Version2(
            format="pyport-model",
            version=3 if self.schema.spellings == "frame" else 2,  # The earliest that holds it.
            model=self.name,
            label=self.label,
            classes=self.classes,
            columns=self.schema.columns,
            preprocessing=_Preprocessing(scaling.centres.tolist(), scaling.factors.tolist()),
            rule=self.predictor.kind,
            parameters={key: array.tolist() for key, array in self.predictor.parameters().items()},
            positive=None if self.positive is None else self.classes[self.positive],
            spellings=self.schema.spellings,
            identifiers=self.schema.identifiers,
        )
        text = msgspec.json.format(msgspec.json.encode(file), indent=1)
        files.write_atomically(path, text + b"\n")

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

    def _read(self, frame: TableLike, unseen: Literal["stop", "impute"]) -> Floats:
        one_of("unseen", unseen, ("stop", "impute"))
        raw = raw_table(frame, "the data", to_predict=self.schema.names)
        values = self.schema.read(raw, unseen).values
        for remark in range_remarks(self, values):
            warnings.warn(remark, stacklevel=3)
        return values


def choices(model: Model, values: Floats, threshold: float | None) -> Ints:
    """The position of each row's predicted class, for values of shape (columns, rows)."""
    if threshold is None:
        return model.predictor.choices(values)
    real_number("threshold", threshold, 0, 1)
    positive = model.positive_code
    is_positive = model.predictor.probabilities(values)[:, positive] >= threshold
    if len(model.classes) == 2:
        return np.where(is_positive, positive, 1 - positive)
    others = model.predictor.log_probabilities(values)
    others[:, positive] = -np.inf
    return np.where(is_positive, positive, others.argmax(axis=1))


def range_remarks(model: Model, values: Floats) -> list[str]:
    """A remark on the columns that have more far values than their training rows can have had."""
    scaling = model.predictor.scaling
    columns, features = scaling.layout.number_columns, scaling.layout.number_features
    step = 1 + values.shape[1] // _ROWS_CHECKED
    numbers = scaling.layout.numbers_of(values[:, ::step])
    centres = scaling.centres[features, None]
    with np.errstate(all="ignore"):
        reach = _FAR / scaling.factors[features, None]
        is_far = (numbers < centres - reach) | (numbers > centres + reach)
    far = np.count_nonzero(is_far, axis=1) * _FAR**2 > np.count_nonzero(~np.isnan(numbers), axis=1)
    if not far.any():
        return []
    names = listing(model.schema.columns[j].name for j in columns[far])
    return [
        f"Values of {names} lie far outside the training range, over {_FAR} standard deviations "
        "from its mean: check their unit."
    ]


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
    text = files.as_utf8(files.read_bytes(path), path)
    try:
        version = msgspec.json.decode(text, type=_Header).version
        if version < 1:
            raise ValueError(f"there is no format version {version}")
        if version == 1:  # It kept numbers in place of their text, so it matches by value.
            fields = msgspec.structs.asdict(msgspec.json.decode(text, type=_Version1))
            return _model(_Version2(**fields, positive=None, spellings="by-value", identifiers=[]))
        if version <= _LATEST_VERSION:
            return _model(msgspec.json.decode(text, type=_Version2))
    except (msgspec.DecodeError, RecursionError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged or is not a pyport model ({error}): save the model again"
        ) from None
    raise InputError(
        f"{path} has format version {version}, and this pyport reads up to {_LATEST_VERSION}: "
        "upgrade pyport"
    )


class _Header(msgspec.Struct):
    format: Literal["pyport-model"]
    version: int


class _Preprocessing(msgspec.Struct, forbid_unknown_fields=True):
    centres: list[float]
    factors: list[float]


class _Version1(_Header, forbid_unknown_fields=True):
    model: str
    label: str
    classes: list[Level]
    columns: list[Column]
    preprocessing: _Preprocessing
    rule: str
    parameters: dict[str, list[float | list[float | list[float]]]]


class _Version2(_Version1):
    positive: Level | None
    spellings: Spellings
    identifiers: list[str]


def _model(file: _Version2) -> Model:
    if len(set(file.classes)) < max(len(file.classes), 2):
        raise ValueError("it needs two or more different classes")
    if not file.columns or len({column.name for column in file.columns}) < len(file.columns):
        raise ValueError("it needs one or more different columns")
    for column in file.columns:
        if (column.categories is None) != (column.count == 0):
            raise ValueError(f"column {column.name!r} is neither numbers nor categories")
    if file.positive is not None and file.positive not in file.classes:
        raise ValueError(f"the positive class {file.positive!r} is none of its classes")

    schema = Schema(file.label, file.classes, file.columns, file.spellings, file.identifiers)
    predictor = Predictor.from_arrays(
        file.rule,
        file.parameters,
        centres=file.preprocessing.centres,
        factors=file.preprocessing.factors,
        category_counts=schema.category_counts,
        classes=len(file.classes),
    )
    positive = None if file.positive is None else file.classes.index(file.positive)
    return Model(file.model, schema, predictor, positive)
