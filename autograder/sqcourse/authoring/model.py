"""Takes a model answer apart: its imports, and each task's function and stub."""

from __future__ import annotations

import re
import textwrap

from sqcourse.course import importing
from sqcourse.course.assignment import Assignment, place_of
from sqcourse.course.errors import FileError, nearest
from sqkit.reading.statements import Statement, split

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"

_ALWAYS = ("import math", "import numpy as np")
_KIT = "from sqkit.notebook import experiment, self_check"
MARKER = re.compile(r"(?i)#+\s*(begin|end)[\s_]*solution")
_OPENING = re.compile(rf"\n+([ \t]*){BEGIN}\n")
_SOLUTION = re.compile(rf"(?ms)^([ \t]*){BEGIN}$.*?{END}$")


def place(assignment: Assignment, line: int | None = None) -> str:
    return place_of(assignment.solutions / "model.py", line)


def statements(assignment: Assignment) -> list[Statement]:
    source = assignment.model_source
    importing.parse(source, place(assignment))
    return split(source, "model.py")[0]


def _is_import(statement: Statement) -> bool:
    return statement.source.startswith(("import ", "from "))


def imports(assignment: Assignment) -> str:
    """The notebook's first code cell."""
    own = [each.source for each in statements(assignment) if _is_import(each)]
    lines = list(dict.fromkeys([*_ALWAYS, *own, _KIT]))

    def order(line: str) -> tuple[bool, ...]:
        return "__future__" not in line, " public" in line, "sqkit" in line, "numpy" in line

    return "\n".join(sorted(lines, key=order))


def stub(function: str) -> str:
    """A model function with its body removed, in the words that nbgrader uses for the notebook."""
    return _SOLUTION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()", function)


def functions(assignment: Assignment) -> dict[str, str]:
    """Each included task's source.

    Whatever else the model defines, a task that is left out included, moves inside the solutions
    that use it. So it never reaches a student.
    """
    found, lines = statements(assignment), assignment.model_source.split("\n")
    private = [s for s in found if not _is_import(s) and s.function not in assignment.task_names]
    sources = {}
    for task in assignment.task_names:
        versions = [each for each in found if each.function == task]
        if not versions:
            others = [each.function for each in private if each.function]
            hint = f" It defines other functions. {nearest(task, others)}" if others else ""
            raise FileError(
                place(assignment), f"it needs a function {task}, as public has that task.{hint}"
            )
        if len(versions) > 1:
            raise FileError(
                place(assignment, versions[1].line), f"{task} is defined twice. Keep one."
            )
        start = versions[0].line
        end = min((s.line for s in found if s.line > start), default=len(lines) + 1)
        text = _marked(assignment, versions[0], lines[start - 1 : end - 1])
        if used := split(stub(text), "")[0][0].mentions & _bound(private):
            raise FileError(
                place(assignment, start),
                f"the stub of {task} uses {min(used)}, which stays in the model. If students need "
                "it, move it to public, and import it from there.",
            )
        sources[task] = _with_helpers(text, _needed(versions[0], private))
    return sources


def _marked(assignment: Assignment, function: Statement, lines: list[str]) -> str:
    """The function with its markers, the last of which may follow its last statement."""
    length, expected, seen = function.source.count("\n") + 1, BEGIN, False
    for number, line in enumerate(lines):
        if MARKER.search(line) and (number < length or line[:1].isspace() or expected == END):
            if line.strip() != expected or not line[:1].isspace():
                raise FileError(
                    place(assignment, function.line + number),
                    f"this should be {expected}, on a line of its own, indented like the code.",
                )
            lines[number], length = line.rstrip(), max(length, number + 1)
            expected, seen = END if expected == BEGIN else BEGIN, True
    text = _OPENING.sub(rf"\n\1{BEGIN}\n", "\n".join(lines[:length]))
    if not seen or expected == END or len(split(stub(text), "")[0]) != 1:
        raise FileError(
            place(assignment, function.line),
            f"put the solution of {function.function} between {BEGIN} and {END}, both indented "
            "like the code. Students receive everything outside them.",
        )
    return text


def _bound(found: list[Statement]) -> set[str]:
    return set().union(*(each.binds for each in found))


def _needed(function: Statement, private: list[Statement]) -> list[Statement]:
    """The private statements that a function uses, directly or through others, in their order."""
    needed: list[Statement] = []
    while True:
        names = function.mentions.union(*(each.mentions for each in needed))
        more = [each for each in private if each.binds & names]
        if more == needed:
            return needed
        needed = more


def _with_helpers(source: str, helpers: list[Statement]) -> str:
    texts = [re.sub(r"\n[ \t]*### \w+ SOLUTION", "", each.source) for each in helpers]

    def nested(found: re.Match[str]) -> str:
        return found[0] + "".join(f"{textwrap.indent(text, found[1])}\n\n" for text in texts)

    return _OPENING.sub(nested, source, count=1)
