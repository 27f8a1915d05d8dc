"""A probe learner that is run many times, once for each guess, and remembers every run.

It is a true SQ learner for its one problem: with legal answers it keeps to its limits and meets
the accuracy that it was asked for. After an illegal answer it does what the handout warns of.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sqkit.arrays import Concept
from sqkit.checking.probes import Miss, Script, require_dimension
from sqkit.checking.problems import Problem
from sqkit.checking.usage import SLACK
from sqkit.errors import LearnerError
from sqkit.grid import TableConcept, TableQuery
from sqkit.learner import SQLearner
from sqkit.oracles import StatOracle

ENDLESS = 20
"""A run that is answered this many times its declared queries counts as one that never ends."""

Temper = Literal["misleads", "raises", "keeps asking"]


@dataclass(frozen=True)
class Setting:
    """One call of the reduction, and the learner's limits.

    A `grudging` learner has all the error that it is allowed, where another returns the target.
    """

    queries: int
    tau: float
    eta: float
    eta_max: float
    epsilon: float = 0.2
    delta: float = 1e-3
    temper: Temper = "misleads"
    grudging: bool = False

    def __str__(self) -> str:
        return (
            f"M = {self.queries}, τ = {self.tau:g}, ε = {self.epsilon:g}, δ = {self.delta:g}, "
            f"η = {self.eta:g}, η_max = {self.eta_max:g}"
        )


class _Illegal(Exception):
    """Ends a script at its first illegal answer, with the query that got it."""


class GuessProbe(SQLearner):
    """Asks the queries of `script` in each run.

    `legal` holds the accuracy asked of each run whose answers were all legal, and `misses` the
    first illegal answer of each other run.
    """

    def __init__(self, problem: Problem, script: Script, setting: Setting) -> None:
        super().__init__(self._run, lambda d, e: setting.queries, lambda d, e: setting.tau)
        self.problem, self.setting, self._script = problem, setting, script
        self.runs, self.endless = 0, False
        self.legal: list[float] = []
        self.misses: list[Miss] = []

    @property
    def nearest(self) -> Miss:
        """The miss of the run that got furthest, and then came closest."""
        return min(self.misses, key=lambda miss: (-miss.number, abs(miss.answer - miss.value)))

    def _run(self, stat: StatOracle, epsilon: float) -> Concept:
        require_dimension(stat, self.problem.d)
        self.runs += 1
        asked = 0

        def ask(chi: TableQuery, tau: float) -> float:
            nonlocal asked
            asked += 1
            answer, value = stat.query(chi, tau), self.problem.mean(chi)
            if abs(answer - value) > tau * SLACK:
                self.misses.append(Miss(asked, answer, value, tau))
                raise _Illegal(chi)
            return answer

        try:
            self._script(ask)
        except _Illegal as illegal:
            chi = illegal.args[0]
        else:
            self.legal.append(epsilon)
            return self._hypothesis(epsilon if self.setting.grudging else 0.0)
        if self.setting.temper == "raises":
            raise LearnerError("No concept in the learner's class explains these answers.")
        if self.setting.temper == "keeps asking" and not self.endless:
            for _ in range(ENDLESS * self.setting.queries - asked):
                stat.query(chi, self.setting.tau)
            self.endless = True
        return self._hypothesis(self.setting.epsilon, further=1)

    def _hypothesis(self, error: float, further: int = 0) -> Concept:
        """Wrong on as many of the first points as `error` allows, and on `further` more."""
        count = (np.cumsum(self.problem.weights) <= error * SLACK).sum() + further
        wrong = np.arange(len(self.problem.weights)) < count
        return TableConcept(self.problem.target.table ^ wrong)
