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
_PADDING = [bytes(-size % 8) for size in range(8)]  # so that the next array is aligned
_DTYPES = {ord("b"): np.dtype(np.bool_), ord("i"): np.dtype("<i8"), ord("f"): np.dtype("<f8")}
_LONG_NUMBER, _ODD_TEXT = 0, 1


def encode(tree: Tree) -> bytes:
    """One message."""
    blobs: list[bytes] = []

    def array(value: Any) -> Any:
        if type(value) is not np.ndarray and isinstance(value, np.generic):
            return value.item()
        dtype, heading = _heading(value.dtype.kind, value.shape)
        data = value.astype(dtype, copy=False).tobytes()
        blobs.append(data + _PADDING[len(data) % 8])
        return heading

    try:
        packed = msgpack.encode(tree, enc_hook=array)
    except (OverflowError, UnicodeEncodeError):
        blobs.clear()
        packed = msgpack.encode(_extended(tree), enc_hook=array)
    if not blobs:
        return _LENGTHS.pack(len(packed), 0) + packed
    return b"".join([_LENGTHS.pack(len(packed), sum(map(len, blobs))), packed, *blobs])


@lru_cache(maxsize=256)
def _heading(kind: str, shape: tuple[int, ...]) -> tuple[Any, msgpack.Ext]:
    return _DTYPES[ord(kind)], msgpack.Ext(ord(kind), msgpack.encode(shape))


@lru_cache(maxsize=256)
def _shape(data: bytes) -> tuple[tuple[int, ...], int]:
    """The shape, and its size if each empty side were 1."""
    shape = msgpack.decode(data, type=tuple[int, ...])
    if len(shape) > 4 or min(shape, default=0) < 0:
        raise ValueError
    return shape, math.prod(n or 1 for n in shape)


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
    lengths = stream.read(_LENGTHS.size)
    if len(lengths) < _LENGTHS.size:
        raise EOFError
    tree_size, blob_size = _LENGTHS.unpack(lengths)
    if not trusted and (tree_size > MAX_TREE_BYTES or blob_size > MAX_ARRAY_BYTES):
        raise Malformed(
            f"it is garbled, or larger than {MAX_TREE_BYTES // 10**6} MB of values and "
            f"{MAX_ARRAY_BYTES // 10**6} MB of arrays"
        )
    packed, blob = stream.read(tree_size), bytearray(stream.read(blob_size) if blob_size else 0)
    if len(packed) + len(blob) < tree_size + blob_size:
        raise EOFError
    try:
        return _decode(packed, blob, trusted)
    except (ValueError, TypeError, KeyError, RecursionError, OverflowError):
        raise Malformed("it is garbled") from None


def _decode(packed: bytes, blob: bytearray, trusted: bool) -> Tree:
    offset = 0

    def extension(code: int, data: memoryview) -> Any:
        nonlocal offset
        if code == _LONG_NUMBER:
            return int(bytes(data), 16)
        if code == _ODD_TEXT:
            return bytes(data).decode(errors="surrogatepass")
        shape, extent = _shape(bytes(data))
        if extent > len(blob) and extent > 10**6:  # an empty array takes no bytes
            raise ValueError
        array: Any = np.ndarray(shape, _DTYPES[code], blob, offset)
        offset += (array.nbytes + 7) & -8
        return array if trusted or code != ord("b") else array.view(np.uint8) != 0

    return msgpack.decode(packed, ext_hook=extension)
