"""The tasks of `unknown_noise`, and their public checks."""

from numpy.random import Generator

from sqkit.checking import QUERY_LIMITS, SAMPLE_USAGE, Answer, Task, check
from sqkit.selfchecks import unknown_noise_grids as grids
from sqkit.selfchecks import unknown_noise_guess as guess
from sqkit.selfchecks import unknown_noise_reduction as reduction
from sqkit.selfchecks import unknown_noise_selection as selection
from sqkit.selfchecks.unknown_noise_error import PRECISION, expect_true_errors
from sqkit.selfchecks.unknown_noise_grids import DENSITY, SPARE
from sqkit.selfchecks.unknown_noise_probe import ENDLESS, Setting

TASKS = [
    Task(
        "estimate_with_guess",
        rf"One call may draw at most ${guess.BUDGET}\ln(4/\delta)/(\tau s')^2$ examples.",
    ),
    Task("additive_grid", rf"At most ${SPARE} + {DENSITY}\eta_{{\max}}/(\tau s_0)$ guesses."),
    Task("noise_grid", rf"At most ${SPARE} + ({DENSITY}/\tau)\ln(1/s_0)$ guesses."),
    Task("true_error", f"The result must be right to within {PRECISION:f}."),
    Task(
        "select_hypothesis",
        rf"One call may draw at most ${selection.BUDGET}K\ln(4K/\delta)/(\varepsilon s_0)^2$ "
        "examples.",
    ),
    Task(
        "rcn_from_sq_unknown_noise",
        r"Let $M$ be `learner.max_queries(d, epsilon / 2)`, let $\tau$ be "
        rf"`learner.min_tolerance(d, epsilon / 2)`, and let $G = {SPARE} + {DENSITY}/(\tau s_0)$, "
        "which is more than either grid may hold. One call may draw at most "
        rf"${reduction.BUDGET}\,G\,(M/\tau^2 + 1/\varepsilon^2)\ln(8GM/\delta)/s_0^2$ examples in "
        f"all. A run in which you answer ${ENDLESS}M$ queries counts as one that never ends.",
    ),
]

_DELTAS, _RATES = [0.01, 1e-4, 1e-10], [0.25, 0.4, 0.45]
_GRIDS = [(0.2, 0.1), (0.2, 0.3), (0.1, 0.25), (0.1, 0.41), (0.3, 0.45), (0.1, 0.0)]


@check(task="estimate_with_guess")
def guessed_estimates(answer: Answer, rng: Generator) -> None:
    """Estimates several kinds of query within tau, from a guess a little too high or too low."""
    guess.expect_estimates(answer, [(2, 0.02, 0.2)], rng)


@check(task="estimate_with_guess")
def guessed_confidence(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for a tiny delta, even when the guess is not exact."""
    guess.expect_enough_examples(answer, [(0.05, 0.4)], rng)


@check(task="estimate_with_guess", kind=SAMPLE_USAGE)
def guessed_usage(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget."""
    guess.expect_sample_budget(answer, [0.2, 0.05, 0.01], _DELTAS, _RATES, rng)


@check(task="additive_grid")
def additive_coverage(answer: Answer, rng: Generator) -> None:
    """Has a guess within tau·s₀/4 of every rate."""
    grids.expect_covers(answer, _GRIDS)


@check(task="additive_grid", kind=QUERY_LIMITS)
def additive_size(answer: Answer, rng: Generator) -> None:
    """Keeps to the limit on guesses."""
    grids.expect_few_guesses(answer, [0.2, 0.05, 0.01], _RATES)


@check(task="noise_grid")
def relative_coverage(answer: Answer, rng: Generator) -> None:
    """Has a guess with |s/s′ − 1| ≤ tau/2 for every rate."""
    grids.expect_covers(answer, _GRIDS)


@check(task="noise_grid", kind=QUERY_LIMITS)
def relative_size(answer: Answer, rng: Generator) -> None:
    """Keeps to the limit on guesses."""
    grids.expect_few_guesses(answer, [0.2, 0.05, 0.01], [0.25, 0.4, 0.48])


@check(task="true_error")
def errors_recovered(answer: Answer, rng: Generator) -> None:
    """Recovers the error from the disagreement, with and without noise."""
    expect_true_errors(answer, [0.2, 0.0], [0.1, 0.75])


@check(task="select_hypothesis")
def selection_choices(answer: Answer, rng: Generator) -> None:
    """Chooses a hypothesis within epsilon of the best, from short lists."""
    selection.expect_near_best(answer, rng)


@check(task="select_hypothesis")
def selection_confidence(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for a tiny delta, at noise rate 0.4."""
    selection.expect_enough_examples(answer, [(0.05, 0.4)], rng)


@check(task="select_hypothesis", kind=SAMPLE_USAGE)
def selection_usage(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget."""
    selection.expect_sample_budget(answer, [0.2, 0.05, 0.01], _DELTAS, _RATES, [2, 6, 20], rng)


@check(task="rcn_from_sq_unknown_noise")
def reduction_learns(answer: Answer, rng: Generator) -> None:
    """Learns when the noise rate is 0, eta_max, or in between."""
    reduction.expect_learns(answer, [Setting(2, 0.1, eta, 0.35) for eta in (0.2, 0, 0.35)], rng)
    reduction.expect_learns_thresholds(answer, 3, 0.2, rng)
    reduction.expect_learns(answer, [Setting(2, 0.05, 0.1, 0.2, elastic=True)], rng)


@check(task="rcn_from_sq_unknown_noise")
def reduction_survives(answer: Answer, rng: Generator) -> None:
    """Copes with a learner that raises, or keeps asking, after an illegal answer."""
    raises = Setting(2, 0.15, 0.25, 0.35, temper="raises")
    reduction.expect_learns(
        answer, [raises, Setting(2, 0.15, 0.3, 0.3, temper="keeps asking")], rng
    )


@check(task="rcn_from_sq_unknown_noise")
def reduction_accuracy(answer: Answer, rng: Generator) -> None:
    """Stays within epsilon when the learner is only as accurate as it is asked to be."""
    reduction.expect_room_to_select(answer, [Setting(1, 0.1, 0.2, 0.35)], rng)
    reduction.expect_sure_selection(answer, rng)


@check(task="rcn_from_sq_unknown_noise")
def reduction_confidence(answer: Answer, rng: Generator) -> None:
    """Fails no more often than delta, for a tiny delta and for 100 queries."""
    reduction.expect_confidence(answer, 100, rng)


@check(task="rcn_from_sq_unknown_noise", kind=SAMPLE_USAGE)
def reduction_usage(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget."""
    sweeps = ([0.4, 0.15, 0.05], [0.3, 0.1, 0.01], _DELTAS, _RATES, [1, 6, 40])
    reduction.expect_sample_budget(answer, *sweeps, rng)
