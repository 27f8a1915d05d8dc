"""The model-labelled right and wrong answers, assembled into files that a student could hand in."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sqcourse import catalogue
from sqkit.reading.work import Work, parse_work


@dataclass(frozen=True)
class KnownAnswer:
    """One task's code. A wrong one names the hidden check that catches it, and its mistake."""

    assignment: str
    task: str
    name: str
    about: str
    source: str
    caught_by: str | None = None
    mistake: str | None = None

    @property
    def is_right(self) -> bool:
        return self.caught_by is None

    def __str__(self) -> str:
        return f"{self.task}/{self.name}"

    def work(self) -> Work:
        """This answer, with the model's for every other task."""
        return as_work(self.assignment, submission(self.assignment, [self]))


def submission(assignment: str, answers: Iterable[KnownAnswer]) -> str:
    """The model answers' source, with these answers in place of their tasks."""
    sources = [catalogue.load(assignment).model_source, *(answer.source for answer in answers)]
    return "\n\n".join(sources)


def as_work(assignment: str, source: str) -> Work:
    """Python source, read as a submission."""
    return parse_work(f"{assignment}.py", source.encode(), catalogue.load(assignment).task_names)


@cache
def load(assignment: str) -> list[KnownAnswer]:
    """Every known answer to an assignment, task by task."""
    folder = catalogue.package_folder("sqcourse_answers") / assignment
    files = (folder / f"{task}.py" for task in catalogue.load(assignment).task_names)
    return [answer for file in files if file.exists() for answer in _read(assignment, file)]


def _read(assignment: str, file: Path) -> list[KnownAnswer]:
    """A function marked `@right` or `@wrong(...)` is an answer. All else is shared by them all."""
    text = file.read_text(encoding="utf-8")
    lines, shared, marked = text.split("\n"), [], []
    for node in ast.parse(text).body:
        decorators = getattr(node, "decorator_list", [])
        if decorators and ast.unparse(decorators[0]).split("(")[0] in ("right", "wrong"):
            assert isinstance(node, ast.FunctionDef)
            marked.append(node)
        elif not isinstance(node, ast.Expr) and not ast.unparse(node).startswith("from sqcourse_"):
            first = min(each.lineno for each in [node, *decorators])
            shared.append("\n".join(lines[first - 1 : node.end_lineno]))
    answers = []
    for function in marked:
        code = "\n".join(lines[function.lineno - 1 : function.end_lineno])
        code = code.replace(f"def {function.name}(", f"def {file.stem}(", 1)
        keywords = getattr(function.decorator_list[0], "keywords", [])
        label = {keyword.arg: ast.literal_eval(keyword.value) for keyword in keywords}
        source, about = "\n\n".join([*shared, code]) + "\n", ast.get_docstring(function) or ""
        answers.append(KnownAnswer(assignment, file.stem, function.name, about, source, **label))
    return answers
