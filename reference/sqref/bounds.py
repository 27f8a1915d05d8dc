"""How many examples each theorem needs. Sizes are rounded up, and logarithms are natural.

Throughout, s = 1 - 2·eta. `queries` is how many answers must all be right with chance 1 - delta.
"""

import math

from sqkit import SampleTooLarge, validate


def signal(eta: float, name: str = "eta") -> float:
    """s = 1 - 2·eta, the factor by which noise shrinks every correlation with the label."""
    return 1 - 2 * validate.noise_rate(eta, name)


def union_log(events: int, delta: float, name: str, sides: int = 1) -> float:
    """ln(sides·events/delta), the price of a union bound. The quotient itself may overflow."""
    count = sides * validate.whole(events, name, least=1)
    return math.log(count) - math.log(validate.fraction(delta, "delta"))


def rounded_size(numerator: float, *divisors: float) -> int:
    """The quotient as a sample size: rounded up, and at least 1."""
    for divisor in divisors:
        numerator = numerator / divisor if divisor else math.inf
    if math.isinf(numerator):
        raise SampleTooLarge("The sample size overflows a float. Use a larger tau or epsilon.")
    return max(1, math.ceil(numerator))


def clean_size(tau: float, delta: float, queries: int = 1) -> int:
    """ln(2M/delta) / (2·tau²): Hoeffding's bound for values in [0, 1]."""
    return noisy_size(tau, delta, 0.0, queries)


def noisy_size(tau: float, delta: float, eta: float, queries: int = 1) -> int:
    """ln(2M/delta) / (2·tau²·s²): the unbiased f + g·y/s has a range of width 1/s."""
    margin = validate.tolerance(tau) * signal(eta)
    return rounded_size(union_log(queries, delta, "queries", sides=2) / 2, margin, margin)


def guess_size(tau: float, delta: float, guess: float, queries: int = 1) -> int:
    """2·ln(2M/delta) / (tau·s′)², if |s/s′ - 1| ≤ tau: the guess may use up half of tau."""
    guess = validate.noise_rate(guess, "guess")
    return noisy_size(validate.tolerance(tau) / 2, delta, guess, queries)


def lecture_size(tau: float, delta: float, eta: float, queries: int = 1) -> int:
    """2·ln(4M/delta)/tau² + 2·ln(4M/delta)/(tau·s)²: f and g·y apart, each within tau/2."""
    half, parts = validate.tolerance(tau) / 2, 2 * validate.whole(queries, "queries", least=1)
    return clean_size(half, delta, parts) + noisy_size(half, delta, eta, parts)


def correlation_size(tau: float, delta: float, eta_max: float) -> int:
    """8·ln(2/delta) / (tau·s₀)²: a ±1 correlation, whose range is 2, within tau/2."""
    return noisy_size(validate.tolerance(tau) / 4, delta, validate.noise_rate(eta_max, "eta_max"))


def selection_size(epsilon: float, delta: float, eta_max: float, hypotheses: int) -> int:
    """2·ln(K/delta) / (epsilon·s₀)²: the fewest disagreements are within epsilon of the best.

    It is one-sided Hoeffding on each rival's difference from the best, which lies in [-1, 1].
    """
    margin = validate.fraction(epsilon, "epsilon") * signal(eta_max, "eta_max")
    return rounded_size(2 * union_log(hypotheses, delta, "hypotheses"), margin, margin)


def promised_selection_size(epsilon: float, delta: float, eta_max: float, hypotheses: int) -> int:
    """12·ln(K/delta) / (epsilon·s₀²): error ≤ epsilon, given one with error ≤ epsilon/2.

    A rival differs from the good one on at most 3 times their gap, so the variance is small.
    For epsilon above 2/3, `selection_size` at epsilon/2 is smaller, and is returned.
    """
    epsilon, s = validate.fraction(epsilon, "epsilon"), signal(eta_max, "eta_max")
    by_variance = rounded_size(12 * union_log(hypotheses, delta, "hypotheses"), epsilon, s, s)
    return min(by_variance, selection_size(epsilon / 2, delta, eta_max, hypotheses))


def disagreement_size(epsilon: float, delta: float, eta: float, class_size: int) -> int:
    """ln(|H|/delta) / (epsilon·(1 - 2√(eta(1 - eta)))): fewest disagreements over a whole class."""
    s = signal(eta)
    rate = s * s / (1 + math.sqrt(1 - s * s))  # 1 - 2√(eta(1 - eta)), with no cancellation
    return rounded_size(
        union_log(class_size, delta, "class_size"), validate.fraction(epsilon, "epsilon"), rate
    )
