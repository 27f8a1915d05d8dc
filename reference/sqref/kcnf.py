"""Learning k-CNF, and so k-term DNF improperly, from statistical queries."""

import math
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from sqkit import (
    CNF,
    ArgumentError,
    Clause,
    Labels,
    Points,
    Query,
    QueryBatch,
    SQLearner,
    StatOracle,
    all_literals,
    validate,
)
from sqkit.learners import ask
from sqref.arguments import stat_dimension

MAX_CLAUSES = 500_000
"""A clause and its query take about a kilobyte."""


def clause_count(d: int, k: int) -> int:
    # A shorter clause is the AND of its extensions, so those on exactly k variables are enough.
    width = min(k, d)
    return math.comb(d, width) << width


def _tau(d: int, k: int, epsilon: float) -> float:
    return epsilon / (2 * clause_count(d, k))  # each kept clause costs at most 2·tau


def _harm(clause: Clause) -> Query:
    return lambda x, y: ~clause.holds(x) & (y > 0)


def _learn(stat: StatOracle, epsilon: float, k: int) -> CNF:
    d = stat_dimension(stat)
    if clause_count(d, k) > MAX_CLAUSES:
        raise ArgumentError(
            f"{k}-CNF on {d} variables has more than {MAX_CLAUSES:,} clauses. Use a smaller k."
        )
    literals, tau = all_literals(d), _tau(d, k, epsilon)
    members = [
        chosen
        for variables in combinations(range(d), min(k, d))
        for chosen in product(*((2 * i, 2 * i + 1) for i in variables))
    ]
    clauses, positions = [Clause(literals[i] for i in each) for each in members], np.array(members)

    def together(x: Points, y: Labels) -> NDArray[np.bool_]:
        harms = np.array([~literal(x) for literal in literals]) & (y > 0)
        return np.asarray(harms[positions].all(axis=1))

    answers = ask(stat, QueryBatch(map(_harm, clauses), together), tau)
    return CNF(clause for clause, answer in zip(clauses, answers, strict=True) if answer <= tau)


def kcnf_learner(k: int) -> SQLearner:
    """Keeps each of the N = 2^k·C(d, k) clauses that is harmless: one round, tau = epsilon/(2N)."""
    k = validate.whole(k, "k", least=1)
    return SQLearner(
        lambda stat, epsilon: _learn(stat, epsilon, k),
        max_queries=lambda d, _: clause_count(d, k),
        min_tolerance=lambda d, epsilon: _tau(d, k, epsilon),
        max_rounds=lambda d, _: 1,
    )
