"""Learning from noise-free examples: fit the sample, and let its size do the rest."""

import math
from itertools import combinations, product

import numpy as np

from sqkit import (
    CNF,
    DNF,
    ArgumentError,
    Clause,
    Conjunction,
    ExampleOracle,
    LearnerError,
    Points,
    Rectangle,
    Sample,
    all_literals,
    to_coordinates,
    validate,
)
from sqkit.concepts import F
from sqkit.dnf_search import MAX_VARIABLES, search_three_term_dnf
from sqref.arguments import example_dimension
from sqref.kcnf import MAX_CLAUSES, clause_count
from sqref.pac_bounds import kcnf_size, rectangle_size, term_dnf_size
from sqref.rectangles import bits_per_axis


def _positives(sample: Sample) -> Points:
    if not isinstance(sample, Sample):
        raise ArgumentError(
            f"Expected a Sample, not a {type(sample).__name__}. "
            "Pass examples.draw(m), or Sample(points, labels)."
        )
    validate.whole(sample.points.shape[1], "The number of variables", least=1)
    return sample.points[(sample.labels > 0) & (sample.counts > 0)]


def _require_few(clauses: int) -> None:
    if clauses > MAX_CLAUSES:
        raise ArgumentError(
            f"That needs more than {MAX_CLAUSES:,} clauses. Use fewer variables, or a smaller k."
        )


def eliminate(sample: Sample) -> Conjunction:
    """The most specific conjunction that accepts every positive example."""
    x = _positives(sample)
    return Conjunction(literal for literal in all_literals(x.shape[1]) if literal(x).all())


def tightest_rectangle(sample: Sample, bits: int) -> Rectangle:
    """The smallest rectangle that holds every positive example."""
    z = to_coordinates(_positives(sample), bits)
    if not len(z):
        return Rectangle.empty(z.shape[1], bits)
    return Rectangle(z.min(axis=0), z.max(axis=0), bits)


def dnf_to_cnf(dnf: DNF) -> CNF:
    """A k-term DNF as an equivalent k-CNF, by the distributive law."""
    if not isinstance(dnf, DNF):
        raise ArgumentError(f"Expected a DNF, not a {type(dnf).__name__}. Pass DNF(terms).")
    _require_few(math.prod(len(term.literals) for term in dnf.terms))
    return CNF(product(*dnf.terms))


def eliminate_clauses(sample: Sample, k: int) -> CNF:
    """The most specific k-CNF that accepts every positive example."""
    x, k = _positives(sample), validate.whole(k, "k", least=1)
    d = x.shape[1]
    _require_few(clause_count(d, k))
    literals, width = all_literals(d), min(k, d)
    places = 1 << np.arange(width)
    kept = []
    for variables in combinations(range(d), width):
        # A clause is false on one pattern of its variables, and stays if no positive shows that.
        seen = np.bincount(x[:, variables] @ places, minlength=1 << width)
        for pattern in np.flatnonzero(seen == 0).tolist():
            kept.append(
                Clause(literals[2 * v + (pattern >> i & 1)] for i, v in enumerate(variables))
            )
    return CNF(kept)


def _consistent(hypothesis: F, sample: Sample, kind: str) -> F:
    """The guarantees are for a hypothesis that fits. The most specific one does if any does."""
    if ((hypothesis(sample.points) != sample.labels) & (sample.counts > 0)).any():
        raise LearnerError(
            f"No {kind} agrees with these examples. If labels are noisy, use rcn_from_sq."
        )
    return hypothesis


def pac_conjunction(examples: ExampleOracle, epsilon: float, delta: float) -> Conjunction:
    """A conjunction with error ≤ epsilon, with probability ≥ 1 - delta."""
    size = term_dnf_size(example_dimension(examples), 1, epsilon, delta)
    sample = examples.draw(size)
    return _consistent(eliminate(sample), sample, "conjunction")


def pac_rectangle(examples: ExampleOracle, k: int, epsilon: float, delta: float) -> Rectangle:
    """The same for a rectangle on k coordinates of d/k bits."""
    bits = bits_per_axis(example_dimension(examples), validate.whole(k, "k", least=1))
    sample = examples.draw(rectangle_size(k, epsilon, delta))
    return _consistent(tightest_rectangle(sample, bits), sample, "rectangle")


def learn_kcnf(examples: ExampleOracle, k: int, epsilon: float, delta: float) -> CNF:
    """The same for a k-CNF, and so for a k-term DNF."""
    d, k = example_dimension(examples), validate.whole(k, "k", least=1)
    _require_few(clause_count(d, k))
    sample = examples.draw(kcnf_size(d, k, epsilon, delta))
    return _consistent(eliminate_clauses(sample, k), sample, f"{k}-CNF")


def learn_three_term_dnf(examples: ExampleOracle, epsilon: float, delta: float) -> CNF:
    """Improperly, as a 3-CNF: polynomial time, and examples that grow like d³."""
    return learn_kcnf(examples, 3, epsilon, delta)


def learn_three_term_dnf_properly(examples: ExampleOracle, epsilon: float, delta: float) -> DNF:
    """By exhaustive search: exponential time, and examples that grow like d."""
    d = example_dimension(examples)
    if d > MAX_VARIABLES:
        raise ArgumentError(
            f"The search takes exponential time: use d ≤ {MAX_VARIABLES}, or learn_three_term_dnf."
        )
    return search_three_term_dnf(examples.draw(term_dnf_size(d, 3, epsilon, delta)))
