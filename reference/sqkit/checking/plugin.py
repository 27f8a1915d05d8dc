"""The self-checks as pytest tests: one for each public check, named after its task."""

import os
from collections.abc import Collection, Iterator
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from sqkit.checking.console import readable
from sqkit.checking.declare import public_checks
from sqkit.checking.home import HomeJudge, is_optional
from sqkit.checking.kernel_engine import KernelEngine
from sqkit.checking.rules import GraderRules
from sqkit.checking.text import report, unchecked
from sqkit.checking.verdicts import CheckResult
from sqkit.reading.choose import Choice, choose, read_folder
from sqkit.reading.work import Unreadable


class SelfChecks:
    """A pytest plugin that checks the work in `folder`, and reports task by task."""

    def __init__(self, folder: Path, assignment: str, tasks: Collection[str]) -> None:
        self._folder, self._assignment, self._tasks = folder, assignment, tasks
        declared, checks = public_checks(assignment, tasks)
        self._declared = [task for task in declared if task.name in tasks]
        self.checks = [check for check in checks if check.task in tasks]
        self._unchecked = [t for t in tasks if all(check.task != t for check in checks)]
        self._results: dict[str, CheckResult] = {}
        self._problems: list[str] = []
        self._warnings: list[str] = []

    @cached_property
    def _choice(self) -> Choice | Unreadable:
        try:
            return choose(read_folder(self._folder, depth=3), self._assignment, self._tasks)
        except Unreadable as problem:
            return problem

    def cases(self) -> Iterator[Any]:
        """A parameter for each check. Its id is the task's name, so `-k TASK` selects by task."""
        for number, check in enumerate(self.checks):
            earlier = sum(other.task == check.task for other in self.checks[:number])
            yield pytest.param(check.name, id=f"{check.task}-{earlier + 1}")
        yield from (pytest.param(task, id=task) for task in self._unchecked)

    def run(self, name: str, request: pytest.FixtureRequest) -> None:
        """Pass or fail one test. The first call runs every selected check on one load."""
        if not request.config.pluginmanager.is_registered(self):
            request.config.pluginmanager.register(self)
        if isinstance(self._choice, Unreadable):
            pytest.fail(str(self._choice), pytrace=False)
        if name in self._unchecked:
            pytest.skip(unchecked(name))
        if name not in self._results:
            os.environ["MPLBACKEND"] = "Agg"  # a plot in the student's code must not open a window
            items = [item for item in request.session.items if item.path == request.path]
            selected = {item.callspec.params["name"] for item in items}  # type: ignore[attr-defined]
            rules, work = GraderRules.released(), self._choice.work
            plugin = request.config.pluginmanager.get_plugin
            terminal, capture = plugin("terminalreporter"), plugin("capturemanager")

            def say(line: str) -> None:
                if terminal:
                    terminal.write(f"{line}\n", flush=True)

            judge = HomeJudge(KernelEngine(at_home=True), work, limits=rules.limits, say=say)
            with capture.global_and_fixture_disabled() if capture else nullcontext():
                results = judge.run_some(self.checks, selected)
            self._results = {result.name: result for result in results}
            self._problems = judge.problems
            self._warnings = rules.warnings(work, self._declared) + rules.slow(judge.slowest)
            self._warnings += rules.differences(judge.deprecations)
        result = self._results[name]
        if is_optional(result, self._declared):
            pytest.skip("This task is for extra credit.")
        if not result.passed:
            pytest.fail(readable(f"{result.label}\n{result.message}"), pytrace=False)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section(self._assignment)
        if isinstance(self._choice, Unreadable):
            lines = [str(self._choice)]
        else:
            lines = [f"Checked {self._choice.work.name}.", *self._choice.notes, *self._problems]
            lines += ["", report(self._results.values()), *map(unchecked, self._unchecked)]
            lines += ["", *self._warnings] if self._warnings else []
        terminalreporter.line(readable("\n".join(lines)))
