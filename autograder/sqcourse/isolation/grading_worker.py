"""What a worker can do only in grading: use a stand-in for a task, and forget between calls."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sqkit.checking.values import Tree
from sqkit.checking.worker import Worker

LONG_NUMBER = "a long number"


def _spelt(value: Any) -> Any:
    """A check is given any larger whole number as infinity. A stand-in needs it exactly."""
    return (LONG_NUMBER, hex(value)) if type(value) is int and abs(value) >= 10**300 else value


class GradingWorker(Worker):
    """Each change that it is asked to make lasts until the next `begin`."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._replaced: list[tuple[dict[str, Any], str, Any]] = []
        self._stand_ins: dict[str, Callable[..., Any]] = {}
        self._statements: list[tuple[str, int, str]] = []
        self._kept: list[Any] = []
        self._preloaded = set(sys.modules)

    def _begin(self, seed: int) -> None:
        self._put_back()
        self._stand_ins, self._statements, self._kept = {}, [], []
        super()._begin(seed)

    def _put_back(self) -> None:
        while self._replaced:
            space, name, value = self._replaced.pop()
            space[name] = value

    def _replace(self, task: str, function: Any) -> None:
        """Under every name that the student's code has for it, in their own modules too."""

        def stand_in(*args: Any, **keywords: Any) -> Any:
            return function(*map(_spelt, args), **{k: _spelt(v) for k, v in keywords.items()})

        self._stand_ins[task], theirs = function, self.namespace.get(task)
        self._replaced.append((self.namespace, task, theirs))
        self.namespace[task] = stand_in
        for space in [self.namespace, *(each.__dict__ for each in self._own_modules().values())]:
            for name in [name for name, value in space.items() if theirs and value is theirs]:
                self._replaced.append((space, name, theirs))
                space[name] = stand_in

    def _own_modules(self) -> dict[str, Any]:
        later = {name: sys.modules[name] for name in sys.modules.keys() - self._preloaded}
        return {
            name: module
            for name, module in later.items()
            if name.partition(".")[0] != "public" and vars(module) is not self.namespace
            if self._folder and str(vars(module).get("__file__")).startswith(str(self._folder))
        }

    def _forget(self, statements: list[tuple[str, int, str]]) -> None:
        """Run these again before each call of a task, and let no two arguments share an id."""
        self._statements = statements

    def _task(self, name: str, *args: Any) -> Any:
        if self._statements:
            self._put_back()
            for module in self._own_modules():
                del sys.modules[module]
            for statement in self._statements:
                with suppress(Exception):
                    self._load(*statement)
            for task, function in self._stand_ins.items():
                self._replace(task, function)
        return super()._task(name, *args)

    def _restore(self, tree: Tree) -> Any:
        value = super()._restore(tree)
        if self._statements and callable(value):
            self._kept.append(value)
        return value
