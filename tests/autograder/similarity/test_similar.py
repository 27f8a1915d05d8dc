"""`sqcourse similar`, on a class whose answers a language model wrote one by one."""

import json
import shutil
from pathlib import Path

import pytest
import tomli

from sqcourse.cli import main
from sqcourse.commands.sample_course import hand_in
from sqcourse.commands.sample_work import COPY, ORIGINAL
from sqcourse.course import Course, catalogue
from support.courses import configure, marks, solved, submit
from support.pages import MARKUP, parsed, words

NAME = "conjunctions"
BATCH = Path(__file__).parents[3] / "benchmarks/classes/tuning" / NAME
HONEST = {s: w for n in "12" for s, w in tomli.loads((BATCH / f"b{n}.toml").read_text()).items()}
PLAIN = {task: HONEST["b01"][task] for task in catalogue.load(NAME).task_names}


def enrol(root, works):
    course = Course.open(root)
    for student, work in works.items():
        code = PLAIN | {part: text for part, text in work.items() if part in PLAIN}
        hand_in(course, NAME, student, code, {p: t for p, t in work.items() if p not in PLAIN})


@pytest.fixture
def similar(course, capsys):
    """The flagged pairs with their parts, after these works are added to an honest class."""
    enrol(course, HONEST)

    def run(works, *options):
        enrol(course, works)
        capsys.readouterr()
        assert main(["similar", NAME, "--json", "--course", str(course), *map(str, options)]) == 0
        printed = capsys.readouterr()
        run.said, run.pairs = printed.err, [json.loads(line) for line in printed.out.splitlines()]
        run.page = parsed(course / f"reports/{NAME}-similar.html")
        return {(p["a"], p["b"]): p["parts"] for p in run.pairs if p["flagged"]}

    return run


def test_copies_are_flagged_strongest_first_and_honest_work_is_not(course, similar):
    submit(course, "pasted", solved(course))
    twin = HONEST["b03"] | {"proof_band": f"{HONEST['b03']['proof_band']} {MARKUP}"}
    found = similar({"ann": ORIGINAL, "bo": COPY, "twin": twin})
    assert found.keys() == {("ann", "bo"), ("b03", "twin"), ("pasted", "model")}
    assert found["ann", "bo"] == list(ORIGINAL) and found["pasted", "model"] == list(PLAIN)
    strengths = [pair["strength"] for pair in similar.pairs]
    assert strengths == sorted(strengths, reverse=True)
    assert "Nobody is blamed" in " ".join(mark.text for mark in similar.page.select("mark"))
    assert "solution markers" in words(similar.page, "main") and MARKUP in similar.page.text
    assert not similar.page.select("script, img") and not (course / "feedback").exists()
    assert set(marks(course).values()) == {"not_graded"}


def test_any_number_of_copies_of_the_model_are_flagged(similar):
    proof = (catalogue.load(NAME).solutions / "proof_error.md").read_text().split("## Rubric")[0]
    copiers = {f"m{n:02}": {"proof_error": proof} for n in range(35)}
    assert similar(copiers).keys() == {(each, "model") for each in copiers}


def test_what_many_share_or_were_given_or_is_too_short_counts_for_nothing(course, similar):
    cells = json.loads((course / f"release/{NAME}/{NAME}.ipynb").read_bytes())["cells"]
    quoted = {"proof_band": "".join(cells[0]["source"])}
    works = {f"forum{n}": {"proof_error": ORIGINAL["proof_error"]} for n in range(18)}
    assert similar(works | {"q1": quoted, "q2": quoted, "short1": {}, "short2": {}}) == {}
    assert "proof_error: 18 are alike" in words(similar.page, "#widespread")
    assert {"short1", "short2"} <= {row.td.text for row in similar.page.select("tr.short")}


def test_one_thing_is_said_of_each_student_and_proofs_are_typeset(similar):
    proofs = catalogue.load(NAME).solutions.glob("proof_*.md")
    model = {path.stem: path.read_text().split("## Rubric")[0] for path in proofs}
    similar({"ann": ORIGINAL, "bo": COPY, "cy": model})
    said = {row.td.text: row["class"] for row in similar.page.select("#students tr")}
    assert len(said) == len(similar.page.select("#students tr")) == len(HONEST) + 3
    assert {who for who, kind in said.items() if kind == ["flagged"]} == {"ann", "bo", "cy"}
    assert similar.page.select(".written mark math") and "$" not in words(similar.page, "main")
    assert "Rubric" not in similar.page.text and "Up to" not in similar.page.text


def test_a_group_is_not_compared_and_does_not_hide_its_copier(course, similar):
    (course / "teams.csv").write_text("id,group\nann,T\namy,T\nabe,T\n")
    configure(course, f"[assignments.{NAME}]", f'[assignments.{NAME}]\ngroups = "teams.csv"')
    team = {s: ORIGINAL | {"proof_band": f"By {s}."} for s in ("abe", "amy", "ann")}
    assert similar(team) == {}
    assert similar({"bo": COPY}).keys() == {(member, "bo") for member in team}


def test_a_shared_mistake_is_told(course, similar):
    wrong = ORIGINAL["significant_literals"].replace("0.4 * cutoff", "3 * cutoff")
    similar({each: {"significant_literals": wrong} for each in ("ann", "bo")})
    assert main(["grade", NAME, "--student=ann", "--student=bo", "--course", str(course)]) == 0
    similar({})
    assert [(each["a"], each["b"]) for each in similar.pairs[:1]] == [("ann", "bo")]
    assert "mistake “tolerance too large” in significant_literals" in similar.page.text


def test_an_earlier_term_is_read_in_each_of_its_forms(course, similar, tmp_path):
    old = shutil.copytree(course, tmp_path / "2026", ignore=shutil.ignore_patterns("submitted"))
    enrol(old, {"zoe": ORIGINAL, "zak": ORIGINAL})
    loose = tmp_path / "loose"
    loose.mkdir()
    shutil.copy(old / f"submitted/zoe/{NAME}/{NAME}.ipynb", loose / "zoe.ipynb")
    expected = {("bo", "2026/zoe"), ("bo", "2026/zak")}
    assert similar({"bo": COPY}, "--also", old).keys() == expected
    assert similar({}, "--also", old / "submitted").keys() == expected
    assert similar({}, "--also", loose) == {("bo", "loose/zoe.ipynb"): list(ORIGINAL)}


@pytest.mark.parametrize(
    ("folder", "cause"),
    [("nowhere", "needs a folder"), (".", "this course"), ("marking", "no work")],
)
def test_a_wrong_folder_is_refused(course, capsys, folder, cause):
    enrol(course, {"ann": ORIGINAL})
    assert main(["similar", NAME, "--also", str(course / folder), "--course", str(course)]) == 1
    assert cause in capsys.readouterr().err


def test_huge_and_unparsable_work_is_skipped_and_named(course, similar):
    submit(course, "cut", '{"cells": [')
    submit(course, "huge", "x = 1\n" * 100_000, name=f"{NAME}.py")
    deep = f"def harmful_literals(stat, epsilon):\n    return {'1 + ' * 2000}1"
    odd = {
        "deep": {"harmful_literals": deep},
        "broken": ORIGINAL | {"harmful_literals": "def harmful_literals(:"},
        "long": COPY | {"proof_band": "word " * 7000},
    }
    assert similar(odd).keys() == {("broken", "long")}
    for student in ("cut", "huge", *odd):
        assert f"Skipped {student}: " in similar.said
        assert f"{student}: " in words(similar.page, "#skipped")


def test_code_is_followed_into_a_students_own_module(course, similar):
    moved = ORIGINAL["significant_literals"].replace("significant_literals", "find")
    call = "import mine\ndef significant_literals(stat, e):\n    return mine.find(stat, e)"
    submit(course, "bo", moved, name="mine.py")
    found = similar({"ann": ORIGINAL, "bo": COPY | {"significant_literals": call}})
    assert found["ann", "bo"] == list(ORIGINAL)
