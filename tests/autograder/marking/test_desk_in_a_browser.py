"""The desk as markers use it."""

import random
from urllib.parse import urlsplit

import pytest

from sqcourse.course import catalogue
from support.browser import chromium, firefox, tab
from support.courses import marks, run
from support.desk import Marker, serving

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

NAME = "conjunctions"
# A busy machine could put a pause between the keys of a word.
AT_ONCE = """text => [...text].forEach(key =>
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})))"""
BAND = "#assignment=conjunctions&proof=proof_band"


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request):
    with request.param() as running:
        yield running


def start(page, address):
    page.faults = []
    page.on("pageerror", lambda fault: page.faults.append(fault))
    page.goto(address)
    page.wait_for_selector("#answer")


def keys(page, typed):
    """As a marker does, who waits to see each answer."""
    for key in typed:
        page.wait_for_selector("#panel:not([aria-busy=true])", state="attached")
        page.keyboard.press(key)
    page.wait_for_selector("#panel[aria-busy=true]", state="detached")


def retype(box, text):
    """Firefox cannot be told to fill a box for numbers."""
    box.press("Control+a")
    box.press_sequentially(text)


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
        page.on("pageerror", lambda fault: page.faults.append(fault))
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
        expect(page.locator("#alerts")).to_contain_text("Press u again")
        expect(page.locator("#score")).to_have_text("2.25 / 3")
        keys(page, "u")
        expect(page.locator("#score")).to_have_text("3 / 3")
        keys(page, ["-", "g", "Enter", "s"])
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
        retype(page.locator("#filter-least"), "1")
        retype(page.locator("#filter-most"), "2")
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
        retype(bo.get_by_label("Points").nth(1), "0.5")
        bo.get_by_role("button", name="Add an item").click()
        bo.keyboard.type("Circular")
        retype(bo.get_by_label("Points").last, "-1")
        bo.get_by_role("button", name="Save the rubric").click()
        bo.get_by_role("button", name="Save, and move 1 mark").click()
        expect(bo.locator("#score")).to_have_text("0.5 / 3")
        assert scores(links["Bo"]) == [0.5]
        keys(ann, "n")
        expect(ann.locator(".tick.deduction")).to_contain_text("Circular")
        keys(ann, "f5"), saved(ann)
        assert scores(links["Bo"]) == [0.5, 2]


def test_marks_made_while_the_desk_is_down_say_so_and_are_sent_again(browser, course):
    with tab(browser) as page:
        with serving(course, "Ann") as (links, _):
            start(page, links["Ann"] + BAND)
            # The desk answers in turn, so the next answer has been dealt once this is saved.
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
        page.click("#to-progress")
        expect(page.locator("#alerts")).to_contain_text("Trying again")
        with serving(course, "Ann", port=urlsplit(links["Ann"]).port):
            expect(page.locator("#proof_band")).to_contain_text("2 of 6 marked")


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
        expect(page.locator("#view")).to_contain_text("Mark its proofs below")
        assert "proof_" not in page.inner_text(".notice >> nth=0")
        for number in range(3):
            expect(page.locator("#proofs a").nth(number)).to_have_attribute("aria-current", "true")
            expect(page.get_by_alt_text("Page 1")).to_be_visible()
            pdf, rubric = (
                page.locator(each).bounding_box() for each in (".file >> nth=0", "#items")
            )
            assert pdf["x"] + pdf["width"] <= rubric["x"]
            keys(page, "f"), saved(page)
            page.keyboard.press("n")
        expect(page.locator("#view")).to_contain_text("Nothing is in doubt")
        assert marks(course)["001"] == sum(proof.points for proof in catalogue.load(NAME).proofs)
        assert page.title() == "Marking desk" and page.faults == []
        assert all(url.startswith((links["Ann"], "blob:", "data:")) for url in asked)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_nothing_typed_is_lost_and_no_mark_goes_to_work_or_a_rubric_unseen(browser, course):
    with serving(course, "Ann", "Bo") as (links, _), tab(browser) as page:
        start(page, links["Ann"] + BAND)
        held = []
        page.route("**/show", lambda route: held.append(route))
        with page.expect_request("**/show"):
            keys(page, "f++-n")
            page.keyboard.press("p")
        page.keyboard.type("0cfind 2 errors")
        held.pop().continue_(), page.unroute("**/show")
        expect(page.locator("#comment")).to_have_value("find 2 errors")
        expect(page.locator("#score")).to_have_text("2.75 / 3")
        retype(page.locator("#adjustment"), "99")
        expect(page.locator("#alerts")).to_contain_text("goes from −3 to 0")
        retype(page.locator("#adjustment"), "-1"), saved(page)
        page.reload()
        expect(page.locator("#score")).to_have_text("2 / 3")
        bo, number = Marker(links["Bo"]), page.inner_text("#answer").split()[1][0]
        page.route("**/stay", lambda route: route.abort())
        bo.ask(
            "rubric",
            items=[{"id": 0, "text": "All.", "points": 3}],
            base=bo.ask("guide")["rubric"]["version"],
            seen=1,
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


def test_words_and_space_change_no_mark(browser, course):
    with serving(course, "Ann", "Bo") as (links, _), tab(browser, height=500) as page:
        start(page, links["Ann"] + BAND)
        page.get_by_role("button", name="Full marks").click()
        keys(page, "n ")
        expect(page.locator("html")).not_to_have_js_property("scrollTop", 0)
        keys(page, "1g")
        page.keyboard.type("off topic, same proof as another student")
        keys(page, ["Enter"])
        page.evaluate(AT_ONCE, "Off topic, or full of gaps")
        keys(page, ["Escape", "e"])
        page.evaluate(AT_ONCE, "xplain fully")
        keys(page, ["Escape"]), saved(page)
        flags = [row["flag"] for row in Marker(links["Ann"]).ask("rows")["rows"] if row["flag"]]
        assert flags == ["off topic, same proof as another student"]
        assert scores(links["Ann"]) == [0.75, 3]
        expect(page.locator("#recent li")).to_have_count(2)
        page.locator("#recent li", has_text="no mark → 3").get_by_role("button").click()
        expect(page.locator("#recent li").first).to_contain_text("3 → no mark")
        keys(page, ["Escape"])
        page.evaluate(AT_ONCE, "fine but incomplete")
        expect(page.locator("#alerts")).to_contain_text("what they changed is put back")
        expect(page.locator("#score")).to_have_text("0.75 / 3")
        ann = Marker(links["Ann"])
        for row in ann.ask("rows")["rows"]:
            ann.mark(ann.show(row), [1])
        start(page, links["Bo"] + BAND + "&second=yes")
        keys(page, "c")
        page.keyboard.type("off topic")
        keys(page, ["Escape", "2"]), saved(page)
        (disagreement,) = ann.ask("overview")["proofs"][0]["disagreements"]
        second = disagreement["marks"][1]
        assert (second["comment"], second["items"]) == ("off topic", [2])
        page.click("#to-progress")
        page.get_by_role("button", name="Keep the first").click()
        expect(page.locator("#proof_band")).to_contain_text("Disagreements: 0")


def test_undo_and_the_rubric_go_on_when_two_markers_meet(browser, course):
    with serving(course, "Ann", "Bo") as (links, _), tab(browser) as page:
        bo = Marker(links["Bo"])
        start(page, links["Ann"] + BAND)
        keys(page, "12n3"), saved(page)
        (last,) = (row for row in bo.ask("rows")["rows"] if row["ticks"] == [3])
        bo.mark(bo.show(last), [3, 4])
        keys(page, "uu")
        expect(page.locator("#alerts")).to_contain_text(f"since changed {last['label']}")
        assert scores(bo.link) == [0.75, 1.5]
        keys(page, "e")
        page.get_by_label("Item").nth(1).fill("Mine.")
        page.get_by_role("button", name="Remove").first.click()
        rubric = bo.ask("guide")["rubric"]
        items = [
            {"id": each["id"], "text": each["text"], "points": 0.75} for each in rubric["items"]
        ]
        items[3]["text"] = "Theirs."
        bo.ask("rubric", items=items, base=rubric["version"])
        page.get_by_role("button", name="Save the rubric").click()
        expect(page.locator("#dialog")).to_contain_text("Their edits are now here with yours")
        page.get_by_role("button", name="Save the rubric").click()
        expect(page.locator("#dialog")).to_contain_text("This will move 1 mark.")
        assert scores(bo.link) == [0.75, 1.5]
        page.get_by_role("button", name="Save, and move").click()
        expect(page.locator("#alerts")).to_contain_text("The rubric is saved")
        texts = [each["text"] for each in bo.ask("guide")["rubric"]["items"]]
        assert texts[::2] == ["Mine.", "Theirs."] and scores(bo.link) == [0, 1.5]
        keys(page, "u")
        expect(page.locator(".tick")).to_have_count(4)
        assert scores(bo.link) == [0.75, 1.5] and page.faults == []


def test_the_count_of_identical_answers_leaves_out_those_just_marked(browser, course):
    with serving(course, "Ann") as (links, _), tab(browser) as page:
        start(page, links["Ann"] + BAND)
        for _ in range(5):
            keys(page, "" if "Answer 4" in page.inner_text("#answer") else "n")
        keys(page, "f")
        expect(page.locator("#twins")).to_contain_text("to 1 identical")
        keys(page, "nf"), saved(page)
        assert "Answer 4" in page.inner_text("#answer") and page.is_hidden("#twins")


SENTENCES = ["off topic", "Same proof as another student", "see 3.1, full of gaps", "why 0 - f?"]
MARKING = "1234f0+-kua"
FREE = "npqmd ?es"
BUTTONS = ["Full marks", "Zero", "Next", "Previous", "0.25 more", "Undo", "Model proof", "Code"]


def test_random_keys_buttons_and_sentences_change_only_the_answer_on_the_screen(browser, course):
    rng, changed = random.Random(21), 0
    with serving(course, "Ann") as (links, _), tab(browser) as page:
        ann = Marker(links["Ann"])
        start(page, links["Ann"] + BAND)
        before = {row["label"]: row["score"] for row in ann.ask("rows")["rows"]}
        twins = {row["label"] for row in ann.ask("rows")["rows"] if "r 4" in ann.show(row)["html"]}
        for turn in range(60):
            if not page.locator("#label").count():
                keys(page, "p")
            on_screen, act = {page.inner_text("#label")}, rng.choice("kkkfbbsS")
            may_change, did = set(), act
            if act == "k":
                keys(page, did := rng.choice(MARKING))
                may_change = twins if did in "au" and on_screen < twins else on_screen
            elif act == "f":
                keys(page, did := rng.choices(FREE, k=3))
            elif act == "b":
                did = rng.choice(BUTTONS)
                page.locator("#controls button, .row > button", has_text=did).first.click()
                keys(page, "n ")
                if did in BUTTONS[:2] + BUTTONS[4:6]:
                    may_change = twins if did == "Undo" and on_screen < twins else on_screen
            elif act == "s":
                page.keyboard.type(did := rng.choice("cg") + rng.choice(SENTENCES))
            else:
                page.evaluate(AT_ONCE, did := rng.choice(SENTENCES))
            keys(page, ["Escape"]), saved(page)
            after = {row["label"]: row["score"] for row in ann.ask("rows")["rows"]}
            moved = {label for label in after if after[label] != before[label]}
            assert moved <= may_change, (turn, did)
            before, changed = after, changed + len(moved)
    assert changed > 10
