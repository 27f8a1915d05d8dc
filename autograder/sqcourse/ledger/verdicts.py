"""What grading found in one hand-in, and the digests that say which answer a mark belongs to."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable
from contextlib import suppress

from msgspec import Struct

from sqcourse.course import files
from sqkit.checking.verdicts import CheckResult
from sqkit.reading.work import Work

GRADED, UNREADABLE, GRADER_ERROR = "graded", "unreadable", "grader_error"

CHOICE = "Please check the choice of file."


class GivenAnswer(Struct, omit_defaults=True):
    """One task's code, or one proof. Only a proof has the fields after `digest`.

    `cells` are its Markdown, unless `text` is all one cell of that. `doubt` says where else it may
    be. `pictures` has the type and the stored file of each that the text shows.
    """

    digest: str
    text: str = ""
    cells: list[str] = []
    doubt: str = ""
    pictures: dict[str, tuple[str, str]] = {}

    @property
    def is_blank(self) -> bool:
        return not (self.text or self.doubt)


class Verdict(Struct, omit_defaults=True):
    """`status` is graded, unreadable or grader_error. The last two have a message and no checks.

    `file` was marked, and `notes` tell the student how it was read. `review` has sentences for a
    person. `answers` are by task and proof. `definitions` are cells that define LaTeX's macros,
    and `documents` are files for a marker to open. `lacked` are packages that the work could not
    import, and `unprotected` is what the engine could not guard. `stamp` is that of the rules, and
    `grader` is a digest of everything that decided the checks, our own code included.
    """

    status: str
    message: str = ""
    checks: list[CheckResult] = []
    file: str = ""
    notes: list[str] = []
    review: list[str] = []
    answers: dict[str, GivenAnswer] = {}
    definitions: list[str] = []
    documents: list[str] = []
    lacked: list[str] = []
    unprotected: list[str] = []
    stamp: str = ""
    grader: str = ""

    @property
    def score(self) -> float | None:
        if self.status != GRADED:
            return None
        return round(sum(check.score for check in self.checks), 6)

    def doubts(self, settled: Collection[str] = ()) -> list[str]:
        """All that a person should look at, but for the proofs that one has `settled`."""
        if self.status != GRADED:
            return [self.message]
        proofs: dict[str, list[str]] = {}
        for name, answer in self.answers.items():
            if answer.doubt and name not in settled:
                proofs.setdefault(answer.doubt, []).append(name)
        return [*self.review, *(f"{', '.join(n)} {doubt}." for doubt, n in proofs.items())]


def proof_digest(text: str, others: Iterable[bytes] = ()) -> str:
    """`others` are the places where the proof may go on. The text names pictures by content."""
    read = sorted(files.digest({"": each}) for each in others)
    return files.fingerprint(["".join(text.split()), read])


def code_digest(work: Work, task: str) -> str:
    """Of all that the task runs, without its comments and its spacing."""
    sources: list[str | bytes] = [statement.source for statement in work.needs(task)]
    if work.answers.get(task) not in sources:  # it cannot be parsed
        sources += [cell["source"] for cell in work.cells if f"def {task}" in cell["source"]]
    sources += [work.helpers[name] for name in sorted(work.helpers)]
    return files.fingerprint([task, *map(_normalised, sources)])


def _normalised(source: str | bytes) -> str:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.unparse(ast.parse(source))
    return repr(source.split())
