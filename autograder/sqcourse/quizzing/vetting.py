"""What `build` requires of an assignment's questions."""

from __future__ import annotations

import re

import numpy as np

from sqcourse.authoring import known_answers, topics, typesetting
from sqcourse.authoring.formulas import BadFormula, Formulas
from sqcourse.course import CourseError
from sqcourse.isolation.judging import Grading
from sqcourse.quizzing import listings
from sqcourse.quizzing.listings import Unusable
from sqcourse.quizzing.questions import Examiner
from sqkit.checking.quiz import Trace
from sqkit.checking.verdicts import GraderError

_SEEDS = 4
"""A trace may meet a tie under some of these."""


def require_sound_questions(grading: Grading) -> None:
    """Each works on the model answers, and can be typeset."""
    assignment = grading.assignment
    work = known_answers.as_work(assignment, assignment.model_source)
    for topic in (each for each in topics.of(assignment) if each.origin.place):
        try:
            listing = listings.of(work, topic.task.name, 10**6)
            examiner = Examiner(grading, topic, listing, np.random.default_rng(0))
            texts = [topic.brief, *(_text(examiner, ask) for ask in topic.traces)]
            for each in topic.explanations:
                if not any(re.search(each.pattern, line) for line in listing.lines):
                    raise Unusable(f"has no line with {each.pattern!r}")
                texts.append(each.text)
            for text in texts:
                typesetting.authored(text, {}, Formulas(strict=True))
        except Unusable as problem:
            why = f"the model answer {problem}."
        except BadFormula as problem:
            why = f"the maths {problem.args[0]!r} cannot be typeset: {problem.args[1]}"
        except GraderError as problem:
            why = str(problem)
        else:
            continue
        raise CourseError(f"{grading.name} was not released. {topic.origin.place}: {why}")


def _text(examiner: Examiner, ask: Trace) -> str:
    for seed in range(_SEEDS):
        try:
            return examiner.run_trace(ask, examiner.listing, seed).text
        except Unusable as problem:
            why = Unusable(f"{problem}, under {ask.__name__}")
    raise why
