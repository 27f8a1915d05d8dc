"""The code that one task runs, as a paper prints it, and the small edits that a question makes."""

from __future__ import annotations

import ast
import io
import math
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqkit.reading.statements import Statement
from sqkit.reading.work import Work, parse_work

WIDTH = 100
"""Characters in a printed line. A longer one wraps."""

_WELL_KNOWN = {
    "math",
    "numpy",
    "sqkit",
    "public",
    "itertools",
    "functools",
    "collections",
    "typing",
}
_SWAPS = {"==": "!=", "!=": "==", "min": "max", "max": "min", "all": "any", "any": "all"}
_SWAPS |= {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "&": "|", "|": "&"}


class Unusable(Exception):
    """No fair question can be set on this code. The message says why, for the instructor."""


@dataclass(frozen=True)
class Edit:
    """A number is multiplied by `factor`, or else a word becomes `swap`. Lines count from 1."""

    line: int
    start: int
    end: int
    factor: float = 1
    swap: str = ""

    def __str__(self) -> str:
        if self.swap:
            return f"becomes `{self.swap}`"
        verb, by = ("multiplied", self.factor) if self.factor > 1 else ("divided", 1 / self.factor)
        return f"is {verb} by {by:,.0f}"


@dataclass(frozen=True)
class Listing:
    """`imports` run before the `lines`, and are not printed."""

    task: str
    imports: str
    lines: tuple[str, ...]

    @property
    def height(self) -> int:
        return sum(math.ceil(len(line) / WIDTH) for line in self.lines)

    def edited(self, edit: Edit) -> Listing:
        lines = list(self.lines)
        line = lines[edit.line - 1]
        new = edit.swap or _scaled(ast.literal_eval(line[edit.start : edit.end]), edit.factor)
        lines[edit.line - 1] = f"{line[: edit.start]}{new}{line[edit.end :]}"
        return replace(self, lines=tuple(lines))

    def work(self) -> Work:
        source = "\n".join([self.imports, *self.lines])
        return parse_work("quiz.py", source.encode(), [self.task])

    def numbers(self) -> Iterator[Edit]:
        """Each number that is a factor, a divisor, or the whole value of a name."""
        for node in ast.walk(ast.parse("\n".join(self.lines))):
            is_product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div)
            for part in (
                ast.iter_child_nodes(node) if is_product or type(node) is ast.Assign else ()
            ):
                if (
                    isinstance(part, ast.Constant)
                    and type(part.value) in (int, float)
                    and part.value
                ):
                    raw = self.lines[part.lineno - 1].encode()  # ast counts bytes
                    ends = (len(raw[:n].decode()) for n in (part.col_offset, part.end_col_offset))
                    if not _is_in_signal(self.lines[part.lineno - 1], start := next(ends)):
                        yield Edit(part.lineno, start, next(ends))

    def swaps(self) -> Iterator[Edit]:
        for token in _tokens("\n".join(self.lines)):
            if token.string in _SWAPS and not token.line.lstrip().startswith(("def ", ")")):
                yield Edit(*token.start, token.end[1], swap=_SWAPS[token.string])


def _is_in_signal(line: str, start: int) -> bool:
    """The 2 of 1 - 2·eta is no choice of the student's, and another number there is nonsense."""
    return line[:start].replace(" ", "").endswith(("1-", "1.0-"))


def _scaled(number: float, factor: float) -> str:
    scaled = number * factor
    return str(round(scaled)) if type(number) is int and scaled % 1 == 0 else f"{scaled:.12g}"


def _tokens(source: str) -> list[tokenize.TokenInfo]:
    return list(tokenize.generate_tokens(io.StringIO(source).readline))


def _bare(source: str) -> list[str]:
    """Without comments, docstrings and empty lines, which take room and may hold the answers."""
    lines = source.split("\n")
    for token in _tokens(source):
        if token.type == tokenize.COMMENT:
            lines[token.start[0] - 1] = lines[token.start[0] - 1][: token.start[1]]
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            text, *rest = node.body
            if rest and node.lineno < text.lineno and (text.end_lineno or 0) < rest[0].lineno:
                for number in range(text.lineno - 1, text.end_lineno or 0):
                    lines[number] = ""
    return [line.rstrip().expandtabs(4) for line in lines if line.strip()]


def printed(work: Work, task: str) -> list[Statement]:
    """What the task needs, without what a later definition of a function replaces."""
    reached, later, kept = work.reaches(task), set[str](), []
    for each in reversed(work.statements):
        if not (bound := each.binds & reached) or not bound <= later or each.modules:
            kept.append(each)
        if each.function:
            later.add(each.function)
    return replace(work, statements=kept[::-1]).needs(task)


def of(work: Work, task: str, most_lines: int) -> Listing:
    needed = printed(work, task)
    if task not in work.answers or not any(task in each.binds for each in needed):
        raise Unusable("is missing, or cannot be read")
    own = {name.removesuffix(".py").partition("/")[0] for name in work.helpers} - {"public"}
    imports, lines = [], []
    for each in needed:
        modules = {name.partition(".")[0] for name in each.modules}
        if modules & own:
            raise Unusable("needs another file")
        is_renamed = " as " in each.source.replace("numpy as np", "")
        if (
            each.source.startswith(("import ", "from "))
            and modules <= _WELL_KNOWN
            and not is_renamed
        ):
            imports.append(each.source)
        else:
            try:
                lines += _bare(each.source)
            except (SyntaxError, ValueError, RecursionError, tokenize.TokenError):
                raise Unusable("cannot be read") from None
    listing = Listing(task, "\n".join(imports), tuple(lines))
    if listing.height > most_lines:
        raise Unusable("is too long for a page")
    if listing.work().problems:
        raise Unusable("cannot be read")
    return listing
