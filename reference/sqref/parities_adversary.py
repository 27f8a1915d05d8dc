"""Why statistical queries cannot learn parities on the uniform distribution."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from sqkit import Concept, LimitError, Parity, Points, Query, all_points, validate
from sqkit.fourier import most_ruled_out, nth_parity, walsh_hadamard
from sqkit.queries import both_labels, evaluate, labels_of


def _blind_answer(chi: Query, cube: Points, tau: float) -> tuple[float, NDArray[np.bool_]]:
    """The query's mean under a fair-coin label, and the parities for which that is illegal."""
    tau = validate.tolerance(tau)
    values = evaluate(chi, *both_labels(cube)).astype(np.float64).reshape(2, -1)
    gaps = walsh_hadamard(values[0] - values[1]) / values.size
    return float(values.mean()), abs(gaps) > tau


def count_ruled_out(chi: Query, d: int, tau: float) -> int:
    """How many parities give chi a value more than tau from its mean under a fair-coin label."""
    return int(_blind_answer(chi, all_points(d), tau)[1].sum())


def parity_adversary(d: int) -> tuple[Callable[[Query, float], float], Callable[[Concept], Parity]]:
    """`(answer, name_target)`, for one run of a learner on `SimulatedOracle(d, answer)`.

    `name_target(hypothesis)` is the parity farthest from the hypothesis, among those for which
    every answer was legal. The error is at least 1/4 if the queries' `most_ruled_out(tau)` add up
    to at most 2^d - 2. `answer` refuses a query that would rule out every parity left.
    """
    cube = all_points(d)
    survives = np.ones(len(cube), dtype=np.bool_)

    def answer(chi: Query, tau: float) -> float:
        blind, ruled_out = _blind_answer(chi, cube, tau)
        if ruled_out[survives].all():
            raise LimitError(
                "The learner has asked too much for this adversary: its answer would rule out "
                "every parity left. Use a larger d, or see queries_forced(d, tau)."
            )
        survives[ruled_out] = False
        return blind

    def name_target(hypothesis: Concept) -> Parity:
        # Entry s is the number of points on which parity s disagrees, less those where it agrees.
        distance = walsh_hadamard(labels_of(hypothesis, cube))
        return nth_parity(int(np.where(survives, distance, -np.inf).argmax()), d)

    return answer, name_target


def queries_forced(d: int, tau: float) -> float:
    """⌈(2^d - 1)/B⌉: with fewer queries of tolerance tau, no learner always has error below 1/4.

    It is an int, except from tau = 1/2 on, where no number of queries is enough.
    """
    rivals, most = (1 << validate.whole(d, "d", least=1)) - 1, most_ruled_out(tau)
    return -(-rivals // most) if most else math.inf


def success_bound(d: int, tau: float, queries: int) -> float:
    """(q·B + 1)/2^d: the most chance of error below 1/4, on a random parity with blind answers."""
    parities = 1 << validate.whole(d, "d", least=1)
    return min(validate.whole(queries, "queries") * most_ruled_out(tau) + 1, parities) / parities
