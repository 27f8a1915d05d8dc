"""Class lists as they are saved, and who is taken for whom."""

import tempfile
from datetime import datetime, timezone
from itertools import permutations
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqcourse.course import CourseError
from sqcourse.intake import register
from sqcourse.lms import rosters
from support import lms
from support.courses import students
from support.lms import Pupil, canvas_sheet, canvas_zip, moodle_sheet, moodle_zip, saved, section

CLEAN = 'id,first_name,last_name,email\n007,Zoë,Müller,z@example.edu\n010,Ada,"King, Jr.",\n'
PEOPLE = [("007", "Zoë", "Müller", "z@example.edu"), ("010", "Ada", "King, Jr.", "")]


def with_delimiter(mark):
    return CLEAN.replace(",", mark).replace(f"King{mark}", "King,")


def work(n):
    return {"w.py": f"def learn_conjunction(s, e):\n    return {n}\n".encode()}


@pytest.fixture
def sq(course, capsys):
    return lms.command(course, capsys)


def read(path):
    found = rosters.distinct(rosters.read(path))
    return [(p.wanted, p.first_name, p.last_name, p.email) for p in found]


def filed(course, assignment="conjunctions"):
    """Whose work is under each id."""
    found = course.glob(f"submitted/*/{assignment}/w.py")
    return {path.parts[-3]: int(path.read_text().split()[-1]) for path in found}


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": with_delimiter(";").replace('"', ""),
    "tabs": with_delimiter("\t"),
    "sep line": "sep=;\n" + with_delimiter(";"),
    "bare commas": CLEAN.replace("\n010", "\n,,,\n\n010") + ",,,\n" * 30_000,
    "title": "Class list (spring),,,\n\n" + CLEAN,
    "margins": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "padding": with_delimiter(", ").replace("Zoë", "\u00a0Zoë\u200b "),
    "headings": CLEAN.replace(
        "id,first_name,last_name,email", "Student ID,Given Name,SURNAME,E-mail"
    ),
    "guarded zeros": CLEAN.replace("007", '"=""007"""').replace("010", "'010"),
    "pasted twice": CLEAN + CLEAN,
    "short row": CLEAN.removesuffix(",\n"),
    "one name": 'email,name,id\nz@example.edu,Zoë Müller,007\n,"King, Jr., Ada",010\n',
}


@pytest.mark.parametrize("form", SAME)
def test_a_list_reads_the_same_however_it_is_saved(tmp_path, form):
    assert read(saved(tmp_path / "list.csv", SAME[form])) == PEOPLE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (lms.zipped({"xl/workbook.xml": b""}), "workbook"),
        ("\ufeff\n", "is empty"),
        ("id,name\n", "from 1 to"),
        ("007,Zoë\n", "no header row"),
        ("first name,last name\nA,B\n", "no column of ids"),
        (CLEAN.replace('"', "").replace("Jr.,", "Jr.,a@b"), "line 3: more cells"),
        (CLEAN.replace('Jr."', "Jr."), "line 3: a quotation mark"),
        (CLEAN.replace("010", "007"), "line 3: this student has the id of the one on line 2"),
        (CLEAN.replace("010", ""), "line 3: there is no id"),
        (CLEAN.replace("010", "1.23457E+11"), "line 3: a spreadsheet has turned"),
        (CLEAN + "Total,2,,\n", "line 4: 'Total' looks like a note"),
        (CLEAN + "```\n", "looks like a note"),
        (CLEAN.replace("email", "ID"), "two columns named"),
        ("id,canvas_id\na,7\nb,7\n", "the id of the one on line 2"),
        ("id\n" + "".join(f"s{n}\n" for n in range(21_000)), "more than 20,000 rows"),
    ],
    ids=lambda value: value if len(value) < 30 and isinstance(value, str) else "",
)
def test_a_list_that_cannot_be_trusted_says_why(tmp_path, content, cause):
    with pytest.raises(CourseError, match=cause):
        rosters.read(saved(tmp_path / "list.csv", content))


NAMES = st.text("aé明 ,;\"'-.", min_size=1, max_size=12).map(
    lambda text: " ".join(f"x{text}".split())
)


@given(
    st.dictionaries(
        st.text("0123456789", min_size=1, max_size=12), st.tuples(NAMES, NAMES), min_size=1
    ),
    st.sampled_from(",;\t"),
)
def test_ids_and_names_survive_any_delimiter(listed, delimiter):
    rows = [["id", "first name", "last name"], *([id_, *name] for id_, name in listed.items())]
    with tempfile.TemporaryDirectory() as folder:
        found = read(lms.sheet(Path(folder, "list.csv"), rows, delimiter))
    assert found == [(id_, *name, "") for id_, name in listed.items()]


@given(st.text())
def test_every_id_is_one_plain_folder_name(text):
    id_ = register.safe_id(text)
    assert 0 < len(id_.encode()) < 200
    assert not set(id_) & set('/\\*?[]:<>|"+ \0\n')
    assert id_[0] not in ".-@"
    assert not id_.endswith(".")


@pytest.mark.parametrize("reverse", [False, True])
def test_lms_sheets_read_in_any_order_of_columns(tmp_path, reverse):
    ada = Pupil(7, "Ada", "King, Jr.", work(7))
    paths = canvas_sheet(tmp_path / "c.csv", [ada]), moodle_sheet(tmp_path / "m.csv", [ada])
    for path in paths if reverse else ():
        rows = lms.rows_of(path)
        lms.sheet(path, [list(rows[0])[::-1], *(list(row.values())[::-1] for row in rows)])
    assert read(paths[0]) == [("1007", "Ada", "King, Jr.", "")]
    assert read(paths[1]) == [(ada.email, "Ada", "King, Jr.", ada.email)]
    ((_, person),) = rosters.read(paths[1], ZoneInfo("UTC")).people
    assert person.handed_in == datetime(2027, 1, 31, 23, 59, tzinfo=timezone.utc)


@pytest.mark.parametrize(
    ("text", "hour"),
    [
        ("Monday, 1 February 2027, 12:05 AM", 0),
        ("Monday, February 1, 2027, 12:05 pm", 12),
        ("Montag, 1. Februar 2027, 23:05", 23),
        ("lundi 1 février 2027, 09:05", 9),
        ("lunes, 1 de febrero de 2027, 23:05", 23),
        ("2027-02-01 07:05", 7),
        ("01/02/2027 07:05", None),
        ("2027-02-01", None),
        ("1 February 2027, 7:05 IST", None),
        ("maanantaina 1. helmikuuta 2027, 07.05", None),
    ],
)
def test_a_worksheets_time_is_read_or_refused(tmp_path, text, hour):
    path, zone = (
        moodle_sheet(tmp_path / "m.csv", [Pupil(1, "A", "B", work(1))]),
        ZoneInfo("Asia/Tokyo"),
    )
    saved(path, path.read_bytes().replace(lms.ON_TIME.encode(), text.encode()))
    if hour is None:
        with pytest.raises(CourseError, match="line 2"):
            rosters.read(path, zone)
    else:
        assert rosters.read(path, zone).people[0][1].handed_in == datetime(
            2027, 2, 1, hour, 5, tzinfo=zone
        )


def test_a_list_may_hold_ids_alone(tmp_path):
    (tmp_path / "list.csv").write_text("id\n007\n010\n")
    assert read(tmp_path / "list.csv") == [("007", "", "", ""), ("010", "", "", "")]


def test_nbgrader_sees_the_list_and_a_second_list_removes_nobody(course, sq, tmp_path):
    from nbgrader.api import Gradebook

    assert "2 students, 2 new" in sq("roster", saved(tmp_path / "a.csv", CLEAN))
    output = sq("roster", saved(tmp_path / "b.csv", "id,email\n010,ada@example.edu\n"))
    assert "007" in section(output, "In the course but not")
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        found = [(s.id, s.first_name, s.last_name, s.email) for s in book.students]
    assert sorted(found) == [PEOPLE[0], ("010", "Ada", "King, Jr.", "ada@example.edu")]


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize(
    ("download", "sheet"), [(canvas_zip, canvas_sheet), (moodle_zip, moodle_sheet)]
)
def test_namesakes_stay_apart_in_any_order(course, sq, tmp_path, download, sheet, order):
    pupils = [Pupil(n, "Wei", "Zhang", work(n)) for n in (1, 2)] + [Pupil(3, "Wei", "Zhang")]
    steps = [
        ("collect", "conjunctions", download(tmp_path / "1.zip", pupils[:1])),
        ("collect", "conjunctions", download(tmp_path / "2.zip", pupils[1:])),
        ("roster", sheet(tmp_path / "sheet.csv", pupils)),
    ]
    for step in order:
        sq(*steps[step])
    assert len(students(course)) == 3
    assert sorted(filed(course).values()) == [1, 2]
    for id_, n in filed(course).items():
        student = students(course)[id_]
        assert (student.keys.get("canvas") or student.email) in (str(1000 + n), pupils[n - 1].email)


@pytest.mark.parametrize("list_first", [True, False])
def test_a_student_number_is_not_taken_for_another_persons_canvas_id(
    course, sq, tmp_path, list_first
):
    steps = [
        ("roster", saved(tmp_path / "list.csv", "id,name\n1001,Bo Li\n")),
        (
            "collect",
            "conjunctions",
            canvas_zip(tmp_path / "in.zip", [Pupil(1, "Ada", "King", work(1))]),
        ),
    ]
    for step in steps if list_first else steps[::-1]:
        sq(*step)
    (ada,) = filed(course)
    assert {id_: s.name for id_, s in students(course).items() if id_ != ada} in (
        {"1001": "Bo Li"},
        {"1001-2": "Bo Li"},
    )


@pytest.mark.parametrize("download", [canvas_zip, moodle_zip])
def test_a_name_is_trusted_only_where_it_is_unique(course, sq, tmp_path, download):
    listed = "id,name\n01,Zoë O'Neil\n02,Wei Zhang\n03,Wei Zhang\n04,Al Kim\n"
    sq("roster", saved(tmp_path / "list.csv", listed))
    names = [("Zoë", "O'Neil"), ("Wei", "Zhang"), ("Al", "Kim"), ("Al", "Kim")]
    pupils = [Pupil(n, *name, work(n)) for n, name in enumerate(names)]
    output = sq("collect", "conjunctions", download(tmp_path / "in.zip", pupils))
    assert section(output, "Matched to the class list by name") == "  01 (Zoë O'Neil)\n"
    assert len(filed(course)) == 4
    assert filed(course).keys() & {"01", "02", "03", "04"} == {"01"}


def test_a_list_may_give_canvas_ids_beside_its_own(course, sq, tmp_path):
    sq("roster", saved(tmp_path / "list.csv", "id,name,canvas_id\n007,A King,1001\n"))
    pupil = Pupil(1, "Ada", "Byron", work(1))
    sq("collect", "conjunctions", canvas_zip(tmp_path / "in.zip", [pupil]))
    assert filed(course) == {"007": 1}


def test_adding_canvas_ids_to_a_list_settles_who_a_namesake_is(course, sq, tmp_path):
    listed = tmp_path / "list.csv"
    download = canvas_zip(tmp_path / "in.zip", [Pupil(1, "Wei", "Zhang", work(1))])
    saved(listed, "id,name\na,Wei Zhang\nb,Wei Zhang\n")
    sq("collect", "conjunctions", download, "--roster", listed)
    assert filed(course) == {"1001": 1}
    saved(listed, "id,name,canvas_id\na,Wei Zhang,1002\nb,Wei Zhang,1001\n")
    for _ in range(2):
        sq("collect", "conjunctions", download, "--roster", listed)
        assert filed(course) == {"1001": 1, "b": 1}
        assert students(course).keys() == {"1001", "a", "b"}


@pytest.mark.parametrize("with_worksheets", [True, False])
def test_moodle_numbers_are_no_user_ids(course, sq, tmp_path, with_worksheets):
    first, second = (Pupil(n, "Wei", "Zhang", work(n)) for n in (1, 2))
    weeks = [("conjunctions", [first]), ("simulation", [second]), ("parities", [first])]
    for week, (name, pupils) in enumerate(weeks, 1):
        sheet = moodle_sheet(tmp_path / "sheet.csv", [first, second], week)
        download = moodle_zip(tmp_path / "in.zip", pupils, week)
        sq("collect", name, download, *["--roster", sheet] * with_worksheets)
    ids = [next(iter(filed(course, name))) for name, _ in weeks]
    assert (
        ids == [first.email, second.email, first.email] if with_worksheets else len(set(ids)) == 3
    )


def test_ids_that_would_share_a_folder_stay_apart(course, sq, tmp_path):
    listed = saved(tmp_path / "list.csv", "id,name\nAnn,A\nann,B\na/b,C\na b,D\n../x,E\n")
    for _ in range(2):
        sq("roster", listed)
        found = {id_: student.name for id_, student in students(course).items()}
        assert found == {"Ann": "A", "ann-2": "B", "a-b": "C", "a-b-2": "D", "x": "E"}
