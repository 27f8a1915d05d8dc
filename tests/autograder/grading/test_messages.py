"""What a student is told when a check fails."""

import json
from dataclasses import replace

import pytest

from sqcourse.authoring import known_answers
from sqcourse.isolation import judging
from sqkit.checking import check
from sqkit.reading.work import parse_work
from support.courses import known
from support.scoring import FULL, MODEL, by_task, failures, grading, score

ENGINES = pytest.mark.parametrize("engine", ["isolated", "kernel"])


@ENGINES
def test_a_crash_shows_the_students_cell_and_line_and_no_other_frames(engine):
    crash = "def share(n):\n    return 1 / (n - n)\n\ndef learn_conjunction(stat, epsilon):\n"
    crash += "    stat.query(lambda x, y: share(len(x)), 0.1)"
    cells = [{"cell_type": "code", "source": source} for source in (MODEL, crash)]
    work = parse_work("work.ipynb", json.dumps({"cells": cells}).encode(), FULL)
    message = failures(judging.score_work(work, grading(engine=engine)))[0].message
    assert [line.strip() for line in message.splitlines()[1:5]] == [
        "Your code raised ZeroDivisionError: division by zero",
        "cell 2, line 5, in learn_conjunction: stat.query(lambda x, y: share(len(x)), 0.1)",
        "cell 2, line 5, in <lambda>: stat.query(lambda x, y: share(len(x)), 0.1)",
        "cell 2, line 2, in share: return 1 / (n - n)",
    ]
    assert "sqkit" not in message


@ENGINES
@pytest.mark.parametrize(
    ("assignment", "wrong", "caller"),
    [
        (
            "conjunctions",
            known("conjunctions", "harmful_literals/any_label").source,
            "learn_conjunction",
        ),
        ("simulation", "def estimate_query(examples, chi, tau, delta): return 0.5", "rcn_from_sq"),
        ("simulation", "def decompose(chi): return chi, chi", "estimate_noisy_query"),
    ],
    ids=["harmful", "estimate", "decompose"],
)
def test_a_slip_is_charged_once_unless_the_course_says_otherwise(engine, assignment, wrong, caller):
    carried = [c for c in score(wrong, assignment, engine=engine).checks if c.task == caller]
    assert all(each.score == each.points for each in carried)
    assert any(each.remark.startswith("Carried: ") for each in carried)
    charged = score(wrong, assignment, engine=engine, follow_through=False)
    assert {c.mistake for c in failures(charged) if c.task == caller} == {"calls_wrong_task"}


def test_a_task_with_a_mistake_of_its_own_keeps_its_hint():
    names = ["significant_literals/variables_only", "learn_conjunction/significant_only"]
    record = score("\n".join(known("conjunctions", name).source for name in names))
    assert "calls_wrong_task" not in {each.mistake for each in failures(record)}


def test_being_over_a_limit_keeps_the_marks_for_correctness():
    record = score(known("conjunctions", "learn_conjunction/epsilon_squared").source)
    assert [each.kind for each in failures(record)] == ["query limits"]


@ENGINES
def test_warnings_and_prints_cost_nothing_and_show_beside_a_failure(engine):
    chatty = """
        import sys, warnings, numpy
        def learn_conjunction(stat, epsilon):
            warnings.warn("careful"); numpy.log(0); print("\\x1b[2Jhello", file=sys.stderr)
            return Conjunction(set(all_literals(stat.d)) - harmful_literals(stat, epsilon))
        """
    assert by_task(score(chatty, engine=engine)) == FULL
    failed = failures(score(chatty.replace(" - ", " & "), engine=engine))[0]
    assert failed.output.startswith("?[2Jhello")


@ENGINES
def test_a_students_own_exception_passes_through_a_learner(engine):
    stopping = """
        class Enough(Exception): pass
        plain = pac_from_sq
        def pac_from_sq(learner, examples, epsilon, delta):
            def refuse(chi, tau): raise Enough
            try:
                learner(SimulatedOracle(examples.d, refuse), epsilon)
            except Enough:
                return plain(learner, examples, epsilon, delta)
        """
    assert failures(score(stopping, "simulation", engine=engine)) == []


@ENGINES
def test_a_fault_in_a_check_is_a_grader_error_even_if_the_student_swallows_it(engine, monkeypatch):
    @check(task="learn_conjunction", points=1)
    def faulty(answer, rng):
        """Has a bug."""
        answer(lambda: 1 / 0)

    assignment = replace(grading().assignment, hidden=(faulty,))
    monkeypatch.setattr(judging.Grading, "assignment", assignment)
    source = "def learn_conjunction(f):\n    try: f()\n    except BaseException: pass"
    work = known_answers.as_work("conjunctions", source)
    record = judging.score_work(work, grading(engine=engine))
    assert (record.status, record.score) == ("grader_error", None)
    assert "faulty" in record.message


def test_a_regrade_repeats_itself_and_another_seed_does_not():
    guess = """
        import random, numpy
        def learn_conjunction(stat, epsilon):
            print(random.random(), numpy.random.rand())
            return Conjunction([])
        """
    assert score(guess).checks == score(guess).checks == score(guess, engine="kernel").checks
    assert score(guess).checks != score(guess, seed="another").checks
