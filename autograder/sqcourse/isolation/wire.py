"""Messages as bytes: two lengths, a tree in MessagePack, then the tree's arrays. Never pickle."""

from __future__ import annotations

import math
import struct
from functools import lru_cache
from typing import IO, Any

import numpy as np
from msgspec import msgpack

from sqkit.checking.values import Malformed, Tree

MAX_TREE_BYTES = 4_000_000
MAX_ARRAY_BYTES = 60_000_000
"""The most that the judge accepts in one message from a worker."""

_LENGTHS = struct.Struct("<QQ")
_DTYPES = {ord("b"): np.dtype(np.bool_), ord("i"): np.dtype("<i8"), ord("f"): np.dtype("<f8")}
_LONG_NUMBER, _ODD_TEXT = 0, 1


def encode(tree: Tree) -> bytes:
    """One message."""
    blobs: list[bytes] = []

    def array(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        code = ord(value.dtype.kind)
        blobs.append(value.astype(_DTYPES[code], copy=False).tobytes())
        return _heading(code, value.shape)

    try:
        packed = msgpack.encode(tree, enc_hook=array)
    except (OverflowError, UnicodeEncodeError):
        blobs.clear()
        packed = msgpack.encode(_extended(tree), enc_hook=array)
    return b"".join([_LENGTHS.pack(len(packed), sum(map(len, blobs))), packed, *blobs])


@lru_cache(maxsize=256)
def _heading(code: int, shape: tuple[int, ...]) -> msgpack.Ext:
    return msgpack.Ext(code, msgpack.encode(shape))


@lru_cache(maxsize=256)
def _shape(data: bytes) -> tuple[tuple[int, ...], int, int]:
    """The shape, its size, and its size if each empty side were 1."""
    shape = msgpack.decode(data, type=tuple[int, ...])
    if len(shape) > 4 or min(shape, default=0) < 0:
        raise ValueError
    return shape, math.prod(shape), math.prod(n or 1 for n in shape)


def _extended(tree: Tree) -> Any:
    """MessagePack has no type for a number over 64 bits, or for text with a lone surrogate."""
    if isinstance(tree, list | tuple):
        return [_extended(each) for each in tree]
    if isinstance(tree, str):
        return msgpack.Ext(_ODD_TEXT, tree.encode(errors="surrogatepass"))
    if type(tree) is int:
        return msgpack.Ext(_LONG_NUMBER, b"%x" % tree)
    return tree


def receive(stream: IO[bytes], trusted: bool = False) -> Tree:
    """The next message. Raises `EOFError` if the stream ends first, or else only `Malformed`."""
    tree_size, blob_size = _LENGTHS.unpack(_read(stream, _LENGTHS.size))
    if not trusted and (tree_size > MAX_TREE_BYTES or blob_size > MAX_ARRAY_BYTES):
        raise Malformed(
            f"it is garbled, or larger than {MAX_TREE_BYTES // 10**6} MB of values and "
            f"{MAX_ARRAY_BYTES // 10**6} MB of arrays"
        )
    try:
        return _decode(_read(stream, tree_size), _read(stream, blob_size))
    except (ValueError, TypeError, KeyError, RecursionError, OverflowError):
        raise Malformed("it is garbled") from None


def _decode(packed: bytes, blob: bytes) -> Tree:
    offset = 0

    def extension(code: int, data: memoryview) -> Any:
        nonlocal offset
        if code == _LONG_NUMBER:
            return int(bytes(data), 16)
        if code == _ODD_TEXT:
            return bytes(data).decode(errors="surrogatepass")
        shape, size, extent = _shape(bytes(data))
        if extent > len(blob) and extent > 10**6:  # an empty array takes no bytes
            raise ValueError
        flat = np.frombuffer(blob, _DTYPES[code], size, offset)
        offset += flat.nbytes
        return (flat.view(np.uint8) != 0 if code == ord("b") else flat.copy()).reshape(shape)

    return msgpack.decode(packed, ext_hook=extension)


def _read(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size) if size else b""
    if len(data) < size:
        raise EOFError
    return data
