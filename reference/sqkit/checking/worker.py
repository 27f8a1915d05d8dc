"""The worker's side of a check: it runs their code when asked, and passes on their requests.

A request is a list that starts with an operation, such as "task". The reply is `["ok", value]`,
`["raised", handle, class name, text, frames]`, `["missing"]` or `["unsendable", why]`.
"""

from __future__ import annotations
import __future__

import ast
import importlib
import io
import itertools
import linecache
import os
import random
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from sqkit import errors
from sqkit.checking.own_types import rebuild
from sqkit.checking.values import Malformed, Tree, export, restore, split_keywords
from sqkit.checking.views import ExampleView, FunctionView, LearnerView, OracleView, StatView
from sqkit.examples import Sample
from sqkit.grid import TableQuery

KEPT_OUTPUT = 1000
KEPT_FRAMES = 4

NO_ANNOTATIONS = __future__.annotations.compiler_flag
"""They are never evaluated, as in Python 3.14."""

_VIEWS: dict[str, Callable[..., Any]] = {
    "stat": StatView,
    "examples": ExampleView,
    "learner": LearnerView,
    "function": FunctionView,
    "oracle": OracleView,
}
_MISSING, _NO_LOCK = object(), nullcontext()

CHECKING = "__sqkit_checking__"
"""Set in a namespace that is being loaded for checks, where self-checks and experiments pause."""


class Abort(BaseException):
    """Unwinds the student's code in the check's own process, past any `except Exception`."""


class Output(io.TextIOBase):
    """Keeps the start of what the student's code prints, and drops the rest."""

    encoding = "utf-8"
    text = ""

    def write(self, text: str, /) -> int:
        if len(self.text) < KEPT_OUTPUT:
            self.text += text[: KEPT_OUTPUT - len(self.text)]
        return len(text)


def fresh_namespace(
    name: str, folder: Path | None = None, is_alone: bool = False
) -> dict[str, Any]:
    """A module's globals, with the names that a notebook or a file in `folder` has for free."""
    module = ModuleType(name)
    if name != "__main__" or is_alone:  # a dataclass and pickle look their module up by name
        sys.modules[name] = module
    vars(module).update({CHECKING: True, "display": print})
    module.__file__ = str((folder or Path.cwd()) / "submission.py")
    return vars(module)


def _call(function: Any, args: tuple[Any, ...]) -> Any:
    given, keywords = split_keywords(args)
    return function(*given, **keywords)


class Worker:
    """Serves a `Conversation`. `send` delivers a request to the judge and returns its reply.

    A student's threads take turns on the one channel. `_channel` is free only while the student's
    code runs, and `_calling_back` lets one thread at a time have the judge call that code again.
    """

    def __init__(
        self, namespace: dict[str, Any], send: Callable[[Tree], Tree], folder: Path | None = None
    ) -> None:
        self.namespace, self.output = namespace, Output()
        self._send, self._folder = send, folder
        self._channel, self._calling_back = threading.Lock(), threading.RLock()
        self._channel.acquire()
        self._held: dict[int, Any] = {}
        self._numbers, self._check = itertools.count(), 0
        self._views: dict[int, tuple[Any, int]] = {}
        self._files: set[str] = set()
        self._last_query: tuple[Any, Any] = None, None

    def handle(self, request: Tree) -> Tree:
        """The reply to one request."""
        operation, *fields = request
        self._channel.release()
        try:
            result = getattr(self, f"_{operation}")(*map(self._restore, fields))
            return ["missing"] if result is _MISSING else ["ok", export(result, self._hold)]
        except (Abort, KeyboardInterrupt):
            raise
        except Malformed as problem:
            return ["unsendable", str(problem)]
        except BaseException as problem:
            kind = "MemoryError" if isinstance(problem, MemoryError) else type(problem).__name__
            return ["raised", self._keep(problem), kind, str(problem)[:600], self._frames(problem)]
        finally:
            self._channel.acquire()

    def _begin(self, seed: int) -> None:
        self._check += 1
        self._held.clear()
        self._views.clear()
        self._last_query = None, None
        self.output.text = ""
        random.seed(seed)
        np.random.seed(seed)

    def _load(self, place: str, line: int, source: str) -> None:
        """Run one top-level statement, so that tracebacks name its cell or file and its line."""
        self._files.add(place)
        lines = list(linecache.cache[place][2]) if place in linecache.cache else []  # type: ignore[misc]
        lines = (lines + ["\n"] * line)[: line - 1] + [f"{each}\n" for each in source.split("\n")]
        linecache.cache[place] = (0, None, lines, place)
        flags = NO_ANNOTATIONS | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        code = compile("\n" * (line - 1) + source, place, "exec", flags, dont_inherit=True)
        if (awaited := eval(code, self.namespace)) is not None:  # as a notebook allows
            importlib.import_module("asyncio").run(awaited)

    def _task(self, name: str, *args: Any) -> Any:
        function = self.namespace.get(name)
        return _call(function, args) if callable(function) else _MISSING

    def _invoke(self, target: Any, method: str, *args: Any) -> Any:
        return _call(getattr(target, method) if method else target, args)

    def _tables(self, stat: Any, tables: Any, tau: float) -> list[Any]:
        return [stat.query(TableQuery(table.copy()), tau) for table in tables]

    def _attribute(self, target: Any, name: str) -> Any:
        return getattr(target, name)

    def _output(self) -> str:
        return self.output.text

    def _ask(self, check: int, handle: int, method: str, *args: Any) -> Any:
        fields = [export(arg, self._hold) for arg in args]
        with _NO_LOCK if method in ("query", "draw") else self._calling_back, self._channel:
            if check != self._check:
                raise errors.ArgumentError("This is from an earlier call. Use the one just given.")
            reply = self._send(["use", handle, method, *fields])
        if reply[0] == "ok":
            return self._restore(reply[1])
        raise self._held[reply[1]] if reply[0] == "reraise" else getattr(errors, reply[1])(reply[2])

    def _hold(self, value: Any) -> Tree:
        if id(value) in self._views:
            return ["yours", self._views[id(value)][1]]
        return ["mine", self._keep(value), type(value).__name__, callable(value)]

    def _keep(self, value: Any) -> int:
        handle = next(self._numbers)
        self._held[handle] = value
        return handle

    def _restore(self, tree: Tree) -> Any:
        if type(tree) is not list:
            return tree
        if tree[0] == "yours":
            return self._held[tree[1]]
        if tree[0] == "Sample":  # the judge's samples need no validation
            return Sample.unchecked(*tree[1:])
        if tree[0] == "TableQuery":  # a learner that asks a query again passes the same object
            key = (tree[1].dtype, tree[1].tobytes(), *tree[2:])
            if key != self._last_query[0]:
                self._last_query = key, restore(tree, self._resolve)
            return self._last_query[1]
        return restore(tree, self._resolve)

    def _resolve(self, tree: list[Any]) -> Any:
        tag, handle, *fields = tree
        if tag == "yours":
            return self._held[handle]
        if tag == "dataclass":
            return rebuild("", handle, fields, trusted=True)
        view = _VIEWS[tag](partial(self._ask, self._check, handle), *fields)
        self._views[id(view)] = (view, handle)
        return view

    def place(self, frame: FrameType) -> str:
        """The cell or the file that a frame is in. Empty unless it is the student's own code."""
        file = frame.f_code.co_filename
        if file in self._files:
            return file
        if self._folder and file.startswith(f"{self._folder}{os.sep}"):
            return Path(file).name
        return "its cell" if frame.f_globals is self.namespace else ""

    def _frames(self, problem: BaseException) -> str:
        """Where the student's own code was, innermost last, with none of the kit's frames."""
        stack = list(traceback.walk_tb(problem.__traceback__))
        if isinstance(problem, errors.QueryError) and problem.__cause__:
            stack += traceback.walk_tb(problem.__cause__.__traceback__)
        shown = []
        for frame, line in stack:
            if place := self.place(frame):
                source = linecache.getline(frame.f_code.co_filename, line).strip()[:160]
                shown.append(f"{place}, line {line}, in {frame.f_code.co_name}: {source}")
        return "\n".join(list(dict.fromkeys(shown))[-KEPT_FRAMES:])
