"""Writes the instructor's page on how a class did on one assignment."""

from __future__ import annotations

import math
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from sqcourse.authoring.templating import render
from sqcourse.bridge.term import Term
from sqcourse.course import files
from sqcourse.course.assignment import Assignment, Proof
from sqcourse.course.rules import PROOF
from sqcourse.isolation.credit import CALLS_WRONG_TASK
from sqcourse.ledger.facts import Item
from sqcourse.ledger.verdicts import CHOICE, GRADED, GRADER_ERROR, UNREADABLE
from sqcourse.pages import charts, feedback, marks
from sqcourse.policy.attempts import HELD, MISSING, NOT_GRADED
from sqcourse.policy.grades import Grade, flag_of, rubric_items
from sqcourse.policy.results import Result
from sqkit.checking.mistakes import NOT_ATTEMPTED
from sqkit.checking.verdicts import CheckResult, NumberLine

TROUBLE = 0.5
"""A student with less than this share of the code's marks, or of all so far, is in trouble."""

LARGE_GAP = 0.5
"""Between the share of the code's marks and that of the quiz's."""

_NO_MARK = {
    UNREADABLE: "Unreadable",
    GRADER_ERROR: "Grader error",
    NOT_GRADED: "Not graded",
    HELD: "Held back",
}


@dataclass(frozen=True)
class Spread:
    """The marks of some students, out of `most`."""

    marks: list[float]
    most: float

    @property
    def bins(self) -> list[tuple[float, int]]:
        return charts.histogram(self.marks, self.most)

    @property
    def summary(self) -> dict[str, float]:
        middle = {"median": statistics.median(self.marks), "mean": statistics.fmean(self.marks)}
        return {"lowest": min(self.marks), **middle, "highest": max(self.marks)}


@dataclass
class CommonMistake:
    """One mistake, in any of `tasks`, with the first student's verdict as an example."""

    example: CheckResult
    students: dict[str, None] = field(default_factory=dict)
    tasks: dict[str, None] = field(default_factory=dict)


@dataclass(frozen=True)
class ProofSummary:
    """`grades` has the answer of each student or group."""

    proof: Proof
    items: Sequence[Item]
    grades: dict[str, Grade]

    @property
    def scores(self) -> list[float]:
        return [grade.score for grade in self.grades.values() if grade.manual is not None]

    @property
    def missed(self) -> list[tuple[Item, int, int]]:
        """Each item that cost someone, most often first: how many it cost, and out of how many."""
        ticked = [g.mark.ticks for g in self.grades.values() if marks.is_by_rubric(g.mark)]
        counts = [
            (item, sum((item.id in ticks) == (item.share < 0) for ticks in ticked), len(ticked))
            for item in self.items
            if item.share
        ]
        return sorted((each for each in counts if each[1]), key=lambda each: -each[1])


@dataclass(frozen=True)
class Quizzed:
    """A student's shares of the marks for the code, and of those for the quiz on it."""

    id: str
    code: float
    quiz: float

    @property
    def gap(self) -> float:
        return self.code - self.quiz


def _quizzed(graded: Sequence[Result], assignment: Assignment) -> Iterator[Quizzed]:
    for each in graded:
        if each.quiz and not each.quiz.is_partial and assignment.max_autograded:
            code = min(max(code_score(each) / assignment.max_autograded, 0), 1)
            yield Quizzed(each.student.id, round(code, 4), each.quiz.score / each.quiz.most)


def write(term: Term, name: str) -> Path:
    """Write `reports/NAME.html`, and return its path."""
    path = term.root / "reports" / f"{name}.html"
    files.write(path, page(term, name))
    return path


def page(term: Term, name: str) -> str:
    """A student's id links to their feedback, if it has been written."""
    course, everyone = term.course, term.everyone(name)
    assignment = course.assignment(name)
    graded = [each for each in everyone if each.status == GRADED]
    code = {each.student.id: code_score(each) for each in graded}
    # The students who are marked first are no fair sample, so a part would mislead.
    is_done = not any(each.unmarked or each.status == HELD for each in everyone)
    final = [each.score for each in graded if each.score is not None and is_done]
    proofs = [
        ProofSummary(
            p, rubric_items(term.ledger, name, p.name), {r.holder: r.grades[p.name] for r in graded}
        )
        for p in assignment.proofs
    ]
    flags = [
        (proof.title, note, each.holder)
        for each in everyone
        for proof in assignment.proofs
        for attempt in each.rivals[-1:]
        if each.holder == each.student.id and (grade := attempt.grades.get(proof.name))
        if (note := flag_of(term.ledger, name, grade)) is not None
    ]
    mistakes = common_mistakes(graded)
    paged = (s.student.id for s in everyone if s.status in (GRADED, UNREADABLE))
    return render(
        "report.html",
        title=assignment.title,
        course=[course.settings.name, course.settings.term],
        assignment=assignment,
        everyone=everyone,
        statuses=Counter(each.status for each in everyone),
        links={
            student: f"../feedback/{quote(student)}/{name}/{name}.html"
            for student in paged
            if feedback.page_file(course, student, name).is_file()
        },
        code=code,
        code_marks=Spread(list(code.values()), assignment.max_autograded),
        final_marks=Spread(final, term.rules(name).max_score),
        passes=Counter(result.name for _, result in _verdicts(graded) if result.passed),
        mistakes=mistakes,
        quizzed=sorted(_quizzed(graded, assignment), key=lambda each: -each.gap),
        large_gap=LARGE_GAP,
        standings=list(_standings(graded)),
        skipped=_skipped(graded),
        in_trouble=list(_in_trouble(graded, assignment, mistakes)),
        flags=flags,
        proofs=proofs,
        names={each.student.id: each.student.name for each in everyone},
        notices=term.notices(name),
        cases=[(what, assignment.with_titles(why), who) for what, why, who in _cases(everyone)],
        unmarked=_unmarked(graded, assignment),
        unprotected=_unprotected(everyone),
        missing=[each.student.id for each in everyone if each.status == MISSING],
    )


def code_score(result: Result) -> float:
    """The marks for the tasks, with a marker's changes, before any penalty."""
    return round(sum(g.score for g in result.grades.values() if g.cell.kind != PROOF), 4)


def _verdicts(graded: Sequence[Result]) -> Iterator[tuple[str, CheckResult]]:
    for each in graded:
        if each.verdict:
            yield from ((each.student.id, check) for check in each.verdict.checks)


def common_mistakes(graded: Sequence[Result]) -> list[CommonMistake]:
    """By how many students made each. One counts once, in however many tasks and checks.

    A failure that no hint recognises is grouped by its check. One that only follows from another
    task's is left out, since that task's own mistake is listed.
    """
    found: dict[str, CommonMistake] = {}
    for student, result in _verdicts(graded):
        if not result.passed and result.mistake not in (CALLS_WRONG_TASK.name, NOT_ATTEMPTED.name):
            mistake = found.setdefault(result.mistake or f" {result.name}", CommonMistake(result))
            mistake.students[student] = mistake.tasks[result.task] = None
    return sorted(found.values(), key=lambda each: (-len(each.students), not each.example.mistake))


def _standings(graded: Sequence[Result]) -> Iterator[tuple[CheckResult, NumberLine]]:
    """For each check that places a student on its picture's axis, everyone's place."""
    placed: dict[str, list[CheckResult]] = {}
    for _, result in _verdicts(graded):
        if result.standing is not None and result.picture:
            placed.setdefault(result.name, []).append(result)
    for results in placed.values():
        places, first = [each.standing or 0 for each in results], results[0]
        count = min(math.ceil(len(places) / 15), 6)  # rows, so that fewer dots hide each other
        rows = [("" if n else "the class", places[n::count], ()) for n in range(count)]
        assert first.picture
        yield first, replace(first.picture, rows=rows)


def _skipped(graded: Sequence[Result]) -> dict[str, list[str]]:
    """The tasks that each student did not attempt."""
    found: dict[str, dict[str, None]] = {}
    for student, result in _verdicts(graded):
        if result.mistake == NOT_ATTEMPTED.name:
            found.setdefault(student, {})[result.task] = None
    return {student: list(tasks) for student, tasks in found.items()}


def _in_trouble(
    graded: Sequence[Result], assignment: Assignment, mistakes: Sequence[CommonMistake]
) -> Iterator[tuple[Result, list[str]]]:
    """The lowest first, each with the mistakes that were recognised. Lateness is not counted."""
    for each in sorted(graded, key=lambda each: each.raw_score or 0):
        so_far = each.rules.max_score - each.unmarked_points
        is_low = (each.raw_score or 0) < TROUBLE * so_far
        if is_low or code_score(each) < TROUBLE * assignment.max_autograded:
            own = (m.example.mistake for m in mistakes if each.student.id in m.students)
            yield each, list(filter(None, own))


def _cases(everyone: Sequence[Result]) -> Iterator[tuple[str, str, list[str]]]:
    """What is wrong with a submission, and the cause, with every student whom both describe."""
    cases: dict[tuple[str, str], list[str]] = {}
    for each in everyone:
        if each.status in _NO_MARK:
            cases.setdefault((_NO_MARK[each.status], each.message), []).append(each.student.id)
        for doubt in each.review:
            if doubt != each.message:
                what = "Ambiguous" if doubt.startswith(CHOICE) else "Review"
                cases.setdefault((what, doubt), []).append(each.student.id)
    for (what, cause), students in sorted(cases.items()):
        yield what, cause, students


def _unmarked(graded: Sequence[Result], assignment: Assignment) -> dict[str, list[str]]:
    """The students who wait for each proof's mark."""
    waiting: dict[str, list[str]] = {}
    for each in graded:
        for proof in assignment.proofs:
            if any(g.is_unmarked and g.cell.id == proof.name for g in each.unmarked):
                waiting.setdefault(f"Proof to mark: {proof.title}", []).append(each.student.id)
    return dict(sorted(waiting.items()))


def _unprotected(everyone: Sequence[Result]) -> dict[tuple[str, ...], list[str]]:
    """The students who were graded with each set of gaps in the sandbox."""
    gaps: dict[tuple[str, ...], list[str]] = {}
    for each in everyone:
        if each.verdict and each.verdict.unprotected:
            gaps.setdefault(tuple(each.verdict.unprotected), []).append(each.student.id)
    return gaps
