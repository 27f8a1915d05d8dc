import base64
import re
import shutil

import pytest

from sqcourse.authoring import known_answers
from sqcourse.course import Course, catalogue
from support.courses import cell, configure, known, marks, released, results, run, solved, submit
from support.pages import MARKUP, feedback_file, mark, parsed, sqcourse, words

ASSIGNMENT = catalogue.load("conjunctions")
PROOFS = [proof.name for proof in ASSIGNMENT.proofs]
CODE, FULL = ASSIGNMENT.max_autograded, ASSIGNMENT.max_score
LOOSE = known("conjunctions", "learn_conjunction/no_union_bound")
WASTEFUL = known("conjunctions", "learn_conjunction/recomputes_in_a_loop")
PROOF = r"Since $\tau \le \theta/2$, we are **done**."


def graded_page(course, student="ada"):
    sqcourse(course, "grade", "conjunctions", "--jobs", "1")
    return page_of(course, student)


def page_of(course, student="ada"):
    assert sqcourse(course, "feedback") == 0
    return parsed(feedback_file(course, student))


def test_a_lost_mark_comes_with_its_finding_and_hint(course):
    submit(course, "ada", solved(course, answers=[LOOSE]), name="conjunctions (1).ipynb")
    page = graded_page(course)
    (result,) = results(course, "conjunctions")
    assert 0 < result.score < CODE
    assert words(page, "#total") == f"{result.score:g} / {FULL:g}"
    assert "Marked from conjunctions (1).ipynb" in words(page, ".facts")
    assert len(page.select(".check")) == len(ASSIGNMENT.hidden)
    assert len(page.select(".failed")) == sum(not c.passed for c in result.verdict.checks)
    caught = next(check for check in result.verdict.checks if check.name == LOOSE.caught_by)
    cause = page.select_one(f".cause:has(#check-{caught.name})")
    assert f"{words(cause, '.finding')} {words(cause, '.hint')}" == " ".join(caught.message.split())
    assert words(page, f"#{PROOFS[0]} h2 .figure").startswith("0 /")
    assert "No answer was found" in words(page, f"#{PROOFS[0]}")


def test_plots_ring_the_use_that_is_over_budget(course):
    submit(course, "ada", solved(course, answers=[WASTEFUL]))
    page = graded_page(course)
    assert len(page.select("svg")) == 1 and "Exponent" not in words(page, ".fine")
    assert page.select(f".cause:has(#check-{WASTEFUL.caught_by}) circle.over")


def test_a_cause_is_told_once_with_one_picture_and_the_checks_that_it_cost(whole_course, tmp_path):
    course = shutil.copytree(whole_course, tmp_path / "course")
    answers = [
        each for each in known_answers.load("simulation") if each.mistake == "tracks_noisy_mean"
    ]
    submit(course, "ada", solved(course, "simulation", answers=answers), assignment="simulation")
    assert sqcourse(course, "grade", "simulation") == sqcourse(course, "feedback") == 0
    page = parsed(feedback_file(course, "ada", "simulation"))
    assert page.text.count("tracks the noisy mean") == len(page.select("svg")) == 1
    assert len(page.select(".cause")[0].select(".failed")) >= 3
    assert {"#estimate_noisy_query", "#rcn_from_sq"} <= {a["href"] for a in page.select("#lost a")}


@pytest.mark.parametrize("adjust", [-99, -1.5, 7])
def test_the_figures_on_the_first_screen_add_up(course, adjust):
    line = f"adjust = {{ ada = {{ points = {adjust}, reason = 'Agreed.' }} }}"
    configure(course, "[assignments.conjunctions]", f"[assignments.conjunctions]\n{line}")
    submit(course, "ada", solved(course, answers=[LOOSE], proof=PROOF))
    graded_page(course)
    mark(course, "ada", "selfcheck-harmful_literals", score=adjust / 50)
    mark(course, "ada", PROOFS[0], score=1.25, extra=0.5)
    page = page_of(course)
    figures = re.findall(r"\(([−+][\d.]+)\)", words(page, "#lost"))
    waiting = float(re.search(r"worth ([\d.]+)", words(page, "#total"))[1])
    total = FULL - waiting + sum(float(each.replace("−", "-")) for each in figures)
    assert float(words(page, "#total b")) == pytest.approx(total)


def test_an_unmarked_proof_is_never_shown_as_zero(course, capsys):
    submit(course, "ada", solved(course, proof=PROOF))
    page = graded_page(course)
    assert "1 with work still to mark" in capsys.readouterr().out
    assert f"so far. 3 proofs, worth {FULL - CODE:g} points" in words(page, "#total")
    for proof in PROOFS:
        assert words(page, f"#{proof} h2 .figure") == "not marked yet"
        assert page.select(f"#{proof} .written math") and words(page, f"#{proof} strong") == "done"


def test_the_parts_add_up_with_marks_by_hand_and_a_penalty(course):
    configure(course, "percent_per_day = 0", "percent_per_day = 10")
    configure(course, "[assignments.conjunctions]", "[assignments.conjunctions]\ndue = 2030-01-01")
    submit(
        course, "ada", solved(course, answers=[LOOSE], proof=PROOF), timestamp="2030-01-03 01:00"
    )
    graded_page(course)
    mark(course, "ada", f"check-{LOOSE.caught_by}", score=1.5)
    mark(course, "ada", "selfcheck-harmful_literals", extra=0.25)
    mark(course, "ada", "answer-harmful_literals", comment="Tidy.")
    mark(course, "ada", PROOFS[0], score=2, extra=1, comment="Why is $t > 0$?")
    mark(course, "ada", PROOFS[1], score=0)
    mark(course, "ada", PROOFS[2], score=1)
    page = page_of(course)
    total = marks(course)["ada"]
    assert words(page, "#total") == f"{total:g} / {FULL:g}"
    parts = [each.text.split()[0].replace("−", "-") for each in page.select("#marks td.figure")]
    assert sum(map(float, parts)) == pytest.approx(total)
    assert "2 days late. That costs 20%" in words(page, "#late")
    assert "set this mark to 1.5. The check gave 0." in words(page, f"#check-{LOOSE.caught_by}")
    assert "Tidy." in words(page, "#harmful_literals .comment")
    assert "1 point of extra credit" in words(page, f"#{PROOFS[0]}")
    assert page.select(f"#{PROOFS[0]} .comment math")
    assert words(page, f"#{PROOFS[1]} h2 .figure").startswith("0 /")


def test_a_mark_for_a_proof_since_rewritten_does_not_count(course):
    submit(course, "ada", solved(course, proof=PROOF))
    graded_page(course)
    for proof in PROOFS:
        mark(course, "ada", proof, score=1)
    submit(course, "ada", solved(course, proof="Another argument."))
    page = graded_page(course)
    assert words(page, "#total") == "16 / 25 so far. 3 proofs, worth 9 points, are not marked yet."


def test_what_people_type_stays_text(course):
    notebook = solved(course, proof=MARKUP)
    cell(notebook, "answer-learn_conjunction")["source"] = (
        f"def learn_conjunction(stat, epsilon):\n    print({MARKUP!r})\n"
        f"    raise ValueError({MARKUP!r})"
    )
    submit(course, "a&b", notebook, name="x&lt;.ipynb")
    graded_page(course, "a&b")
    mark(course, "a&b", PROOFS[0], comment=MARKUP)
    page = page_of(course, "a&b")
    assert not page.select("script, img")
    for place in (".written", ".comment", ".finding", "details pre"):
        assert MARKUP in words(page, place)
    assert "x&lt;.ipynb" in words(page, ".facts")


def test_a_picture_pasted_into_a_proof_is_in_the_page(course):
    notebook, data = solved(course), base64.b64encode(b"picture").decode()
    cell(notebook, PROOFS[0]).update(
        source="![my working](attachment:é.png)", attachments={"é.png": {"image/png": data}}
    )
    submit(course, "ada", notebook)
    assert graded_page(course).img["src"] == f"data:image/png;base64,{data}"


def test_no_page_holds_an_answer_a_check_or_the_seed(course):
    submit(course, "blank", released(course))
    submit(course, "loose", solved(course, answers=[LOOSE], proof=PROOF))
    graded_page(course, "blank")
    files = [path for path in (course / "feedback").rglob("*") if path.is_file()]
    raw = "\n".join(path.read_text(encoding="utf-8") for path in files)
    shown = raw + parsed(raw).get_text()
    model = re.findall(r"BEGIN SOLUTION(.*?)### END", ASSIGNMENT.model_source, re.DOTALL)
    proofs = [(ASSIGNMENT.solutions / f"{name}.md").read_text(encoding="utf-8") for name in PROOFS]
    checks = (catalogue.load("conjunctions").source.folder / "hidden.py").read_text("utf-8")
    secrets = [
        *(line for body in model for line in body.splitlines()),
        *(phrase for text in proofs for phrase in re.findall(r"[A-Za-z ,]+", text)),
        *(line for line in checks.splitlines() if "(" in line and '"' not in line),
    ]
    secrets = [each.strip() for each in secrets if len(each.strip()) > 30]
    assert len(secrets) > 30
    assert [each for each in secrets if each in shown] == []
    assert Course.open(course).settings.seed not in shown and "Rubric" not in shown


def test_unreadable_work_gets_the_cause_and_no_mark(course):
    submit(course, "ada", '{"cells": [')
    page = graded_page(course)
    (result,) = results(course, "conjunctions")
    assert "could not be read" in words(page, "#total")
    assert " ".join(result.message.split()) in words(page, "#total")
    assert not page.select("#marks")


def test_no_stale_page_is_left(course, capsys):
    for student in ("changed", "gone", "same"):
        submit(course, student, released(course))
    graded_page(course, "changed")
    submit(course, "changed", solved(course))
    shutil.rmtree(course / "submitted" / "gone")
    page_of(course, "same")
    assert list(course.glob("feedback/*/*/*.html")) == [feedback_file(course, "same")]
    assert "changed: no page (not graded). The submission has changed" in capsys.readouterr().out


def test_an_unknown_assignment_is_refused(course, capsys):
    assert sqcourse(course, "feedback", "conjunction") == 1
    assert "There is no assignment 'conjunction'" in capsys.readouterr().err


def test_pages_reach_students_through_a_real_exchange(course, tmp_path):
    desk = tmp_path / "desk"
    desk.mkdir()
    (desk / "nbgrader_config.py").write_text(
        f"c.Exchange.root = {str(course / 'exchange')!r}\n"
        f"c.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
        "c.CourseDirectory.course_id = 'sqcourse'\n"
    )
    run("nbgrader", "release_assignment", "conjunctions", cwd=course)
    run("nbgrader", "fetch_assignment", "conjunctions", cwd=desk)
    (desk / "conjunctions/conjunctions.ipynb").unlink()
    work = submit(tmp_path, "draft", solved(course))
    work.rename(desk / "conjunctions/renamed.ipynb")
    run("nbgrader", "submit", "conjunctions", cwd=desk)
    run("nbgrader", "collect", "conjunctions", cwd=course)
    (student,) = [each.holder for each in results(course)]
    secrets = {"absent": None, "binary": b"\xff\xfe", "empty": b""}
    for name, secret in secrets.items():
        folder = submit(course, f"{name}-secret", released(course)).parent
        if secret is not None:
            (folder / "submission_secret.txt").write_bytes(secret)
    run("nbgrader", "autograde", "conjunctions", cwd=course)
    said = run("sqcourse", "feedback", cwd=course).stdout
    assert "another way: absent-secret, binary-secret, empty-secret\n" in said
    run("nbgrader", "release_feedback", "conjunctions", cwd=course)
    run("nbgrader", "fetch_feedback", "conjunctions", cwd=desk)
    (fetched,) = desk.glob("conjunctions/feedback/*/*.html")
    assert fetched.read_bytes() == feedback_file(course, student).read_bytes()
    assert words(parsed(fetched), "#total") == f"{CODE:g} / {FULL:g}"
    assert all(feedback_file(course, f"{name}-secret").is_file() for name in secrets)
