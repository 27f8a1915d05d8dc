"""The hidden checks, which carry the points."""

import numpy as np
from numpy.random import Generator

from sqkit import Conjunction, FiniteDistribution, Literal
from sqkit.checking import QUERY_LIMITS, Answer, corners

from .public import harmful_literals, learn_conjunction, significant_literals
from .public.claims import (
    RANGES,
    Solves,
    expect_accurate,
    expect_harmful,
    expect_significant,
    expect_within_limits,
)
from .public.instances import Instance, Stars, plain_instance

_SIZES = [1, 4, 12, 70]  # above 64, so that a tolerance of epsilon / d² is too fine
_ACCURACIES = [0.9, 0.05, 0.0005, 1e-6]
_FIRST = Conjunction([Literal(0)])


def _ordinary(rng: Generator) -> list[Instance]:
    single, stars = Stars(1, rng), Stars(4, rng)
    never_true = Conjunction([Literal(0), ~Literal(0)])
    return [
        *(single.star(in_target, 0.3, 0.2) for in_target in (True, False)),
        *(each.instance(never_true, [1] * 2 * (each.d + 1), 0.2) for each in (stars, single)),
        single.star(True, 0, 0.2),  # only one point is ever drawn
        plain_instance(),  # every role, under every seed
        Instance(_FIRST, FiniteDistribution([[0, 0], [1, 1]]), 0.1),  # either variable will do
        # Two neighbours never occur, so that literals of both signs are left out.
        *(stars.star(rng.permutation(4) < 2, rng.permutation([0.3, 0.2, 0, 0]), 0.1) for _ in "ab"),
        *(stars.skewed(size, 0.05) for size in (0, 2, 4)),
    ]


def _expect_band_edges(answer: Answer, solves: Solves, rng: Generator) -> None:
    small = Stars(3, rng)
    solves(answer, [small.band_edges(0.5)], ["up", "down", "rounding"], rng)
    solves(answer, [small.band_edges(0.001)], ["up", "down", "adversarial"], rng)
    # The positive examples, all together, are just above the band.
    rare = Stars(2, rng).star(True, (1 - 1.5001 * 0.1 / 16) / 2, 0.1)
    # x1 is false just above the band, and half of that is on each label.
    half = 1.5001 * 0.1 / 32
    split = FiniteDistribution([[0, 0], [1, 0], [1, 1]], [half, half, 1 - 2 * half])
    shared = Instance(_FIRST, split, 0.1)
    solves(answer, [rare, shared], ["down"], rng)
    for end in corners(RANGES):
        # Among many literals, answers that err either way at random put some on each wrong side.
        instances = [
            Stars(end["d"], rng).band_edges(end["epsilon"]) for _ in range(1 + 5 * (end["d"] < 3))
        ]
        solves(answer, instances, ["up", "down"] if end["d"] < 3 else ["adversarial"], rng)


def _expect_spread_at_the_ends(answer: Answer, in_target: bool, rng: Generator) -> None:
    for end in corners(RANGES):
        d, epsilon = end["d"], end["epsilon"]
        if d == 1:
            expect_accurate(answer, [Stars(d, rng).spread(in_target, epsilon)], ["up", "down"], rng)
        elif epsilon < 0.5 or not in_target:
            stars = Stars(d, rng)
            # Every other literal is the target's, and one lost among the last costs over epsilon.
            weights = np.where(np.arange(d) >= d - 2, 1.02 * epsilon, 1.02 * epsilon / d)
            instance = (
                stars.star(np.arange(d) % 2, weights, epsilon)
                if in_target
                else stars.spread(False, epsilon)
            )
            expect_accurate(answer, [instance], ["adversarial" if in_target else "down"], rng)


@significant_literals.check(points=1)
def finds_significant_literals(answer: Answer, rng: Generator) -> None:
    """Finds the significant literals from exact answers, for many kinds of target."""
    expect_significant(answer, _ordinary(rng), ["exact"], rng)


@significant_literals.check(points=2)
def significant_at_the_band_edges(answer: Answer, rng: Generator) -> None:
    """Places literals just outside the band correctly, whatever the oracle's legal answers."""
    _expect_band_edges(answer, expect_significant, rng)


@significant_literals.check(kind=QUERY_LIMITS, points=1)
def significant_within_limits(answer: Answer, rng: Generator) -> None:
    """Keeps to the limits on queries and tolerance as d and 1/epsilon grow."""
    expect_within_limits(answer, expect_significant, _SIZES, _ACCURACIES, rng)


@harmful_literals.check(points=1)
def finds_harmful_literals(answer: Answer, rng: Generator) -> None:
    """Finds the harmful literals from exact answers, for many kinds of target."""
    expect_harmful(answer, _ordinary(rng), ["exact"], rng)


@harmful_literals.check(points=2)
def harmful_at_the_band_edges(answer: Answer, rng: Generator) -> None:
    """Places literals just outside the band correctly, whatever the oracle's legal answers."""
    _expect_band_edges(answer, expect_harmful, rng)


@harmful_literals.check(kind=QUERY_LIMITS, points=1)
def harmful_within_limits(answer: Answer, rng: Generator) -> None:
    """Keeps to the limits on queries and tolerance as d and 1/epsilon grow."""
    expect_within_limits(answer, expect_harmful, _SIZES, _ACCURACIES, rng)


@learn_conjunction.check(points=2)
def learns_any_target(answer: Answer, rng: Generator) -> None:
    """Learns empty, full, contradictory and random targets from exact answers, down to d = 1."""
    expect_accurate(answer, _ordinary(rng), ["exact"], rng)


@learn_conjunction.check(points=2)
def small_harms_add_up(answer: Answer, rng: Generator) -> None:
    """Stays within epsilon when many literals are each slightly harmful."""
    for d, epsilon in ((2, 0.3), (6, 0.001), (24, 0.02)):
        stars = Stars(d, rng)
        expect_accurate(answer, [stars.spread(False, epsilon)], ["down", "up"], rng)
        if d < 24:  # on the same points, so that no fixed hypothesis passes
            expect_accurate(answer, [stars.star(True, 0.6 / d, epsilon)], ["exact"], rng)
    # Few examples are positive, so both literals of a variable are only slightly harmful.
    rare = Stars(2, rng).star(np.array([True, False]), [1 - 0.102, 0.051], 0.1)
    expect_accurate(answer, [rare, Stars(1, rng).star(False, 0.5, 0.9)], ["down", "up"], rng)
    _expect_spread_at_the_ends(answer, False, rng)


@learn_conjunction.check(points=2)
def keeps_the_targets_literals(answer: Answer, rng: Generator) -> None:
    """Stays within epsilon when many literals of the target each rule out a little."""
    for d, epsilon in ((1, 0.1), (5, 0.001), (20, 0.05)):
        stars = Stars(d, rng)
        pushes = ["up", "down", "adversarial"] if d < 20 else ["up", "down"]
        expect_accurate(answer, [stars.spread(True, epsilon)], pushes, rng)
        if d < 20:  # on the same points, so that no fixed hypothesis passes
            expect_accurate(answer, [stars.star(False, 0.6 / d, epsilon)], ["exact"], rng)
    _expect_spread_at_the_ends(answer, True, rng)
    # The longest target: first each literal matters little, and then none can be spared.
    stars = Stars(max(_SIZES), rng)
    instances = [stars.spread(True, 0.1), stars.star(True, 0.0102, 0.01)]
    expect_accurate(answer, instances, ["exact"], rng)


@learn_conjunction.check(kind=QUERY_LIMITS, points=2)
def learns_within_limits(answer: Answer, rng: Generator) -> None:
    """Keeps to the limits on queries and tolerance as d and 1/epsilon grow."""
    expect_within_limits(answer, expect_accurate, _SIZES, _ACCURACIES, rng)


def _solves(answer: Answer) -> Solves:
    return expect_harmful if answer.task == "harmful_literals" else expect_significant


@significant_literals.idea
@harmful_literals.idea
def right_probability(answer: Answer, rng: Generator) -> None:
    """It asks for the right probability, for each of the 2d literals."""
    instances = [plain_instance(), Stars(4, rng).band_edges(0.1, margin=0.1)]
    _solves(answer)(answer, instances, ["exact"], rng)


@significant_literals.idea
@harmful_literals.idea
def room_for_the_oracle(answer: Answer, rng: Generator) -> None:
    """It leaves room for the oracle's error, on both sides of the band."""
    _solves(answer)(answer, [Stars(4, rng).band_edges(0.1, margin=0.1)], ["up", "down"], rng)


@learn_conjunction.idea
def right_literals(answer: Answer, rng: Generator) -> None:
    """It keeps the literals that matter, and drops those that do harm."""
    stars = Stars(4, rng)
    instances = [plain_instance(), *(stars.skewed(size, 0.1) for size in (1, 2, 3))]
    expect_accurate(answer, instances, ["exact"], rng)


@learn_conjunction.idea
def union_bound(answer: Answer, rng: Generator) -> None:
    """It allows for small errors that add up over all the literals, whatever the oracle says."""
    stars = Stars(24, rng)
    instances = [stars.spread(in_target, 0.02) for in_target in (False, True)]
    expect_accurate(answer, instances, ["up", "down"], rng)
