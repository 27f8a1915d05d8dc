"""The tasks, and their public checks."""

from numpy.random import Generator

from sqkit.checking import SAMPLE_USAGE, Answer, Task

from . import examples as clean
from . import game, noisy, queries, systems
from .learners import (
    by_groups,
    expect_defeated,
    guesses,
    ladder,
    off_centre,
)
from .noisy import Blocks
from .queries import agreement, expect_counted, group, lopsided, telling
from .systems import LADDER, System, expect_solved, small_systems

solve_parity = Task("solve_parity", ranges=systems.RANGES)
learn_parity = Task("learn_parity", clean.LIMITS, ranges=clean.RANGES)
count_ruled_out = Task("count_ruled_out", ranges=queries.RANGES)
parity_adversary = Task("parity_adversary", game.LIMITS, ranges=queries.RANGES[:1])
learn_noisy_parity = Task(
    "learn_noisy_parity", noisy.LIMITS, extra_credit=True, ranges=noisy.RANGES
)


@solve_parity.check
def solves_tiny_systems(answer: Answer, rng: Generator) -> None:
    """Solves systems that you can check by hand, and returns None for a contradiction."""
    expect_solved(answer, [*(system for system, _ in LADDER), *small_systems(1, rng)])


@solve_parity.check
def solves_a_wide_system(answer: Answer, rng: Generator) -> None:
    """Solves a system with 70 variables, and notices one row that contradicts it."""
    system = System.random(80, 70, rng)
    expect_solved(answer, [system, system.contradicted(rng)])


@learn_parity.check
def learns_random_parities(answer: Answer, rng: Generator) -> None:
    """Finds the target among 5 variables and among 40."""
    clean.expect_learnt(answer, 5, 0.001, 4, rng)
    clean.expect_learnt(answer, 40, 0.001, 2, rng)


@learn_parity.check
def learns_despite_bad_luck(answer: Answer, rng: Generator) -> None:
    """Draws enough for a tiny delta."""
    clean.expect_learnt_when_unlucky(answer, 3, 77, 10, rng)


@learn_parity.check(kind=SAMPLE_USAGE)
def learns_on_a_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the budget of examples."""
    clean.expect_few_examples(answer, [4, 12, 40], [0.1, 1e-4, 1e-16], rng)


@count_ruled_out.check
def counts_for_events(answer: Answer, rng: Generator) -> None:
    """Counts for queries that return bools."""
    events = [agreement(1, 1), agreement(0, 2), agreement(2, 2, -1), group(1, 1, 3)]
    expect_counted(answer, [(event, tau) for event in events for tau in (0.2, 0.4)])


@count_ruled_out.check
def counts_for_numbers(answer: Answer, rng: Generator) -> None:
    """Counts for queries that return numbers, with gaps on both sides of tau and equal to it."""
    expect_counted(answer, [*((lopsided(d, rng), 2.5 / 256) for d in (2, 3, 6)), telling()])


@parity_adversary.check
def wins_tiny_games(answer: Answer, rng: Generator) -> None:
    """Defeats learners on up to three variables, whatever their hypothesis and tolerances."""
    expect_defeated(answer, (game for games, _ in ladder() for game in games))


@parity_adversary.check
def wins_longer_games(answer: Answer, rng: Generator) -> None:
    """Defeats learners that adapt to its answers, and use all the queries that they may."""
    expect_defeated(answer, [(4, off_centre(0.25, guesses(0), rng))])
    expect_defeated(answer, [(5, by_groups(1, guesses(place), rng)) for place in (0, 1)])
    expect_defeated(answer, [(10, by_groups(4, guesses(0), rng))])


@learn_noisy_parity.check
def learns_noisy_blocks(answer: Answer, rng: Generator) -> None:
    """Finds the target under noise, with one block, two and three."""
    noisy.expect_learnt(answer, [Blocks(1, 4, 0.2, 1e-6), Blocks(2, 3, 0.2, 1e-6)], 3, rng)
    noisy.expect_learnt(answer, [Blocks(3, 8, 0.2, 0.01)], 1, rng)


@learn_noisy_parity.check
def outvotes_bad_luck(answer: Answer, rng: Generator) -> None:
    """Draws enough for a tiny delta."""
    noisy.expect_confident(answer, rng)


@learn_noisy_parity.check(kind=SAMPLE_USAGE)
def learns_noisy_on_a_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the budget of examples."""
    noisy.expect_few_examples(answer, [], rng)
