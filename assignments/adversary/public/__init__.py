"""The tasks, and their public checks."""

from numpy.random import Generator

from sqkit.checking import Answer, Range, Task

from . import claims
from .claims import RUNS, by_threshold

_EPSILON = Range("epsilon", r"\varepsilon", 0.001, 0.3)
_TAU = Range("tau", r"\tau", 0.002, 0.05)

break_averaging = Task(
    "break_averaging",
    ranges=[Range("d", "d", 1, 8), _EPSILON, Range("repeats", r"\text{repeats}", 2, 9)],
)
break_loose_tolerance = Task(
    "break_loose_tolerance",
    r"Also $d \cdot \text{share} \ge 0.6$.",
    ranges=[Range("d", "d", 3, 30), _EPSILON, Range("share", r"\text{share}", 0.02, 0.2)],
)
break_conditional = Task(
    "break_conditional",
    ranges=[Range("d", "d", 4, 16), _EPSILON, Range("share", r"\text{share}", 0.2, 1)],
)
break_no_union_bound = Task(
    "break_no_union_bound",
    r"$\delta$ is between 0.1 and 0.2, and `queries` is $\lceil 30/\delta \rceil$.",
    ranges=[Range("d", "d", 1, 4), _TAU],
)
break_reused_sample = Task(
    "break_reused_sample",
    r"$\delta$ is between 0.05 and 0.2, and `queries` is $2^{d+1}$.",
    ranges=[Range("d", "d", 6, 7), _TAU],
)
break_wrong_rate = Task(
    "break_wrong_rate",
    r"With $s = 1 - 2\eta$ and $s' = 1 - 2 \cdot \text{guess}$, the smaller of $s/s'$ and $s'/s$ "
    r"is $1 - 4\tau$. Either may be the smaller.",
    ranges=[_TAU, Range("eta", r"\eta", 0.15, 0.45)],
)
convict = Task(
    "convict",
    f"You may run each learner {RUNS} times.",
    ranges=[Range("d", "d", 6, 10), Range("epsilon", r"\varepsilon", 0.02, 0.2)],
)


@break_averaging.check
def averaging_is_broken(answer: Answer, rng: Generator) -> None:
    """Breaks the learner on a small instance."""
    claims.expect_learner_broken(answer, [{"d": 3, "ε": 0.1, "repeats": 4}])


@break_loose_tolerance.check
def loose_tolerance_is_broken(answer: Answer, rng: Generator) -> None:
    """Breaks the learner when d is large, and when it is only just large enough."""
    settings = [{"d": 20, "ε": 0.05, "share": 0.1}, {"d": 6, "ε": 0.1, "share": 0.1}]
    claims.expect_learner_broken(answer, settings)


@break_conditional.check
def conditional_is_broken(answer: Answer, rng: Generator) -> None:
    """Breaks the learner at a small epsilon, and at the largest."""
    settings = [{"d": 5, "ε": 0.05, "share": 0.3}, {"d": 4, "ε": 0.3, "share": 1}]
    claims.expect_learner_broken(answer, settings)


@break_no_union_bound.check
def some_answer_is_off(answer: Answer, rng: Generator) -> None:
    """Gets an answer that is off by more than tau, in most runs."""
    claims.expect_simulator_broken(answer, [{"d": 2, "τ": 0.02, "δ": 0.2, "queries": 150}], rng)


@break_reused_sample.check
def the_sample_is_overfitted(answer: Answer, rng: Generator) -> None:
    """Gets an answer that is off by more than tau, in most runs."""
    claims.expect_simulator_broken(answer, [{"d": 6, "τ": 0.02, "δ": 0.1, "queries": 128}], rng)


@break_wrong_rate.check
def the_estimate_is_biased(answer: Answer, rng: Generator) -> None:
    """Gets an estimate that is off by more than tau, whether the guess is high or low."""
    claims.expect_rate_exploited(answer, [{"τ": 0.02, "η": 0.3}], rng)


@convict.check
def convicts_two_and_acquits_one(answer: Answer, rng: Generator) -> None:
    """Convicts the handout's flaws, and acquits a right learner. The hidden flaws are others."""
    claims.expect_convicted(answer, by_threshold(2, 2), "has a loose tolerance", 8, 0.1, rng)
    claims.expect_convicted(answer, by_threshold(0.5, 0.25), "trusts its answers", 8, 0.1, rng)
    claims.expect_acquitted(answer, by_threshold(0.25, 0.25), 8, 0.1, rng)
