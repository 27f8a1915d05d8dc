import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from sqkit import (
    Concept,
    ExampleOracle,
    LearnerError,
    LimitError,
    Query,
    SimulatedOracle,
    SQLearner,
)


def estimate_with_guess(
    examples: ExampleOracle, chi: Query, tau: float, delta: float, guess: float
) -> float:
    """An estimate of the clean value E[chi(x, c(x))], from a guess of the noise rate eta.

    With s = 1 - 2 eta and s' = 1 - 2 guess: whenever |s / s' - 1| <= tau / 2, it is within tau
    of the clean value with probability at least 1 - delta.
    """

    ### BEGIN SOLUTION
    def at(x, label):
        return np.asarray(chi(x, np.full(len(x), label)), dtype=float)

    def mean(fn, accuracy):  # Hoeffding, for a range of width 1 and half of delta
        return examples.draw(math.ceil(math.log(4 / delta) / (2 * accuracy**2))).mean(fn)

    s = 1 - 2 * guess
    # The part that ignores the label gets tau / 2, the other tau / 4, and the guess tau / 4.
    free = mean(lambda x, y: (at(x, 1) + at(x, -1)) / 2, tau / 2)
    shrunk = mean(lambda x, y: (at(x, 1) - at(x, -1)) / 2 * y, tau * s / 4)
    return free + shrunk / s
    ### END SOLUTION


def additive_grid(tau: float, eta_max: float) -> list[float]:
    """Guesses in [0, 1/2), such that every eta in [0, eta_max] is near one of them.

    Near means |eta - guess| <= tau * s0 / 4, where s0 = 1 - 2 eta_max.
    """
    ### BEGIN SOLUTION
    step = tau * (1 - 2 * eta_max) / 2  # a guess serves half a step on each side
    return [min(j * step, eta_max) for j in range(math.ceil(eta_max / step) + 1)]
    ### END SOLUTION


def noise_grid(tau: float, eta_max: float) -> list[float]:
    """Guesses in [0, 1/2), such that every eta in [0, eta_max] is close to one of them.

    Close means |s / s' - 1| <= tau / 2, where s = 1 - 2 eta and s' = 1 - 2 guess.
    """
    ### BEGIN SOLUTION
    ratio = (1 - tau / 2) / (1 + tau / 2)  # one guess takes over where the last one ends
    last = math.ceil(math.log(1 - 2 * eta_max) / math.log(ratio))
    return [min((1 - ratio**j) / 2, eta_max) for j in range(last + 1)]
    ### END SOLUTION


def true_error(disagreement: float, eta: float) -> float:
    """The error of a hypothesis that disagrees this often with labels flipped at rate eta.

    A result outside [0, 1] may be returned as it is, or clipped to [0, 1].
    """
    ### BEGIN SOLUTION
    return (disagreement - eta) / (1 - 2 * eta)
    ### END SOLUTION


def select_hypothesis(
    hypotheses: Sequence[Concept],
    examples: ExampleOracle,
    epsilon: float,
    delta: float,
    eta_max: float,
) -> Concept:
    """One of `hypotheses`, chosen from examples whose noise rate is at most eta_max.

    With probability at least 1 - delta, its error is at most the best one's plus epsilon.
    """
    ### BEGIN SOLUTION
    accuracy = epsilon * (1 - 2 * eta_max) / 2  # noise shrinks the gap, and two estimates share it
    sample = examples.draw(math.ceil(math.log(2 * len(hypotheses) / delta) / (2 * accuracy**2)))
    return min(hypotheses, key=lambda h: sample.mean(lambda x, y: h(x) != y))
    ### END SOLUTION


def rcn_from_sq_unknown_noise(
    learner: SQLearner, examples: ExampleOracle, epsilon: float, delta: float, eta_max: float
) -> Concept:
    """Learn with `learner` from examples whose noise rate is unknown, but at most eta_max.

    Against the clean concept, the result has error at most epsilon with probability at least
    1 - delta. Given an illegal answer, the learner may raise LearnerError, or never stop asking.
    """
    ### BEGIN SOLUTION
    # Half of epsilon and of delta go to the run with the good guess, and half to selection.
    queries = learner.max_queries(examples.d, epsilon / 2)
    hypotheses = []
    for guess in noise_grid(learner.min_tolerance(examples.d, epsilon / 2), eta_max):
        answer = partial(estimate_with_guess, examples, delta=delta / (2 * queries), guess=guess)
        stat = SimulatedOracle(examples.d, answer, max_queries=queries)
        try:
            hypotheses.append(learner(stat, epsilon / 2))
        except (LearnerError, LimitError):
            continue  # this guess was wrong
    return select_hypothesis(hypotheses, examples, epsilon / 2, delta / 2, eta_max)
    ### END SOLUTION
