import math

import numpy as np

from sqkit import Conjunction, ExampleOracle, Sample, all_literals


def learn_from_one_sample(
    examples: ExampleOracle, epsilon: float, delta: float, eta: float
) -> Conjunction:
    """A conjunction whose error is at most epsilon, with probability at least 1 - delta."""
    ### BEGIN SOLUTION
    s, tau = 1 - 2 * eta, epsilon / (4 * examples.d)
    sample = examples.draw(math.ceil(math.log(4 * examples.d / delta) / (2 * (tau * s) ** 2)))
    # Its mean is 1 on a positive point and 0 on a negative one.
    positive = (1 + sample.labels / s) / 2 * sample.counts / sample.size
    literals = all_literals(examples.d)
    return Conjunction(each for each in literals if positive @ ~each(sample.points) <= tau)
    ### END SOLUTION


def passes_test(
    hypothesis: Conjunction, examples: ExampleOracle, epsilon: float, delta: float, eta: float
) -> bool:
    """False if the error is at least epsilon, and True if it is at most epsilon / 4.

    Each holds with probability at least 1 - delta.
    """
    ### BEGIN SOLUTION
    s = 1 - 2 * eta
    good, bad = eta + s * epsilon / 4, eta + s * epsilon
    enough = math.log(1 / delta)
    evidence, drawn = 0.0, 0
    while abs(evidence) < enough:
        sample = examples.draw(math.ceil(max(2 * enough / (s**2 * epsilon), drawn / 2)))
        wrong = sample.counts @ (hypothesis(sample.points) != sample.labels)
        evidence += wrong * math.log(good / bad)
        evidence += (sample.size - wrong) * math.log((1 - good) / (1 - bad))
        drawn += sample.size
    return bool(evidence > 0)
    ### END SOLUTION


def learn_with_search(
    search, examples: ExampleOracle, epsilon: float, delta: float, eta: float
) -> Conjunction:
    """A conjunction whose error is at most epsilon, with probability at least 1 - delta.

    This must hold whatever conjunction search(sample) returns.
    """
    ### BEGIN SOLUTION
    size, share = math.ceil(25 / (epsilon * (1 - 2 * eta) ** 2)), delta / 4
    while size < (4 * examples.d / (epsilon * (1 - 2 * eta))) ** 2 * math.log(1 / delta):
        hypothesis = search(examples.draw(size))
        if passes_test(hypothesis, examples, epsilon, share, eta):
            return hypothesis
        size, share = 3 * size, share / 2  # the shares add up to at most delta / 2
    return learn_from_one_sample(examples, epsilon, delta / 2, eta)
    ### END SOLUTION


def learn_frugally(
    examples: ExampleOracle, epsilon: float, delta: float, eta: float
) -> Conjunction:
    """As learn_from_one_sample, from as few examples as you can."""

    ### BEGIN SOLUTION
    def search(sample: Sample) -> Conjunction:
        """Add or drop the literal that removes the most disagreements, while any does."""
        literals = all_literals(examples.d)
        false = np.array([~each(sample.points) for each in literals])
        votes = (sample.labels * sample.counts).astype(float)
        kept = np.zeros(len(literals), dtype=bool)
        for _ in range(2 * len(literals)):
            refusals = false[kept].sum(axis=0)
            dropping, adding = (
                false @ (votes * (refusals == 1)),
                -(false @ (votes * (refusals == 0))),
            )
            gains = np.where(kept, dropping, adding)
            if gains.max() <= 0:
                break
            kept[gains.argmax()] ^= True
        return Conjunction(each for each, is_kept in zip(literals, kept, strict=True) if is_kept)

    return learn_with_search(search, examples, epsilon, delta, eta)
    ### END SOLUTION
