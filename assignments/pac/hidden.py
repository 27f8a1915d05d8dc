"""The hidden checks, which carry the points."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress, islice, product
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit import (
    CNF,
    DNF,
    Conjunction,
    FiniteDistribution,
    Literal,
    Rectangle,
    all_literals,
    all_points,
    to_coordinates,
)
from sqkit.checking import SAMPLE_USAGE, Answer, corners
from sqkit.checking.odd_inputs import odd_rows
from sqref.pac_bounds import log_kcnf_count, log_term_dnf_count

from .public import (
    dnf_to_cnf,
    eliminate,
    learn_kcnf,
    occam_size,
    three_term_sizes,
    tightest_rectangle,
)
from .public.fitting import (
    NEVER,
    FittedSample,
    conjunction_case,
    expect_tightest,
    point_case,
    rectangle_case,
    whole_cube,
)
from .public.formulas import PLAIN, UNUSUAL, VARIABLES, disjoint_terms, expect_equivalent, groups
from .public.learning import (
    BUDGET,
    EASY,
    MOST_CLAUSES,
    CnfInstance,
    draws_at_least,
    expect_confident,
    expect_does_the_job,
    expect_learns,
    expect_thrifty,
    on_the_cube,
    scattered,
)
from .public.sizes import WASTE, Arguments, Right, expect_both_sizes, expect_occam


def budget(clauses: int, epsilon: float, delta: float) -> float:
    return BUDGET * clauses * math.log(clauses / delta) / epsilon


def _awkward(case: FittedSample) -> list[FittedSample]:
    nothing = case.without_positives()
    empty = replace(nothing, x=nothing.x[:0], positive=nothing.positive[:0], counts=case.counts[:0])
    return [case, case.lopsided(), case.contradicted(), nothing, empty]


def _odd_samples(d: int, bits: int, rng: Generator) -> Iterator[FittedSample]:
    """`bits` is 0 for a conjunction."""
    for x, positive in odd_rows(d, 3000, rng):
        fit: Conjunction | Rectangle = Rectangle.empty(d // bits, bits) if bits else NEVER
        if positive.any() and bits:
            z = to_coordinates(x[positive], bits)
            fit = Rectangle(z.min(axis=0), z.max(axis=0), bits)
        elif positive.any():
            true = np.stack([x[positive].all(axis=0), ~x[positive].any(axis=0)], axis=1)
            fit = Conjunction(compress(all_literals(d), true.ravel()))
        counts = rng.choice([1, 256, 2**32], len(x))  # where a narrow integer wraps to 0
        yield FittedSample(x, positive, counts, fit, bits)


def _random_groups(count: int, width: int, d: int, rng: Generator) -> list[list[Literal]]:
    chosen = (rng.permutation(d)[:width].tolist() for _ in range(count))
    return [[Literal(i, rng.random() < 0.5) for i in variables] for variables in chosen]


def least_size(log_class: float, epsilon: float, delta: float, ties: int = 1) -> int:
    """The first m that meets the definition. A tie within rounding meets it, unless ties = -1."""
    rounding = ties * (1e-9 + 1e-11 * log_class)

    def enough(m: int) -> bool:
        return log_class + m * math.log1p(-epsilon) <= math.log(delta) + rounding

    return bisect_left(range(10**15), True, key=enough)


def _right(log_class: float, epsilon: float, delta: float) -> Right:
    """Rounding goes the answer's way at both ends."""
    return least_size(log_class, epsilon, delta), WASTE * least_size(log_class, epsilon, delta, -1)


def occam_cases(calls: Iterable[Arguments]) -> dict[Arguments, Right]:
    found = {(size, e, p): _right(math.log(size), e, p) for size, e, p in calls}
    return found | {call: (1, WASTE) for call in found if call == (1, 0.5, 0.5)}  # an exact tie


def three_term_cases(calls: Iterable[Arguments]) -> dict[Arguments, tuple[Right, Right]]:
    return {
        (d, e, p): (_right(log_term_dnf_count(d, 3), e, p), _right(log_kcnf_count(d, 3), e, p))
        for d, e, p in calls
    }


def _between(firsts: Iterable[int], rng: Generator) -> list[Arguments]:
    """Accuracies and confidences that are not round, where a size may round the wrong way."""
    draws = [
        (first, *(0.5 * 10 ** -rng.uniform(0, [3.6, top]))) for first in firsts for top in (1, 29)
    ]
    return [(first, float(f"{e:.3g}"), float(f"{p:.3g}")) for first, e, p in draws]


def _ends() -> list[dict[str, Any]]:
    """The corners of the ranges, where the largest d depends on k. A large d is slow."""
    found = corners(learn_kcnf.ranges, pairs=True)
    for end in found:
        end["d"] = min(end["d"], int(MOST_CLAUSES ** (1 / end["k"]) / 2))
    return found


def _sparse(k: int, d: int, epsilon: float, delta: float, rng: Generator) -> CnfInstance:
    """A few random points, of which most are negative. One clause is on the last variables."""
    width = min(k, d)
    clause = [Literal(d - 1 - i, rng.random() < 0.5) for i in range(width)]
    x = rng.random((24, d)) < 0.5
    for literal in clause:
        x[:12, literal.index] = not literal.positive
    x[12:, clause[0].index] = clause[0].positive
    weights = np.where(np.arange(24) < 12, 0.7, 0.3)
    return CnfInstance(CNF([clause]), FiniteDistribution(x, weights), k, epsilon, delta)


def _crowded(rng: Generator) -> CnfInstance:
    """As many points as there may be. The twelve lightest, far apart, each decide a clause."""
    x, deciding = np.ones((2000, 23), dtype=np.bool_), np.linspace(0, 1999, 12).astype(int)
    x[:, 12:] = all_points(11)[rng.permutation(2048)[:2000]]
    x[deciding, np.arange(12)] = False
    weights = np.ones(2000)
    weights[deciding] = 0.6
    return CnfInstance(CNF(), FiniteDistribution(x, weights), 1, 0.0002)


@eliminate.check(points=2)
def finds_the_most_specific_conjunction(answer: Answer, rng: Generator) -> None:
    """Finds the most specific conjunction, from the empty one to a full one, for d = 1 to 100."""
    shapes = [(4, 2), (1, 0), (1, 1), (5, 5), (6, 0), (12, 5), (100, 40)]
    expect_tightest(answer, [conjunction_case(d, size, rng) for d, size in shapes])


@eliminate.check(points=1)
def eliminates_on_any_sample(answer: Answer, rng: Generator) -> None:
    """Handles uneven counts, conflicting labels, no positive example and no example at all."""
    for d in (5, 1, 100):
        expect_tightest(answer, _awkward(conjunction_case(d, (d + 1) // 2, rng)))
    expect_tightest(answer, [conjunction_case(6, 2, rng).crowded(), whole_cube(9)])
    expect_tightest(answer, [*_odd_samples(3, 0, rng), *_odd_samples(70, 0, rng)])


@tightest_rectangle.check(points=2)
def finds_the_tightest_rectangle(answer: Answer, rng: Generator) -> None:
    """Finds the tightest rectangle, from one point to the whole grid, in 1 to 8 dimensions."""
    cases = [rectangle_case(k, bits, rng) for k, bits in ((2, 5), (1, 4), (3, 6), (8, 12))]
    whole = [rectangle_case(2, bits, rng, whole=True) for bits in (1, 5)]
    expect_tightest(answer, [*cases, point_case(3, 4, rng), *whole])


@tightest_rectangle.check(points=1)
def boxes_any_sample(answer: Answer, rng: Generator) -> None:
    """Handles uneven counts, conflicting labels, no positive example, no example and 60 bits."""
    expect_tightest(answer, [*_awkward(rectangle_case(3, 5, rng)), rectangle_case(1, 60, rng)])
    expect_tightest(answer, [rectangle_case(2, 4, rng).crowded(), *_odd_samples(10, 5, rng)])
    expect_tightest(answer, islice(_odd_samples(10, 2, rng), 9))  # the same rows, read otherwise
    for end in corners(tightest_rectangle.ranges):
        k, bits = end["k"], end["bits"]
        at_the_edges = [point_case(k, bits, rng, at) for at in (0, 2**bits - 1)]
        expect_tightest(answer, [*_awkward(at_the_edges[0]), at_the_edges[1]])
        expect_tightest(answer, [rectangle_case(k, bits, rng, whole=bits < 4)])


@occam_size.check(points=1)
def occam_for_ordinary_values(answer: Answer, rng: Generator) -> None:
    """Is enough, and not wasteful, for typical classes and accuracies."""
    size, epsilon = int(rng.integers(10**5, 10**6)), float(rng.uniform(0.01, 0.03))
    expect_occam(
        answer, occam_cases([(50, 0.2, 0.1), (size, epsilon, 0.01), (10**15, 0.001, 0.05)])
    )


@occam_size.check(points=1)
def occam_at_the_extremes(answer: Answer, rng: Generator) -> None:
    """Is enough, and not wasteful, at the ends of every range."""
    settings = [(1, 0.5, 0.5), (1, 0.4, 0.5), (2, 0.5, 1e-30), (3, 1e-4, 0.5), (10**290, 0.5, 0.5)]
    # Where few examples are enough, every rounding counts.
    settings += product((1, 2, 3, 8), (0.499, 0.4, 0.3), (0.5, 0.36, 0.26, 0.13, 0.1, 0.049))
    settings += product([1000], (1.4e-4, 1e-4), (1e-15, 1e-30))  # alike, once they are rounded
    ends = [tuple(end.values()) for end in corners(occam_size.ranges)]
    expect_occam(
        answer, occam_cases([*settings, *ends, *_between((1, 2, 3, 7, 2**63, 2**64), rng)])
    )


@dnf_to_cnf.check(points=2)
def converts_three_terms(answer: Answer, rng: Generator) -> None:
    """Converts three terms of any lengths, on up to 30 variables."""
    lengths = [(1, 1, 1), (1, 3, 2), (4, 2, 4), (9, 10, 11)]
    expect_equivalent(answer, [PLAIN, *(disjoint_terms(each, rng) for each in lengths)], rng)


@dnf_to_cnf.check(points=1)
def converts_any_terms(answer: Answer, rng: Generator) -> None:
    """Converts fewer terms, empty or contradictory terms, and terms that share variables."""
    overlapping = [DNF(_random_groups(3, width, 6, rng)) for width in (3, 4, 5)]
    # Every way for one, two or three terms to be empty, contradictory, plain or opposed.
    kinds = groups([], [0, ~0], [0], [~0], [~0, 1])
    shapes = [DNF(terms) for n in (1, 2, 3) for terms in product(kinds, repeat=n)]
    long = [
        DNF(_random_groups(count, width, VARIABLES, rng)) for count, width in ((1, 30), (3, 12))
    ]
    long += [DNF([[Literal(i, i % 2 == odd) for i in range(VARIABLES)]]) for odd in (0, 1)]
    expect_equivalent(answer, [PLAIN, *UNUSUAL, *overlapping, *shapes, *long], rng)


@learn_kcnf.check(points=2)
def learns_any_cnf(answer: Answer, rng: Generator) -> None:
    """Learns always true, always false and random targets for k = 1, 2 and 3, down to d = 1."""
    constant = [on_the_cube(target, 2, 2) for target in (CNF(), CNF([[]]))]
    tiny = [on_the_cube(CNF(groups([~0])), 1, 2), on_the_cube(CNF(groups([0, ~1])), 2, 3)]
    mixed = [on_the_cube(CNF(_random_groups(k + 1, k, 5, rng)), 5, k) for k in (1, 2, 3)]
    expect_learns(answer, [*EASY, *constant, *tiny, *mixed], rng)
    expect_learns(answer, [on_the_cube(CNF(), 9, 1)], rng)  # each literal is false on 256 rows


@learn_kcnf.check(points=1)
def learns_three_term_dnf(answer: Answer, rng: Generator) -> None:
    """Learns 3-term DNFs with k = 3, under uniform and skewed weights."""
    expect_does_the_job(answer, rng)
    skewed = FiniteDistribution(all_points(6), 10 ** rng.uniform(-1, 0, 64))
    other = on_the_cube(DNF(_random_groups(3, 3, 6, rng)), 6, 3)
    expect_learns(answer, [on_the_cube(PLAIN, 6, 3), replace(other, distribution=skewed)], rng)


@learn_kcnf.check(points=1)
def sample_covers_the_class(answer: Answer, rng: Generator) -> None:
    """Draws enough examples when many rare points each decide a clause."""
    expect_learns(answer, EASY, rng)  # so that a plain mistake is shown on a small instance
    expect_learns(answer, [scattered(80, 1, rng)], rng, patience=2)
    expect_learns(answer, [scattered(11, 3, rng), _crowded(rng)], rng)
    # A large delta gives the smallest samples, and the earliest stops.
    expect_learns(answer, [scattered(60, 1, rng, 0.1, 0.4)], rng, patience=2)
    for d in (1, 2):
        few = replace(on_the_cube(CNF(), d, 3), epsilon=0.98 / 2**d, delta=0.5)
        expect_learns(answer, [few], rng, patience=2)
    for end in _ends():
        expect_learns(answer, [_sparse(**end, rng=rng)], rng)
    # Only a sample that seems small at the smallest epsilon meets the costly instance.
    for d, k, size in ((1999, 1, 1999), (52, 2, 1326)):
        if not draws_at_least(answer, d, k, 1e-4, 2800 * size, rng):
            expect_learns(answer, [scattered(d, k, rng, 1e-4, 0.01)], rng)


@learn_kcnf.check(points=1)
def sample_earns_its_confidence(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for delta = 1e-30."""
    expect_does_the_job(answer, rng)
    for epsilon in (0.05, 0.45, 1e-4):
        expect_confident(answer, epsilon, rng)


@learn_kcnf.check(kind=SAMPLE_USAGE, points=2)
def learns_within_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the budget as d, 1/epsilon and 1/delta grow."""
    expect_thrifty(answer, budget, [2, 5, 10, 20], rng, [end for end in _ends() if end["d"] == 1])


@three_term_sizes.check(points=2)
def sizes_for_both_classes(answer: Answer, rng: Generator) -> None:
    """Both sizes are enough, and not wasteful, for d = 3 to 100."""
    settings = [
        (5, 0.1, 0.05),
        (3, 1e-4, 0.5),
        (4, 0.5, 1e-30),
        (10, 0.5, 0.5),  # the usual estimate wastes most here, so a loose count has least room
        (int(rng.integers(15, 40)), 0.01, 0.01),
    ]
    ends = [tuple(end.values()) for end in corners(three_term_sizes.ranges, pairs=True)]
    expect_both_sizes(
        answer, three_term_cases([*settings, *ends, *_between((3, 4, 6, 13, 41), rng)])
    )


@eliminate.idea
@tightest_rectangle.idea
def tightest_fit(answer: Answer, rng: Generator) -> None:
    """It fits the positive examples as tightly as its class allows."""
    boxes = [rectangle_case(2, 5, rng), rectangle_case(3, 6, rng)]
    conjunctions = [conjunction_case(4, 2, rng), conjunction_case(8, 5, rng)]
    expect_tightest(answer, conjunctions if answer.task == "eliminate" else boxes)


@occam_size.idea
def occams_bound(answer: Answer, rng: Generator) -> None:
    """It grows with the logarithms of the class's size and of 1/δ, and with 1/ε."""
    expect_occam(answer, occam_cases([(10**6, 0.1, 0.05), (1000, 0.05, 1e-9), (10**12, 0.02, 0.1)]))


@dnf_to_cnf.idea
def distributive_law(answer: Answer, rng: Generator) -> None:
    """It takes a literal from every term, in every way."""
    expect_equivalent(answer, [PLAIN, disjoint_terms([2, 3, 2], rng)], rng)


@learn_kcnf.idea
def elimination(answer: Answer, rng: Generator) -> None:
    """It starts from every short clause, and drops those that a positive example refutes."""
    expect_learns(answer, [*EASY, on_the_cube(PLAIN, 6, 3)], rng)


@learn_kcnf.idea
def size_of_the_class(answer: Answer, rng: Generator) -> None:
    """Its sample grows with the size of the class."""
    expect_learns(answer, [scattered(60, 1, rng), scattered(11, 3, rng)], rng)


@learn_kcnf.idea
def confidence(answer: Answer, rng: Generator) -> None:
    """Its sample grows as δ shrinks."""
    expect_confident(answer, 0.05, rng)


@three_term_sizes.idea
def sizes_of_the_classes(answer: Answer, rng: Generator) -> None:
    """It counts the members of both classes."""
    expect_both_sizes(answer, three_term_cases([(9, 0.2, 0.05), (8, 0.3, 0.001)]))
