"""The typed values that pass between a check and a student's code.

Both engines copy every argument and result through `export` and `restore`, so a check only ever
sees plain data, the kit's classes and the frozen dataclasses of `public`. Anything else stays where
it is, behind a handle.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Sequence, Set
from decimal import Decimal
from functools import lru_cache
from hashlib import sha256
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from sqkit.checking.own_types import Oracle, field_names, shared_class
from sqkit.concepts import CNF, DNF, Clause, Conjunction, DecisionList, Literal, Parity
from sqkit.distributions import FiniteDistribution, ProductDistribution
from sqkit.errors import ArgumentError
from sqkit.examples import Sample
from sqkit.grid import Rectangle, TableConcept, TableQuery

MAX_DEPTH = 12
MAX_ITEMS = 1_000_000

Tree = Any
"""None, a bool, a number, a str, an array, or a list that starts with a tag."""


class Malformed(Exception):
    """A value is too large or too deep to pass, or a message is not one that `export` writes."""


class Keywords(dict[str, Any]):
    """The arguments of a call that are given by name. They travel last, if there are any."""


class AsFunction(TableQuery):
    """A query that reaches a student's code as a plain function, like a lambda made in a loop."""


def _closure(table: Any) -> Callable[[Any, Any], Any]:
    query = TableQuery(table)

    def chi(x: Any, y: Any) -> Any:
        return query(x, y)

    return chi


def with_keywords(args: Sequence[Any], keywords: Mapping[str, Any]) -> list[Any]:
    return [*args, Keywords(keywords)] if keywords else list(args)


def split_keywords(args: Sequence[Any]) -> tuple[list[Any], dict[str, Any]]:
    """The inverse of `with_keywords`."""
    return (list(args[:-1]), args[-1]) if args and type(args[-1]) is Keywords else (list(args), {})


def _code(literal: Literal) -> int:
    return 2 * literal.index + literal.positive


@lru_cache(maxsize=16384, typed=True)
def _literal(code: int) -> Literal:
    return Literal(code >> 1, bool(code & 1))


def _codes(literals: Iterable[Literal]) -> list[int]:
    return [_code(literal) for literal in literals]


def _literals(codes: list[int]) -> list[Literal]:
    return [_literal(code) for code in codes]


def _seed(rng: Generator) -> int:
    """Of a new generator, which reveals nothing of this one."""
    return int.from_bytes(sha256(rng.bytes(32)).digest()[:7], "big")


# For each class of the kit: its fields, and how to build it again from them.
_RECORDS: dict[type, tuple[Callable[[Any], list[Any]], Callable[..., Any]]] = {
    Literal: (lambda v: [_code(v)], _literal),
    Conjunction: (lambda v: [_codes(v.literals)], lambda codes: Conjunction(_literals(codes))),
    Clause: (lambda v: [_codes(v.literals)], lambda codes: Clause(_literals(codes))),
    CNF: (lambda v: [_codes(c.literals) for c in v.clauses], lambda *c: CNF(map(_literals, c))),
    DNF: (lambda v: [_codes(t.literals) for t in v.terms], lambda *t: DNF(map(_literals, t))),
    DecisionList: (
        lambda v: [[[_code(test), label] for test, label in v.rules], v.default],
        lambda rules, default: DecisionList([(_literal(c), b) for c, b in rules], default),
    ),
    Parity: (lambda v: [sorted(v.indices)], Parity),
    Rectangle: (lambda v: [list(v.low), list(v.high), v.bits], Rectangle),
    TableConcept: (lambda v: [v.table], TableConcept),
    TableQuery: (
        lambda v: [_array(v.table), v.table.dtype.char],
        lambda table, code: TableQuery(np.asarray(table, code[:1])),
    ),
    AsFunction: (lambda v: [_array(v.table)], _closure),
    FiniteDistribution: (lambda v: [_array(v.points), _array(v.weights)], FiniteDistribution),
    ProductDistribution: (lambda v: [_array(v.probabilities)], ProductDistribution),
    Generator: (lambda v: [_seed(v)], default_rng),
    Sample: (lambda v: [v.points, v.labels, v.counts, v.order], Sample),
}
_KIT = tuple(_RECORDS)
_BUILDERS = {kind.__name__: build for kind, (_, build) in _RECORDS.items()}
_CONTAINERS: dict[str, Callable[[Any], Any]] = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "dict": dict,
    "keywords": Keywords,
}
_EXPLAINED = (ArgumentError, AssertionError)
_ILL_FORMED = (
    *_EXPLAINED,
    TypeError,
    ValueError,
    LookupError,
    ArithmeticError,
    AttributeError,
    ImportError,
)
_SCALARS = frozenset({type(None), bool, float, str})
AS_THEY_ARE = frozenset(map(np.dtype, (np.bool_, np.int64, np.float64)))


def _array(value: Any) -> Any:
    kinds = {"b": np.bool_, "i": np.int64, "u": np.int64}
    return np.asarray(value, dtype=kinds.get(np.asarray(value).dtype.kind, np.float64))


def export(value: Any, hold: Callable[[Any], Tree], depth: int = 0) -> Tree:
    """`value` as a tree. `hold` makes a handle for each part that is not data."""
    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind is np.float64:
        return float(value)
    if kind is int:
        return value if abs(value) < 10**300 else np.inf if value > 0 else -np.inf
    if kind is np.ndarray and value.ndim and value.dtype in AS_THEY_ARE:
        return value
    if kind in _RECORDS:
        return [kind.__name__, *_RECORDS[kind][0](value)]
    shared = shared_class(kind)
    if isinstance(value, Oracle) or (callable(value) and not (shared or isinstance(value, _KIT))):
        return hold(value)
    if depth > MAX_DEPTH:
        raise Malformed(f"it is nested more than {MAX_DEPTH} deep")
    if shared:
        members = [shared[1], *(getattr(value, name) for name in field_names(shared[0]))]
        return _container("dataclass", members, hold, depth)
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        return _array(value) if value.ndim else _array(value).item()
    if isinstance(value, np.ndarray):
        return export(value.tolist(), hold, depth + 1)
    for base, (fields, _) in _RECORDS.items():
        if isinstance(value, base):
            return [base.__name__, *fields(value)]
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, Integral):
        return export(int(value), hold)
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, Mapping):
        return _container("keywords" if kind is Keywords else "dict", value.items(), hold, depth)
    if isinstance(value, Sequence | Set | Iterator | MappingView):
        tag = "tuple" if isinstance(value, tuple) else "set" if isinstance(value, Set) else "list"
        return _container(tag, value, hold, depth)
    return hold(value)


def _container(tag: str, members: Any, hold: Callable[[Any], Tree], depth: int) -> Tree:
    listed = list(islice(members, MAX_ITEMS + 1))
    if len(listed) > MAX_ITEMS:
        raise Malformed(f"it has more than {MAX_ITEMS:,} items")
    if set(map(type, listed)) <= _SCALARS:
        return [tag, *listed]
    return [tag, *(export(member, hold, depth + 1) for member in listed)]


def restore(tree: Tree, resolve: Callable[[list[Any]], Any], depth: int = 0) -> Any:
    """The value that `tree` stands for; `resolve` reads handles and builds dataclasses.

    Raises only `Malformed`.
    """
    if type(tree) in _SCALARS or type(tree) is np.ndarray:
        return tree
    if type(tree) is int and abs(tree) < 10**300:
        return tree
    if type(tree) is not list or not tree or type(tree[0]) is not str or depth > MAX_DEPTH + 1:
        raise Malformed("it is not a typed value")
    tag, *fields = tree
    if len(fields) > MAX_ITEMS:
        raise Malformed(f"it has more than {MAX_ITEMS:,} items")
    try:
        if tag in _CONTAINERS or tag == "dataclass":
            members = fields
            if not set(map(type, fields)) <= _SCALARS:
                members = [restore(field, resolve, depth + 1) for field in fields]
            if tag == "dataclass":
                return resolve([tag, *members])
            if tag == "set":  # a set of sets comes back as one of frozensets
                members = [frozenset(m) if type(m) is set else m for m in members]
            return _CONTAINERS[tag](members)
        return _BUILDERS[tag](*fields) if tag in _BUILDERS else resolve(tree)
    except _ILL_FORMED as problem:
        why = f": {str(problem).rstrip('.')}" if isinstance(problem, _EXPLAINED) else ""
        raise Malformed(f"it is not a well-formed {tag[:40]}{why}") from problem
