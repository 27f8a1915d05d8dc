"""Measures what an answer uses as each parameter grows. The printed budget gives the verdict."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqkit import validate
from sqkit.checking.host import Answer
from sqkit.checking.verdicts import Crash, Failure, Mistake, Sweep
from sqkit.examples import MAX_EXAMPLES, ExampleOracle, Sample

SLACK = 1 + 1e-9
"""A limit that is met exactly is met, however the answer's arithmetic rounds."""


@dataclass(frozen=True)
class Axis:
    """One parameter to sweep: `key` names it in a mistake, and `label` on a plot.

    `settings` maps each value on the axis to the arguments that `measure` gets for it.
    """

    key: str
    label: str
    theorem: float
    settings: Mapping[float, Mapping[str, Any]]


@dataclass(frozen=True)
class Use:
    """What one call used and was allowed, with the instance in the course's notation."""

    used: float
    budget: float
    instance: str


class Meter(ExampleOracle):
    """Counts the examples that were asked for, including a request too large to grant."""

    def __init__(self, examples: ExampleOracle) -> None:
        self._examples, self.asked = examples, 0.0
        self._open(examples.d)

    def draw(self, m: float) -> Sample:
        self.asked += min(validate.whole(m, "The sample size m"), 10**300)
        return self._examples.draw(m)


def examples_used(examples: ExampleOracle, call: Callable[[ExampleOracle], object]) -> float:
    """How many examples `call` asks for."""
    meter = Meter(examples)
    try:
        call(meter)
    except Crash:
        if meter.asked <= MAX_EXAMPLES:
            raise
    return meter.asked


def sweep(resource: str, axis: Axis, measure: Callable[..., Use]) -> tuple[Sweep, list[Use]]:
    """Measure along one axis."""
    uses = [measure(**setting) for setting in axis.settings.values()]
    used, budget = tuple(float(u.used) for u in uses), tuple(float(u.budget) for u in uses)
    return Sweep(resource, axis.label, axis.theorem, tuple(axis.settings), used, budget), uses


def growth(found: Sweep) -> str:
    """How the use grows, beside the theorem."""
    return (
        f"Against {found.axis}, your use grows with exponent {round(found.fitted, 1) + 0:g}; "
        f"the theorem has {found.theorem:g}."
    )


def expect_within_budget(
    answer: Answer,
    resource: str,
    axes: Sequence[Axis],
    measure: Callable[..., Use],
    corners: Sequence[Mapping[str, Any]] = (),
    too_much: Mistake | None = None,
) -> None:
    """Sweep every axis, record it for the plots, and fail if any call passes its budget.

    `corners` are further settings, on no axis. `too_much` is the mistake when every exponent is
    the theorem's.
    """
    measured = [sweep(resource, axis, measure) for axis in axes]
    answer.sweeps += [found for found, _ in measured]
    uses = [use for _, along in measured for use in along] + [measure(**c) for c in corners]
    over = [use for use in uses if use.used > use.budget * SLACK]
    if not over:
        return
    first = min(over, key=lambda use: use.budget)
    message = (
        f"{first.instance}\n{resource}: you used {first.used:.4g}, and may use {first.budget:.4g}."
    )
    axis, found = max(
        zip(axes, (found for found, _ in measured), strict=True),
        key=lambda pair: pair[1].fitted - pair[1].theorem,
    )
    # Logarithmic factors and rounding move a fitted exponent by less than this.
    if found.fitted > found.theorem + 0.45:
        hint = f"Your use grows too fast with {axis.label}. Where does it enter your bound?"
        raise Failure(f"{message}\n{growth(found)}", Mistake(f"too_fast_in_{axis.key}", hint))
    hint = "It grows no faster than it should, so look at the constant in front."
    raise Failure(message, too_much or Mistake("constant_too_large", hint))
