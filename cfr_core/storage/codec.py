"""Values as a JSON tree plus binary blocks. Decoding builds only the types of the schema."""

import hashlib
import json
from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from cfr_core.errors import StorageError
from cfr_core.storage import format_1
from cfr_core.storage.schema import STORED_TYPES, TAGS

Block = bytes | memoryview

_NUMERIC_KINDS = "biuf"


class SchemaError(StorageError):
    """A file's types or fields are not those of the schema."""


def _tag_of(value: Any) -> str | None:
    return TAGS.get(f"{type(value).__module__}:{type(value).__qualname__}")


class Encoder:
    """Turns values into JSON trees; ``put`` stores a block and returns its reference."""

    def __init__(self, put: Callable[[Block], str]) -> None:
        self._put = put
        # The value is held beside its tree so that its id cannot be reused.
        self._seen: dict[int, tuple[Any, Any]] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, Enum) and (tag := _tag_of(value)):
            return {"type": tag, "value": value.value}
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if id(value) not in self._seen:
            self._seen[id(value)] = value, self._encode_compound(value)
        return self._seen[id(value)][1]

    def _encode_compound(self, value: Any) -> Any:
        if tag := _tag_of(value):
            held, declared = vars(value), STORED_TYPES[tag].attributes
            fields = {name: self.encode(held[kept]) for name, kept in declared.items() if kept in held}
            return {"type": tag, "fields": fields}
        match value:
            case list():
                return [self.encode(item) for item in value]
            case tuple():
                return {"tuple": [self.encode(item) for item in value]}
            case dict():
                return {"dict": [[self.encode(key), self.encode(item)] for key, item in value.items()]}
            case bytes():
                return {"bytes": self._put(value)}
            case np.ndarray() if value.dtype.kind in _NUMERIC_KINDS:
                block = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
                return {"array": self._put(block), "dtype": value.dtype.str, "shape": value.shape}
            case np.ndarray():
                cells = json.dumps(value.ravel().tolist(), default=np.generic.item)
                return {
                    "cells": self._put(cells.encode()),
                    "shape": value.shape,
                    "text": value.dtype.kind == "U",
                }
            case pd.Index():
                return {"index": self.encode(value.to_numpy()), "name": self.encode(value.name)}
            case pd.Series():
                parts = value.to_numpy(), value.index, value.name
                return {"series": [self.encode(part) for part in parts]}
            case pd.DataFrame():
                columns = [self.encode(column.to_numpy()) for _, column in value.items()]
                return {
                    "frame": columns,
                    "columns": self.encode(value.columns),
                    "rows": self.encode(value.index),
                }
        raise TypeError(f"{type(value).__name__} is not storable")


def decode(tree: Any, get: Callable[[str], bytes]) -> Any:
    """Rebuild a value; ``get`` returns the block behind a reference."""
    match tree:
        case None | bool() | int() | float() | str():
            return tree
        case list():
            return [decode(item, get) for item in tree]
        case {"tuple": items}:
            return tuple(decode(item, get) for item in items)
        case {"dict": pairs}:
            return {decode(key, get): decode(item, get) for key, item in pairs}
        case {"bytes": block}:
            return get(block)
        case {"array": block, "dtype": dtype, "shape": shape} if np.dtype(dtype).kind in _NUMERIC_KINDS:
            return np.frombuffer(get(block), dtype).reshape(shape).copy()
        case {"cells": block, "shape": shape, "text": is_text}:
            return np.array(json.loads(get(block)), dtype=str if is_text else object).reshape(shape)
        case {"index": labels, "name": name}:
            return pd.Index(decode(labels, get), name=decode(name, get))
        case {"series": parts}:
            values, index, name = decode(parts, get)
            return pd.Series(values, index=index, name=name)
        case {"frame": columns, "columns": names, "rows": rows}:
            frame = pd.DataFrame(dict(enumerate(decode(columns, get))), index=decode(rows, get))
            return frame.set_axis(decode(names, get), axis="columns")
        case {"type": tag, "value": value}:
            return _member(tag, value)
        case {"type": tag, "fields": fields}:
            return _instance(tag, {name: decode(item, get) for name, item in fields.items()})
        case {"enum": place, "value": value}:
            return _member(format_1.TAGS[place], value)
        case {"object": place, "state": state}:
            tag = format_1.TAGS[place]
            fields = {name: decode(item, get) for name, item in state.items()}
            return _instance(tag, format_1.upgraded(tag, fields))
    raise ValueError("unknown kind of stored value")


def _class_of(tag: str) -> Any:
    if tag not in STORED_TYPES:
        raise SchemaError(f"it holds an unknown type, {tag}")
    return STORED_TYPES[tag].cls


def _member(tag: str, value: Any) -> Enum:
    members = {member.value: member for member in _class_of(tag)}
    if value not in members:
        raise SchemaError(f"its {tag} has an unknown value, {value}")
    return members[value]


def _instance(tag: str, fields: dict[str, Any]) -> Any:
    instance, stored = object.__new__(_class_of(tag)), STORED_TYPES[tag]
    if problem := stored.mismatch(set(fields)):
        raise SchemaError(f"its {tag} {problem}")
    vars(instance).update({stored.attributes[name]: value for name, value in fields.items()})
    if hasattr(instance, "check_state"):
        instance.check_state()
    return instance


def _hash(block: Block) -> str:
    return hashlib.sha256(block).hexdigest()[:32]


def digests(values: Iterable[Any]) -> list[str]:
    """A digest of every byte of each value. Parts shared between the values are hashed once."""
    encoder = Encoder(_hash)
    return [_hash(json.dumps(encoder.encode(value)).encode()) for value in values]


def digest(*values: Any) -> str:
    """One digest of every byte of the values."""
    return digests([values])[0]
