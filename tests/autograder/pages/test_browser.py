"""The pages, the formgrader and the notebooks, as people see them."""

import io
import json
import re

import nbformat
import pytest
from matplotlib import image
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from sqcourse.authoring import typesetting
from sqcourse.authoring.templating import render
from sqcourse.course import catalogue
from support.browser import chromium, jupyter_lab, run_all_cells, tab
from support.courses import STAFF_ONLY, configure, known, marks, solved, submit
from support.pages import MARKUP, feedback_file, parsed, sqcourse, words

WASTEFUL = known("conjunctions", "learn_conjunction/epsilon_squared")
PROOF = catalogue.load("conjunctions").proofs[0].name
WRITTEN = rf"Take $\tau \le \theta/2$. {MARKUP}" + f"\n\n{MARKUP}\n\n{'long' * 60}"
PHONE, DESKTOP = 390, 1100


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


HIDDEN_FORMULAS = """() => [...document.querySelectorAll(".math, .piece, pre.stub")]
    .filter(each => each.scrollWidth > each.clientWidth + 1
        || each.getBoundingClientRect().right > innerWidth)
    .map(each => each.textContent)"""
SHADED_MATHS = """() => [...document.querySelectorAll(".math.inline, .piece")]
    .filter(each => getComputedStyle(each).backgroundImage != "none").length"""
FONTS = """async () => [...await document.fonts.ready].filter(each => each.status == "loaded")
    .map(each => each.family.replaceAll('"', "")).slice(0, 1)"""
SPLIT_NAMES = """() => {
    const found = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        if (texts.currentNode.parentElement.closest(".written")) continue;
        for (const name of texts.currentNode.data.matchAll(/\\w+/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, name.index);
            range.setEnd(texts.currentNode, name.index + name[0].length);
            if (new Set([...range.getClientRects()].map(r => r.top)).size > 1) found.push(name[0]);
        }
    }
    return found;
}"""


def brightness(page, colour):
    shown = page.evaluate(f"getComputedStyle(document.body).{colour}")
    return sum(map(int, re.findall(r"\d+", shown)[:3])) / 765


@pytest.mark.parametrize("name", catalogue.names())
def test_a_handout_opens_with_its_picture_and_fits_a_phone(browser, whole_course, name):
    with tab(browser, PHONE, 760) as page:
        page.goto((whole_course / "release" / name / "handout.html").as_uri())
        assert page.inner_text("h1") == catalogue.load(name).title
        headings = page.locator("h2").all_inner_texts()
        assert headings[0].endswith("?") and headings[-1] == "Points and practical matters"
        assert page.locator("img").first.bounding_box()["y"] < 600
        assert page.evaluate("[...document.images].every(each => each.naturalWidth && each.alt)")
        assert page.locator("math").first.bounding_box()["width"] > 0
        assert "$" not in page.inner_text("main")
        assert page.evaluate(HIDDEN_FORMULAS) == page.evaluate(SPLIT_NAMES) == []
        assert fits(page) and page.outside == [] and page.evaluate(SHADED_MATHS) == 0
        assert page.evaluate(FONTS) == ["Course Math common"]
        assert page.evaluate("[...document.images].every(each => each.naturalWidth < 800)")
        page.emulate_media(color_scheme="dark")
        assert brightness(page, "backgroundColor") < 0.2 < 0.8 < brightness(page, "color")
        page.emulate_media(media="print")
        assert brightness(page, "color") < 0.2 < 0.8 < brightness(page, "backgroundColor")


def test_feedback_has_the_first_loss_and_its_hint_on_the_first_screen(browser, course):
    wide = "$" + " + ".join(f"x_{{{n}}}" for n in range(40)) + "$"
    submit(course, "ada", solved(course, answers=[WASTEFUL], proof=wide))
    configure(course, 'term = ""', 'term = "Spring term of 2027"')
    assert sqcourse(course, "grade", "conjunctions", "--jobs", "1") == 0
    assert sqcourse(course, "feedback") == 0
    for width, height in ((PHONE, 660), (1280, 600)):
        with tab(browser, width, height) as page:
            page.goto(feedback_file(course, "ada").as_uri())
            assert page.inner_text("#lost") == "You lost 2 points: learn_conjunction\xa0(−2)."
            for part in ("#lost", ".cause .hint", ".cause .finding"):
                box = page.locator(part).first.bounding_box()
                assert box["y"] + box["height"] <= height
            assert page.locator(".passed").count() > 5
            assert page.locator(".passed:visible").count() == 0
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            assert page.evaluate(SPLIT_NAMES) == [] and fits(page)
            assert page.evaluate(HIDDEN_FORMULAS) == []


def test_a_bar_shows_on_a_coarse_screen_in_the_pages_own_font(browser, tmp_path):
    letters = [r"$\bar H$ $\mathfrak{g}$", "$H$"]
    body = [typesetting.proof(each, {}) for each in letters]
    (file := tmp_path / "page.html").write_text(render("page.html", title="", body=body))
    with tab(browser, PHONE) as page:
        page.goto(file.as_uri())
        page.evaluate("document.fonts.ready")
        assert page.evaluate("[...document.fonts].map(each => each.status)") == ["loaded"] * 2
        shots = [page.locator("p").nth(n).screenshot() for n in (0, 1)]
    inked = [(image.imread(io.BytesIO(each))[:, :14, 0] < 0.6).any(axis=1).sum() for each in shots]
    assert inked[0] > inked[1]


def test_a_cell_that_was_skipped_is_named(course, tmp_path):
    path = alone(course, "conjunctions", tmp_path)
    cells = [each for each in nbformat.read(path, as_version=4).cells if each.cell_type == "code"]
    kit, imports, check = *cells[:2], next(c for c in cells if c.id.startswith("selfcheck"))
    notebook = new_notebook(cells=[new_code_cell(c.source) for c in (imports, kit, imports, check)])
    place = {"metadata": {"path": path.parent}}
    NotebookClient(notebook, allow_errors=True, resources=place).execute()
    said = ["".join(output.get("evalue", "") for output in each.outputs) for each in notebook.cells]
    assert ["Run the cell above" in each for each in said] == [True, False, False, True]


def test_the_report_leads_to_feedback_with_plots(browser, graded):
    assert sqcourse(graded, "feedback") == sqcourse(graded, "report") == 0
    for width in (PHONE, DESKTOP):
        with tab(browser, width) as page:
            page.goto((graded / "reports/conjunctions.html").as_uri())
            assert fits(page)
            page.locator("#mistakes").get_by_role("link", name="ada").first.click()
            page.wait_for_url(feedback_file(graded, "ada").resolve().as_uri())
            assert page.locator("svg circle.over").first.is_visible()
            page.get_by_text("What you wrote").first.click()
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


def alone(course, name, tmp_path):
    """The notebook in an empty folder, with the model answers typed in."""
    path = tmp_path / "alone" / f"{name}.ipynb"
    path.parent.mkdir()
    path.write_text(json.dumps(solved(course, name)))
    return path


@pytest.mark.parametrize("name", catalogue.names())
def test_a_solved_notebook_runs_alone_from_top_to_bottom(whole_course, tmp_path, name):
    path = alone(whole_course, name, tmp_path)
    notebook, barred = nbformat.read(path, as_version=4), [*STAFF_ONLY, "pytest", "scipy"]
    notebook.cells[:0] = [new_code_cell(f"import sys; sys.modules.update(dict.fromkeys({barred}))")]
    notebook.cells += [new_code_cell("import sqkit; assert 'sqkit-' in sqkit.__file__")]
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": path.parent}}).execute()
    outputs = {cell.id: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}
    for task in catalogue.load(name).task_names:
        assert "✓" in "".join(each.get("text", "") for each in outputs.pop(f"selfcheck-{task}"))
    for cell in (each for each in outputs if each.startswith("example-experiment")):
        assert "image/png" in outputs[cell][-1].data
    rest = [output for shown in outputs.values() for output in shown]
    assert any("image/png" in output.get("data", {}) for output in rest), "no experiment's plot"
    assert [output.text for output in rest if output.get("name") == "stderr"] == []
    assert list(path.parent.iterdir()) == [path]


def test_a_notebook_runs_in_jupyterlab_with_its_maths_typeset(browser, course, tmp_path):
    path = alone(course, "conjunctions", tmp_path)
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
        figures = page.locator(".jp-RenderedMarkdown img")
        assert figures.evaluate_all("all => all.filter(each => each.naturalWidth).length") == 4
        assert page.locator(".jp-CodeCell").first.bounding_box()["height"] < 60  # the set-up
