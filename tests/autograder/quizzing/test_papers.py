"""Each paper is on its owner's code, and each key is what that code does."""

import ast
import json
import re

import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqcourse.authoring import known_answers, topics
from sqcourse.course import catalogue
from sqcourse.quizzing import listings
from sqcourse.quizzing.listings import Unusable
from sqcourse.quizzing.papers import Order, set_paper
from sqcourse.quizzing.questions import Examiner
from support import lms, sums
from support.authoring import write
from support.browser import chromium, tab
from support.courses import configure, submit
from support.pages import parsed
from support.scoring import FULL, MODEL, grading

NAME = "conjunctions"
ONE_TASK = (("significant_literals", 4),)
OWN = """from sqkit import *
def significant_literals(stat, epsilon):
    "A docstring."
    théta = epsilon / 8 / stat.d  # a comment

    return {e for e in all_literals(stat.d) if stat.query(lambda x, y: ~e(x), théta / 2) > théta}
"""


def paper(source, student="ann", right=FULL, sitting=1, name=NAME, count=4, **changes):
    settings = grading(name, **{"engine": "kernel"} | changes)
    files = {f"{name}.py": source.encode()}
    return set_paper(Order(student, sitting, count, settings, files, "", frozenset(right)))


def examiner(source, seed=0):
    settings = grading(engine="kernel")
    listing = listings.of(known_answers.as_work(NAME, source), "significant_literals", 28)
    return Examiner(
        settings, topics.of(settings.assignment)[0], listing, np.random.default_rng(seed)
    )


def test_a_listing_has_no_comment_and_its_boxes_are_on_its_numbers():
    listing = examiner(OWN).listing
    assert len(listing.lines) == 3 and listing.lines[1] == "    théta = epsilon / 8 / stat.d"
    assert sorted(listing.lines[e.line - 1][e.start : e.end] for e in listing.numbers()) == [
        "2",
        "8",
    ]


@given(st.sampled_from(list(known_answers.load(NAME))), st.sampled_from([0.25, 30]))
def test_an_edit_changes_one_number_of_the_tree_by_its_factor(answer, factor):
    listing = listings.of(answer.work(), answer.task, 100)

    def numbers(each):
        nodes = ast.walk(ast.parse("\n".join(each.lines)))
        return [node.value for node in nodes if isinstance(node, ast.Constant)]

    for edit in listing.numbers():
        edited = listing.edited(listings.Edit(edit.line, edit.start, edit.end, factor))
        ((was, now),) = {
            p for p in zip(numbers(listing), numbers(edited), strict=True) if p[0] != p[1]
        }
        assert now == pytest.approx(was * factor)


@pytest.mark.parametrize("seed", range(6))
def test_a_traces_key_is_what_the_printed_question_gives_by_hand(seed):
    asked = examiner(OWN, seed).trace()
    verb, by = re.search(r"is (multiplied|divided) by (\d+)", asked.text).groups()
    factor, line = int(by) ** (1 if verb == "multiplied" else -1), asked.box[0]
    theta = (
        float(re.search(r"varepsilon = ([\d.]+)", asked.text)[1])
        / 16
        / (factor if line == 2 else 1)
    )
    tau = theta / 2 / (factor if line == 3 else 1)
    a, b, c, d = map(float, asked.text.rpartition("probability |")[2].split("|")[:4])
    false = {"¬x0": c + d, "x0": a + b, "¬x1": b + d, "x1": a + c}
    push = -tau if "too low" in asked.text else tau
    kept = ", ".join(name for name, mass in false.items() if mass + push > theta)
    assert asked.key == f"τ = {tau:.3g}; {kept}"


@pytest.mark.parametrize(
    ("line", "factor", "verdict"),
    [(3, 0.25, "wrong"), (3, 30, "over budget"), (3, 2, "still right"), (2, 4, "wrong")],
)
def test_a_change_has_the_verdict_that_the_contract_gives(line, factor, verdict):
    found = examiner(OWN)
    (edit,) = (each for each in found.listing.numbers() if each.line == line)
    key, reason = found._verdict(listings.Edit(line, edit.start, edit.end, factor))
    assert key == verdict and ("d = " in reason) == (verdict != "still right")


def test_a_pass_that_a_stronger_change_would_lose_is_not_certain():
    found = examiner(OWN.replace("théta / 2", "théta / 4"))
    (edit,) = (each for each in found.listing.numbers() if each.line == 3)
    assert found._verdict(listings.Edit(3, edit.start, edit.end, 0.5)) is None


def test_a_rerun_repeats_and_neighbours_and_resits_differ():
    first = paper(MODEL)
    assert first == paper(MODEL, engine="isolated") and not first.note
    assert [q.kind for _, q in first.questions.values()] == ["trace", "explain", "change", "trace"]
    assert len({first, paper(MODEL, "bo"), paper(MODEL, sitting=2)}) == 3


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("raise NotImplementedError()", "is missing"),
        ("return 1 / 0", "ZeroDivisionError"),
        ("while True: pass", "does not end"),
        ("stat.query(lambda x, y: y > 0, random.random()); return []", "tie"),
        ("x = 1\n    " * 40 + "return []", "too long"),
    ],
    ids=["missing", "crash", "endless", "unstable", "long"],
)
def test_a_flawed_program_stands_in_and_is_never_the_model(body, why, monkeypatch):
    monkeypatch.setattr("sqcourse.quizzing.questions.SECONDS", 0.1)
    source = f"import random\ndef significant_literals(stat, epsilon):\n    {body}\n"
    made = paper(source, right=(), points=ONE_TASK)
    assert why in made.note and len(made.questions) == 4
    model = listings.of(known_answers.as_work(NAME, MODEL), "significant_literals", 99).lines
    assert all(side.lines and side.lines != model and not side.is_own for side in made.sides)


def test_code_in_another_file_cannot_be_printed():
    work = known_answers.as_work(NAME, f"import mine\n{OWN.replace('/ 8', '/ mine.K')}")
    work.helpers["mine.py"] = "K = 8"
    with pytest.raises(Unusable, match="another file"):
        listings.of(work, "significant_literals", 28)


@pytest.mark.parametrize("name", catalogue.names())
def test_every_built_in_has_questions_and_no_release_has_them(name, whole_course):
    assignment = catalogue.load(name)
    made = paper(assignment.model_source, right=assignment.task_names, name=name)
    assert not made.note and {"trace", "explain"} <= {q.kind for _, q in made.questions.values()}
    assert not list((whole_course / "release" / name).rglob("quiz*"))


def test_an_authors_assignment_gets_change_for_free_and_build_vets_its_questions(quick, capsys):
    sq = lms.command(quick, capsys)
    submit(quick, "ann", "def triple(n):\n    return 3 * n\n", "sums", "sums.py")
    sq("grade", "sums")
    (line,) = (each for each in sq("quiz", "sums", "--json").splitlines() if each[0] == "{")
    assert ("change", "wrong") in {(q["kind"], q["key"]) for q in json.loads(line)["questions"]}
    start = "from sqkit.checking.quiz import *\nfrom .public import double\n"
    start += "topic = Topic(double, 'It doubles.')\n"
    for ending, message in (
        ("topic.explain('zebra', 'Why?', 'Because.')", "no line with 'zebra'"),
        ("topic.trace(lambda answer, rng: answer(1, 2))", "fails on a small instance"),
        ("topic.trace(lambda answer, rng: answer(1))", "must return a TraceQuestion"),
        ("topic.explain('return', 'Why?')", "needs a rubric"),
    ):
        write(quick, {"assignments/sums/quiz.py": start + ending})
        said = sq("build", sums.NAME, status=1)
        assert message in said and "assignments/sums/quiz.py, line" in said


def test_the_longest_papers_print_on_two_sides_in_class_list_order(course, capsys):
    configure(
        course, f"[assignments.{NAME}]", f'[assignments.{NAME}]\ninclude = ["significant_literals"]'
    )
    sq, rows = lms.command(course, capsys), [["id", "first_name", "last_name"]]
    rows += [["a", "<b>Zed</b>" * 20, "Young"], ["b", "Amy", "Adams"]]
    sq("roster", lms.sheet(course / "list.csv", rows))
    for student, more in (("a", 25), ("b", 17)):
        filler = "    x = '</li><script>'\n" * more
        submit(
            course, student, OWN.replace("    théta =", f"{filler}    théta ="), name=f"{NAME}.py"
        )
    sq("grade", NAME)
    papers = course / "quizzes" / NAME / "papers.html"
    with chromium() as browser, tab(browser) as page:
        for sitting, count, owners in ((1, 4, 4), (2, 6, 2)):
            sq("quiz", NAME, "--sitting", sitting, "--questions", count)
            sides = parsed(papers).select(".side")
            assert [side["data-student"] for side in sides] == list("bbaa")
            assert sum("</li><script>" in side.text for side in sides) == owners
            page.goto(papers.as_uri())
            assert page.eval_on_selector_all(
                ".side", "s => s.every(e => e.scrollHeight <= e.clientHeight)"
            )
            for size in ("A4", "Letter"):
                assert len(pypdfium2.PdfDocument(page.pdf(format=size))) == 4
    keys = parsed(papers.with_name("key.html")).select("section")
    assert [each["data-student"] for each in keys] == ["b", "a"]
