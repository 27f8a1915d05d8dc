"""Measures what an answer uses as each parameter grows. The printed budget gives the verdict."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqkit.checking.conversation import Answer
from sqkit.checking.verdicts import Failure, Mistake, Sweep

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

    def __post_init__(self) -> None:
        if len(self.settings) < 2 or min(self.settings) <= 0:
            raise ValueError("An Axis is logarithmic, and needs two or more values above 0.")


@dataclass(frozen=True)
class Use:
    """What one call used and was allowed, with the instance in the course's notation."""

    used: float
    budget: float
    instance: str


def sweep(resource: str, axis: Axis, measure: Callable[..., Use]) -> tuple[Sweep, list[Use]]:
    """Measure along one axis."""
    uses = [measure(**setting) for setting in axis.settings.values()]
    used, budget = tuple(float(u.used) for u in uses), tuple(float(u.budget) for u in uses)
    return Sweep(resource, axis.label, axis.theorem, tuple(axis.settings), used, budget), uses


def too_fast(axis: Axis) -> Mistake:
    hint = f"Your use grows too fast with {axis.label}. Where does it enter your bound?"
    return Mistake(f"too_fast_in_{axis.key}", hint)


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
        most = max(uses, key=lambda use: use.used / (use.budget or 1))
        used = f"{resource}: you used {most.used:,.0f}, and may use {most.budget:,.0f}."
        answer.notes.append(f"Nearest to the limit: {most.instance} {used}")
        return
    first = min(over, key=lambda use: use.budget)
    message = (
        f"{first.instance}\n{resource}: you used {first.used:.4g}, and may use {first.budget:.4g}."
    )
    # Logarithmic factors and rounding move a fitted exponent by less than this.
    steep = [
        (a, s)
        for a, (s, _) in zip(axes, measured, strict=True)
        if s.fitted > max(s.theorem, replace(s, used=s.budget).fitted) + 0.45
    ]
    if steep:
        axis, found = max(steep, key=lambda pair: pair[1].fitted - pair[1].theorem)
        grows = f"Against {found.axis}, your use grows with exponent {round(found.fitted, 1) + 0:g}"
        raise Failure(f"{message}\n{grows}; the theorem has {found.theorem:g}.", too_fast(axis))
    hint = "It grows no faster than it should, so look at the constant in front."
    raise Failure(message, too_much or (Mistake("constant_too_large", hint) if axes else None))
