"""Probe learners, which return a good hypothesis only if every answer was within its tolerance.

A probe is a true SQ learner for its one problem, so a right reduction must work with it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import mode
from typing import Any

from numpy.random import Generator

from sqkit.arrays import Concept
from sqkit.checking.conversation import Answer
from sqkit.checking.diagnosis import diagnosed, missed
from sqkit.checking.estimators import Case, Estimator, expect_close, mistake_on
from sqkit.checking.evidence import expect_reliable
from sqkit.checking.expect import on, predictions
from sqkit.checking.problems import Problem
from sqkit.checking.scripts import Ask, Script, coin, overfitting, repeating
from sqkit.checking.usage import SLACK, examples_used
from sqkit.checking.verdicts import Failure, Mistake
from sqkit.errors import ArgumentError
from sqkit.examples import ExampleOracle
from sqkit.grid import TableQuery
from sqkit.learner import SQLearner
from sqkit.oracles import StatOracle

__all__ = [
    "Run",
    "as_estimator",
    "called_as_reduction",
    "expect_survives",
    "overfitting",
    "repeating",
]

IGNORES_LEARNER = Mistake(
    "ignores_learner", "Return the hypothesis that the learner gives you, just as it is."
)
WRONG_EPSILON = Mistake(
    "wrong_epsilon", "The learner promises only the accuracy that you ask of it. What did you pass?"
)
NO_UNION_BOUND = Mistake(
    "no_union_bound",
    "Your sample for a query is the same however many queries there are, but all M answers must be "
    "right at once. How often does at least one fail?",
)
REUSES_SAMPLE = Mistake(
    "reuses_sample",
    "A query that depends on earlier answers also depends on the examples behind them. "
    "What does Hoeffding's inequality assume?",
)
WEAK_ANSWERS = Mistake(
    "answers_not_sure_enough",
    "Your samples grow with M, but are still too small for all M answers to be right at once. "
    "Check each query's share of δ, and the constant in your sample size.",
)
ONE_TOLERANCE = Mistake(
    "ignores_query_tolerance", "Each query comes with its own τ, and a later one may be smaller."
)

_MANY = 50  # queries

Reduction = Callable[[SQLearner, ExampleOracle, float, float, float], Any]
"""Calls the student's reduction with (learner, examples, epsilon, delta, noise rate)."""


@dataclass(frozen=True)
class Miss:
    """The first answer of a run that was not within its tolerance."""

    number: int
    answer: float
    value: float
    tau: float

    def __str__(self) -> str:
        return (
            f"Query {self.number} has the value {self.value:.4f} and τ = {self.tau:g}. "
            f"You answered {self.answer:.4f}, so the learner's hypothesis is bad."
        )


def require_dimension(stat: StatOracle, d: int) -> None:
    """A learner sizes its work by `stat.d`, which the student's code chose."""
    if stat.d != d:
        raise ArgumentError(
            f"The oracle that you gave the learner has d = {stat.d:.6g}, but examples.d is {d}."
        )


class _GiveUp(Exception):
    """Ends a probe's script at its first bad answer."""


class Probe(SQLearner):
    """Asks the queries of `script`. `queries` and `tau` are the limits that it declares."""

    def __init__(
        self, problem: Problem, script: Script, queries: int, tau: float, epsilon: float
    ) -> None:
        def works(d: int, accuracy: float) -> bool:
            """Asked for less accuracy than is needed, it needs no query."""
            return d == problem.d and accuracy <= epsilon * SLACK

        super().__init__(
            self._run,
            lambda d, e: queries if works(d, e) else 1,
            lambda d, e: tau if works(d, e) else 0.5,
        )
        self.problem, self._script, self._epsilon = problem, script, epsilon
        self.miss: Miss | None = None
        self._too_loose: float | None = None
        self._returned: set[bool] = set()

    def _run(self, stat: StatOracle, epsilon: float) -> Concept:
        require_dimension(stat, self.problem.d)
        asked = 0

        def judged(answer: float, chi: TableQuery, tau: float) -> float:
            nonlocal asked
            asked, value = asked + 1, self.problem.mean(chi)
            if abs(answer - value) > tau * SLACK:
                self.miss = Miss(asked, answer, value, tau)
                raise _GiveUp
            return answer

        def one(chi: TableQuery, tau: float) -> float:
            return judged(stat.query(chi, tau), chi, tau)

        def many(queries: Sequence[TableQuery], tau: float) -> list[float]:
            answers = stat.query_many(queries, tau).tolist()
            return [judged(a, chi, tau) for a, chi in zip(answers, queries, strict=True)]

        good = epsilon <= self._epsilon * SLACK
        self._too_loose = None if good else epsilon
        try:
            if good:
                self._script(Ask(one, many))
        except _GiveUp:
            good = False
        self._returned.add(good)
        return self.problem.concept(self.problem.target.table == good)

    def succeeded(self, hypothesis: Any) -> bool:
        """Whether the reduction returned a good hypothesis. It must be one that this probe gave."""
        right = (predictions(hypothesis, self.problem.points) > 0) == self.problem.target.table
        if right.all() != right.any() or bool(right.all()) not in self._returned:
            what = (
                "is not one that the learner returned" if self._returned else "came from no learner"
            )
            raise Failure(f"Your hypothesis {what}.", IGNORES_LEARNER)
        if not right.all() and self.miss is None:
            message = (
                f"You needed ε = {self._epsilon:g}, but asked the learner for {self._too_loose:g}."
            )
            raise Failure(message, WRONG_EPSILON)
        return bool(right.all())


def called_as_reduction(answer: Answer, with_rate: bool) -> Reduction:
    """For a task that takes (learner, examples, epsilon, delta), and then perhaps a noise rate."""
    return lambda *args: answer(*args[: 5 if with_rate else 4])


def as_estimator(reduction: Reduction, epsilon: float = 0.2, queries: int = 1) -> Estimator:
    """A reduction, on a probe that declares `queries` and asks one, estimates that query."""

    def estimate(examples: ExampleOracle, case: Case) -> float:
        probe = Probe(case.problem, lambda ask: ask(case.chi, case.tau), queries, case.tau, epsilon)
        good = probe.succeeded(reduction(probe, examples, epsilon, case.delta, case.rate))
        return case.value if good or not probe.miss else probe.miss.answer

    return estimate


@dataclass(frozen=True)
class Run:
    """The settings of a reduction's run on a probe."""

    queries: int
    tau: float
    delta: float
    eta: float
    epsilon: float = 0.2

    def __str__(self) -> str:
        noise = f", η = {self.eta:g}" if self.eta else ""
        return (
            f"M = {self.queries}, τ = {self.tau:g}, ε = {self.epsilon:g}, δ = {self.delta:g}{noise}"
        )


def expect_survives(
    answer: Answer,
    reduction: Reduction,
    problem: Problem,
    script: Script,
    run: Run,
    about: str,
    blame: Callable[[Miss], Mistake | None] | None,
    rng: Generator,
    patience: int = 1,
) -> None:
    """The reduction gets a good hypothesis out of the probe, with probability 1 - delta.

    `blame` names the mistake, from the query missed most often, once the answer is convicted.
    Where it is None or names none, the mistake is found from what the reduction draws.
    """
    misses: list[Miss] = []

    def typical() -> Miss:
        usual = mode(miss.number for miss in misses)
        return next(miss for miss in misses if miss.number == usual)

    def trial() -> None:
        probe = Probe(problem, script, run.queries, run.tau, run.epsilon)
        examples = problem.examples(run.eta, rng, listed=0)
        with on(f"{run}; {about}."):
            hypothesis = reduction(probe, examples, run.epsilon, run.delta, run.eta)
            if not probe.succeeded(hypothesis) and probe.miss:
                misses.append(probe.miss)
                raise Failure(str(typical()))

    def mistake(_: Failure) -> Mistake:
        return (blame(typical()) if blame else None) or shortfall(reduction, problem, run, rng)

    with diagnosed(mistake):
        expect_reliable(answer, trial, run.delta, patience)


def shortfall(reduction: Reduction, problem: Problem, run: Run, rng: Generator) -> Mistake:
    """Why an ordinary query of a run was missed, from what the reduction draws for simpler runs."""
    chi = coin(problem)

    def used(declared: int, *taus: float) -> float:
        def script(ask: Ask) -> None:
            for tau in taus:
                ask(chi, tau)

        def call(examples: ExampleOracle) -> None:
            probe = Probe(problem, script, declared, run.tau, run.epsilon)
            missed(lambda: reduction(probe, examples, run.epsilon, run.delta, run.eta))

        return examples_used(problem.examples(run.eta, rng), call)

    case = Case(problem, chi, "", run.tau, run.delta, run.eta)
    ignores_m = used(run.queries, run.tau) <= used(1, run.tau)
    if (
        ignores_m
        and run.queries >= _MANY
        and not missed(partial(_sure_of_one, reduction, case, rng))
    ):
        return NO_UNION_BOUND
    if alone := mistake_on(as_estimator(reduction, run.epsilon), case, rng):
        return alone
    coarser = 0.5, min(4.9 * run.tau, 0.5)
    if any(used(2, first, run.tau) < used(2, run.tau) / 2 for first in coarser):
        return ONE_TOLERANCE
    return NO_UNION_BOUND if ignores_m else WEAK_ANSWERS


def _sure_of_one(reduction: Reduction, case: Case, rng: Generator) -> None:
    sure = replace(case, delta=1e-9)
    for _ in range(5):
        expect_close(as_estimator(reduction), sure, case.problem.examples(case.eta, rng))
