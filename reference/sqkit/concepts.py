"""Literals and the Boolean formulas built from them."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sqkit import validate
from sqkit.arrays import Labels, Points
from sqkit.errors import ArgumentError

Names = Sequence[str] | None
F = TypeVar("F", bound="Formula")

_SIGNS = np.array([-1, 1], dtype=np.int64)


def signs(true: NDArray[Any]) -> Labels:
    """Labels from truth values: +1 for true and -1 for false."""
    return np.asarray(_SIGNS.take(np.asarray(true, np.bool_)))


def _column(x: Points, index: int) -> NDArray[np.bool_]:
    try:
        return x[:, index]
    except IndexError:
        message = f"There is no variable {index}: x has columns 0 to {x.shape[1] - 1}."
        raise ArgumentError(message) from None


@dataclass(frozen=True, order=True, init=False, repr=False)
class Literal:
    """Column `index` of x, or its negation. Columns count from 0."""

    index: int
    positive: bool

    def __init__(self, index: int, positive: bool = True) -> None:
        if not isinstance(positive, int | np.integer | np.bool_) or positive not in (0, 1):
            raise ArgumentError("A Literal's second argument must be True or False.")
        object.__setattr__(self, "index", validate.whole(index, "A Literal's index"))
        object.__setattr__(self, "positive", bool(positive))

    def __call__(self, x: Points) -> NDArray[np.bool_]:
        """For each row of x, whether the literal is true."""
        column = _column(validate.points(x), self.index)
        return column.copy() if self.positive else ~column

    def __hash__(self) -> int:
        return 2 * self.index + self.positive

    def __invert__(self) -> Literal:
        return Literal(self.index, not self.positive)

    def describe(self, names: Names = None) -> str:
        """`x3` or `¬x3`; with feature names, `odor=none` or `odor≠none`."""
        name = f"x{self.index}" if names is None else names[self.index]
        if self.positive:
            return name
        return name.replace("=", "≠", 1) if "=" in name else f"¬{name}"

    def __repr__(self) -> str:
        return self.describe()


def all_literals(d: int) -> list[Literal]:
    """The 2d literals: x0, ¬x0, x1, ¬x1 and so on."""
    return list(_all_literals(validate.whole(d, "d")))


@lru_cache(maxsize=64)
def _all_literals(d: int) -> tuple[Literal, ...]:
    return tuple(Literal(i, sign) for i in range(d) for sign in (True, False))


class Formula:
    """A concept that prints. Calling it on n points gives n labels."""

    _names: Names = None

    def holds(self, x: Points) -> NDArray[np.bool_]:
        """For each row of x, whether the formula is true."""
        raise NotImplementedError

    def describe(self, names: Names = None) -> str:
        """The formula as text, with feature names if they are given."""
        raise NotImplementedError

    def __call__(self, x: Points) -> Labels:
        return _SIGNS.take(np.asarray(self.holds(validate.points(x)), np.bool_))

    def named(self: F, names: Sequence[str]) -> F:
        """The same formula, printing with these feature names."""
        twin = copy.copy(self)
        object.__setattr__(twin, "_names", tuple(names))
        return twin

    def __repr__(self) -> str:
        return self.describe(self._names)


def _join(literals: Iterable[Literal], sign: str, empty: str, names: Names) -> str:
    return f" {sign} ".join(each.describe(names) for each in sorted(literals)) or empty


@dataclass(frozen=True, init=False, repr=False)
class Conjunction(Formula):
    """The AND of some literals. With none it is always true."""

    literals: frozenset[Literal]

    def __init__(self, literals: Iterable[Literal] = ()) -> None:
        members = validate.items(literals, Literal, "a Conjunction's literals")
        object.__setattr__(self, "literals", frozenset(members))

    def holds(self, x: Points) -> NDArray[np.bool_]:
        true = np.ones(len(x), dtype=np.bool_)
        for literal in self.literals:
            true &= literal(x)
        return true

    def __iter__(self) -> Iterator[Literal]:
        return iter(sorted(self.literals))

    def describe(self, names: Names = None) -> str:
        return _join(self.literals, "∧", "true", names)


@dataclass(frozen=True, init=False, repr=False)
class Clause(Formula):
    """The OR of some literals. With none it is always false."""

    literals: frozenset[Literal]

    def __init__(self, literals: Iterable[Literal] = ()) -> None:
        members = validate.items(literals, Literal, "a Clause's literals")
        object.__setattr__(self, "literals", frozenset(members))

    def holds(self, x: Points) -> NDArray[np.bool_]:
        true = None
        for literal in self.literals:
            true = literal(x) if true is None else true | literal(x)
        return np.zeros(len(x), dtype=np.bool_) if true is None else true

    def __iter__(self) -> Iterator[Literal]:
        return iter(sorted(self.literals))

    def describe(self, names: Names = None) -> str:
        return _join(self.literals, "∨", "false", names)


def _groups(groups: Iterable[Iterable[Literal]], name: str) -> list[Any]:
    return validate.items(groups, Iterable, name)


@dataclass(frozen=True, init=False, repr=False)
class CNF(Formula):
    """The AND of some clauses, each a `Clause` or any collection of literals."""

    clauses: frozenset[Clause]

    def __init__(self, clauses: Iterable[Iterable[Literal]] = ()) -> None:
        groups = _groups(clauses, "a CNF's clauses")
        made = (each if type(each) is Clause else Clause(each) for each in groups)
        object.__setattr__(self, "clauses", frozenset(made))

    def holds(self, x: Points) -> NDArray[np.bool_]:
        # A column is one long whole number, as a learnt CNF has thousands of clauses.
        used = frozenset().union(*(clause.literals for clause in self.clauses))
        columns = {each: int.from_bytes(np.packbits(each(x)).tobytes(), "big") for each in used}
        size = (len(x) + 7) // 8
        true = (1 << 8 * size) - 1
        for clause in self.clauses:
            satisfied = 0
            for literal in clause.literals:
                satisfied |= columns[literal]
            true &= satisfied
        packed = np.frombuffer(true.to_bytes(size, "big"), np.uint8)
        return np.unpackbits(packed, count=len(x)).astype(np.bool_)

    def describe(self, names: Names = None) -> str:
        parts = (f"({clause.describe(names)})" for clause in sorted(self.clauses, key=list))
        return " ∧ ".join(parts) or "true"


@dataclass(frozen=True, init=False, repr=False)
class DNF(Formula):
    """The OR of some terms, each a `Conjunction` or any collection of literals."""

    terms: tuple[Conjunction, ...]

    def __init__(self, terms: Iterable[Iterable[Literal]] = ()) -> None:
        made = tuple(Conjunction(each) for each in _groups(terms, "a DNF's terms"))
        object.__setattr__(self, "terms", made)

    def holds(self, x: Points) -> NDArray[np.bool_]:
        true = np.zeros(len(x), dtype=np.bool_)
        for term in self.terms:
            true |= term.holds(x)
        return true

    def describe(self, names: Names = None) -> str:
        return " ∨ ".join(f"({term.describe(names)})" for term in self.terms) or "false"


def _label(value: Any) -> int:
    if not isinstance(value, int | np.integer) or value not in (1, -1):
        raise ArgumentError("A decision list's labels must be +1 or -1.")
    return int(value)


@dataclass(frozen=True, init=False, repr=False)
class DecisionList(Formula):
    """Rules (literal, label). The first whose literal is true decides, or else `default`."""

    rules: tuple[tuple[Literal, int], ...]
    default: int

    def __init__(self, rules: Iterable[tuple[Literal, int]] = (), default: int = -1) -> None:
        pairs = validate.items(rules, Sequence, "a DecisionList's rules")
        if not all(len(pair) == 2 and isinstance(pair[0], Literal) for pair in pairs):
            raise ArgumentError("Each rule must be a pair (literal, label).")
        object.__setattr__(self, "rules", tuple((test, _label(b)) for test, b in pairs))
        object.__setattr__(self, "default", _label(default))

    def holds(self, x: Points) -> NDArray[np.bool_]:
        true = np.full(len(x), self.default > 0)
        for literal, label in reversed(self.rules):
            true[literal(x)] = label > 0
        return true

    def describe(self, names: Names = None) -> str:
        steps = [f"if {literal.describe(names)} then {label:+d}" for literal, label in self.rules]
        return " else ".join([*steps, f"{self.default:+d}"])


@dataclass(frozen=True, init=False, repr=False)
class Parity(Formula):
    """The XOR of some variables: true when an odd number of them are."""

    indices: frozenset[int]

    def __init__(self, indices: Iterable[int] = ()) -> None:
        members = validate.items(indices, object, "a Parity's indices")
        if any(isinstance(i, bool | np.bool_) for i in members):
            raise ArgumentError("Parity takes column numbers. Pass np.flatnonzero(mask).")
        made = frozenset(validate.whole(i, "A Parity's index") for i in members)
        object.__setattr__(self, "indices", made)

    def holds(self, x: Points) -> NDArray[np.bool_]:
        true = np.zeros(len(x), dtype=np.bool_)
        for index in self.indices:
            true ^= _column(validate.points(x), index)
        return true

    def describe(self, names: Names = None) -> str:
        return _join(map(Literal, self.indices), "⊕", "false", names)
