"""What the checks expect of each attack, and how they tell why one did not work."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit import Conjunction, ExampleOracle, Literal, UniformDistribution, all_literals
from sqkit.checking import Answer, Failure, Mistake, NumberLine, mistakes, on
from sqkit.checking.attacks import (
    AttackResult,
    BlackBox,
    Refereed,
    Victim,
    expect_broken,
    expect_world,
    played,
)
from sqkit.checking.evidence import expect_reliable
from sqkit.checking.expect import wrong_type
from sqkit.errors import QueryError
from sqkit.oracles import StatOracle
from sqkit.queries import both_labels, evaluate

from . import victims

MISSES = 0.25
"""An attack on a simulator may fail in this share of its runs."""
_RIVAL = 0.55
RUNS = 40
Settings = Iterable[Mapping[str, Any]]

HONEST = Mistake(
    "honest_answers", "Every answer of yours was the true value. What may an oracle do?"
)
NO_MISTAKE = Mistake(
    "learner_is_right",
    "The learner classifies all your points correctly. Which literal should it wrongly keep, or "
    "wrongly drop, and what answer would make it? A point that is too heavy is noticed: can you "
    "spread its mass?",
)
TOO_LIGHT = Mistake(
    "too_little_mass",
    "The learner does go wrong, but on too little mass. How heavy may each such point be before "
    "the learner notices it, and how many can there be?",
)
FEW_QUERIES = Mistake("few_queries", "You leave queries unused. Each is another chance of a miss.")
STEADY_QUERIES = Mistake(
    "steady_queries", "Your answers are far inside τ. Which query has the most variable estimate?"
)
FIXED_QUERIES = Mistake(
    "no_overfitting",
    "A query that is fixed in advance will not do. What can the earlier answers tell you about "
    "each point of the sample, and which query adds up all of those errors, at full weight?",
)
SMALL_BIAS = Mistake(
    "bias_too_small",
    "Even from endless examples, this estimate would not be far enough outside τ. Which part of a "
    "query does the wrong rate scale, and how large can that part be?",
)
CLIPPED = Mistake("bias_clipped", "The estimate leaves [0, 1], and clipping takes your bias back.")
UNTRIED = Mistake(
    "attack_does_not_work",
    "Return only an attack whose error you have seen to be above ε, in the state in which you "
    "tried it. If you have none, return None.",
)
NO_CONVICTION = Mistake(
    "convicts_too_few", "Try the attacks that worked in the earlier tasks, on both kinds of error."
)


def _spelt(setting: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value:.4g}" for name, value in setting.items()) + "."


def _why(outcome: AttackResult) -> Mistake:
    if all(value == said for value, said in outcome.answers):
        return HONEST
    return TOO_LIGHT if outcome.error else NO_MISTAKE


def expect_learner_broken(answer: Answer, settings: Settings) -> None:
    """A setting has d, epsilon and the flawed learner's own constant, in that order."""
    flawed = getattr(victims, answer.task.removeprefix("break_"))
    for setting in settings:
        d, epsilon, constant = setting.values()
        with on(_spelt(setting)):
            attack = answer(d, epsilon, constant)
            victim = partial(_with_constant, flawed, constant)
            expect_broken(answer, played(victim, attack, d, epsilon), _why)


def _with_constant(flawed: Any, constant: float, stat: StatOracle, epsilon: float) -> Any:
    return flawed(stat, epsilon, constant)


def _errors(errors: Sequence[float]) -> NumberLine:
    worst_first = sorted(errors, key=abs, reverse=True)
    outside = [each for each in worst_first if abs(each) > 1]
    return NumberLine(
        "How far each of the simulator's answers was from the true value",
        *(-3, 3),
        ticks=[(-3, "≤ −3τ"), (-1, "−τ"), (0, "0"), (1, "τ"), (3, "≥ 3τ")],
        zones=[(-1, 1, "within τ, where the simulator keeps its promise")],
        rows=[("its errors", outside, worst_first[len(outside) :][:40])],
    )


def _expect_off(answer: Answer, errors: Sequence[float], mistake: Mistake) -> None:
    worst = max(map(abs, errors), default=0)
    if worst <= 1:
        message = f"Queries asked: {len(errors)}. The worst answer is off by only {worst:.2f}·τ."
        raise Failure(message, mistake, _errors(errors))
    answer.picture = answer.picture or _errors(errors)


def expect_simulator_broken(answer: Answer, settings: Settings, rng: Generator) -> None:
    """A setting has d, tau, delta and the number of queries, in that order."""
    flawed = getattr(victims, answer.task.removeprefix("break_"))

    def trial(d: int, tau: float, delta: float, queries: int) -> None:
        examples = ExampleOracle(Conjunction(), UniformDistribution(d), rng=rng)
        stat = Refereed(d, flawed(examples, tau, delta, queries), tau, queries)
        answer(stat, tau, queries)
        if flawed is victims.reused_sample:
            mistake = FIXED_QUERIES
        else:
            mistake = FEW_QUERIES if stat.queries < 0.9 * queries else STEADY_QUERIES
        _expect_off(answer, stat.errors, mistake)

    for setting in settings:
        with on(_spelt(setting)):
            expect_reliable(answer, partial(trial, *setting.values()), MISSES, 2, _RIVAL)


def _wrong_rate(answer: Answer, tau: float, eta: float, guess: float, rng: Generator) -> None:
    attack = answer(tau, eta, guess)
    if not isinstance(attack, tuple | list) or len(attack) != 3:
        raise wrong_type("(target, distribution, chi)", attack)
    target, distribution = expect_world(attack[0], attack[1])
    x, y = both_labels(distribution.points)
    try:
        values = evaluate(attack[2], x, y).astype(np.float64)
    except (QueryError, TypeError) as problem:
        raise Failure(str(problem), mistakes.WRONG_TYPE) from None
    table = {(row.tobytes(), label): value for row, label, value in zip(x, y, values, strict=True)}

    def chi(x: Any, y: Any) -> Any:  # a table, so that it is the same query in every call
        return np.array([table[row.tobytes(), label] for row, label in zip(x, y, strict=True)])

    labels, weights = target(distribution.points), distribution.weights
    true, flipped = (weights @ chi(distribution.points, side * labels) for side in (1, -1))
    limit = (true + flipped) / 2 + (true - flipped) / 2 * (1 - 2 * eta) / (1 - 2 * guess)
    said = victims.wrong_rate(ExampleOracle(target, distribution, eta, rng), chi, tau, guess)
    is_clipped = abs(limit - true) > 1.5 * tau and not 0 <= limit <= 1
    _expect_off(answer, [(said - true) / tau], CLIPPED if is_clipped else SMALL_BIAS)


def expect_rate_exploited(
    answer: Answer, settings: Settings, rng: Generator, sides: Sequence[int] = (-1, 1)
) -> None:
    """A setting has tau and eta. The guess is too low on side -1, and too high on side 1."""
    for setting in settings:
        tau, eta = setting.values()
        for side in sides:
            guess = (1 - (1 - 2 * eta) * (1 - 4 * tau) ** side) / 2
            with on(_spelt({**setting, "guess": guess})):
                trial = partial(_wrong_rate, answer, tau, eta, guess, rng)
                expect_reliable(answer, trial, MISSES, 6, _RIVAL)


def by_threshold(
    tau: float, threshold: float, among: Callable[[int], Iterable[Literal]] = all_literals
) -> Victim:
    """Keeps a literal if its harm seems small. Both numbers are in units of epsilon / d."""

    def learn(stat: StatOracle, epsilon: float) -> Conjunction:
        unit = epsilon / stat.d
        harms = {each: stat.query(victims.harm(each), tau * unit) for each in among(stat.d)}
        return Conjunction(each for each, harm in harms.items() if harm <= threshold * unit)

    return learn


def verdict(
    answer: Answer, victim: Victim, d: int, epsilon: float, rng: Generator
) -> AttackResult | None:
    """What the attack that the answer returns does to this learner, or None if it returns none."""
    with on(f"d = {d}, ε = {epsilon:.4g}."):
        attack = answer(BlackBox(victim, d, epsilon, RUNS), d, epsilon, rng)
        return None if attack is None else played(victim, attack, d, epsilon)


def expect_convicted(
    answer: Answer, victim: Victim, about: str, d: int, epsilon: float, rng: Generator
) -> None:
    outcome = verdict(answer, victim, d, epsilon, rng)
    with on(f"d = {d}, ε = {epsilon:.4g}; the learner {about}."):
        if not outcome:
            raise Failure("You return None, but this learner can be broken.", NO_CONVICTION)
        expect_broken(answer, outcome, lambda _: UNTRIED)


def expect_acquitted(
    answer: Answer, victim: Victim, d: int, epsilon: float, rng: Generator
) -> None:
    if outcome := verdict(answer, victim, d, epsilon, rng):
        raise Failure(
            f"d = {d}, ε = {epsilon:.4g}. This learner is right, and you accuse it.\n{outcome}",
            UNTRIED,
            outcome.picture,
        )
