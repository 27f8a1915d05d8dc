from urllib.parse import unquote

from sqcourse.authoring import known_answers
from sqcourse.course import catalogue
from sqcourse.ledger.facts import Student
from support.courses import enrol, known, marks, released, solved, submit
from support.pages import MARKUP, feedback_file, mark, parsed, sqcourse, words

ASSIGNMENT = catalogue.load("conjunctions")
LOOSE = known("conjunctions", "learn_conjunction/no_union_bound")
ANY_LABEL = known("conjunctions", "harmful_literals/any_label")


def report(course):
    assert sqcourse(course, "report", "conjunctions") == 0
    return parsed(course / "reports/conjunctions.html")


def test_marks_pass_rates_and_mistakes(course):
    submit(course, "right", solved(course, proof="A proof."))
    submit(course, "loose #1", solved(course, answers=[LOOSE]))
    submit(course, "loose 2", solved(course, answers=[LOOSE]))
    submit(course, "label", solved(course, answers=[ANY_LABEL]))
    sqcourse(course, "grade", "conjunctions")
    assert not report(course).select("#students a")
    sqcourse(course, "feedback")
    page, scores = report(course), marks(course)

    assert sum(int(each.text or 0) for each in page.select("#code-marks .histogram b")) == 4
    summary = words(page, "#code-marks figcaption")
    assert f"lowest {min(scores.values()):g}" in summary
    assert f"mean {round(sum(scores.values()) / 4, 2):g}" in summary
    assert "once all the marking is done" in words(page, "#final-marks")
    assert len(page.select("#checks tr[id]")) == len(ASSIGNMENT.hidden)
    assert words(page, f"#check-{ANY_LABEL.caught_by} .figure") == "75% 3/4"

    first = page.select("#mistakes .mistake")[0]
    assert words(first, ".count") == "2" and LOOSE.mistake.replace("_", " ") in first.text
    targets = [(course / "reports" / unquote(a["href"])).resolve() for a in first.select("a")]
    assert targets == [feedback_file(course, each).resolve() for each in ("loose #1", "loose 2")]
    assert "#" not in first.a["href"]
    assert "ignores label" in words(page, "#mistakes")
    assert "calls wrong task" not in words(page, "#mistakes")

    for proof in ASSIGNMENT.proofs:
        mark(course, "right", proof.name, score=proof.points)
    page = report(course)
    assert f"highest {ASSIGNMENT.max_score:g}" in words(page, "#final-marks figcaption")
    assert "Proof to mark" not in words(page, "#person")


def test_it_opens_with_who_is_in_trouble_and_counts_a_mistake_once_over_all_tasks(course):
    answers = {
        each.task: each
        for each in known_answers.load(ASSIGNMENT)
        if each.mistake == "ignores_tolerance"
    }
    submit(course, "fine", solved(course, proof="A proof."))
    submit(course, "nothing", released(course))
    submit(course, "one", solved(course, answers=[answers["harmful_literals"]], proof="A proof."))
    submit(course, "all", solved(course, answers=answers.values()))
    sqcourse(course, "grade", "conjunctions")
    page = report(course)
    assert [each["id"] for each in page.select("section")[:2]] == ["trouble", "mistakes"]
    assert [each.text for each in page.select("#trouble p b")] == ["nothing", "all"]
    assert "3 of 3 tasks not attempted" in words(page, "#trouble")
    first = page.select_one("#mistakes .mistake")
    assert words(first, ".count") == "2" and len(first.select("p:first-child code")) > 1
    assert words(page, "#mistakes").count("ignores tolerance") == 1
    assert "not attempted" not in words(page, "#mistakes .mistake")


def test_everyone_who_needs_a_person_is_listed_with_the_cause(course):
    submit(course, "cut", '{"cells": [')
    submit(course, "clock", released(course), timestamp="soon")
    submit(course, "prover", solved(course, proof="A proof."))
    submit(course, "twice", solved(course), name="one.ipynb")
    submit(course, "twice", solved(course, answers=[LOOSE]), name="two.ipynb")
    sqcourse(course, "grade", "conjunctions", "--engine", "kernel")
    submit(course, "new", released(course))
    for student in [Student("absent", MARKUP)]:
        enrol(course, student)
    page = report(course)
    cases = {words(case, "b"): words(case, ".who") for case in page.select(".case")}
    assert "prover" in cases.pop("Not protected while grading")
    assert cases == {
        "Unreadable.": "cut",
        "Grader error.": "clock",
        "Not graded.": "new",
        "Ambiguous.": "twice",
        "Nothing handed in": f"absent ({MARKUP})",
        **{f"Proof to mark: {proof.title}": "prover" for proof in ASSIGNMENT.proofs},
    }
    assert "timestamp.txt holds no clear time" in words(page, "#person")
    assert words(page, "#code-marks figcaption").startswith("2 students")
    assert "new not graded" in words(page, "#students td")
    assert MARKUP in words(page, "#students") and not page.select("script, img")


def test_a_class_with_no_work_has_an_empty_report_only_on_request(course, capsys):
    assert sqcourse(course, "report") == 0
    assert "Nothing has been handed in" in capsys.readouterr().out
    assert not (course / "reports").exists()
    assert "Nothing is graded yet" in words(report(course), "#checks")
