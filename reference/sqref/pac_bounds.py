"""How many noise-free examples a consistent learner needs. Sizes are rounded up."""

import math

from sqkit import ArgumentError, validate
from sqref.bounds import rounded_size, union_log
from sqref.kcnf import clause_count


def _occam(log_class_size: float, epsilon: float, delta: float) -> int:
    confidence = -math.log(validate.fraction(delta, "delta"))
    return rounded_size(log_class_size + confidence, validate.fraction(epsilon, "epsilon"))


def occam_size(class_size: int, epsilon: float, delta: float) -> int:
    """ln(|H|/delta) / epsilon: no member of H with error above epsilon fits so many examples."""
    return _occam(math.log(validate.whole(class_size, "class_size", least=1)), epsilon, delta)


def log_term_dnf_count(d: int, terms: int) -> float:
    """terms·ln(3^d + 1): a term omits, has or negates each variable, or else is always false."""
    d, terms = validate.whole(d, "d", least=1), validate.whole(terms, "terms", least=1)
    return terms * (d * math.log(3) + math.log1p(3.0**-d))


def log_kcnf_count(d: int, k: int) -> float:
    """2^k·C(d, k)·ln 2: each clause on exactly k variables is in or out."""
    clauses = clause_count(validate.whole(d, "d", least=1), validate.whole(k, "k", least=1))
    if clauses > 10**300:
        raise ArgumentError("The number of clauses overflows a float. Use a smaller k.")
    return clauses * math.log(2)


def term_dnf_size(d: int, terms: int, epsilon: float, delta: float) -> int:
    """Occam's size for DNFs of so many terms. With one term, they are the conjunctions."""
    return _occam(log_term_dnf_count(d, terms), epsilon, delta)


def kcnf_size(d: int, k: int, epsilon: float, delta: float) -> int:
    """Occam's size for k-CNF."""
    return _occam(log_kcnf_count(d, k), epsilon, delta)


def three_term_sizes(d: int, epsilon: float, delta: float) -> tuple[int, int]:
    """Occam's sizes for learning a 3-term DNF properly, and as a 3-CNF."""
    return term_dnf_size(d, 3, epsilon, delta), kcnf_size(d, 3, epsilon, delta)


def rectangle_size(k: int, epsilon: float, delta: float) -> int:
    """(2k/epsilon)·ln(2k/delta): each of 2k strips of mass epsilon/(2k) gets an example."""
    faces = 2 * validate.whole(k, "k", least=1)
    return rounded_size(faces * union_log(faces, delta, "k"), validate.fraction(epsilon, "epsilon"))


def vc_size(dimension: int, epsilon: float, delta: float) -> int:
    """(2/epsilon)·log₂(2·(2em/V)^V/delta), solved for m: enough for a class of VC dimension V.

    By the double-sample argument and Sauer's lemma, which need m ≥ 8/epsilon and m ≥ V.
    """
    v = validate.whole(dimension, "dimension", least=1)
    epsilon, confidence = validate.fraction(epsilon, "epsilon"), union_log(2, delta, "sides")
    m = max(v, rounded_size(8, epsilon))
    while True:  # the right side is concave in m, so this climbs to the least solution
        needed = rounded_size(
            2 * (v * (1 + math.log(2 * m / v)) + confidence), math.log(2), epsilon
        )
        if needed <= m:
            return m
        m = needed


def vc_lower_size(dimension: int, epsilon: float) -> int:
    """(V - 1) / (32·epsilon): with fewer, every learner fails somewhere with chance over 1/100.

    It spreads mass 8·epsilon over V - 1 shattered points, and so needs epsilon ≤ 1/8.
    """
    v, epsilon = validate.whole(dimension, "dimension", 2), validate.fraction(epsilon, "epsilon")
    if epsilon > 1 / 8:
        raise ArgumentError(f"The lower bound needs epsilon ≤ 1/8, not {epsilon:g}.")
    return rounded_size(v - 1, 32, epsilon)
