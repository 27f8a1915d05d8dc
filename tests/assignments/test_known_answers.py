"""Every known answer gets the marks and the hint that its label says.

Some are marked on both engines here. `benchmarks/seeds.py --both-engines` compares them all.
"""

import math
from itertools import islice

import pytest

from sqcourse.authoring import known_answers
from sqcourse.course import catalogue
from sqcourse.grading import audit
from sqcourse.isolation.judging import score_work
from support.scoring import grading

ANSWERS = [answer for name in catalogue.names() for answer in known_answers.load(name)]
WRONG = [answer for answer in ANSWERS if not answer.is_right]
# The first right answer to each task, and the first wrong one for each check that must catch any.
ON_BOTH_ENGINES = {(a.assignment, a.task, a.caught_by): a for a in reversed(ANSWERS)}.values()


def examined(answer, engine):
    return audit.hidden_finding(answer, grading(answer.assignment, engine=engine))


def fails_in_public(answer):
    """Whether the student's own pytest would show a failure."""
    settings = grading(answer.assignment, engine="kernel")
    return any(
        audit.failed_in_public([check], answer, settings)
        for check in settings.assignment.public
        if check.task == answer.task
    )


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: f"{answer.assignment}/{answer}")
def test_an_answer_is_marked_as_labelled(answer):
    found = examined(answer, "isolated")
    assert found.as_labelled, found
    if answer.is_right:
        assert not fails_in_public(answer)
    else:
        assert answer.mistake in (None, found.catch.mistake), found.catch.message
        has_ideas = any(i.task == answer.task for i in catalogue.load(answer.assignment).ideas)
        misses = bool(answer.misses) if has_ideas else found.share == 0
        assert misses != answer.edge
    if answer in ON_BOTH_ENGINES:
        elsewhere = examined(answer, "kernel")
        assert [each.name for each in elsewhere.hidden] == [each.name for each in found.hidden]
        assert elsewhere.share == found.share


def test_the_set_is_large_and_its_hints_name_the_mistakes():
    assert len(WRONG) >= 80
    assert sum(answer.mistake is not None for answer in WRONG) >= 0.9 * len(WRONG)


def test_public_checks_alone_catch_most_wrong_answers():
    enough = math.ceil(0.7 * len(WRONG))
    assert len(list(islice(filter(fails_in_public, WRONG), enough))) == enough


@pytest.mark.parametrize("name", catalogue.names())
def test_an_assignment_is_complete(name):
    assignment = catalogue.load(name)
    names = [check.name for check in (*assignment.hidden, *assignment.public)]
    assert len(set(names)) == len(names)
    assert all(check.points > 0 for check in assignment.hidden)
    assert 2 <= len(assignment.proofs) <= 3
    for task in assignment.task_names:
        mine = [answer for answer in known_answers.load(name) if answer.task == task]
        assert sum(answer.is_right for answer in mine) >= (3 if assignment.points(task) > 1 else 1)
        assert any(not answer.is_right for answer in mine)
        assert any(check.task == task for check in assignment.public)


@pytest.mark.parametrize("name", catalogue.names())
def test_right_answers_to_different_tasks_work_together(name):
    one_each = {each.task: each for each in reversed(known_answers.load(name)) if each.is_right}
    work = known_answers.as_work(name, known_answers.submission(name, one_each.values()))
    helpers = {
        (s.function, s.source) for s in work.statements if s.function not in (None, *one_each)
    }
    assert len(helpers) == len(dict(helpers)), "two files give one name to different helpers"
    assert all(check.passed for check in score_work(work, grading(name)).checks)


@pytest.mark.parametrize("name", catalogue.names())
@pytest.mark.parametrize(
    "value",
    [
        *(
            "None",
            "True",
            "0",
            "0.5",
            "-1",
            "float('nan')",
            "10**400",
            "'text'",
            "[]",
            "[[]]",
            "{}",
        ),
        *("np.zeros((2, 2))", "np.array([])", "(None, None)", "object()", "lambda *args: None"),
        *("(lambda *args: 'a', lambda *args: 'b')", "args[0]", "Conjunction([Literal(10**9)])"),
    ],
)
def test_no_constant_earns_a_mark_or_breaks_a_check(name, value):
    source = "import numpy as np\nfrom sqkit import *\n" + "".join(
        f"def {task}(*args):\n    return {value}\n" for task in catalogue.load(name).task_names
    )
    record = score_work(known_answers.as_work(name, source), grading(name, engine="kernel"))
    assert record.status == "graded", record.message
    assert [check.name for check in record.checks if check.passed] == []
