"""What the checks expect of the whole reduction.

Every query is asked once for each guess, so tolerances are coarse and scripts are short.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle

import numpy as np
from numpy.random import Generator

from sqkit.arrays import Concept
from sqkit.checking import (
    Answer,
    Failure,
    Mistake,
    Range,
    adversaries,
    corners,
    diagnosed,
    missed,
    probes,
    scripts,
)
from sqkit.checking import estimators as est
from sqkit.checking.evidence import TOO_OFTEN, convicted_by_tilting, expect_reliable
from sqkit.checking.expect import first_doing_the_job, on, predictions
from sqkit.checking.mistakes import BAD_ARGUMENT, CRASH, OVER_LIMIT, WRONG_TYPE
from sqkit.checking.problems import Problem
from sqkit.checking.usage import SLACK, Axis, Use, examples_used, expect_within_budget
from sqkit.checking.verdicts import Crash
from sqkit.distributions import FiniteDistribution
from sqkit.examples import ExampleOracle
from sqkit.grid import Rectangle, TableConcept, TableQuery, all_points
from sqkit.learner import SQLearner
from sqkit.learners import threshold_learner
from sqkit.oracles import StatOracle

from . import outcomes
from .grids import DENSITY, SPARE
from .probe import GuessProbe, Setting

FOR_QUERIES, FOR_SELECTION, MOST_QUERIES = 600, 100, 1000
MOST_WORK = 25_000
"""Guesses times queries. At two draws each, that is within the cap on calls to oracles."""

_RAISED = (CRASH, BAD_ARGUMENT, OVER_LIMIT)
_ABOUT = {
    "misleads": "after an illegal answer, the learner returns a bad hypothesis",
    "raises": "after an illegal answer, the learner raises LearnerError",
    "keeps asking": "after an illegal answer, the learner keeps asking",
    "varies": "after an illegal answer, the learner by turns returns a bad hypothesis and raises",
}


def most_guesses(tau: float, eta_max: float) -> float:
    """More than either grid may hold."""
    return SPARE + DENSITY / (tau * (1 - 2 * eta_max))


def _call(answer: Answer, probe: GuessProbe, examples: ExampleOracle) -> object:
    setting = probe.setting
    return answer(probe, examples, setting.epsilon, setting.delta, setting.eta_max)


def _expect_survives(
    answer: Answer,
    problem: Problem,
    script: scripts.Script,
    setting: Setting,
    rng: Generator,
    about: str = "",
    blame: Callable[[probes.Miss], Mistake | None] = lambda miss: None,
    patience: int = 1,
    few: bool = False,
) -> None:
    """With `few`, the variables beyond the problem's own are always 0."""
    listed, is_huge = 0 if few else outcomes.MOST_LISTED, bool(problem.salt) and not few

    def trial() -> None:
        probe = GuessProbe(problem, script, setting)
        examples = problem.examples(setting.eta, rng, listed)
        limits = ". M and τ are for ε/2, and change with the accuracy" if setting.elastic else ""
        with on(f"d = {problem.d}, {setting}; {about or _ABOUT[setting.temper]}{limits}."):
            with diagnosed(partial(outcomes.of_crash, probe), refining=_RAISED):
                hypothesis = _call(answer, probe, examples)
            # Past MOST_LISTED the salt is constant, so the examples are not the problem's own.
            # That excuses any answer but one that does without the learner.
            if not (is_huge and examples.drawn > listed and probe.runs):
                outcomes.expect_good(hypothesis, probe, rng, blame, is_huge)

    delta = setting.delta + outcomes.MISMEASURED * is_huge
    expect_reliable(answer, trial, delta, patience)


def _sensitive(problem: Problem, setting: Setting) -> scripts.Script:
    """Queries that lean hard on the label, yet leave room to miss on both sides."""
    height = 1 - 1.2 * setting.tau
    tables = [height * problem.agrees, 1 - height * problem.agrees]
    queries = [TableQuery(table) for table in tables]
    return lambda ask: [ask(chi, setting.tau) for chi in cycle(queries)]  # the probe ends it


def expect_learns(
    answer: Answer, settings: Iterable[Setting], rng: Generator, salt: int = 0
) -> None:
    """In each setting, the result is good although only a close guess gives a good run."""
    for setting in settings:
        problem = Problem.random(2, rng, salt=salt)
        _expect_survives(answer, problem, _sensitive(problem, setting), setting, rng)


def expect_room_to_select(answer: Answer, settings: Iterable[Setting], rng: Generator) -> None:
    """The result is good when good runs have all the error allowed, and bad ones just over ε."""
    expect_does_the_job(answer, rng)
    for setting in settings:
        light = setting.epsilon * np.array([1 / 8] * 8 + [1e-6])
        weights = np.concatenate([light, np.full(7, (1 - light.sum()) / 7)])
        problem = Problem(TableConcept(rng.permutation(16) % 2), weights)
        script, grudging = _sensitive(problem, setting), replace(setting, grudging=True)
        about = "the learner is only as accurate as you ask it to be"
        # A careless selection is lucky in a fair share of runs, so one good run is not enough.
        _expect_survives(answer, problem, script, grudging, rng, about, patience=4)


def expect_sure_selection(answer: Answer, rng: Generator) -> None:
    """A bad run, just over ε, beats a good one at ε/2 no more often than delta = 10^-30."""
    setting = Setting(1, 0.1, 0.2, 0.2, 0.5, est.SMALLEST_DELTA, grudging=True, apart=True)
    # Good runs err on the first point and bad ones on the last two, which is hardest to judge.
    problem = Problem(TableConcept(rng.permutation(4) % 2), np.array([0.25, 0.24, 0.25, 0.26]))
    true = problem.chances(setting.eta)
    for_bad = np.where(problem.agrees, 1, -1) * [1, 0, -1, -1]
    # Under this tilt, the bad hypothesis wins a little more than half the time.
    lean = 1.03 * math.sqrt(true[for_bad < 0].sum() / true[for_bad > 0].sum())
    tilted = true * lean**for_bad

    def trial(examples: ExampleOracle) -> None:
        probe = GuessProbe(problem, _sensitive(problem, setting), setting)
        outcomes.expect_good(_call(answer, probe, examples), probe, rng)

    with on(f"d = 2, {setting}; the learner is only as accurate as you ask it to be."):
        failure = convicted_by_tilting(
            answer, true, tilted / tilted.sum(), trial, setting.delta, rng
        )
        if failure:
            raise Failure(f"{failure.message}\n{TOO_OFTEN}", failure.mistake)


def expect_learns_thresholds(answer: Answer, d: int, eta: float, rng: Generator) -> None:
    """The reduction works with a real learner, whose tolerance depends on epsilon."""
    epsilon, delta, eta_max, points = 0.3, 1e-3, 0.3, all_points(d)
    low = int(rng.integers(3 * 2**d // 8, 5 * 2**d // 8 + 1))
    target, real = Rectangle([low], [2**d - 1], d), threshold_learner()
    refusals: list[str] = []

    def learn(stat: StatOracle, accuracy: float) -> Concept:
        probes.require_dimension(stat, d)
        try:
            return real(stat, accuracy)
        except Crash as crash:
            if crash.kind == "LimitError":  # this learner keeps to its limits whatever it is told
                refusals.append(crash.message.splitlines()[0])
            raise

    def trial() -> None:
        learner = SQLearner(learn, real.max_queries, real.min_tolerance)
        examples = ExampleOracle(target, FiniteDistribution(points), eta, rng)
        with on(
            f"threshold_learner() on x ≥ {low}, uniform with d = {d}; ε = {epsilon:g}, "
            f"δ = {delta:g}, η = {eta:g}, η_max = {eta_max:g}."
        ):
            hypothesis = answer(learner, examples, epsilon, delta, eta_max)
            error = np.mean(predictions(hypothesis, points) != target(points))
            if error > epsilon * SLACK:
                raise Failure(f"Your hypothesis has error {error:.4g}.", outcomes.NO_GOOD_RUN)

    def refused(_: Failure) -> Mistake | None:
        stopped = f"Your oracle stopped a run that kept to its limits. {''.join(refusals[:1])}"
        return outcomes.WRONG_LIMITS.given(stopped) if refusals else None

    with diagnosed(refused, refining=[outcomes.NO_GOOD_RUN, WRONG_TYPE, *_RAISED]):
        expect_reliable(answer, trial, delta)


def as_estimator(answer: Answer, rng: Generator) -> est.Estimator:
    """The reduction, on a probe with one query, as an estimator of that query."""

    def estimate(examples: ExampleOracle, case: est.Case) -> float:
        setting = Setting(1, case.tau, case.eta, case.eta, delta=case.delta)
        probe = GuessProbe(case.problem, lambda ask: ask(case.chi, case.tau), setting)
        hypothesis = _call(answer, probe, examples)
        failure = missed(lambda: outcomes.expect_good(hypothesis, probe, rng))
        if failure and (failure.mistake != outcomes.NO_GOOD_RUN or not probe.misses):
            raise failure
        return probe.nearest.answer if failure else case.value

    return estimate


def expect_does_the_job(answer: Answer, rng: Generator) -> None:
    """The reduction learns with no noise at all, and at a rate that it has to search for."""
    est.expect_does_the_job(answer, as_estimator(answer, rng), rng)
    with first_doing_the_job():
        expect_learns(answer, [Setting(2, 0.15, 0.35, 0.45)], rng)


@dataclass(frozen=True)
class _Bounded:
    """The harness of the shared learners. The bound that it gives is the true rate."""

    answer: Answer
    rng: Generator

    def watch(
        self, problem: Problem, script: scripts.Script, run: probes.Run, examples: ExampleOracle
    ) -> None:
        probe = GuessProbe(problem, script, _setting(run))
        outcomes.expect_good(_call(self.answer, probe, examples), probe, self.rng)

    def survives(
        self,
        problem: Problem,
        script: scripts.Script,
        run: probes.Run,
        about: str,
        blame: adversaries.Blame,
        patience: int,
    ) -> None:
        _expect_survives(
            self.answer, problem, script, _setting(run), self.rng, about, blame, patience
        )


def _setting(run: probes.Run) -> Setting:
    return Setting(run.queries, run.tau, run.eta, run.eta, run.epsilon, run.delta)


def expect_confidence(answer: Answer, queries: int, rng: Generator) -> None:
    """Failures are as rare as delta = 10^-30, and as delta = 1/2 over many queries at once."""
    expect_does_the_job(answer, rng)
    est.expect_enough_examples(answer, as_estimator(answer, rng), [(0.05, 0.0)], rng)
    adversaries.expect_rare_events_seen(answer, as_estimator(answer, rng), 0.02, rng)
    est.expect_sure_of_a_coin(answer, as_estimator(answer, rng), 0.0, rng, finest=0.1)
    expect_union_bound(answer, queries, rng)


def expect_union_bound(answer: Answer, queries: int, rng: Generator) -> None:
    run = probes.Run(queries, 0.2, 0.5, 0.0)
    adversaries.expect_union_bound(
        _Bounded(answer, rng), run, lambda _: outcomes.NOT_ALL_AT_ONCE, rng
    )


def expect_fresh_samples(answer: Answer, rng: Generator) -> None:
    """Each query is answered within its own tau, even one that is built from earlier answers."""
    expect_does_the_job(answer, rng)
    adversaries.expect_own_tolerances(_Bounded(answer, rng), probes.Run(8, 0.02, 0.005, 0.0), rng)
    expect_no_reuse(answer, rng)


def expect_no_reuse(answer: Answer, rng: Generator) -> None:
    adversaries.expect_fresh_samples(
        _Bounded(answer, rng), probes.Run(MOST_QUERIES, 0.2, 0.5, 0.0), rng
    )


def expect_no_gap(
    answer: Answer,
    tau: float,
    eta_max: float,
    epsilon: float,
    rng: Generator,
    elastic: bool = False,
) -> None:
    """The result is good at the rate that lies farthest from every guess of an earlier call."""
    problem, weakest = Problem.random(1, rng), 1 - 2 * eta_max
    setting = Setting(2, tau, 0.0, eta_max, epsilon, elastic=elastic)
    # With no noise, the answer to this query is 1/2 + lean/s′, and is legal for every guess.
    lean = tau * weakest / 2
    faint, seen = TableQuery(0.5 + lean * np.where(problem.agrees, 1, -1)), list[float]()
    probe = GuessProbe(problem, lambda ask: seen.append(ask(faint, tau) - 0.5), setting)
    missed(lambda: _call(answer, probe, problem.examples(0.0, rng)))
    guessed = np.log([lean / each for each in seen if each > 0] or [1.0])
    candidates = np.linspace(math.log(weakest), 0, 2000)
    farthest = candidates[abs(candidates[:, None] - guessed).min(axis=1).argmax()]
    eta = min(round((1 - math.exp(farthest)) / 2, 7), eta_max)
    expect_learns(answer, [replace(setting, eta=eta)], rng)


def expect_learns_everywhere(answer: Answer, ranges: Sequence[Range], rng: Generator) -> None:
    """The same wherever two ends of the ranges can meet. The learner asks one of its queries."""

    def affordable(**end: float) -> bool:
        return most_guesses(end["tau"], end["eta_max"]) * end["M"] <= MOST_WORK

    for end in corners(ranges, affordable, pairs=True):
        eta_max, problem = end["eta_max"], Problem.random(1, rng, salt=end["d"] - 1)
        setting = Setting(end["M"], end["tau"], eta_max, eta_max, end["epsilon"], end["delta"])
        chi = TableQuery(0.4 * problem.agrees)
        _expect_survives(answer, problem, partial(_asks, chi, end["tau"]), setting, rng, few=True)


def _asks(chi: TableQuery, tau: float, ask: scripts.Ask) -> None:
    ask(chi, tau)


def expect_sample_budget(
    answer: Answer,
    budget: Callable[[int, float, float, float, float], float],
    taus: Sequence[float],
    epsilons: Sequence[float],
    deltas: Sequence[float],
    rates: Sequence[float],
    sizes: Sequence[int],
    rng: Generator,
) -> None:
    """Usage stays within the budget as each parameter grows, and when several are extreme."""
    expect_does_the_job(answer, rng)

    def measure(
        queries: int = 1,
        tau: float = 0.25,
        rate: float = 0.1,
        epsilon: float = 0.4,
        delta: float = 0.05,
    ) -> Use:
        problem, setting = Problem.random(1, rng), Setting(queries, tau, rate, rate, epsilon, delta)

        def used(asks: int) -> float:
            # No guess spoils the answer for a fair coin, so every run goes its full length.
            probe = GuessProbe(problem, scripts.repeating(problem, asks, tau), setting)
            return examples_used(problem.examples(rate, rng), partial(_call, answer, probe))

        with on(f"{setting}."):
            is_long, most = queries == MOST_QUERIES, budget(queries, tau, rate, epsilon, delta)
            found = adversaries.used_by_long_run(used, queries, most) if is_long else used(queries)
        return Use(found, most, f"{setting}.")

    axes = [
        Axis("tau", "1/τ", 3, {1 / each: {"tau": each} for each in taus}),
        Axis("epsilon", "1/ε", 2, {1 / each: {"epsilon": each} for each in epsilons}),
        Axis("delta", "ln(1/δ)", 1, {-math.log(each): {"delta": each} for each in deltas}),
        Axis("noise", "1/s₀", 3, {1 / (1 - 2 * each): {"rate": each} for each in rates}),
        Axis("queries", "M", 1, {size: {"queries": size} for size in sizes}),
    ]
    longest = {"queries": MOST_QUERIES, "tau": 0.2, "rate": 0.0}
    corner = {"epsilon": 0.01, "delta": min(deltas), "rate": max(rates)}
    expect_within_budget(answer, "examples", axes, measure, [corner, longest])
