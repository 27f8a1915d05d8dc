"""`sqcourse collect`: layouts, resubmissions and times."""

import json
import shutil

import pytest

from sqcourse.course import catalogue
from sqcourse.ledger.store import Store
from support import lms
from support.courses import marks, results, run, solved
from support.lms import Pupil, canvas_zip, moodle_sheet, moodle_zip, saved, section, zipped

FIRST, SECOND, THIRD = (
    f"def learn_conjunction(s, e):\n    return {n}\n".encode() for n in (1, 2, 3)
)


@pytest.fixture
def sq(course, capsys):
    return lms.command(course, capsys)


def ada(content=FIRST, name="work.py", **more):
    return Pupil(1, "Ada", "King", {name: content}, **more)


def held(course, student):
    folder = course / "submitted" / student / "conjunctions"
    found = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
    return {name: path.read_bytes() for name, path in found.items() if name != "placeholder.ipynb"}


def kept(course, digests):
    return {name: Store(course / "files").get(digest) for name, digest in digests.items()}


def snapshot(course):
    found = (p for p in course.rglob("*") if p.is_file() and p.suffix not in (".lock", ".db"))
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in found}


def only(course):
    (result,) = results(course, "conjunctions")
    return result


@pytest.mark.parametrize(
    ("entry", "student", "file", "late"),
    [
        ("kingada_7_90_work.py", "7", "work.py", False),
        ("kingada_LATE_7_90_hw_1_2_final.py", "7", "hw_1_2_final.py", True),
        ("king--ada_late_7_90_work.py", "7", "work.py", True),
        ("de_la_cruz_7_90_my_LATE_1_2_x.py", "7", "my_LATE_1_2_x.py", False),
        ("_7_90_work.py", "7", "work.py", False),
        ("123_7_90_work.py", "7", "work.py", False),
        ("LATE_anon_aB3xZ_90_work.py", "anon-aB3xZ", "work.py", True),
        ("submissions/王明_7_90_work.py", "7", "work.py", False),
        ("Ada King_7_assignsubmission_file/work.py", "ada-king-7", "work.py", False),
        ("Zoë Müller_7_assignsubmission_file_/a/b/work.py", "zoe-muller-7", "work.py", False),
        ("Ada King_7_assignsubmission_file_hw_1_2_x.py", "ada-king-7", "hw_1_2_x.py", False),
        ("SQ-week 1/Ada King_7_assignsubmission_file/work.py", "ada-king-7", "work.py", False),
        ("Participant_7_assignsubmission_file/work.py", "participant-7", "work.py", False),
        (". King_7_assignsubmission_file/work.py", "king-7", "work.py", False),
        ("007/work.py", "007", "work.py", False),
        ("ada/conjunctions/work.py", "ada", "work.py", False),
        ("Ada [K*]/what?.py", "Ada-K", "what_.py", False),
        ("ada.py", "ada", "ada.py", False),
    ],
)
@pytest.mark.parametrize("unzipped", [False, True])
def test_each_layout_names_its_student(course, sq, tmp_path, entry, student, file, late, unzipped):
    download = saved(tmp_path / "in.zip", zipped({entry: FIRST, "__MACOSX/._x": b"\0"}))
    if unzipped:
        download = saved(tmp_path / "in" / entry, FIRST).parents[entry.count("/")]
    assert section(sq("collect", "conjunctions", download), "In").split() == [student]
    assert held(course, student) == {file: FIRST}
    assert only(course).counted.hand_in.flagged == late


def test_a_hand_in_of_nothing_but_clutter_is_not_missing(course, sq, tmp_path):
    sq("collect", "conjunctions", moodle_zip(tmp_path / "in.zip", [ada(name=".DS_Store")]))
    assert only(course).status == "unreadable"


def test_a_zipped_class_folder_is_not_one_student(course, sq, tmp_path):
    entries = {"class/a/w.py": FIRST, "class/b/w.py": SECOND, "class/notes.txt": b"x"}
    output = sq("collect", "conjunctions", saved(tmp_path / "in.zip", zipped(entries)))
    assert (held(course, "a"), held(course, "b")) == ({"w.py": FIRST}, {"w.py": SECOND})
    assert "notes.txt" in section(output, "Belonging to no student")


def test_collecting_twice_changes_nothing_even_after_a_repair(course, sq, tmp_path):
    pupils = [ada(late=True), Pupil(2, "Bo", "Li", {"x.ipynb": b""})]
    download = canvas_zip(tmp_path / "in.zip", pupils)
    sq("collect", "conjunctions", download)
    saved(course / "submitted" / "1002" / "conjunctions" / "mended.py", FIRST)
    before = snapshot(course)
    assert "2 unchanged" in sq("collect", "conjunctions", download)
    assert snapshot(course) == before
    assert kept(course, results(course)[0].counted.hand_in.originals) == {"work.py": FIRST}


def test_a_resubmission_replaces_the_folder_whole_and_keeps_the_old(course, sq, tmp_path):
    sq(
        "collect",
        "conjunctions",
        canvas_zip(tmp_path / "1.zip", [ada(), Pupil(2, "Bo", "Li", {"b.py": FIRST})]),
    )
    later = canvas_zip(tmp_path / "2.zip", [ada(SECOND, "new.py", late=True)], upload=2)
    output = sq("collect", "conjunctions", later)
    assert "1001" in section(output, "Replaced")
    assert "1001" in section(output, "Late")
    assert (held(course, "1001"), held(course, "1002")) == ({"new.py": SECOND}, {"b.py": FIRST})
    assert kept(course, results(course)[0].attempts[0].hand_in.files)["work.py"] == FIRST


@pytest.mark.parametrize("evidence", ["attachment", "zip date", "history", "timestamp"])
def test_an_older_download_is_held_back_unless_forced(course, sq, tmp_path, evidence):
    student = {"attachment": "1001", "timestamp": "ada"}.get(evidence, "ada-king-10001")
    if evidence == "attachment":
        old, new = (
            canvas_zip(tmp_path / f"{n}.zip", [ada(c)], upload=n)
            for n, c in ((1, FIRST), (2, SECOND))
        )
    elif evidence == "timestamp":
        old, new = tmp_path / "old", tmp_path / "new"
        for folder, content, time in ((old, FIRST, "12:00+02:00"), (new, SECOND, "11:00 UTC")):
            saved(folder / "ada" / "work.py", content)
            saved(folder / "ada" / "timestamp.txt", f"2027-01-31 {time}")
    else:
        old = moodle_zip(tmp_path / "1.zip", [ada()])
        new = moodle_zip(tmp_path / "2.zip", [ada(SECOND)], day=2 if evidence == "zip date" else 1)
    if evidence == "history":
        sq("collect", "conjunctions", old)
    sq("collect", "conjunctions", new)
    assert student in section(sq("collect", "conjunctions", old), "Older")
    assert held(course, student)["work.py"] == SECOND
    sq("collect", "conjunctions", old, "--force")
    assert held(course, student)["work.py"] == FIRST


def test_an_older_download_of_the_same_files_does_not_clear_a_late_flag(course, sq, tmp_path):
    sq("collect", "conjunctions", canvas_zip(tmp_path / "2.zip", [ada(late=True)], day=2))
    sq("collect", "conjunctions", canvas_zip(tmp_path / "1.zip", [ada()], day=1))
    assert only(course).lateness.days == 1
    sq("collect", "conjunctions", canvas_zip(tmp_path / "3.zip", [ada()], day=3))
    assert only(course).lateness.days == 0


def test_of_two_canvas_uploads_the_later_is_taken_if_it_holds_work(course, sq, tmp_path):
    stub = b"def learn_conjunction(s, e):\n    raise NotImplementedError()\n"
    entries = {
        "a_1_20_conjunctions-1.py": SECOND,
        "a_1_10_conjunctions.py": FIRST,
        "b_2_11_conjunctions.py": FIRST,
        "b_2_21_conjunctions-1.py": stub,
    }
    output = sq("collect", "conjunctions", saved(tmp_path / "in.zip", zipped(entries)))
    assert held(course, "1") == {"conjunctions-1.py": SECOND}
    assert held(course, "2")["conjunctions.py"] == FIRST
    assert section(output, "Ambiguous").startswith("  1: Took the last upload")


def test_two_different_answers_are_ambiguous(sq, tmp_path):
    pupil = Pupil(1, "Ada", "King", {"a.py": FIRST, "b.py": SECOND})
    output = sq("collect", "conjunctions", canvas_zip(tmp_path / "in.zip", [pupil]))
    assert "b.py" in section(output, "Ambiguous")


@pytest.mark.parametrize("bad", [{"conjunctions.ipynb": b""}, {"work.zip": b"PK\3\4 cut"}])
def test_an_unreadable_resubmission_leaves_no_score(course, sq, tmp_path, bad):
    from nbgrader.api import Gradebook

    good = ada(json.dumps(solved(course)).encode(), "conjunctions.ipynb")
    sq("collect", "conjunctions", canvas_zip(tmp_path / "1.zip", [good]))
    sq("grade", "conjunctions")
    assert marks(course) == {"1001": 16}
    later = canvas_zip(tmp_path / "2.zip", [Pupil(1, "Ada", "King", bad)], upload=2)
    sq("collect", "conjunctions", later)
    assert only(course).status == "unreadable"
    assert next(iter(bad)) in only(course).message
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        assert book.find_submission("conjunctions", "1001").score == 0
    sq("grade", "conjunctions", "--force")
    assert marks(course) == {"1001": "unreadable"}


@pytest.mark.parametrize(
    ("entry", "kind"),
    [
        ("kingada_7_link.html", "link"),
        ("kingada_LATE_7_text.html", "text"),
        ("Ada King_7_assignsubmission_onlinetext/onlinetext.html", "text"),
    ],
)
def test_a_link_or_a_text_is_unreadable_not_missing(course, sq, tmp_path, entry, kind):
    sq("collect", "conjunctions", saved(tmp_path / "in.zip", zipped({entry: b"<p>See Colab</p>"})))
    assert only(course).status == "unreadable"
    assert f"A {kind} was handed in" in only(course).message


@pytest.mark.parametrize("download", [canvas_zip, moodle_zip])
def test_a_students_own_timestamp_and_secret_are_dropped(course, sq, tmp_path, download):
    own = {"timestamp.txt": b"2020-01-01", "Submission_Secret.TXT": b"mine", "work.py": FIRST}
    pupils = [Pupil(1, "A", "B", own), Pupil(2, "C", "D", {"all.zip": zipped(own)})]
    sq("collect", "conjunctions", download(tmp_path / "in.zip", pupils))
    found = [held(course, folder.name) for folder in (course / "submitted").iterdir()]
    assert found == [{"work.py": FIRST}] * 2


def test_an_instructors_folder_gives_the_time_and_the_secret(course, sq, tmp_path):
    theirs = tmp_path / "submitted" / "ada"
    saved(theirs / "conjunctions" / "work.zip", zipped({"w.py": FIRST, "timestamp.txt": b"2001"}))
    saved(theirs / "conjunctions" / "timestamp.txt", "2027-01-31T18:59:00-05:00\r\n")
    saved(theirs / "conjunctions" / "submission_secret.txt", "abc")
    saved(theirs / "simulation" / "other.py", SECOND)
    sq("collect", "conjunctions", theirs.parent)
    time = b"2027-01-31 23:59:00.000000 UTC"
    assert held(course, "ada") == {
        "w.py": FIRST,
        "timestamp.txt": time,
        "submission_secret.txt": b"abc",
    }
    originals = kept(course, only(course).counted.hand_in.originals)
    assert originals["conjunctions/work.zip"] == (theirs / "conjunctions/work.zip").read_bytes()


def test_a_worksheet_gives_times_in_the_courses_zone(course, sq, tmp_path):
    lms.set_deadline(course)
    download, student = moodle_zip(tmp_path / "in.zip", [ada(late=True)]), "ada-king-10001"
    assert "no time of handing in" in sq("collect", "conjunctions", download, "--times", "none")
    sheet = moodle_sheet(tmp_path / "sheet.csv", [ada(late=True)])
    output = sq("collect", "conjunctions", download, "--roster", sheet)
    assert "6 min after the deadline" in section(output, "Late")
    sq("collect", "conjunctions", download)
    assert held(course, student)["timestamp.txt"] == b"2027-02-01 05:05:00.000000 UTC"


def test_another_assignments_download_or_worksheet_changes_nothing(course, sq, tmp_path):
    sq("collect", "conjunctions", canvas_zip(tmp_path / "1.zip", [ada()]))
    before, work = snapshot(course), {"w.py": catalogue.load("simulation").model_source.encode()}
    wrong = canvas_zip(tmp_path / "2.zip", [Pupil(n, "A", "B", work) for n in (1, 2)], upload=2)
    assert "are for simulation" in sq("collect", "conjunctions", wrong, status=1)
    download, sheet = moodle_zip(tmp_path / "3.zip", [ada()]), tmp_path / "sheet.csv"
    moodle_sheet(sheet, [ada()], week=2)
    assert "of this one" in sq("collect", "conjunctions", download, "--roster", sheet, status=1)
    assert snapshot(course) == before


def test_a_collection_that_was_cut_is_finished_by_the_next(course, sq, tmp_path):
    download = canvas_zip(
        tmp_path / "in.zip", [ada(late=True), Pupil(2, "B", "C", {"b.py": THIRD})]
    )
    sq("collect", "conjunctions", download)
    shutil.rmtree(course / "submitted" / "1002" / "conjunctions")
    saved(course / ".collecting" / "1" / "left.py", FIRST)
    assert "1001" in section(sq("collect", "conjunctions", download), "Late")
    assert held(course, "1002") == {"b.py": THIRD}


def test_nbgrader_autogrades_a_class_that_handed_in_no_notebook(course, sq, tmp_path):
    script = catalogue.load("conjunctions").model_source.encode()
    sq("collect", "conjunctions", canvas_zip(tmp_path / "in.zip", [ada(script)]))
    run("nbgrader", "autograde", "conjunctions", cwd=course)
    assert marks(course) == {"1001": 16}
