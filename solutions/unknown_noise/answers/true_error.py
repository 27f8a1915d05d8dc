import numpy as np

from sqcourse.authoring import right, wrong


@right
def clipped(disagreement, eta):
    """A numpy scalar in [0, 1]."""
    return np.clip((disagreement - eta) / (1 - 2 * eta), 0, 1)


@right
def by_correlation(disagreement, eta):
    """Noise shrinks the correlation with the labels."""
    return (1 - (1 - 2 * disagreement) / (1 - 2 * eta)) / 2


@right
def by_bisection(disagreement, eta):
    """Searches for the error that explains the disagreement."""
    low, high = 0, 1
    for _ in range(40):
        middle = (low + high) / 2
        if middle * (1 - eta) + (1 - middle) * eta < disagreement:
            low = middle
        else:
            high = middle
    return low


@wrong(caught_by="inverts_the_noise", mistake="returns_disagreement", misses="two_ways_to_disagree")
def unchanged(disagreement, eta):
    """Takes the disagreement for the error."""
    return disagreement


@wrong(caught_by="inverts_the_noise", mistake="adds_noise", misses="two_ways_to_disagree")
def forwards(disagreement, eta):
    """Applies the map that it should invert."""
    return eta + (1 - 2 * eta) * disagreement


@wrong(caught_by="inverts_the_noise", mistake="wrong_scale", misses="two_ways_to_disagree")
def only_subtracts(disagreement, eta):
    """Takes noise and error to add up."""
    return disagreement - eta


@wrong(caught_by="inverts_the_noise", mistake="wrong_scale", misses="two_ways_to_disagree")
def one_minus_eta(disagreement, eta):
    """Forgets that a flip can hide a mistake."""
    return (disagreement - eta) / (1 - eta)


@wrong(caught_by="inverts_the_noise", mistake="wrong_offset", misses="two_ways_to_disagree")
def only_divides(disagreement, eta):
    """Corrects it as if it were a correlation."""
    return disagreement / (1 - 2 * eta)


@wrong(caught_by="inverts_the_noise", mistake="folds_the_range", edge=True)
def absolute_value(disagreement, eta):
    """Turns a negative result into a positive one."""
    return abs(disagreement - eta) / (1 - 2 * eta)
