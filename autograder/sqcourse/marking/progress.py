"""How far the marking of a question has got, and how its markers compare."""

from __future__ import annotations

from statistics import fmean

from sqcourse.ledger.facts import Mark
from sqcourse.marking import queue, showing
from sqcourse.marking.desk import DeskEntry
from sqcourse.marking.question import Question
from sqcourse.marking.showing import Json
from sqcourse.policy.grades import flag_of


def _is_blank(question: Question, entry: DeskEntry) -> bool:
    """The grader has given it 0, and nobody has touched it."""
    mark = question.grade(entry).mark
    return question.answer(entry).is_blank and not mark.marker and mark.flag is None


def _flag(question: Question, entry: DeskEntry) -> str | None:
    return flag_of(question.ledger, question.name, question.grade(entry))


def rows(question: Question) -> list[Json]:
    """A line for every answer, for the page to filter. Identical ones are neighbours."""
    return [
        showing.heading(question.desk, entry)
        | showing.mark(question, question.mark_of(entry))
        | {"blank": _is_blank(question, entry), "flag": _flag(question, entry)}
        for entry in sorted(question.entries(), key=question.key)
    ]


def summary(question: Question, marker: str) -> Json:
    again = Question(question.desk, question.proof, is_second=True)
    answers, flagged, scores, pairs = 0, 0, dict[str, list[float]](), []
    for entry in question.entries():
        grade = question.grade(entry)
        answers += bool(grade.mark.marker) or question.waits(entry)
        flagged += _flag(question, entry) is not None
        if grade.manual is None:
            continue
        if not grade.mark.outdated and 0 <= grade.manual <= question.points:
            scores.setdefault(grade.mark.marker, []).append(grade.manual)
        if (second := again.mark_of(entry)).marker:
            pairs.append((entry, grade.mark, second))
    return {
        "answers": answers,
        "marked": sum(map(len, scores.values())),
        "flagged": flagged,
        "markers": [
            {"name": name, "marked": len(given), "mean": fmean(given)}
            for name, given in sorted(scores.items())
        ],
        "twice": len(pairs),
        "toMarkTwice": len(queue.waiting(again, marker)),
        "disagreements": [
            showing.heading(question.desk, entry) | {"marks": [_said(question, m) for m in marks]}
            for entry, *marks in pairs
            if _disagree(question, *marks)
        ],
    }


def _disagree(question: Question, first: Mark, second: Mark) -> bool:
    """A mark from outside has no ticks to compare."""
    ticks_differ = bool(first.ticks) and set(first.ticks) != set(second.ticks)
    return ticks_differ or abs((question.score(first) or 0) - (question.score(second) or 0)) > 1e-4


def _said(question: Question, mark: Mark) -> Json:
    items = [n for n, item in enumerate(question.rubric.items, 1) if item.id in mark.ticks]
    return showing.mark(question, mark) | {"items": items}
