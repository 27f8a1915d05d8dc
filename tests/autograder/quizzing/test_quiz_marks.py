"""A quiz's marks come back safely, stay with their paper, and never touch the homework's total."""

from dataclasses import replace

import pytest

from support import lms
from support.courses import configure, marks, submit
from support.pages import parsed, words
from support.sums import NAME, SECTION, download, notebook

WORK = {"sums.py": b"def triple(n):\n    return 3 * n\n"}
PUPILS = [lms.Pupil(0, "Ann", "One"), lms.Pupil(1, "Bo", "Two")]


@pytest.fixture
def sq(quick, capsys):
    run = lms.command(quick, capsys)
    work = {each.email: (notebook(quick, "2 * n"), 1) for each in PUPILS}
    run("collect", NAME, download(quick, **work), "--times", "files")
    assert "sqcourse grade" in run("quiz", NAME, status=1)
    run("grade", NAME), run("quiz", NAME)
    return run


@pytest.fixture
def table(quick):
    return quick / "quizzes" / NAME / "marks.csv"


def filled(table, scores, to=None):
    rows = lms.rows_of(table)
    cells = [(row | {"score": score}).values() for row, score in zip(rows, scores, strict=False)]
    return lms.sheet(to or table.with_name("back.csv"), [list(rows[0]), *cells])


def quiz_column(quick, sq):
    sq("export", NAME)
    return [row["quiz"] for row in lms.rows_of(quick / "exports/sums.csv")]


def test_marks_have_their_own_column_and_show_in_the_history_and_the_report(quick, sq, table):
    before = marks(quick, NAME)
    assert quiz_column(quick, sq) == ["", ""]
    assert "8 rows changed" in sq("quiz", NAME, "--import", filled(table, "22210001"))
    assert quiz_column(quick, sq) == ["7.0", "1.0"] and marks(quick, NAME) == before
    said = sq("student", PUPILS[0].email)
    assert "Quiz, sitting 1: 7 / 8" in said and "quiz Q4 of sitting 1: no mark to 1." in said
    sq("report", NAME)
    report = parsed(quick / "reports/sums.html")
    assert [PUPILS[1].email in row.text for row in report.select("#quiz td:first-child")] == [True]
    assert "no evidence of cheating" in str(words(report, "#quiz"))


@pytest.mark.parametrize(
    ("scores", "message"), [("13", "from 0 to 2"), (["1", "=1+1"], "not a number")]
)
def test_one_bad_row_imports_nothing(quick, sq, table, scores, message):
    assert message in sq("quiz", NAME, "--import", filled(table, scores), status=1)
    assert quiz_column(quick, sq) == ["", ""]


def test_an_old_file_undoes_no_newer_mark(quick, sq, table):
    sq("quiz", NAME, "--import", filled(table, "1"))
    assert "changed to 2 here" in sq("quiz", NAME, "--import", filled(table, "2"), status=1)
    sq("quiz", NAME)
    old = filled(table, "1", quick / "old.csv")
    sq("quiz", NAME, "--import", filled(table, "2"))
    assert "0 rows changed" in sq("quiz", NAME, "--import", old)
    assert quiz_column(quick, sq) == ["2.0", ""]


def test_marks_that_were_typed_into_the_table_are_not_overwritten(sq, table):
    typed = filled(table, "12", table).read_text()
    assert "not imported" in sq("quiz", NAME, "--sitting", 2, status=1)
    assert table.read_text() == typed
    sq("quiz", NAME, "--import", table), sq("quiz", NAME, "--sitting", 2)


def test_a_paper_outlasts_a_resubmission_and_a_resit_replaces_its_mark(quick, sq, table):
    pages = [table.with_name(name) for name in ("papers.html", "key.html")]
    printed, first = [page.read_text() for page in pages], filled(table, "1111", quick / "one.csv")
    submit(quick, PUPILS[0].email, notebook(quick, "n * 4 / 2"), NAME)
    sq("grade", NAME), sq("quiz", NAME)
    assert [page.read_text() for page in pages] == printed
    assert "with 4 questions" in sq("quiz", NAME, "--questions", 2, status=1)
    sq("quiz", NAME, "--sitting", 2, "--questions", 2)
    assert "n * 4 / 2" in parsed(pages[0]).text
    sq("quiz", NAME, "--import", filled(table, "21")), sq("quiz", NAME, "--import", first)
    assert quiz_column(quick, sq) == ["3.0", ""]
    bare = lms.sheet(
        quick / "bare.csv", [["student_id", "question", "score"], [PUPILS[1].email, 1, 2]]
    )
    assert "--sitting" in sq("quiz", NAME, "--import", bare, status=1)
    assert "no mark yet" in sq("quiz", NAME, "--import", bare, "--sitting", 1)


def test_each_member_of_a_group_has_a_paper_of_their_own_on_its_code(quick, sq):
    (quick / "teams.csv").write_text(f"id,group\n{PUPILS[0].email},T\ncy,T\n")
    configure(quick, SECTION, f'{SECTION}\ngroups = "teams.csv"')
    said = sq("quiz", NAME)
    assert "3 papers" in said and "stands in" not in said


def test_an_lms_gets_the_quiz_in_a_column_of_its_own(quick, table, capsys):
    sq, pupils = lms.command(quick, capsys), [replace(each, files=WORK) for each in PUPILS]
    sheet = lms.canvas_sheet(quick / "canvas.csv", PUPILS, "12.00", "sums (501)")
    sq("collect", NAME, lms.canvas_zip(quick / "work.zip", pupils), "--roster", sheet)
    sq("grade", NAME), sq("quiz", NAME)
    assert "has no marks" in sq("export", NAME, "--quiz", "--sheet", sheet, status=1)
    sq("quiz", NAME, "--import", filled(table, "22211"))
    assert PUPILS[1].canvas_id in lms.section(
        sq("export", NAME, "--quiz", "--sheet", sheet), "Left out"
    )
    rows = lms.rows_of(quick / "exports/sums-quiz-canvas.csv")
    assert [row["sums quiz"] for row in rows] == ["8", "7.00"] and "sums (501)" not in rows[0]


def test_moodle_needs_the_quizs_own_worksheet(quick, capsys):
    sq = lms.command(quick, capsys)
    pupils = [lms.Pupil(0, "Ann", "One", files=WORK)]
    homework = lms.moodle_sheet(quick / "homework.csv", pupils, most="12.00")
    sq("collect", NAME, lms.moodle_zip(quick / "work.zip", pupils), "--roster", homework)
    sq("grade", NAME), sq("quiz", NAME)
    sq("quiz", NAME, "--import", filled(quick / "quizzes/sums/marks.csv", "2221"))
    said = sq("export", NAME, "--quiz", "--no-scale", "--sheet", homework, status=1)
    assert "worksheet of sums itself" in said
    sq("export", NAME, "--quiz", "--sheet", lms.moodle_sheet(quick / "quiz.csv", pupils, 2, "8.00"))
    assert lms.rows_of(quick / "exports/sums-quiz-moodle.csv")[0]["Grade"] == "7.00"
