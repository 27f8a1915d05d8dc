"""The traits of code: the shape of each expression and statement, its names, and its comments."""

from __future__ import annotations

import ast
import io
import tokenize
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

from sqcourse.authoring.model import MARKER as _MARKER
from sqcourse.similarity import prose
from sqcourse.similarity.traits import MARKER, NAME, SHAPE, Trait

_VARIABLE = hash("variable")
_ORDERLESS = (ast.Add, ast.Mult, ast.BitAnd, ast.BitOr, ast.BitXor)
_MIRRORED = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_IGNORED = ("ctx", "annotation", "returns", "type_comment", "kind", "simple")


def traits(text: str) -> list[Trait]:
    """Raises `SyntaxError`, or `RecursionError` if the code is nested too deeply."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(text)
    reader = _Reader(text, tree)
    reader.block(tree.body)
    comments = [
        (reader.starts[row - 1] + column, reader.starts[row - 1] + token.end[1])
        for token in tokenize.generate_tokens(io.StringIO(text).readline)
        if token.type == tokenize.COMMENT
        for row, column in [token.start]
    ]
    markers = [span for span in comments if _MARKER.match(text, *span)]
    return [
        *reader.found,
        *prose.of_comments(text, [span for span in comments if span not in markers]),
        *(Trait(hash("marker"), MARKER, *span) for span in markers),
    ]


class _Reader:
    """Gives each node a shape, which is the same under other names, layout and order.

    A variable has the shape of its value, so a step may be named or written in place. A lambda and
    a function's name have one shape, and their bodies count apart.
    """

    def __init__(self, text: str, tree: ast.AST) -> None:
        self.found: list[Trait] = []
        self._text, self._lines = text, text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._values: dict[str, int] = {}
        self._own = {name for node in ast.walk(tree) if (name := _bound_by(node))}

    def block(self, statements: Sequence[ast.AST]) -> None:
        """A statement that holds others is its first line alone, so that their order is free."""
        for node in statements:
            match node:
                case ast.Expr(ast.Constant(str())):
                    self.found += prose.of_comments(self._text, [self._span(node)])
                case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Global() | ast.Nonlocal():
                    pass
                case ast.FunctionDef():
                    self._name(node)
                    self._values.pop(node.name, None)
                    with self._inside(node.args):
                        self.block(node.body)
                case ast.Return(value) | ast.Expr(value):
                    self._shape(value)
                case ast.Assign([ast.Name() as name], value) | ast.AnnAssign(
                    ast.Name() as name, _, value
                ):
                    self._name(name)
                    self._values[name.id] = self._shape(value)
                case _:
                    self._shape(node)
                    for field in _BLOCKS:
                        self.block(getattr(node, field, []))

    def _shape(self, node: object) -> int:
        match node:
            case ast.Name(name):
                self._name(node)
                if name in self._values and isinstance(node.ctx, ast.Load):
                    return self._values[name]
                return _VARIABLE if name in self._own else hash(name)
            case ast.Lambda():
                with self._inside(node.args):
                    self._shape(node.body)
                return _VARIABLE
            case ast.Constant(str()) | ast.JoinedStr():
                self.found += prose.of_comments(self._text, [self._span(node)])
                return hash("text")
            case ast.Constant(value):
                return hash(repr(value if isinstance(value, bool | bytes) else hash(value)))
            case ast.Compare(left, [op], [right]):
                sides = [self._shape(left), self._shape(right)]
                if type(op) in _MIRRORED:
                    sides.reverse()
                elif isinstance(op, ast.Eq | ast.NotEq):
                    sides.sort()
                parts = [hash(_MIRRORED.get(type(op), type(op)).__name__), *sides]
            case ast.BinOp(left, op, right) if isinstance(op, _ORDERLESS):
                parts = [self._shape(op), *sorted([self._shape(left), self._shape(right)])]
            case ast.keyword(_, value):
                return self._shape(value)
            case ast.comprehension(target, over, conditions):
                for condition in conditions:
                    self._shape(condition)
                return hash(("For", self._shape(target), self._shape(over)))
            case ast.For(target, over):
                parts = [self._shape(target), self._shape(over)]
            case ast.If(test) | ast.While(test):
                return self._shape(test)
            case ast.AST():
                skipped = _IGNORED + (() if isinstance(node, ast.expr) else _BLOCKS)
                parts = [self._shape(v) for name, v in ast.iter_fields(node) if name not in skipped]
            case list():
                return hash(tuple(map(self._shape, node)))
            case _:
                return hash(str(node))
        shape = hash((type(node).__name__, *parts))
        if isinstance(node, ast.expr | ast.stmt):
            self.found.append(Trait(shape, SHAPE, *self._span(node)))
        return shape

    @contextmanager
    def _inside(self, arguments: ast.arguments) -> Iterator[None]:
        """A function's variables hide others of their names, and end with it."""
        outside, self._values = self._values, dict(self._values)
        for argument in arguments.args:
            self._name(argument)
            self._values.pop(argument.arg, None)
        yield
        self._values = outside

    def _name(self, node: ast.AST) -> None:
        if name := _bound_by(node):
            start, end = self._span(node)
            start = max(self._text.find(name, start + 3 * isinstance(node, ast.stmt), end), start)
            self.found.append(Trait(hash((NAME, name)), NAME, start, start + len(name)))

    def _span(self, node: ast.AST) -> tuple[int, int]:
        """Of a node, or of the first line of one that holds statements."""
        assert isinstance(node, ast.expr | ast.stmt | ast.arg) and node.end_lineno
        start = self._at(node.lineno, node.col_offset)
        if isinstance(node, ast.stmt) and hasattr(node, "body"):
            return start, self.starts[node.lineno] - 1
        return start, self._at(node.end_lineno, node.end_col_offset or 0)

    def _at(self, row: int, offset: int) -> int:
        """The parser counts bytes."""
        line = self._lines[row - 1]
        column = offset if line.isascii() else len(line.encode()[:offset].decode(errors="ignore"))
        return self.starts[row - 1] + column


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case (
            ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name)
        ):
            return name
    return None
