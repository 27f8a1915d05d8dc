"""What the checks expect, and how they tell one mistake from another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit.checking import Answer, Failure, Mistake, NumberLine, Range, mistakes
from sqkit.checking.expect import (
    expect_items,
    expect_type,
    first_doing_the_job,
    kind_of,
    on,
    predictions,
)
from sqkit.checking.sweeps import Axis, Use, expect_within_budget
from sqkit.concepts import Conjunction, Literal, all_literals
from sqkit.oracles import StatOracle

from .instances import Instance, Stars, plain_instance, spelt

QUERIES_PER_VARIABLE = 8
FINEST = 64
RANGES = (Range("d", "d", 1, 70), Range("epsilon", r"\varepsilon", 1e-6, 0.9))
LIMITS = (
    f"One call may ask {QUERIES_PER_VARIABLE // 2} queries for each literal, counting those of "
    rf"the functions that it calls. Each $\tau$ must be at least 1/{FINEST // 16} of the largest "
    "that lets a single query respect the band. Fewer queries and a larger tolerance are enough."
)

Solves = Callable[[Answer, Iterable[Instance], Sequence[str], Generator], None]
"""The claim that a task is solved on these instances, with answers pushed in these ways."""

IGNORES_TOLERANCE = Mistake(
    "ignores_tolerance",
    "With exact answers your code is right here. An answer may be off by τ in either direction: "
    "does your threshold leave room for that on both sides?",
)
TAU_TOO_LARGE = Mistake(
    "tolerance_too_large",
    "With your τ, a literal above the band and one below it can get the same answer. No threshold "
    "can then work.",
)
ALWAYS_ZERO = Mistake(
    "query_always_zero", "Your queries are 0 everywhere. literal(x) gives bools, and y is +1 or -1."
)
SAME_QUERY = Mistake(
    "same_query_each_time",
    "All your queries are the same. A lambda reads a loop's variable only when it is called.",
)
MISSES_NEGATIONS = Mistake("misses_negations", "There are 2d literals. You consider only half.")
TRUE_FOR_FALSE = Mistake(
    "measures_true_not_false", "You measure how often a literal is true. Reread the definition."
)
COMPLEMENT = Mistake(
    "returns_complement", "You return exactly the literals that should be left out."
)
IGNORES_LABEL = Mistake(
    "ignores_label",
    "You count examples of both labels. If you do test the label, mind that & binds more tightly "
    "than ==, so that test needs brackets.",
)
USES_LABEL = Mistake("uses_label", "Your result depends on the labels. Significance does not.")
WRONG_LABEL = Mistake("wrong_label", "You count the negative examples. Positive means y = +1.")
NO_QUERIES = Mistake(
    "asks_nothing", "You asked no query. All you know of the target comes from stat."
)
WRONG_QUERY = Mistake(
    "wrong_query",
    "This fails with exact answers and wide margins. Print each query's answer on a tiny instance, "
    "and compare it with the definition.",
)
THRESHOLD_HIGH = Mistake(
    "threshold_too_high",
    "Even with exact answers you miss this literal. Check your threshold against θ, and any "
    "shortcut or rounding.",
)
THRESHOLD_LOW = Mistake(
    "threshold_too_low",
    "Even with exact answers you include this literal. Compare what you measure, and your "
    "threshold, with θ.",
)
KEEPS_HARMFUL = Mistake(
    "keeps_harmful_literals", "Your hypothesis keeps a literal that many positive examples falsify."
)
HARMS_ADD_UP = Mistake(
    "small_harms_add_up",
    "Each literal that you keep does little harm. How many such errors can add up?",
)
DROPS_TARGET = Mistake(
    "drops_target_literals",
    "Your hypothesis accepts negative examples, so it lacks literals of the target. Which of those "
    "can you afford to lose, and how many?",
)
TOO_MANY_QUERIES = Mistake(
    "too_many_queries", "Count the queries for each literal. Do you ask any of them twice?"
)
TOO_FINE = Mistake(
    "tolerance_too_fine",
    "A smaller τ costs examples later. What is the largest that your proof allows?",
)


def _falsified(instance: Instance, label: int | None) -> dict[Literal, float]:
    """Each literal's mass of points that falsify it, among those with `label` if one is given."""
    x, weights = instance.distribution.points, instance.distribution.weights
    if label is not None:
        weights = weights * (instance.target(x) == label)
    masses = np.stack([weights @ ~x, weights @ x], axis=1).ravel()
    return dict(zip(all_literals(instance.d), masses.tolist(), strict=True))


def _literals(answer: Answer, instance: Instance, stat: StatOracle) -> set[Literal]:
    members = expect_items(answer(stat, instance.epsilon), "a set of literals")
    for member in members:
        if not isinstance(member, Literal) or member.index >= instance.d:
            what = (
                f"{member}, with d = {instance.d}"
                if isinstance(member, Literal)
                else kind_of(member)
            )
            raise Failure(
                f"It should return a set of literals, but holds {what}.", mistakes.WRONG_TYPE
            )
    return set(members)


def _misplaced(
    found: set[Literal], instance: Instance, label: int | None
) -> list[tuple[Literal, float]]:
    theta = instance.theta
    return [
        (literal, mass)
        for literal, mass in _falsified(instance, label).items()
        if (mass < theta / 2 if literal in found else mass > 1.5 * theta)
    ]


def _expect_band(
    label: int | None,
    answer: Answer,
    instances: Iterable[Instance],
    pushes: Sequence[str],
    rng: Generator,
) -> None:
    """Every literal above the band is returned, and none below it, counting only this label."""
    event = "false and c true" if label else "false"
    for instance in instances:
        for push in pushes:
            with on(instance.describe(push)):
                found = _literals(answer, instance, instance.stat(push, rng))
                for literal, mass in _misplaced(found, instance, label):
                    rule = (
                        "below θ/2, but you include it"
                        if literal in found
                        else "above 3θ/2, but you leave it out"
                    )
                    raise Failure(
                        f"P[{literal} {event}] = {mass:.4g} = {mass / instance.theta:.4g}·θ. "
                        f"That is {rule}.",
                        _band_mistake(answer, instance, label, rng),
                        _on_the_band(found, instance, label),
                    )


def _on_the_band(found: set[Literal], instance: Instance, label: int | None) -> NumberLine:
    masses, wrong = _falsified(instance, label), dict(_misplaced(found, instance, label))

    def row(name: str, chosen: set[Literal]) -> tuple[str, list[float], list[float]]:
        right = sorted(masses[each] / instance.theta for each in chosen - wrong.keys())
        return name, right, sorted(wrong[each] / instance.theta for each in chosen & wrong.keys())

    return NumberLine(
        f"Each literal's P[false{' and c true' * bool(label)}]. A cross is in the wrong row.",
        *(0, 3),
        ticks=[(0, "0"), (0.5, "θ/2"), (1, "θ"), (1.5, "3θ/2"), (3, "≥ 3θ")],
        zones=[(0.5, 1.5, "the band, where either row is right")],
        rows=[row("in your set", found), row("left out", masses.keys() - found)],
    )


expect_significant: Solves = partial(_expect_band, None)
expect_harmful: Solves = partial(_expect_band, 1)


def _band_mistake(answer: Answer, instance: Instance, label: int | None, rng: Generator) -> Mistake:
    plain = plain_instance()
    values: list[float] = []
    stat = plain.stat(lambda value, _: values.append(value) or value, rng)  # type: ignore[func-returns-value]
    found = _literals(answer, plain, stat)
    if len(set(values)) < 2:
        return SAME_QUERY if any(values) else ALWAYS_ZERO if values else NO_QUERIES

    def falsified(among: int | None) -> set[Literal]:
        return {literal for literal, mass in _falsified(plain, among).items() if mass}

    right = falsified(label)
    if found != right:
        lookalikes = [
            ({literal for literal in right if literal.positive}, MISSES_NEGATIONS),
            ({~literal for literal in right}, TRUE_FOR_FALSE),
            (set(all_literals(plain.d)) - right, COMPLEMENT),
            (falsified(None), IGNORES_LABEL),
            (falsified(1), USES_LABEL),
            (falsified(-1), WRONG_LABEL if label else USES_LABEL),
        ]
        return next((mistake for alike, mistake in lookalikes if alike == found), WRONG_QUERY)
    found = _literals(answer, instance, stat := instance.stat("exact", rng))
    for literal, _ in _misplaced(found, instance, label):
        return THRESHOLD_LOW if literal in found else THRESHOLD_HIGH
    return TAU_TOO_LARGE if stat.smallest_tau > instance.theta * 0.500001 else IGNORES_TOLERANCE


def _errors(
    answer: Answer, instance: Instance, stat: StatOracle
) -> tuple[Conjunction, float, float]:
    """The hypothesis, the mass of positives that it rejects, and of negatives that it accepts."""
    hypothesis = expect_type(answer(stat, instance.epsilon), Conjunction)
    x, weights = instance.distribution.points, instance.distribution.weights
    said, truth = predictions(hypothesis, x), instance.target(x)
    return hypothesis, float(weights @ (said < truth)), float(weights @ (said > truth))


def expect_accurate(
    answer: Answer, instances: Iterable[Instance], pushes: Sequence[str], rng: Generator
) -> None:
    """The hypothesis has error at most epsilon."""
    for instance in instances:
        for push in pushes:
            with on(instance.describe(push)):
                stat = instance.stat(push, rng)
                hypothesis, rejected, accepted = _errors(answer, instance, stat)
                if rejected + accepted > instance.epsilon * (1 + 1e-9):
                    raise Failure(
                        f"Your hypothesis ({spelt(hypothesis)}) has error "
                        f"{rejected + accepted:.4g}, above ε.\nIt rejects positive examples "
                        f"of mass {rejected:.4g}, and accepts negative ones of mass {accepted:.4g}."
                        + (f" You asked with τ = {stat.smallest_tau:.3g}." if stat.queries else ""),
                        _learning_mistake(answer, instance, rng) if stat.queries else NO_QUERIES,
                    )


def _learning_mistake(answer: Answer, instance: Instance, rng: Generator) -> Mistake:
    plain = plain_instance()
    hypothesis, rejected, accepted = _errors(answer, plain, plain.stat("exact", rng))
    if rejected:
        return KEEPS_HARMFUL
    if accepted:
        half = Literal(1) in hypothesis.literals and all(each.positive for each in hypothesis)
        return MISSES_NEGATIONS if half else DROPS_TARGET
    _, rejected, accepted = _errors(answer, instance, instance.stat("exact", rng))
    if rejected + accepted <= instance.epsilon:
        return IGNORES_TOLERANCE
    return HARMS_ADD_UP if rejected > accepted else DROPS_TARGET


def expect_within_limits(
    answer: Answer,
    solves: Solves,
    sizes: Sequence[int],
    accuracies: Sequence[float],
    rng: Generator,
) -> None:
    """Few enough queries, none too fine, from an answer that solves easy instances."""
    stars = Stars(3, rng)
    easy = [stars.star([1, 0, 0], [0.4, 0.3, 0], 0.1), stars.star([0, 0, 1], [0, 0, 0.4], 0.1)]
    with first_doing_the_job():
        solves(answer, [plain_instance(), *easy], ["exact"], rng)

    @cache
    def run(d: int, epsilon: float) -> tuple[StatOracle, str]:
        instance = Stars(d, rng).skewed(d // 2, epsilon)
        stat = instance.stat("adversarial", rng)
        with on(instance.describe("adversarial")):
            answer(stat, epsilon)
        return stat, f"d = {d}, ε = {epsilon:g}."

    def queries(d: int, epsilon: float) -> Use:
        stat, instance = run(d, epsilon)
        return Use(stat.queries, QUERIES_PER_VARIABLE * d, instance)

    def precision(d: int, epsilon: float) -> Use:
        stat, instance = run(d, epsilon)
        return Use(1 / stat.smallest_tau, FINEST * d / epsilon, instance)

    wide: dict[float, Any] = {d: {"d": d, "epsilon": 0.1} for d in sizes}
    fine: dict[float, Any] = {1 / e: {"d": 2, "epsilon": e} for e in accuracies}
    by_d, by_epsilon = Axis("d", "d", 1, wide), Axis("epsilon", "1/ε", 1, fine)
    ends = [*fine.values(), {"d": min(sizes), "epsilon": max(accuracies)}]
    expect_within_budget(answer, "queries", [by_d], queries, ends, TOO_MANY_QUERIES)
    expect_within_budget(answer, "1/τ", [by_d, by_epsilon], precision, ends, TOO_FINE)
