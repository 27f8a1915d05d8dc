"""Messages as bytes: two lengths, a JSON tree, then the tree's arrays. Never pickle.

A message with no tree is in one of the fixed layouts of `compact`.
"""

from __future__ import annotations

import json
import math
import struct
from typing import IO, Any

import numpy as np

from sqcourse.isolation import compact
from sqkit.checking.values import Malformed, Tree

MAX_TREE_BYTES = 4_000_000
MAX_ARRAY_BYTES = 60_000_000
"""The most that the judge accepts in one message from a worker."""

_LENGTHS = struct.Struct("<QQ")
_DTYPES = {"b": np.dtype(np.bool_), "i": np.dtype("<i8"), "f": np.dtype("<f8")}


def encode(tree: Tree) -> bytes:
    """One message."""
    if packed := compact.pack(tree):
        return _LENGTHS.pack(0, len(packed)) + packed
    blobs: list[bytes] = []

    def array(value: Any) -> dict[str, Any]:
        blobs.append(value.astype(_DTYPES[value.dtype.kind], copy=False).tobytes())
        return {value.dtype.kind: value.shape}

    text = json.JSONEncoder(default=array, check_circular=False).encode(tree).encode()
    return b"".join([_LENGTHS.pack(len(text), sum(map(len, blobs))), text, *blobs])


def receive(stream: IO[bytes], trusted: bool = False) -> Tree:
    """The next message. Raises `EOFError` if the stream ends first, or else only `Malformed`."""
    text_size, blob_size = _LENGTHS.unpack(_read(stream, _LENGTHS.size))
    if not trusted and (text_size > MAX_TREE_BYTES or blob_size > MAX_ARRAY_BYTES):
        raise Malformed(
            f"it is garbled, or larger than {MAX_TREE_BYTES // 10**6} MB of values and "
            f"{MAX_ARRAY_BYTES // 10**6} MB of arrays"
        )
    try:
        if not text_size:
            return compact.unpack(_read(stream, blob_size))
        return _decode(_read(stream, text_size), _read(stream, blob_size))
    except (ValueError, TypeError, KeyError, RecursionError, struct.error):
        raise Malformed("it is garbled") from None


def _decode(text: bytes, blob: bytes) -> Tree:
    offset = 0

    def array(fields: dict[str, Any]) -> Any:
        nonlocal offset
        ((kind, shape),) = fields.items()
        if len(shape) > 4 or not all(type(n) is int and 0 <= n < 2**31 for n in shape):
            raise ValueError
        # An empty array takes no bytes, so its other sides need a bound of their own.
        if math.prod(n or 1 for n in shape) > max(len(blob), 10**6):
            raise ValueError
        flat = np.frombuffer(blob, _DTYPES[kind], math.prod(shape), offset)
        offset += flat.nbytes
        return (flat.view(np.uint8) != 0 if kind == "b" else flat.copy()).reshape(shape)

    return json.JSONDecoder(object_hook=array).decode(text.decode())


def _read(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size) if size else b""
    if len(data) < size:
        raise EOFError
    return data
