"""One call from an SQ learner to a learner from examples, and what it will cost."""

from dataclasses import dataclass

from sqkit import ArgumentError, Concept, ExampleOracle, SQLearner, validate
from sqref import bounds
from sqref.arguments import limits_of, require_learner
from sqref.progress import Progress
from sqref.simulation import rcn_from_sq
from sqref.unknown_noise import rcn_from_sq_unknown_noise, search_for


@dataclass(frozen=True)
class Plan:
    """The most that a reduction uses. A learner that stops early, or asks coarsely, uses less."""

    examples: int
    """In all, provided that the samples which guesses share fit in memory."""
    examples_unshared: int
    """In all, if none of them fit. With a known rate it equals `examples`."""
    largest_draw: int
    runs: int
    rounds: int
    """In one run, like `queries`."""
    queries: int
    tau: float

    def __str__(self) -> str:
        return (
            f"examples ≤ {self.examples:.3g}, learner runs = {self.runs:,}; in a run, "
            f"queries ≤ {self.queries:,}, rounds ≤ {self.rounds:,}, tau ≥ {self.tau:.3g}"
        )


@dataclass(frozen=True)
class ExampleLearner:
    """An SQ learner joined to the reduction for its noise. `from_sq` makes one."""

    learner: SQLearner
    eta: float
    """The noise rate if it is `known`, and otherwise a bound on it."""
    known: bool

    def __call__(
        self, examples: ExampleOracle, epsilon: float, delta: float, *, progress: Progress = False
    ) -> Concept:
        """A hypothesis with error ≤ epsilon with chance ≥ 1 - delta. `progress` follows guesses."""
        if self.known:
            return rcn_from_sq(self.learner, examples, epsilon, delta, self.eta)
        return rcn_from_sq_unknown_noise(
            self.learner, examples, epsilon, delta, self.eta, progress=progress
        )

    def plan(self, d: int, epsilon: float, delta: float) -> Plan:
        """What a call would use. It draws nothing and does not run the learner."""
        if self.known:
            limits, runs, held_out = limits_of(self.learner, d, epsilon), 1, 0
            size = bounds.noisy_size(limits.tau, delta, self.eta, max(1, limits.queries))
        else:
            search = search_for(self.learner, d, epsilon, delta, self.eta)
            limits, runs = search.limits, len(search.guesses)
            size, held_out = search.round_size, search.selection_size
        return Plan(
            examples=limits.rounds * size + held_out,
            examples_unshared=runs * limits.rounds * size + held_out,
            largest_draw=max(size, held_out),
            runs=runs,
            rounds=limits.rounds,
            queries=limits.queries,
            tau=limits.tau,
        )


def from_sq(
    learner: SQLearner, *, eta: float | None = None, eta_max: float | None = None
) -> ExampleLearner:
    """A PAC learner; with `eta`, one for that noise rate; with `eta_max`, for any rate up to it."""
    require_learner(learner)
    if eta_max is None:
        return ExampleLearner(learner, validate.noise_rate(0.0 if eta is None else eta), known=True)
    if eta is not None:
        raise ArgumentError("Give eta if the noise rate is known, or else eta_max, but not both.")
    return ExampleLearner(learner, validate.noise_rate(eta_max, "eta_max"), known=False)


def plan(
    learner: SQLearner,
    d: int,
    epsilon: float,
    delta: float,
    *,
    eta: float | None = None,
    eta_max: float | None = None,
) -> Plan:
    """The examples and learner runs that the reduction for this noise needs."""
    return from_sq(learner, eta=eta, eta_max=eta_max).plan(d, epsilon, delta)
