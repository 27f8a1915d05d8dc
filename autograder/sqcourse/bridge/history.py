"""Tells one student's history, by playing the ledger's events again under the policy."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sqcourse.bridge.term import Term
from sqcourse.course.phrases import number
from sqcourse.course.rules import Rules
from sqcourse.ledger.database import Event
from sqcourse.ledger.facts import Facts, Mark, QuizMark, Rubric
from sqcourse.policy import changes, grades
from sqcourse.policy.attempts import NOT_GRADED
from sqcourse.policy.results import Result, Results


class Change(NamedTuple):
    time: str
    who: str
    what: str


def of_student(term: Term, name: str, student: str) -> list[Change]:
    """Oldest first. Totals are stored nowhere, so each is worked out from the facts of its time."""
    ledger, past, found = term.ledger, Facts(), []
    team = {each for other in term.results.order for each in term.results.team(other, student)}
    former = {id_ for each in team for id_ in ledger.submission(name, each).former_ids}
    events = [event for each in team | former for event in ledger.history(student=each)]
    events += [event for kind in (Rules, Rubric) for event in ledger.history(kind=kind.__name__)]
    own = {*term.results.team(name, student), *former, ""}
    results = Results(past, term.results.order)
    last: Result | None = None
    for (time, who, action, *_), step in groupby(sorted(events), lambda event: event[1:6]):
        said: list[str] = []
        for event in step:
            if event.assignment == name and event.student in own and action != "upgrade":
                said += _describe(event, past)
            past.put(event.fact, event.assignment, event.student, event.key)
        result = results.of(name, student) if results.rules(name) else None
        # While new work or a new check waits to be graded, the last total is the one to compare.
        if result and result.status != NOT_GRADED:
            before = last or Result(result.student, result.rules, student)
            if changes.shown(before) != changes.shown(result) and action != "upgrade":
                causes = ""
                if action == "settings" or not said:
                    causes = " ".join(changes.causes(before, result))
                said.append(f"total {changes.shown(before)} to {changes.shown(result)}. {causes}")
            last = result
        found += [Change(time, who, each.strip()) for each in said]
    return found


def _describe(event: Event, past: Facts) -> Iterator[str]:
    """`past` has the facts as they were just before."""
    name, rules = event.assignment, past.get(Rules, event.assignment)
    if event.kind == "Note":
        yield event.fact.text
    elif event.kind == "Rules" and event.why:
        yield event.why
    elif event.kind == "QuizMark":
        earlier = past.get(QuizMark, name, event.student, event.key) or QuizMark({})
        for question, score in event.fact.scores.items():
            if (old := earlier.scores.get(question)) != score:
                change = f"{'no mark' if old is None else number(old)} to {number(score)}"
                yield f"quiz {question} of sitting {event.key}: {change}."
    elif event.kind == "Dismissal":
        yield (
            "a dismissal was undone."
            if event.action == "undo"
            else f"review dismissed. {event.why}"
        )
    elif event.kind == "Submission" and event.action == "move" and event.fact.former_ids:
        yield event.why
    elif event.kind == "Mark" and rules and event.action not in ("grade", "move", "collect"):
        cell = event.key.partition(" ")[0]
        worth = next((each.worth for each in rules.cells if each.id == cell), 1)
        marks = past.get(Mark, name, event.student, event.key) or Mark(), event.fact
        scores = [
            grades.score_of(each, grades.rubric_items(past, name, cell), worth) for each in marks
        ]
        was, now = ("no mark" if each is None else number(each) for each in scores)
        how = "" if event.action in ("mark", "formgrader") else f" ({event.action})"
        why = marks[1].comment if marks[0].comment != marks[1].comment else ""
        if event.action == "override":
            why = event.why
        if marks[0].extra_credit != marks[1].extra_credit:
            why = f"Extra credit: {number(marks[1].extra_credit)}. {why}"
        if was != now or why:  # or else it is a flag, or another way to the same mark
            yield f"{cell} {was} to {now}{how}. {' '.join(why.split())}"
