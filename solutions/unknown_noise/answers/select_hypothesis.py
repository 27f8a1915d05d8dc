import math

import numpy as np

from sqcourse.authoring import right, wrong


def size(count, epsilon, delta, eta_max):
    return math.ceil(2 * math.log(2 * count / delta) / (epsilon * (1 - 2 * eta_max)) ** 2)


def rates(hypotheses, examples, m):
    sample = examples.draw(np.ceil(m))
    return np.array([sample.mean(lambda x, y, h=h: h(x) != y) for h in hypotheses])


@right
def fresh_sample_each(hypotheses, examples, epsilon, delta, eta_max):
    """Draws all that it may, in one sample for each hypothesis."""
    m = int(64 * math.log(4 * len(hypotheses) / delta) / (epsilon * (1 - 2 * eta_max)) ** 2)
    return min(hypotheses, key=lambda h: rates([h], examples, m)[0])


@right
def best_correlation(hypotheses, examples, epsilon, delta, eta_max):
    """The one-sided bound on each rival's difference from the best, with no example to spare."""
    if len(hypotheses) == 1:
        return hypotheses[0]
    m = 2 * np.log((len(hypotheses) - 1) / delta) / (epsilon * (1 - 2 * eta_max)) ** 2
    sample = examples.draw(np.ceil(m))
    scores = [h(sample.points) @ (sample.labels * sample.counts) for h in hypotheses]
    return hypotheses[np.argmax(scores)]


@right
def drops_the_beaten(hypotheses, examples, epsilon, delta, eta_max):
    """Halves its margin round by round, and stops once one hypothesis is left."""
    left, margin, goal = list(hypotheses), 0.5, epsilon * (1 - 2 * eta_max) / 2
    while len(left) > 1 and margin > goal:
        margin, delta = max(margin / 2, goal), delta / 2
        seen = rates(left, examples, math.log(2 * len(hypotheses) / delta) / (2 * margin**2))
        left = [left[i] for i in np.argsort(seen) if seen[i] <= seen.min() + 2 * margin]
    return left[0]


@right
def unclipped_errors(hypotheses, examples, epsilon, delta, eta_max):
    """Corrects with eta_max, which keeps the order, and wraps the winner."""
    seen = rates(hypotheses, examples, size(len(hypotheses), epsilon, delta, eta_max))
    best = hypotheses[int(np.argmin((seen - eta_max) / (1 - 2 * eta_max)))]
    return lambda x: best(x)


@wrong(caught_by="chooses_near_the_best", mistake="takes_eta_max_for_eta", edge=True)
def clipped_errors(hypotheses, examples, epsilon, delta, eta_max):
    """Corrects with eta_max and clips, so several hypotheses tie at 0."""
    seen = rates(hypotheses, examples, size(len(hypotheses), epsilon, delta, eta_max))
    return hypotheses[np.argmin(np.clip((seen - eta_max) / (1 - 2 * eta_max), 0, 1))]


@wrong(
    caught_by="chooses_near_the_best",
    mistake="takes_eta_max_for_eta",
    misses="fewest_disagreements",
)
def closest_to_the_bound(hypotheses, examples, epsilon, delta, eta_max):
    """Expects a good hypothesis to disagree at the rate eta_max."""
    seen = rates(hypotheses, examples, size(len(hypotheses), epsilon, delta, eta_max))
    return hypotheses[np.argmin(abs(seen - eta_max))]


@wrong(
    caught_by="chooses_near_the_best",
    mistake="assumes_a_good_hypothesis",
    misses="fewest_disagreements",
)
def first_good_enough(hypotheses, examples, epsilon, delta, eta_max):
    """Takes the first whose error looks small, or else the first of all."""
    seen = rates(hypotheses, examples, size(len(hypotheses), epsilon, delta, eta_max))
    return hypotheses[np.argmax(seen <= eta_max + epsilon * (1 - 2 * eta_max))]


@wrong(caught_by="chooses_near_the_best", mistake="picks_the_worst", misses="fewest_disagreements")
def most_disagreements(hypotheses, examples, epsilon, delta, eta_max):
    """Has max for min."""
    seen = rates(hypotheses, examples, size(len(hypotheses), epsilon, delta, eta_max))
    return hypotheses[np.argmax(seen)]


@wrong(caught_by="chooses_near_the_best", mistake="ignores_counts", misses="fewest_disagreements")
def distinct_rows(hypotheses, examples, epsilon, delta, eta_max):
    """Counts each stored row once."""
    sample = examples.draw(size(len(hypotheses), epsilon, delta, eta_max))
    return min(hypotheses, key=lambda h: np.mean(h(sample.points) != sample.labels))


@wrong(caught_by="chooses_near_the_best", mistake="wrong_type", misses="fewest_disagreements")
def returns_the_index(hypotheses, examples, epsilon, delta, eta_max):
    """Returns where the best one is."""
    return np.argmin(rates(hypotheses, examples, size(len(hypotheses), epsilon, delta, eta_max)))


@wrong(caught_by="chooses_near_the_best", mistake="draws_nothing", misses="fewest_disagreements")
def always_the_last(hypotheses, examples, epsilon, delta, eta_max):
    """Hopes that later hypotheses are better."""
    return hypotheses[-1]


@wrong(caught_by="draws_enough_to_choose", mistake="too_few_for_eta_max", misses="enough_to_choose")
def size_ignores_noise(hypotheses, examples, epsilon, delta, eta_max):
    """Uses the size for clean examples."""
    seen = rates(hypotheses, examples, size(len(hypotheses), epsilon, delta, 0))
    return hypotheses[np.argmin(seen)]


@wrong(caught_by="draws_enough_to_choose", mistake="too_few_for_epsilon", misses="enough_to_choose")
def occam_size(hypotheses, examples, epsilon, delta, eta_max):
    """Uses 1/epsilon, which needs a promise that some hypothesis is good."""
    m = 12 * math.log(len(hypotheses) / delta) / (epsilon * (1 - 2 * eta_max) ** 2)
    return hypotheses[np.argmin(rates(hypotheses, examples, m))]


@wrong(caught_by="draws_enough_to_choose", mistake="constant_too_small", misses="enough_to_choose")
def whole_gap_for_each(hypotheses, examples, epsilon, delta, eta_max):
    """Estimates each disagreement within epsilon·s0, though two errors add."""
    seen = rates(hypotheses, examples, size(len(hypotheses), 2 * epsilon, delta, eta_max))
    return hypotheses[np.argmin(seen)]


@wrong(caught_by="draws_enough_to_choose", mistake="too_few_for_delta", misses="enough_to_choose")
def fixed_confidence(hypotheses, examples, epsilon, delta, eta_max):
    """Always aims for 99%."""
    seen = rates(hypotheses, examples, size(len(hypotheses), epsilon, 0.01, eta_max))
    return hypotheses[np.argmin(seen)]


@wrong(caught_by="selection_within_budget", mistake="too_fast_in_hypotheses", edge=True)
def splits_epsilon(hypotheses, examples, epsilon, delta, eta_max):
    """Divides epsilon among the hypotheses, and draws afresh for each."""
    m = size(len(hypotheses), epsilon / len(hypotheses), delta, eta_max)
    return min(hypotheses, key=lambda h: rates([h], examples, m)[0])


@wrong(caught_by="selection_within_budget", mistake="too_fast_in_delta", edge=True)
def chebyshev(hypotheses, examples, epsilon, delta, eta_max):
    """Pays 1/delta in place of its logarithm."""
    m = len(hypotheses) / (delta * (epsilon * (1 - 2 * eta_max)) ** 2)
    return hypotheses[np.argmin(rates(hypotheses, examples, m))]


@wrong(caught_by="draws_enough_to_choose", mistake="no_union_bound", misses="enough_to_choose")
def as_for_two(hypotheses, examples, epsilon, delta, eta_max):
    """Is sure enough of any one pair, with a size that has no K in it."""
    size = 2 * math.log(0.7 / delta) / (epsilon * (1 - 2 * eta_max)) ** 2
    sample = examples.draw(math.ceil(size))
    return min(hypotheses, key=lambda h: sample.mean(lambda x, y: h(x) != y))


@wrong(caught_by="draws_enough_to_choose", mistake="trusts_a_small_sample", edge=True)
def drops_apparent_twins(hypotheses, examples, epsilon, delta, eta_max):
    """Keeps the first of any hypotheses that agree on a few hundred examples."""
    x, distinct = examples.draw(min(1000, math.ceil(10 / epsilon**2))).points, {}
    for h in hypotheses:
        distinct.setdefault(tuple(h(x)), h)
    left = list(distinct.values())
    return left[np.argmin(rates(left, examples, size(len(left), epsilon, delta, eta_max)))]


@wrong(caught_by="chooses_near_the_best", mistake="takes_near_for_equal", edge=True)
def near_ties_drift(hypotheses, examples, epsilon, delta, eta_max):
    """Lets a later hypothesis win a near tie, and become the standard for the next."""
    seen = rates(hypotheses, examples, 4 * size(len(hypotheses), epsilon, delta, eta_max))
    best = 0
    for i, rate in enumerate(seen):
        if rate <= seen[best] + epsilon * (1 - 2 * eta_max) / 4:
            best = i
    return hypotheses[best]


@wrong(caught_by="chooses_near_the_best", edge=True)
def counts_in_32_bits(hypotheses, examples, epsilon, delta, eta_max):
    """Keeps the numbers of disagreements in a type that wraps on the largest samples."""
    m = size(len(hypotheses), epsilon, delta, eta_max)
    counts = np.rint(rates(hypotheses, examples, m) * m).astype(np.int64)
    return hypotheses[np.argmin(counts.astype(np.int32))]
