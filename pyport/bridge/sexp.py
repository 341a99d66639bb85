"""Building R's objects and taking them apart, in the process that embeds R."""

from typing import Any

from rpy2 import rinterface

from pyport.bridge.rvalue import C_TYPES, NULL, RValue

# Other attributes, such as the centres that scale() attaches, stay in R.
_ATTRIBUTES = ("class", "dim", "dimnames", "levels", "names", "row.names", "tzone")

_VECTORS = {
    "double": rinterface.FloatSexpVector,
    "integer": rinterface.IntSexpVector,
    "logical": rinterface.BoolSexpVector,
}


def build(value: RValue) -> Any:
    if value.kind == "NULL":
        return rinterface.NULL
    if value.kind == "list":
        vector = rinterface.ListSexpVector([build(item) for item in value.items])
    elif value.kind == "character":
        missing = rinterface.NA_Character
        vector = rinterface.StrSexpVector([missing if t is None else t for t in value.items])
    else:
        memory = memoryview(value.items).cast("B").cast(C_TYPES[value.kind])  # type: ignore[call-overload]
        vector = _VECTORS[value.kind].from_memoryview(memory)
    for name, attribute in value.attributes.items():
        vector = rinterface.baseenv["attr<-"](vector, name, build(attribute))
    return vector


def take_apart(vector: Any) -> RValue:
    kinds = rinterface.RTYPES
    items: Any
    if vector.typeof == kinds.NILSXP:
        return NULL
    if vector.typeof == kinds.VECSXP:
        kind = "list"
        items = [take_apart(item) for item in vector]
    elif vector.typeof == kinds.STRSXP:
        kind = "character"
        missing = rinterface.NA_Character
        items = [
            None if text is missing else text for text in rinterface.baseenv["enc2utf8"](vector)
        ]
    elif vector.typeof in (kinds.REALSXP, kinds.INTSXP, kinds.LGLSXP):
        kind = next(name for name, cls in _VECTORS.items() if isinstance(vector, cls))
        items = _memory(vector)
    else:
        in_list = rinterface.ListSexpVector([vector])  # Bare, a call would be evaluated.
        return RValue(rinterface.baseenv["vapply"](in_list, rinterface.baseenv["typeof"], "")[0])
    present = [name for name in vector.list_attrs() if name in _ATTRIBUTES]
    attributes = {name: take_apart(vector.do_slot(name)) for name in sorted(present)}
    return RValue(kind, items, attributes)


def _memory(vector: Any) -> Any:
    if len(vector) == 0:
        return b""
    if "dim" in vector.list_attrs():
        vector = rinterface.baseenv["c"](rinterface.baseenv["unclass"](vector))
    return bytearray(vector.memoryview())  # A copy, since R may free the vector.
