"""Judges what the whole reduction returned, and names the step that failed from the probe's log."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from sqkit.checking import Failure, Mistake
from sqkit.checking.expect import predictions
from sqkit.checking.probes import Miss
from sqkit.checking.problems import Problem
from sqkit.checking.usage import SLACK
from sqkit.checking.verdicts import Crash

from .probe import ENDLESS, GuessProbe

MOST_LISTED = 500_000
"""On a huge domain, later examples are counted and not listed, which bounds a check's time."""

_TEST_POINTS, _MARGIN = 2048, 0.1

MISMEASURED = math.exp(-2 * _TEST_POINTS * _MARGIN**2)
"""Hoeffding: the chance that an error measured on a huge domain is too high by the margin."""

IGNORES_LEARNER = Mistake(
    "never_runs_learner", "You never ran the learner. Only it knows which concepts are possible."
)
ONE_GUESS = Mistake(
    "tries_one_guess",
    "You ran the learner once. The rate may be anything up to η_max, and a run with a wrong guess "
    "can end as if nothing were amiss.",
)
NO_GOOD_RUN = Mistake(
    "no_good_run",
    "One run must get legal answers throughout. Is some guess close enough for the learner's τ, "
    "and is each of its estimates accurate?",
)
NOT_ALL_AT_ONCE = Mistake(
    "run_not_sure_enough",
    "All M answers of the good run must be legal at once. What share of δ does each query get?",
)
BAD_SELECTION = Mistake(
    "discards_the_good_run",
    "The runs did their job, so look at how you choose among them, and from how many examples.",
)
NO_ROOM = Mistake(
    "no_room_for_selection",
    "Both the learner and the choice among its hypotheses may lose accuracy. Add the two losses.",
)
UNCAUGHT = Mistake(
    "one_bad_run_ends_all", "Most guesses are wrong. A run that fails should cost only that guess."
)
NO_CAP = Mistake(
    "never_stops_the_learner",
    "The learner keeps to max_queries only while its answers are legal. Who stops it otherwise?",
)
WRONG_LIMITS = Mistake(
    "wrong_limits",
    "Each run needs all of the learner's limits, taken at the accuracy that you run it with.",
)


def _error(hypothesis: object, problem: Problem, is_huge: bool, rng: Generator) -> float:
    """Exact, or on a huge domain with equal weights, measured at points that were never drawn."""
    repeats = _TEST_POINTS // len(problem.weights) if is_huge else 1
    x = np.repeat(problem.points, repeats, axis=0)
    x[:, problem.k :] = rng.random((len(x), problem.salt)) < 0.5 * is_huge
    wrong = predictions(hypothesis, x) != problem.target(x)
    return float(wrong.reshape(-1, repeats).mean(axis=1) @ problem.weights)


def of_crash(probe: GuessProbe, crash: Failure) -> Mistake | None:
    """A better hint for an exception that came out of one of the learner's runs."""
    if not isinstance(crash, Crash) or not crash.mistake:
        return None
    if crash.kind in ("LearnerError", "LimitError") and probe.setting.temper != "misleads":
        return UNCAUGHT
    if crash.kind == "LimitError":
        return WRONG_LIMITS
    if probe.runs and not probe.legal:
        none_legal = f"By then, none of your {probe.runs} runs had ended on legal answers."
        return (WRONG_LIMITS if probe.cut_short else crash.mistake).given(none_legal)
    return None


def expect_good(
    hypothesis: object,
    probe: GuessProbe,
    rng: Generator,
    blame: Callable[[Miss], Mistake | None] = lambda miss: None,
    is_huge: bool = False,
) -> None:
    """No run was left to go on for ever, and the hypothesis has error at most epsilon."""
    setting = probe.setting
    if probe.endless:
        most = ENDLESS * setting.queries
        raise Failure(f"You answered {most} queries in one run, which would never end.", NO_CAP)
    error = _error(hypothesis, probe.problem, is_huge, rng)
    if error <= setting.epsilon * SLACK + _MARGIN * is_huge:
        return
    found = f"Your hypothesis has error {error:.7g}, above ε."
    if not probe.runs:
        raise Failure(found, IGNORES_LEARNER)
    runs = f"Runs of the learner: {probe.runs}. With legal answers throughout: {len(probe.legal)}."
    if probe.legal and setting.grudging and min(probe.legal) * SLACK >= setting.epsilon:
        raise Failure(f"{found} You asked the learner for {min(probe.legal):g}.", NO_ROOM)
    if probe.legal:
        raise Failure(f"{found}\n{runs}", BAD_SELECTION)
    if probe.cut_short or not probe.misses:
        raise Failure(f"{found}\n{runs} Your oracle cut a run short.", WRONG_LIMITS)
    miss = probe.nearest
    raise Failure(
        f"{found}\n{runs}\nIn the best run, query {miss.number} has the value {miss.value:.4f}, "
        f"and you answered {miss.answer:.4f}.",
        blame(miss) or (ONE_GUESS if probe.runs == 1 and setting.eta_max else NO_GOOD_RUN),
    )
