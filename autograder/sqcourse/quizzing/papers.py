"""Sets one student's paper. Each of its two sides has one task's code, and questions on it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from sqcourse.authoring import known_answers, model, topics
from sqcourse.authoring.known_answers import KnownAnswer
from sqcourse.isolation.judging import Grading
from sqcourse.ledger.facts import Asked, Paper, Side
from sqcourse.quizzing import listings
from sqcourse.quizzing.listings import Listing, Unusable
from sqcourse.quizzing.questions import CHANGE, EXPLAIN, TRACE, Examiner, explanation
from sqkit.checking.judge import derive
from sqkit.checking.quiz import Topic
from sqkit.reading.choose import choose
from sqkit.reading.work import Unreadable, Work

MAX_QUESTIONS = 6
KINDS = (TRACE, CHANGE, EXPLAIN, TRACE, CHANGE, EXPLAIN)

_MOST_LINES = {1: 36, 2: 28, 3: 20}
"""Of code on a side, by its number of questions."""

_GENERAL = (
    ("Say in a few sentences how `{}` should work.", "The method would meet the contract."),
    ("Why does a right `{}` meet its contract?", "The argument holds for every input allowed."),
    ("Give an input on which a careless `{}` would fail.", "The input fits the mistake named."),
)


@dataclass(frozen=True)
class Order:
    """All that a process needs to set one paper.

    In grading, the `right` tasks passed every check, and the `crashing` ones finished none.
    """

    student: str
    sitting: int
    count: int
    grading: Grading
    files: Mapping[str, bytes] = field(default_factory=dict)
    chosen: str = ""
    right: frozenset[str] = frozenset()
    crashing: frozenset[str] = frozenset()


def _work(order: Order) -> Work | None:
    assignment = order.grading.assignment
    try:
        return choose(order.files, assignment.name, assignment.task_names, order.chosen).work
    except Unreadable:
        return None


def _brief(topic: Topic) -> str:
    ranges = ", ".join(map(str, topic.task.ranges))
    return f"{topic.brief} Here {ranges}." if ranges else topic.brief


def set_paper(order: Order) -> Paper:
    grading = order.grading
    rng = np.random.default_rng(
        derive(grading.seed, "quiz", grading.name, order.student, str(order.sitting))
    )
    setter = _Setter(order, _work(order), rng)
    # The second side has the first Change, so it has first pick of the tasks that are right.
    kinds = [KINDS[: order.count][start::2] for start in (1, 0)]
    sides = [setter.side(each) for each in kinds if each][::-1]
    is_own = all(side.is_own for side in sides)
    alike: dict[str, list[str]] = {}
    for task, why in sorted(setter.unusable.items()):
        alike.setdefault(why, []).append(task)
    reasons = [f"the code for {', '.join(tasks)} {why}" for why, tasks in alike.items()]
    return Paper(
        tuple(sides),
        "" if is_own else "; ".join(reasons) or "no work was handed in that could be read",
    )


class _Setter:
    def __init__(self, order: Order, work: Work | None, rng: Generator) -> None:
        self._order, self._work, self._rng = order, work, rng
        every = topics.of(order.grading.assignment)
        self._topics = [every[number] for number in rng.permutation(len(every))]
        self._used: list[str] = []
        self._examiners: dict[str, Examiner] = {}
        self.unusable: dict[str, str] = {}

    def side(self, kinds: Sequence[str]) -> Side:
        """On the student's own code if any will do, and on a task that the other side lacks."""
        right, most = self._order.right, _MOST_LINES[len(kinds)]

        def preference(topic: Topic) -> tuple[bool, ...]:
            task = topic.task.name
            return not topic.traces, task in self._used, CHANGE in kinds and task not in right

        for topic in sorted(self._topics, key=preference):
            task = topic.task.name
            if self._work and task not in self.unusable:
                try:
                    listing = listings.of(self._work, task, most)
                    if task in self._order.crashing:
                        raise Unusable("crashes, or does not end")
                    examiner = self._examiners.setdefault(task, self._examiner(topic, listing))
                    return self._ask(examiner, kinds, task in right)
                except Unusable as problem:
                    self.unusable[task] = str(problem)
        for topic in sorted(self._topics, key=preference):
            for answer, listing in self._stand_ins(topic.task.name, most):
                try:
                    return self._ask(self._examiner(topic, listing), kinds, False, answer)
                except Unusable:
                    continue
        topic = min(self._topics, key=preference)
        self._used.append(topic.task.name)
        asked = tuple(self._general(topic, number) for number in range(len(kinds)))
        return Side(topic.task.name, _brief(topic), (), asked, is_own=False)

    def _examiner(self, topic: Topic, listing: Listing) -> Examiner:
        return Examiner(self._order.grading, topic, listing, self._rng)

    def _general(self, topic: Topic, number: int) -> Asked:
        again = self._used.count(topic.task.name) > 1
        text, item = _GENERAL[(number + 2 * again) % len(_GENERAL)]
        return explanation(text.format(topic.task.name), [item])

    def _ask(
        self,
        examiner: Examiner,
        kinds: Sequence[str],
        is_right: bool,
        flawed: KnownAnswer | None = None,
    ) -> Side:
        """A kind that cannot be set gives way to another."""
        topic, asked = examiner.topic, list[Asked]()
        for kind in kinds:
            found = examiner.change() if kind == CHANGE and is_right else None
            if flawed and kind == CHANGE:
                found = self._find_the_flaw(flawed)
            for ask in [examiner.trace, examiner.explain][:: 1 if kind == TRACE else -1]:
                found = found or ask()
            found = found or (examiner.change() if is_right and kind != CHANGE else None)
            asked.append(found or self._general(topic, len(asked)))
        self._used.append(topic.task.name)
        return Side(
            topic.task.name, _brief(topic), examiner.listing.lines, tuple(asked), not flawed
        )

    def _find_the_flaw(self, flawed: KnownAnswer) -> Asked:
        checks = {check.name: check.label for check in self._order.grading.assignment.hidden}
        what = flawed.about or f"It {flawed.name.replace('_', ' ')}."
        rubric = [f"The flaw: {what}", f"It then fails this: {checks[flawed.caught_by or '']}"]
        return explanation("This program is flawed. Where, and when does that matter?", rubric)

    def _stand_ins(self, task: str, most: int) -> Iterator[tuple[KnownAnswer, Listing]]:
        """Known wrong answers that are short, and that need no model answer."""
        assignment = self._order.grading.assignment
        wrong = [a for a in known_answers.load(assignment) if a.task == task and not a.is_right]
        for number in self._rng.permutation(len(wrong))[:6]:
            answer = wrong[number]
            source = f"{model.imports(assignment)}\n{answer.source}"
            work = known_answers.as_work(assignment, source)
            if not work.reaches(task) & set(assignment.task_names) - {task}:
                try:
                    yield answer, listings.of(work, task, most)
                except Unusable:
                    continue
