"""Fixed layouts for the five messages that make up nearly all traffic, to spare them JSON."""

from __future__ import annotations

import struct

import numpy as np

from sqkit.checking.values import Tree

_ANSWER = struct.Struct("<cd")
_DRAW = struct.Struct("<cIq")
_QUERY = struct.Struct("<cId")
_SAMPLE = struct.Struct("<cQQQ")


def pack(tree: Tree) -> bytes | None:
    """The message in a fixed layout, if it has one."""
    match tree:
        case [str("ok"), float(answer)]:
            return _ANSWER.pack(b"a", answer)
        case [
            str("ok"),
            [
                str("Sample"),
                np.ndarray() as x,
                np.ndarray() as y,
                np.ndarray() as counts,
                int(order),
            ],
        ] if _is_sample(x, y, counts, order):
            head = _SAMPLE.pack(b"s", *x.shape, order)
            return b"".join([head, y.tobytes(), counts.tobytes(), x.tobytes()])
        case [str("use"), int(handle), str("draw"), m] if type(m) is int and 0 <= m < 2**63:
            return _DRAW.pack(b"d", handle, m)
        case [str("use"), int(handle), str("query"), np.ndarray(ndim=1) as values, float(tau)]:
            if values.dtype == np.bool_:
                return _QUERY.pack(b"b", handle, tau) + values.tobytes()
        case [
            str("invoke"),
            [str("yours"), int(handle)],
            str("query"),
            [str("TableQuery"), np.ndarray(shape=(2, _)) as table],
            float(tau),
        ] if table.dtype == np.bool_ and 0 <= handle < 2**32:
            return _QUERY.pack(b"t", handle, tau) + table.tobytes()
    return None


def _is_sample(x: Tree, y: Tree, counts: Tree, order: int) -> bool:
    kinds = (x.dtype, x.ndim, y.dtype, counts.dtype) == (np.bool_, 2, np.int64, np.int64)
    return kinds and y.shape == counts.shape == x.shape[:1] and 0 <= order < 2**63


def unpack(data: bytes) -> Tree:
    """The inverse of `pack`. Raises `ValueError` or `struct.error` on anything else."""
    match data[:1]:
        case b"a":
            return ["ok", _ANSWER.unpack(data)[1]]
        case b"b":
            _, handle, tau = _QUERY.unpack_from(data)
            return [
                "use",
                handle,
                "query",
                np.frombuffer(data, np.uint8, -1, _QUERY.size) != 0,
                tau,
            ]
        case b"t":
            _, handle, tau = _QUERY.unpack_from(data)
            table = np.frombuffer(data, np.uint8, -1, _QUERY.size).reshape(2, -1) != 0
            return ["invoke", ["yours", handle], "query", ["TableQuery", table], tau]
        case b"d":
            _, handle, m = _DRAW.unpack(data)
            return ["use", handle, "draw", m]
        case b"s":
            _, n, d, order = _SAMPLE.unpack_from(data)
            if len(data) == _SAMPLE.size + n * (d + 16) and d < 2**20:
                y, counts = np.frombuffer(data, np.int64, 2 * n, _SAMPLE.size).reshape(2, n).copy()
                x = np.frombuffer(data, np.uint8, n * d, _SAMPLE.size + 16 * n).reshape(n, d) != 0
                return ["ok", ["Sample", x, y, counts, order]]
    raise ValueError
