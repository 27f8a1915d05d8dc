"""Two SQ learners to feed to a reduction. Each needs only `stat.d` and `stat.query`."""

import numpy as np
from numpy.typing import NDArray

from sqkit.arrays import Floats, Labels, Points, Query
from sqkit.concepts import Clause, DecisionList, Literal
from sqkit.errors import ArgumentError, LearnerError
from sqkit.grid import MAX_BITS, Rectangle, to_coordinates
from sqkit.learner import SQLearner
from sqkit.oracles import StatOracle
from sqkit.queries import QueryBatch

Rule = tuple[Literal, int]


def ask(stat: StatOracle, batch: QueryBatch, tau: float) -> Floats:
    """The answers to a batch: in one round if the oracle has `query_many`, or else one by one."""
    if hasattr(stat, "query_many"):
        return np.asarray(stat.query_many(batch, tau), dtype=np.float64)
    return np.array([stat.query(chi, tau) for chi in batch], dtype=np.float64)


def _learn_threshold(stat: StatOracle, epsilon: float) -> Rectangle:
    d, tau = stat.d, epsilon / 2  # a small answer hides at most 2·tau
    if d > MAX_BITS:
        raise ArgumentError(f"The threshold learner reads x as one number, so d ≤ {MAX_BITS}.")

    def positive_below(t: int) -> Query:
        return lambda x, y: (to_coordinates(x, d)[:, 0] < t) & (y > 0)

    # Positives below `low` weigh at most epsilon, and the target's threshold is below `high`.
    low, high = 0, 2**d + 1
    while high - low > 1:
        middle = (low + high) // 2
        if stat.query(positive_below(middle), tau) <= tau:
            low = middle
        else:
            high = middle
    return Rectangle([low], [2**d - 1], d)


def threshold_learner() -> SQLearner:
    """Learns "x ≥ t" by bisection, with x read as one d-bit number, high bit first.

    Targets and hypotheses are `Rectangle([t], [2**d - 1], bits=d)`. It asks at most d + 1 queries,
    each built from the answers before it, with tau = epsilon / 2.
    """
    return SQLearner(_learn_threshold, lambda d, _: d + 1, lambda _, epsilon: epsilon / 2)


def _mistakes(rules: list[Rule], literals: list[Literal]) -> QueryBatch:
    """What each next rule would get wrong: a default, then each literal; label +1, then -1."""
    covered = Clause(literal for literal, _ in rules)

    def one(literal: Literal | None, label: int) -> Query:
        def chi(x: Points, y: Labels) -> NDArray[np.bool_]:
            wrong = y != label if literal is None else (y != label) & literal(x)
            wrong[wrong] = ~covered.holds(x[wrong])
            return np.asarray(wrong)

        return chi

    def together(x: Points, y: Labels) -> NDArray[np.bool_]:
        reached = np.array([np.ones(len(x), np.bool_), *(each(x) for each in literals)])
        reached &= ~covered.holds(x)
        return np.stack([reached & (y < 0), reached & (y > 0)], axis=1).reshape(-1, len(x))

    return QueryBatch([one(each, b) for each in [None, *literals] for b in (1, -1)], together)


def _list_tau(d: int, epsilon: float) -> float:
    return epsilon / (2 * (d + 1))  # at most d rules and a default, each wrong on at most 2·tau


def _learn_decision_list(stat: StatOracle, epsilon: float) -> DecisionList:
    tau = _list_tau(stat.d, epsilon)
    rules: list[Rule] = []
    free = set(range(stat.d))
    while True:
        literals = [Literal(i, sign) for i in sorted(free) for sign in (True, False)]
        answers = ask(stat, _mistakes(rules, literals), tau).reshape(-1, 2)
        wrong, right = answers.min(axis=1), answers.max(axis=1)
        labels = np.where(answers[:, 0] <= answers[:, 1], 1, -1).tolist()
        if wrong[0] <= tau:
            return DecisionList(rules, default=labels[0])
        # The target's first rule that still applies makes no mistake, so some rule is safe.
        safe = [i for i in np.argsort(-right, kind="stable").tolist() if wrong[i] <= tau]
        if not safe:
            raise LearnerError(
                "No decision list fits these answers. Either the target is not a decision list, "
                "or some answer was not within its tolerance."
            )
        # A safe rule stays safe as others go before it, so a round may add many. To keep the list
        # short, it adds those that cover at least half as much as the best.
        for i in [i for i in safe if right[i] >= right[safe[0]] / 2]:
            literal = literals[i - 1]
            if literal.index in free:
                free.remove(literal.index)
                rules.append((literal, labels[i]))


def decision_list_learner() -> SQLearner:
    """Learns decision lists, with tau = epsilon / (2(d + 1)).

    Each round uses up at least one variable, so there are at most d + 1 rounds. With n variables
    left a round asks 4n + 2 queries, which makes at most 2(d + 1)² in all.
    """
    return SQLearner(
        _learn_decision_list,
        max_queries=lambda d, _: 2 * (d + 1) ** 2,
        min_tolerance=_list_tau,
        max_rounds=lambda d, _: d + 1,
    )
