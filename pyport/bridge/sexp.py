"""Building R's objects and taking them apart, in the process that embeds R."""

from typing import Any

from rpy2 import rinterface

from pyport.bridge.rvalue import C_TYPES, DATA_KINDS, MAX_DEPTH, NULL, TOO_DEEP, RValue

_R = rinterface.evalr(".pyport")  # For the functions of sexp.R.
_VECTORS = {
    "double": rinterface.FloatSexpVector,
    "integer": rinterface.IntSexpVector,
    "logical": rinterface.BoolSexpVector,
    "complex": rinterface.FloatSexpVector,
}
_KINDS = {
    "REALSXP": "double",
    "INTSXP": "integer",
    "LGLSXP": "logical",
    "STRSXP": "character",
    "VECSXP": "list",
}
_CODE_KINDS = {"language", "symbol", "environment"}


def build(value: RValue) -> Any:
    bare = _build_bare(value)
    if not value.attributes:
        return bare
    names = rinterface.StrSexpVector(list(value.attributes))
    attributes = rinterface.ListSexpVector([build(item) for item in value.attributes.values()])
    return _R["with_attributes"](_boxed(bare), names, attributes)


def _build_bare(value: RValue) -> Any:
    if value.kind == "NULL":
        return rinterface.NULL
    if value.kind == "list":
        return rinterface.ListSexpVector([build(item) for item in value.items])
    if value.kind in C_TYPES:
        memory = memoryview(value.items).cast("B").cast(C_TYPES[value.kind])  # type: ignore[call-overload]
        vector = _VECTORS[value.kind].from_memoryview(memory)
        return _R["from_pairs"](vector) if value.kind == "complex" else vector
    missing = rinterface.NA_Character
    texts = rinterface.StrSexpVector([missing if text is None else text for text in value.items])
    return texts if value.kind == "character" else _R["from_text"](texts, value.kind)


def take_apart(sexp: Any, depth: int = 0, *, in_attribute: bool = False) -> RValue:
    """Code stays in R, except in an attribute: without its call, no `dist` could go back."""
    if depth > MAX_DEPTH:
        return _refused(TOO_DEEP)
    if sexp is rinterface.NULL:
        return NULL
    names = sorted(sexp.list_attrs())
    kind = _KINDS.get(sexp.typeof.name)
    if kind is None or "class" in names:  # An S4 object may be stored as a vector.
        kind = _R["type"](_boxed(sexp))[0]
    text = list(_R["as_text"](_boxed(sexp))) if in_attribute and kind in _CODE_KINDS else []
    if kind not in DATA_KINDS and not text:
        return RValue(kind)

    items: Any = text
    if kind == "list":
        items = [take_apart(item, depth + 1, in_attribute=in_attribute) for item in sexp]
    elif kind == "character":
        utf8 = _R["as_utf8"](sexp)
        if utf8 is rinterface.NULL:
            return _refused(
                "holds text that is not UTF-8: read it with its encoding, as in "
                'read.csv(fileEncoding = "latin1"), or convert it with iconv()'
            )
        items = [None if item is rinterface.NA_Character else item for item in utf8]
    elif kind in C_TYPES:
        if "class" in names and kind != "complex" and not _R["stores_its_values"](sexp)[0]:
            return _refused(
                f"is of class {sexp.rclass[0]!r}, whose stored numbers are not its values: "
                "convert it in R, with as.character() or as.numeric()"
            )
        items = _memory(_R["flat"](sexp) if "dim" in names or kind == "complex" else sexp)
    attributes = {
        name: take_apart(sexp.do_slot(name), depth + 1, in_attribute=True) for name in names
    }
    return RValue(kind, items, attributes)


def _boxed(sexp: Any) -> Any:
    return rinterface.ListSexpVector([sexp])


def _refused(reason: str) -> RValue:
    return RValue("refused", [reason])


def _memory(vector: Any) -> bytes:
    """A copy, since R may free the vector."""
    return bytes(vector.memoryview()) if len(vector) else b""
