"""`sqcourse export`, and `nbgrader export`."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqcourse.cli import main
from sqcourse.course import sheets
from sqcourse.export import plain
from support import lms
from support.courses import configure, run, solved
from support.lms import Pupil, canvas_sheet, moodle_sheet, rows_of, saved, section

COLUMN = "Conjunctions (501)"


def pupils(*marks, notebook=b"?"):
    """On time, late, unreadable and missing. `marks` are what the LMS has for them."""
    work = {"conjunctions.ipynb": notebook}
    made = [
        Pupil(1, "Zoë", "King, Jr.", work),
        Pupil(2, "=1+1", "@Li", work, late=True),
        Pupil(3, "Cy", "Doe", {"conjunctions.ipynb": b""}),
        Pupil(4, "Di", "Roe"),
    ]
    for pupil, mark in zip(made, marks, strict=False):
        pupil.mark = mark
    return made


@pytest.fixture(scope="module")
def graded(built_conjunctions, tmp_path_factory):
    """A graded course for each LMS."""
    folder = tmp_path_factory.mktemp("graded")
    everyone = pupils(notebook=json.dumps(solved(built_conjunctions, proof="QED")).encode())
    makers = {"canvas": (lms.canvas_zip, canvas_sheet), "moodle": (lms.moodle_zip, moodle_sheet)}
    for kind, (download, sheet) in makers.items():
        root = shutil.copytree(built_conjunctions, folder / kind)
        lms.set_deadline(root)
        given = download(folder / "in.zip", everyone), "--roster", sheet(folder / "s.csv", everyone)
        assert main(["collect", "conjunctions", *map(str, given), "--course", str(root)]) == 0
        assert main(["grade", "conjunctions", "--course", str(root)]) == 0
    return folder


@pytest.fixture
def canvas(graded, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(shutil.copytree(graded / "canvas", tmp_path / "course"))
    return lms.command(Path.cwd(), capsys)


@pytest.fixture
def moodle(graded, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(shutil.copytree(graded / "moodle", tmp_path / "course"))
    return lms.command(Path.cwd(), capsys)


SHEET, OUT = Path("sheet.csv"), Path("out.csv")
FILL = ("export", "--sheet", SHEET, "-o", OUT, "--partial")


def filled(column=COLUMN, delimiter=","):
    """Each pupil's cell, or None if their row is left out."""
    rows = rows_of(OUT, delimiter)
    by_id = {row.get("ID"): row[column] for row in rows}
    return (
        [by_id.get(p.canvas_id) for p in pupils()]
        if "Student" in rows[0]
        else [r[column] for r in rows[-4:]]
    )


def test_plain_marks_are_quoted_and_ungraded_work_is_blank(canvas):
    output = canvas("export")
    rows = rows_of(Path("exports/conjunctions.csv"))
    shown = ("last_name", "raw_score", "late_submission_penalty", "score", "status")
    assert [tuple(row[name] for name in shown) for row in rows] == [
        ("King, Jr.", "16.0", "0.0", "16.0", "graded"),
        ("'@Li", "16.0", "1.6", "14.4", "graded"),
        ("Doe", "", "", "", "unreadable"),
        ("Roe", "", "", "", "missing"),
    ]
    assert rows[1]["first_name"] == "'=1+1"
    assert "Not marked yet: " in rows[0]["note"]
    assert "is empty" in rows[2]["note"]
    assert section(output, "Proofs not yet") == "  1001, 1002\n"


def test_marks_given_by_hand_count_and_end_the_warning(canvas):
    from nbgrader.api import Gradebook

    with Gradebook("sqlite:///gradebook.db") as book:
        for grade in book.find_submission("conjunctions", "1002").notebooks[0].grades:
            if grade.name.startswith("proof_"):
                grade.manual_score, grade.needs_manual_grade = grade.max_score, False
        book.db.commit()
    canvas_sheet(SHEET, pupils())
    assert section(canvas(*FILL), "Proofs not yet") == "  1001\n"
    assert filled() == ["16.00", "22.50", None, None]


def test_nbgrader_exports_the_same_marks_and_its_own_assignments(canvas):
    from nbgrader.api import Gradebook
    from nbgrader.plugins import CsvExportPlugin

    from sqcourse.export.nbgrader_plugin import ExportPlugin

    with Gradebook("sqlite:///gradebook.db") as book:
        book.add_assignment("essay", duedate="2027-03-01 12:00:00")
        book.add_submission("essay", "1003", timestamp="2027-02-28 10:00:00")
        chosen = {"assignment": ["essay"], "student": [1003, "1004"]}
        CsvExportPlugin(to="stock.csv", **chosen).export(book)
        ExportPlugin(to="ours.csv", **chosen).export(book)
    ours, stock = rows_of(Path("ours.csv")), rows_of(Path("stock.csv"))
    assert list(ours[0]) == [*stock[0], "status", "review", "unmarked", "quiz"]
    assert [
        row.pop("status") + row.pop("review") + row.pop("unmarked") + row.pop("quiz")
        for row in ours
    ] == [
        "graded",
        "missing",
    ]
    assert ours == stock
    run("nbgrader", "export", cwd=Path.cwd())
    canvas("export", "-o", OUT)
    theirs = [row for row in rows_of(Path("grades.csv")) if row["assignment"] == "conjunctions"]
    assert theirs == [
        {name: row[name] for name in (*plain.COLUMNS, *plain.LAST_COLUMNS)} for row in rows_of(OUT)
    ]


def test_a_canvas_sheet_is_made_where_none_is_given(canvas):
    canvas("export", "--format", "canvas", "-o", OUT, "--partial")
    rows = rows_of(OUT)
    assert list(rows[0]) == [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Section",
        "conjunctions",
    ]
    marks = {row["ID"] or row["Student"]: row["conjunctions"] for row in rows}
    assert marks == {
        "Points Possible": "25",
        "1001": "16.00",
        "1002": "14.40",
    }


def test_a_persons_marks_are_kept_unless_overwritten_and_ex_always(canvas):
    canvas_sheet(SHEET, pupils("20", "EX", "3", "0"))
    assert "1001 (20, not 16)" in section(canvas(*FILL), "The sheet's own mark")
    assert filled() == [None] * 4
    canvas(*FILL, "--overwrite")
    assert filled() == ["16.00", None, None, None]


def test_an_earlier_exports_marks_are_updated_or_withdrawn(canvas):
    canvas_sheet(SHEET, pupils())
    canvas(*FILL)
    OUT.replace(SHEET)
    configure(Path(), "percent_per_day = 10", "percent_per_day = 50")
    saved(Path("submitted/1001/conjunctions/conjunctions.ipynb"), b"")
    assert "1001" in section(canvas(*FILL), "An earlier export's mark is now blank")
    assert filled() == ["", "8.00", None, None]


def test_another_maximum_needs_a_choice(canvas):
    canvas_sheet(SHEET, pupils(), most="100,00", delimiter=";")
    assert "out of 25 here and 100 in the sheet" in canvas(*FILL, status=1)
    assert not OUT.exists()
    canvas(*FILL, "--scale")
    assert filled(delimiter=";") == ["64,00", "57,60", None, None]
    canvas(*FILL, "--no-scale")
    assert filled(delimiter=";") == ["16,00", "14,40", None, None]


def test_the_canvas_column_is_found_named_or_added(canvas):
    canvas_sheet(SHEET, pupils(), title="HW 2: Conjunctions (9)")
    canvas(*FILL)
    assert filled("HW 2: Conjunctions (9)")[0] == "16.00"
    saved(SHEET, SHEET.read_bytes().replace(b"Quiz", b"Conjunctions quiz"))
    assert "has 2 columns" in canvas(*FILL, status=1)
    canvas_sheet(SHEET, pupils(), title="HW 2 (9)")
    assert "new column" in canvas(*FILL)
    assert filled("conjunctions")[0] == "16.00" and "HW 2 (9)" not in OUT.read_text()
    for name in ("hw 2", "HW 2 (9)", "9"):
        canvas(*FILL, "--column", name)
        assert filled("HW 2 (9)")[0] == "16.00"
    assert "HW 2 (9)" in canvas(*FILL, "--column", "HW 3", status=1)


def test_work_under_a_login_finds_its_row_and_no_mark_is_dropped_silently(canvas):
    for student in ("s0004", "visitor"):
        shutil.copytree("submitted/1001", f"submitted/{student}")
    canvas("grade", "conjunctions")
    canvas_sheet(SHEET, pupils())
    assert section(canvas(*FILL), "Handed in conjunctions, but not in the sheet") == "  visitor\n"
    assert filled()[3] == "16.00"


GERMAN = [
    *("ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Bewertung", "Bestwertung"),
    *("Bewertung kann geändert werden", "Zuletzt geändert (Abgabe)", "Texteingabe online"),
    *("Zuletzt geändert (Bewertung)", "Feedback als Kommentar"),
]
OTHER = [
    "Nr",
    "Naam",
    "Adres",
    "Stand",
    "Cijfer",
    "Hoogste",
    "Vrij",
    "Tijd (a)",
    "Tekst",
    "Tijd (b)",
    "Noot",
]


@pytest.mark.parametrize("header", [lms.MOODLE_HEADER, GERMAN, OTHER], ids=lambda names: names[4])
def test_a_worksheet_goes_back_with_commas_in_its_own_language(moodle, header):
    moodle_sheet(SHEET, pupils(), most="25,00", header=header, delimiter=";", text="=SUM(A1)")
    saved(SHEET, SHEET.read_bytes().replace(b"Participant ", b"Teilnehmer/in"))
    moodle(*FILL)
    assert filled(header[4]) == ["16,00", "14,40", "", ""]
    assert filled(header[1])[1] == "'=1+1 @Li"
    kept = [filled(title)[0] for title in header[8:]]
    assert kept == ["'=SUM(A1)", "-", "- see me,\nplease"]


def test_moodle_gets_no_mark_above_its_maximum(moodle):
    moodle_sheet(SHEET, pupils(), most="15.00")
    assert "s0001" in section(moodle(*FILL, "--no-scale"), "Capped")
    assert filled("Grade") == ["15.00", "14.40", "", ""]


def test_a_locked_mark_is_pointed_out(moodle):
    saved(SHEET, moodle_sheet(SHEET, pupils()).read_bytes().replace(b",Yes,", b",No,", 1))
    assert section(moodle(*FILL), "Locked") == "  s0001@example.edu\n"


def test_the_wrong_sheet_or_file_is_refused(moodle):
    assert "only its own sheet" in moodle("export", "--format", "moodle", status=1)
    assert "No student has a Canvas ID" in moodle("export", "--format", "canvas", status=1)
    moodle_sheet(SHEET, pupils(), week=2)
    assert "its own worksheet" in moodle(*FILL, status=1)
    moodle_sheet(SHEET, pupils())
    assert "not a Canvas gradebook" in moodle(*FILL, "--format", "canvas", status=1)
    assert "different files" in moodle("export", "--sheet", SHEET, "-o", SHEET, status=1)
    assert "for one assignment" in moodle(*FILL, "conjunctions", "simulation", status=1)
    assert not OUT.exists()


def test_feedback_is_zipped_for_those_canvas_can_return_it_to(canvas, tmp_path):
    canvas(
        "collect",
        "conjunctions",
        saved(tmp_path / "in.zip", lms.zipped({"roedi_1004_link.html": "x"})),
    )
    saved(Path("submitted/1002/conjunctions/more.py"), "x = 1")
    export = "export", "--format", "canvas", "--feedback", "pages.zip"
    assert section(canvas(*export), "No feedback page, as the proofs") == "  1001\n"
    output = canvas(*export, "--partial")
    with zipfile.ZipFile("pages.zip") as archive:
        assert archive.namelist() == [
            "kingjrzoe_1001_1000100_conjunctions-feedback.html",
            "doecy_1003_1000300_conjunctions-feedback.html",
        ]
    assert "1002" in section(output, "No feedback page")
    assert "1004" in section(output, "Canvas has no uploaded file")


@given(st.text("=+-@ \t\r1a", max_size=6))
def test_no_text_starts_a_formula(text):
    cell = plain.inert(text)
    assert cell.removeprefix("'") == text
    assert cell == "-" or not cell.lstrip().startswith(tuple("=+-@"))


@given(st.integers(-(10**7), 10**7))
def test_a_mark_reads_the_same_with_a_point_or_a_comma(cents):
    english = f"{cents / 100:,.2f}"
    german = english.translate(str.maketrans(",.", ".,"))
    assert sheets.number(english) == sheets.number(german) == cents / 100


def test_an_excusal_goes_to_canvas_and_can_be_taken_back(canvas):
    canvas_sheet(SHEET, pupils())
    configure(
        Path(),
        "[assignments.conjunctions]",
        '[assignments.conjunctions]\nexcused = ["1001", "1004"]',
    )
    canvas(*FILL)
    assert filled() == ["EX", "14.40", None, "EX"]
    canvas_sheet(SHEET, pupils("EX", "14.40", "", "EX"))
    configure(Path(), '"1001", ', "")
    canvas(*FILL)
    assert filled() == ["16.00", "14.40", None, "EX"]
