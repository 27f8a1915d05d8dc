"""From each LMS's download to its sheet: a mark reaches its owner's row, or the command refuses."""

import shutil
import zipfile
from dataclasses import replace

import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

from sqcourse.bridge import term
from sqcourse.cli import main
from sqcourse.grading import batch, scoring
from sqcourse.ledger import hand_ins
from sqcourse.ledger.verdicts import Verdict
from sqkit.checking.verdicts import CheckResult
from support import lms, systems
from support.courses import configure, known, marks, results
from support.pages import mark
from support.scoring import MODEL
from support.systems import CLASS, ON_TIME, SYSTEMS, Member, uploaded

NAME, SECTION = "conjunctions", "[assignments.conjunctions]"
GOOD, POOR = MODEL, f"{MODEL}\n{known(NAME, 'learn_conjunction/significant_only').source}"
CANVAS, MOODLE, BLACKBOARD, BRIGHTSPACE = SYSTEMS.values()
MIRA, TOMAS, NELL, IVO = CLASS


@pytest.fixture
def sq(course, capsys):
    configure(course, SECTION, f"{SECTION}\ndue = 2027-03-01T23:59:00")
    configure(course, "percent_per_day = 0", "percent_per_day = 10")
    return lms.command(course, capsys)


def through(sq, course, files, rows, status=0, more=()):
    """Collect, grade and export. Returns all that was said."""
    download, sheet = systems.write(course, files, rows)
    said = sq("collect", NAME, download, "--roster", sheet) + sq(
        "grade", NAME, "--engine", "kernel"
    )
    return said + sq(
        "export", NAME, "--sheet", sheet, "-o", course / "up.csv", "--partial", *more, status=status
    )


def refused(sq, course, files, rows=None):
    download, sheet = systems.write(course, files, rows or [["id"], ["a"]])
    said = sq("collect", NAME, download, *["--roster", sheet] * bool(rows), status=1)
    assert not (course / "submitted").exists()
    return said


@pytest.mark.parametrize("name", SYSTEMS)
def test_an_upload_holds_our_marks_and_nothing_that_could_undo_another(sq, course, name):
    system, title = SYSTEMS[name], "Homework_2 conjunctions"
    configure(course, SECTION, f"{SECTION}\nexcused = []")
    files = system.files(MIRA, GOOD, title) | system.files(TOMAS, POOR, title)
    said = through(
        sq, course, files, system.rows(CLASS, title), more=["--feedback", course / "f.zip"]
    )
    assert uploaded(system, course / "up.csv", title) == {
        system.id(MIRA): "16.00",
        system.id(TOMAS): "8.00",
    }
    assert (
        f"Filled the column {system.mark_column.format(title=title)!r}" in said
        and "no student" not in said
    )
    text, pages = (course / "up.csv").read_text(), zipfile.ZipFile(course / "f.zip").namelist()
    assert "Quiz" not in text and ("Okoro" in text) == (name == "moodle")
    advice = {"canvas": "its own late policy", "moodle": "before you upload any feedback"}
    assert advice.get(name, "Import" if pages else "takes no feedback files") in said
    assert len(pages) == 2 * (name != "blackboard")
    assert name != "brightspace" or f"30407-8802 - Mira Voss/{NAME}-feedback.html" in pages


@pytest.mark.parametrize("system", [BLACKBOARD, BRIGHTSPACE])
def test_the_last_attempt_counts_unless_the_best_is_kept(sq, course, system):
    files = system.files(MIRA, GOOD) | system.files(
        MIRA, POOR, time=ON_TIME.replace(hour=23, minute=5)
    )
    files |= BLACKBOARD.files(MIRA, "", time=ON_TIME.replace(day=5)) if system is BLACKBOARD else {}
    through(sq, course, files, system.rows(CLASS))
    assert uploaded(system, course / "up.csv") == {system.id(MIRA): "8.00"}
    configure(course, SECTION, f'{SECTION}\nkeep = "best"')
    through(sq, course, files, system.rows(CLASS))
    assert uploaded(system, course / "up.csv") == {system.id(MIRA): "16.00"}
    assert sq("student", MIRA.login).count("Hand-in") == 2


@pytest.mark.parametrize("names", [("A", "B"), ("Herons", "Otters"), ("Mira Voss", "Team_2")])
def test_moodles_groups_are_told_from_its_participants(sq, course, names):
    everyone = [replace(each, group=names[each.group == "B"]) for each in CLASS]
    files = MOODLE.files(everyone[1], GOOD, as_group=True) | MOODLE.files(
        everyone[0], POOR, as_group=True
    )
    assert "Group column" in refused(sq, course, files, MOODLE.rows(everyone))
    configure(
        course,
        SECTION,
        f'{SECTION}\nadjust = {{ "ib_4@example.edu" = {{ points = -1, reason = "Private." }} }}',
    )
    through(
        sq,
        course,
        files,
        MOODLE.rows(everyone, as_group=True),
        more=["--feedback", course / "f.zip"],
    )
    assert list(uploaded(MOODLE, course / "up.csv").values()) == ["8.00", "16.00", "8.00", "15.00"]
    with zipfile.ZipFile(course / "f.zip") as pages:
        assert {name.partition("_assign")[0] for name in pages.namelist()} == {
            n.partition("_assign")[0] for n in files
        }
        assert not any(b"Private" in pages.read(name) for name in pages.namelist())


def test_a_moodle_group_download_with_no_worksheet_reaches_no_row(sq, course):
    files = {f"{name}_assignsubmission_file/w.py": GOOD for name in ("A_7", "B_8")}
    download, sheet = systems.write(course, files, MOODLE.rows(CLASS, as_group=True))
    sq("collect", NAME, download, "--times", "none"), sq("grade", NAME, "--engine", "kernel")
    assert "If the work is by group" in sq("export", NAME, "--sheet", sheet, status=1)


def test_moodles_own_extensions_count(sq, course):
    rows = [
        [*row[:4], "Monday, 1 March 2027, 11:59 PM", *row[4:]] for row in MOODLE.rows(CLASS[:3])
    ]
    rows[0][4], rows[2][4] = "Due date", "Monday, 8 March 2027, 11:59 PM"
    rows[1][3] += " - Extension granted until: Monday, 8 March 2027, 11:59 PM"
    for row in rows[1:]:
        row[-2] = "Thursday, 4 March 2027, 9:00 AM"
    through(
        sq, course, {n: w for each in CLASS[:3] for n, w in MOODLE.files(each, GOOD).items()}, rows
    )
    assert list(uploaded(MOODLE, course / "up.csv").values()) == ["16.00", "16.00", "11.20"]


@pytest.mark.parametrize("title", ["Barème", "Schaal"])
def test_a_scale_is_refused_in_any_language(sq, course, title):
    rows = MOODLE.rows([MIRA])
    rows[0][5], rows[1][5] = title, "\n".join(map(str, range(11)))
    assert "marked on a scale" in through(sq, course, MOODLE.files(MIRA, GOOD), rows, status=1)


@pytest.mark.parametrize("word", ["Teilnehmerin", "Résztvevő"])
def test_a_translated_blind_download_is_exported_after_the_reveal(sq, course, word):
    files = {f"{word}_{n}_assignsubmission_file/w.py": work for n, work in ((7, GOOD), (8, POOR))}
    download, sheet = systems.write(course, files, MOODLE.rows(CLASS))
    sq("collect", NAME, download, "--times", "none"), sq("grade", NAME, "--engine", "kernel")
    sq("export", NAME, "--sheet", sheet, "-o", course / "up.csv", "--partial")
    assert uploaded(MOODLE, course / "up.csv") == {
        "Participant 7": "16.00",
        "Participant 8": "8.00",
    }


def test_canvas_groups_from_no_members_to_a_new_uploader(sq, course):
    everyone = [replace(each, group=f"Lab {each.group} 3") for each in CLASS]
    mira, tomas, nell, _ = everyone
    files = CANVAS.files(mira, GOOD, as_group=True) | CANVAS.files(tomas, POOR, as_group=True)
    assert "Pass the gradebook as --roster" in refused(sq, course, files)
    assert "lab_b_3, whose other members are not known" in through(
        sq, course, files, CANVAS.rows(everyone)
    )
    assert uploaded(CANVAS, course / "up.csv") == {"1007": "16.00", "1008": "8.00"}
    head = ["name", "canvas_user_id", "user_id", "login_id", "sections", "group_name"]
    lms.sheet(
        course / "g.csv",
        [head, *([w.name, CANVAS.id(w), "", w.login, "S1", w.group] for w in everyone)],
    )
    configure(course, SECTION, f'{SECTION}\ngroups = "g.csv"\nexcused = ["1010"]')
    mark(course, "1007", "proof_band", score=3)
    again = CANVAS.files(nell, f"{GOOD}\n# tidied", as_group=True, time=ON_TIME.replace(hour=10))
    assert "grades to each student individually" in through(
        sq, course, again, CANVAS.rows(everyone)
    )
    assert list(uploaded(CANVAS, course / "up.csv").values()) == ["19.00", "8.00", "19.00", "EX"]


def test_anonymous_marks_follow_the_attachment_to_their_owner(sq, course):
    rows = [
        [cell or "N/A" if n == 5 else cell for n, cell in enumerate(row)]
        for row in CANVAS.rows(CLASS[:2])
    ]
    named = CANVAS.files(MIRA, GOOD) | CANVAS.files(TOMAS, POOR)
    hidden = {
        f"anon_k{n}Qm_{name.split('_', 2)[2]}": work for n, (name, work) in enumerate(named.items())
    }
    assert "Still anonymous" in through(sq, course, hidden, rows)
    (course / "m.csv").write_text("student_id,proof,score,marker\nanon-k0Qm,proof_band,3,Ann\n")
    sq("marks", NAME, "--import", course / "m.csv")
    through(sq, course, named, rows)
    assert marks(course) == {"1007": 19, "1008": 8} and "1007,proof_band,3,,Ann" in sq(
        "marks", NAME
    )
    assert uploaded(CANVAS, course / "up.csv") == {"1007": "19.00", "1008": "8.00"}


def test_a_column_that_only_mentions_the_assignment_is_not_filled(sq, course):
    rows = CANVAS.rows(CLASS, "Reading quiz: conjunctions")
    rows[0][6], rows[1][6] = "Homework 2 (56)", "25.00"
    said = through(sq, course, CANVAS.files(MIRA, GOOD), rows, status=1)
    assert "Reading quiz: conjunctions (55); Homework 2 (56)" in said


def test_a_download_that_fits_two_layouts_or_cannot_be_read_is_refused(sq, course):
    for one, other in ((CANVAS, BLACKBOARD), (MOODLE, BRIGHTSPACE), (CANVAS, MOODLE)):
        assert "fits two layouts" in refused(
            sq, course, one.files(MIRA, GOOD) | other.files(IVO, GOOD)
        )
    assert "keep the .txt file" in refused(
        sq, course, dict(list(BLACKBOARD.files(MIRA, GOOD).items())[1:])
    )
    assert "locale" in refused(sq, course, {"1-2 - Mira Voss - 1 maart 2027 0900/w.py": GOOD})
    assert "no student folders" in refused(sq, course, {"notes.docx": "x"})


WORDS = st.sampled_from(
    ["Ann", "Lee", "Ann Lee", "A", "O'Neil", "Zoë", "李", "de la Cruz", "3", "Lee-Ann"]
)
PEOPLE = st.lists(
    st.tuples(
        st.sampled_from([7, 8, 9, 10, 11, 5507]),
        WORDS,
        WORDS,
        st.sampled_from(["7", "007", "a_7", "a", "a.b", "S8", "2_a"]),
        st.sampled_from(systems.GROUPS[:6]),
        st.booleans(),
    ),
    min_size=2,
    max_size=5,
    unique_by=(lambda row: row[0], lambda row: row[3]),
)


def graded_by_its_number(root):
    """Stands in for the checks: each hand-in's proof earns the number in its file."""
    with term.opened(root) as opened:
        grading, given = batch.grading_of(opened, NAME), {}
        checks = [
            CheckResult(c.name, c.task, c.kind, c.label, c.points, False)
            for c in grading.assignment.hidden
        ]
        for student in opened.ledger.submitters(NAME):
            attempt = opened.result(NAME, student).attempts[-1]
            files = hand_ins.contents(attempt.hand_in, opened.ledger.store)
            found = scoring.score_files(
                files, grading, run=lambda *_: Verdict("graded", "", checks)
            )
            batch.store(opened, grading, attempt, found)
            given[attempt.student] = float(files["w.py"].split(b"#")[1])
    for student, score in given.items():
        mark(root, student, "proof_error", score=score)


@pytest.mark.parametrize("name", SYSTEMS)
@settings(max_examples=25)
@given(PEOPLE, st.sampled_from([NAME, "HW_2_conjunctions"]), st.booleans(), st.booleans())
def test_a_mark_reaches_its_owners_row_or_the_command_refuses(
    built_conjunctions, tmp_path_factory, name, people, title, by_group, has_roster
):
    system, everyone, root = (
        SYSTEMS[name],
        [Member(*row[:5]) for row in people],
        tmp_path_factory.mktemp("c"),
    )
    for file in ("course.toml", "course.db", "gradebook.db"):
        shutil.copy(built_conjunctions / file, root)
    as_group, files, owed = by_group and name in ("canvas", "moodle"), {}, {}
    for n, (who, row) in enumerate(zip(everyone, people, strict=True)):
        team = [each for each in everyone if each == who or (by_group and each.group == who.group)]
        if (row[5] or not n) and system.id(who) not in owed:
            files |= system.files(
                who, f"def learn_conjunction(): 1 #{(n + 1) / 2}", title, as_group
            )
            owed |= dict.fromkeys(map(system.id, team), f"{(n + 1) / 2:.2f}")
    download, sheet = systems.write(root, files, system.rows(everyone, title, as_group))
    if by_group and has_roster and name != "moodle":
        lms.sheet(root / "g.csv", [["login_id", "group"], *([w.login, w.group] for w in everyone)])
        configure(root, SECTION, f'{SECTION}\ngroups = "g.csv"')
    at = ["--course", str(root)]
    if main(["collect", NAME, str(download), *["--roster", str(sheet)] * has_roster, *at]):
        return event("collect refused")
    graded_by_its_number(root)
    if main(["export", NAME, "--sheet", str(sheet), "-o", str(root / "up.csv"), "--partial", *at]):
        return event("export refused")
    posted = uploaded(system, root / "up.csv", title)
    assert posted.items() <= owed.items()
    event("all marks posted" if posted == owed else "some left out")
    if has_roster and name != "brightspace":  # which links by name alone
        assert posted == owed
    assert len(results(root, NAME)) >= len(posted)
