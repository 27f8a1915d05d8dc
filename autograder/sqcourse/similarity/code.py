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

DEPTH = 2
"""The levels below an expression that its shape holds, so one choice changes only a few shapes."""

Shape = tuple[int, ...]
"""A hash of the first 0, 1, ... `DEPTH` levels."""


def _leaf(what: object) -> Shape:
    return (hash(what),) * (DEPTH + 1)


def _joined(*parts: Shape, is_ordered: bool = True) -> Shape:
    levels = zip(_leaf("parts"), *parts, strict=True)
    return tuple(hash(level if is_ordered else tuple(sorted(level))) for level in levels)


_VARIABLE = _leaf("variable")
_ORDERLESS = (ast.Add, ast.Mult, ast.BitAnd, ast.BitOr, ast.BitXor)
_MIRRORED = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_IGNORED = ("ctx", "annotation", "returns", "type_comment", "kind", "simple")


def traits(text: str) -> list[Trait]:
    """Raises `SyntaxError`, or `RecursionError` if the code is nested too deeply."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(text)
    shaper = _Shaper(text, tree)
    shaper.block(tree.body)
    comments = [
        (shaper.starts[row - 1] + column, shaper.starts[row - 1] + token.end[1])
        for token in tokenize.generate_tokens(io.StringIO(text).readline)
        if token.type == tokenize.COMMENT
        for row, column in [token.start]
    ]
    markers = [span for span in comments if _MARKER.match(text, *span)]
    return [
        *shaper.found,
        *prose.of_comments(text, [span for span in comments if span not in markers]),
        *(Trait(hash("marker"), MARKER, *span) for span in markers),
    ]


class _Shaper:
    """Gives each node a shape, which is the same under other names, layout and order.

    A variable has the shape of its value, so a step may be named or written in place. A lambda and
    a function's name have one shape, and their bodies count apart. So do a comprehension and a
    collection that a loop fills.
    """

    def __init__(self, text: str, tree: ast.AST) -> None:
        self.found: list[Trait] = []
        self._text, self._lines = text, text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._values: dict[str, Shape] = {}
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

    def _shape(self, node: object) -> Shape:
        kind: type[ast.AST]
        match node:
            case ast.Name(name):
                self._name(node)
                if name in self._values and isinstance(node.ctx, ast.Load):
                    return self._values[name]
                return _VARIABLE if name in self._own else _leaf(name)
            case ast.Lambda():
                with self._inside(node.args):
                    self._shape(node.body)
                return _VARIABLE
            case ast.Constant(str()) | ast.JoinedStr():
                self.found += prose.of_comments(self._text, [self._span(node)])
                return _leaf("text")
            case ast.Constant(value):
                return _leaf(repr(value if isinstance(value, bool | bytes) else hash(value)))
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                self._shape(list(ast.iter_child_nodes(node)))
                return _VARIABLE
            case ast.List([]) | ast.Dict([]) | ast.Call(ast.Name("set" | "list" | "dict"), [], []):
                return _VARIABLE
            case ast.Call(ast.Attribute(ast.Name() as name, "append" | "add"), [item]) if (
                name.id in self._own
            ):
                return self._shape(item)
            case ast.Compare(left, [op], [right]):
                sides = (right, left) if type(op) in _MIRRORED else (left, right)
                is_ordered = not isinstance(op, ast.Eq | ast.NotEq)
                kind = _MIRRORED.get(type(op), type(op))
                parts = _joined(*map(self._shape, sides), is_ordered=is_ordered)
            case ast.BinOp(left, op, right):
                kind, is_ordered = type(op), not isinstance(op, _ORDERLESS)
                parts = _joined(self._shape(left), self._shape(right), is_ordered=is_ordered)
            case ast.keyword(_, value):
                return self._shape(value)
            case ast.comprehension(target, over) | ast.For(target, over):
                self._shape(getattr(node, "ifs", []))
                kind, parts, node = ast.For, self._shape([target, over]), over
            case ast.If(test) | ast.While(test):
                return self._shape(test)
            case ast.AST():
                skipped = _IGNORED + (() if isinstance(node, ast.expr) else _BLOCKS)
                fields = [value for name, value in ast.iter_fields(node) if name not in skipped]
                kind, parts = type(node), self._shape(fields)
            case list():
                return _joined(*map(self._shape, node))
            case _:
                return _leaf(str(node))
        shape = _joined(_leaf(kind.__name__), parts)
        if not isinstance(node, ast.expr | ast.stmt):
            return shape
        self.found.append(Trait(shape[-1], SHAPE, *self._span(node)))
        return shape if kind is ast.Attribute else (_VARIABLE[0], *shape[:-1])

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
            after = start + len("def") if isinstance(node, ast.stmt) else start
            start = max(self._text.find(name, after, end), start)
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
        column = len(line.encode()[:offset].decode())
        return self.starts[row - 1] + column


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case (
            ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name)
        ):
            return name
    return None
