import math

import numpy as np

from sqcourse.authoring import right, wrong


def sizes(proper, improper, epsilon, delta):
    return tuple(math.ceil((each - math.log(delta)) / epsilon) for each in (proper, improper))


def triples(d):
    return 3 * math.log(3**d + 1)


def sets(d):
    return 8 * math.comb(d, 3) * math.log(2)


@right
def exactly_the_least(d, epsilon, delta):
    """Works in logarithms throughout, and returns an array of floats."""
    return np.ceil((np.log(delta) - np.array([triples(d), sets(d)])) / np.log1p(-epsilon))


@right
def generous_counts(d, epsilon, delta):
    """Counts 4^d terms, and picks a clause's literals in order."""
    clauses = 2 * d * (2 * d - 2) * (2 * d - 4) // 6
    return list(sizes(3 * d * math.log(4), clauses * math.log(2), epsilon, delta))


@right
def half_as_much_again(d, epsilon, delta):
    """Adds a margin to the least size."""
    return sizes(triples(d), sets(d), -math.log1p(-epsilon) / 1.5, delta)


@wrong(caught_by="sizes_for_both_classes", mistake="no_logarithm", misses="sizes_of_the_classes")
def as_on_the_slide(d, epsilon, delta):
    """Uses the number of 3-CNFs, not its logarithm."""
    return sizes(triples(d), 2 ** (8 * math.comb(d, 3)), epsilon, delta)


@wrong(
    caught_by="sizes_for_both_classes", mistake="miscounts_clauses", misses="sizes_of_the_classes"
)
def unsigned_clauses(d, epsilon, delta):
    """Forgets the eight choices of sign."""
    return sizes(triples(d), sets(d) / 8, epsilon, delta)


@wrong(
    caught_by="sizes_for_both_classes", mistake="miscounts_clauses", misses="sizes_of_the_classes"
)
def clauses_for_hypotheses(d, epsilon, delta):
    """Counts the clauses, not the sets of them."""
    return sizes(triples(d), math.log(8 * math.comb(d, 3)), epsilon, delta)


@wrong(
    caught_by="sizes_for_both_classes", mistake="miscounts_clauses", misses="sizes_of_the_classes"
)
def ordered_clauses(d, epsilon, delta):
    """Counts every ordered triple of literals."""
    return sizes(triples(d), (2 * d) ** 3 * math.log(2), epsilon, delta)


@wrong(caught_by="sizes_for_both_classes", mistake="miscounts_terms", misses="sizes_of_the_classes")
def three_times_for_cubed(d, epsilon, delta):
    """Multiplies the number of terms by 3."""
    return sizes(math.log(3 * (3**d + 1)), sets(d), epsilon, delta)


@wrong(caught_by="sizes_for_both_classes", mistake="miscounts_terms", edge=True)
def no_false_term(d, epsilon, delta):
    """Leaves out the term that is always false."""
    return sizes(3 * d * math.log(3), sets(d), epsilon, delta)


@wrong(caught_by="sizes_for_both_classes", mistake="swapped", misses="sizes_of_the_classes")
def improper_first(d, epsilon, delta):
    """Returns the pair in the other order."""
    return sizes(sets(d), triples(d), epsilon, delta)


@wrong(
    caught_by="sizes_for_both_classes", mistake="too_slow_in_delta", misses="sizes_of_the_classes"
)
def no_delta(d, epsilon, delta):
    """Copies the slide's d / epsilon, which hides the confidence."""
    return sizes(triples(d), sets(d), epsilon, 1)


@wrong(
    caught_by="sizes_for_both_classes", mistake="too_fast_in_epsilon", misses="sizes_of_the_classes"
)
def hoeffding(d, epsilon, delta):
    """Squares epsilon."""
    return sizes(triples(d), sets(d), 2 * epsilon**2, delta)


@wrong(
    caught_by="sizes_for_both_classes", mistake="miscounts_clauses", misses="sizes_of_the_classes"
)
def three_ways_for_a_clause(d, epsilon, delta):
    """Counts a clause as absent, plain or negated, like a variable in a term."""
    return sizes(triples(d), 8 * math.comb(d, 3) * math.log(3), epsilon, delta)
