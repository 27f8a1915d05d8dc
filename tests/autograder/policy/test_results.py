"""What work is worth, from values alone: no file, clock or database."""

from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sqcourse.course.rules import CHECK, PROOF, TASK, Adjustment, Cell, LatePolicy, Portion, Rules
from sqcourse.ledger.facts import Facts, HandIn, Item, Mark, Rubric, Submission, mark_key
from sqcourse.ledger.verdicts import GivenAnswer, Verdict
from sqcourse.policy import changes
from sqcourse.policy.results import Results
from sqkit.checking.verdicts import CheckResult

DUE = datetime(2027, 2, 1, tzinfo=timezone.utc)
CELLS = Cell("selfcheck-t", TASK, "t", 6), Cell("check-c", CHECK, "t", 6), Cell("p", PROOF, "p", 4)
RULES = Rules(CELLS, stamp="now", late=LatePolicy(percent_per_day=10), due=DUE)


class Course:
    def __init__(self, **rules):
        self.facts = Facts()
        self.results = Results(self.facts, ["one", "two"])
        for name in self.results.order:
            self.facts.put(replace(RULES, **rules), name)

    def hand_in(self, passes=True, text="a", days=0, student="ann", name="one", stamp="now"):
        facts, digest = self.facts, f"{passes} {text}"
        number = str(len(facts.keyed(HandIn, name, student)) + 1)
        facts.put(HandIn(digest, content=digest, time=DUE + timedelta(days)), name, student, number)
        facts.put(Submission(number), name, student)
        checks = [CheckResult("c", "t", "", "", 6, passes)]
        answers = {"t": GivenAnswer(str(passes)), "p": GivenAnswer(text, text)}
        facts.put(
            Verdict("graded", "", checks, answers=answers, stamp=stamp), name, student, digest
        )
        return self

    def mark(self, answer="a", cell="p", student="ann", marker="Ta", **fields):
        self.facts.put(Mark(marker, **fields), "one", student, mark_key(cell, answer))
        return self

    def result(self, student="ann", name="one"):
        return self.results.of(name, student)


def test_a_mark_counts_for_its_owners_answer_and_no_other():
    course = Course().hand_in().hand_in(student="bo").mark(adjustment=0.5)
    assert (course.result().score, course.result("bo").score) == (8, 6)
    assert (course.hand_in(text="b").result().score, len(course.result().unmarked)) == (6, 1)
    assert course.hand_in(passes=False).result().score == 2


def test_ticks_follow_the_rubric_within_the_points():
    course = Course().hand_in().mark(ticks=(1, 2))
    for shares, score in [((0.25, 0.5), 9), ((1, 1), 10), ((0.25, -1), 6), ((0.5,), 8)]:
        items = tuple(Item(n, "", share) for n, share in enumerate(shares, 1))
        course.facts.put(Rubric(items), "one", "", "p")
        assert course.result().score == score


@pytest.mark.parametrize(
    ("rules", "score"),
    [
        ({}, 1.6),
        ({"waived": (Portion("", ("check-c",)),)}, 6.4),
        ({"dropped": (Portion("", ("p",)),)}, 0),
        ({"adjust": {"ann": Adjustment(-5, "Why.")}}, 0),
        ({"adjust": {"ann": Adjustment(1, "Why.")}}, 2.6),
        ({"extensions": {"ann": DUE + timedelta(1)}}, 1.8),
        ({"excused": ("ann",)}, None),
        ({"stamp": "other checks"}, None),
    ],
)
def test_each_rule_has_its_place_in_the_total(rules, score):
    assert Course(**rules).hand_in(False, days=2).mark(adjustment=0.5).result().score == score


def test_slip_days_are_spent_in_order_and_follow_a_change():
    course = Course(late=LatePolicy(percent_per_day=10, slip_days=2)).hand_in(days=2, name="two")
    assert course.result(name="two").score == 6
    assert course.hand_in(days=1).result(name="two").score == 5.4


def test_the_best_waits_for_every_verdict_and_asks_for_marks_that_could_matter():
    course = Course(keep="best").hand_in(stamp="old").hand_in(text="b", days=1)
    assert course.result().status == "not_graded"
    course = Course(keep="best").hand_in().hand_in(text="b", days=1).mark("b", adjustment=0.5)
    assert [each.answer for each in course.result().to_mark] == ["a"] and course.result().review
    assert course.mark(adjustment=0).result().score == 7.2 and not course.result().review


def test_a_group_shares_marks_and_its_earliest_time_until_its_work_differs():
    course = Course(groups=dict.fromkeys(["ann", "bo", "cy"], "g")).hand_in(days=3)
    course.hand_in(student="bo", days=1).mark(student="bo", adjustment=1)
    assert [each.score for each in course.results.everyone("one")] == [9, 9, 9]
    course.hand_in(False, days=3)
    assert [each.score or each.status for each in course.results.everyone("one")] == [
        2.8,
        9,
        "held",
    ]


def test_an_impossible_mark_holds_the_total_back():
    result = Course().hand_in().mark(marker="formgrader", adjustment=10).result()
    assert (result.status, result.score) == ("held", None) and "40 out of 4" in result.review[0]


def test_a_change_of_checks_is_put_in_words():
    fewer = replace(RULES, cells=(CELLS[0], replace(CELLS[1], worth=3)))
    assert changes.of_checks(RULES, fewer) == (
        "The check c went from 6 to 3 points. The proof p was removed."
    )
    assert changes.of_checks(RULES, replace(RULES, edition="new")) == "A check was changed."


HAND_INS = st.lists(
    st.tuples(st.booleans(), st.sampled_from("ab"), st.integers(0, 4)), min_size=1, max_size=4
)


@given(HAND_INS, st.floats(0, 1), st.floats(0, 1))
def test_the_best_is_the_most_that_any_hand_in_earns_alone(hand_ins, a, b):
    def score(keep, chosen):
        course = Course(keep=keep).mark("a", adjustment=a).mark("b", adjustment=b)
        for each in chosen:
            course.hand_in(*each)
        return course.result().score

    assert score("best", hand_ins) == max(score("latest", [each]) for each in hand_ins)
    assert score("latest", hand_ins) == score("latest", hand_ins[-1:])
