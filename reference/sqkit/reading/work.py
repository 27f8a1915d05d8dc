"""One file of a student's work: a notebook or a Python file, recognised by its content."""

from __future__ import annotations

import builtins
import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from sqkit.reading import magics
from sqkit.reading.statements import BrokenStatement, Statement, split

MAX_FILE_BYTES = 50_000_000
"""A notebook, with its pictures."""

MAX_CODE_CHARACTERS = 500_000
MAX_CELLS = 5000

SET_UP = 'exec("# Set-up. Run this cell first:'
"""How the line starts that unpacks the kit in a lone notebook. It is nobody's work."""

_SET_UP_LINE = re.compile(rf"(?m)^{re.escape(SET_UP)}.*")
_FENCE = re.compile(r"(?m)^ *(```|~~~).*$")


class Unreadable(Exception):
    """A file, or a whole submission, holds no work that can be marked. The message says why."""


@dataclass
class Work:
    """What a file would do if it ran from top to bottom.

    `cells` are a notebook's, each with `cell_type`, `metadata` and a `source` that is one string.
    `helpers` maps a relative path to the content of a module, or its data, for the work to import.
    `notes` say where the reading differs from the file. If it `stops_at_errors`, what follows an
    error in a cell replaces no function, as in Jupyter.
    """

    name: str
    tasks: frozenset[str]
    is_notebook: bool
    cells: list[dict[str, Any]]
    statements: list[Statement] = field(default_factory=list)
    problems: list[BrokenStatement] = field(default_factory=list)
    helpers: dict[str, str | bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    stops_at_errors: bool = False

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

    def needs(self, task: str) -> list[Statement]:
        """The statements that bind, change or fill in something that a task uses, in order."""
        names = {"*", *self.reaches(task)}
        plain = (s for s in self.statements if not (s.function or s.modules))
        data = {name for statement in plain for name in statement.binds} & names
        return [
            s
            for s in self.statements
            if (s.binds | s.alters) & names or (not s.function and s.mentions & data)
        ]

    @cached_property
    def needed(self) -> set[Statement]:
        """Those that any task needs."""
        return {statement for task in self.tasks for statement in self.needs(task)}

    def self_checks(self, task: str) -> list[Statement]:
        """The statements that run a task's public checks."""
        call = re.compile(rf"""self_check\([^()]*["']{task}["']""")
        return [each for each in self.statements if not each.function and call.search(each.source)]

    def count(self, statement: Statement) -> int:
        """The number that Jupyter gave its cell when it last ran, or 0."""
        number = (
            None if statement.cell is None else self.cells[statement.cell].get("execution_count")
        )
        return number if type(number) is int else 0

    def without_stubs(self) -> Work:
        """An empty definition of a task never replaces a written one."""
        kept, notes, written = [], list(self.notes), dict[str, Statement]()
        for each in self.statements:
            earlier = written.get(each.function or "")
            if earlier is None or not each.is_stub:
                kept.append(each)
                written |= dict.fromkeys(() if each.is_stub else each.binds & self.tasks, each)
            elif earlier.cell is not None:
                notes.append(
                    f"Kept {each.function} from {earlier.place}, and left out the empty one in "
                    f"{each.place}, line {each.line}."
                )
        return replace(self, statements=kept, notes=notes)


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
        cells = _cells(short, data)
    elif start.startswith(("%PDF", "PK\3\4")) or re.match(r"(?i)<(!doctype|html)", start):
        kind = {"%": "a PDF", "P": "a zip archive", "<": "a web page"}[start[0]]
        raise Unreadable(f"{short} is {kind}, not a notebook or a Python file.")
    elif "\0" in text:
        raise Unreadable(f"{short} is not UTF-8 text: it is binary, or UTF-16. Save it as UTF-8.")
    elif name.lower().endswith(".ipynb") and not re.search(r"(?m)^def ", text):
        raise Unreadable(f"{short} is not a notebook: it does not hold JSON.")
    else:
        cells = [{"cell_type": "code", "metadata": {}, "source": text}]
    for cell in cells:
        cell["source"] = _SET_UP_LINE.sub("# Set-up", cell["source"])
    if sum(len(c["source"]) for c in cells if c["cell_type"] == "code") > MAX_CODE_CHARACTERS:
        raise Unreadable(f"{short} has more than {MAX_CODE_CHARACTERS:,} characters of code.")
    work = of_cells(name, cells, tasks, is_notebook=start.startswith("{"))
    require_utf_8(short, data, work.problems)
    return _with_retyped_cells(work).without_stubs()


def of_cells(
    name: str, cells: list[dict[str, Any]], tasks: Collection[str], is_notebook: bool
) -> Work:
    """The work in these cells' code."""
    work = Work(name, frozenset(tasks), is_notebook, cells)
    for index, cell in enumerate(cells):
        if cell["cell_type"] != "code":
            continue
        script = magics.pieces(cell["source"].replace("\r\n", "\n"), PurePosixPath(name).name)
        for source, place, offset in (
            [(cell["source"], f"cell {index + 1}", 0)] if is_notebook else script
        ):
            if writes := magics.WRITES_FILE.match(source):
                before = work.helpers.get(writes[1], "") if magics.APPENDS.search(writes[0]) else ""
                work.helpers[writes[1]] = f"{before!s}{source[writes.end() :].rstrip()}\n"
            statements, problems = split(source, place, offset)
            if magics.KEEPS_NOTHING.match(source):  # so it may add a name, but not replace one
                bound = {name for s in work.statements if not s.is_stub for name in s.binds}
                statements = [each for each in statements if not each.binds & bound]
            work.statements += [replace(statement, cell=index) for statement in statements]
            work.problems += problems
    return work


def require_utf_8(name: str, data: bytes, problems: list[BrokenStatement]) -> None:
    """Refuse a file whose code is broken by bytes that are not UTF-8."""
    if "\ufffd".encode() not in data and any("\ufffd" in each.message for each in problems):
        raise Unreadable(
            f"{name} has an accented letter in its code, and is not UTF-8. Save it as UTF-8."
        )


def _with_retyped_cells(work: Work) -> Work:
    """A key makes a code cell raw or Markdown. One that holds what the tasks lack is code."""
    budget, taken = MAX_CODE_CHARACTERS, set[int]()
    while lacking := _lacking(work):
        for index, cell in enumerate(work.cells):
            source, place = cell["source"], f"cell {index + 1}"
            if cell["cell_type"] == "code" or index in taken or not _seems_to_bind(source, lacking):
                continue
            if (budget := budget - max(len(source), 5000)) < 0:
                return work
            statements, problems = split(_FENCE.sub("", source), place)
            written = [replace(each, cell=index) for each in statements if not each.is_stub]
            binds = {name for each in written for name in each.binds} & lacking
            if binds and (binds & work.tasks or not problems):
                taken.add(index)
                ordered = sorted(work.statements + written, key=lambda each: each.cell or 0)
                note = f"Ran {place}, a {cell['cell_type']} cell, as code: it defines {min(binds)}."
                work = replace(work, statements=ordered, notes=[*work.notes, note])
                break
        else:
            break
    return work


def _lacking(work: Work) -> set[str]:
    """The tasks with no work above their check, and the names that tasks use and none defines."""
    bound = {name for each in work.statements for name in each.binds}
    used = {name for task in work.answers for name in work.reaches(task)}
    lacking = (used - bound - vars(builtins).keys() | work.tasks) - work.answers.keys()
    for task in work.answers:
        for check in work.self_checks(task)[:1]:
            above = work.statements[: work.statements.index(check)]
            if not any(task in each.binds and not each.is_stub for each in above):
                lacking.add(task)
    return lacking


def _seems_to_bind(source: str, names: set[str]) -> bool:
    wanted = "|".join(map(re.escape, names))
    pattern = (
        rf"(?m)^(?: *(?:def|class) +|(?:from|import) .{{0,300}}\b)({wanted})\b|^({wanted}) *[=:]"
    )
    return bool(re.search(pattern, source))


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
    metadata, outputs = cell.get("metadata"), cell.get("outputs")
    shown = (
        [each for each in outputs if isinstance(each, dict)] if isinstance(outputs, list) else []
    )
    return {
        "cell_type": cell["cell_type"] if cell.get("cell_type") in ("code", "markdown") else "raw",
        "metadata": metadata if isinstance(metadata, dict) else {},
        "source": joined(cell.get("source")),
        "printed": "".join(joined(output.get("text"))[:2000] for output in shown[:5]),
        "displayed": [each["data"] for each in shown[:20] if isinstance(each.get("data"), dict)],
        "execution_count": cell.get("execution_count"),
        "id": cell.get("id"),
        "attachments": cell.get("attachments"),
    }


def joined(value: Any) -> str:
    """A notebook's text, which is a string or a list of them."""
    parts = value if isinstance(value, list) else [value]
    text = "".join(part for part in parts if isinstance(part, str))
    return text.encode(errors="replace").decode()  # JSON can hold half a character
