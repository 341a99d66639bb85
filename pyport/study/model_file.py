"""The model file: JSON of plain data, described in docs/model-file.md."""

from dataclasses import dataclass
from typing import Literal

import msgspec

from pyport import files
from pyport.errors import InputError
from pyport.learners.predictor import Predictor
from pyport.schema import Column, Level, Schema
from pyport.schema.levels import Spellings

VERSION = 2

_Array = list[float | list[float | list[float]]]


@dataclass(frozen=True)
class Contents:
    """What a model file holds. `Model` describes the fields."""

    name: str
    schema: Schema
    predictor: Predictor
    positive: int | None = None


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
    parameters: dict[str, _Array]


class _Version2(_Header, forbid_unknown_fields=True):
    model: str
    label: str
    classes: list[Level]
    positive: Level | None
    spellings: Spellings
    identifiers: list[str]
    columns: list[Column]
    preprocessing: _Preprocessing
    rule: str
    parameters: dict[str, _Array]


def write(path: files.PathLike, contents: Contents) -> None:
    """Write a model in the current version, atomically."""
    schema, predictor = contents.schema, contents.predictor
    file = _Version2(
        format="pyport-model",
        version=VERSION,
        model=contents.name,
        label=schema.label,
        classes=schema.classes,
        positive=None if contents.positive is None else schema.classes[contents.positive],
        spellings=schema.spellings,
        identifiers=schema.identifiers,
        columns=schema.columns,
        preprocessing=_Preprocessing(
            centres=predictor.scaling.centres.tolist(), factors=predictor.scaling.factors.tolist()
        ),
        rule=predictor.kind,
        parameters={key: array.tolist() for key, array in predictor.parameters().items()},
    )
    files.write_atomically(path, msgspec.json.format(msgspec.json.encode(file), indent=1) + b"\n")


def read(path: files.PathLike) -> Contents:
    """Read a model of this version or an earlier one."""
    text = files.as_utf8(files.read_bytes(path), path)
    try:
        version = msgspec.json.decode(text, type=_Header).version
        if version == 1:
            return _contents(_from_version_1(msgspec.json.decode(text, type=_Version1)))
        if version == VERSION:
            return _contents(msgspec.json.decode(text, type=_Version2))
        if version < VERSION:
            raise ValueError(f"there is no format version {version}")
    except (msgspec.DecodeError, RecursionError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged or is not a pyport model ({error}): save the model again"
        ) from None
    raise InputError(
        f"{path} has format version {version}, and this pyport reads up to {VERSION}: "
        "upgrade pyport"
    )


def _from_version_1(file: _Version1) -> _Version2:
    """Version 1 kept numbers in place of the text of its categories, so it matches by value."""
    fields = msgspec.structs.asdict(file)
    return _Version2(**fields, positive=None, spellings="by-value", identifiers=[])


def _contents(file: _Version2) -> Contents:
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
    return Contents(file.model, schema, predictor, positive)
