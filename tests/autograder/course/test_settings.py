"""course.toml."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqcourse.course import CourseError, catalogue, settings

HEAD = '[course]\nseed = "s"\ntimezone = "America/New_York"\n'
WEEK = f"{HEAD}[assignments.conjunctions]\n"


def schedule(text):
    return settings.parse((WEEK + text).encode()).schedules["conjunctions"]


@pytest.mark.parametrize(
    ("due", "utc"),
    [
        ("2027-01-15T23:59:00", "2027-01-16 04:59:00"),
        ("2027-07-15 23:59:00", "2027-07-16 03:59:00"),
        ("2027-01-15", "2027-01-16 04:59:59"),
        ('"2027-01-15 23:59:00"', "2027-01-16 04:59:00"),
        ('"2027-01-15 23:59"', "2027-01-16 04:59:00"),
        ("2027-01-15T23:59:00+09:00", "2027-01-15 14:59:00"),
    ],
)
def test_a_due_date_is_in_the_courses_zone_unless_it_says(due, utc):
    assert str(schedule(f"due = {due}").due) == f"{utc}+00:00"


def test_an_extension_in_days_keeps_the_time_on_the_clock():
    found = schedule('due = 2027-03-13T23:59:00\nextensions = { "007" = 2, b = 2027-04-01 }')
    assert found.extensions["007"] - found.due == timedelta(hours=47)  # the clocks go forward
    assert str(found.extensions["b"]) == "2027-04-02 03:59:59+00:00"


def test_a_file_saved_on_windows_gives_the_same_settings():
    text = WEEK.replace('"s"', '"s"\nname = "Théorie"')
    saved = b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()
    assert settings.parse(saved) == settings.parse(text.encode())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WEEK.encode("utf-16"), "UTF-8"),
        (HEAD.replace('"s"', "“s”"), "straight quotes"),
        ("[course]", "seed"),
        ("format = 2\n" + HEAD, "format 1"),
        (HEAD + "[assignments.conjunction]", "Did you mean conjunctions"),
        (HEAD.replace("America/New_York", "Eastern"), "timezone"),
        (HEAD + "[late]\npercent_per_day = '10%'", "number from 0 to 100"),
        (HEAD + "[limits]\ncheck_seconds = nan", "check_seconds"),
        (WEEK + "Due = 2027-01-01", "Did you mean due"),
        (WEEK + 'due = "01/02/2027"', "must look like"),
        (WEEK + 'due = "2027-02-30"', "not a real date"),
        (WEEK + "due = 2027-11-07T01:30:00", "change of the clocks"),
        (WEEK + "points = { learn_conjuction = 3 }", "Did you mean learn_conjunction"),
        (WEEK + "points = { learn_conjunction = -1 }", "number from"),
        (WEEK + 'include = ["proof_band"]', "at least one task"),
        (WEEK + "extensions = { a = 1 }", "needs a due date"),
        (WEEK + "due = 2027-01-01\nextensions = { a.b = 1 }", "in quotes"),
        ("x = " + "[" * 5000, "course.toml"),
    ],
    ids=lambda value: value[-25:] if isinstance(value, str) else "bytes",
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(CourseError, match=cause):
        settings.parse(text if isinstance(text, bytes) else text.encode())


@given(st.integers(1, 10_000))
def test_a_tasks_checks_share_out_exactly_its_points(tenths):
    shipped = catalogue.load("simulation")
    changed = shipped.configured(None, {"estimate_noisy_query": tenths / 10})
    assert changed.points("estimate_noisy_query") == tenths / 10
    assert all(check.points > 0 for check in changed.hidden)
    assert changed.points("decompose") == shipped.points("decompose")
