"""The desk as markers use it."""

from urllib.parse import urlsplit

import pytest

from support.browser import chromium, tab
from support.courses import marks, run
from support.desk import Marker, serving

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

BAND = "#assignment=conjunctions&proof=proof_band"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def start(page, address):
    page.faults = []
    page.on("pageerror", page.faults.append)
    page.goto(address)
    page.wait_for_selector("#answer")


def keys(page, typed):
    for key in typed:
        page.keyboard.press(key)


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")
    assert page.faults == []


def proof_marks(course):
    return {
        who: round(score - 14.4 * (who == "000"), 4)
        for who, score in marks(course).items()
        if who != "cut"
    }


def scores(link):
    return sorted(
        row["score"] for row in Marker(link).ask("rows")["rows"] if row["score"] is not None
    )


def test_a_whole_question_is_marked_by_keyboard(browser, course):
    with serving(course, "Ann") as (links, _), tab(browser) as page:
        page.faults = []
        page.on("pageerror", page.faults.append)
        page.goto(links["Ann"])
        expect(page.locator("#proof_band a").first).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator("#answer math")).to_be_visible()
        for key, shown in (("q", "tolerance"), ("m", "largest tolerance"), ("d", "def learn_conj")):
            keys(page, key)
            expect(page.locator("#beside")).to_contain_text(shown)
        keys(page, "d12c")
        expect(page.locator("#comment")).to_be_focused()
        page.keyboard.type("fix $n^2$")
        keys(page, ["Escape", "s"])
        expect(page.locator("#dialog")).to_be_visible()
        keys(page, "s")
        expect(page.locator("#preview math")).to_be_visible()
        first = page.inner_text("#label")
        keys(page, "nf4n")
        saved(page)
        keys(page, "u")
        expect(page.locator("#score")).to_have_text("3 / 3")
        keys(page, "-gs")
        expect(page.locator("#dialog .tick")).to_be_visible()
        keys(page, "1")
        expect(page.locator("#comment")).to_have_value("fix $n^2$")
        keys(page, "n0n1n3+n23n")
        expect(page.locator("#done")).to_be_visible()
        saved(page)
        assert scores(links["Ann"]) == [0, 0.75, 1, 1.5, 1.5, 2.75]
        assert sum(proof_marks(course).values()) > 7 and page.outside == []
        keys(page, "l")
        page.select_option("#filter-flag", "yes")
        expect(page.locator("tbody tr")).to_have_count(1)
        page.select_option("#filter-flag", "")
        page.select_option("#filter-item", label="has item 1")
        page.fill("#filter-least", "1")
        page.fill("#filter-most", "2")
        expect(page.locator("tbody a")).to_have_text([first])


def test_two_markers_get_different_answers_see_a_clash_and_follow_a_rubric_edit(browser, course):
    with serving(course, "Ann", "Bo") as (links, _), tab(browser) as ann, tab(browser, 800) as bo:
        start(ann, links["Ann"] + BAND), start(bo, links["Bo"] + BAND)
        label = ann.inner_text("#label")
        assert ann.inner_text("#answer") != bo.inner_text("#answer")
        keys(bo, "l")
        bo.get_by_role("link", name=label).click()
        expect(bo.locator("#work")).to_contain_text("Ann has this answer open")
        keys(ann, "1"), saved(ann)
        bo.locator(".tick").nth(1).click()
        expect(bo.locator("#alerts")).to_contain_text("now has 0.75 from Ann")
        expect(bo.locator("#saved")).to_have_text("Not saved")
        assert Marker(links["Ann"]).ask("overview")["proofs"][0]["markers"][0]["name"] == "Ann"
        bo.get_by_role("button", name="Use mine").click()
        expect(bo.locator(".tick").nth(1)).to_have_attribute("aria-pressed", "true")
        saved(bo), keys(bo, "e")
        bo.get_by_label("Points").nth(1).fill("2")
        bo.get_by_role("button", name="Add an item").click()
        bo.keyboard.type("Circular")
        bo.get_by_label("Points").last.fill("-1")
        bo.get_by_role("button", name="Save the rubric").click()
        expect(bo.locator("#score")).to_have_text("2 / 3")
        assert scores(links["Bo"]) == [2]
        keys(ann, "n")
        expect(ann.locator(".tick.deduction")).to_contain_text("Circular")
        keys(ann, "f5"), saved(ann)
        assert scores(links["Bo"]) == [2, 3]


def test_marks_made_while_the_desk_is_down_say_so_and_are_sent_again(browser, course):
    with tab(browser) as page:
        with serving(course, "Ann") as (links, _):
            with page.expect_response(
                lambda r: r.url.endswith("deal") and '"kept":["' in r.request.post_data
            ):
                start(page, links["Ann"] + BAND)
            keys(page, "1"), saved(page)
        keys(page, "2nf")
        expect(page.locator("#saved")).to_have_text("Not saved: 2 waiting")
        expect(page.locator("#alerts")).to_contain_text("will be sent again")
        assert sum(proof_marks(course).values()) < 0.8
        page.on("dialog", lambda leaving: leaving.accept())
        page.goto("about:blank")
        with serving(course, "Ann", port=urlsplit(links["Ann"]).port):
            start(page, links["Ann"] + BAND), saved(page)
            assert scores(links["Ann"]) == [1.5, 3]


def test_a_hostile_proof_and_its_files_stay_inert_and_a_pdf_is_shown(browser, course):
    with serving(course, "Ann") as (links, _), tab(browser, 800) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        start(page, links["Ann"] + BAND.replace("band", "error"))
        expect(page.locator("#answer")).to_contain_text("<script>document.title = 1</script>")
        assert (
            page.locator("#answer :is(script, svg, img, [href], [id], [style*=fixed])").count() == 0
        )
        expect(page.get_by_alt_text("Page 1")).to_have_js_property("naturalWidth", 1400)
        expect(page.locator(".file pre")).to_contain_text("<script>")
        page.click("#to-review")
        page.locator("tr", has_text="graded").get_by_role("link").click()
        page.get_by_role("button", name="Dismiss the case").click()
        expect(page.locator("#view")).to_contain_text("Nothing is in doubt")
        assert page.title() == "Marking desk" and page.faults == []
        assert all(url.startswith((links["Ann"], "blob:", "data:")) for url in asked)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_nothing_typed_is_lost_and_no_mark_goes_to_work_or_a_rubric_unseen(browser, course):
    with serving(course, "Ann", "Bo") as (links, _), tab(browser) as page:
        start(page, links["Ann"] + BAND)
        held = []
        page.route("**/show", lambda route: held.append(route))
        with page.expect_request("**/show"):
            keys(page, "f++-np")
        page.keyboard.type("cfind 2 errors")
        held.pop().continue_(), page.unroute("**/show")
        expect(page.locator("#comment")).to_have_value("find 2 errors")
        expect(page.locator("#score")).to_have_text("2.75 / 3")
        page.fill("#adjustment", "-1"), saved(page)
        page.reload()
        expect(page.locator("#score")).to_have_text("2 / 3")
        bo, number = Marker(links["Bo"]), page.inner_text("#answer").split()[1][0]
        page.route("**/stay", lambda route: route.abort())
        bo.ask(
            "rubric",
            items=[{"id": 0, "text": "All.", "points": 3}],
            base=bo.ask("guide")["rubric"]["version"],
        )
        keys(page, "f")
        expect(page.locator("#alerts")).to_contain_text("The rubric changed while you marked")
        keys(page, "f"), saved(page)
        for file in course.glob("submitted/00*/conjunctions/*.ipynb"):
            file.write_text(file.read_text().replace(f"Answer {number}:", "Rewritten:"))
        run("sqcourse", "grade", "conjunctions", cwd=course)
        keys(page, "0")
        expect(page.locator("#changes ins")).to_contain_text("Rewritten")
        assert scores(links["Bo"]) == [] and not page.get_by_role("button", name="Use mine").count()
        expect(page.locator("#work")).to_contain_text("Another version of it had 3 from Ann")
        keys(page, "k")
        expect(page.locator("#score")).to_have_text("3 / 3")
        page.locator(".undecided").get_by_role("button", name="Close").click()
        saved(page)
        assert scores(links["Bo"]) == [3]
