"""A term: groups, second thoughts, the record of them, and what is left to do."""

import json
import shutil

import pytest

from sqcourse.authoring import rubrics
from sqcourse.course import catalogue
from support import lms
from support.courses import cell, configure, known, marks, results, solved, submit
from support.desk import Marker, serving
from support.pages import feedback_file, mark, parsed, words

NAME, SECTION = "conjunctions", "[assignments.conjunctions]"
WASTEFUL = known(NAME, "learn_conjunction/epsilon_squared")  # loses learns_within_limits, 2
WRONG = known(NAME, "learn_conjunction/significant_only")  # loses the task, 8


@pytest.fixture
def sq(course, capsys):
    configure(course, SECTION, f"{SECTION}\ndue = 2027-02-01T12:00:00")
    configure(course, "percent_per_day = 0", "percent_per_day = 10")
    lms.sheet(
        course / "list.csv",
        [["id", "name"], *([each, f"{each} Sample"] for each in ("ann", "bo", "cy", "di"))],
    )
    run = lms.command(course, capsys)
    run("roster", course / "list.csv")
    return run


def collect(sq, course, name, **hand_ins):
    """Each is a notebook, and the day of February on whose morning it came."""
    folder = course.parent / "download"
    shutil.rmtree(folder, ignore_errors=True)
    for student, (notebook, day) in hand_ins.items():
        (folder / student).mkdir(parents=True)
        (folder / student / f"{student}.ipynb").write_text(json.dumps(notebook))
        (folder / student / "timestamp.txt").write_text(f"2027-02-{day:02} 11:00 UTC")
    return sq("collect", name, folder, "--times", "files")


def test_a_term_of_two_assignments(sq, course):
    sq("new", "again", "--from", NAME)
    (course / "pairs.csv").write_text("id,group\nann,1\nbo,1\ncy,2\ndi,2\n")
    configure(course, "slip_days = 0", "slip_days = 3")
    configure(course, SECTION, f'{SECTION}\ngroups = "pairs.csv"\nextensions = {{ bo = 2 }}')
    configure(
        course,
        "[assignments.again]",
        '[assignments.again]\ndue = 2027-02-10T12:00:00\nkeep = "best"',
    )
    assert "Next: sqcourse build again" in sq("status")
    sq("build", "again")
    first = solved(course, answers=[WASTEFUL], proof="Ours.")
    collect(sq, course, NAME, ann=(first, 3), di=(solved(course, answers=[WRONG]), 6))
    assert f"Next: sqcourse grade {NAME}" in sq("status")
    sq("grade", NAME)
    assert "3 answers to mark.\n  Next: sqcourse mark" in sq("status")
    (course / "m.csv").write_text(
        "student_id,proof,score,marker\nbo,proof_band,3,Ta\nbo,proof_error,2,Ta\n"
    )
    sq("marks", NAME, "--import", course / "m.csv")
    configure(
        course, SECTION, f'{SECTION}\nwaive = ["learns_within_limits"]\ndrop = ["proof_one_query"]'
    )
    good, poor = (solved(course, "again", answers=answers) for answers in ([], [WRONG]))
    collect(sq, course, "again", ann=(good, 13), bo=(good, 10), cy=(poor, 10))
    collect(sq, course, "again", bo=(poor, 11), cy=(good, 12))
    sq("grade", "again")
    more = 'excused = ["di"]\nadjust = { cy = { points = -1.5, reason = "No citation." } }'
    configure(course, "[assignments.again]", f"[assignments.again]\n{more}")
    assert f"Next: sqcourse feedback {NAME}" in sq("status")
    sq("feedback"), sq("export")
    # Worked out by hand. The first pair has 14 + 5 + 2 waived, two days late: Ann spends two slip
    # days, and Bo has an extension. The second has 8 + 2, five days late, of which two cost 10%.
    # Then Ann's last slip day leaves two of three days; Bo's first hand-in is his best; Cy's second
    # is, though two days late with no slip day left.
    assert {
        (r["assignment"], r["student_id"]): (r["score"], r["max_score"])
        for r in lms.rows_of(course / "exports/grades.csv")
    } == {
        **{(NAME, "ann"): ("21.0", "23.0"), (NAME, "bo"): ("21.0", "23.0")},
        **{(NAME, "cy"): ("8.0", "23.0"), (NAME, "di"): ("8.0", "23.0")},
        **{("again", "ann"): ("12.8", "25.0"), ("again", "bo"): ("16.0", "25.0")},
        **{("again", "cy"): ("11.3", "25.0"), ("again", "di"): ("", "25.0")},
    }
    assert sq("status").count("Nothing is left.") == 2
    page = parsed(feedback_file(course, "bo"))
    assert words(page, "#total") == "21 / 23" and words(page, "#waive .figure") == "+2"
    assert "Ours." in words(page, ".written") and page.select("#group") and page.select("#drop")
    assert "number 1" in words(parsed(feedback_file(course, "bo", "again")), "#keep")
    record = sq("student", "cy")
    for said in (
        "Slip days: 3 of 3",
        "Group 2: cy, di",
        "Hand-in 2: 12 Feb 2027",
        "total 12.8 to 11.3. Adjusted by the instructor: No citation.",
    ):
        assert said in record
    assert "Ta: proof_band no mark to 3" in sq("student", "ann")
    assert "Did you mean ann?" in sq("student", "anne", status=1)
    mark(course, "ann", "proof_error", score=4)
    assert f"Next: sqcourse feedback {NAME}" in sq("status")


def test_each_second_thought_works_after_marking_and_can_be_taken_back(sq, course):
    collect(sq, course, NAME, ann=(solved(course, proof="First."), 1))
    sq("grade", NAME)
    mark(course, "ann", "proof_band", score=3), mark(course, "ann", "proof_error", score=4)
    second = solved(course, answers=[WRONG], proof="First.")
    cell(second, "proof_error")["source"] = "Second."
    collect(sq, course, NAME, ann=(second, 2))
    sq("grade", NAME)
    mark(course, "ann", "proof_error", score=1), mark(course, "ann", "proof_one_query", score=2)
    settings, before = (course / "course.toml").read_text(), 0.9 * (8 + 6)
    for line, total in [
        ('waive = ["learn_conjunction", "learns_within_limits", "proof_error"]', 0.9 * 25),
        ('drop = ["harmful_literals"]\nwaive = ["harmful_literals"]', 0.9 * 10),
        ('excused = ["ann"]', "excused"),
        ('adjust = { ann = { points = -99, reason = "Why." } }', 0),
        ('keep = "best"', 16 + 3 + 4 + 2),
        ("", before),
    ]:
        (course / "course.toml").write_text(settings.replace(SECTION, f"{SECTION}\n{line}"))
        assert marks(course)["ann"] == pytest.approx(total)
    configure(course, "slip_days = 0", "slip_days = 1")
    assert marks(course)["ann"] == 14


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('waive = ["learns_within_limit"]', "Did you mean learns_within_limits?"),
        ('drop = ["proof_bnad"]', "Did you mean proof_band?"),
        ('excused = ["anne"]', "Did you mean ann?"),
        ("excused = [123]", "each in quotes"),
        ('adjust = { boo = { points = 1, reason = "x" } }', "Did you mean bo?"),
        ("adjust = { bo = { points = 1 } }", "needs both parts"),
        ('keep = "highest"', '"latest" or "best"'),
        ('groups = "none.csv"', "is not there"),
    ],
)
def test_a_misspelt_thought_is_an_error(sq, course, line, said):
    configure(course, SECTION, f"{SECTION}\n{line}")
    assert said in sq("export", NAME, status=1)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("\ufeffPairs\r\n\r\nID;Group Name\r\n ann ;Red\r\nBO;red\r\ncy;\r\n", ""),
        ("id,group\nann,1\nbo,1\nann,2\n", "line 4: ann is in 2, and on line 2 in 1"),
        ("id,group\nann,1\nboo,1\n", "line 3: no student has the id boo. Did you mean bo?"),
        ("id,group\nann,\n", "puts nobody in a group"),
        ("id,partner\nann,bo\n", "needs a column id and a column group"),
    ],
)
def test_a_file_of_groups_gives_the_clean_result_or_names_the_cause(sq, course, text, said):
    (course / "g.csv").write_text(text, newline="")
    configure(course, SECTION, f'{SECTION}\ngroups = "g.csv"')
    assert said in sq("export", NAME, status=int(bool(said)))
    if not said:
        groups = [each.group and each.group.members for each in results(course, NAME)]
        assert groups == [("ann", "bo"), ("ann", "bo"), None, None]


def test_the_same_work_is_marked_once_and_different_work_is_reported(sq, course):
    (course / "g.csv").write_text("id,group\nann,1\nbo,1\ncy,1\n")
    notebook = solved(course, proof="Ours.")
    collect(sq, course, NAME, ann=(notebook, 3), bo=(notebook, 1))
    sq("grade", NAME)
    mark(course, "bo", "proof_band", score=3)
    configure(course, SECTION, f'{SECTION}\ngroups = "g.csv"')
    assert "1 checked now" in sq("grade", NAME, "--force")
    assert marks(course) == {"ann": 19, "bo": 19, "cy": 19, "di": "missing"}
    with serving(course, "Ta") as (links, _):
        assert [p["answers"] for p in Marker(links["Ta"]).ask("overview")["proofs"]] == [1, 1, 1]
    submit(course, "ann", solved(course, answers=[WRONG]), name="ann.ipynb")
    assert "ann and bo handed in different work" in sq("grade", NAME)
    assert marks(course) == {"ann": 6.4, "bo": 19, "cy": "held", "di": "missing"}


def test_solutions_have_no_rubric_and_warn_of_an_open_deadline(sq, course):
    configure(course, "2027-02-01T12:00:00", "2020-01-01")
    assert "Warning" not in sq("solutions", NAME)
    page = parsed(course / f"exports/{NAME}-solutions.html")
    assert "harmful.add" in page.text and "Rejected positives" in page.text and page.select("math")
    _, items = rubrics.split((catalogue.load(NAME).solutions / "proof_error.md").read_text(), 4)
    assert not any(word in page.text for word in ("SOLUTION", "Rubric", "%:", items[3][0][5:]))
    configure(course, SECTION, f"{SECTION}\nextensions = {{ bo = 2999-01-01 }}")
    assert "the extension of bo is still open" in sq("solutions", NAME)
    configure(course, "2020-01-01", "2998-01-01")
    assert "the deadline is still open" in sq("solutions", NAME)
