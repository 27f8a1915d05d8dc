"""`sqcourse marks`, and the rubrics that authors write."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqcourse.authoring import rubrics
from sqcourse.bridge import term
from sqcourse.course import catalogue
from sqcourse.marking import table
from support import lms
from support.courses import marks
from support.pages import mark

NAME, HEADER = "conjunctions", "student_id,proof,score,comment,marker\n"


@pytest.fixture
def sq(course, capsys):
    return lms.command(course, capsys)


def test_marks_go_out_and_come_back(course, sq):
    mark(course, "002", "proof_band", score=1, comment="=1+1")
    sq("marks", NAME, "-o", file := course / "marks.csv")
    rows = lms.rows_of(file)
    assert len(rows) == 18 and tuple(rows[0]) == table.COLUMNS
    assert list(rows[6].values())[:7] == [
        "002",
        "proof_band",
        "1",
        "'=1+1",
        "formgrader",
        "3",
        "marked",
    ]
    assert [row["state"] for row in rows[9:12]] == ["unmarked", "blank", "blank"]
    assert "0 rows changed" in sq("marks", NAME, "--import", file)
    file.write_text(
        '\ufeffStudent ID;Proof;Score;Marker\r\n003;proof_band;"2,5";Ann\r\n002;proof_band;;\r\n'
    )
    assert "1 row changed" in sq("marks", NAME, "--import", file)
    assert (marks(course)["003"], marks(course)["002"]) == (2.5, 1)
    assert "003,proof_band,2.5,,Ann" in sq("marks", NAME)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("3,proof_band,1", "Did you mean 003?"),
        ("003,proof_bnad,1", "Did you mean proof_band?"),
        ("003,proof_band,40", "not a number from 0 to 3"),
        ("003,proof_band,2/3", "not a number from 0 to 3"),
        ("002,proof_band,2", "line 2 gives 002 another mark"),
        ("cut,proof_band,1", "not graded"),
    ],
)
def test_a_bad_row_changes_nothing_and_is_named(course, sq, row, cause):
    before = sq("marks", NAME)
    (course / "m.csv").write_text(f"{HEADER}002,proof_band,1\n{row}\n")
    said = sq("marks", NAME, "--import", course / "m.csv", status=1)
    assert "m.csv, line 3: " in said and cause in said and sq("marks", NAME) == before


@settings(max_examples=25)
@given(st.text("=+-@'\",;\n é$x", min_size=1, max_size=8).map(str.strip).filter(bool))
def test_any_comment_survives_a_round_trip(graded_class, tmp_path_factory, comment):
    folder = tmp_path_factory.mktemp("trip")
    large = shutil.ignore_patterns("release", "source", "autograded")
    course = shutil.copytree(graded_class, folder / "course", ignore=large)
    mark(course, "002", "proof_band", score=1, comment=comment)
    with term.opened(course) as opened:
        (folder / "m.csv").write_text(before := table.dumps(opened, NAME), newline="")
        assert table.load(opened, NAME, folder / "m.csv").changed == 0
        assert table.dumps(opened, NAME) == before


@pytest.mark.parametrize("name", catalogue.names())
def test_every_built_in_rubric_adds_up(name):
    assignment = catalogue.load(name)
    for proof in assignment.proofs:
        model, items = rubrics.split((assignment.solutions / f"{proof.name}.md").read_text(), 1)
        assert sum(share for _, share in items) == pytest.approx(1) and "%:" not in model


def test_a_rubric_may_be_in_points_and_have_deductions_and_notes():
    text = "So.\n\n## Rubric\n\nBe kind.\n\n* **1.5 points**: the\n  bound.\n- -25%: circular.\n"
    assert rubrics.split(text, 3) == (
        "So.\n\n## Rubric\n\nBe kind.",
        [("The bound.", 0.5), ("Circular.", -0.25)],
    )
