"""Turn msgspec's complaints into ones that name the field and its allowed values."""

import re

import msgspec
from msgspec import inspect


def explain(error: msgspec.ValidationError, expected: type) -> str:
    problem, _, where = str(error).partition(" - at `$")
    path = where.strip("`.")
    kind = _type_at(inspect.type_info(expected), re.findall(r"\w+", path))
    allowed = _allowed(kind)
    problem = problem[:200] + (f" (allowed: {allowed})" if allowed else "")
    return f"`{path}`: {problem}" if path else problem


def _type_at(kind: inspect.Type, path: list[str]) -> inspect.Type:
    if isinstance(kind, inspect.Metadata):
        return _type_at(kind.type, path)
    if isinstance(kind, inspect.UnionType):
        return _type_at(kind.types[0], path)
    if path and isinstance(kind, inspect.CollectionType):
        return _type_at(kind.item_type, path[1:])
    if path and isinstance(kind, inspect.StructType):
        return _type_at(next(field.type for field in kind.fields if field.encode_name == path[0]), path[1:])
    return kind


def _allowed(kind: inspect.Type) -> str:
    match kind:
        case inspect.LiteralType():
            return ", ".join(map(str, kind.values))
        case inspect.StructType():
            return ", ".join(field.encode_name for field in kind.fields)
        case inspect.IntType() | inspect.FloatType() if kind.ge is not None and kind.le is not None:
            return f"{kind.ge:g} to {kind.le:g}"
    return ""
