import math

import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import Conjunction, all_literals

from ..model import learn_from_one_sample, learn_with_search


def greedy(sample):
    votes, left, kept = (
        1.0 * sample.labels * sample.counts,
        all_literals(sample.points.shape[1]),
        [],
    )
    false = np.array([~each(sample.points) for each in left])
    while (losses := false @ votes).min() < 0:
        kept.append(left[losses.argmin()])
        votes = votes * ~false[losses.argmin()]
    return Conjunction(kept)


def safest_first(sample):
    literals, votes = all_literals(sample.points.shape[1]), 1.0 * sample.labels * sample.counts
    false = np.array([~each(sample.points) for each in literals])
    order = np.argsort(false @ votes / (false @ abs(votes) + 1))
    rejected = np.logical_or.accumulate(false[order]) @ votes
    return Conjunction(literals[n] for n in order[: np.argmin([0, *rejected])])


def the_better(sample):
    found = greedy(sample), safest_first(sample)
    return min(found, key=lambda h: sample.mean(lambda x, y: h(x) != y))


@right
def only_adds(examples, epsilon, delta, eta):
    return learn_with_search(greedy, examples, epsilon, delta, eta)


@right
def by_prefixes(examples, epsilon, delta, eta):
    return learn_with_search(safest_first, examples, epsilon, delta, eta)


@right
def by_two_searches(examples, epsilon, delta, eta):
    return learn_with_search(the_better, examples, epsilon, delta, eta)


@wrong(caught_by="is_frugal_and_right")
def no_test(examples, epsilon, delta, eta):
    size = 2 * (examples.d + math.log(1 / delta)) / (epsilon * (1 - 2 * eta) ** 2)
    return greedy(examples.draw(math.ceil(size)))


@wrong(caught_by="is_frugal_and_right", mistake="no_tier")
def first_rung(examples, epsilon, delta, eta):
    return learn_from_one_sample(examples, epsilon, delta, eta)


@wrong(caught_by="is_frugal_and_right", edge=True)
def starts_large(examples, epsilon, delta, eta):
    examples.draw(100_000)
    return learn_with_search(greedy, examples, epsilon, delta, eta)
