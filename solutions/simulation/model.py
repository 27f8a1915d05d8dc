import math

import numpy as np

from sqkit import Concept, ExampleOracle, PointFunction, Query, SimulatedOracle, SQLearner


def estimate_query(examples: ExampleOracle, chi: Query, tau: float, delta: float) -> float:
    """An estimate of E[chi(x, c(x))] from examples whose labels are all correct.

    It is within tau of the true value with probability at least 1 - delta.
    """
    ### BEGIN SOLUTION
    m = math.ceil(math.log(2 / delta) / (2 * tau**2))  # Hoeffding, for values in [0, 1]
    return examples.draw(m).mean(chi)
    ### END SOLUTION


def pac_from_sq(
    learner: SQLearner, examples: ExampleOracle, epsilon: float, delta: float
) -> Concept:
    """Run `learner`, answering its queries from clean examples, and return its hypothesis.

    The hypothesis has error at most epsilon with probability at least 1 - delta.
    """
    ### BEGIN SOLUTION
    each = delta / learner.max_queries(examples.d, epsilon)  # a union bound over the queries
    stat = SimulatedOracle(examples.d, lambda chi, tau: estimate_query(examples, chi, tau, each))
    return learner(stat, epsilon)
    ### END SOLUTION


def decompose(chi: Query) -> tuple[PointFunction, PointFunction]:
    """Functions (f, g) of x alone, with chi(x, y) = f(x) + g(x) * y for both labels y.

    Each takes x of shape (n, d), and returns n numbers.
    """

    ### BEGIN SOLUTION
    def at(x, label):
        return np.asarray(chi(x, np.full(len(x), label)), dtype=float)

    return (lambda x: (at(x, 1) + at(x, -1)) / 2, lambda x: (at(x, 1) - at(x, -1)) / 2)
    ### END SOLUTION


def estimate_noisy_query(
    examples: ExampleOracle, chi: Query, tau: float, delta: float, eta: float
) -> float:
    """An estimate of the clean value E[chi(x, c(x))], from labels flipped at rate eta.

    It is within tau of the clean value with probability at least 1 - delta.
    """
    ### BEGIN SOLUTION
    f, g = decompose(chi)
    s = 1 - 2 * eta
    # Each part gets half of tau and half of delta. Dividing by s magnifies the second one's error.
    free = estimate_query(examples, lambda x, y: f(x), tau / 2, delta / 2)
    shifted = estimate_query(examples, lambda x, y: g(x) * y + 0.5, tau * s / 2, delta / 2)
    return free + (shifted - 0.5) / s
    ### END SOLUTION


def rcn_from_sq(
    learner: SQLearner, examples: ExampleOracle, epsilon: float, delta: float, eta: float
) -> Concept:
    """Run `learner` on examples whose labels are flipped at rate eta; return its hypothesis.

    Against the clean concept, it has error at most epsilon with probability at least 1 - delta.
    """
    ### BEGIN SOLUTION
    each = delta / learner.max_queries(examples.d, epsilon)
    stat = SimulatedOracle(
        examples.d, lambda chi, tau: estimate_noisy_query(examples, chi, tau, each, eta)
    )
    return learner(stat, epsilon)
    ### END SOLUTION
