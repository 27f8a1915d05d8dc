"""One total everywhere, and a word to staff wherever it could be wrong."""

import re
import shutil
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbgrader.api import Gradebook

from sqcourse.cli import main
from support import lms
from support.courses import configure, known, marks, results, run, solved, submit
from support.pages import feedback_file, mark, parsed, words

NAME, SECTION = "conjunctions", "[assignments.conjunctions]"
WASTEFUL = known(NAME, "learn_conjunction/epsilon_squared")  # 14 of 16
LATE = "2027-01-11 11:00:00 UTC"


@pytest.fixture
def sq(course, capsys):
    return lms.command(course, capsys)


def with_a_deadline(course):
    configure(
        course, SECTION, f"{SECTION}\ndue = 2027-01-10T12:00:00\npoints = {{ proof_error = 4 }}"
    )
    configure(course, "percent_per_day = 0", "percent_per_day = 10")


@pytest.fixture
def marked(course, sq):
    """Late work, with 14 for code and 4 of 4 for a proof."""
    with_a_deadline(course)
    submit(course, "ada", solved(course, answers=[WASTEFUL], proof="Mine."), timestamp=LATE)
    sq("grade", NAME)
    mark(course, "ada", "proof_error", score=4)
    return course


def ada(course):
    return results(course, NAME)[0]


def exported(course):
    assert main(["export", NAME, "--course", str(course)]) == 0
    return lms.rows_of(course / f"exports/{NAME}.csv")[0]


def book(course):
    return Gradebook(f"sqlite:///{course / 'gradebook.db'}", "sqcourse")


def test_marks_by_hand_keep_their_share_when_points_change(marked, sq):
    mark(marked, "ada", "check-learns_within_limits", score=1)
    mark(marked, "ada", "selfcheck-learn_conjunction", score=1)
    configure(marked, "proof_error = 4", "proof_error = 2, learn_conjunction = 4")
    assert exported(marked)["status"] == "not_graded"
    for _ in range(2):
        sq("build", NAME), sq("grade", NAME), sq("feedback")
        page = parsed(feedback_file(marked, "ada"))
        assert words(page, "#proof_error h2 .figure") == "2 / 2"
        assert words(page, "#learn_conjunction h2 .figure") == "4 / 4"


STEPS = st.one_of(
    st.tuples(st.just("mark"), st.sampled_from([0, 0.25, 0.5, 1])),
    st.tuples(st.just("points"), st.sampled_from([1, 3, 4, 7.5])),
    st.tuples(st.just("grade"), st.just(0)),
)


@pytest.fixture(scope="module")
def graded_once(built_conjunctions, tmp_path_factory):
    course = shutil.copytree(built_conjunctions, tmp_path_factory.mktemp("totals") / "course")
    with_a_deadline(course)
    submit(course, "ada", solved(course, answers=[WASTEFUL], proof="Mine."), timestamp=LATE)
    assert main(["grade", NAME, "--course", str(course)]) == 0
    return course


@settings(max_examples=5)
@given(st.lists(STEPS, min_size=2, max_size=5))
def test_any_order_of_grading_marking_and_reweighing_gives_one_total(
    graded_once, tmp_path_factory, steps
):
    course = shutil.copytree(graded_once, tmp_path_factory.mktemp("order") / "course")
    share, points = 0, 4
    for step, value in [*steps, ("grade", 0)]:
        if step == "mark":
            mark(course, "ada", "proof_error", score=(share := value) * points)
        elif step == "points":
            configure(course, f"proof_error = {points} ", f"proof_error = {(points := value)} ")
            marks(course)  # any command gives the gradebook the new points
        else:
            assert main(["grade", NAME, "--jobs", "1", "--course", str(course)]) == 0
    assert (
        main(["feedback", "--course", str(course)])
        == main(["report", NAME, "--course", str(course)])
        == 0
    )
    with book(course) as opened:
        stock = opened.find_submission(NAME, "ada")
        totals = [stock.score - stock.late_submission_penalty, exported(course)["score"]]
    totals += [words(parsed(feedback_file(course, "ada")), "#total b")]
    totals += [words(parsed(course / f"reports/{NAME}.html"), "#students td:last-child").split()[0]]
    assert list(map(float, totals)) == pytest.approx([0.9 * (14 + share * points)] * 4, abs=1e-4)


def test_an_impossible_mark_is_held_back_from_every_export(marked, sq):
    lms.canvas_sheet(marked / "sheet.csv", [lms.Pupil(0, "First", "Sample")])
    lms.sheet(marked / "list.csv", [["id", "name"], ["ada", "First Sample"]])
    sq("roster", marked / "list.csv")
    for entered, said in [
        ({"score": 40}, "proof_error is marked 40 out of 4"),
        ({"score": -1}, "proof_error is marked -1 out of 4"),
        ({"score": 1, "extra": -5}, "proof_error adds up to -4"),
        ({"score": 4, "extra": 40}, "40 of extra credit"),
        ({"score": float("inf")}, "marked inf"),
    ]:
        mark(marked, "ada", "proof_error", **entered)
        row = exported(marked)
        assert (row["status"], row["score"]) == ("held", "") and said in row["review"]
        assert said in sq("grade", NAME) and said in sq("feedback")
        assert said in sq("export", NAME, "--sheet", marked / "sheet.csv", "--partial")
        assert "Sample" not in (marked / f"exports/{NAME}-canvas.csv").read_text()
    mark(marked, "ada", "proof_error", score=4, extra=1)
    assert (exported(marked)["score"], ada(marked).review) == ("17.1", [])
    sq("export", NAME, "--sheet", marked / "sheet.csv", "--partial")
    assert lms.rows_of(marked / f"exports/{NAME}-canvas.csv")[-1]["Conjunctions (501)"] == "17.10"
    mark(marked, "ada", "proof_error", score=4, extra=10)
    assert exported(marked)["review"].startswith("proof_error has 14 out of 4")


def test_settings_with_no_effect_are_named(marked, sq):
    configure(marked, SECTION, f'{SECTION}\nextensions = {{ "Adda" = 2 }}')
    with book(marked) as opened:  # as the formgrader's Edit does
        opened.update_or_create_assignment(NAME, duedate=datetime(2027, 2, 1))
    for command in ("grade", "export", "build"):
        said = sq(command, NAME)
        assert "gives Adda an extension" in said and "Did you mean ada?" in said
        assert "due on 01 Feb 2027" in said and "Due dates belong in course.toml" in said
    assert "Due dates" not in sq("grade", NAME)


@pytest.mark.parametrize(("old", "new"), [('seed = "', 'seed = "new'), ("_mb = 1024", "_mb = 999")])
def test_verdicts_under_another_seed_or_limit_do_not_count(marked, old, new):
    configure(marked, old, new)
    assert (exported(marked)["status"], exported(marked)["score"]) == ("not_graded", "")


def test_lateness_outlasts_the_files_that_told_of_it(marked, sq):
    (marked / f"submitted/ada/{NAME}/timestamp.txt").unlink()
    assert "review" not in sq("grade", NAME) and marks(marked) == {"ada": 16.2}


def test_a_marked_proof_that_comes_back_blank_earns_nothing(marked, sq):
    submit(marked, "ada", solved(marked, answers=[WASTEFUL]))
    sq("grade", NAME), sq("feedback")
    row, page = exported(marked), parsed(feedback_file(marked, "ada"))
    assert (row["raw_score"], row["review"]) == ("14.0", "")
    assert "not marked yet" not in page.text and words(page, "#proof_error h2 .figure") == "0 / 4"


@pytest.mark.parametrize("hooked", [True, False])
def test_generate_feedback_then_release_feedback(marked, sq, hooked):
    """A course that has taken the hook out gets nbgrader's page."""
    config = marked / "nbgrader_config.py"
    if not hooked:
        config.write_text(re.sub(r"c\.GenerateFeedback.*", "", config.read_text()))
    submit(marked, "untimed", solved(marked))
    sq("grade", NAME), sq("feedback")
    mark(marked, "ada", "proof_band", score=2)
    run("nbgrader", "generate_feedback", NAME, *["--force"] * (not hooked), cwd=marked)
    run("nbgrader", "release_feedback", NAME, cwd=marked)
    assert len(list(marked.glob("exchange/sqcourse/feedback/*.html"))) == 2
    page = parsed(feedback_file(marked, "ada"))
    assert words(page, "#total b") == "18" if hooked else "The total that counts" in page.text
