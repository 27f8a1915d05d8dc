"""What a student's code holds in place of a check's oracles and learners.

A view knows `d` and how to ask. The target, the weights, the noise rate and the counters that are
marked stay with the check.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sqkit.arrays import Points
from sqkit.checking.values import with_keywords
from sqkit.examples import ExampleSource, Sample
from sqkit.learner import SQLearner
from sqkit.oracles import SimulatedOracle
from sqkit.queries import both_labels, evaluate

Request = Callable[..., Any]
"""Calls a method, by name, of the object behind the view."""


class StatView(SimulatedOracle):
    """Evaluates each query here, on every point at both labels, and sends the values."""

    def __init__(self, ask: Request, d: int, points: Points) -> None:
        x, y = both_labels(points)
        super().__init__(d, lambda chi, tau: ask("query", evaluate(chi, x, y), tau))


class ExampleView(ExampleSource):
    """Asks the check for each sample."""

    def __init__(self, ask: Request, d: int) -> None:
        super().__init__(d)
        self._ask = ask

    def draw(self, m: float) -> Sample:
        sample: Sample = self._ask("draw", m)
        self.drawn += sample.size
        self.calls += 1
        return sample


class LearnerView(SQLearner):
    """Has the check run its learner, which calls back to the student's oracle.

    A batch arrives one query at a time, so here each query is a round.
    """

    def __init__(self, ask: Request) -> None:
        super().__init__(
            lambda stat, epsilon: ask("learn", stat, epsilon, getattr(stat, "d", None)),
            lambda d, epsilon: ask("max_queries", d, epsilon),
            lambda d, epsilon: ask("min_tolerance", d, epsilon),
        )


class FunctionView:
    """Has the check call one of its functions."""

    def __init__(self, ask: Request) -> None:
        self._ask = ask

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self._ask("call", *with_keywords(args, keywords))


class OracleView:
    """An author's own oracle. `offers` has each name, and whether it is a method's."""

    def __init__(self, ask: Request, kind: str, offers: list[tuple[str, bool]]) -> None:
        self._ask, self._kind, self._offers = ask, kind, dict(offers)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__call__":  # as `copy` and numpy ask of any object
            raise AttributeError(name)
        if name not in self._offers:
            raise AttributeError(f"{self._kind} offers only {', '.join(self._offers)}, not {name}.")
        if not self._offers[name]:
            return self._ask(f".{name}")
        return lambda *args, **keywords: self._ask(f".{name}", *with_keywords(args, keywords))

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.__getattr__("__call__")(*args, **keywords)

    def __repr__(self) -> str:
        return f"a {self._kind}, which offers {', '.join(self._offers)}"
