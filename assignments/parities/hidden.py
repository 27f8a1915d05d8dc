"""The hidden checks, which carry the points."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

import sqref
from sqkit import Concept, Parity, TableQuery, signs
from sqkit.checking import SAMPLE_USAGE, Answer, Mistake, corners, diagnosed
from sqkit.checking.odd_inputs import either_side, every_type, odd_rows
from sqkit.fourier import walsh_hadamard

from .public import (
    count_ruled_out,
    learn_noisy_parity,
    learn_parity,
    noisy,
    parity_adversary,
    solve_parity,
)
from .public import examples as clean
from .public.game import Game, Learner
from .public.learners import (
    ASSUMES_PARITY,
    DISCARDS_LEGAL,
    LOSES_TRACK,
    NAMES_NEAR,
    NAMES_RULED_OUT,
    Ending,
    blurs,
    by_groups,
    expect_defeated,
    falls_short,
    guesses,
    hedges,
    ladder,
    off_centre,
    one_by_one,
)
from .public.noisy import Blocks
from .public.queries import (
    GapQuery,
    agreement,
    expect_counted,
    group,
    lopsided,
    telling,
)
from .public.systems import (
    EMPTY,
    LADDER,
    MOST_ROWS,
    MOST_VARIABLES,
    System,
    expect_solved,
    small_systems,
)

_ROUGH_ERROR = Mistake(
    "rough_error", "This hypothesis is one point short of 1/4. Do you work out each error exactly?"
)
_ROUNDS_ANSWER = Mistake(
    "rules_out_by_another_value", "Do you rule out parities by the very value that you answer?"
)


@solve_parity.check(points=2)
def solves_every_shape(answer: Answer, rng: Generator) -> None:
    """Fits small systems with too few rows, repeated rows and extra rows."""
    written = [system for system, _ in LADDER if system.solvable and system is not EMPTY]
    larger = [System.random(n, 10, rng, rank) for n in (6, 10, 30) for rank in (None, 5)]
    expect_solved(answer, [*small_systems(3, rng), *written, *larger])


@solve_parity.check(points=1)
def none_only_for_contradictions(answer: Answer, rng: Generator) -> None:
    """Returns None when no parity fits, and only then: an empty system has a solution."""
    expect_solved(answer, [EMPTY])
    for system in [*small_systems(2, rng), *(System.random(n, 10, rng) for n in (8, 30))]:
        expect_solved(answer, [system, system.contradicted(rng)])
    for d in (3, 70):
        for x, positive in odd_rows(d, MOST_ROWS, rng):
            y = signs(positive)
            expect_solved(answer, [System(x, y, sqref.solve_parity(x, y) is not None)])
    tall = System.random(MOST_ROWS, 3, rng)
    expect_solved(answer, [System(tall.x, np.r_[tall.y[:-1], -tall.y[-1]], False)])
    for end in corners(solve_parity.ranges):
        expect_solved(answer, [System.random(end["n"], end["d"], rng)])
        expect_solved(
            answer, [System.random(max(end["n"] - 1, 0), end["d"], rng).contradicted(rng)]
        )


@solve_parity.check(points=2)
def solves_wide_systems(answer: Answer, rng: Generator) -> None:
    """Fits systems of up to 100 variables, of full rank or not."""
    shapes = [(40, 40, None), (90, 65, None), (60, MOST_VARIABLES, 40)]
    shapes.append((MOST_ROWS, MOST_VARIABLES, None))
    expect_solved(answer, (System.random(n, d, rng, rank) for n, d, rank in shapes))
    # Each row holds one variable, so many rows are alike on any part of the columns.
    single = rng.permutation(np.eye(MOST_VARIABLES, dtype=np.bool_))
    expect_solved(answer, [System(single, signs(rng.random(MOST_VARIABLES) < 0.5))])


@learn_parity.check(points=2)
def finds_the_target(answer: Answer, rng: Generator) -> None:
    """Finds the target exactly, from 1 variable to 100."""
    for d, runs in ((1, 4), (6, 8), (30, 4), (MOST_VARIABLES, 2)):
        clean.expect_learnt(answer, d, 1e-4, runs, rng)
    for end in corners(learn_parity.ranges):
        clean.expect_learnt(answer, end["d"], end["delta"], 1, rng)


@learn_parity.check(points=1)
def as_sure_as_delta(answer: Answer, rng: Generator) -> None:
    """Draws enough that rare samples, which leave a variable undecided, stay within delta."""
    # 2^95·delta is about 1/25, so a few misses convict.
    for d, runs in ((4, 20), (50, 12), (MOST_VARIABLES, 3)):
        clean.expect_learnt(answer, d, 0.1, 1, rng)  # its size must not be kept for the next call
        clean.expect_learnt_when_unlucky(answer, d, 95, runs, rng)
    clean.expect_learnt_from_short_draws(answer, 8, rng)


@learn_parity.check(kind=SAMPLE_USAGE, points=1)
def few_clean_examples(answer: Answer, rng: Generator) -> None:
    """Keeps to the budget as d and ln(1/delta) grow."""
    clean.expect_few_examples(answer, [3, 10, 30, MOST_VARIABLES], [0.1, 1e-3, 1e-9, 1e-30], rng)


def _event(true: NDArray[np.bool_]) -> GapQuery:
    """Any event, given in a `TableQuery`'s shape."""
    gaps = walsh_hadamard(true[0] * 1.0 - true[1]) / true.size
    return GapQuery.build(gaps, true.mean(axis=0))


@count_ruled_out.check(points=2)
def counts_exactly(answer: Answer, rng: Generator) -> None:
    """Counts for events and for queries with fractional values, up to d = 10."""
    cases = [(agreement(s, 1, sign), 0.3) for s in (0, 1) for sign in (1, -1)]
    # Every gap is a multiple of 2^-11 and no tolerance is, so nothing here is a tie.
    for d in (2, 3, 5):
        cases += [(lopsided(d, rng), steps / 256) for steps in (0.4, 1.6, 2.6, 3.6)]
        cases += [(_event(rng.random((2, 1 << d)) < 0.3), 0.3 / 2 ** (d / 2))]
    cases += [(telling()[0], 3.6 / 256), (_event(rng.random((2, 1024)) < 0.7), 0.0151)]
    expect_counted(answer, cases)


@count_ruled_out.check(points=2)
def counts_at_the_edge(answer: Answer, rng: Generator) -> None:
    """Counts when gaps are just above tau, equal to it, and as many as B allows."""
    cases = [(agreement(3, 2), tau) for tau in (0.4999, 0.5, 1.0)]
    for k, d in ((1, 2), (2, 6), (3, 8)):
        query, gap = group(int(rng.integers(2**d // 4**k)), k, d), 0.5 ** (k + 1)
        cases += [(query, tau) for tau in (gap - 1e-6, gap, gap + 1e-6)]
    cases += [(agreement(1, 2), 0.5 + side * 1.5e-7) for side in (1, -1)]
    for end in corners(count_ruled_out.ranges):
        gaps = np.zeros(1 << end["d"])
        gaps[[0, -1]] = 3 * 2.0**-22, -5 * 2.0**-22  # on either side of the smallest tau
        cases.append((GapQuery.build(gaps), end["tau"]))
    cases += [(agreement(s, 10), 0.1) for s in (0, 1023)]  # sums where a narrow integer wraps
    event = group(0, 1, 3)
    cases += [(replace(event, chi=TableQuery(t)), 0.3) for t in every_type(event.chi.table)]
    cases += [(event, tau) for tau in either_side(0.25, 1e-6)]
    expect_counted(answer, [*cases, telling()])


def _hunter(tau: float, size: int, ending: Ending, rng: Generator) -> Learner:
    """Ask whether the label is the majority vote of `size` parities that still fit."""

    def learner(game: Game) -> Concept:
        while game.affords(tau):
            voters = np.isin(np.arange(1 << game.d), rng.permutation(game.fitting)[:size])
            vote = signs(walsh_hadamard(voters) < 0)
            game.ask(_event(np.array([vote < 0, vote > 0])), tau)
        return one_by_one(ending, rng)(game)

    return learner


def _asks_then_guesses(query: GapQuery) -> Learner:
    def learner(game: Game) -> Concept:
        game.ask(query, 0.4)
        return guesses(0)(game)

    return learner


def _ties(blind: float, gap: float, place: int) -> Learner:
    """One parity is exactly tau from a blind value that any rounding moves away from it."""

    def learner(game: Game) -> Concept:
        gaps = np.zeros(1 << game.d)
        gaps[place] = gap
        game.ask(GapQuery.build(gaps, blind), abs(gap))
        return guesses(3)(game)

    return learner


def _nudger(ending: Ending, rng: Generator) -> Learner:
    """Aim at parities that still fit with gaps barely over a tolerance that keeps changing."""

    def learner(game: Game) -> Concept:
        for tau in (0.4, 0.25, 0.125, 0.375, 0.1875):
            gaps = np.zeros(1 << game.d)
            gaps[game.fitting[rng.choice([0, -1])]] = rng.choice([1, -1]) * (tau + 2**-26)
            game.ask(GapQuery.build(gaps), tau)
        return one_by_one(ending, rng)(game)

    return learner


@parity_adversary.check(points=2)
def defeats_simple_learners(answer: Answer, rng: Generator) -> None:
    """Defeats learners that guess a parity, at once or after testing all but two."""
    expect_defeated(answer, ((1, guesses(place)) for place in range(24)))
    for d in (2, 2, 3, 3, 4):
        expect_defeated(answer, ((d, one_by_one(guesses(place), rng)) for place in (0, 1)))


@parity_adversary.check(points=2)
def defeats_awkward_learners(answer: Answer, rng: Generator) -> None:
    """Handles mixed tolerances, gaps equal to tau, and hypotheses that are not parities."""
    expect_defeated(answer, (game for games, _ in ladder() for game in games))
    expect_defeated(answer, ((4, one_by_one(end, rng)) for end in (blurs(0), blurs(1), hedges)))
    # Both parities that are left then have a large negative entry in the hypothesis's transform.
    expect_defeated(answer, [(7, by_groups(2, hedges, rng))])
    with diagnosed(_ROUGH_ERROR, refining=[LOSES_TRACK]):
        rows = np.arange(1024)
        orders = [rows, rows[::-1], *(rng.permutation(rows) for _ in range(6))]
        endings = map(falls_short, (0, 0, 0, -1) * 2, orders)
        expect_defeated(answer, ((10, ending) for ending in endings))
    with diagnosed(_ROUNDS_ANSWER, refining=[LOSES_TRACK]):
        sides = ((1 / 3, 0.25), (2 / 3, -0.25))
        expect_defeated(answer, ((3, _ties(*side, end)) for side in sides for end in (0, -1)))
    for table in every_type(agreement(2, 2).chi.table):
        expect_defeated(
            answer, [(2, _asks_then_guesses(replace(agreement(2, 2), chi=TableQuery(table))))]
        )


@parity_adversary.check(points=3)
def defeats_adaptive_learners(answer: Answer, rng: Generator) -> None:
    """Defeats learners that aim each query at the parities left, and ask all that they may."""
    for place in (0, 1):
        guess = guesses(place)
        games = [
            (4, off_centre(0.25, guess, rng)),
            (4, by_groups(1, guess, rng)),
            (5, _nudger(guess, rng)),
            (6, _hunter(0.24, 3, guess, rng)),
            (7, by_groups(2, guess, rng)),
        ]
        expect_defeated(answer, games)
    expect_defeated(answer, [(8, _hunter(0.12, 7, guesses(0), rng))])
    expect_defeated(answer, [(10, _hunter(0.06, 31, guesses(0), rng))])


def _affordable_corners() -> list[Blocks]:
    every = (Blocks(**end) for end in corners(learn_noisy_parity.ranges))
    return [each for each in every if clean.GENEROSITY * each.n <= clean.MOST_EXAMPLES]


@learn_noisy_parity.check(points=1.5)
def finds_the_noisy_target(answer: Answer, rng: Generator) -> None:
    """Finds the target exactly, with one to four blocks and up to 32 variables."""
    small = [Blocks(1, 5, 0.4, 1e-6), Blocks(2, 3, 0.2, 1e-6), Blocks(3, 2, 0.0, 1e-6)]
    noisy.expect_learnt(answer, small, 3, rng)
    noisy.expect_learnt(answer, [Blocks(4, 8, 0.1, 0.01)], 1, rng)
    # Blocks of one variable, and samples so small that the odd rows out are much of them.
    edges = [Blocks(2, 1, 0.1, 1e-6), Blocks(4, 8, 0.0, 1e-3), Blocks(4, 8, 0.0, 1e-25)]
    noisy.expect_learnt(answer, edges, 3, rng)
    # Many points, and each is still drawn many times.
    noisy.expect_learnt(answer, [Blocks(2, 5, 0.35, 1e-6)], 3, rng)
    # Pairs that go astray spoil only some runs, so this one is repeated.
    noisy.expect_learnt(answer, [Blocks(4, 8, 0.02, 0.01)], 16, rng)
    noisy.expect_learnt(answer, small[:1], 1, rng, target=Parity([]))
    noisy.expect_learnt(answer, _affordable_corners(), 1, rng)


@learn_noisy_parity.check(points=0.5)
def noisy_as_sure_as_delta(answer: Answer, rng: Generator) -> None:
    """Draws enough that unlucky labels stay within delta, for tiny delta and wide blocks."""
    noisy.expect_confident(answer, rng)
    for setting in (Blocks(2, 8, 0.35, 0.03), Blocks(4, 8, 0.09, 0.02), Blocks(3, 8, 0.25, 0.01)):
        noisy.expect_savings_safe(answer, setting, rng)
    # With no noise, an answer may take another path.
    clean.expect_learnt_when_unlucky(
        answer, 8, 95, 4, rng, lambda examples, delta: answer(examples, 2, delta, 0.0)
    )


@learn_noisy_parity.check(kind=SAMPLE_USAGE, points=1)
def few_noisy_examples(answer: Answer, rng: Generator) -> None:
    """Keeps to the budget as 1/s, ln(1/delta) and the blocks grow."""
    noisy.expect_few_examples(answer, [*_affordable_corners(), Blocks(4, 6, 0.05, 0.1)], rng)


@solve_parity.idea
def elimination(answer: Answer, rng: Generator) -> None:
    """It eliminates modulo 2, labels included."""
    # With this many rows, the solution is unique under every seed.
    expect_solved(answer, (System.random(48, 8, rng) for _ in range(8)))


@learn_parity.idea
def enough_equations(answer: Answer, rng: Generator) -> None:
    """It draws enough equations that no wrong parity is likely to fit, and solves them."""
    clean.expect_learnt(answer, 12, 1e-4, 8, rng)
    clean.expect_learnt_when_unlucky(answer, 20, 70, 8, rng)


@count_ruled_out.idea
def gaps(answer: Answer, rng: Generator) -> None:
    """It measures each parity's gap from the blind value, on both sides."""
    gaps = np.array([0, 9, -9, -5, -5, 5, 3, -3, 3, 3, 3, 1, 0, 0, 0, 0]) / 256
    expect_counted(answer, [(GapQuery.build(gaps, 0.25), 4 / 256)])


@parity_adversary.idea
def blind_answers(answer: Answer, rng: Generator) -> None:
    """It answers blind, keeps track of the parities that are left, and names a far one."""
    for games, mistake in ladder():
        if mistake in (NAMES_NEAR, NAMES_RULED_OUT, ASSUMES_PARITY, DISCARDS_LEGAL):
            expect_defeated(answer, games)
    expect_defeated(answer, [(4, off_centre(0.25, guesses(place), rng)) for place in (0, 1)])


@learn_noisy_parity.idea
def cancel_and_vote(answer: Answer, rng: Generator) -> None:
    """It cancels the other blocks, and lets the rows vote."""
    noisy.expect_learnt(answer, [Blocks(2, 3, 0.2, 1e-6), Blocks(3, 4, 0.15, 1e-3)], 3, rng)


@learn_noisy_parity.idea
def enough_votes(answer: Answer, rng: Generator) -> None:
    """It draws enough for δ, against every wrong parity of a block."""
    noisy.expect_confident(answer, rng)
    noisy.expect_savings_safe(answer, Blocks(2, 8, 0.35, 0.03), rng)
