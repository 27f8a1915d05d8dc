"""SQ learners for an adversary to defeat, and how its defeats tell one mistake from another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import permutations

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from sqkit.arrays import Concept
from sqkit.checking import Answer, Failure, Mistake, diagnosed, first_mistake, mistakes
from sqkit.fourier import nth_parity
from sqkit.grid import TableConcept, all_points

from .game import Game, Learner, play
from .queries import agreement, group, lopsided

Ending = Callable[[Game], Concept]
Games = Iterable[tuple[int, Learner]]

_VAGUE = (None, mistakes.CRASH, mistakes.WRONG_TYPE, mistakes.BAD_ARGUMENT)

ONE_EACH = 0.4
"""A tolerance with B = 1. Below 1/2, it still lets a query rule one parity out."""

NAMES_NEAR = Mistake(
    "names_a_near_parity",
    "You can lose to a learner that asks nothing. Your choice must depend on its hypothesis: "
    "print the error of the parity that you name.",
)
NAMES_RULED_OUT = Mistake(
    "names_a_ruled_out_parity",
    "You lose track of which parities your answers have ruled out. Does every query leave its "
    "mark, on the right parities, until this game ends and no longer?",
)
SKIPS_EMPTY = Mistake(
    "skips_empty_parity", "You lose when only the empty parity would win. It is a parity too."
)
KEEPS_ILLEGAL = Mistake(
    "keeps_illegal_parities",
    "You keep a parity whose gap is only just above τ. How much do you allow for rounding?",
)
ONE_SIDED = Mistake(
    "one_sided", "An answer rules out parities whose value is too low, as well as too high."
)
ASSUMES_PARITY = Mistake(
    "assumes_a_parity",
    "The hypothesis need not be a parity, and may differ from one only a little.",
)
DISCARDS_LEGAL = Mistake(
    "discards_legal_parities",
    "You give up parities for which your answer was legal. Compare the size of your gaps with an "
    "exact StatOracle's.",
)
DISCARDS_TIES = Mistake(
    "discards_ties", "An answer that is off by exactly τ is legal, and you need those parities."
)
ONE_TOLERANCE = Mistake("one_tolerance", "Each query has its own τ. Hold each answer to that one.")
WANTS_MORE = Mistake(
    "wants_more_than_a_quarter", "A hypothesis can be at exactly 1/4 from both of two parities."
)
ROUNDS_ERRORS = Mistake(
    "rounds_errors",
    "A hypothesis can beat a coin against every parity that is left, and still be far from one of "
    "them. Print the errors that you compare.",
)
LOSES_TRACK = Mistake(
    "loses_track",
    "You win the simplest games. Play this one with SimulatedOracle, and test the parity that you "
    "name against each of your answers.",
)


def guesses(place: int) -> Ending:
    """Return one of the parities that still fit."""
    return lambda game: nth_parity(game.fitting[place % len(game.fitting)], game.d)


def blurs(place: int) -> Ending:
    """Return such a parity with its last label changed, so that it equals no parity. d ≥ 3."""

    def ending(game: Game) -> Concept:
        labels = guesses(place)(game)(all_points(game.d))
        labels[-1] *= -1
        return TableConcept(labels)

    return ending


def hedges(game: Game) -> Concept:
    """Return a concept halfway between the first and the last parity that fit."""
    first, last = (guesses(place)(game)(all_points(game.d)) for place in (0, -1))
    first[np.flatnonzero(first != last)[::2]] *= -1
    return TableConcept(first)


def leans(place: int) -> Ending:
    """Return a concept at 1/8 from the first (0) or last (-1) parity that fits, and 3/8 from the
    other. d ≥ 3.
    """

    def ending(game: Game) -> Concept:
        near, far = (guesses(each)(game)(all_points(game.d)) for each in (place, ~place))
        near[np.flatnonzero(near != far)[::4]] *= -1
        return TableConcept(near)

    return ending


def falls_short(place: int, order: NDArray[np.int64]) -> Ending:
    """Return a concept that is one point short of error 1/4 from a parity that fits. d ≥ 3.

    It errs on the points that come first in `order`.
    """

    def ending(game: Game) -> Concept:
        labels = guesses(place)(game)(all_points(game.d))
        labels[order[: len(labels) // 4 - 1]] *= -1
        return TableConcept(labels)

    return ending


def scripted(tests: Sequence[tuple[int, float]], ending: Ending, sign: int = 1) -> Learner:
    """Test these parities with these tolerances, whatever the answers."""

    def learner(game: Game) -> Concept:
        for s, tau in tests:
            game.ask(agreement(s, game.d, sign), tau)
        return ending(game)

    return learner


def one_by_one(ending: Ending, rng: Generator) -> Learner:
    """Test parities that still fit, for as long as the promise allows."""

    def learner(game: Game) -> Concept:
        while game.affords(ONE_EACH) and len(game.fitting) > 1:
            game.ask(agreement(rng.choice(game.fitting), game.d, rng.choice([1, -1])), ONE_EACH)
        return ending(game)

    return learner


def by_groups(k: int, ending: Ending, rng: Generator) -> Learner:
    """Test the group of 4^k with most parities left, and finish one by one."""
    tau = 0.5 / (4**k + 0.5) ** 0.5  # just under the gap, so B = 4^k and every query attains it

    def learner(game: Game) -> Concept:
        while game.affords(tau):
            left = np.bincount(game.fitting // 4**k)
            game.ask(group(rng.choice(np.flatnonzero(left == left.max())), k, game.d), tau)
        return one_by_one(ending, rng)(game)

    return learner


def off_centre(tau: float, ending: Ending, rng: Generator) -> Learner:
    """Ask two queries whose values are all far from 1/2, and finish one by one."""

    def learner(game: Game) -> Concept:
        for _ in range(2):
            game.ask(lopsided(game.d, rng), tau)
        return one_by_one(ending, rng)(game)

    return learner


def _pairs(ending: Ending, sign: int = 1) -> Games:
    for pair in permutations(range(4), 2):
        yield 2, scripted([(s, ONE_EACH) for s in pair], ending, sign)


def _all_four(tau: float) -> list[tuple[int, float]]:
    return [(s, tau) for s in range(4)]


def _mixed(place: int) -> Games:
    for s in range(4):
        yield 2, scripted([(s, ONE_EACH), *_all_four(0.6)], guesses(place))
        yield 2, scripted([*_all_four(0.6), (s, ONE_EACH)], guesses(place))
        yield 2, scripted([(s, 0.6), (s, ONE_EACH)], guesses(place))


def _barely(place: int) -> Games:
    """Two gaps pass the tolerance by a hair, which is still far more than rounding."""
    for pair in permutations(range(4), 2):
        yield 2, scripted([(s, 0.5 - 2**-26) for s in pair], guesses(place))


def ladder() -> Iterator[tuple[Games, Mistake]]:
    """Tiny games. Each rung needs one thing more, so the first to be lost names the mistake."""
    ends = (0, 1)
    # An adversary that names a parity at random wins all of these with probability below 2^-24.
    yield ((d, guesses(place * (d - 1))) for d in (2, 1) for place in range(12)), NAMES_NEAR
    yield ((1, guesses(1)) for _ in range(12)), SKIPS_EMPTY
    yield (game for place in ends for game in _pairs(guesses(place))), NAMES_RULED_OUT
    yield (game for place in ends for game in _pairs(guesses(place), -1)), ONE_SIDED
    yield ((3, blurs(place)) for place in range(8)), ASSUMES_PARITY
    yield ((2, scripted(_all_four(0.6), guesses(place))) for place in range(4)), DISCARDS_LEGAL
    yield ((2, scripted(_all_four(0.5), guesses(place))) for place in range(4)), DISCARDS_TIES
    yield (game for place in ends for game in _mixed(place)), ONE_TOLERANCE
    yield _pairs(hedges), WANTS_MORE
    yield (game for place in ends for game in _barely(place)), KEEPS_ILLEGAL
    all_but_two = [(s, ONE_EACH) for s in range(6)]
    yield ((3, scripted(all_but_two, leans(place))) for place in (0, -1)), ROUNDS_ERRORS


def _play_all(answer: Answer, games: Games) -> None:
    for d, learner in games:
        play(answer, d, learner)


def _mistake(answer: Answer, failure: Failure) -> Mistake | None:
    rungs = [(partial(_play_all, answer, games), mistake) for games, mistake in ladder()]
    # Two rungs are the first to call each function, so a crash there is only that.
    return (
        first_mistake(rungs[:1])
        or first_mistake(rungs[1:2], _VAGUE)
        or first_mistake(rungs[2:3])
        or first_mistake(rungs[3:], _VAGUE)
    )


def expect_defeated(answer: Answer, games: Games) -> None:
    """In each game, the named parity fits every answer and is far from the hypothesis."""
    with diagnosed(partial(_mistake, answer), _VAGUE, LOSES_TRACK):
        _play_all(answer, games)
