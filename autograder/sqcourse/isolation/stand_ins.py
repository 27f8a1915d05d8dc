"""Right versions of an assignment's tasks. They run with the judge, and never in the worker."""

from __future__ import annotations

import builtins
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from sqcourse.course import importing
from sqcourse.course.assignment import Assignment
from sqcourse.course.sources import Source
from sqcourse.isolation.grading_worker import LONG_NUMBER
from sqkit.checking.conversation import Foreign, as_stat
from sqkit.checking.expect import expect_type
from sqkit.checking.worker import NO_ANNOTATIONS
from sqkit.examples import ExampleSource, Sample


def of(assignment: Assignment) -> dict[str, Callable[..., Any]]:
    """The twin's, whose samples have no slack to hide a later task's fault, or else the model's."""
    twin = assignment.reference()
    found = (_model(assignment.source) if needs_model(assignment) else {}) | twin
    return {task: _callable(found[task]) for task in assignment.task_names if task in found}


def needs_model(assignment: Assignment) -> bool:
    """The last task stands in for nothing."""
    return not set(assignment.task_names[:-1]) <= assignment.reference().keys()


@lru_cache(maxsize=16)
def _model(source: Source) -> dict[str, Any]:
    """Its `public` is the one that the checks use, so that the two share their classes."""
    package = importing.imported(source)

    def load(
        name: str, spaces: Any = None, local: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        if name.partition(".")[0] != "public":
            return __import__(name, spaces, local, names, level)
        module = __import__(f"{package}.{name}", fromlist=names or ["__name__"])
        return module if names else __import__(f"{package}.public", fromlist=["__name__"])

    namespace = {"__builtins__": vars(builtins) | {"__import__": load}, "__name__": package}
    with suppress(Exception):  # `build` says what is wrong with a model
        exec(compile(source.model, "model.py", "exec", NO_ANNOTATIONS, True), namespace)
    return namespace


def _callable(function: Callable[..., Any]) -> Callable[..., Any]:
    def stand_in(*args: Any, **keywords: Any) -> Any:
        names = [*inspect.signature(function).parameters, *[""] * len(args)]
        given = {name: _usable(name, value) for name, value in keywords.items()}
        return function(*map(_usable, names, args), **given)

    return stand_in


class _OwnExamples(ExampleSource):
    """A student's own example oracle, such as one that records what is drawn."""

    def __init__(self, theirs: Foreign) -> None:
        super().__init__(theirs.attribute("d"))
        self._theirs = theirs

    def _draw(self, m: int) -> Sample:
        return expect_type(self._theirs.invoke("draw", m), Sample)


def _usable(name: str, value: Any) -> Any:
    match value:
        case (str(tag), str(digits)) if tag == LONG_NUMBER:
            return int(digits, 16)
        case Foreign() if name == "examples":
            return _OwnExamples(value)
        case Foreign() if name == "stat" or "Oracle" in value.kind:
            return as_stat(value)
    return value
