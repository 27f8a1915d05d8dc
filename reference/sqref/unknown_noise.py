"""The reduction for a noise rate of which only an upper bound is known."""

from collections.abc import Callable
from dataclasses import dataclass

from sqkit import Concept, ExampleOracle, LearnerError, Sample, SQLearner, validate
from sqref import bounds
from sqref.arguments import Promise, example_dimension, limits_of
from sqref.grids import noise_grid
from sqref.progress import Progress, reporter
from sqref.selection import disagreements
from sqref.simulation import oracle_on_samples

MAX_SHARED_BYTES = 500_000_000
"""Memory for samples that guesses share. Rounds that do not fit draw afresh for each guess."""


@dataclass(frozen=True)
class Search:
    """The sizes of the reduction, all fixed before any example is drawn."""

    limits: Promise
    guesses: list[float]
    round_size: int
    selection_size: int


def search_for(learner: SQLearner, d: int, epsilon: float, delta: float, eta_max: float) -> Search:
    """Half of epsilon and of delta go to the run with the good guess, and half to selection."""
    epsilon, delta = validate.fraction(epsilon, "epsilon"), validate.fraction(delta, "delta")
    limits = limits_of(learner, d, epsilon / 2)
    # |s/s′ - 1| ≤ tau shifts an answer by at most tau/2, and needs half the runs of tau/2.
    guesses = noise_grid(2 * limits.tau, eta_max)
    # Only the good guess must be answered well, so the union bound is over one run's queries.
    round_size = bounds.guess_size(limits.tau, delta / 2, guesses[-1], max(1, limits.queries))
    selection_size = bounds.promised_selection_size(epsilon, delta / 2, eta_max, len(guesses))
    return Search(limits, guesses, round_size, selection_size)


class _SharedSamples:
    """One sample a round, the same for every guess. Each run still meets each sample once."""

    def __init__(self, draw: Callable[[int], Sample], size: int) -> None:
        self._draw, self._size, self._bytes = draw, size, 0
        self._kept: list[Sample] = []
        self.failure: Exception | None = None

    def __call__(self, round_number: int, _tau: float) -> Sample:
        if round_number < len(self._kept):
            return self._kept[round_number]
        try:
            sample = self._draw(self._size)
        except Exception as problem:
            self.failure = problem
            raise
        size = sample.points.nbytes + sample.labels.nbytes + sample.counts.nbytes
        if round_number == len(self._kept) and self._bytes + size <= MAX_SHARED_BYTES:
            self._kept.append(sample)
            self._bytes += size
        return sample


def rcn_from_sq_unknown_noise(
    learner: SQLearner,
    examples: ExampleOracle,
    epsilon: float,
    delta: float,
    eta_max: float,
    *,
    progress: Progress = False,
) -> Concept:
    """A hypothesis with error ≤ epsilon with chance ≥ 1 - delta, for any noise rate ≤ eta_max.

    It runs the learner once for each guess of the rate, and keeps the hypothesis that disagrees
    least with a separate sample. `progress` is True, or a function of (runs done, runs in all).
    """
    d = example_dimension(examples)
    search, report = search_for(learner, d, epsilon, delta, eta_max), reporter(progress)
    shared = _SharedSamples(examples.draw, search.round_size)
    # No run sees this sample, so drawing it first is sound, and only the best need be kept.
    held_out = examples.draw(search.selection_size)
    best: tuple[int, Concept] | None = None
    problem: Exception | None = None
    for done, guess in enumerate(search.guesses, start=1):
        try:
            hypothesis = learner(oracle_on_samples(d, search.limits, guess, shared), epsilon / 2)
            count = disagreements(hypothesis, held_out)
            if best is None or count < best[0]:
                best = count, hypothesis
        except Exception as raised:  # a wrong guess breaks the oracle's promise to the learner
            problem = raised
        if shared.failure is not None:  # the example oracle's own error is no fault of a guess
            raise shared.failure
        report(done, len(search.guesses))
    if best is None:
        raise LearnerError(
            f"The learner failed for all {len(search.guesses):,} guesses of the noise rate. Check "
            "that the target is in its class and that the rate is at most eta_max. "
            f"The last failure was {type(problem).__name__}: {problem}"
        ) from problem
    return best[1]
