"""How far the marking of a question has got, and how its markers compare."""

from __future__ import annotations

from statistics import fmean

from sqcourse.course.desk import SECOND
from sqcourse.marking import queue
from sqcourse.marking.question import Assessment, Question
from sqcourse.marking.showing import Json, Names


def _answered(question: Question) -> dict[str, Assessment]:
    """Without the blank answers that the grader has given 0, and that nobody has touched."""

    def counts(student: str, state: Assessment) -> bool:
        record = question.work(student).record
        is_touched = state.score is not None or state.sheet.flag is not None
        return is_touched or question.proof in record.proofs.keys() | record.elsewhere.keys()

    return {
        student: state for student, state in question.states().items() if counts(student, state)
    }


def rows(question: Question) -> list[Json]:
    """A line for every answer, for the page to filter. Identical ones are neighbours."""
    names, answered = Names(question.desk, question.shelf), _answered(question)
    return [
        {
            **{"id": question.shelf.alias(student), "label": names.label(student)},
            **{"ticks": state.sheet.ticks, "marker": state.sheet.marker, "flag": state.sheet.flag},
            "score": None if state.score is None else max(min(state.score, 1e9), -1e9),
            **{"outdated": state.outdated, "blank": student not in answered},
        }
        for student, state in sorted(question.states().items(), key=lambda s: question.key(s[0]))
    ]


def summary(question: Question, marker: str, percent: float) -> Json:
    answered, names = _answered(question), Names(question.desk, question.shelf)
    scores: dict[str, list[float]] = {}
    for state in answered.values():
        if state.score is not None and not state.outdated and 0 <= state.score <= question.points:
            scores.setdefault(state.sheet.marker, []).append(state.score)
    again = Question(question.desk, question.shelf, question.proof, SECOND)
    pairs = [
        (student, answered[student], second)
        for student, second in again.states().items()
        if second.score is not None and student in answered and answered[student].score is not None
    ]
    return {
        "answers": len(answered),
        "marked": sum(map(len, scores.values())),
        "flagged": sum(state.sheet.flag is not None for state in answered.values()),
        "markers": [
            {"name": name, "marked": len(given), "mean": fmean(given)}
            for name, given in sorted(scores.items())
        ],
        "twice": len(pairs),
        "toMarkTwice": len(queue.waiting(again, marker, percent)),
        "disagreements": [
            {
                "id": question.shelf.alias(student),
                "label": names.label(student),
                "marks": [_said(question, each) for each in (first, second)],
            }
            for student, first, second in pairs
            if _disagree(first, second)
        ],
    }


def _disagree(first: Assessment, second: Assessment) -> bool:
    """A mark from outside has no ticks to compare."""
    ticks_differ = bool(first.sheet.ticks) and first.sheet.ticks != second.sheet.ticks
    return ticks_differ or abs((first.score or 0) - (second.score or 0)) > 1e-4


def _said(question: Question, state: Assessment) -> Json:
    items = [n for n, item in enumerate(question.items, 1) if item.id in state.sheet.ticks]
    return {"marker": state.sheet.marker, "score": min(state.score or 0, 1e9), "items": items}
