import math

from sqcourse.authoring import right, wrong
from sqkit import Conjunction, all_literals


def by_harms(examples, size, threshold, s):
    sample = examples.draw(math.ceil(size))
    return Conjunction(
        each
        for each in all_literals(examples.d)
        if sample.mean(lambda x, y, e=each: ~e(x) * (1 + y / s) / 2) <= threshold
    )


def hoeffding(tau, delta, s):
    return math.log(2 / delta) / (2 * (tau * s) ** 2)


@right
def tightest(examples, epsilon, delta, eta):
    tau, s = epsilon / (2 * max(examples.d, 2)), 1 - 2 * eta
    return by_harms(examples, hoeffding(tau, delta / examples.d, s), tau, s)


@right
def generous(examples, epsilon, delta, eta):
    tau, s = epsilon / (8 * examples.d), 1 - 2 * eta
    return by_harms(examples, 2 * hoeffding(tau, delta / (2 * examples.d), s), 2 * tau, s)


@right
def subtracts_the_noise(examples, epsilon, delta, eta):
    tau, s = epsilon / (4 * examples.d), 1 - 2 * eta
    sample = examples.draw(math.ceil(hoeffding(tau, delta / (2 * examples.d), s)))
    excess = ((sample.labels == 1) - eta) * sample.counts / sample.size
    return Conjunction(
        e for e in all_literals(examples.d) if excess[~e(sample.points)].sum() <= s * tau
    )


@wrong(caught_by="learns_under_noise", mistake="noise_not_corrected", misses="corrected_harms")
def as_if_clean(examples, epsilon, delta, eta):
    tau = epsilon / (4 * examples.d)
    return by_harms(examples, hoeffding(tau, delta / (2 * examples.d), 1 - 2 * eta), tau, 1)


@wrong(caught_by="learns_under_noise", mistake="small_harms_add_up", misses="corrected_harms")
def forgets_d(examples, epsilon, delta, eta):
    s = 1 - 2 * eta
    return by_harms(examples, hoeffding(epsilon / 4, delta / (2 * examples.d), s), epsilon / 4, s)


@wrong(caught_by="one_sample_is_sure", mistake="too_few_for_delta", misses="confidence")
def forgets_delta(examples, epsilon, delta, eta):
    tau, s = epsilon / (4 * examples.d), 1 - 2 * eta
    return by_harms(examples, hoeffding(tau, 1e-4, s), tau, s)


@wrong(caught_by="one_sample_within_budget", mistake="too_fast_in_d", edge=True)
def a_sample_each(examples, epsilon, delta, eta):
    tau, s = epsilon / (4 * examples.d), 1 - 2 * eta
    size = math.ceil(hoeffding(tau, delta / (2 * examples.d), s))
    return Conjunction(
        each
        for each in all_literals(examples.d)
        if examples.draw(size).mean(lambda x, y, e=each: ~e(x) * (1 + y / s) / 2) <= tau
    )
