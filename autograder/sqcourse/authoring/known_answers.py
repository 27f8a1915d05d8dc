"""An assignment's known right and wrong answers, assembled into files that a student could hand in.

Each marked function in `answers/TASK.py` is one answer. It is graded under its task's name, with
the file's other statements and the model answers to the other tasks.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqcourse.course import catalogue, importing
from sqcourse.course.assignment import Assignment, place_of, read_text
from sqcourse.course.errors import FileError, nearest
from sqcourse.course.sources import Source
from sqkit.reading.work import Work, parse_work

_LEFT_OUT = ("from sqcourse", "from .")  # these imports serve only the author's editor


@dataclass(frozen=True)
class KnownAnswer:
    """One task's code. A wrong one names the hidden check that catches it, and its mistake.

    `home` is needed where the package does not hold the assignment.
    """

    assignment: str
    task: str
    name: str
    about: str
    source: str
    caught_by: str | None = None
    mistake: str | None = None
    misses: str | None = None
    edge: bool = False
    home: Source | None = field(default=None, repr=False)

    @property
    def is_right(self) -> bool:
        return self.caught_by is None

    def __str__(self) -> str:
        return f"{self.task}/{self.name}"

    def work(self) -> Work:
        """This answer, with the model's for every other task."""
        assignment = catalogue.of_source(self.home) if self.home else _loaded(self.assignment)
        return assignment.equipped(as_work(assignment, submission(assignment, [self])))


def _loaded(assignment: Assignment | str) -> Assignment:
    return catalogue.load(assignment) if isinstance(assignment, str) else assignment


def submission(assignment: Assignment | str, answers: Iterable[KnownAnswer]) -> str:
    """The model answers' source, with these answers in place of their tasks."""
    return "\n\n".join([_loaded(assignment).model_source, *(answer.source for answer in answers)])


def as_work(assignment: Assignment | str, source: str) -> Work:
    """Python source, read as a submission."""
    loaded = _loaded(assignment)
    return parse_work(f"{loaded.name}.py", source.encode(), loaded.task_names)


def load(assignment: Assignment | str) -> list[KnownAnswer]:
    """Every known answer to an assignment's included tasks, task by task."""
    included = _loaded(assignment)
    whole = catalogue.of_source(included.source)
    found = {path.stem: path for path in included.solutions.glob("answers/[!._]*.py")}
    if strays := sorted(found.keys() - set(whole.task_names)):
        advice = nearest(strays[0], whole.task_names)
        raise FileError(place_of(found[strays[0]]), f"name this file after a task. {advice}")
    tasks = (task for task in included.task_names if task in found)
    return [answer for task in tasks for answer in _read(whole, found[task])]


def _read(assignment: Assignment, file: Path) -> list[KnownAnswer]:
    text = read_text(file, "known answers")
    lines, shared, marked = text.split("\n"), [], []
    for node in importing.parse(text, place_of(file)).body:
        decorators = getattr(node, "decorator_list", [])
        mark = ast.unparse(decorators[0]).split("(")[0] if decorators else ""
        if isinstance(node, ast.FunctionDef) and mark in ("right", "wrong"):
            marked.append(
                (node, _label(assignment, file, decorators[0]) if mark == "wrong" else {})
            )
        elif not isinstance(node, ast.Expr):
            first = min(each.lineno for each in [node, *decorators])
            shared.append("\n".join(lines[first - 1 : node.end_lineno]))
    shared = [each for each in shared if not each.startswith(_LEFT_OUT)]
    answers = []
    for function, label in marked:
        code = "\n".join(lines[function.lineno - 1 : function.end_lineno])
        code = code.replace(f"def {function.name}(", f"def {file.stem}(", 1)
        source, about = "\n\n".join([*shared, code]) + "\n", ast.get_docstring(function) or ""
        fields = (assignment.name, file.stem, function.name, about, source)
        answers.append(KnownAnswer(*fields, **label, home=assignment.source))
    return answers


def _label(assignment: Assignment, file: Path, mark: ast.expr) -> dict[str, Any]:
    label = {each.arg: getattr(each.value, "value", 0) for each in getattr(mark, "keywords", [])}
    checks = [check.name for check in assignment.hidden if check.task == file.stem]
    if label.get("caught_by") not in checks or label.keys() - {
        "caught_by",
        "mistake",
        "misses",
        "edge",
    }:
        raise FileError(
            place_of(file, mark.lineno),
            'write @wrong(caught_by="CHECK"), with a hidden check of this task, and perhaps '
            f'mistake="NAME". {nearest(str(label.get("caught_by")), checks)}',
        )
    ideas = [idea.name for idea in assignment.ideas if idea.task == file.stem]
    if "misses" in label and (label["misses"] not in ideas or label.get("edge")):
        advice = nearest(str(label["misses"]), ideas) if ideas else "This task declares none."
        raise FileError(
            place_of(file, mark.lineno),
            f'write either edge=True, or misses="IDEA" with an idea of this task. {advice}',
        )
    return label
