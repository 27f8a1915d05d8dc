"""Questions for the paper quiz, as an assignment's `quiz.py` declares them. No release has this."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from numpy.random import Generator

from sqkit.checking.conversation import Answer
from sqkit.checking.declare import Origin, Task, register
from sqkit.checking.usage import Tally
from sqkit.examples import ExampleOracle

__all__ = ["Topic", "TraceQuestion", "examples_drawn", "one_of", "steady"]

LOGARITHMS = "ln 2 ≈ 0.7, ln 3 ≈ 1.1, ln 5 ≈ 1.6 and ln 10 ≈ 2.3"

T = TypeVar("T")


@dataclass(frozen=True)
class TraceQuestion:
    """`text` is Markdown. The `key` and its `working` are plain text.

    Give `size` if the key is a rough number. Two keys then differ only if it differs clearly.
    """

    text: str
    key: str
    working: str = ""
    size: float = 0


Trace = Callable[[Answer, Generator], TraceQuestion]


@dataclass(frozen=True)
class Explanation:
    """About the last line of the student's code that `pattern` is found in."""

    pattern: str
    text: str
    rubric: tuple[str, ...]


@dataclass(eq=False)
class Topic:
    """The questions on one task. `brief` is its contract and its limits, in a little Markdown."""

    task: Task
    brief: str
    traces: list[Trace] = field(default_factory=list, init=False)
    explanations: list[Explanation] = field(default_factory=list, init=False)
    origin: Origin = field(default=Origin(), init=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.task, Task) or not isinstance(self.brief, str):
            raise TypeError('Give a Topic its task and its brief: Topic(my_task, "It must …").')
        register(self)

    def trace(self, ask: Trace) -> Trace:
        """`ask(answer, rng)` runs the student's code on a small instance, and asks about that."""
        self.traces.append(ask)
        return ask

    def explain(self, pattern: str, text: str, *rubric: str) -> None:
        """`text` follows "Look at line N." Each item of the rubric earns an equal share."""
        re.compile(pattern)
        if not rubric:
            raise ValueError("An explanation needs a rubric: one or two items after its text.")
        self.explanations.append(Explanation(pattern, text, rubric))


def one_of(rng: Generator, *choices: T) -> T:
    return choices[int(rng.integers(len(choices)))]


def steady(key_at: Callable[[float], T]) -> T:
    """`key_at(nudge)` multiplies one of its inputs by `nudge`. The key must not rest on a tie."""
    below, above = key_at(1 - 1e-6), key_at(1 + 1e-6)
    assert below == above, "Its result rests on a tie."
    return below


def examples_drawn(
    setting: str, call: Callable[[ExampleOracle], Any], examples: ExampleOracle, first: bool = False
) -> TraceQuestion:
    """Asks how many examples `call` draws in all, or in its `first` draw."""
    runs = Tally(examples), Tally(examples)
    for run in runs:
        call(run)
    sizes, again = (run.sizes[:1] if first else run.sizes for run in runs)
    assert sizes == again, "What it draws depends on chance."
    is_simple = len(sizes) <= 12 and len(set(sizes)) <= 2
    assert is_simple and any(sizes), "It draws nothing, or too many samples to follow by hand."
    total, when = sum(sizes), "in its first draw" if first else "in all"
    return TraceQuestion(
        f"{setting} How many examples does it draw {when}? Within 10% is close enough: "
        f"{LOGARITHMS}.",
        f"about {float(f'{total:.3g}'):,.0f}",
        f"It draws {' + '.join(f'{size:,}' for size in sizes)}.",
        total,
    )
