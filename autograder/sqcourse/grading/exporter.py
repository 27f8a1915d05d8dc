"""Takes over `nbgrader autograde`, and the formgrader's button, for this course's assignments.

nbgrader hands each notebook's path to its exporter before it reads the file. That is early enough
to mend renamed, damaged and untidy work, which its preprocessors never get to see.
"""

from __future__ import annotations

import tempfile
import weakref
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import nbformat
from nbconvert.exporters import NotebookExporter
from nbgrader.converters.base import NbGraderException
from nbgrader.preprocessors import Execute
from nbgrader.utils import setenv

from sqcourse.bridge.term import Term
from sqcourse.course import CourseError, files, notebooks
from sqcourse.course.notebooks import Cell
from sqcourse.grading import batch, kernel, marked, pool, scoring
from sqcourse.grading.proofs import Proofs
from sqcourse.isolation.doubts import doubts, passed_only_at_home
from sqcourse.isolation.judging import KERNEL_UNPROTECTED, Grading, public_again, score_work
from sqcourse.ledger import hand_ins
from sqcourse.ledger.verdicts import GRADED, GRADER_ERROR, Verdict
from sqcourse.policy import changes
from sqcourse.policy.results import Result
from sqkit.checking.kernel_engine import IN_PROCESS_SLACK, write_helpers
from sqkit.checking.verdicts import CheckResult
from sqkit.reading.states import states
from sqkit.reading.work import Work


class GradingExporter(NotebookExporter):
    """Set as `Autograde.exporter_class`. Any other assignment takes nbgrader's usual path."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._converter = converter = options["parent"]
        self._gradings: dict[str, Grading] = {}
        self._before: dict[str, dict[str, Result]] = {}
        folders = converter.coursedir
        try:
            self._term = term = Term(Path(folders.root))
            weakref.finalize(self, term.close)  # nbgrader does not say when it has finished
            pattern = f"submitted/{folders.student_id}/{folders.assignment_id}"
            for folder in term.root.glob(pattern):
                name, student = folder.name, folder.parent.name
                if name in term.results.order and term.ledger.current(name, student):
                    self._enlist(name, student)
            for gone in [each for each in converter.assignments if not Path(each).exists()]:
                del converter.assignments[gone]  # it has taken the class list's spelling
            term.save()
        except CourseError as problem:
            converter.log.error("%s", problem)
            raise NbGraderException(str(problem)) from None

    def _enlist(self, name: str, student: str) -> None:
        """Have nbgrader visit the folder once, and not skip a stale or half-finished result."""
        term, folder = self._term, self._converter._format_source(name, student)
        if name not in self._before:
            self._gradings[name] = batch.grading_of(term, name)
            self._gradings[name].require_sandbox()
            batch.require_fair_checks(self._gradings[name])
            self._before[name] = batch.as_last_graded(term, name)
        result = term.result(name, student)
        if result.holder != student:  # it repeats the group's work
            self._converter.assignments.pop(folder, None)
            return
        self._converter.assignments[folder] = [str(Path(folder, f"{name}.ipynb"))]
        if batch.due(term, self._gradings[name], result):
            files.remove(term.course.folder("autograded", student, name))

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        term, name = self._term, resources["nbgrader"]["assignment"]
        if name not in self._gradings:
            return super().from_filename(filename, resources, **options)
        resources.update(output_extension=".ipynb")
        if self._converter._sanitizing:  # the first of nbgrader's two passes
            return notebooks.dumps([]), resources
        student, grading = resources["nbgrader"]["student"], self._gradings[name]
        run = partial(self._execute, grading) if grading.engine == "kernel" else None
        result = term.result(name, student)
        earlier = [
            each for each in batch.due(term, grading, result) if each is not result.attempts[-1]
        ]
        for attempt in [*earlier, result.attempts[-1]]:
            found = hand_ins.contents(attempt.hand_in, term.ledger.store)
            scored = scoring.score_files(found, grading, batch.chosen_file(attempt), run)
            with term.course.writing():
                batch.store(term, grading, attempt, scored)
        before, after = self._before[name][student], term.result(name, student)
        if changes.is_regraded(before, after):
            moved = changes.of_total(before, after)
            self.log.warning("The marks of %s changed, though the work did not: %s", student, moved)
        verdict = scored.verdict
        if not run:
            for gap in verdict.unprotected:
                self.log.warning("Unprotected on this system: %s.", gap)
        if verdict.status != GRADED:
            raise CourseError(f"{student} has no mark ({verdict.status}): {verdict.message}")
        return scored.notebook, resources

    def _execute(self, grading: Grading, work: Work, written: Proofs) -> Verdict:
        """The kernel engine: nbgrader's own executor runs the work, then the hidden cells.

        It can run a notebook only as it stands, so work that needs a repair is run as `grade` does.
        """
        differs = any(state.differs for task in work.tasks for state in states(work, task))
        if differs or work.notes or work.problems:
            ((_, outcome),) = pool.run(partial(score_work, grading=grading), [work], 1)
            return outcome if isinstance(outcome, Verdict) else batch.failure(outcome).verdict
        verdict = Verdict(GRADED, file=work.name, unprotected=KERNEL_UNPROTECTED)
        cells = marked.assemble(work, written, grading.assignment, runnable=True)
        cells.insert(0, notebooks.cell("code", "from __future__ import annotations", "future"))
        notebook = nbformat.from_dict(notebooks.document(cells))  # type: ignore[no-untyped-call]
        seconds = int(2 * IN_PROCESS_SLACK * grading.limits.submission_seconds) + 10
        try:
            with (
                tempfile.TemporaryDirectory() as folder,
                setenv(**{kernel.ROOT_VARIABLE: str(self._term.root)}),
            ):
                write_helpers(grading.assignment.equipped(work).helpers, Path(folder))
                executor = Execute(parent=self._converter, timeout=seconds)
                executor.preprocess(notebook, {"metadata": {"path": folder}})
            verdict.checks = _results(notebook.cells, grading)
        except Exception as problem:
            cause = f"The kernel did not finish the checks ({type(problem).__name__})."
            advice = f"`sqcourse grade {grading.name} --engine isolated` can mark this submission."
            return Verdict(GRADER_ERROR, f"{cause} {advice}")
        checks = list(verdict.checks)
        if passed_only_at_home(work, checks):
            ((_, public),) = pool.run(
                partial(public_again, grading=grading, results=checks), [work], 1
            )
            checks += public if isinstance(public, list) else []
        verdict.review, verdict.lacked = doubts(work, checks, lambda task: [])
        return verdict


def _results(cells: list[Cell], grading: Grading) -> list[CheckResult]:
    """Only a check's own verdict earns marks. A cell that has none is an error, not a pass."""
    outputs = {cell["id"]: cell.get("outputs", []) for cell in cells}
    results = []
    for check in grading.assignment.hidden:
        shown = outputs[notebooks.hidden_cell(grading.name, check, False)["id"]]
        (result,) = (
            o["data"][kernel.VERDICT] for o in shown if kernel.VERDICT in o.get("data", {})
        )
        results.append(msgspec.convert(result, CheckResult))
    return results
