"""Finds the hidden checks that would not repeat themselves in a regrade."""

from __future__ import annotations

import hashlib
from collections.abc import Callable

from sqcourse.isolation import wire
from sqcourse.isolation.engine import IsolatedEngine
from sqcourse.isolation.judging import Grading
from sqkit.checking.declare import Check
from sqkit.checking.judge import Judge
from sqkit.checking.values import Tree
from sqkit.reading.work import Work


class _Recording(IsolatedEngine):
    """Keeps a digest, check by check, of all that the judge tells the worker."""

    def __init__(self, grading: Grading) -> None:
        super().__init__(grading.limits, grading.private)
        self.digests: list[bytes] = []

    def exchange(self, request: Tree, serve: Callable[[Tree], Tree]) -> Tree:
        if request[0] == "begin":
            self.digests.append(b"")
        return super().exchange(self._noted(request), lambda asked: self._noted(serve(asked)))

    def _noted(self, message: Tree) -> Tree:
        if self.digests:
            self.digests[-1] = hashlib.sha256(self.digests[-1] + wire.encode(message)).digest()
        return message


def unrepeatable(work: Work, grading: Grading) -> list[Check]:
    """Those that tell the same work different things in two runs."""
    checks, engines = grading.assignment.hidden, [_Recording(grading), _Recording(grading)]
    for engine in engines:
        Judge(engine, work, grading.seed, grading.limits).run(checks)
    runs = zip(checks, *(engine.digests for engine in engines), strict=False)
    return [check for check, first, second in runs if first != second]
