"""A mark belongs to the answer that was read, whatever happens to the work or the assignment."""

import itertools
import shutil

import pytest

from sqcourse.cli import main
from support import lms, sums
from support.authoring import edit
from support.courses import cell, configure, marks, results, submit
from support.killing import killed_at
from support.pages import feedback_file, mark, parsed, words
from support.scoring import linux_only
from support.sums import NAME, SECTION, TRUSTED, at_the_desk, download, edit_rubric, notebook, tick

HIDDEN = "assignments/sums/hidden.py"
NEW_CHECK = '''

@double.check(points=2)
def zero(answer, rng):
    """Doubles 3."""
    assert answer(3) == 6, "It is not 6."
'''


@pytest.fixture
def sq(quick, capsys):
    return lms.command(quick, capsys)


@pytest.fixture
def hand_in(quick, sq):
    def collect(day, double="n + n", student="ann", grade=True, **proofs):
        sq(
            "collect",
            NAME,
            download(quick, **{student: (notebook(quick, double, **proofs), day)}),
            *TRUSTED,
        )
        return grade and sq("grade", NAME)

    return collect


@pytest.fixture
def marked(quick, hand_in):
    """Ann has 6 for the code, and all 6 for the proofs."""
    hand_in(1)
    for proof in sums.PROOFS:
        tick(quick, "ann", proof, [1, 2])
    assert total(quick) == 12
    return quick


def total(course, student="ann"):
    return marks(course, NAME)[student]


def setting(course, line):
    configure(course, SECTION, f"{SECTION}\n{line}")


def filled(course, **scores):
    """`marks.csv`, with these proofs' scores typed in."""
    rows = [
        r | {"score": scores.get(r["proof"], r["score"])} for r in lms.rows_of(course / "marks.csv")
    ]
    return lms.sheet(course / "back.csv", [list(rows[0]), *(row.values() for row in rows)])


def test_other_text_is_unmarked_other_spacing_is_not_and_the_old_text_gets_its_mark_back(
    marked, hand_in
):
    hand_in(1, proof_one="I do not know.", proof_two=" Mine\n.")
    assert total(marked) == 8 and [g.cell.id for g in results(marked, NAME)[0].unmarked] == [
        "proof_one"
    ]
    assert at_the_desk(marked, "deal", proof="proof_one")["answer"]["offer"]["score"] == 4
    submit(marked, "ann", notebook(marked), NAME)
    assert total(marked) == 12


def test_the_formgrader_marks_the_text_that_it_still_shows(quick, sq, hand_in):
    hand_in(1)
    hand_in(1, proof_one="Other.", grade=False)
    mark(quick, "ann", "proof_one", score=4, assignment=NAME)
    sq("grade", NAME)
    assert total(quick) == 6
    setting(quick, 'keep = "best"')
    assert total(quick) == 10


def test_an_override_stays_with_its_code(quick, sq, hand_in):
    hand_in(1, "n * n")
    at_the_desk(quick, "override", "ann", check="large", score=2, reason="Nearly.")
    hand_in(1, "n  *  n  # tidied", proof_one="Other.")
    assert total(quick) == 5
    assert "The code changed after check-large was marked by hand" in hand_in(1, "n * n + 0")
    sq("feedback")
    assert total(quick) == 3 and "Nearly." not in feedback_file(quick, "ann", NAME).read_text()


def test_marks_from_a_file_go_to_the_text_that_was_read(quick, sq, hand_in):
    hand_in(1), sq("marks", NAME, "-o", quick / "marks.csv")
    hand_in(1, proof_one="I do not know.")
    said = sq("marks", NAME, "--import", filled(quick, proof_one=4, proof_two=2))
    assert total(quick) == 8 and lms.section(said, "The work has changed") == "  ann proof_one\n"
    submit(quick, "ann", notebook(quick), NAME)
    assert total(quick) == 12


def test_an_untouched_row_changes_nothing_and_one_changed_twice_is_refused(quick, sq, hand_in):
    hand_in(1), tick(quick, "ann", "proof_one", [1]), sq("marks", NAME, "-o", quick / "marks.csv")
    tick(quick, "ann", "proof_one", [1, 2])
    said = sq("marks", NAME, "--import", filled(quick, proof_one=2, proof_two=2), status=1)
    assert "back.csv, line 2: " in said and "4 from Ann" in said and total(quick) == 10
    for changed in ("1 row", "0 rows"):
        assert changed in sq("marks", NAME, "--import", filled(quick, proof_two=2))
        assert total(quick) == 12


def test_a_score_in_a_file_keeps_its_share_of_new_points(marked, sq):
    sq("marks", NAME, "-o", marked / "marks.csv")
    setting(marked, "points = { proof_one = 8 }"), sq("grade", NAME)
    assert "0 rows" in sq("marks", NAME, "--import", filled(marked)) and total(marked) == 16
    assert "keeps its share" in sq("marks", NAME, "--import", filled(marked, proof_one=2))
    assert total(marked) == 12


def test_work_that_comes_back_is_not_marked_by_the_text_that_replaced_it(quick, sq, hand_in):
    hand_in(1, proof_one="First."), hand_in(2, proof_one="Second.")
    sq(
        "collect",
        NAME,
        sums.download(quick, ann=(sums.notebook(quick, proof_one="First."), 3)),
        *TRUSTED,
    )
    shown = quick / "autograded/ann/sums/sums.ipynb"
    assert not shown.exists() and "Next: sqcourse grade sums" in sq("status")
    sq("grade", NAME)
    assert "First." in shown.read_text()


def test_a_score_may_have_an_exponent(quick, sq, hand_in):
    hand_in(1)
    rows = [["student_id", "proof", "score"], ["ann", "proof_one", "2.5E+00"]]
    sq("marks", NAME, "--import", lms.sheet(quick / "back.csv", rows))
    assert marks(quick, NAME)["ann"] == 8.5


def test_a_token_from_another_row_is_refused(marked, sq):
    sq("marks", NAME, "-o", marked / "marks.csv")
    one, two = lms.rows_of(marked / "marks.csv")
    lms.sheet(marked / "back.csv", [list(one), (one | {"token": two["token"]}).values()])
    assert "not this row's" in sq("marks", NAME, "--import", marked / "back.csv", status=1)


def test_an_earlier_hand_in_follows_the_rubric_and_is_marked_at_the_desk(quick, hand_in):
    setting(quick, 'keep = "best"')
    hand_in(1), tick(quick, "ann", "proof_one", [1, 2])
    hand_in(1, "n", proof_one="Worse.", proof_two="Worse.")
    items = [
        {"id": 1, "text": "A start.", "points": 0},
        {"id": 2, "text": "The rest.", "points": 3},
    ]
    assert edit_rubric(quick, "proof_one", items) == 1
    assert total(quick) == 9
    rows = at_the_desk(quick, "rows", proof="proof_two")["rows"]
    (earlier,) = (row["id"] for row in rows if row["label"].endswith("hand-in 1"))
    tick(quick, None, "proof_two", [2], id=earlier)
    assert total(quick) == 10.5


def test_a_pairs_best_may_be_either_members(quick, sq, hand_in):
    (quick / "pairs.csv").write_text("id,group\nann,1\nbo,1\n")
    setting(quick, 'keep = "best"\ngroups = "pairs.csv"')
    hand_in(1, student="bo", grade=False)
    sq(
        "collect",
        NAME,
        download(quick, **dict.fromkeys(["ann", "bo"], (notebook(quick, "n"), 1))),
        *TRUSTED,
    )
    sq("grade", NAME)
    assert marks(quick, NAME) == {"ann": 6, "bo": 6}


@linux_only
@pytest.mark.parametrize("command", ["collect", "grade"])
def test_a_kill_at_any_write_changes_no_total_but_the_right_way(
    quick, sq, hand_in, tmp_path, command
):
    setting(quick, 'keep = "best"')
    hand_in(1, "n * n"), tick(quick, "ann", "proof_two", [1, 2])
    steps = {"collect": [download(quick, ann=(notebook(quick), 2)), *TRUSTED], "grade": []}
    if command == "grade":
        sq("collect", NAME, *steps.pop("collect"))
    for write in itertools.count():
        course = shutil.copytree(quick, tmp_path / str(write))
        arguments = [
            [step, NAME, *map(str, more), "--course", str(course)] for step, more in steps.items()
        ]
        if not killed_at(write, lambda first=arguments[0]: main(first)):
            break
        assert total(course) in (5, "not_graded", 7.2)
        assert not any(map(main, arguments))
        assert total(course) == 7.2 and len(results(course, NAME)[0].attempts) == 2
        shutil.rmtree(course)
    assert write > 10


def test_a_renamed_folder_takes_its_marks_and_a_removed_one_is_named(marked, sq):
    (marked / "submitted/ann").rename(marked / "submitted/anna")
    assert "its marks have followed it" in sq("status") and marks(marked, NAME) == {"anna": 12}
    assert "Ann: proof_one no mark to 4" in sq("student", "anna")
    (marked / "submitted/anna").rename(marked / "aside")
    assert "withdrawn, with 2 marks by hand" in sq("status")
    assert marks(marked, NAME) == {"anna": "missing"}
    (marked / "aside").rename(marked / "submitted/anna")
    assert marks(marked, NAME) == {"anna": 12}


def test_an_edit_keeps_the_time_and_a_new_timestamp_corrects_it(quick, sq, hand_in):
    setting(quick, 'keep = "best"')
    hand_in(3, "n"), submit(quick, "ann", notebook(quick), NAME), sq("grade", NAME)
    assert total(quick) == 4.8
    (quick / "submitted/ann/sums/timestamp.txt").write_text("2027-02-04 11:00 UTC")
    assert total(quick) == 4.2


def test_a_check_comes_and_goes_and_the_marks_by_hand_stay(marked, sq, hand_in):
    hand_in(1, "n * n", student="bo")
    edit(marked, HIDDEN, "", NEW_CHECK)
    assert "Next: sqcourse build sums" in sq("status")
    sq("build")
    assert "Next: sqcourse grade sums" in sq("status")
    stored = {path: path.read_bytes() for path in marked.rglob("*") if path.is_file()}
    said = sq("grade", NAME, "--dry-run")
    assert "The totals of 1 would move:\n  ann: 12 to 14 (zero none to 2)\n" in said
    assert stored == {path: path.read_bytes() for path in marked.rglob("*") if path.is_file()}
    assert "ann: 12 to 14 (zero none to 2)" in sq("grade", NAME)
    mark(marked, "bo", "check-zero", score=1, assignment=NAME)
    assert marks(marked, NAME) == {"ann": 14, "bo": 4}
    edit(marked, HIDDEN, NEW_CHECK, ""), sq("build"), sq("grade", NAME)
    assert marks(marked, NAME) == {"ann": 12, "bo": 3}
    history = sq("student", "ann")
    for line in ("The check zero was added.", "total 12 to 14.", "The check zero was removed."):
        assert line in history


def test_a_part_that_is_left_out_comes_back_with_its_marks(marked, sq):
    mark(marked, "ann", "check-thrice", score=1, assignment=NAME)
    setting(marked, line := 'include = ["double", "proof_one"]'), sq("build"), sq("grade", NAME)
    sq("feedback")
    assert words(parsed(feedback_file(marked, "ann", NAME)), "#total") == "8 / 8"
    configure(marked, line, ""), sq("build"), sq("grade", NAME)
    assert total(marked) == 11


def test_without_its_release_a_proof_in_the_questions_cell_still_waits(quick, sq):
    work = notebook(quick, proof_one="YOUR ANSWER HERE")
    question = cell(work, "text-proof_one")
    question["source"] = "".join(question["source"]) + "\n\nTyped in the wrong cell."
    submit(quick, "ann", work, NAME), shutil.rmtree(quick / "release"), sq("grade", NAME)
    assert results(quick, NAME)[0].verdict.answers["proof_one"].text == "Typed in the wrong cell."


def test_status_follows_what_the_pages_would_say(marked, sq):
    sq("feedback"), sq("export")
    assert "Nothing is left" in sq("status")
    rubric = at_the_desk(marked, "guide", proof="proof_one")["rubric"]
    items = [
        {"id": i["id"], "text": "Reworded.", "points": 4 * i["share"]} for i in rubric["items"]
    ]
    at_the_desk(marked, "rubric", proof="proof_one", items=items, base=rubric["version"])
    assert "Next: sqcourse feedback sums" in sq("status")


def test_collecting_again_stores_only_what_has_changed(quick, sq):
    def size():
        return sum(path.stat().st_size for path in quick.rglob("*") if path.is_file())

    work = {n: str(notebook(quick, proof_one=f"Number {n}.")).encode() for n in range(30)}
    pupils = [lms.Pupil(n, "A", f"B{n}", {"w.ipynb": data}) for n, data in work.items()]
    sq("collect", NAME, lms.canvas_zip(quick.parent / "1.zip", pupils))
    before, pupils[0].files = size(), {"w.ipynb": work[0] + b" "}
    assert "29 unchanged" in sq(
        "collect", NAME, lms.canvas_zip(quick.parent / "2.zip", pupils, day=2)
    )
    assert size() - before < 2 * len(work[0])
