import math
from itertools import combinations, product

import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import CNF, Clause, Literal, all_literals


def clauses_of(d, k):
    return [Clause(c) for w in range(1, k + 1) for c in combinations(all_literals(d), w)]


def size(count, epsilon, delta):
    return math.ceil((count * math.log(2) + math.log(1 / delta)) / epsilon)


def fit(clauses, sample, label=1):
    x = sample.points[sample.labels == label]
    return CNF(clause for clause in clauses if (clause(x) == 1).all())


def learn(clauses, examples, epsilon, delta):
    return fit(clauses, examples.draw(size(len(clauses), epsilon, delta)))


@right
def python_loops(examples, k, epsilon, delta):
    """Every ordered tuple of literals, row by row, with a union bound over the clauses."""
    tuples = list(product(all_literals(examples.d), repeat=k))
    sample = examples.draw(np.ceil(len(tuples) / epsilon * np.log(len(tuples) / delta)))
    rows = sample.points[sample.labels == 1].tolist()
    return CNF(c for c in tuples if all(any(r[e.index] == e.positive for e in c) for r in rows))


@right
def until_nothing_changes(examples, k, epsilon, delta):
    """Sequential: stops once a fresh batch removes no clause."""
    hypothesis = CNF(clauses_of(examples.d, k))
    batch = math.ceil(math.log((len(hypothesis.clauses) + 1) / delta) / epsilon)
    while True:
        revised = fit(hypothesis.clauses, examples.draw(batch))
        if revised == hypothesis:
            return hypothesis
        hypothesis = revised


@right
def unseen_patterns(examples, k, epsilon, delta):
    """Forbids each unseen pattern on k variables, with the least size that Occam allows."""
    d, k = examples.d, min(k, examples.d)
    count = 2**k * math.comb(d, k)
    sample = examples.draw(
        math.ceil((math.log(delta) - count * math.log(2)) / math.log1p(-epsilon))
    )
    x, clauses = sample.points[sample.labels == 1], []
    for variables in combinations(range(d), k):
        unseen = set(product([False, True], repeat=k)) - set(map(tuple, x[:, variables].tolist()))
        clauses += [[~Literal(*pair) for pair in zip(variables, p, strict=True)] for p in unseen]
    return CNF(clauses)


@right
def spends_the_whole_budget(examples, k, epsilon, delta):
    """Draws exactly what the limit allows."""
    most = (2 * examples.d) ** k
    m = math.floor(8 * most * math.log(2 * most / delta) / epsilon)
    return fit(clauses_of(examples.d, k), examples.draw(m))


@wrong(caught_by="learns_any_cnf", mistake="misses_negations", misses="elimination")
def monotone(examples, k, epsilon, delta):
    """Builds clauses from the variables alone."""
    clauses = [c for c in clauses_of(examples.d, k) if all(each.positive for each in c)]
    return learn(clauses, examples, epsilon, delta)


@wrong(caught_by="learns_any_cnf", mistake="accepts_a_negative", misses="elimination")
def range_stops_short(examples, k, epsilon, delta):
    """Writes range(1, k), and so has no clause at all for k = 1."""
    return learn(clauses_of(examples.d, k - 1), examples, epsilon, delta)


@wrong(caught_by="learns_three_term_dnf", mistake="clauses_too_narrow", misses="elimination")
def pairs_at_most(examples, k, epsilon, delta):
    """Has loops for one literal and for two."""
    return learn(clauses_of(examples.d, min(k, 2)), examples, epsilon, delta)


@wrong(caught_by="learns_any_cnf", mistake="clause_too_wide", misses="elimination")
def always_three(examples, k, epsilon, delta):
    """Ignores k."""
    return learn(clauses_of(examples.d, 3), examples, epsilon, delta)


@wrong(caught_by="learns_any_cnf", mistake="fewer_variables_than_k", edge=True)
def exactly_k_literals(examples, k, epsilon, delta):
    """Has only tautologies when d < k."""
    clauses = [Clause(c) for c in combinations(all_literals(examples.d), k)]
    return learn(clauses, examples, epsilon, delta)


@wrong(caught_by="learns_any_cnf", mistake="wrong_label", misses="elimination")
def fits_the_negatives(examples, k, epsilon, delta):
    """Takes -1 for true."""
    clauses = clauses_of(examples.d, k)
    return fit(clauses, examples.draw(size(len(clauses), epsilon, delta)), label=-1)


@wrong(caught_by="learns_any_cnf", mistake="rejects_a_positive", misses="elimination")
def clause_as_bools(examples, k, epsilon, delta):
    """Forgets that a clause returns labels, and that -1 is true."""
    clauses = clauses_of(examples.d, k)
    sample = examples.draw(size(len(clauses), epsilon, delta))
    x = sample.points[sample.labels == 1]
    return CNF(clause for clause in clauses if clause(x).all())


@wrong(caught_by="learns_any_cnf", mistake="clause_too_wide", misses="elimination")
def memorises(examples, k, epsilon, delta):
    """Rules out each negative example with a clause on all d variables."""
    sample = examples.draw(size((2 * examples.d) ** k, epsilon, delta))
    negatives = sample.points[sample.labels == -1]
    return CNF([Literal(i, not value) for i, value in enumerate(row)] for row in negatives)


@wrong(caught_by="learns_any_cnf", mistake="draws_nothing", misses="elimination")
def always_true(examples, k, epsilon, delta):
    """Uses no examples, and so hopes for the budget's marks."""
    return CNF()


@wrong(caught_by="sample_covers_the_class", mistake="too_slow_in_class", misses="size_of_the_class")
def clauses_for_hypotheses(examples, k, epsilon, delta):
    """Takes the number of clauses for the size of the class."""
    clauses = clauses_of(examples.d, k)
    return fit(clauses, examples.draw(math.ceil(math.log(len(clauses) / delta) / epsilon)))


@wrong(caught_by="sample_covers_the_class", mistake="too_slow_in_class", misses="size_of_the_class")
def size_for_conjunctions(examples, k, epsilon, delta):
    """Counts 3^d hypotheses whatever k is."""
    m = math.ceil((examples.d * math.log(3) + math.log(1 / delta)) / epsilon)
    return fit(clauses_of(examples.d, k), examples.draw(m))


@wrong(caught_by="sample_earns_its_confidence", mistake="too_slow_in_delta", misses="confidence")
def no_delta(examples, k, epsilon, delta):
    """Drops the confidence."""
    return learn(clauses_of(examples.d, k), examples, epsilon, 1)


@wrong(
    caught_by="sample_earns_its_confidence",
    mistake="too_slow_in_epsilon",
    misses="size_of_the_class",
)
def fixed_size(examples, k, epsilon, delta):
    """Thinks 10,000 examples are plenty."""
    return fit(clauses_of(examples.d, k), examples.draw(10_000))


@wrong(
    caught_by="sample_earns_its_confidence",
    mistake="too_slow_in_epsilon",
    misses="size_of_the_class",
)
def no_epsilon(examples, k, epsilon, delta):
    """Forgets to divide by epsilon."""
    clauses = clauses_of(examples.d, k)
    m = math.ceil(len(clauses) * math.log(2) + math.log(1 / delta))
    return fit(clauses, examples.draw(m))


@wrong(caught_by="sample_earns_its_confidence", mistake="too_slow_in_delta", misses="confidence")
def misplaced_bracket(examples, k, epsilon, delta):
    """Divides only the first term by epsilon."""
    clauses = clauses_of(examples.d, k)
    m = math.ceil(len(clauses) * math.log(2) / epsilon + math.log(1 / delta))
    return fit(clauses, examples.draw(m))


@wrong(caught_by="sample_earns_its_confidence", mistake="sample_too_small", misses="confidence")
def base_ten(examples, k, epsilon, delta):
    """Reads 'log' as base 10."""
    clauses = clauses_of(examples.d, k)
    m = math.ceil((len(clauses) * math.log10(2) - math.log10(delta)) / epsilon)
    return fit(clauses, examples.draw(m))


@wrong(caught_by="learns_within_budget", mistake="too_fast_in_epsilon", edge=True)
def hoeffding(examples, k, epsilon, delta):
    """Squares epsilon."""
    return learn(clauses_of(examples.d, k), examples, 2 * epsilon**2, delta)


@wrong(caught_by="learns_within_budget", mistake="too_fast_in_d", edge=True)
def fresh_sample_for_each_clause(examples, k, epsilon, delta):
    """Draws the whole Occam size again for every clause."""
    clauses = clauses_of(examples.d, k)
    return fit(clauses, examples.draw(len(clauses) * size(len(clauses), epsilon, delta)))


@wrong(
    caught_by="learns_within_budget", mistake="far_too_many_examples", misses="size_of_the_class"
)
def as_on_the_slide(examples, k, epsilon, delta):
    """Grows with the class's size, not its logarithm."""
    clauses = clauses_of(examples.d, k)
    return fit(clauses, examples.draw((2 ** len(clauses) + 70) * math.ceil(1 / epsilon)))


@wrong(caught_by="learns_within_budget", mistake="constant_too_large", edge=True)
def plays_safe(examples, k, epsilon, delta):
    """Multiplies the size by 1,000."""
    return learn(clauses_of(examples.d, k), examples, epsilon / 1000, delta)


@wrong(caught_by="sample_covers_the_class", mistake="rejects_a_positive", edge=True)
def last_rows_only(examples, k, epsilon, delta):
    """Looks at no more than 1,500 stored rows."""
    clauses = clauses_of(examples.d, k)
    sample = examples.draw(size(len(clauses), epsilon, delta))
    x = sample.points[sample.labels == 1][-1500:]
    return CNF(clause for clause in clauses if (clause(x) == 1).all())


@wrong(caught_by="sample_covers_the_class", mistake="sample_capped", edge=True)
def at_most_two_million(examples, k, epsilon, delta):
    """Too few only when d is large and epsilon is small at once."""
    clauses = clauses_of(examples.d, k)
    return fit(clauses, examples.draw(min(size(len(clauses), epsilon, delta), 2 * 10**6)))
