"""The claim that a CNF is narrow and equals a given DNF."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit.arrays import Points
from sqkit.checking import Answer, Failure, Mistake, diagnosed
from sqkit.checking.expect import expect_type, on, shown
from sqkit.checking.mistakes import CRASH
from sqkit.concepts import CNF, DNF, Literal
from sqkit.grid import all_points

from .fitting import expect_variables

VARIABLES = 30
"""Too many for a truth table."""

TOO_WIDE = Mistake("clause_too_wide", "What does each literal of one of your clauses stand for?")
COPIES_TERMS = Mistake(
    "copies_terms", "Your clauses are the terms, or their negations. Try (x0 ∧ x1) ∨ x2 on paper."
)
DROPS_SIGNS = Mistake("drops_signs", "Your clauses have lost the negations of their literals.")
FEWER_TERMS = Mistake(
    "assumes_three_terms", "There may be fewer than three terms. An OR of nothing is false."
)
EMPTY_TERM = Mistake("empty_term", "A term with no literals is true. What is the whole DNF then?")
SHARED = Mistake(
    "shared_variables",
    "A variable occurs more than once here. Which clauses is it safe to shorten, or to leave out?",
)
MISSING_CLAUSES = Mistake(
    "missing_clauses", "Your CNF accepts too much. In how many ways can all the terms be false?"
)
FALSE_CLAUSE = Mistake("false_clause", "One of your clauses does not follow from the DNF.")


def groups(*written: Iterable[int]) -> list[list[Literal]]:
    """Terms or clauses in short, where i is variable i and ~i is its negation."""
    return [[Literal(i) if i >= 0 else ~Literal(~i) for i in group] for group in written]


def expect_narrow(value: Any, width: int, d: int) -> CNF:
    """`value`, if it is a CNF on d variables with no clause wider than `width`."""
    cnf = expect_type(value, CNF)
    expect_variables((each for clause in cnf.clauses for each in clause.literals), d)
    widest = max((len(clause.literals) for clause in cnf.clauses), default=0)
    if widest > width:
        raise Failure(f"You have a clause of {widest} literals, and may have {width}.", TOO_WIDE)
    return cnf


def disjoint_terms(lengths: Iterable[int], rng: Generator) -> DNF:
    """Terms of these lengths, which share no variable."""
    unused = iter(rng.permutation(VARIABLES).tolist())
    return DNF([Literal(next(unused), i % 2 == 0) for i in range(length)] for length in lengths)


@cache
def _few_flips(n: int) -> Points:
    """A row for each way to choose at most three of n variables."""
    choices = [chosen for count in range(4) for chosen in combinations(range(n), count)]
    flips = np.zeros((len(choices), n), dtype=np.bool_)
    for row, chosen in zip(flips, choices, strict=True):
        row[list(chosen)] = True
    return flips


def _test_points(dnf: DNF, used: list[int], rng: Generator) -> Points:
    """Every setting of a few variables. Of many: near where all terms are true, and in each."""
    if len(used) <= 10:
        x = rng.integers(2, size=(2 ** max(len(used), 1), VARIABLES), dtype=np.bool_)
        x[:, used] = all_points(max(len(used), 1))[:, : len(used)]
        return x
    flips = _few_flips(len(used))
    near = np.zeros((len(flips), VARIABLES), dtype=np.bool_)
    inside = rng.random((len(dnf.terms), 200, VARIABLES)) < 0.5
    for x, term in zip(inside, dnf.terms, strict=True):
        for literal in term:
            near[:, literal.index] = x[:, literal.index] = literal.positive
    near[:, used] ^= flips
    return np.vstack([near, *inside])


def expect_equivalent(answer: Answer, dnfs: Iterable[DNF], rng: Generator) -> None:
    """The result is a 3-CNF that no test point tells from the DNF."""
    for dnf in dnfs:
        variables = [literal.index for term in dnf.terms for literal in term]
        used = sorted(set(variables))
        with on(f"The DNF is {shown(dnf)}."):
            with diagnosed(partial(_trips, _unusual(dnf, variables)), refining=[CRASH]):
                cnf = expect_narrow(answer(dnf), 3, VARIABLES)
            x = _test_points(dnf, used, rng)
            for row in x[cnf.holds(x) != dnf.holds(x)][:1]:
                true = bool(dnf.holds(row[None, :])[0])
                where = ", ".join(f"x{i} = {row[i]:d}" for i in used) or "at a random point"
                raise Failure(
                    f"Your CNF is {shown(cnf)}.\nThe DNF is {str(true).lower()} and yours is not: "
                    f"{where}.",
                    _unusual(dnf, variables) or _mistake(dnf, cnf, true),
                )


def _trips(unusual: Mistake | None, failure: Failure) -> Mistake | None:
    return unusual if getattr(failure, "kind", "") in ("ValueError", "IndexError") else None


def _unusual(dnf: DNF, variables: list[int]) -> Mistake | None:
    """Every check tries a plain DNF first, so a later failure is down to what is special in it."""
    if not all(term.literals for term in dnf.terms):
        return EMPTY_TERM
    if len(set(variables)) < len(variables):
        return SHARED
    return FEWER_TERMS if len(dnf.terms) < 3 else None


def _mistake(dnf: DNF, cnf: CNF, rejects: bool) -> Mistake:
    if cnf in (CNF(dnf.terms), CNF([~each for each in term] for term in dnf.terms)):
        return COPIES_TERMS
    if not rejects:
        return MISSING_CLAUSES
    negated = any(not each.positive for clause in cnf.clauses for each in clause)
    return FALSE_CLAUSE if negated else DROPS_SIGNS


PLAIN = DNF(groups([0, ~1], [2, 3], [~4, 5]))
UNUSUAL = [
    DNF(groups(*terms))
    for terms in (
        [[0, ~1], [2]],
        [[0, ~1, 2, 3]],
        [],
        [[0], [], [1, ~2]],
        [[0, 1], [0, 2], [~0, 3]],
        [[0, ~0], [1, 2], [~1, 3]],
        [[0, 1], [0, 1], [0, 2]],
    )
]
