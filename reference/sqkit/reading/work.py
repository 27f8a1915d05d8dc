"""One file of a student's work: a notebook or a Python file, recognised by its content."""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from sqkit.reading.statements import BrokenStatement, Statement, split

MAX_FILE_BYTES = 50_000_000
"""A notebook, with its pictures."""

MAX_CODE_CHARACTERS = 500_000
MAX_CELLS = 5000

_WRITES_FILE = re.compile(r"\s*%%(?:writefile|file)\s+(\w+\.py)[^\n]*\n")


class Unreadable(Exception):
    """A file, or a whole submission, holds no work that can be marked. The message says why."""


@dataclass
class Work:
    """What a file would do if it ran from top to bottom.

    `cells` are a notebook's, each with `cell_type`, `metadata` and a `source` that is one string.
    `helpers` maps a relative path to the content of a module, or its data, for the work to import.
    """

    name: str
    tasks: frozenset[str]
    is_notebook: bool
    cells: list[dict[str, Any]]
    statements: list[Statement] = field(default_factory=list)
    problems: list[BrokenStatement] = field(default_factory=list)
    helpers: dict[str, str | bytes] = field(default_factory=dict)

    @property
    def module(self) -> str:
        """A file is imported, so its `if __name__ == "__main__"` block does not run."""
        return "__main__" if self.is_notebook else "submission"

    @cached_property
    def answers(self) -> dict[str, str]:
        """The code of each task that has been worked on, including code that cannot be read."""
        found = {name: p.message for p in self.problems for name in p.binds & self.tasks}
        for statement in self.statements:
            if not statement.is_stub:
                found |= dict.fromkeys(statement.binds & self.tasks, statement.source)
        return found

    @property
    def defines_a_task(self) -> bool:
        """Whether this is a file for the assignment, worked on or not."""
        return bool(self.answers) or any(s.binds & self.tasks for s in self.statements)

    def reaches(self, name: str) -> set[str]:
        """The names that the definition of `name` uses, directly or through others."""
        reached, waiting = {name}, [name]
        while waiting:
            new = self._uses.get(waiting.pop(), set()) - reached
            reached |= new
            waiting += new
        return reached

    @cached_property
    def _uses(self) -> dict[str, set[str]]:
        uses: dict[str, set[str]] = {}
        for statement in self.statements:
            for name in statement.binds:
                if statement.function:  # a later definition replaces an earlier one
                    uses.pop(name, None)
                uses.setdefault(name, set()).update(statement.mentions)
        return uses

    @cached_property
    def needed(self) -> set[Statement]:
        """The statements that bind or fill in something that a task uses."""
        names = {"*"}.union(*(self.reaches(task) for task in self.tasks))
        data = {
            n for s in self.statements if not (s.function or s.modules) for n in s.binds
        } & names
        return {
            s for s in self.statements if s.binds & names or (not s.function and s.mentions & data)
        }

    def overwritten(self, task: str) -> str | None:
        """Where `task` was written, if an empty definition further down replaces it."""
        versions = [s for s in self.statements if s.function == task]
        written = [s.place for s in versions if not s.is_stub]
        return written[-1] if written and versions[-1].is_stub else None


def read_bytes(path: Path) -> bytes:
    """A file's content, if it is within the limit."""
    try:
        if not path.is_file():
            raise Unreadable(f"{path.name} is not a file, or does not exist.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise Unreadable(f"{path.name} is larger than {MAX_FILE_BYTES // 10**6} MB.")
        return path.read_bytes()
    except OSError as problem:
        raise Unreadable(f"{path.name} cannot be opened: {problem.strerror}.") from None


def decode(data: bytes) -> str:
    """Python source as text. A stray byte, such as an accent in a comment, does no harm."""
    return data.decode("utf-8-sig", errors="replace")


def parse_work(name: str, data: bytes, tasks: Collection[str]) -> Work:
    """Read one file. Raises `Unreadable`, with the cause."""
    short, text = PurePosixPath(name).name, decode(data)
    start = text[:2000].replace("\0", "").lstrip("\ufffd \t\r\n")
    if not text.strip():
        raise Unreadable(f"{short} is empty.")
    if start.startswith("{"):
        work = Work(name, frozenset(tasks), True, _cells(short, data))
    elif start.startswith(("%PDF", "PK\3\4")) or re.match(r"(?i)<(!doctype|html)", start):
        kind = {"%": "a PDF", "P": "a zip archive", "<": "a web page"}[start[0]]
        raise Unreadable(f"{short} is {kind}, not a notebook or a Python file.")
    elif "\0" in text:
        raise Unreadable(f"{short} is not UTF-8 text: it is binary, or UTF-16. Save it as UTF-8.")
    elif name.lower().endswith(".ipynb") and not re.search(r"(?m)^def ", text):
        raise Unreadable(f"{short} is not a notebook: it does not hold JSON.")
    else:
        cell = {"cell_type": "code", "metadata": {}, "source": text}
        work = Work(name, frozenset(tasks), False, [cell])
    code = [(n, c["source"]) for n, c in enumerate(work.cells, 1) if c["cell_type"] == "code"]
    if sum(len(source) for _, source in code) > MAX_CODE_CHARACTERS:
        raise Unreadable(f"{short} has more than {MAX_CODE_CHARACTERS:,} characters of code.")
    for number, source in code:
        if writes := _WRITES_FILE.match(source):
            work.helpers[writes[1]] = source[writes.end() :]
        statements, problems = split(source, f"cell {number}" if work.is_notebook else short)
        work.statements += statements
        work.problems += problems
    return work


def _cells(name: str, data: bytes) -> list[dict[str, Any]]:
    try:
        notebook = json.loads(data)
    except json.JSONDecodeError as problem:
        merged = re.search(rb"(?m)^<{7} ", data)
        cause = "it holds an unresolved merge conflict" if merged else "it is cut short or damaged"
        raise Unreadable(f"{name} is not valid JSON at line {problem.lineno}: {cause}.") from None
    except UnicodeDecodeError:
        raise Unreadable(f"{name} is cut short, or is not saved as UTF-8.") from None
    except (RecursionError, ValueError):
        raise Unreadable(f"{name} is nested too deeply, or holds an oversized number.") from None
    cells = notebook.get("cells")
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise Unreadable(f"{name} has no list of cells. Save it from Jupyter, in format 4.")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"{name} has more than {MAX_CELLS:,} cells.")
    return [_tidy(cell) for cell in cells]


def _tidy(cell: dict[str, Any]) -> dict[str, Any]:
    source, metadata = cell.get("source"), cell.get("metadata")
    parts = source if isinstance(source, list) else [source]
    text = "".join(part for part in parts if isinstance(part, str))
    return {
        "cell_type": cell["cell_type"] if cell.get("cell_type") in ("code", "markdown") else "raw",
        "metadata": metadata if isinstance(metadata, dict) else {},
        "source": text.encode(errors="replace").decode(),  # JSON can hold half a character
        "id": cell.get("id"),
        "attachments": cell.get("attachments"),
    }
