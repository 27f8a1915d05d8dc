"""A generated class, from the LMS's download to its upload. SQCOURSE_CLASS_SIZE sets how many."""

import os
import re
import zipfile
from itertools import cycle

import pytest

from support import lms, untidy
from support.courses import known, marks, proofs_of, released, results, solved
from support.lms import Pupil, rows_of, section

SIZE = int(os.environ.get("SQCOURSE_CLASS_SIZE", "40"))
STATUS_FILE = "conjunctions-status.csv"
ANSWERS = [
    [],
    ["learn_conjunction/no_union_bound"],
    [
        "significant_literals/variables_only",
        "harmful_literals/averages_repeats",
        "learn_conjunction/one_query_a_literal",
    ],
]
# Seven names by five, so that a class of 36 or more has namesakes.
FIRST = ["Zoë", "José", "Wei", "Ann Marie", "Олена", "=Sam", "明"]
LAST = ["Müller", "King, Jr.", "O'Neil", "de la Cruz", "Nguyễn"]
WAYS = {**untidy.UNTIDY, **untidy.PARTIAL, **{k: way for k, (way, _) in untidy.BROKEN.items()}}


def notebooks(course):
    chosen = ([known("conjunctions", name) for name in names] for names in ANSWERS)
    return [solved(course, answers=answers, proof="By the union bound.") for answers in chosen]


def expected(way, twin):
    """The mark before any penalty, given the clean twin's record. None is unreadable."""
    if way in untidy.BROKEN:
        return None
    spoilt = "learn_conjunction" if way in untidy.PARTIAL else None
    return sum(check.score for check in twin.checks if check.task != spoilt)


def by_id(course):
    return {each.student.id: each for each in results(course, "conjunctions")}


@pytest.mark.usefixtures("real_pool")
def test_every_untidy_way_earns_what_its_clean_twin_does(course, tmp_path, capsys):
    sq, notebook, stub = lms.command(course, capsys), notebooks(course)[1], released(course)
    for name, way in {"clean": untidy.clean, **WAYS}.items():
        for file, content in untidy.files(way, notebook, stub).items():
            if file != "timestamp.txt":
                lms.saved(tmp_path / "in" / name / file, content)
    sq("collect", "conjunctions", tmp_path / "in")
    sq("grade", "conjunctions")
    found = by_id(course)
    twin = found.pop("clean").verdict
    assert 0 < expected("answer_cell_deleted", twin) < twin.score < 16
    assert {n: each.score for n, each in found.items()} == {n: expected(n, twin) for n in WAYS}
    for name, (_, cause) in untidy.BROKEN.items():
        assert found[name].status == "unreadable"
        assert cause in found[name].message
    scripts = {name for name in untidy.UNTIDY if "script" in name or "exported" in name}
    with_proofs = {
        name for name in untidy.UNTIDY if proofs_of(found[name].verdict) == proofs_of(twin)
    }
    assert with_proofs == untidy.UNTIDY.keys() - scripts


def generate(course, first_way):
    """Returns each pupil with their way of handing in and their set of answers."""
    clean, stub, names = notebooks(course), released(course), list(WAYS)
    ways = cycle(names[first_way::5] + [n for n in names if n not in names[first_way::5]])
    for n in range(SIZE):
        way = next(ways) if n % 5 == 4 else "missing" if n % 20 == 7 else "clean"
        pupil = Pupil(n, FIRST[n % 7], LAST[n % 5], late=n % 8 == 3)
        if way != "missing":
            pupil.files = untidy.files(WAYS.get(way, untidy.clean), clean[n % 3], stub)
        yield pupil, way, n % 3


@pytest.mark.parametrize("kind", ["canvas", "moodle"])
def test_a_class_goes_from_download_to_upload(course, tmp_path, capsys, kind):
    sq, is_canvas = lms.command(course, capsys), kind == "canvas"
    lms.set_deadline(course)
    generated = list(generate(course, first_way=1 if is_canvas else 3))
    pupils = [pupil for pupil, _, _ in generated]
    download = (lms.canvas_zip if is_canvas else lms.moodle_zip)(tmp_path / "in.zip", pupils)
    sheet = (lms.canvas_sheet if is_canvas else lms.moodle_sheet)(tmp_path / "sheet.csv", pupils)
    upload, pages = tmp_path / "upload.csv", tmp_path / "pages.zip"

    collected = sq("collect", "conjunctions", download, "--roster", sheet)
    sq("grade", "conjunctions")
    sq("feedback", "conjunctions")
    exported = sq(
        "export", "--format", kind, "--sheet", sheet, "-o", upload, "--feedback", pages, "--partial"
    )

    ids = [pupil.canvas_id if is_canvas else pupil.email for pupil in pupils]
    found, column = by_id(course), "Conjunctions (501)" if is_canvas else "Grade"
    assert sorted(found) == sorted(ids)
    twins = [found[id_].verdict for id_ in ids[:3]]
    assert twins[0].score == 16
    assert len({twin.score for twin in twins}) == 3
    rows, before = rows_of(upload)[-SIZE:], rows_of(sheet)[-SIZE:]
    if is_canvas:  # its upload has only the rows that have a mark
        sent = {row["ID"]: row for row in rows_of(upload)}
        assert all(row[column] for row in sent.values()) and len(next(iter(sent.values()))) <= 7
        rows = [sent.get(id_, {column: ""}) for id_ in ids]
    statuses = {r["student_id"]: r["status"] for r in rows_of(course / "exports" / STATUS_FILE)}
    with zipfile.ZipFile(pages) as archive:
        returned = {owner(name, kind): archive.read(name) for name in archive.namelist()}
    for (pupil, way, answers), id_, row, old in zip(generated, ids, rows, before, strict=True):
        earned = None if way == "missing" else expected(way, twins[answers])
        status = "missing" if way == "missing" else "unreadable" if earned is None else "graded"
        mark = "" if earned is None else f"{earned * (0.9 if pupil.late else 1):.2f}"
        assert (statuses[id_], row.pop(column)) == (status, mark), way
        assert {title: cell.removeprefix("'") for title, cell in row.items()} == {
            title: cell
            for title, cell in old.items()
            if title != column and (title in row or not is_canvas)
        }
        heading = {"graded": "In", "missing": "Missing", "unreadable": "Unreadable"}[status]
        assert id_ in section(collected, heading)
        assert (id_ in section(collected, "Late")) == (pupil.late and way != "missing")
        page = course / "feedback" / id_ / "conjunctions" / "conjunctions.html"
        key = pupil.canvas_id if is_canvas else pupil.participant()
        assert returned.pop(key, None) == (None if way == "missing" else page.read_bytes())
    assert not returned
    assert ids[0] in section(exported, "Proofs not yet")

    graded = marks(course)
    assert "unchanged" in sq("collect", "conjunctions", download, "--roster", sheet)
    assert "0 checked now" in sq("grade", "conjunctions")
    assert marks(course) == graded


def owner(name, kind):
    """Whom the LMS gives a returned file to, by its own rule."""
    if kind == "moodle":
        _, participant, *plugin = name.split("/")[0].split("_")
        assert plugin[:2] == ["assignsubmission", "file"]
        return participant
    user, attachment = [part for part in name.split("_") if re.fullmatch(r"\d+", part)][:2]
    assert (int(attachment) - 10**6) // 100 == int(user) - 1000
    return user
