"""Learning a conjunction from few noisy examples. `docs/library.md` proves the guarantees."""

import math
from collections.abc import Callable
from itertools import compress, count, pairwise

import numpy as np

from sqkit import ArgumentError, Concept, Conjunction, ExampleOracle, Sample, all_literals, validate
from sqkit.arrays import Floats
from sqkit.examples import ExampleSource
from sqref import bounds
from sqref.arguments import example_dimension
from sqref.conjunctions import conjunction_learner
from sqref.local_search import fewest_disagreements, sums_where_false
from sqref.selection import disagreements

Search = Callable[[Sample], Conjunction]

_GROWTH = 8
"""A test's next batch is this many times smaller than all that it has drawn, so it stops soon."""

_SEARCH_SHARE = 1.5
"""Searching and testing may draw this many times what the fall-back does."""


def _one_sample_size(d: int, epsilon: float, delta: float, eta: float) -> tuple[int, float]:
    """With its threshold. Each of the 2d estimates can do damage on one side only."""
    tau = conjunction_learner().min_tolerance(d, epsilon)
    return bounds.noisy_size(tau, delta, eta, queries=d), tau


def _parts(sample: Sample) -> list[Floats]:
    """Each literal's harm is estimated by the first of these, plus the second divided by s."""
    weights = sample.counts / (2 * sample.size)
    return [sums_where_false(sample.points, each) for each in (weights, weights * sample.labels)]


def learn_from_one_sample(
    examples: ExampleOracle, epsilon: float, delta: float, eta: float
) -> Conjunction:
    """A conjunction with error ≤ epsilon with chance ≥ 1 - delta, from one noisy sample."""
    d = example_dimension(examples)
    size, tau = _one_sample_size(d, epsilon, delta, eta)
    free, shrunk = _parts(examples.draw(size))
    return Conjunction(compress(all_literals(d), free + shrunk / bounds.signal(eta) <= tau))


def _test_size(epsilon: float, delta: float, eta: float) -> int:
    """Enough to tell on which side of their midpoint the two rates of a test are."""
    return bounds.noisy_size(3 * validate.fraction(epsilon, "epsilon") / 8, delta, eta)


def passes_test(
    hypothesis: Concept, examples: ExampleOracle, epsilon: float, delta: float, eta: float
) -> bool:
    """False if the error is ≥ epsilon and True if it is ≤ epsilon/4, with chance ≥ 1 - delta."""
    example_dimension(examples)
    most, s = _test_size(epsilon, delta, eta), bounds.signal(eta)
    good, bad = eta + s * epsilon / 4, eta + s * epsilon
    # Half of delta goes to stopping early, and half to the midpoint when the examples run out.
    enough, first = math.log(2 / delta), math.ceil(1 / (epsilon * s * s))
    drawn = wrong = 0
    while drawn < most:
        sample = examples.draw(min(max(first, drawn // _GROWTH), most - drawn))
        drawn, wrong = drawn + sample.size, wrong + disagreements(hypothesis, sample)
        evidence = wrong * math.log(good / bad) + (drawn - wrong) * math.log((1 - good) / (1 - bad))
        if abs(evidence) >= enough:
            return evidence > 0
    return wrong / drawn < (good + bad) / 2


class _Pool(ExampleSource):
    """Keeps every example that is drawn through it."""

    def __init__(self, examples: ExampleOracle) -> None:
        super().__init__(example_dimension(examples))
        self._examples, self._samples = examples, list[Sample]()

    def _draw(self, m: int) -> Sample:
        self._samples.append(self._examples.draw(m))
        return self._samples[-1]

    def whole(self) -> Sample:
        parts = zip(
            *((each.points, each.labels, each.counts) for each in self._samples), strict=True
        )
        x, y, counts = map(np.concatenate, parts)
        self._samples = [Sample.unchecked(x, y, counts, self._samples[0].order)]
        return self._samples[0]


def learn_with_search(
    search: Search, examples: ExampleOracle, epsilon: float, delta: float, eta: float
) -> Conjunction:
    """Error ≤ epsilon with chance ≥ 1 - delta, whatever `search(sample)` returns.

    Each result is tested on fresh examples, which then join the sample for the next search.
    """
    if not callable(search):
        raise ArgumentError("search must be a function from a Sample to a Conjunction.")
    pool, delta = _Pool(examples), validate.fraction(delta, "delta")
    most = _SEARCH_SHARE * _one_sample_size(pool.d, epsilon, delta / 2, eta)[0]
    # About where a literal that gains a share of epsilon stands out among all 2d.
    size = bounds.rounded_size(5 * math.log(2 * pool.d), epsilon, bounds.signal(eta) ** 2)
    for round_number in count(1):
        share = delta / 2 ** (round_number + 1)
        size = max(size, pool.drawn)
        if not share or size + _test_size(epsilon, share, eta) > most:
            break
        if size > pool.drawn:
            pool.draw(size - pool.drawn)
        hypothesis = search(pool.whole())
        if passes_test(hypothesis, pool, epsilon, share, eta):
            return hypothesis
        size *= 2
    return learn_from_one_sample(examples, epsilon, delta / 2, eta)


def learn_frugally(
    examples: ExampleOracle, epsilon: float, delta: float, eta: float
) -> Conjunction:
    """`learn_with_search`, with a local search for few disagreements."""
    return learn_with_search(fewest_disagreements, examples, epsilon, delta, eta)


def _sizes_for_any_rate(
    d: int, epsilon: float, delta: float, eta_max: float, slack: float
) -> tuple[int, int, float]:
    """The first sample, the second and the threshold, if selection has `slack` of epsilon."""
    size, tau = _one_sample_size(d, (1 - slack) * epsilon, delta / 2, eta_max)
    price = 2 * (2 - slack) * bounds.union_log(2 * d, delta / 2, "d") / slack**2
    return size, bounds.rounded_size(price, epsilon, bounds.signal(eta_max) ** 2), tau


def _learn_at_any_rate(
    examples: ExampleOracle, epsilon: float, delta: float, eta_max: float
) -> Conjunction:
    d, epsilon = example_dimension(examples), validate.fraction(epsilon, "epsilon")
    delta, weakest = validate.fraction(delta, "delta"), bounds.signal(eta_max, "eta_max")
    plans = (_sizes_for_any_rate(d, epsilon, delta, eta_max, n / 100) for n in range(1, 51))
    first, second, tau = min(plans, key=lambda plan: plan[0] + plan[1])
    free, shrunk = _parts(examples.draw(first))
    # An estimate is linear in 1/s, so each literal changes sides at most once.
    changes = (tau - free[shrunk != 0]) / shrunk[shrunk != 0]
    ends = [1.0, *np.unique(changes[(changes > 1) & (changes < 1 / weakest)]), 1 / weakest]
    candidates = (
        Conjunction(compress(all_literals(d), free + shrunk * (low + high) / 2 <= tau))
        for low, high in pairwise(ends)
    )
    held_out = examples.draw(second)
    return min(candidates, key=lambda hypothesis: disagreements(hypothesis, held_out))


def learn_noisy_conjunction(
    examples: ExampleOracle,
    epsilon: float,
    delta: float,
    eta: float | None = None,
    *,
    eta_max: float | None = None,
) -> Conjunction:
    """A conjunction with error ≤ epsilon with chance ≥ 1 - delta, on any distribution.

    Labels are flipped at the rate `eta`, or at an unknown rate of at most `eta_max`.
    """
    if eta is not None and eta_max is None:
        return learn_frugally(examples, epsilon, delta, eta)
    if eta is None and eta_max is not None:
        return _learn_at_any_rate(examples, epsilon, delta, eta_max)
    raise ArgumentError("Give eta if the noise rate is known, or else eta_max, but not both.")
