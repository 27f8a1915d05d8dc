"""How a check says no, and what is recorded of it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

MAX_DOTS = 150


@dataclass(frozen=True)
class Mistake:
    """A mistake that a check recognises by behaviour. The hint gives no answer away."""

    name: str
    hint: str
    evidence: str = field(default="", compare=False)

    def given(self, evidence: str) -> Mistake:
        """The same mistake, with a sentence on what showed it."""
        return replace(self, evidence=evidence)


@dataclass(frozen=True)
class NumberLine:
    """A failure's picture: an answer's values on one axis, from `low` to `high`.

    Each of `zones` is (from, to, label). Each of `rows` is (label, values that are right, values
    that are wrong). `ticks` are (value, label). A value off the axis is drawn at its end.
    """

    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    zones: Sequence[tuple[float, float, str]]
    rows: Sequence[tuple[str, Sequence[float], Sequence[float]]]

    def __post_init__(self) -> None:
        """It is stored as JSON, and is the same when it is read back."""
        if not -math.inf < self.low < self.high < math.inf:
            raise ValueError("A NumberLine needs low < high, and both finite.")

        def kept(values: Sequence[float]) -> tuple[float, ...]:
            return tuple(map(self._clipped, values[:MAX_DOTS]))

        for name, value in {
            "low": float(self.low),
            "high": float(self.high),
            "ticks": tuple((self._clipped(at), label) for at, label in self.ticks),
            "zones": tuple((*kept([start, end]), label) for start, end, label in self.zones),
            "rows": tuple((label, kept(right), kept(wrong)) for label, right, wrong in self.rows),
        }.items():
            object.__setattr__(self, name, value)

    def _clipped(self, value: float) -> float:
        return float(max(self.low, min(self.high, value)))


class Failure(Exception):
    """The answer broke its contract. The message gives instance, promise and outcome."""

    def __init__(
        self, message: str, mistake: Mistake | None = None, picture: NumberLine | None = None
    ) -> None:
        super().__init__(message)
        self.message, self.mistake, self.picture = message, mistake, picture


class Crash(Failure):
    """The student's code raised. `handle` lets the same exception be raised again on their side."""

    def __init__(self, message: str, mistake: Mistake | None, kind: str, handle: int) -> None:
        super().__init__(message, mistake)
        self.kind, self.handle = kind, handle


class Stopped(Failure):
    """The student's code was cut off in mid-call, so the check cannot go on or try again."""


class GraderError(Exception):
    """The grader could not reach a verdict. This never becomes a mark."""


@dataclass(frozen=True)
class Sweep:
    """What an answer used, against its budget, as one parameter grew."""

    resource: str
    axis: str
    theorem: float
    x: tuple[float, ...]
    used: tuple[float, ...]
    budget: tuple[float, ...]

    @property
    def fitted(self) -> float:
        """The slope of the least-squares line through the log-log plot."""
        x, y = np.log(self.x), np.log([used or 1.0 for used in self.used])
        x -= x.mean()
        return float(x @ y / (x @ x))


@dataclass(frozen=True)
class CheckResult:
    """One check's verdict. `message` ends with the hint; `mistake` is that hint's name.

    `credit` is its score where that is not all or nothing. `remark` says why, or what was carried.
    """

    name: str
    task: str
    kind: str
    label: str
    points: float
    passed: bool
    message: str = ""
    mistake: str | None = None
    hint: str | None = None
    sweeps: tuple[Sweep, ...] = ()
    public: bool = False
    output: str = ""
    false_alarm: float = 0.0
    picture: NumberLine | None = None
    credit: float | None = None
    remark: str = ""
    standing: float | None = None

    @property
    def score(self) -> float:
        return (self.points if self.passed else 0) if self.credit is None else self.credit
