"""The tasks, and their public checks."""

from numpy.random import Generator

from sqkit.checking import QUERY_LIMITS, SAMPLE_USAGE, Answer, Range, Task
from sqkit.checking.budgets import Recorded

from . import grids, guess, reduction, selection
from .error import PRECISION, Observed, expect_true_errors
from .grids import DENSITY, SPARE
from .probe import ENDLESS, Setting

TAU, EPSILON = Range("tau", r"\tau", 0.001, 0.5), Range("epsilon", r"\varepsilon", 0.001, 0.5)
DELTA, D = Range("delta", r"\delta", 1e-30, 0.5), Range("d", "d", 1, 40)
BOUND = Range("eta_max", r"\eta_{\max}", 0.0, 0.49)

estimate_with_guess = Task(
    "estimate_with_guess",
    f"One call may draw {guess.BUDGET} times the number of examples that Hoeffding's inequality "
    "needs for a single corrected mean when the guess is exact.",
    ranges=[TAU, DELTA, D, Range("guess", r"\eta'", 0.0, 0.49)],
)
additive_grid = Task(
    "additive_grid",
    rf"At most ${SPARE} + {DENSITY}\eta_{{\max}}/(\tau s_0)$ guesses. That allows steps of "
    r"$\tau s_0/4$, and a guess at each end.",
    ranges=[TAU, BOUND],
)
noise_grid = Task(
    "noise_grid",
    rf"At most ${SPARE} + ({DENSITY}/\tau)\ln(1/s_0)$ guesses. That is the size from your proof.",
    ranges=[TAU, BOUND],
)
true_error = Task(
    "true_error",
    f"The result must be right to within {PRECISION:f}.",
    ranges=[
        Range("disagreement", r"\mathrm{disagreement}", 0.0, 1.0),
        Range("eta", r"\eta", 0.0, 0.49),
    ],
)
select_hypothesis = Task(
    "select_hypothesis",
    f"One call may draw ${selection.BUDGET}K$ times the number of examples that Hoeffding's "
    "inequality needs to estimate all $K$ disagreements closely enough from one sample. That "
    "allows a new sample for each hypothesis, though you need not draw so many.",
    ranges=[Range("K", "K", 1, 200), EPSILON, DELTA, BOUND, D],
)
rcn_from_sq_unknown_noise = Task(
    "rcn_from_sq_unknown_noise",
    r"Let $M$ be `learner.max_queries(d, epsilon / 2)`, let $\tau$ be "
    rf"`learner.min_tolerance(d, epsilon / 2)`, and let $G = {SPARE} + {DENSITY}/(\tau s_0)$, "
    "which is more than either grid may hold. Take the number of examples that Hoeffding's "
    r"inequality needs for $GM$ corrected means at the rate $\eta_{\max}$, with new examples and "
    rf"an equal share of $\delta/2$ for each. One call may draw {reduction.FOR_QUERIES} times "
    f"that, and also ${reduction.FOR_SELECTION}G$ times the sample that selects among $G$ "
    r"hypotheses with $\varepsilon/2$ and $\delta/2$. The budget stays the same if you run the "
    r"learner at a finer accuracy than $\varepsilon/2$, where it may need far more. "
    "Stop a run that asks more "
    f"than $M$ queries: the checks treat a run with ${ENDLESS}M$ answers as one that never ends. "
    rf"They use only cases with $GM \le {reduction.MOST_WORK}$.",
    ranges=[TAU, Range("M", "M", 1, reduction.MOST_QUERIES), EPSILON, DELTA, BOUND, D],
)

_DELTAS, _RATES = [0.01, 1e-4, 1e-10], [0.25, 0.4, 0.45]
_GRIDS = [(0.2, 0.1), (0.2, 0.3), (0.1, 0.25), (0.1, 0.41), (0.3, 0.45), (0.1, 0.0)]
OBSERVED = [
    Observed(0.2, 0.0, 0.2, 0.32),
    Observed(0.2, 0.1, 0.26, 0.356),
    Observed(0.2, 0.75, 0.65, 0.59),
    Observed(0.2, 1.0, 0.8, 0.68),
    Observed(0.2, -0.1, 0.14, 0.284),
    Observed(0.2, 1.1, 0.86, 0.716),
    *(Observed(0.0, each, each, each) for each in (0.0, 0.1, 0.75, 1.0)),
]


@estimate_with_guess.check
def guessed_estimates(answer: Answer, rng: Generator) -> None:
    """Estimates several kinds of query within tau, from a guess a little too high or too low."""
    guess.expect_estimates(answer, [(2, 0.02, 0.2)], rng)


@estimate_with_guess.check
def guessed_confidence(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for a tiny delta, even when the guess is not exact."""
    guess.expect_enough_examples(answer, [(0.05, 0.4)], rng)


@estimate_with_guess.check(kind=SAMPLE_USAGE)
def guessed_usage(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget."""
    guess.expect_sample_budget(
        answer, Recorded(__file__, "guess"), [0.2, 0.05, 0.01], _DELTAS, _RATES, rng
    )


@additive_grid.check
def additive_coverage(answer: Answer, rng: Generator) -> None:
    """Has a guess within tau·s₀/4 of every rate."""
    grids.expect_covers(answer, _GRIDS, relative=False)


@additive_grid.check(kind=QUERY_LIMITS)
def additive_size(answer: Answer, rng: Generator) -> None:
    """Keeps to the limit on guesses."""
    grids.expect_few_guesses(answer, [0.2, 0.05, 0.01], _RATES, relative=False)


@noise_grid.check
def relative_coverage(answer: Answer, rng: Generator) -> None:
    """Has a guess with |s/s′ − 1| ≤ tau/2 for every rate."""
    grids.expect_covers(answer, _GRIDS, relative=True)


@noise_grid.check(kind=QUERY_LIMITS)
def relative_size(answer: Answer, rng: Generator) -> None:
    """Keeps to the limit on guesses."""
    grids.expect_few_guesses(answer, [0.2, 0.05, 0.01], [0.25, 0.4, 0.48], relative=True)


@true_error.check
def errors_recovered(answer: Answer, rng: Generator) -> None:
    """Recovers the error from the disagreement, with and without noise."""
    expect_true_errors(answer, OBSERVED)


@select_hypothesis.check
def selection_choices(answer: Answer, rng: Generator) -> None:
    """Chooses a hypothesis within epsilon of the best, from short lists."""
    selection.expect_near_best(answer, rng)


@select_hypothesis.check
def selection_confidence(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for a tiny delta, at noise rate 0.4."""
    selection.expect_enough_examples(answer, [(0.05, 0.4)], rng)


@select_hypothesis.check(kind=SAMPLE_USAGE)
def selection_usage(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget."""
    selection.expect_sample_budget(
        answer, Recorded(__file__, "selection"), [0.2, 0.05, 0.01], _DELTAS, _RATES, [2, 6, 20], rng
    )


@rcn_from_sq_unknown_noise.check
def reduction_learns(answer: Answer, rng: Generator) -> None:
    """Learns when the noise rate is 0, eta_max, or in between."""
    reduction.expect_learns(answer, [Setting(2, 0.1, eta, 0.35) for eta in (0.2, 0, 0.35)], rng)
    reduction.expect_learns_thresholds(answer, 3, 0.2, rng)
    reduction.expect_learns(answer, [Setting(2, 0.05, 0.1, 0.2, elastic=True)], rng)


@rcn_from_sq_unknown_noise.check
def reduction_survives(answer: Answer, rng: Generator) -> None:
    """Handles a learner that raises an error, or keeps asking, after an illegal answer."""
    raises = Setting(2, 0.15, 0.25, 0.35, temper="raises")
    reduction.expect_learns(
        answer, [raises, Setting(2, 0.15, 0.3, 0.3, temper="keeps asking")], rng
    )


@rcn_from_sq_unknown_noise.check
def reduction_accuracy(answer: Answer, rng: Generator) -> None:
    """Stays within epsilon when the learner is only as accurate as it is asked to be."""
    reduction.expect_room_to_select(answer, [Setting(1, 0.1, 0.2, 0.35)], rng)
    reduction.expect_sure_selection(answer, rng)


@rcn_from_sq_unknown_noise.check
def reduction_confidence(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for a tiny δ, and for 100 queries at once."""
    reduction.expect_confidence(answer, 100, rng)


@rcn_from_sq_unknown_noise.check(kind=SAMPLE_USAGE)
def reduction_usage(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget."""
    sweeps = ([0.4, 0.15, 0.05], [0.3, 0.1, 0.01], _DELTAS, _RATES, [1, 6, 40])
    reduction.expect_sample_budget(answer, Recorded(__file__, "reduction"), *sweeps, rng)
