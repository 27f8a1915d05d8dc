import math

from sqcourse.authoring import right, wrong


def rate(hypothesis, examples, size):
    return examples.draw(math.ceil(size)).mean(lambda x, y: hypothesis(x) != y)


def by_ratio(hypothesis, examples, good, bad, accept, reject, size):
    evidence = 0.0
    while -reject < evidence < accept:
        size = math.ceil(size * 1.4)
        share = rate(hypothesis, examples, size)
        evidence += size * (
            share * math.log(good / bad) + (1 - share) * math.log((1 - good) / (1 - bad))
        )
    return evidence > 0


def rates(epsilon, eta):
    return eta + (1 - 2 * eta) * epsilon / 4, eta + (1 - 2 * eta) * epsilon


@right
def from_small_batches(hypothesis, examples, epsilon, delta, eta):
    enough = math.log(1 / delta)
    return by_ratio(hypothesis, examples, *rates(epsilon, eta), enough, enough, 5)


@right
def doubling_hoeffding(hypothesis, examples, epsilon, delta, eta):
    (good, bad), size, share = rates(epsilon, eta), 4 / epsilon, delta / 2
    while True:
        seen, margin = rate(hypothesis, examples, size), math.sqrt(math.log(1 / share) / (2 * size))
        if seen + margin < bad or seen - margin > good:
            return seen + margin < bad
        size, share = 4 * size, share / 2


@right
def screens_first(hypothesis, examples, epsilon, delta, eta):
    (good, bad), log = rates(epsilon, eta), math.log(20 / delta)
    size = log / (epsilon * (1 - 2 * eta) ** 2)
    for _ in range(3):
        if rate(hypothesis, examples, size) > good + math.sqrt(log / (2 * size)):
            return False
        size *= epsilon ** (-1 / 3)
    return rate(hypothesis, examples, 2 * log / (bad - good) ** 2) < (good + bad) / 2


@wrong(caught_by="test_stops_early", mistake="does_not_stop_early", edge=True)
def fixed_size(hypothesis, examples, epsilon, delta, eta):
    good, bad = rates(epsilon, eta)
    return (
        rate(hypothesis, examples, 2 * math.log(1 / delta) / (bad - good) ** 2) < (good + bad) / 2
    )


@wrong(caught_by="decides_at_the_edges", mistake="accepts_bad_hypothesis", misses="noisy_rates")
def forgets_the_signal(hypothesis, examples, epsilon, delta, eta):
    enough = math.log(1 / delta)
    return by_ratio(hypothesis, examples, eta + epsilon / 4, eta + epsilon, enough, enough, 50)


@wrong(caught_by="test_is_sure", mistake="stops_too_early", misses="enough_evidence")
def gives_up_early(hypothesis, examples, epsilon, delta, eta):
    return by_ratio(hypothesis, examples, *rates(epsilon, eta), math.log(1 / delta), 8, 50)
