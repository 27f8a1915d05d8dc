"""Where to draw each mark of the pages' SVG charts. matplotlib would cost 0.1 s a chart."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqkit.checking.usage import SLACK
from sqkit.checking.verdicts import Sweep

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_TICKS = 5  # more labels than this collide on a phone
_BINS = 12  # and so do more bars


@dataclass(frozen=True)
class Frame:
    """A chart's size, and the edges of the area inside its axes."""

    width: int = 240
    height: int = 180
    left: int = 50
    right: int = 226
    top: int = 8
    bottom: int = 142


FRAME = Frame()


@dataclass(frozen=True)
class LogPlot:
    """A sweep in the frame's coordinates. Each of `used` says whether it is over budget."""

    used: list[tuple[float, float, bool]]
    budget: list[tuple[float, float]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def log_plot(sweep: Sweep) -> LogPlot:
    """Both axes are logarithmic. A use of 0 is drawn at 1, as it is fitted."""
    rows = sorted(zip(sweep.x, sweep.used, sweep.budget, strict=True))
    across, x_ticks = _axis(sweep.x, FRAME.left, FRAME.right)
    up, y_ticks = _axis([*sweep.used, *sweep.budget], FRAME.bottom, FRAME.top)
    return LogPlot(
        [(across(x), up(used), used > budget * SLACK) for x, used, budget in rows],
        [(across(x), up(budget)) for x, _, budget in rows],
        x_ticks,
        y_ticks,
    )


def _log(value: float) -> float:
    return math.log10(min(value or 1, 1e300))


def _axis(
    values: Sequence[float], start: float, end: float
) -> tuple[Callable[[float], float], list[tuple[float, str]]]:
    """The place of a value on a logarithmic axis that holds `values`, and the axis's ticks."""
    low, high = min(map(_log, values)), max(map(_log, values))
    margin = max(0.06 * (high - low), (0.5 - (high - low)) / 2)  # half a decade holds a tick
    low, high = low - margin, high + margin

    def place(value: float) -> float:
        return round(start + (end - start) * (_log(value) - low) / (high - low), 1)

    decades = range(math.floor(low), min(math.ceil(high), 300) + 1)
    for digits in ((1,), (1, 3), (1, 2, 5)):
        ticks = [(n, e) for e in decades for n in digits if low <= e + math.log10(n) <= high]
        if len(ticks) >= 3:
            break
    kept = ticks[:: math.ceil(len(ticks) / _TICKS)]
    return place, [(place(n * 10.0**e), _label(n, e)) for n, e in kept]


def _label(digit: int, exponent: int) -> str:
    if -2 <= exponent <= 3:
        return f"{digit * 10.0**exponent:g}"
    power = "10" + str(exponent).translate(_RAISED)
    return power if digit == 1 else f"{digit}·{power}"


def histogram(marks: Sequence[float], most: float) -> list[tuple[float, int]]:
    """Each bin's lowest mark, and its count. The bins span 0, `most` and every mark."""
    low, high = min([0, *marks]), max([most, *marks])
    scale = 10 ** math.floor(math.log10(max((high - low) / _BINS, 1)))
    width = next(n * scale for n in (1, 2, 5, 10) if (high - low) / (n * scale) <= _BINS)
    counts = dict.fromkeys(range(math.floor(low / width), math.floor(high / width) + 1), 0)
    for mark in marks:
        counts[math.floor(mark / width)] += 1
    return [(index * width, count) for index, count in counts.items()]
