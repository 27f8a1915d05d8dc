"""The tasks, and their public checks."""

from numpy.random import Generator

from sqkit.checking import SAMPLE_USAGE, Answer, Range, Task
from sqkit.checking.budgets import Recorded
from sqkit.concepts import CNF, DNF

from .fitting import (
    conjunction_case,
    expect_tightest,
    point_case,
    rectangle_case,
)
from .formulas import (
    PLAIN,
    UNUSUAL,
    VARIABLES,
    disjoint_terms,
    expect_equivalent,
    groups,
)
from .learning import (
    EASY,
    LIMITS,
    MOST_CLAUSES,
    expect_confident,
    expect_learns,
    expect_thrifty,
    on_the_cube,
    scattered,
)
from .sizes import WASTE, expect_both_sizes, expect_occam

EPSILON, DELTA = Range("epsilon", r"\varepsilon", 1e-4, 0.5), Range("delta", r"\delta", 1e-30, 0.5)
_SIZE = (
    f"A size must also be at most {WASTE} times the smallest one that is enough. That factor "
    r"leaves room for the usual estimate $1 - \varepsilon \le e^{-\varepsilon}$."
)

eliminate = Task("eliminate", ranges=[Range("d", "d", 1, 100)], huge_samples=True)
tightest_rectangle = Task(
    "tightest_rectangle",
    ranges=[Range("k", "k", 1, 8), Range("bits", r"\mathrm{bits}", 1, 60)],
    huge_samples=True,
)
occam_size = Task(
    "occam_size", _SIZE, ranges=[Range("class_size", "|H|", 1, 10**290), EPSILON, DELTA]
)
dnf_to_cnf = Task(
    "dnf_to_cnf", f"Both formulas use only the variables $x_0$ to $x_{{{VARIABLES - 1}}}$."
)
learn_kcnf = Task(
    "learn_kcnf",
    LIMITS,
    ranges=[Range("k", "k", 1, 3), Range("d", "d", 1, MOST_CLAUSES // 2), EPSILON, DELTA],
    huge_samples=True,
)
three_term_sizes = Task("three_term_sizes", _SIZE, ranges=[Range("d", "d", 3, 100), EPSILON, DELTA])

# The arguments of a call, with the least size that is right and the most.
CLASSES = {
    (100, 0.1, 0.05): (73, 146),
    (2, 0.01, 1e-9): (2131, 4262),
    (1, 0.4, 0.5): (2, 4),
    (10**290, 0.001, 1e-20): (713445, 1426890),
}
TINY_CLASSES = {
    (4, 0.1, 0.05): ((154, 308), (239, 478)),
    (3, 0.001, 0.5): ((10685, 21370), (6236, 12472)),
    (3, 0.01, 1e-30): ((7868, 15736), (7425, 14850)),
}


@eliminate.check
def eliminates_on_small_samples(answer: Answer, rng: Generator) -> None:
    """Finds the most specific conjunction for small samples."""
    expect_tightest(
        answer, [conjunction_case(d, size, rng) for d, size in ((4, 2), (6, 3), (3, 0))]
    )


@eliminate.check
def eliminates_on_odd_samples(answer: Answer, rng: Generator) -> None:
    """Handles uneven counts, conflicting labels and no positive example."""
    case = conjunction_case(4, 2, rng)
    expect_tightest(answer, [case, case.lopsided(), case.contradicted(), case.without_positives()])


@tightest_rectangle.check
def boxes_small_samples(answer: Answer, rng: Generator) -> None:
    """Finds the tightest rectangle in one, two and three dimensions."""
    cases = [rectangle_case(k, 4, rng) for k in (2, 1, 3)]
    expect_tightest(answer, [*cases, point_case(2, 3, rng)])


@tightest_rectangle.check
def boxes_odd_samples(answer: Answer, rng: Generator) -> None:
    """Handles uneven counts, conflicting labels and no positive example."""
    case = rectangle_case(2, 4, rng)
    expect_tightest(answer, [case, case.lopsided(), case.contradicted(), case.without_positives()])


@occam_size.check
def occam_on_a_few_classes(answer: Answer, rng: Generator) -> None:
    """Is enough, and not wasteful, for small and large classes."""
    expect_occam(answer, CLASSES)


@dnf_to_cnf.check
def converts_plain_formulas(answer: Answer, rng: Generator) -> None:
    """Converts three terms that share no variable."""
    expect_equivalent(answer, [PLAIN, disjoint_terms([1, 4, 3], rng)], rng)


@dnf_to_cnf.check
def converts_odd_formulas(answer: Answer, rng: Generator) -> None:
    """Converts fewer terms, empty terms and terms that share variables."""
    expect_equivalent(answer, [PLAIN, *UNUSUAL], rng)


@learn_kcnf.check
def learns_small_cnfs(answer: Answer, rng: Generator) -> None:
    """Learns small targets for k = 1, 2 and 3, one of them a 3-term DNF."""
    dnf = DNF(groups([0, ~1], [1, 2], [~0, ~2, 3]))
    short = CNF(groups([0, ~1]))
    expect_learns(answer, [*EASY, on_the_cube(dnf, 4, 3), on_the_cube(short, 2, 3)], rng)


@learn_kcnf.check
def draws_enough(answer: Answer, rng: Generator) -> None:
    """Draws enough examples when many points are rare, and when delta is tiny."""
    expect_learns(answer, [scattered(16, 2, rng)], rng)
    expect_confident(answer, 0.01, rng)


@learn_kcnf.check(kind=SAMPLE_USAGE)
def learns_on_a_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the budget of examples."""
    expect_thrifty(answer, Recorded(__file__, "examples"), [2, 4, 8], rng)


@three_term_sizes.check
def sizes_for_tiny_classes(answer: Answer, rng: Generator) -> None:
    """Both sizes fit the classes on three and four variables, counted one by one."""
    expect_both_sizes(answer, TINY_CLASSES)
