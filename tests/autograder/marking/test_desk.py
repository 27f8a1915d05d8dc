"""The desk's server: dealing, clashes, agreement with the gradebook, and who may do what."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from nbgrader.api import Gradebook

from sqcourse.course import Course
from support import lms
from support.courses import cell, configure, marks, released, results, run, submit
from support.desk import Marker, fetch, serving
from support.pages import feedback_file, mark, parsed, words

NAME = "conjunctions"


@pytest.fixture
def team(course):
    with serving(course, "Ann", "Bo Li") as (links, _):
        yield [Marker(link) for link in links.values()]


@pytest.fixture
def sq(course, capsys):
    return lms.command(course, capsys)


def answer(marker, number):
    """By the words that each student wrote. For 4 it is one of the two."""
    shown = (marker.show(row) for row in marker.ask("rows")["rows"])
    return next(each for each in shown if f"Answer {number}" in each["html"])


def stored(course, student):
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "sqcourse") as book:
        place = ("proof_band", NAME, NAME, student)
        grade = book.find_grade(*place)
        return (
            grade.manual_score,
            grade.needs_manual_grade,
            book.find_comment(*place).manual_comment,
        )


def test_markers_at_once_share_out_the_answers_and_identical_ones_go_to_one(course, team):
    def work(marker):
        done = []
        while dealt := marker.deal(*(each["id"] for each in done[-1:])):
            assert "state" in marker.mark(dealt, marker.items()[:2])
            done.append(dealt)
        return done

    with ThreadPoolExecutor() as pool:
        shares = list(pool.map(work, team))
    assert len({each["id"] for share in shares for each in share}) == sum(map(len, shares)) == 6
    assert any(
        "Answer 4, Answer 4" in ", ".join(each["html"][3:11] for each in share) for share in shares
    )
    assert [stored(course, f"00{n}") for n in range(6)] == [(1.5, False, None)] * 6


def test_a_clash_writes_nothing_and_a_request_sent_twice_counts_once(course, team):
    ann, bo = team
    seen, items = answer(ann, 2), ann.items()
    first = ann.mark(seen, items[:1], request="once", comment="Why?")
    assert bo.mark(seen, items) == {"clash": True} and stored(course, "002") == (
        0.75,
        False,
        "Why?",
    )
    bo.mark(bo.show(seen), items)
    assert ann.mark(seen, items[:1], request="once")["state"] == first["state"]
    assert stored(course, "002")[0] == 3
    assert ann.ask("last") == {"change": None, "passed": [seen["label"]]}
    theirs, mine = ann.ask("recent", proof="")["changes"]
    assert "changed since" in ann.ask("undo", 400, spans=mine["spans"], request="u1")["error"]
    for _ in range(2):
        bo.ask("undo", spans=theirs["spans"], request="u2")
    ann.undo()
    assert stored(course, "002") == (None, True, None)
    history = ann.ask("case", id=seen["id"])["history"]
    assert [(each["marker"], each["what"]) for each in history if "total" not in each["what"]] == [
        ("Ann", "proof_band no mark to 0.75. Why?"),
        ("Bo Li", "proof_band 0.75 to 3."),
        ("Bo Li", "proof_band 3 to 0.75 (undo). Why?"),
        ("Ann", "proof_band 0.75 to no mark (undo)."),
    ]


def test_the_formgrader_feedback_report_and_export_agree_with_the_desk(course, team, sq):
    ann, items = team[0], team[0].items()
    ann.mark(answer(ann, 0), items[:3], adjustment=-0.25 / 3, comment="See $x$.", flag="Odd.")
    ann.mark(answer(ann, 2), items[:1])
    sq("feedback"), sq("report", NAME)
    page, report = parsed(feedback_file(course, "000")), parsed(course / f"reports/{NAME}.html")
    assert marks(course)["000"] == 0.9 * 18 == float(words(page, "#total b"))
    assert (len(page.select(".item.earned")), len(page.select(".item.missed"))) == (3, 1)
    assert "adjusted this by −0.25" in words(page, ".rubric") and page.select(".comment math")
    assert "Mean 1.38 of 3, over 2" in words(report, "#proof_band")
    assert words(report.select_one("#proof_band .item"), ".figure") == "missed by 2 of 2"
    assert "Odd." in words(report, "#person") and not report.select("#final-marks .histogram")
    before = answer(ann, 0)
    mark(course, "000", "proof_band", score=1, comment="Mine.")
    sq("feedback")
    assert not parsed(feedback_file(course, "000")).select(".item")
    assert ann.mark(before, items) == {"clash": True}
    state = ann.show(before)["state"]
    assert [state[key] for key in ("score", "ticks", "marker", "comment")] == [
        1,
        [],
        "formgrader",
        "Mine.",
    ]


def test_answers_follow_the_rubric_and_the_points_but_a_formgraders_mark_stays(course, team, sq):
    ann, bo = team
    rubric = ann.ask("guide")["rubric"]
    items = [{"id": each["id"], "text": each["text"], "points": 0.75} for each in rubric["items"]]
    for number in (2, 3):
        ann.mark(answer(ann, number), [items[0]["id"], items[1]["id"]])
    mark(course, "003", "proof_band", score=2.5)
    open_elsewhere, items[0]["points"] = answer(bo, 2), 1.25
    edited = [*items[:1], *items[2:], {"id": 0, "text": "Circular", "points": -3}]
    reply = ann.ask("rubric", items=edited, base=rubric["version"])
    assert (reply["moved"], reply["saved"], stored(course, "002")[0]) == (1, False, 1.5)
    assert ann.ask("rubric", items=edited, base=rubric["version"], seen=1)["saved"]
    assert [stored(course, each)[0] for each in ("002", "003")] == [1.25, 2.5]
    bo.ask("rubric", status=409, items=items, base=rubric["version"])
    assert bo.mark(open_elsewhere, ann.items())["state"]["score"] == 0
    bo.undo()
    configure(course, "due = 2027-01-10", "due = 2027-01-10\npoints = { proof_band = 6 }")
    assert ann.ask("guide")["rubric"]["points"] == 6
    sq("build", NAME), sq("grade", NAME)
    state = answer(ann, 2)["state"]
    assert (state["score"], state["ticks"], state["marker"]) == (2.5, [items[0]["id"]], "Ann")


def test_any_marker_undoes_any_change_and_can_undo_the_undoing(course, team, sq):
    ann, bo = team
    rubric = ann.ask("guide")["rubric"]
    unreadable = next(c for c in ann.ask("review")["cases"] if c["status"] == "unreadable")
    override = {"id": answer(ann, 2)["id"], "check": "learns_within_limits"}

    def everything():
        sq("feedback")
        pages = [feedback_file(course, who).read_text() for who in ("002", "003")]
        return marks(course), pages, ann.ask("review"), ann.ask("guide")["rubric"]["items"]

    kept = [{"id": each["id"], "text": each["text"], "points": 1} for each in rubric["items"][2:]]
    steps = [
        lambda: ann.mark(answer(ann, 2), ann.items()[:3], comment="Why?"),
        lambda: ann.ask("override", seen=None, score=2, reason="Full credit.", **override),
        lambda: ann.ask("override", seen=2, score=None, **override),
        lambda: ann.ask("rubric", items=kept, base=rubric["version"], seen=1),
        lambda: mark(course, "003", "proof_band", score=2),
        lambda: ann.ask("dismiss", id=unreadable["id"], doubts=unreadable["doubts"]),
    ]
    states = [everything()]
    for step in steps:
        step()
        states.append(everything())
        assert states[-1] != states[-2]
    assert "Full credit." in states[2][1][0] and states[3] == states[1]
    for number, change in enumerate(bo.ask("recent", proof="")["changes"], 2):
        bo.ask("undo", spans=change["spans"], request=f"back{number}")
        assert everything() == states[-number]
    assert everything() == states[0]
    ann.ask("undo", spans=ann.ask("recent", proof="")["changes"][0]["spans"], request="again")
    assert everything() == states[1]


def test_a_mark_agrees_with_its_items(course, team, sq):
    ann, rubric = team[0], team[0].ask("guide")["rubric"]
    items = [{"id": each["id"], "text": each["text"], "points": 1} for each in rubric["items"]]
    assert "add up to 4" in ann.ask("rubric", 400, items=items, base=rubric["version"])["error"]
    items[3]["points"] = -2
    ann.ask("rubric", items=items, base=rubric["version"])
    for ticks, adjustment in (([1, 2], 33), ([1], -33), ([1, 4], 0), ([1, 2, 3], 0.5)):
        score = ann.mark(answer(ann, 2), ticks, adjustment=adjustment)["state"]["score"]
        sq("feedback")
        page = parsed(feedback_file(course, "002")).select_one("#proof_band .rubric")
        shown = [each.text.split("/")[0] for each in page.select(".figure")]
        shown += [re.findall(r"[−+]?[\d.]*\d", each.text)[-1] for each in page.select(".marker")]
        assert sum(float(each.replace("−", "-")) for each in shown) == score <= 3


def test_two_tabs_get_two_answers_and_an_excused_student_is_not_dealt(course, team):
    configure(course, "due = 2027-01-10", 'due = 2027-01-10\nexcused = ["002"]')
    one, other = (Marker(team[0].link, tab=name) for name in "ab")
    assert one.deal()["html"] != other.deal()["html"]
    other.ask("stay")
    dealt = []
    while each := one.deal(*(seen["id"] for seen in dealt)):
        dealt.append(each)
    assert len(dealt) == 5 and not any("Answer 2" in each["html"] for each in dealt)


def test_an_assignment_may_have_a_hyphen_in_its_name(course, sq):
    sq("new", "week-1"), sq("build", "week-1")
    with serving(course, "Ann") as (links, _):
        assert Marker(links["Ann"], "proof_negative", "week-1").ask("overview")["proofs"]


def test_identical_answers_take_one_mark_and_one_undo(course, team):
    ann = team[0]
    twin = answer(ann, 4)
    state = ann.mark(twin, ann.items(), comment="Good.")["state"]
    copied = ann.ask("copy", id=twin["id"], base=state["version"], request="c")["copied"]
    assert state["twins"] == copied == 1
    assert stored(course, "004") == stored(course, "005") == (3, False, "Good.")
    ann.undo()
    assert {stored(course, each)[0] for each in ("004", "005")} == {3, None}


def test_a_sample_is_marked_twice_blind_and_never_counts(course, team):
    ann, bo = team
    while dealt := ann.deal():
        ann.mark(dealt, ann.items())
    again = Marker(bo.link, second=True)
    assert Marker(ann.link, second=True).deal() is None
    for ticks in (bo.items(), bo.items()[:1], []):
        dealt = again.deal()
        assert not dealt["state"]["marked"] and not dealt["state"]["ticks"]
        again.mark(dealt, ticks)
    summary = bo.ask("overview")["proofs"][0]
    assert again.deal() is None and summary["markers"] == [{"name": "Ann", "marked": 6, "mean": 3}]
    assert sorted(each["marks"][1]["score"] for each in summary["disagreements"]) == [0, 0.75]
    assert [stored(course, f"00{n}")[0] for n in range(6)] == [3] * 6


def test_a_resubmitted_proof_comes_back_with_what_changed_since_its_mark(course, team, sq):
    ann = team[0]
    while dealt := ann.deal():
        ann.mark(dealt, ann.items()[:1])
    open_meanwhile, notebook = answer(ann, 2), released(course)
    for ending in ("so", "or less"):
        cell(notebook, "proof_band")["source"] = rf"Answer 2: take $\tau \le \theta/2$. {ending}"
        submit(course, "002", notebook)
        sq("grade", NAME)
    assert ann.mark(open_meanwhile, ann.items()) == {"clash": True}
    back = ann.deal()
    assert not back["state"]["marked"] and back["changes"][1:] == [["ins", " or less"]]
    assert (back["offer"]["score"], back["offer"]["ticks"]) == (0.75, ann.items()[:1])
    ann.mark(back, marked=False, comment="Later.")
    assert stored(course, "002") == (None, True, "Later.")
    ann.mark(ann.show(back), back["offer"]["ticks"])
    assert stored(course, "002")[:2] == (0.75, False) and ann.deal() is None


def test_the_review_list_is_worked_through(course, team, sq):
    ann = team[0]
    cases = {each["status"]: each for each in ann.ask("review")["cases"]}
    about = {"id": cases["graded"]["id"], "check": "learns_within_limits", "seen": None}
    assert "reason" in ann.ask("override", status=400, score=1, reason=" ", **about)["error"]
    assert (
        "from 0 to 2" in ann.ask("override", status=400, score=9, reason="Fair.", **about)["error"]
    )
    ann.ask("override", score=1.5, reason="The idea is there.", **about)
    team[1].ask("override", status=409, score=0, reason="No.", **about)
    case = cases["graded"]
    refused = ann.ask("dismiss", 400, id=case["id"], doubts=case["doubts"])["error"]
    assert "Mark its proofs first" in refused and "proof_" not in f"{refused} {case['doubts']}"
    for proof in ann.ask("case", id=case["id"])["proofs"]:
        marker = Marker(ann.link, proof["name"])
        marker.mark(marker.show(case))
    for case in ann.ask("review")["cases"]:
        assert ann.ask("dismiss", id=case["id"], doubts=case["doubts"], reason="")["doubts"] == []
    assert "review" not in sq("grade", NAME) and marks(course)["001"] == 1.5
    sq("feedback")
    assert "The idea is there." in feedback_file(course, "001").read_text()
    submit(course, "cut", "[")
    sq("grade", NAME)
    assert [each.student.id for each in results(course, NAME) if each.review] == ["cut"]


def test_names_are_hidden_until_the_instructor_shows_them(course):
    for more in ([], ["--names"]):
        with serving(course, "Ann", more=more) as (links, _):
            ann = Marker(links["Ann"], "proof_one_query")
            dealt = ann.deal()
            said = [dealt, ann.ask("rows"), ann.ask("review"), ann.ask("case", id=dealt["id"])]
            assert [bool(re.search(r"Quimby|\b001\b", json.dumps(each))) for each in said] == [
                bool(more)
            ] * 4


def test_every_route_needs_a_token_and_reaches_only_a_students_files(course, team, sq):
    ann, seed = team[0], Course.open(course).settings.seed
    (course / f"submitted/001/{NAME}/link.txt").symlink_to(course / "course.toml")
    (course / f"submitted/001/{NAME}/submission_secret.txt").write_text(seed)
    files = ann.ask("case", id=answer(ann, 1)["id"])["files"]
    folder = files[0]["url"].rpartition("/")[0]
    for path in (
        *(f"{folder}/{n}{how}" for n in range(6) for how in ("", "?as=text")),
        *("../course.toml", "%2e%2e/course.toml", f"{folder}/../../../course.toml", "desk.html.j2"),
    ):
        status, headers, content = fetch(ann.link, path)
        assert seed.encode() not in content and "html" not in headers["Content-Type"]
        assert status != 200 or "sandbox" in headers["Content-Security-Policy"]
    assert len(files) == 4 and fetch(ann.link, f"{folder}/0?as=0")[2].startswith(b"\xff\xd8")
    body, path = json.dumps({"proof": "proof_band"}), f"api/{NAME}/deal"
    assert fetch(ann.link, path, body, Content_Type="text/plain")[0] == 403
    assert fetch(ann.link, path, body, Sec_Fetch_Site="cross-site")[0] == 403
    for junk in ("[1]", "{", '{"proof": 3}', '{"proof": "proof_band", "kept": [{}]}'):
        assert fetch(ann.link, path, junk)[0] == 400
    assert "Did you mean Ann?" in sq("mark", "--revoke", "ann", status=1)
    sq("mark", "--revoke", "Ann")
    for link in (ann.link, ann.link.rsplit("/", 2)[0] + "/"):
        for where, sent in (("", None), ("desk.js", None), (files[0]["url"], None), (path, body)):
            assert fetch(link, where, sent)[0] == 403
    assert team[1].deal() and ann.link.startswith("http://127.0.0.1:")


def test_a_saved_mark_survives_a_kill_and_a_regrade_meanwhile(course):
    with serving(course, "Ann") as (links, process), ThreadPoolExecutor() as pool:
        ann = Marker(links["Ann"])
        grading = pool.submit(run, "sqcourse", "grade", NAME, "--force", cwd=course)
        rows, items, turn = ann.ask("rows")["rows"], ann.items(), 0
        while not grading.done() or turn % 4 != 3:
            turn += 1
            for row in rows:
                assert "state" in ann.mark(ann.show(row), items[: turn % 4])
        process.kill()
    grading.result()
    with serving(course, "Ann") as (again, _):
        assert again["Ann"].split("/")[3] == links["Ann"].split("/")[3]
        assert [row["ticks"] for row in Marker(again["Ann"]).ask("rows")["rows"]] == [items[:3]] * 6
    assert [stored(course, f"00{n}")[:2] for n in range(6)] == [(2.25, False)] * 6
