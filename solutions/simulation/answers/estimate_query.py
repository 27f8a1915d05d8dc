import math

import numpy as np

from sqcourse.authoring import right, wrong


def hoeffding(tau, delta):
    return math.log(2 / delta) / (2 * tau**2)


@right
def numpy_throughout(examples, chi, tau, delta):
    """A whole float for the size, and a numpy scalar for the result."""
    sample = examples.draw(np.ceil(np.log(2 / delta) / tau**2))
    return np.average(chi(sample.points, sample.labels), weights=sample.counts)


@right
def row_by_row(examples, chi, tau, delta):
    """A Python loop over the stored rows."""
    sample, total = examples.draw(int(hoeffding(tau, delta)) + 1), 0
    for x, y, count in zip(sample.points, sample.labels, sample.counts, strict=True):
        total += float(chi(x[None], y[None])[0]) * int(count)
    return total / sample.size


@right
def median_of_means(examples, chi, tau, delta):
    """By Chebyshev each mean misses 1 time in 8, and by Hoeffding most of them do not."""
    groups = math.ceil(math.log(1 / delta) / (2 * (3 / 8) ** 2))
    return np.median([examples.draw(math.ceil(2 / tau**2)).mean(chi) for _ in range(groups)])


@right
def empirical_bernstein(examples, chi, tau, delta):
    """Doubles the sample until its variance allows a stop, or else Hoeffding does."""
    most = math.ceil(hoeffding(tau, delta / 2))
    log = math.log(8 * most.bit_length() / delta)
    n, total, squares, step = 0, 0.0, 0.0, 2
    while n < most:
        sample = examples.draw(min(step, most - n))
        total += sample.size * sample.mean(chi)
        squares += sample.size * sample.mean(lambda x, y: chi(x, y).astype(float) ** 2)
        n = step = n + sample.size
        variance = max(squares - total**2 / n, 0) / (n - 1)
        if math.sqrt(2 * variance * log / n) + 7 * log / (3 * (n - 1)) <= tau:
            break
    return total / n


@right
def in_ten_batches(examples, chi, tau, delta):
    """No one batch is large enough, but together they are."""
    size = math.ceil(hoeffding(tau, delta) / 10)
    return sum(examples.draw(size).mean(chi) for _ in range(10)) / 10


@right
def exactly_the_budget(examples, chi, tau, delta):
    """Draws all that it may."""
    return examples.draw(math.floor(64 * math.log(4 / delta) / tau**2)).mean(chi)


@right
def rounds_to_a_grid(examples, chi, tau, delta):
    """Spends half of tau on sampling, and the other half on rounding."""
    return round(examples.draw(math.ceil(hoeffding(tau / 2, delta))).mean(chi) / tau) * tau


@wrong(caught_by="draws_enough_for_delta", mistake="constant_too_small", misses="enough_examples")
def half_of_hoeffding(examples, chi, tau, delta):
    """Has 4 for the 2 in the exponent."""
    return examples.draw(math.ceil(math.log(2 / delta) / (4 * tau**2))).mean(chi)


@wrong(caught_by="draws_enough_for_delta", mistake="constant_too_small", misses="enough_examples")
def three_quarters_of_hoeffding(examples, chi, tau, delta):
    """Shaves the size, since the bound seemed loose in a few trials."""
    return examples.draw(math.ceil(0.75 * hoeffding(tau, delta))).mean(chi)


@wrong(caught_by="draws_enough_for_delta", mistake="constant_too_small", misses="enough_examples")
def common_logarithm(examples, chi, tau, delta):
    """Reads log as log10."""
    return examples.draw(math.ceil(math.log10(2 / delta) / (2 * tau**2))).mean(chi)


@wrong(caught_by="draws_enough_for_delta", mistake="too_few_for_tau", misses="enough_examples")
def tau_not_squared(examples, chi, tau, delta):
    """Grows like 1 / tau."""
    return examples.draw(math.ceil(math.log(2 / delta) / (2 * tau))).mean(chi)


@wrong(caught_by="draws_enough_for_delta", mistake="too_few_for_tau", misses="enough_examples")
def root_of_tau(examples, chi, tau, delta):
    """Grows like 1 / sqrt(tau), as on slide 13."""
    return examples.draw(math.ceil(math.log(1 / delta) / math.sqrt(tau))).mean(chi)


@wrong(caught_by="draws_enough_for_delta", mistake="too_few_for_tau", misses="enough_examples")
def a_million_examples(examples, chi, tau, delta):
    """One size for every call."""
    return examples.draw(10**6).mean(chi)


@wrong(caught_by="draws_enough_for_delta", mistake="too_few_for_delta", misses="enough_examples")
def no_delta(examples, chi, tau, delta):
    """Six standard deviations, whatever delta is."""
    return examples.draw(math.ceil(9 / tau**2)).mean(chi)


@wrong(caught_by="draws_enough_for_delta", mistake="too_few_for_delta", misses="enough_examples")
def root_of_the_logarithm(examples, chi, tau, delta):
    """Keeps the square root from the formula for the deviation."""
    return examples.draw(math.ceil(math.sqrt(math.log(2 / delta)) / tau**2)).mean(chi)


@wrong(caught_by="draws_enough_for_delta", mistake="sample_capped", edge=True)
def capped(examples, chi, tau, delta):
    """Fears for its running time."""
    return examples.draw(min(math.ceil(hoeffding(tau, delta)), 10**7)).mean(chi)


@wrong(caught_by="draws_enough_for_delta", mistake="constant_too_small", misses="enough_examples")
def stops_when_two_means_agree(examples, chi, tau, delta):
    """Takes agreement between two small samples for accuracy."""
    size = math.ceil(hoeffding(tau, delta) / 8)
    while True:
        first, second = (examples.draw(size).mean(chi) for _ in range(2))
        if abs(first - second) < tau:
            return (first + second) / 2


@wrong(caught_by="estimates_within_tau", mistake="ignores_counts", misses="average")
def ignores_counts(examples, chi, tau, delta):
    """Averages the stored rows."""
    sample = examples.draw(math.ceil(hoeffding(tau, delta)))
    return float(np.mean(chi(sample.points, sample.labels)))


@wrong(caught_by="draws_enough_for_delta", mistake="sample_too_large", edge=True)
def lists_the_rows(examples, chi, tau, delta):
    """Right until the sample is too large to list."""
    x, y = examples.draw(math.ceil(8 * hoeffding(tau, delta))).rows()
    return float(np.mean(chi(x, y)))


@wrong(caught_by="estimate_within_budget", mistake="too_fast_in_delta", edge=True)
def chebyshev(examples, chi, tau, delta):
    """Accurate, but grows like 1 / delta."""
    return examples.draw(math.ceil(1 / (4 * delta * tau**2))).mean(chi)


@wrong(caught_by="estimate_within_budget", mistake="constant_too_large", edge=True)
def a_hundred_to_be_safe(examples, chi, tau, delta):
    """Accurate, but over budget."""
    return examples.draw(math.ceil(100 * math.log(2 / delta) / tau**2)).mean(chi)


@wrong(caught_by="estimate_within_budget", mistake="too_fast_in_d", edge=True)
def union_over_the_domain(examples, chi, tau, delta):
    """Shares delta among all the points, and then multiplies by d as well."""
    size = examples.d * hoeffding(tau, delta / 2**examples.d)
    return examples.draw(math.ceil(size)).mean(chi)


@wrong(caught_by="estimates_within_tau", mistake="draws_nothing", misses="average")
def always_a_half(examples, chi, tau, delta):
    """Right for a fair coin, and within any budget."""
    return 0.5


@wrong(caught_by="estimates_within_tau", mistake="bad_argument", misses="average")
def size_not_rounded(examples, chi, tau, delta):
    """Asks for a fraction of an example."""
    return examples.draw(hoeffding(tau, delta)).mean(chi)


@wrong(caught_by="draws_enough_for_delta", mistake="just_too_few", edge=True)
def one_sided(examples, chi, tau, delta):
    """Bounds only one tail. At tau = 0.4999 and delta = 0.447, it misses a coin half the time."""
    return examples.draw(math.ceil(math.log(1 / delta) / (2 * tau**2))).mean(chi)


@wrong(caught_by="draws_enough_for_delta", mistake="just_too_few", edge=True)
def rounds_down(examples, chi, tau, delta):
    """Truncates Hoeffding's size, which leaves two examples where three are needed."""
    return examples.draw(int(hoeffding(tau, delta))).mean(chi)


@wrong(caught_by="draws_enough_for_delta", mistake="trusts_a_small_sample", edge=True)
def stops_when_unanimous(examples, chi, tau, delta):
    """Takes a query for a constant if 3,000 examples agree."""
    glimpse = examples.draw(min(3000, math.ceil(hoeffding(tau, delta)))).mean(chi)
    return (
        glimpse if glimpse in (0, 1) else examples.draw(math.ceil(hoeffding(tau, delta))).mean(chi)
    )


@wrong(caught_by="draws_enough_for_delta", mistake="rounds_results", edge=True)
def four_places(examples, chi, tau, delta):
    """Rounding takes a twentieth of the smallest tolerance."""
    return round(examples.draw(math.ceil(math.log(2 / delta) / (2 * tau**2))).mean(chi), 4)


@wrong(caught_by="draws_enough_for_delta", mistake="short_draw_counts_in_full", edge=True)
def mean_of_uneven_pieces(examples, chi, tau, delta):
    """Draws a million at a time, and gives the short last piece a full share."""
    m = math.ceil(math.log(2 / delta) / (2 * tau**2))
    return np.mean([examples.draw(min(m - n, 10**6)).mean(chi) for n in range(0, m, 10**6)])


@wrong(caught_by="estimates_within_tau", mistake="loses_equal_rows", edge=True)
def one_count_for_each_row(examples, chi, tau, delta):
    """Files the counts by row, so that a later copy of a row replaces an earlier one."""
    sample = examples.draw(math.ceil(math.log(2 / delta) / (2 * tau**2)))
    rows = np.column_stack([sample.points, sample.labels > 0])
    kept = list({row.tobytes(): i for i, row in enumerate(rows)}.values())
    return np.average(chi(sample.points[kept], sample.labels[kept]), weights=sample.counts[kept])
