"""No text or picture under a question is lost, and a proof that may be elsewhere is listed."""

import base64
import json
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqcourse.grading import proofs
from sqkit.reading.work import parse_work
from support import lms
from support.courses import cell, marks, released, results, solved, submit
from support.hand_ins import NAME, after, code, grading_in, scored, text
from support.pages import feedback_file, mark, parsed, words
from support.scoring import FULL, MODEL

PROOFS = ["proof_band", "proof_error", "proof_one_query"]


@cache
def released_grading(course):
    return grading_in(course)


def found(course, notebook):
    grading = released_grading(course)
    work = parse_work(NAME, json.dumps(notebook).encode(), FULL)
    return proofs.find([work], grading.assignment, grading.wording, {})


def misplaced(verdict):
    return {name: answer.doubt for name, answer in verdict.answers.items() if answer.doubt}


def saved_by(editor, notebook):
    for number, each in enumerate(notebook["cells"]):
        if editor == "colab":
            each["metadata"] = {"id": each.pop("id", f"aB{number}")}
        elif editor == "stripped":
            each["metadata"], each["id"] = {}, f"{number:08x}"
    return notebook


STARTS = [
    "",
    "## Part 1\n",
    "# Proof\n",
    "### Proof: my own\n",
    "## Hidden checks\n",
    "$$\n",
    "---\n",
]
PLACES = ["question", "answer", "markdown", "raw", "code", "copy", "above the next"]


@settings(max_examples=120)
@given(
    st.lists(st.tuples(*map(st.sampled_from, (PROOFS, PLACES, STARTS))), max_size=6),
    st.sampled_from(["jupyter", "colab", "stripped"]),
)
def test_no_text_under_a_question_is_lost_and_none_of_ours_is_taken(
    built_conjunctions, edits, editor
):
    notebook, wanted = released(built_conjunctions), {}
    cells = notebook["cells"]
    following = {p: cells[cells.index(cell(notebook, p)) + 1] for p in PROOFS}
    for number, (proof, place, start) in enumerate(edits):
        own = f"{start}Step number{number}x follows from the union bound, as my notes show."
        wanted.setdefault(proof, []).append(f"number{number}x")
        if place in ("question", "answer"):
            target = cell(notebook, f"text-{proof}" if place == "question" else proof)
            target["source"] = f"{''.join(target['source'])}\n\n{own}"
        elif place == "above the next":
            following[proof]["source"] = f"{own}\n\n{''.join(following[proof]['source'])}"
        elif place == "copy":
            after(notebook, proof, cell(notebook, PROOFS[0]) | {"id": f"c{number}", "source": own})
        else:
            after(notebook, proof, text(own, cell_type=place, id=f"n{number}"))
    texts = found(built_conjunctions, saved_by(editor, notebook)).texts
    assert texts.keys() == wanted.keys()
    for proof, marks_of_it in wanted.items():
        assert all(word in texts[proof] for word in marks_of_it)
        assert texts[proof].count("number") == len(marks_of_it) and "points)" not in texts[proof]


def test_a_question_reworded_after_its_release_is_not_taken_for_an_answer(built_conjunctions):
    notebook = released(built_conjunctions)
    question = cell(notebook, "text-proof_band")
    question["source"] = "".join(question["source"]).replace(" the ", " teh ").replace("(3", "(5")
    assert found(built_conjunctions, notebook).texts == {}


def test_proofs_split_over_two_notebooks_are_joined_and_rivals_are_listed(built_conjunctions):
    one, other = solved(built_conjunctions), released(built_conjunctions)
    cell(one, "proof_band")["source"] = "The first."
    cell(other, "proof_error")["source"] = "The second."
    record, marked = scored(built_conjunctions, {NAME: one, "b.ipynb": other})
    assert cell(marked, "proof_error")["source"] == "The second." and record.doubts() == []
    cell(other, "proof_band")["source"] = "Another."
    record, _ = scored(built_conjunctions, {NAME: one, "b.ipynb": other})
    assert record.doubts() == [f"proof_band has another version in {NAME}."]


def picture(word):
    return {"image/png": base64.b64encode(word.encode()).decode()}


def test_every_picture_of_a_proof_reaches_the_marker_and_the_student(course, capsys):
    notebook = solved(course)
    inline = f"data:image/png;base64,{picture('colab' * 20_000)['image/png']}"
    cell(notebook, "proof_band").update(
        source="![a](attachment:image.png) ```", attachments={"image.png": picture("one")}
    )
    after(
        notebook,
        "proof_band",
        text("## Part 2\n![b](attachment:image.png)", attachments={"image.png": picture("two")}),
        text(
            '<img src="attachment:my%20(1).png" width=300>',
            attachments={"my (1).png": picture("3")},
        ),
        text(f"![scan](photos/scan%201.png) ![pasted]({inline}) $x$"),
    )
    submit(course, "a", notebook)
    submit(course, "a", b"scan", name="scan 1.png")
    for command in ("grade", "feedback"):
        assert "review" not in lms.command(course, capsys)(command, "conjunctions")
    page = parsed(feedback_file(course, "a"))
    shown = [
        base64.b64decode(img["src"].partition(",")[2])[:5] for img in page.select(".written img")
    ]
    assert shown == [b"one", b"two", b"3", b"scan", b"colab"] and page.select(".written math")
    marked = cell(
        json.loads((course / "autograded/a/conjunctions" / NAME).read_bytes()), "proof_band"
    )
    assert len(marked["attachments"]) == marked["source"].count("](attachment:") == 5


@pytest.mark.parametrize(
    ("name", "copy"),
    [
        ("proofs.pdf", "files/1-proofs.pdf"),
        ("IMG [1].HEIC", "files/1-IMG-1-.heic"),
        ("proofs.html", "files/1-proofs.html.txt"),
    ],
)
def test_proofs_in_another_file_wait_for_a_marker_who_can_open_it(course, capsys, name, copy):
    sqcourse = lms.command(course, capsys)
    submit(course, "a", solved(course))
    sqcourse("grade", "conjunctions")
    submit(course, "a", b"%PDF\0one", name=name)
    assert marks(course) == {"a": "not_graded"}
    assert f"proof_one_query may be in {name}." in sqcourse("grade", "conjunctions")
    folder = course / "autograded/a/conjunctions"
    assert (folder / copy).read_bytes() == b"%PDF\0one"
    assert f"]({copy})" in json.loads((folder / NAME).read_bytes())["cells"][0]["source"]
    sqcourse("export"), sqcourse("report", "conjunctions")
    (row,) = lms.rows_of(course / "exports/conjunctions.csv")
    assert float(row["unmarked"]) and name in row["review"] and "Not marked yet" in row["note"]
    assert name in words(parsed(course / "reports/conjunctions.html"), "#person")
    for proof in PROOFS:
        mark(course, "a", proof, score=1)
    assert results(course, "conjunctions")[0].review == []
    submit(course, "a", b"%PDF\0two", name=name)
    assert f"proof_one_query may be in {name}." in sqcourse("grade", "conjunctions")
    assert marks(course) == {"a": 16}


@pytest.mark.parametrize(
    ("files", "where"),
    [
        (lambda nb: {"conjunctions.py": MODEL}, "a notebook that was not handed in"),
        (lambda nb: {NAME: nb, "conjunctions.py": f"{MODEL}\n# Proof 1. So."}, "conjunctions.py"),
        (lambda nb: {NAME: nb, "mine.ipynb": {"cells": [text("Proof.")]}}, "mine.ipynb"),
        (
            lambda nb: {NAME: after(nb, "top", text("So it follows. " * 9))},
            "cell 2, under no question",
        ),
    ],
)
def test_proofs_that_may_be_elsewhere_are_not_a_final_zero(built_conjunctions, files, where):
    record, _ = scored(built_conjunctions, files(solved(built_conjunctions)))
    assert misplaced(record) == dict.fromkeys(PROOFS, f"may be in {where}")


def test_a_print_of_finished_proofs_is_not_listed_but_a_pointer_to_one_is(built_conjunctions):
    notebook = after(solved(built_conjunctions, proof="By the union bound."), "top", code("x = 1"))
    assert scored(built_conjunctions, {NAME: notebook, "a.pdf": b"%PDF"})[0].doubts() == []
    cell(notebook, "proof_error")["source"] = "See the PDF."
    record, _ = scored(built_conjunctions, {NAME: notebook, "a.pdf": b"%PDF"})
    assert record.doubts() == ["proof_error may be in a.pdf."]


def test_a_code_cells_saved_picture_and_maths_are_part_of_the_proof(built_conjunctions):
    outputs = [{"data": picture("scan")}, {"data": {"text/latex": ["$a + b$"]}}]
    notebook = after(solved(built_conjunctions), "proof_band", code("show()", outputs=outputs))
    marked = cell(scored(built_conjunctions, {NAME: notebook})[1], "proof_band")
    assert (
        list(marked["attachments"].values()) == [picture("scan")] and "$a + b$" in marked["source"]
    )


def test_a_proof_that_goes_on_elsewhere_or_has_lost_its_question_is_listed(built_conjunctions):
    notebook = solved(built_conjunctions, proof="By the union bound.")
    cell(notebook, "proof_band")["source"] = "Part 1. " * 50 + "Part 2 is continued at the bottom."
    notebook["cells"] = [
        c for c in notebook["cells"] if c["id"] not in ("proof_error", "text-proof_error")
    ]
    notebook["cells"].append(text("Part 2. " * 9))
    doubts = misplaced(scored(built_conjunctions, {NAME: notebook})[0])
    assert list(doubts) == PROOFS[:2] and "lost its question" in doubts["proof_error"]
