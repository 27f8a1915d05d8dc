import math

import numpy as np

from sqcourse.authoring import right, wrong


def parts(sample, chi):
    """The sample's means of the part that ignores the label, and of the part that does not."""
    kept, flipped = sample.mean(chi), sample.mean(lambda x, y: chi(x, -y))
    return (kept + flipped) / 2, (kept - flipped) / 2


def corrected(examples, chi, m, guess):
    free, shrunk = parts(examples.draw(np.ceil(m)), chi)
    return free + shrunk / (1 - 2 * guess)


def enough(tau, delta, guess):
    return math.ceil(2 * math.log(2 / delta) / (tau * (1 - 2 * guess)) ** 2)


@right
def unbiased_weights(examples, chi, tau, delta, guess):
    """One sample of the smallest size that Hoeffding allows, and a numpy scalar."""
    s = 1 - 2 * guess
    sample = examples.draw(np.ceil(np.log(2 / delta) / (2 * (0.75 * tau * s) ** 2)))
    values = ((1 - guess) * chi(sample.points, sample.labels)) - guess * chi(
        sample.points, -sample.labels
    )
    return np.clip(np.average(values, weights=sample.counts) / s, 0, 1)


@right
def median_of_means(examples, chi, tau, delta, guess):
    """Each batch misses with chance 1/16 by Chebyshev, and the median needs half of them to."""
    batches = 2 * math.ceil(math.log(1 / delta) / 1.45) + 1
    size = 4 / (0.75 * tau * (1 - 2 * guess)) ** 2
    return float(np.median([corrected(examples, chi, size, guess) for _ in range(batches)]))


@right
def whole_budget(examples, chi, tau, delta, guess):
    """Draws all that it may."""
    m = math.floor(128 * math.log(4 / delta) / (tau * (1 - 2 * guess)) ** 2)
    return corrected(examples, chi, m, guess)


@right
def halves_of_tau(examples, chi, tau, delta, guess):
    """Two independent errors of scale tau/2 add in squares, which leaves room for the guess."""
    m = 2 * math.log(4 / delta) / tau**2
    free = parts(examples.draw(math.ceil(m)), chi)[0]
    shrunk = parts(examples.draw(math.ceil(m / (1 - 2 * guess) ** 2)), chi)[1]
    return free + shrunk / (1 - 2 * guess)


@wrong(
    caught_by="estimates_from_a_close_guess", mistake="tracks_noisy_mean", misses="noise_correction"
)
def no_correction(examples, chi, tau, delta, guess):
    """Uses the guess for the sample size alone."""
    return examples.draw(enough(tau, delta, guess)).mean(chi)


@wrong(
    caught_by="estimates_from_a_close_guess",
    mistake="corrects_whole_mean",
    misses="noise_correction",
)
def corrects_like_an_error_rate(examples, chi, tau, delta, guess):
    """Treats every query as if it were a disagreement."""
    return (examples.draw(enough(tau, delta, guess)).mean(chi) - guess) / (1 - 2 * guess)


@wrong(
    caught_by="estimates_from_a_close_guess",
    mistake="wrong_noise_factor",
    misses="noise_correction",
)
def one_minus_guess(examples, chi, tau, delta, guess):
    """Divides by 1 - guess."""
    free, shrunk = parts(examples.draw(enough(tau, delta, guess)), chi)
    return free + shrunk / (1 - guess)


@wrong(
    caught_by="estimates_from_a_close_guess",
    mistake="multiplies_by_signal",
    misses="noise_correction",
)
def multiplies(examples, chi, tau, delta, guess):
    """Shrinks the label's part a second time."""
    free, shrunk = parts(examples.draw(enough(tau, delta, guess)), chi)
    return free + shrunk * (1 - 2 * guess)


@wrong(
    caught_by="estimates_from_a_close_guess",
    mistake="needs_repeated_points",
    misses="noise_correction",
)
def majority_vote(examples, chi, tau, delta, guess):
    """Relabels each point by its own votes."""
    sample = examples.draw(4 * enough(tau, delta, guess))
    keys = sample.points @ (1 << np.arange(examples.d))
    index = np.unique(keys, return_inverse=True)[1]
    votes = np.bincount(index, sample.labels * sample.counts)[index]
    return np.average(chi(sample.points, np.where(votes > 0, 1, -1)), weights=sample.counts)


@wrong(
    caught_by="draws_enough_for_the_guess",
    mistake="no_room_for_the_guess",
    misses="enough_examples",
)
def as_if_exact(examples, chi, tau, delta, guess):
    """Spends all of tau on sampling error."""
    return corrected(examples, chi, enough(tau, delta, guess) / 4, guess)


@wrong(
    caught_by="draws_enough_for_the_guess", mistake="too_few_for_noise", misses="enough_examples"
)
def signal_not_squared(examples, chi, tau, delta, guess):
    """Squares tau but not s'."""
    return corrected(examples, chi, enough(tau, delta, 0) / (1 - 2 * guess), guess)


@wrong(caught_by="draws_enough_for_the_guess", mistake="too_few_for_tau", misses="enough_examples")
def square_root(examples, chi, tau, delta, guess):
    """Takes the square root of tau·s', as some slides do, in place of its square."""
    m = 8 * math.log(2 / delta) / math.sqrt(tau * (1 - 2 * guess))
    return corrected(examples, chi, m, guess)


@wrong(
    caught_by="draws_enough_for_the_guess", mistake="too_few_for_delta", misses="enough_examples"
)
def fixed_confidence(examples, chi, tau, delta, guess):
    """Always aims for 95%."""
    return corrected(examples, chi, enough(tau, 0.05, guess), guess)


@wrong(caught_by="guess_within_budget", mistake="too_fast_in_noise", edge=True)
def signal_to_the_fourth(examples, chi, tau, delta, guess):
    """Asks for accuracy tau·s'^2."""
    return corrected(examples, chi, enough(tau * (1 - 2 * guess), delta, guess), guess)


@wrong(caught_by="guess_within_budget", mistake="constant_too_large", edge=True)
def far_too_careful(examples, chi, tau, delta, guess):
    """Asks for tau / 10."""
    return corrected(examples, chi, enough(tau / 10, delta, guess), guess)
