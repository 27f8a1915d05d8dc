"""Each student's result on an assignment. Every page, export and hook takes its total from here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from sqcourse.course import times
from sqcourse.course.rules import BEST, Rules
from sqcourse.ledger.facts import (
    Dismissal,
    Extension,
    Facts,
    HandIn,
    QuizMark,
    Receipt,
    Rubric,
    Student,
)
from sqcourse.ledger.verdicts import GRADED, UNREADABLE, Verdict
from sqcourse.policy import attempts, groups, lateness
from sqcourse.policy.attempts import EXCUSED, HELD, MISSING, NOT_GRADED, Attempt
from sqcourse.policy.grades import Grade
from sqcourse.policy.groups import Group
from sqcourse.policy.lateness import Lateness
from sqcourse.policy.total import Step, Total, add_up


class Result(Struct):
    """`status` is a verdict's, or missing, excused, not_graded or held. Only graded work has marks.

    `holder` is the student whose folder has the work. `attempts` are the hand-ins, oldest first.
    Of those, the `rivals` could count, and `counted` does. `to_mark` has the answers that a marker
    should be dealt, and `review` a sentence on each doubt. `quiz` is of the latest sitting that has
    a mark, and is no part of the total.
    """

    student: Student
    rules: Rules
    holder: str
    group: Group | None = None
    deadline: datetime | None = None
    status: str = MISSING
    message: str = "Nothing was handed in."
    attempts: list[Attempt] = []
    rivals: list[Attempt] = []
    counted: Attempt | None = None
    total: Total | None = None
    to_mark: list[Grade] = []
    review: list[str] = []
    quiz: QuizMark | None = None

    @property
    def label(self) -> str:
        student = self.student
        return f"{student.id} ({student.name})" if student.name else student.id

    @property
    def score(self) -> float | None:
        return self.total.score if self.total else None

    @property
    def raw_score(self) -> float | None:
        """The total without its late penalty."""
        return round(self.total.score + self.total.penalty, 4) if self.total else None

    @property
    def verdict(self) -> Verdict | None:
        return self.counted.verdict if self.counted and self.status != NOT_GRADED else None

    @property
    def grades(self) -> dict[str, Grade]:
        return self.counted.grades if self.counted and self.total else {}

    @property
    def handed_in(self) -> datetime | None:
        return self.counted.hand_in.time if self.counted else None

    @property
    def lateness(self) -> Lateness:
        return self.counted.lateness if self.counted else Lateness()

    def place(self, attempt: Attempt) -> int:
        """The number by which people know a hand-in."""
        return next(n for n, each in enumerate(self.attempts, 1) if each is attempt)

    @property
    def is_partial(self) -> bool:
        """Whether the total could still change by a proof that has no mark."""
        return bool(self.total) and any(each.is_unmarked for each in self.to_mark)

    @property
    def unmarked(self) -> list[Grade]:
        """What the total waits for."""
        return self.counted.waiting(self.rules) if self.counted and self.total else []

    @property
    def unmarked_points(self) -> float:
        """What the proofs that have no mark yet are worth."""
        return sum(each.cell.points for each in self.unmarked if each.is_unmarked)


class Results:
    """Works results out when they are asked for, and again only once their facts have changed.

    Slip days are spent on the assignments in this `order`. Any of `rules` come before the facts'.
    """

    def __init__(
        self, facts: Facts, order: Sequence[str], rules: Mapping[str, Rules] | None = None
    ) -> None:
        self.facts, self.order, self._rules = facts, list(order), rules or {}
        self._known: dict[tuple[str, str], tuple[object, Result]] = {}
        self._members: dict[tuple[str, int], dict[str, tuple[str, ...]]] = {}

    def rules(self, name: str) -> Rules | None:
        return self._rules.get(name) or self.facts.get(Rules, name)

    def team(self, name: str, student: str) -> tuple[str, ...]:
        """The members of the student's group, or else only the student."""
        key = name, self.facts.changes[Rules]
        if key not in self._members:
            rules, teams = self.rules(name), dict[str, list[str]]()
            for member, group in sorted(rules.groups.items() if rules else ()):
                teams.setdefault(group, []).append(member)
            self._members[key] = {each: tuple(team) for team in teams.values() for each in team}
        return self._members[key].get(student, (student,))

    def everyone(self, name: str) -> list[Result]:
        """In order of id."""
        rules = self.rules(name)
        students = {*self.facts.students(), *rules.groups} if rules else set()
        return [self.of(name, student) for student in sorted(students)]

    def of(self, name: str, student: str) -> Result:
        rules, changes = self.rules(name), self.facts.changes
        assert rules, "its rules are among the facts"
        slip_left = int(rules.late.slip_days)
        if slip_left:
            earlier = filter(self.rules, self.order[: self.order.index(name)])
            slip_left -= sum(self.of(each, student).lateness.slip_days for each in earlier)
        team = self.team(name, student)
        state = slip_left, changes[Rules], changes[Rubric], [changes[each] for each in team]
        known = self._known.get((name, student))
        if not known or known[0] != state:
            known = state, _result(self.facts, name, rules, student, team, slip_left)
            self._known[name, student] = known
        return known[1]


def _result(
    facts: Facts, name: str, rules: Rules, student: str, team: tuple[str, ...], slip_left: int
) -> Result:
    result = Result(facts.get(Student, "", student) or Student(student), rules, student)
    result.deadline = rules.extensions.get(student)
    if sittings := facts.keyed(QuizMark, name, student):
        result.quiz = sittings[max(sittings, key=int)]
    granted = facts.get(Extension, name, student)
    if not result.deadline and rules.due and granted and granted.seconds:
        result.deadline = times.later(
            rules.due, timedelta(seconds=granted.seconds), ZoneInfo(rules.zone)
        )
    submitters: Sequence[str] = [student] if facts.current(name, student) else []
    if student in rules.groups:
        group = result.group = groups.settle(facts, name, rules.groups[student], team)
        result.review = group.doubts
        if group.holder:
            result.holder, submitters = group.holder, group.submitters
    if submitters:
        _gather(facts, name, result, submitters, slip_left)
    if student in rules.excused:
        result.status, result.message, result.review = EXCUSED, "Excused in course.toml.", []
    elif submitters:
        _decide(facts, name, result)
    elif result.review:
        result.status, result.message = HELD, result.review[0]
    elif facts.submission(name, student).withdrawn:
        result.message = "The hand-in was withdrawn, when its folder left submitted/."
    return result


def _gather(
    facts: Facts, name: str, result: Result, submitters: Sequence[str], slip_left: int
) -> None:
    """Find the hand-ins, and add each up. A copy of the holder's latest gives only its time."""
    rules, deadline = result.rules, result.deadline
    team = [result.holder, *result.group.members] if result.group else [result.holder]
    earlier, latest = [], []

    def judge(hand_in: HandIn, slip_days: int) -> Lateness:
        when = hand_in.time, hand_in.flagged
        return lateness.judge(
            rules.late, *when, rules.due, deadline, slip_days, ZoneInfo(rules.zone)
        )

    for student in submitters:
        submission = facts.submission(name, student)
        for number, hand_in in facts.keyed(HandIn, name, student).items():
            attempt = Attempt(
                student, number, hand_in, facts.get(Verdict, name, student, hand_in.digest)
            )
            attempt.lateness = judge(hand_in, slip_left)
            if number == submission.current:
                latest.append(attempt)
            elif number not in submission.withdrawn:
                earlier.append(attempt)
    timed = [each for each in latest if not each.hand_in.unclear_time] or latest
    first = min(timed, key=lambda each: each.lateness.days)
    latest[0].lateness = first.lateness
    latest[0].hand_in = replace(
        latest[0].hand_in, time=first.hand_in.time, flagged=first.hand_in.flagged
    )
    earlier.sort(key=lambda each: each.hand_in.time.timestamp() if each.hand_in.time else 0)
    result.attempts = [*earlier, latest[0]]
    result.rivals = result.attempts if rules.keep == BEST else [latest[0]]
    for attempt in result.attempts:
        attempts.assess(facts, name, rules, team, attempt)
        if attempt.lateness.slip_days and _has_nothing_to_lose(attempt, rules):
            attempt.lateness = judge(attempt.hand_in, 0)
        if attempt.status == GRADED:
            adjustment = rules.adjust.get(result.student.id)
            attempt.total = add_up(attempt.grades, rules, attempt.lateness, adjustment)


def _has_nothing_to_lose(attempt: Attempt, rules: Rules) -> bool:
    if attempt.status == GRADED and not attempt.waiting(rules):
        return add_up(attempt.grades, rules, Lateness(), None).score <= 0
    return attempt.status == UNREADABLE


def _decide(facts: Facts, name: str, result: Result) -> None:
    """Choose the hand-in that counts, and say what is left for a person."""
    rules, group, latest = result.rules, result.group, result.attempts[-1]
    counted, review = latest, list[str]()
    if len(result.rivals) > 1 and latest.status in (GRADED, UNREADABLE):
        counted, review = _best(result)
    result.counted, result.status, result.message = counted, counted.status, counted.message
    if counted.status != NOT_GRADED:
        review[:0] = attempts.doubts(counted, rules, [])
    review += attempts.doubts(latest, rules, result.attempts[:-1])
    to_mark = [*latest.waiting(rules), *counted.waiting(rules)]
    if counted.total:
        remarks = []
        if group and group.holder and len(group.members) > 1:
            remarks.append(Step("group", f"This is the work of the group {group.name}."))
        if len(result.rivals) > 1:
            which = "the latest" if counted is latest else f"number {result.place(counted)}"
            rule = f"The best of your {len(result.rivals)} hand-ins counts, and that is {which}."
            remarks.append(Step("keep", rule))
        result.total = Total(counted.total.earned, [*remarks, *counted.total.steps])
        for rival in result.rivals:
            if _may_overtake(rival, counted, rules):
                to_mark += rival.waiting(rules)
                which = "The latest" if rival is latest else "An earlier"
                review.append(f"{which} hand-in has a proof with no mark, and may be the best.")
    receipt = facts.get(Receipt, name, result.holder)
    if receipt and receipt.group and not group and counted.total:
        review.append(groups.NO_MEMBERS.format(receipt.group))
    dismissed = facts.get(Dismissal, name, result.holder, latest.hand_in.digest) or Dismissal()
    review = list(dict.fromkeys(review + result.review))
    result.review = [doubt for doubt in review if doubt not in dismissed.doubts]
    result.to_mark = list({grade.key: grade for grade in to_mark}.values())


def _best(result: Result) -> tuple[Attempt, list[str]]:
    """Of equal totals, the one that spends the fewest slip days, and then the latest.

    If one could be the best and has no total yet, that one is given, so that nothing counts.
    """
    best, doubts = result.attempts[-1], []
    for each in reversed(result.rivals[:-1]):
        if each.total:
            rank = each.total.score, -each.lateness.slip_days
            if not best.total or rank > (best.total.score, -best.lateness.slip_days):
                best = each
        elif each.hand_in.is_lost or each.hand_in.unclear_time:
            doubts.append(f"Hand-in {result.place(each)} is left out: it cannot be graded again.")
        elif each.status != UNREADABLE:
            each.message = f"An earlier hand-in has no mark. {each.message}"
            return each, []
    return best, doubts


def _may_overtake(rival: Attempt, best: Attempt, rules: Rules) -> bool:
    """Whether the marks of proofs that only the rival has could make it the best."""
    if rival is best or not (rival.total and best.total):
        return False
    own = [g for g in rival.waiting(rules) if g.answer != best.grades[g.cell.id].answer]
    gain = sum(each.cell.points - each.score for each in own) * (1 - rival.lateness.percent / 100)
    return bool(own) and rival.total.score + gain > best.total.score
