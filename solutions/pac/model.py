import itertools
import math

from sqkit import (
    CNF,
    DNF,
    Clause,
    Conjunction,
    ExampleOracle,
    Literal,
    Rectangle,
    Sample,
    all_literals,
    to_coordinates,
)


def eliminate(sample: Sample) -> Conjunction:
    """The most specific conjunction that accepts every positive example.

    With no positive example, that is one which is always false.
    """
    ### BEGIN SOLUTION
    positives = sample.points[sample.labels == 1]
    d = sample.points.shape[1]
    return Conjunction(literal for literal in all_literals(d) if literal(positives).all())
    ### END SOLUTION


def tightest_rectangle(sample: Sample, bits: int) -> Rectangle:
    """The smallest rectangle that holds every positive example.

    Each point is k coordinates of `bits` bits. With no positive example, the
    rectangle is empty.
    """
    ### BEGIN SOLUTION
    positives = to_coordinates(sample.points, bits)[sample.labels == 1]
    if len(positives) == 0:
        return Rectangle.empty(positives.shape[1], bits)
    return Rectangle(positives.min(axis=0), positives.max(axis=0), bits)
    ### END SOLUTION


def occam_size(class_size: int, epsilon: float, delta: float) -> int:
    """A whole m with class_size * (1 - epsilon)^m <= delta, at most twice the least such m."""
    ### BEGIN SOLUTION
    # 1 - epsilon <= exp(-epsilon). The logarithms are apart, as class_size / delta can overflow.
    return math.ceil((math.log(class_size) - math.log(delta)) / epsilon)
    ### END SOLUTION


def dnf_to_cnf(dnf: DNF) -> CNF:
    """A CNF that equals `dnf` on every point, with at most 3 literals in each clause.

    `dnf` has at most 3 terms.
    """
    ### BEGIN SOLUTION
    # The distributive law: one clause for each way to take a literal from every term.
    return CNF(Clause(choice) for choice in itertools.product(*dnf.terms))
    ### END SOLUTION


def learn_kcnf(examples: ExampleOracle, k: int, epsilon: float, delta: float) -> CNF:
    """A CNF with at most k literals in each clause, learnt from examples of a k-CNF.

    With probability at least 1 - delta, its error is at most epsilon.
    """
    ### BEGIN SOLUTION
    literals: list[Literal] = all_literals(examples.d)
    clauses = [
        Clause(chosen)
        for width in range(1, k + 1)
        for chosen in itertools.combinations(literals, width)
    ]
    # Each clause is in or out of a hypothesis, and the result agrees with the whole sample.
    sample = examples.draw(occam_size(2 ** len(clauses), epsilon, delta))
    positives = sample.points[sample.labels == 1]
    return CNF(clause for clause in clauses if (clause(positives) == 1).all())
    ### END SOLUTION


def three_term_sizes(d: int, epsilon: float, delta: float) -> tuple[int, int]:
    """Occam sizes (proper, improper) for learning a 3-term DNF on d variables.

    The first is for ordered triples of terms. The second is for sets of clauses
    on exactly three different variables.
    """
    ### BEGIN SOLUTION
    terms = 3**d + 1  # each variable is absent, plain or negated; or the term is always false
    clauses = 8 * math.comb(d, 3)
    return occam_size(terms**3, epsilon, delta), occam_size(2**clauses, epsilon, delta)
    ### END SOLUTION
