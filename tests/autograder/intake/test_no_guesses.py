"""Under the defaults, a download gives the right marks, or stops before it changes anything."""

import json
import shutil
from dataclasses import replace

import pytest

from support import lms, sums, systems
from support.courses import configure, marks, results, submit
from support.pages import feedback_file, parsed, words
from support.sums import NAME, SECTION
from support.systems import CLASS, SYSTEMS, uploaded

CANVAS, MOODLE, BLACKBOARD, BRIGHTSPACE = SYSTEMS.values()
MIRA, TOMAS, NELL, IVO = CLASS
WORK = "def double(n):\n    return 2 * n\ndef triple(n):\n    return 3 * n\n"


@pytest.fixture
def sq(quick, capsys):
    return lms.command(quick, capsys)


@pytest.fixture
def folders(quick):
    return sums.download(quick, ann=(sums.notebook(quick), 2))


def graded(sq, course):
    sq("grade", NAME)
    return marks(course, NAME)


def stopped(sq, course, *args):
    before = (course / "course.db").read_bytes()
    said = sq("collect", NAME, *args, status=1)
    assert (course / "course.db").read_bytes() == before and not (course / "submitted").exists()
    return said


def roster(sq, course, *ids):
    sq("roster", lms.sheet(course / "list.csv", [["id"], *zip(ids)]))


@pytest.mark.parametrize(("choice", "total"), [("files", 5.4), ("none", 6)])
def test_a_folders_own_time_counts_only_when_it_is_trusted(quick, sq, folders, choice, total):
    said = stopped(sq, quick, folders)
    assert "--times files" in said and "--times none" in said
    sq("collect", NAME, folders, "--times", choice)
    assert graded(sq, quick) == {"ann": total} and not results(quick, NAME)[0].review


def test_a_missing_or_unclear_timestamp_is_named(quick, sq, folders):
    shutil.copytree(folders / "ann", folders / "bo")
    (folders / "bo/timestamp.txt").write_text("04.03.2027 09:00")
    assert "bo/timestamp.txt" in stopped(sq, quick, folders, "--times", "files")
    (folders / "bo/timestamp.txt").unlink()
    assert "no sure time for bo" in stopped(sq, quick, folders, "--times", "files")
    sq("collect", NAME, folders, "--times", "files", "--times", "none")
    assert graded(sq, quick) == {"ann": 5.4, "bo": 6}


def test_a_penalty_that_comes_later_lists_the_times_that_nobody_vouched_for(quick, sq, folders):
    configure(quick, "percent_per_day = 10", "percent_per_day = 0")
    sq("collect", NAME, folders)
    assert "review" not in sq("grade", NAME)
    configure(quick, "percent_per_day = 0", "percent_per_day = 10")
    assert "no sure time" in results(quick, NAME)[0].review[0]
    sq("collect", NAME, folders, "--times", "files")
    (result,) = results(quick, NAME)
    assert (result.score, result.review, len(result.attempts)) == (5.4, [], 1)


def test_moodle_needs_its_worksheet_and_canvas_only_its_flag(quick, sq):
    download, _ = systems.write(quick, MOODLE.files(MIRA, WORK), [])
    assert "worksheet as --roster" in stopped(sq, quick, download)
    sq("collect", NAME, systems.write(quick, CANVAS.files(MIRA, WORK), [])[0])


def test_ids_that_differ_in_case_are_one_student(quick, sq):
    roster(sq, quick, "ABC12", "DEF34")
    configure(quick, SECTION, f"{SECTION}\nextensions = {{ Abc12 = 1 }}")
    sq("collect", NAME, sums.download(quick, abc12=(sums.notebook(quick), 2)), "--times", "files")
    submit(quick, "def34", sums.notebook(quick, "n"), NAME)
    assert graded(sq, quick) == {"ABC12": 6, "DEF34": 2}
    submit(quick, "def34", sums.notebook(quick), NAME)  # as nbgrader would collect it again
    assert graded(sq, quick) == {"ABC12": 6, "DEF34": 6} and "6 / 12" in sq("student", "abc12")


def test_they_are_two_only_if_the_class_list_has_both(quick, sq):
    work = {"ab": (sums.notebook(quick), 1), "AB": (sums.notebook(quick, "n"), 1)}
    folder = sums.download(quick, **work)
    roster(sq, quick, "ab")
    assert "one student" in stopped(sq, quick, folder, "--times", "files")
    roster(sq, quick, "AB", "ab")
    sq("collect", NAME, folder, "--times", "files")
    assert sorted(graded(sq, quick).values()) == [2, 6] and marks(quick, NAME)["ab"] == 6


@pytest.mark.parametrize(
    "form",
    [
        "{n}-8802 - {first} {last}- Feb 1, 2027 905 AM - w.py",
        "{n}-8802 - {id} - {first} {last} - Feb 1, 2027 905 AM/w.py",
        "{n}-8802 - {id}_{first}_{last}_Feb 1, 2027 905 AM_w.py",
        "{n}-8802 - {last}, {first} - 1 February 2027 0905 - w.py",
    ],
)
@pytest.mark.parametrize("ids", ["A0070000{}", "user{}"])
def test_brightspace_names_match_whatever_their_separators(quick, sq, form, ids):
    everyone = [replace(each, login=ids.format(each.number)) for each in CLASS]
    names = (form.format(n=w.number, id=w.login, first=w.first, last=w.last) for w in everyone)
    download, sheet = systems.write(quick, dict.fromkeys(names, WORK), BRIGHTSPACE.rows(everyone))
    sq("collect", NAME, download, "--roster", sheet)
    assert graded(sq, quick) == {each.login: 6 for each in everyone}


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_download_that_fits_almost_nobody_stops(quick, sq, name):
    sq("roster", lms.sheet(quick / "list.csv", [["id", "name"], ["x", "Other Sample"]]))
    files = {file: w for each in CLASS for file, w in SYSTEMS[name].files(each, WORK).items()}
    download, _ = systems.write(quick, files, [])
    said = stopped(sq, quick, download, "--times", "none")
    assert "4 of the 4 hand-ins fit nobody" in said and next(iter(files)).split("/")[0] in said
    sq("collect", NAME, download, "--times", "none", "--force")


@pytest.mark.parametrize("hours", [(9, 10), (10, 9)])
def test_a_brightspace_group_and_a_helper_that_came_by_itself(quick, sq, hours):
    lms.sheet(quick / "g.csv", [["id", "group"], [MIRA.login, "Herons"], [NELL.login, "Herons"]])
    configure(quick, SECTION, f'{SECTION}\ngroups = "g.csv"')
    folder = "771-8802 - Herons - Feb 1, 2027 {}05 AM".format
    files = {
        f"{folder(hours[0])}/w.py": f"from helper import TWO\n{WORK.replace('2', 'TWO')}",
        f"{folder(hours[1])}/helper.py": "TWO = 2",
    }
    download, sheet = systems.write(quick, files, BRIGHTSPACE.rows([MIRA, NELL]))
    sq("collect", NAME, download, "--roster", sheet)
    assert graded(sq, quick) == {MIRA.login: 6, NELL.login: 6}


def test_moodles_default_group_is_its_one_students(quick, sq):
    configure(quick, "2027-02-01", "2027-03-02")
    everyone = [MIRA, NELL, replace(TOMAS, group="Default group")]
    files = MOODLE.files(MIRA, WORK, as_group=True)
    files["Default group_assignsubmission_file/w.py"] = WORK.replace("3 *", "4 *")
    two = MOODLE.rows([*everyone, replace(IVO, group="")], as_group=True)
    download, sheet = systems.write(quick, files, two)
    assert "2 students in no group" in stopped(sq, quick, download, "--roster", sheet)
    lms.sheet(sheet, MOODLE.rows(everyone, as_group=True))
    sq("collect", NAME, download, "--roster", sheet)
    assert list(graded(sq, quick).values()) == [6, 6, 4]


@pytest.fixture
def upload(quick, sq):
    """Mira has 6 for the code, and two proofs to mark. Returns what her cell would become."""
    configure(quick, "2027-02-01", "2027-03-02")
    work = json.dumps(sums.notebook(quick))
    rows = BLACKBOARD.rows([MIRA], NAME)
    download, sheet = systems.write(quick, BLACKBOARD.files(MIRA, work, NAME), rows)
    sq("collect", NAME, download, "--roster", sheet), sq("grade", NAME)

    def export(held, *more):
        rows[1][6] = held
        options = "--sheet", lms.sheet(sheet, rows), "--no-scale", "-o", quick / "up.csv"
        export.said = sq("export", NAME, *options, *more)
        return uploaded(BLACKBOARD, quick / "up.csv", NAME).get(MIRA.login)

    return export


def test_an_lms_gets_no_total_with_an_unmarked_proof_unless_asked(quick, upload):
    assert upload("Needs Marking") is None and "as they stand (1)" in upload.said
    assert lms.rows_of(quick / "exports/sums-status.csv")[0]["unmarked"] == "6.0"
    assert upload("Needs Marking", "--partial") == "6.00"


def test_only_the_last_value_is_ours_and_status_names_a_total_that_moved(quick, sq, upload):
    for proof in sums.PROOFS:
        sums.tick(quick, MIRA.login, proof, [1, 2])
    assert upload("") == "12.00" and "moved" not in sq("status")
    sums.tick(quick, MIRA.login, "proof_one", [2])
    sq("feedback"), sq("export")
    said = sq("status")
    assert "exported: mv_1 (12 to 11)." in said and "export sums --sheet" in said
    assert upload("12.00") == "11.00" and "moved" not in sq("status")
    assert upload("12") is None and "mv_1 (12, not 11)" in upload.said


def test_a_total_above_the_maximum_is_pointed_out_and_its_page_adds_up(quick, sq, upload):
    adjust = 'adjust = { mv_1 = { points = 8, reason = "A prize." } }'
    configure(quick, SECTION, f"{SECTION}\n{adjust}")
    for proof in sums.PROOFS:
        sums.tick(quick, MIRA.login, proof, [1])
    for command in ("status", "export"):
        assert "above the maximum of 12: mv_1 (15.5)" in sq(command)
    sq("feedback")
    said = words(parsed(feedback_file(quick, MIRA.login, NAME)), "#lost")
    assert "You lost 4.5 points" in said and "A prize. (+8)" in said and "extra" not in said


def test_a_check_that_the_model_fails_gives_no_mark(quick, sq, folders):
    sq("collect", NAME, folders, "--times", "none")
    hidden = quick / "assignments/sums/hidden.py"
    hidden.write_text(hidden.read_text().replace("== 20", "== 21"))
    assert "model answers fail large" in sq("grade", NAME, status=1)
    assert marks(quick, NAME) == {"ann": "not_graded"}
