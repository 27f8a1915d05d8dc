"""An assignment's topics for the quiz. A task that declares none has its contract as its brief."""

from __future__ import annotations

import ast
from functools import lru_cache

from sqcourse.authoring import model
from sqcourse.course import catalogue, importing
from sqcourse.course.assignment import Assignment
from sqcourse.course.errors import FileError
from sqcourse.course.sources import Source
from sqkit.checking.declare import Origin, registered
from sqkit.checking.quiz import Topic


def of(assignment: Assignment) -> list[Topic]:
    """Those of the included tasks. Where any is declared, the other tasks have no questions."""
    declared, plain = _topics(assignment.source)
    for found in (declared, plain):
        if kept := [each for each in found if each.task.name in assignment.task_names]:
            return kept
    return []


@lru_cache(maxsize=16)
def _topics(source: Source) -> tuple[list[Topic], list[Topic]]:
    package, whole = importing.with_quiz(source), catalogue.of_source(source)
    declared = [each for each in registered(package) if isinstance(each, Topic)]
    for topic in declared:
        if f"{topic.origin.module}.".startswith(f"{package}.public."):
            raise FileError(topic.origin.place, "students receive this. Move it to quiz.py.")
    plain, functions = [], model.functions(whole)
    for task in whole.tasks:
        function = ast.parse(functions[task.name]).body[0]
        contract = ast.get_docstring(function) if isinstance(function, ast.FunctionDef) else ""
        parts = [" ".join((contract or "").split()), task.limits]
        plain.append(Topic(task, " ".join(filter(None, parts))))
        plain[-1].origin = Origin()
    return declared, plain
