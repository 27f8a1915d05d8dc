import math

import numpy as np

from sqcourse.authoring import right, wrong

from ..model import decompose


def size(tau, delta):
    return math.ceil(math.log(2 / delta) / (2 * tau**2))


def corrected(sample, chi, s):
    f, g = decompose(chi)
    return sample.mean(lambda x, y: f(x) + g(x) * y / s)


@right
def one_sample(examples, chi, tau, delta, eta):
    """f + g·y/s has a range of width 1/s, which gives the smallest Hoeffding size."""
    s = 1 - 2 * eta
    return corrected(examples.draw(size(tau * s, delta)), chi, s)


@right
def unbiased_loss(examples, chi, tau, delta, eta):
    """Never decomposes: weighs chi at the given label against chi at the other. Clips the mean."""
    sample = examples.draw(size(tau * (1 - 2 * eta), delta))
    given, other = sample.mean(chi), sample.mean(lambda x, y: chi(x, -y))
    return np.clip(((1 - eta) * given - eta * other) / (1 - 2 * eta), 0, 1)


@right
def four_terms(examples, chi, tau, delta, eta):
    """Slide 11 with its sign mended, and a sample for each term."""
    s, total = 1 - 2 * eta, 0.0
    for label in (1, -1):

        def at(x, y, label=label):
            return chi(x, np.full(len(x), label))

        total += examples.draw(size(tau / 2, delta / 4)).mean(at) / 2
        sample = examples.draw(size(tau * s / 4, delta / 4))
        total += label * sample.mean(lambda x, y: at(x, y) * y) / (2 * s)
    return total


@right
def median_of_means(examples, chi, tau, delta, eta):
    """By Chebyshev each mean misses 1 time in 8, and by Hoeffding most of them do not."""
    s, groups = 1 - 2 * eta, math.ceil(math.log(1 / delta) / (2 * (3 / 8) ** 2))
    each = math.ceil(2 / (tau * s) ** 2)
    return np.median([corrected(examples.draw(each), chi, s) for _ in range(groups)])


@right
def sequential(examples, chi, tau, delta, eta):
    """Draws ever larger samples, until an interval cut down to [0, 1] is narrow enough."""
    s = 1 - 2 * eta
    for radius in (8 * tau, 4 * tau, 2 * tau, tau):
        estimate = corrected(examples.draw(size(radius * s, delta / 4)), chi, s)
        low, high = max(estimate - radius, 0), min(estimate + radius, 1)
        if high - low <= 2 * tau:
            break
    return (low + high) / 2


@right
def exactly_the_budget(examples, chi, tau, delta, eta):
    """Draws all that it may."""
    s = 1 - 2 * eta
    return corrected(examples.draw(int(64 * math.log(4 / delta) / (tau * s) ** 2)), chi, s)


@wrong(caught_by="recovers_the_clean_value", mistake="tracks_noisy_mean", misses="noise_correction")
def noisy_mean(examples, chi, tau, delta, eta):
    """Hopes that a larger sample will average the noise away."""
    return examples.draw(size(tau * (1 - 2 * eta), delta)).mean(chi)


@wrong(
    caught_by="recovers_the_clean_value", mistake="corrects_whole_mean", misses="noise_correction"
)
def divides_everything(examples, chi, tau, delta, eta):
    """Treats every query as a correlation."""
    s = 1 - 2 * eta
    return examples.draw(size(tau * s, delta)).mean(chi) / s


@wrong(
    caught_by="recovers_the_clean_value", mistake="corrects_whole_mean", misses="noise_correction"
)
def as_if_chi_were_flipped(examples, chi, tau, delta, eta):
    """Right for a disagreement, and clipped so that it always looks like a probability."""
    s = 1 - 2 * eta
    return np.clip((examples.draw(size(tau * s, delta)).mean(chi) - eta) / s, 0, 1)


@wrong(
    caught_by="recovers_the_clean_value", mistake="multiplies_by_signal", misses="noise_correction"
)
def multiplies(examples, chi, tau, delta, eta):
    """Applies the noise again."""
    s = 1 - 2 * eta
    return corrected(examples.draw(size(tau * s, delta)), chi, 1 / s)


@wrong(
    caught_by="recovers_the_clean_value", mistake="wrong_noise_factor", misses="noise_correction"
)
def one_minus_eta(examples, chi, tau, delta, eta):
    """As if noise erased labels."""
    return corrected(examples.draw(size(tau * (1 - 2 * eta), delta)), chi, 1 - eta)


@wrong(
    caught_by="recovers_the_clean_value", mistake="wrong_noise_factor", misses="noise_correction"
)
def divides_by_the_square(examples, chi, tau, delta, eta):
    """Copies s² from the sample size."""
    s = 1 - 2 * eta
    return corrected(examples.draw(size(tau * s, delta)), chi, s**2)


@wrong(
    caught_by="recovers_the_clean_value", mistake="label_part_negated", misses="noise_correction"
)
def true_is_minus_one(examples, chi, tau, delta, eta):
    """Has 2·eta - 1 for the mean of the flip."""
    return corrected(examples.draw(size(tau * (1 - 2 * eta), delta)), chi, 2 * eta - 1)


@wrong(caught_by="recovers_the_clean_value", mistake="label_terms_added", misses="noise_correction")
def sign_of_slide_11(examples, chi, tau, delta, eta):
    """Adds the correlation of chi(x, -1), where it should subtract it."""
    s, (f, _) = 1 - 2 * eta, decompose(chi)
    return examples.draw(size(tau * s / 2, delta)).mean(lambda x, y: f(x) + f(x) * y / s)


@wrong(caught_by="recovers_the_clean_value", mistake="biased_estimate", misses="noise_correction")
def clips_each_example(examples, chi, tau, delta, eta):
    """Forces each corrected value into [0, 1], so that Hoeffding applies."""
    s, (f, g) = 1 - 2 * eta, decompose(chi)
    sample = examples.draw(size(tau * s, delta))
    return sample.mean(lambda x, y: np.clip(f(x) + g(x) * y / s, 0, 1))


@wrong(caught_by="recovers_the_clean_value", mistake="biased_estimate", edge=True)
def guards_the_division(examples, chi, tau, delta, eta):
    """Keeps s away from zero."""
    s = max(1 - 2 * eta, 0.05)
    return corrected(examples.draw(size(tau * s, delta)), chi, s)


@wrong(caught_by="recovers_the_clean_value", mistake="ignores_counts", misses="noise_correction")
def ignores_counts(examples, chi, tau, delta, eta):
    """Averages the stored rows."""
    s, (f, g) = 1 - 2 * eta, decompose(chi)
    sample = examples.draw(size(tau * s, delta))
    return np.mean(f(sample.points) + g(sample.points) * sample.labels / s)


@wrong(caught_by="recovers_the_clean_value", mistake="bool_arithmetic", edge=True)
def adds_bools(examples, chi, tau, delta, eta):
    """Splits the query in place, without converting its values."""
    s = 1 - 2 * eta

    def z(x, y):
        plus, minus = chi(x, abs(y)), chi(x, -abs(y))
        return (plus + minus) / 2 + (plus / 2 - minus / 2) * y / s

    return examples.draw(size(tau * s, delta)).mean(z)


@wrong(caught_by="recovers_the_clean_value", mistake="sample_too_large", edge=True)
def lists_the_rows(examples, chi, tau, delta, eta):
    """Right until the sample is too large to list."""
    s, (f, g) = 1 - 2 * eta, decompose(chi)
    x, y = examples.draw(size(tau * s, delta)).rows()
    return np.mean(f(x) + g(x) * y / s)


@wrong(
    caught_by="needs_no_repeated_points", mistake="needs_repeated_points", misses="noise_correction"
)
def majority_vote(examples, chi, tau, delta, eta):
    """Gives each point the label that it was seen with most often."""
    sample = examples.draw(4 * size(tau * (1 - 2 * eta), delta))
    points, which = np.unique(sample.points, axis=0, return_inverse=True)
    votes = np.bincount(which.ravel(), sample.labels * sample.counts)
    weights = np.bincount(which.ravel(), sample.counts)
    return np.average(chi(points, np.where(votes >= 0, 1, -1)), weights=weights)


@wrong(caught_by="draws_enough_under_noise", mistake="too_few_for_noise", misses="enough_examples")
def clean_size(examples, chi, tau, delta, eta):
    """Corrects the mean, but has no s in the size."""
    return corrected(examples.draw(size(tau / 2, delta / 2)), chi, 1 - 2 * eta)


@wrong(caught_by="draws_enough_under_noise", mistake="too_few_for_noise", misses="enough_examples")
def s_not_squared(examples, chi, tau, delta, eta):
    """Has one s in the size."""
    s = 1 - 2 * eta
    return corrected(examples.draw(math.ceil(2 * math.log(4 / delta) / (tau**2 * s))), chi, s)


@wrong(caught_by="draws_enough_under_noise", mistake="too_few_for_tau", misses="enough_examples")
def size_of_slide_13(examples, chi, tau, delta, eta):
    """Grows like 1 / sqrt(tau·s)."""
    s = 1 - 2 * eta
    return corrected(examples.draw(math.ceil(math.log(1 / delta) / math.sqrt(tau * s))), chi, s)


@wrong(caught_by="draws_enough_under_noise", mistake="constant_too_small", misses="enough_examples")
def half_the_width(examples, chi, tau, delta, eta):
    """Takes |g| <= 1/2 to mean that g·y has a range of width 1/2."""
    s = 1 - 2 * eta
    return corrected(examples.draw(size(2 * tau * s, delta)), chi, s)


@wrong(
    caught_by="draws_enough_under_noise", mistake="one_sample_too_small", misses="enough_examples"
)
def careless_with_f(examples, chi, tau, delta, eta):
    """Sizes the sample for g·y with care, and the one for f with no delta."""
    s, (f, g) = 1 - 2 * eta, decompose(chi)
    free = examples.draw(math.ceil(16 / tau**2)).mean(lambda x, y: f(x))
    return free + examples.draw(size(tau * s / 2, delta / 2)).mean(lambda x, y: g(x) * y) / s


@wrong(caught_by="noisy_estimate_within_budget", mistake="too_fast_in_noise", edge=True)
def s_to_the_fourth(examples, chi, tau, delta, eta):
    """Accurate, but pays for the noise twice."""
    s = 1 - 2 * eta
    return corrected(examples.draw(size(tau * s**2, delta)), chi, s)


@wrong(caught_by="noisy_estimate_within_budget", mistake="too_fast_in_delta", edge=True)
def chebyshev(examples, chi, tau, delta, eta):
    """Accurate, but grows like 1 / delta."""
    s = 1 - 2 * eta
    return corrected(examples.draw(math.ceil(1 / (4 * delta * (tau * s) ** 2))), chi, s)


@wrong(caught_by="recovers_the_clean_value", edge=True)
def neglects_faint_noise(examples, chi, tau, delta, eta):
    """Noise below tau uses up nearly all of the tolerance."""
    s = 1 - 2 * eta if eta >= tau else 1
    return corrected(examples.draw(size(tau * s, delta)), chi, s)


@wrong(caught_by="recovers_the_clean_value", mistake="judges_by_other_points", edge=True)
def tries_its_own_points(examples, chi, tau, delta, eta):
    """Skips the correction if the label matters at none of 200 uniform points."""
    x, y = np.random.default_rng(5).random((200, examples.d)) < 0.5, np.ones(200, dtype=int)
    s = 1 if (chi(x, y) == chi(x, -y)).all() else 1 - 2 * eta
    sample = examples.draw(math.ceil(math.log(2 / delta) / (2 * (tau * s) ** 2)))
    kept, flipped = sample.mean(chi), sample.mean(lambda x, y: chi(x, -y))
    return (kept + flipped) / 2 + (kept - flipped) / (2 * s)
