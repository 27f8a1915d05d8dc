"""Takes a model answer apart: its imports, and each task's function."""

from __future__ import annotations

import ast
import re
import textwrap

from sqcourse.catalogue import Assignment
from sqcourse.errors import CourseError

_ALWAYS = ("import math", "import numpy as np")
_KIT = "from sqkit.notebook import experiment, self_check"
_BEGIN = re.compile(r"\n+( *)### BEGIN SOLUTION\n")


def imports(assignment: Assignment) -> str:
    """The notebook's first code cell."""
    source = assignment.model_source
    nodes = [n for n in ast.parse(source).body if isinstance(n, ast.Import | ast.ImportFrom)]
    own = [ast.get_source_segment(source, node) or "" for node in nodes]
    lines = list(dict.fromkeys([*_ALWAYS, *own, _KIT]))
    return "\n".join(sorted(lines, key=lambda line: ("sqkit" in line, "numpy" in line)))


def functions(assignment: Assignment) -> dict[str, str]:
    """Each included task's source. A task that is left out moves inside those that call it."""
    lines, found = assignment.model_source.split("\n"), {}
    for node in ast.parse(assignment.model_source).body:
        if isinstance(node, ast.FunctionDef):
            ends = (n for n in range(node.lineno, len(lines)) if "### END SOLUTION" in lines[n])
            end = next(ends, None)
            if end is None or end + 1 < (node.end_lineno or 0):
                raise CourseError(f"The model's {node.name} must end with ### END SOLUTION.")
            text = "\n".join(lines[node.lineno - 1 : end + 1])
            found[node.name] = _BEGIN.sub(r"\n\1### BEGIN SOLUTION\n", text)
    for task in assignment.task_names:
        if "### BEGIN SOLUTION" not in found.get(task, ""):
            raise CourseError(f"The model needs a function {task}, with ### BEGIN SOLUTION.")
    absent = {name: text for name, text in found.items() if name not in assignment.task_names}
    return {task: _with_helpers(found[task], absent) for task in assignment.task_names}


def _with_helpers(source: str, absent: dict[str, str]) -> str:
    nested: dict[str, str] = {}
    while needed := [
        name
        for name in absent.keys() - nested.keys()
        if re.search(rf"\b{name}\(", "\n".join([source, *nested.values()]))
    ]:
        nested |= {
            name: re.sub(r"\n *### \w+ SOLUTION", "", absent[name]) for name in sorted(needed)
        }
    inner = "".join(textwrap.indent(text, "    ") + "\n\n" for text in nested.values())
    return _BEGIN.sub(lambda found: found[0] + inner, source)
