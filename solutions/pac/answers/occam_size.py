import math

import numpy as np

from sqcourse.authoring import right, wrong


@right
def exactly_the_least(class_size, epsilon, delta):
    """Solves the inequality with no estimate."""
    return math.ceil((math.log(delta) - math.log(class_size)) / math.log(1 - epsilon))


@right
def exactly_at_the_limit(class_size, epsilon, delta):
    """Twice the least, as a numpy float."""
    return 2 * np.ceil((math.log(delta) - math.log(class_size)) / math.log1p(-epsilon))


@right
def by_bisection(class_size, epsilon, delta):
    """Searches for m."""
    low, high = 0, 10**13
    while high - low > 1:
        m = (low + high) // 2
        enough = math.log2(class_size) + m * math.log2(1 - epsilon) <= math.log2(delta)
        low, high = (low, m) if enough else (m, high)
    return high


@wrong(caught_by="occam_for_ordinary_values", mistake="no_logarithm", misses="occams_bound")
def as_on_the_slide(class_size, epsilon, delta):
    """Grows with the class's size, not its logarithm."""
    return math.ceil((class_size + math.log(1 / delta)) / epsilon)


@wrong(caught_by="occam_for_ordinary_values", mistake="too_slow_in_class", misses="occams_bound")
def no_union_bound(class_size, epsilon, delta):
    """Rules out one bad hypothesis."""
    return math.ceil(math.log(1 / delta) / epsilon)


@wrong(caught_by="occam_for_ordinary_values", mistake="too_slow_in_delta", misses="occams_bound")
def no_delta(class_size, epsilon, delta):
    """Drops the confidence."""
    return math.ceil(math.log(class_size) / epsilon)


@wrong(caught_by="occam_for_ordinary_values", mistake="too_slow_in_delta", misses="occams_bound")
def sign_of_log_delta(class_size, epsilon, delta):
    """Adds ln(delta) for ln(1/delta)."""
    return math.ceil((math.log(class_size) + math.log(delta)) / epsilon)


@wrong(caught_by="occam_for_ordinary_values", mistake="too_fast_in_delta", misses="occams_bound")
def delta_outside_the_log(class_size, epsilon, delta):
    """Adds 1/delta."""
    return math.ceil((math.log(class_size) + 1 / delta) / epsilon)


@wrong(caught_by="occam_for_ordinary_values", mistake="too_fast_in_epsilon", misses="occams_bound")
def hoeffding(class_size, epsilon, delta):
    """Uses the bound for estimating every error."""
    return math.ceil((math.log(2 * class_size) - math.log(delta)) / (2 * epsilon**2))


@wrong(caught_by="occam_for_ordinary_values", mistake="too_slow_in_epsilon", misses="occams_bound")
def epsilon_inside_the_log(class_size, epsilon, delta):
    """Misplaces a bracket."""
    return math.ceil(math.log(class_size) + math.log(1 / delta / epsilon))


@wrong(
    caught_by="occam_for_ordinary_values", mistake="multiplies_logarithms", misses="occams_bound"
)
def product_of_logs(class_size, epsilon, delta):
    """Takes the log of a product for the product of the logs."""
    return math.ceil(math.log(class_size) * math.log(1 / delta) / epsilon)


@wrong(caught_by="occam_for_ordinary_values", mistake="constant_too_small", misses="occams_bound")
def base_ten(class_size, epsilon, delta):
    """Reads 'log' as base 10."""
    return math.ceil((math.log10(class_size) - math.log10(delta)) / epsilon)


@wrong(caught_by="occam_for_ordinary_values", mistake="constant_too_large", misses="occams_bound")
def plays_safe(class_size, epsilon, delta):
    """Keeps the 4 from the rectangle's bound."""
    return math.ceil(4 * (math.log(class_size) - math.log(delta)) / epsilon)


@wrong(caught_by="occam_for_ordinary_values", mistake="not_whole", misses="occams_bound")
def not_rounded(class_size, epsilon, delta):
    """Returns the real number."""
    return (math.log(class_size) - math.log(delta)) / epsilon


@wrong(caught_by="occam_at_the_extremes", mistake="rounds_down", edge=True)
def truncates(class_size, epsilon, delta):
    """Uses int for ceil."""
    return int((math.log(class_size) - math.log(delta)) / epsilon)


@wrong(caught_by="occam_at_the_extremes", mistake="overflows", edge=True)
def divides_first(class_size, epsilon, delta):
    """The quotient is infinite for a large class."""
    return math.ceil(math.log(class_size / delta) / epsilon)


@wrong(caught_by="occam_at_the_extremes", mistake="overflows", edge=True)
def numpy_log(class_size, epsilon, delta):
    """np.log cannot take an int beyond 64 bits."""
    return np.ceil((np.log(class_size) - np.log(delta)) / epsilon)


@wrong(caught_by="occam_at_the_extremes", mistake="constant_too_large", edge=True)
def whole_logarithms(class_size, epsilon, delta):
    """Rounds three times, which is too much where few examples are enough."""
    nats = sum(math.ceil(math.log(each)) for each in (class_size, 1 / delta))
    return math.ceil(nats / epsilon)


@wrong(caught_by="occam_at_the_extremes", mistake="fails_at_an_extreme", edge=True)
def guards_its_logarithm(class_size, epsilon, delta):
    """Adds 10^-16 to delta, in case it is 0."""
    return math.ceil((math.log(class_size) - math.log(delta + 1e-16)) / epsilon)
