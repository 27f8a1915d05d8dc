"""The tasks of `pac`, and their public checks."""

from numpy.random import Generator

from sqkit.checking import SAMPLE_USAGE, Answer, Task, check
from sqkit.concepts import CNF, DNF
from sqkit.selfchecks.pac_fitting import (
    conjunction_case,
    expect_tightest,
    point_case,
    rectangle_case,
)
from sqkit.selfchecks.pac_formulas import (
    PLAIN,
    UNUSUAL,
    VARIABLES,
    disjoint_terms,
    expect_equivalent,
    groups,
)
from sqkit.selfchecks.pac_learning import (
    EASY,
    LIMITS,
    expect_confident,
    expect_learns,
    expect_thrifty,
    on_the_cube,
    scattered,
)
from sqkit.selfchecks.pac_sizes import WASTE, expect_both_sizes, expect_occam, listed_counts

_SIZE = f"To be correct, a size must also be at most {WASTE} times the least that is enough."

TASKS = [
    Task("eliminate"),
    Task("tightest_rectangle"),
    Task("occam_size", _SIZE),
    Task("dnf_to_cnf", f"Both formulas use only the variables $x_0$ to $x_{{{VARIABLES - 1}}}$."),
    Task("learn_kcnf", LIMITS),
    Task("three_term_sizes", _SIZE),
]


@check(task="eliminate")
def eliminates_on_small_samples(answer: Answer, rng: Generator) -> None:
    """Finds the most specific conjunction for small samples."""
    expect_tightest(
        answer, [conjunction_case(d, size, rng) for d, size in ((4, 2), (6, 3), (3, 0))]
    )


@check(task="eliminate")
def eliminates_on_odd_samples(answer: Answer, rng: Generator) -> None:
    """Copes with uneven counts, clashing labels and no positive example."""
    case = conjunction_case(4, 2, rng)
    expect_tightest(answer, [case, case.lopsided(), case.contradicted(), case.without_positives()])


@check(task="tightest_rectangle")
def boxes_small_samples(answer: Answer, rng: Generator) -> None:
    """Finds the tightest rectangle in one, two and three dimensions."""
    cases = [rectangle_case(k, 4, rng) for k in (2, 1, 3)]
    expect_tightest(answer, [*cases, point_case(2, 3, rng)])


@check(task="tightest_rectangle")
def boxes_odd_samples(answer: Answer, rng: Generator) -> None:
    """Copes with uneven counts, clashing labels and no positive example."""
    case = rectangle_case(2, 4, rng)
    expect_tightest(answer, [case, case.lopsided(), case.contradicted(), case.without_positives()])


@check(task="occam_size")
def occam_on_a_few_classes(answer: Answer, rng: Generator) -> None:
    """Is enough, and not wasteful, for small and large classes."""
    settings = [(100, 0.1, 0.05), (2, 0.01, 1e-9), (1, 0.4, 0.5), (10**290, 0.001, 1e-20)]
    expect_occam(answer, settings)


@check(task="dnf_to_cnf")
def converts_plain_formulas(answer: Answer, rng: Generator) -> None:
    """Converts three terms that share no variable."""
    expect_equivalent(answer, [PLAIN, disjoint_terms([1, 4, 3], rng)], rng)


@check(task="dnf_to_cnf")
def converts_odd_formulas(answer: Answer, rng: Generator) -> None:
    """Converts fewer terms, empty terms and terms that share variables."""
    expect_equivalent(answer, [PLAIN, *UNUSUAL], rng)


@check(task="learn_kcnf")
def learns_small_cnfs(answer: Answer, rng: Generator) -> None:
    """Learns small targets for k = 1, 2 and 3, one of them a 3-term DNF."""
    dnf = DNF(groups([0, ~1], [1, 2], [~0, ~2, 3]))
    short = CNF(groups([0, ~1]))
    expect_learns(answer, [*EASY, on_the_cube(dnf, 4, 3), on_the_cube(short, 2, 3)], rng)


@check(task="learn_kcnf")
def draws_enough(answer: Answer, rng: Generator) -> None:
    """Draws enough examples when many points are rare, and when delta is tiny."""
    expect_learns(answer, [scattered(16, 2, rng)], rng)
    expect_confident(answer, 0.01, rng)


@check(task="learn_kcnf", kind=SAMPLE_USAGE)
def learns_on_a_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the budget of examples."""
    expect_thrifty(answer, [2, 4, 8], rng)


@check(task="three_term_sizes")
def sizes_for_tiny_classes(answer: Answer, rng: Generator) -> None:
    """Both sizes fit the classes on three and four variables, counted one by one."""
    expect_both_sizes(answer, [(4, 0.1, 0.05), (3, 0.001, 0.5), (3, 0.01, 1e-30)], listed_counts)
