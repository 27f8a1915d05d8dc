"""A probe learner that is run many times, once for each guess, and remembers every run.

It is a true SQ learner for its one problem: with legal answers it keeps to its limits and meets
the accuracy that it was asked for. After an illegal answer it does what the handout warns of.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sqkit.arrays import Concept
from sqkit.checking.probes import Miss, require_dimension
from sqkit.checking.problems import Problem
from sqkit.checking.scripts import Ask, Script
from sqkit.checking.usage import SLACK
from sqkit.checking.verdicts import Crash
from sqkit.errors import LearnerError
from sqkit.grid import TableConcept, TableQuery
from sqkit.learner import SQLearner
from sqkit.oracles import StatOracle

ENDLESS = 20
"""A run that is answered this many times its declared queries counts as one that never ends."""

Temper = Literal["misleads", "raises", "keeps asking", "varies"]


@dataclass(frozen=True)
class Setting:
    """One call of the reduction, and the learner's limits.

    A `grudging` learner has all the error that it is allowed, where another returns the target.
    An `elastic` one has these limits at epsilon / 2, and others at other accuracies. With `apart`,
    bad hypotheses err on other points than good ones.
    """

    queries: int
    tau: float
    eta: float
    eta_max: float
    epsilon: float = 0.2
    delta: float = 1e-3
    temper: Temper = "misleads"
    grudging: bool = False
    elastic: bool = False
    apart: bool = False

    def queries_at(self, accuracy: float) -> int:
        """The learner's M. An elastic one grows as 1/accuracy, but not far past ENDLESS times."""
        growth = min(self.epsilon / (2 * accuracy), ENDLESS + 1) if self.elastic else 1
        return math.ceil(self.queries * growth / SLACK)

    def tau_at(self, accuracy: float) -> float:
        """The learner's tau. An elastic one is far coarser at epsilon than at epsilon / 2."""
        growth = max(2 * accuracy / self.epsilon, 1) ** 4 if self.elastic else 1
        return min(self.tau * growth, 0.5)

    def __str__(self) -> str:
        return (
            f"M = {self.queries}, τ = {self.tau:g}, ε = {self.epsilon:g}, δ = {self.delta:g}, "
            f"η = {self.eta:g}, η_max = {self.eta_max:g}"
        )


class _Illegal(Exception):
    """Ends a script at its first illegal answer, with the query that got it."""


class _Enough(Exception):
    """Ends a script that would ask more than the learner declares."""


class GuessProbe(SQLearner):
    """Asks the queries of `script` in each run, up to the number that it declares.

    `legal` holds the accuracy asked of each run whose answers were all legal, and `misses` the
    first illegal answer of each other run. `cut_short` says that a run within its limits was
    stopped.
    """

    def __init__(self, problem: Problem, script: Script, setting: Setting) -> None:
        super().__init__(
            self._run, lambda d, e: setting.queries_at(e), lambda d, e: setting.tau_at(e)
        )
        self.problem, self.setting, self._script = problem, setting, script
        self.runs, self.endless, self.cut_short = 0, False, False
        self.legal: list[float] = []
        self.misses: list[Miss] = []

    @property
    def nearest(self) -> Miss:
        """The miss of the run that got furthest, and then came closest."""
        return min(self.misses, key=lambda miss: (-miss.number, abs(miss.answer - miss.value)))

    def _run(self, stat: StatOracle, epsilon: float) -> Concept:
        require_dimension(stat, self.problem.d)
        self.runs += 1
        asked, most, finest = 0, self.setting.queries_at(epsilon), self.setting.tau_at(epsilon)

        def ask(chi: TableQuery, tau: float) -> float:
            nonlocal asked
            if asked == most:
                raise _Enough
            asked, tau = asked + 1, max(tau, finest)
            answer, value = stat.query(chi, tau), self.problem.mean(chi)
            if abs(answer - value) > tau * SLACK:
                self.misses.append(Miss(asked, answer, value, tau))
                raise _Illegal(chi)
            return answer

        try:
            with suppress(_Enough):
                self._script(Ask(ask))
        except Crash as crash:
            self.cut_short |= crash.kind == "LimitError"
            raise
        except _Illegal as illegal:
            chi = illegal.args[0]
        else:
            self.legal.append(epsilon)
            return self._hypothesis(epsilon if self.setting.grudging else 0.0)
        temper = self.setting.temper
        if temper == "raises" or (temper == "varies" and len(self.misses) % 2 == 0):
            raise LearnerError("No concept in the learner's class explains these answers.")
        if self.setting.temper == "keeps asking" and not self.endless:
            for _ in range(ENDLESS * self.setting.queries - asked):
                stat.query(chi, finest)
            self.endless = True
        return self._hypothesis(self.setting.epsilon, further=1, last=self.setting.apart)

    def _hypothesis(self, error: float, further: int = 0, last: bool = False) -> Concept:
        """Wrong on as many of the first or `last` points as `error` allows, and `further` more."""
        order = np.arange(len(self.problem.weights))[:: -1 if last else 1]
        count = (np.cumsum(self.problem.weights[order]) <= error * SLACK).sum() + further
        wrong = order < count
        return TableConcept(self.problem.target.table ^ wrong)
