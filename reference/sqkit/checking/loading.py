"""Runs a student's top-level statements, top to bottom, surviving any that fail."""

import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from sqkit.checking import mistakes
from sqkit.checking.conversation import Channel, Conversation
from sqkit.checking.verdicts import Failure, Stopped
from sqkit.reading.statements import BrokenStatement, Statement
from sqkit.reading.work import Work


@dataclass(frozen=True)
class Limits:
    """What one submission may use. Seconds are CPU time, plus any time spent asleep."""

    check_seconds: float = 10
    submission_seconds: float = 180
    memory_mb: int = 1024
    disk_mb: int = 64


class Engine(Channel, Protocol):
    """Somewhere that a student's code runs. `spent` is the time that it has used so far."""

    spent: float

    def start(self, module: str, helpers: Mapping[str, str | bytes]) -> None:
        """Begin with an empty namespace called `module`, and these files to import."""

    def stop(self) -> None:
        """Discard the namespace, and whatever still runs."""

    def limit(self, seconds: float) -> AbstractContextManager[None]:
        """A stretch in which `exchange` raises `Stopped` once this much time is used."""


class Loader:
    """Keeps `work` loaded in `engine`, and remembers which statements went wrong."""

    def __init__(self, engine: Engine, work: Work | None, limits: Limits) -> None:
        self._engine, self.work, self._limits = engine, work, limits
        self.problems: list[BrokenStatement] = list(work.problems) if work else []
        self._fatal: set[Statement] = set()
        self.replaced_after_errors: set[str] = set()
        self._loaded, self._spent, self._spare = False, 0.0, 0.0

    def load(self) -> None:
        """Make the student's functions ready to call."""
        while not self._loaded:
            work = self.work
            self._engine.start(work.module if work else "", work.helpers if work else {})
            self._loaded = True
            whole = False
            try:
                whole = not work or self._run(work)
            finally:
                if not whole:
                    self.unload()

    def unload(self) -> None:
        if self._loaded:
            self._loaded = False
            self._engine.stop()

    def _run(self, work: Work) -> bool:
        """False if a statement had to be stopped. The next attempt leaves it out."""
        broken = {problem.place for problem in work.problems} if work.is_notebook else set()
        written: set[str] = set()
        conversation, most = Conversation(self._engine), self._limits.check_seconds
        for statement in work.statements:
            # If the error was one at home too, Jupyter did not reach this.
            if statement.function in written and statement.place in broken:
                self.replaced_after_errors.add(statement.function)
                if work.stops_at_errors:
                    continue
            # What no task needs has a time of its own. Once that is over, only the rest runs.
            is_spare = statement not in work.needed
            if statement in self._fatal or (is_spare and (self._fatal or self._spare > most)):
                continue
            if self._spent > self._limits.submission_seconds / 3:
                message = f"Loading your work took over {self._spent:.0f} s of CPU time."
                raise Stopped(message, mistakes.TOO_SLOW)
            before = self._engine.spent
            try:
                with self._engine.limit(most):
                    conversation.request("load", statement.place, statement.line, statement.source)
            except Failure as failure:
                self._note(statement, failure)
                if isinstance(failure, Stopped):
                    self._fatal.add(statement)
                    return False
                broken |= {statement.place} if work.is_notebook else set()
            finally:
                # A restart costs something too, so that thousands of them cannot go uncounted.
                used = self._engine.spent - before + (0.5 if statement in self._fatal else 0)
                if is_spare:
                    self._spare, self._engine.spent = self._spare + used, before
                else:
                    self._spent += used
            if statement.function and not statement.is_stub:
                written.add(statement.function)
        return True

    def _note(self, statement: Statement, failure: Failure) -> None:
        cause = failure.message.split("\n")[0]
        message = f"{statement.place}, line {statement.line}, did not run. {cause}"
        problem = BrokenStatement(statement.place, statement.binds, message)
        if problem not in self.problems:
            self.problems.append(problem)

    def explain(self, failure: Failure, task: str) -> Failure:
        """`failure`, with its cause if that is a statement which did not load."""
        unnamed = re.search(r"NameError: name '(\w+)'", failure.message)
        if unnamed:
            names = {unnamed[1]}
        elif failure.mistake in (mistakes.MISSING, mistakes.NOT_ATTEMPTED):
            names = {task}
        else:
            return failure
        causes = [p.message for p in self.problems if p.binds & (names | {"*"})]
        if not causes:
            return failure
        # The first of all is often the root, such as an import that failed.
        shown = dict.fromkeys([*self.obstacles(task)[:1], *causes[:2]])
        return Failure("\n".join([failure.message, *shown]), mistakes.BROKEN_CELL)

    def obstacles(self, task: str) -> list[str]:
        """Why each statement that `task` needs, and that did not run, did not."""
        names = {"*", *self.work.reaches(task)} if self.work else set()
        return [problem.message for problem in self.problems if problem.binds & names]
