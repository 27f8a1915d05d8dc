"""A quiz's marks, as a CSV that goes out and comes back.

Each row's token says which paper it was for, and what it showed.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from sqcourse.bridge.term import Term
from sqcourse.course import CourseError, files, sheets
from sqcourse.course.errors import nearest
from sqcourse.course.phrases import number
from sqcourse.ledger.course_rules import known_as
from sqcourse.ledger.facts import Paper, QuizMark, Submission
from sqcourse.marking import importing

COLUMNS = ("student_id", "question", "score", "max_score", "token")


def _mark(term: Term, name: str, student: str, sitting: str, paper: Paper) -> QuizMark:
    points = {key: question.points for key, (_, question) in paper.questions.items()}
    return term.ledger.get(QuizMark, name, student, sitting) or QuizMark(points)


def _token(name: str, student: str, question: str, sitting: str, shown: str) -> str:
    return f"t_{sitting}_{shown}_{files.fingerprint([name, student, question, sitting, shown])[:8]}"


def dumps(term: Term, name: str, sitting: int, students: Iterable[str]) -> str:
    rows, key = [], str(sitting)
    for student in students:
        mark = _mark(term, name, student, key, term.ledger.keyed(Paper, name, student)[key])
        for question, points in mark.points.items():
            shown = number(mark.scores[question]) if question in mark.scores else ""
            token = _token(name, student, question, key, shown)
            rows.append([sheets.inert(student), question, shown, number(points), token])
    return sheets.as_csv([COLUMNS, *rows])


def load(term: Term, name: str, path: Path, sitting: int | None = None) -> int:
    """Returns how many marks changed. A row with no token is of `sitting`, if there are several."""
    ledger, seen, changed = term.ledger, dict[tuple[str, ...], tuple[int, float]](), []
    papers = ledger.table(Paper, name)
    if not papers:
        raise CourseError(f"{name} has no quiz yet. Run `sqcourse quiz {name}` first.")
    owners = {student: student for student in papers}
    for student, facts in ledger.table(Submission, name).items():
        owners |= {old: student for old in facts[""].former_ids if not ledger.current(name, old)}

    def take(line: int, cells: importing.Cells) -> None:
        given = known_as(cells["student_id"], owners)
        if owners.get(given) not in papers:
            advice = nearest(given, papers, or_list=False)
            raise CourseError(f"nobody with the id {given!r} has a paper for {name}. {advice}")
        student, question = owners[given], f"Q{cells['question'].upper().removeprefix('Q')}"
        token, own = cells["token"], papers[student]
        key, shown = [*token.split("_"), "", ""][1:3] if token else (str(sitting or min(own)), "")
        if token and token != _token(name, given, question, key, shown):
            raise CourseError(importing.WRONG_TOKEN)
        if not (token or sitting or len(own) == 1):
            raise CourseError(f"{student} has several papers. Say which with --sitting.")
        if key not in own or key != str(sitting or key):
            raise CourseError(
                f"this is no row of a paper that {student} had at sitting {sitting or key}."
            )
        mark = _mark(term, name, student, key, own[key])
        if question not in mark.points:
            advice = f"It has {', '.join(mark.points)}."
            raise CourseError(f"that paper has no question {cells['question']!r}. {advice}")
        score = importing.score_in(cells["score"], "", number(mark.points[question]))
        if score is None:
            return
        first, earlier = seen.setdefault((student, key, question), (line, score))
        if earlier != score:
            raise CourseError(f"line {first} gives {student} another mark for {question}.")
        now = mark.scores.get(question)
        if importing.is_new(score, sheets.number(shown) if token else now, now, "another import"):
            ledger.put(QuizMark(mark.points, mark.scores | {question: score}), name, student, key)
            changed.append(line)

    with ledger.step("import"):
        importing.read_rows(path, COLUMNS, take)
    return len(changed)
