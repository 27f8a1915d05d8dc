import io
import shutil

import pytest
from matplotlib.figure import Figure

from sqcourse.cli import main
from sqcourse.ledger.facts import Student
from support.courses import cell, configure, enrol, released, solved, submit
from support.pages import MARKUP

HOSTILE = (
    f'{MARKUP} <svg onload="document.title=1"> [a](javascript:document.title=1) '
    '<a href="javascript:document.title=1">b</a> ![p](//127.0.0.1:9/pixel) '
    '<span style="position:fixed;background:url(//127.0.0.1:9/x)" id="comment">c</span> '
    r"$\href{javascript:document.title=1}{d}$"
)


@pytest.fixture(scope="session")
def graded_class(built_conjunctions, tmp_path_factory):
    """Six answers to `proof_band`, two of them identical. One student has the other proofs."""
    course = shutil.copytree(built_conjunctions, tmp_path_factory.mktemp("class") / "course")
    configure(course, "[assignments.conjunctions]", "[assignments.conjunctions]\ndue = 2027-01-10")
    configure(course, "percent_per_day = 0", "percent_per_day = 10")
    for number, answer in enumerate([0, 1, 2, 3, 4, 4]):
        notebook = solved(course) if number == 0 else released(course)
        cell(notebook, "proof_band")["source"] = rf"Answer {answer}: take $\tau \le \theta/2$."
        if number == 1:
            cell(notebook, "proof_error")["source"] = HOSTILE
            cell(notebook, "proof_one_query")["source"] = "See the PDF."
        submit(course, f"00{number}", notebook, timestamp="2027-01-11 09:00 UTC" * (number == 0))
    (drawn := Figure()).text(0.2, 0.5, "My proof")
    drawn.savefig(pdf := io.BytesIO(), format="pdf")
    submit(course, "001", pdf.getvalue(), name="ZQuimby.pdf")
    submit(course, "001", f'<svg xmlns="http://www.w3.org/2000/svg">{MARKUP}</svg>', name="x.svg")
    submit(course, "001", MARKUP, name="y.html")
    submit(course, "cut", "{")
    enrol(course, Student("001", "Zed", "Quimby"))
    assert main(["grade", "conjunctions", "--course", str(course)]) == 0
    return course


@pytest.fixture
def course(graded_class, tmp_path):
    return shutil.copytree(graded_class, tmp_path / "course")
