"""Splits a cell or a file into top-level statements, setting aside any that Python cannot read."""

from __future__ import annotations

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from sqkit.reading import magics

MAX_ATTEMPTS = 3000
"""How many parses one piece of broken source may take."""

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_BINDS = re.compile(r"^(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)


@dataclass(frozen=True)
class Statement:
    """One top-level statement. `place` is a cell or a file, and `function` is set for a def.

    It `mentions` global names, and `alters` those whose items or attributes it sets. `cell` is an
    index into the work's cells, or None if it was taken from another file.
    """

    place: str
    line: int
    source: str
    binds: frozenset[str]
    mentions: frozenset[str]
    modules: frozenset[str]
    function: str | None
    is_stub: bool
    alters: frozenset[str] = frozenset()
    cell: int | None = 0

    @property
    def runs(self) -> str:
        """The file that it names, if it stands for `%run`."""
        found = magics.RUNS.fullmatch(self.source)
        return found[1] if found else ""


@dataclass(frozen=True)
class BrokenStatement:
    """A statement that did not run, and the names that it would have bound."""

    place: str
    binds: frozenset[str]
    message: str


def split(
    source: str, place: str, offset: int = 0
) -> tuple[list[Statement], list[BrokenStatement]]:
    """The statements of `source`, with IPython's magics left out. `offset` lines come before it."""
    source = magics.restored(re.sub(r"\r\n?", "\n", source).replace("\ufeff", ""))
    lines = textwrap.dedent(source).split("\n") if source[:1] in " \t" else source.split("\n")
    first = next((n for n, line in enumerate(lines) if line.strip()), 0)
    if magics.WRAPS_PYTHON.fullmatch(lines[first]):
        lines[first] = ""
    elif lines[first].startswith("%%"):
        return [], []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return _statements(lines, offset, place), []
        except _UNPARSABLE:
            return _salvage(lines, offset, place)


def _salvage(
    lines: list[str], offset: int, place: str
) -> tuple[list[Statement], list[BrokenStatement]]:
    """Read each unindented block alone, or with the next ones if a string or bracket spans them."""
    starts = sorted({0, *(n for n, line in enumerate(lines) if _STARTS_STATEMENT.match(line))})
    starts.append(len(lines))
    statements, problems = [], []
    block = attempts = 0
    while block < len(starts) - 1:
        start, failure = starts[block], None
        reach = 60 if attempts < MAX_ATTEMPTS else 1
        for end in range(block + 1, min(block + 1 + reach, len(starts))):
            attempts += 1
            try:
                statements += _statements(lines[start : starts[end]], offset + start, place)
            except _UNPARSABLE as problem:
                failure = failure or problem
            else:
                block = end
                break
        else:
            block += 1
            problems.append(_problem(failure, lines[start : starts[block]], offset + start, place))
    return statements, problems


def _problem(
    failure: BaseException | None, lines: list[str], offset: int, place: str
) -> BrokenStatement:
    line, why = 1, "it is too deeply nested, or holds a null character"
    if isinstance(failure, SyntaxError):
        line = min(failure.lineno or 1, len(lines))
        why = re.sub(r"line (\d+)", lambda found: f"line {int(found[1]) + offset}", failure.msg)
    text = "".join(c for c in lines[line - 1].strip()[:160] if c.isprintable())
    names = frozenset(a or b for a, b in _BINDS.findall("\n".join(lines)))
    message = f"{place}, line {offset + line}, has a syntax error ({why}): {text}"
    return BrokenStatement(place, names, message)


def _statements(lines: list[str], offset: int, place: str) -> list[Statement]:
    lines = list(lines)
    found: list[Statement] = []
    body = _parse(lines).body
    while body:
        nodes = [body.pop(0)]
        while body and body[0].lineno == nodes[-1].end_lineno:  # joined by semicolons
            nodes.append(body.pop(0))
        first = min(node.lineno for node in [nodes[0], *getattr(nodes[0], "decorator_list", [])])
        source = "\n".join(lines[first - 1 : nodes[-1].end_lineno])
        found.append(_describe(nodes, source, offset + first, place))
    return found


def _parse(lines: list[str]) -> ast.Module:
    """Only a line that Python refuses is taken for a magic, so `% 2` in an expression is safe."""
    for _ in range(200):
        try:
            return ast.parse("\n".join(lines))
        except SyntaxError as problem:
            n = min(problem.lineno or 1, len(lines)) - 1
            if (line := magics.as_python(lines[n])) is None:
                raise
            lines[n] = line
    raise SyntaxError("too many magics")


def _describe(nodes: list[ast.stmt], source: str, line: int, place: str) -> Statement:
    binds: set[str] = set()
    alters: set[str] = set()
    modules: set[str] = set()
    head = nodes[0]
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            binds.add(node.id)
        elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            alters |= {inner.id for inner in ast.walk(node.value) if isinstance(inner, ast.Name)}
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            binds.add(node.name)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            binds |= {alias.asname or alias.name.split(".")[0] for alias in node.names}
            origins = (
                [a.name for a in node.names] if isinstance(node, ast.Import) else [node.module]
            )
            modules |= {origin.split(".")[0] for origin in origins if origin}
    function = head.name if isinstance(head, ast.FunctionDef) else None
    if isinstance(head, ast.FunctionDef | ast.ClassDef):
        binds, alters = {head.name}, set()
    is_stub = isinstance(head, ast.FunctionDef) and all(map(_does_nothing, head.body))
    try:
        mentions = set(_globals(symtable.symtable(source, place, "exec")))
    except SyntaxError:  # one that only compiling finds, so the statement will not run
        mentions = set()
    names = (frozenset(binds), frozenset(mentions), frozenset(modules))
    return Statement(place, line, source, *names, function, is_stub, frozenset(alters))


def _globals(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and (symbol.is_global() or table.get_type() == "module"):
            yield symbol.get_name()
    for inner in table.get_children():
        yield from _globals(inner)


def _does_nothing(node: ast.stmt) -> bool:
    if isinstance(node, ast.Raise):
        return "NotImplementedError" in ast.dump(node)
    return isinstance(node, ast.Pass) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )
