"""One parser reads every time of handing in, and it never guesses."""

from contextlib import suppress
from datetime import datetime, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqcourse.course.submissions import read_time
from sqcourse.course.times import UnclearTime, parse
from support.clocks import CLOCKS, NEAR_A_CHANGE, ZONES

BERLIN, UTC = ZoneInfo("Europe/Berlin"), timezone.utc
PLACES = NEAR_A_CHANGE | st.tuples(ZONES, CLOCKS)


@pytest.mark.parametrize(
    "text",
    [
        "2026-05-04 21:30:00.000000 UTC",
        "2026-05-04 21:30",
        "2026-05-04T21:30:00Z",
        "\ufeff2026/05/04 21:30:00\r\n",
        "2026-05-04 23:30:00 CEST",
        "2026-05-04 17:30 EDT",
        "2026-05-04 23:30 GMT+2",
        "2026-05-04 16:30 UTC-05:00",
        "2026-05-05T03:00:00+0530",
        "2026-05-04 23:30 Europe/Paris",
        "Mon May  4 23:30:00 CEST 2026",
        "Mon May 4 23:30:00 2026 +0200",
        "Mon, 04 May 2026 21:30:00 GMT",
        "May 4th, 2026 at 9:30 p.m.",
    ],
)
def test_each_spelling_is_the_same_moment(text):
    assert read_time(text.encode(), BERLIN) == datetime(2026, 5, 4, 21, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("04.03.2026 09:00", "either number could be the month"),
        ("3/4/2026 9:00 AM", "either number could be the month"),
        ("26-03-04 09:00", "four figures"),
        ("2026-03-04", "time of day"),
        ("1772614800", "time of day"),
        ("2026-03-04 09:00 IST", "IST is not one time zone"),
        ("2026-03-04 09:00 XYZ", "XYZ is not one time zone"),
        ("2026-03-04 09:00 +25:00", "no such date"),
        ("2026-02-30 09:00", "no such date"),
        ("2026-03-04 13:00 AM", "no hour 13"),
        ("2026-03-29 02:30", "skip that time"),
        ("4 maart 2026 09:00", "maart is no month"),
        ("2026-03-04 09:00 2026-03-05 09:00", "not one time zone|four figures"),
    ],
)
def test_what_could_be_two_moments_or_none_is_refused(text, cause):
    with pytest.raises(UnclearTime, match=cause):
        parse(text, BERLIN)


@settings(max_examples=300)
@given(
    PLACES,
    st.sampled_from(["%Y-%m-%d %H:%M:%S", "%d %B %Y, %I:%M:%S %p", "%a %b %d %H:%M:%S %Y"]),
    st.sampled_from(["%z", "%Z"]),
)
def test_a_time_that_zoneinfo_writes_is_read_back(place, form, ending):
    zone, clock = place
    moment = clock.replace(tzinfo=zone).astimezone(UTC)
    assert parse(f"{moment.astimezone(zone):{form} {ending}}", zone) == moment
    assert parse(f"{moment.astimezone(zone):{form}}", zone) == moment


@given(PLACES, st.sampled_from(["%d.%m.%Y %H:%M:%S %z", "%m/%d/%Y %H:%M:%S %z", "%F %T %Z"]))
def test_a_doubtful_spelling_is_read_rightly_or_refused(place, form):
    zone, clock = place
    moment = clock.replace(tzinfo=zone).astimezone(UTC)
    with suppress(UnclearTime):
        assert parse(f"{moment.astimezone(zone):{form}}", UTC) == moment


@given(st.text("0123456789 :-+./TZAPMay²", max_size=30) | st.text(max_size=30))
def test_any_text_is_a_time_or_is_refused(text):
    with suppress(UnclearTime):
        assert parse(text, BERLIN).tzinfo is UTC
