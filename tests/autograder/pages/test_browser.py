"""The pages, the formgrader and the notebooks, as people see them."""

import json
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from sqcourse.course import catalogue
from support.browser import chromium, jupyter_lab, run_all_cells, tab
from support.courses import known, marks, solved, submit
from support.pages import MARKUP, feedback_file, parsed, sqcourse, words

WASTEFUL = known("conjunctions", "learn_conjunction/recomputes_in_a_loop")
PROOF = catalogue.load("conjunctions").proofs[0].name
WRITTEN = rf"Take $\tau \le \theta/2$. {MARKUP}" + f"\n\n{MARKUP}\n\n{'long' * 60}"
PHONE, DESKTOP = 375, 1100


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def graded(course):
    submit(course, "ada", solved(course, answers=[WASTEFUL], proof=WRITTEN))
    assert sqcourse(course, "grade", "conjunctions", "--jobs", "1") == 0
    return course


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


@pytest.mark.parametrize("name", catalogue.names())
def test_a_handout_is_typeset_offline_and_fits_a_phone(browser, whole_course, name):
    with tab(browser, PHONE) as page:
        page.goto((whole_course / "release" / name / "handout.html").as_uri())
        assert page.inner_text("h1") == catalogue.load(name).title
        assert page.locator("math").first.bounding_box()["width"] > 0
        assert "$" not in page.inner_text("main")
        assert fits(page) and page.outside == []


def test_the_report_leads_to_feedback_with_plots(browser, graded):
    assert sqcourse(graded, "feedback") == sqcourse(graded, "report") == 0
    for width in (PHONE, DESKTOP):
        with tab(browser, width) as page:
            page.goto((graded / "reports/conjunctions.html").as_uri())
            assert fits(page)
            page.locator("#mistakes").get_by_role("link", name="ada").first.click()
            page.wait_for_url(feedback_file(graded, "ada").resolve().as_uri())
            assert page.locator("svg circle.over").first.is_visible()
            assert MARKUP in page.inner_text(".written") and page.title().startswith("Feedback")
            assert fits(page) and page.outside == []


def test_a_mark_from_the_formgrader_reaches_feedback_and_survives_a_regrade(
    browser, graded, tmp_path
):
    before = marks(graded)["ada"]
    with jupyter_lab(graded, tmp_path) as address, tab(browser) as page:
        page.goto(address("lab"), wait_until="commit")  # logs in
        listing = page.goto(address("formgrader/api/submitted_notebooks/conjunctions/conjunctions"))
        (submission,) = listing.json()
        page.goto(address(f"formgrader/submissions/{submission['id']}/"), wait_until="networkidle")
        assert "document.title = 1" in page.inner_text("body") and page.title() != "1"
        assert page.locator("img[onerror]").count() == 0
        for box, typed in ((f"input#{PROOF}", "2.5"), (f"textarea#{PROOF}-comment", "Say why.")):
            with page.expect_response(lambda reply: reply.request.method == "PUT") as saved:
                page.fill(box, typed)
                page.locator(box).blur()
            assert saved.value.ok
    for command in (["feedback"], ["grade", "conjunctions", "--force"], ["feedback"]):
        assert sqcourse(graded, *command) == 0
        feedback = parsed(feedback_file(graded, "ada"))
        assert marks(graded)["ada"] == before + 2.5
        assert words(feedback, f"#{PROOF} h2 .figure").startswith("2.5 /")
        assert words(feedback, f"#{PROOF} .comment p") == "Say why."


def desk(course, name, tmp_path):
    """The release, with the model answers typed in."""
    folder = shutil.copytree(course / "release" / name, tmp_path / name)
    path = folder / f"{name}.ipynb"
    path.unlink()
    path.write_text(json.dumps(solved(course, name)))
    return path


@pytest.mark.parametrize("name", catalogue.names())
def test_a_solved_notebook_runs_from_top_to_bottom(whole_course, tmp_path, name):
    path = desk(whole_course, name, tmp_path)
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": path.parent}}).execute()
    outputs = {cell.id: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}
    for task in catalogue.load(name).task_names:
        assert "✓" in outputs.pop(f"selfcheck-{task}")[0].text
    rest = [output for shown in outputs.values() for output in shown]
    assert any("image/png" in output.get("data", {}) for output in rest), "no experiment's plot"
    assert [output.text for output in rest if output.get("name") == "stderr"] == []


def test_a_notebook_runs_in_jupyterlab_with_its_maths_typeset(browser, course, tmp_path):
    path = desk(course, "conjunctions", tmp_path)
    with jupyter_lab(path.parent, tmp_path) as address, tab(browser) as page:
        run_all_cells(page, address(f"lab/tree/{path.name}"))
        page.wait_for_function(
            """[...document.querySelectorAll(".jp-RenderedMarkdown")]
                .every(cell => cell.innerText && !cell.innerText.includes("$"))"""
        )
        assert page.locator("mjx-container").count() > 30
        assert page.locator("mjx-merror").count() == 0
        printed = "\n".join(page.locator(".jp-OutputArea").all_text_contents())
        assert printed.count("✓") == len(catalogue.load("conjunctions").public)
        assert "✗" not in printed and "Traceback" not in printed
        assert page.locator(".jp-RenderedImage img").count() > 1
