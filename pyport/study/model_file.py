"""The model file: JSON of plain data, described in docs/model-file.md."""

from dataclasses import fields
from typing import Any, Literal

import msgspec
import numpy as np

from pyport import files
from pyport.columns import Level
from pyport.errors import InputError
from pyport.learners.rules import Linear, OneVsRest, Quadratic, Rule
from pyport.study.encoding import Encoding, Features
from pyport.study.schema import Column

VERSION = 1
_RULES: dict[str, Any] = {"linear": Linear, "one-vs-rest": OneVsRest, "quadratic": Quadratic}
_Array = list[float | list[float | list[float]]]


class _Header(msgspec.Struct):
    format: Literal["pyport-model"]
    version: int


class _Preprocessing(msgspec.Struct, forbid_unknown_fields=True):
    centres: list[float]
    factors: list[float]


class _File(_Header, forbid_unknown_fields=True):
    model: str
    label: str
    classes: list[Level]
    columns: list[Column]
    preprocessing: _Preprocessing
    rule: Literal["linear", "one-vs-rest", "quadratic"]
    parameters: dict[str, _Array]


def write(
    path: files.PathLike,
    name: str,
    label: str,
    classes: list[Level],
    encoding: Encoding,
    rule: Rule,
) -> None:
    kind: Any = next(kind for kind, cls in _RULES.items() if type(rule) is cls)
    preprocessing = _Preprocessing(encoding.centres.tolist(), encoding.factors.tolist())
    parameters = {field.name: getattr(rule, field.name).tolist() for field in fields(_RULES[kind])}
    file = _File(
        "pyport-model",
        VERSION,
        name,
        label,
        classes,
        encoding.features.columns,
        preprocessing,
        kind,
        parameters,
    )
    files.write_atomically(path, msgspec.json.format(msgspec.json.encode(file), indent=1) + b"\n")


def read(path: files.PathLike) -> dict[str, Any]:
    """The fields of the `Model` in a file."""
    text = files.as_utf8(files.read_bytes(path), path)
    try:
        version = msgspec.json.decode(text, type=_Header).version
        if version == VERSION:
            return _contents(msgspec.json.decode(text, type=_File))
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


def _contents(file: _File) -> dict[str, Any]:
    features = Features(file.columns)
    arrays = {key: np.array(values, np.float64) for key, values in file.parameters.items()}
    rule = _RULES[file.rule](**arrays)
    encoding = Encoding(
        features, np.array(file.preprocessing.centres), np.array(file.preprocessing.factors)
    )

    classes, width = len(file.classes), len(features.names)
    if classes < 2 or len(set(file.classes)) < classes or width == 0:
        raise ValueError("it needs a feature, and two or more different classes")
    scores = 1 if classes == 2 and file.rule == "linear" and rule.width == 1 else classes
    shapes = {
        "centres": (width,),
        "factors": (width,),
        "coef": (scores, width),
        "intercept": (scores,),
        "means": (classes, width),
        "whitening": (classes, width, *np.shape(arrays.get("whitening", 0))[2:]),
        "offsets": (classes,),
    }
    for key, array in (arrays | {"centres": encoding.centres, "factors": encoding.factors}).items():
        if array.shape != shapes[key] or not array.size:
            raise ValueError(f"{key} has shape {array.shape}, not {shapes[key]}")
    return {
        "name": file.model,
        "label": file.label,
        "classes": file.classes,
        "encoding": encoding,
        "rule": rule,
    }
