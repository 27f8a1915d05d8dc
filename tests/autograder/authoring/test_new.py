"""`sqcourse new`."""

import stat

import pytest

from sqcourse.course import Course, catalogue
from support.authoring import edit, start, write
from support.lms import command


@pytest.fixture
def root(tmp_path):
    return start(tmp_path / "course")


def snapshot(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_a_new_assignment_builds_and_the_seed_stays_private(root, capsys):
    sqcourse, before = command(root, capsys), (root / "course.toml").read_text()
    sqcourse("new", "hw-1")
    assert (root / "course.toml").read_text() == f"{before}\n[assignments.hw-1]\n"
    assert stat.S_IMODE((root / "course.toml").stat().st_mode) == 0o600
    assert "2 points for code, of 3" in sqcourse("build", "hw-1")
    assert "1 are told their mistake" in sqcourse("audit", "hw-1")


@pytest.mark.parametrize("original", [*catalogue.names(), "stumps"])
def test_a_copy_has_the_same_checks_and_its_own_files(root, capsys, original):
    command(root, capsys)("new", "mine", "--from", original)
    copy, first = (Course.open(root).assignment(name) for name in ("mine", original))
    assert copy.source.folder == root / "assignments/mine"
    assert (copy.tasks, copy.proofs, copy.model_source) == (
        *(first.tasks, first.proofs, first.model_source),
    )
    for ours, theirs in zip(copy.hidden + copy.public, first.hidden + first.public, strict=True):
        assert (ours.name, ours.points) == (theirs.name, theirs.points)
        assert ours.origin.place.startswith("assignments/mine/")


def test_a_copy_under_its_own_name_wins_and_can_gain_a_task(root, capsys):
    sqcourse, before = command(root, capsys), (root / "course.toml").read_text()
    sqcourse("new", "conjunctions", "--from", "conjunctions")
    assert (root / "course.toml").read_text() == before
    edit(root, "assignments/conjunctions/public/__init__.py", "", 'twice = Task("twice")\n')
    check = '@twice.check(points=1)\ndef doubles(answer, rng):\n    "Doubles."\n'
    hidden = f"from .public import twice\n{check}    assert answer(2) == 4\n"
    edit(root, "assignments/conjunctions/hidden.py", "", hidden)
    solution = "def twice(n):\n    ### BEGIN SOLUTION\n    return 2 * n\n    ### END SOLUTION\n"
    edit(root, "solutions/conjunctions/model.py", "", solution)
    task = '<% call h.task("twice") %>\nDouble it.\n<% endcall %>\n'
    edit(root, "assignments/conjunctions/handout.md.j2", "", task)
    assert "17 points for code, of 26. The model and sqref pass" in sqcourse(
        "build", "conjunctions"
    )
    assert catalogue.load("conjunctions").max_autograded == 16


def test_a_copy_takes_the_courses_wording_along(root, capsys):
    write(root, {"templates/pac/handout.md.j2": "Mine.", "templates/pac/proof_occam.md": "Mine."})
    command(root, capsys)("new", "week1", "--from", "pac")
    for name in ("assignments/week1/handout.md.j2", "solutions/week1/proof_occam.md"):
        assert (root / name).read_text() == "Mine."


@pytest.mark.parametrize("ending", ["", "\r\n", "\n[assignments.mine]\n", "\n# a comment"])
def test_course_toml_lists_it_once_however_it_ends(root, capsys, ending):
    text = (root / "course.toml").read_text().rstrip()
    text = text.replace("\n", "\r\n") if "\r" in ending else text
    (root / "course.toml").write_bytes((text + ending).encode())
    command(root, capsys)("new", "mine")
    assert Course.open(root).assignment("mine").task_names == ["positive_rate"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["stumps"], "exists already"),
        (["pac"], "--from pac"),
        (["PAC", "--from", "pac"], "already an assignment pac"),
        (["pac", "--from", "parities"], "already an assignment pac"),
        (["mine", "--from", "paritys"], "Did you mean parities"),
        (["../mine"], "cannot name"),
        (["my week"], "cannot name"),
        (["statistics"], "would hide"),
        (["quiz"], "source/quiz exists"),
    ],
)
def test_a_refusal_changes_nothing(root, capsys, args, cause):
    write(root, {"source/quiz/quiz.ipynb": "{}"})
    before = snapshot(root)
    assert cause in command(root, capsys)("new", *args, status=1)
    assert snapshot(root) == before


def test_a_course_that_does_not_open_is_left_as_it_was(root, capsys):
    edit(root, "course.toml", "grace_minutes", "grace")
    before = snapshot(root)
    assert "grace_minutes" in command(root, capsys)("new", "mine", status=1)
    assert snapshot(root) == before
