import math

import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import Parity

from ..model import solve_parity


def from_sample(examples, m):
    return solve_parity(*examples.draw(math.ceil(m)).rows())


@right
def until_full_rank(examples, delta):
    """Draws one example at a time until d are independent, and so is never wrong."""
    basis, points, labels = [], [], []
    while len(basis) < examples.d:
        x, y = examples.draw(1).rows()
        mask = sum(int(bit) << i for i, bit in enumerate(x[0]))
        for other in basis:
            mask = min(mask, mask ^ other)
        if mask:
            basis.append(mask)
            points.append(x[0])
            labels.append(y[0])
    return solve_parity(np.array(points), np.array(labels))


@right
def by_occam(examples, delta):
    """A wrong parity has error 1/2, so Occam's bound at that accuracy is enough."""
    return from_sample(examples, 2 * (examples.d * np.log(2) + np.log(1 / delta)))


@right
def whole_budget(examples, delta):
    """Draws exactly what is allowed."""
    return from_sample(examples, math.floor(8 * (examples.d + math.log2(1 / delta)) + 64))


@wrong(caught_by="as_sure_as_delta", mistake="sample_too_small", misses="enough_equations")
def d_examples(examples, delta):
    """Takes d equations to settle d unknowns."""
    return from_sample(examples, examples.d)


@wrong(caught_by="as_sure_as_delta", mistake="sample_too_small", misses="enough_equations")
def ignores_delta(examples, delta):
    """A margin that is ample in any experiment."""
    return from_sample(examples, 2 * examples.d + 40)


@wrong(caught_by="as_sure_as_delta", mistake="sample_too_small", misses="enough_equations")
def natural_logarithm(examples, delta):
    """Has ln where the bound has log₂."""
    return from_sample(examples, examples.d + math.log(1 / delta))


@wrong(caught_by="finds_the_target", mistake="sample_too_small", misses="enough_equations")
def no_union_bound(examples, delta):
    """Bounds the chance that one wrong parity fits."""
    return from_sample(examples, math.log2(1 / delta))


@wrong(caught_by="finds_the_target", mistake="sample_too_small", misses="enough_equations")
def union_over_variables(examples, delta):
    """A union bound over d things, not 2^d."""
    return from_sample(examples, math.log2(examples.d / delta))


@wrong(caught_by="finds_the_target", mistake="wastes_examples", misses="enough_equations")
def by_correlation(examples, delta):
    """Keeps each variable that is correlated with the label."""
    x, y = examples.draw(4 * (examples.d + math.ceil(math.log2(1 / delta)))).rows()
    return Parity(np.flatnonzero(y @ (2 * x - 1) > len(y) / 2))


@wrong(caught_by="finds_the_target", mistake="draws_nothing", misses="enough_equations")
def guesses_every_variable(examples, delta):
    """Takes the target to be the parity of all the variables."""
    return Parity(range(examples.d))


@wrong(caught_by="few_clean_examples", mistake="too_fast_in_d", edge=True)
def quadratic(examples, delta):
    """Draws d examples for each variable."""
    return from_sample(examples, examples.d**2 + math.log2(1 / delta))


@wrong(caught_by="few_clean_examples", mistake="too_fast_in_delta", misses="enough_equations")
def by_markov(examples, delta):
    """Full rank takes at most d + 2 examples on average, and Markov's inequality does the rest."""
    return from_sample(examples, (examples.d + 2) / delta)


@wrong(caught_by="few_clean_examples", mistake="constant_too_large", edge=True)
def twenty_times(examples, delta):
    """The right shape, with a constant to be safe."""
    return from_sample(examples, 20 * (examples.d + math.log2(1 / delta)))


@wrong(caught_by="finds_the_target", mistake="far_too_many_examples", misses="enough_equations")
def size_of_the_class(examples, delta):
    """Grows with the number of parities, not with its logarithm."""
    return from_sample(examples, 2**examples.d + math.log2(1 / delta))


@wrong(caught_by="few_clean_examples", mistake="constant_too_large", edge=True)
def product_for_sum(examples, delta):
    """Multiplies the two terms, which shows only when both are large."""
    return from_sample(examples, examples.d * math.ceil(math.log2(1 / delta)))
