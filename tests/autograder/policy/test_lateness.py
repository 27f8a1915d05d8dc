"""The policy for late work."""

from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqcourse.course.rules import LatePolicy
from sqcourse.policy.lateness import judge
from support.clocks import CLOCKS, NEAR_A_CHANGE, ZONES

DUE = datetime(2027, 3, 13, 12, tzinfo=timezone.utc)
POLICY = LatePolicy(grace_minutes=15, percent_per_day=10, max_percent=30)


@pytest.mark.parametrize(
    ("minutes", "percent"), [(-5, 0), (15, 0), (16, 10), (1440, 10), (1441, 20), (10**5, 30)]
)
def test_each_started_day_costs_its_share_up_to_the_cap(minutes, percent):
    assert judge(POLICY, DUE + timedelta(minutes=minutes), False, DUE, None).percent == percent


def test_a_flag_counts_only_without_a_time_or_an_extension():
    assert judge(POLICY, None, True, DUE, None).percent == 10
    assert "no time given" in judge(POLICY, None, True, DUE, None).reason
    assert judge(POLICY, DUE, True, DUE, None).percent == 0
    assert judge(POLICY, None, True, DUE, DUE + timedelta(days=1)).percent == 0


@given(st.integers(-(10**6), 10**6), st.integers(0, 10**6), st.integers(-23, 23))
def test_later_is_never_cheaper_and_the_zone_is_irrelevant(seconds, more, offset):
    moment = DUE + timedelta(seconds=seconds)
    penalty = judge(POLICY, moment, False, DUE, None)
    assert (
        judge(POLICY, moment + timedelta(seconds=more), False, DUE, None).percent >= penalty.percent
    )
    assert (
        judge(POLICY, moment.astimezone(timezone(timedelta(hours=offset))), False, DUE, None)
        == penalty
    )


@pytest.mark.parametrize(
    ("due", "handed_in", "days"),
    [
        ("2026-10-31 20:00", "2026-11-01 19:30", 1),
        ("2026-03-07 23:59", "2026-03-09 00:30", 2),
        ("2026-05-04 23:59", "2026-05-04 23:59:59", 0),
        ("2026-05-04 23:59", "2026-05-05 00:00:00", 1),
        ("2026-05-04 23:59", "2026-05-05 23:59:30", 1),
    ],
)
def test_days_follow_the_clock_and_the_printed_minute_is_on_time(due, handed_in, days):
    zone = ZoneInfo("America/New_York")
    due, handed_in = (datetime.fromisoformat(t).replace(tzinfo=zone) for t in (due, handed_in))
    assert judge(LatePolicy(), handed_in, False, due, None, 0, zone).days == days


@settings(max_examples=300)
@given(NEAR_A_CHANGE | st.tuples(ZONES, CLOCKS), st.integers(1, 5 * 24 * 60))
def test_days_late_are_the_dates_passed_and_one_for_a_later_hour(place, minutes):
    zone, clock = place
    due = clock.replace(second=0, tzinfo=zone).astimezone(timezone.utc)
    handed_in = due + timedelta(minutes=minutes)
    start, end = due.astimezone(zone), handed_in.astimezone(zone)
    expected = max((end.date() - start.date()).days + (end.time() > start.time()), 1)
    found = judge(LatePolicy(), handed_in, False, due, None, 0, zone).days
    that_day = datetime.combine(end.date(), start.time(), zone)
    if that_day.replace(fold=0).utcoffset() == that_day.replace(fold=1).utcoffset():
        assert found == expected
    else:  # the deadline's hour is skipped or repeated then, which never costs a day
        assert expected - 1 <= found <= expected


@given(st.integers(1, 20), st.integers(0, 5), st.integers(0, 30), st.integers(0, 100))
def test_a_slip_day_is_spent_only_where_it_lowers_the_penalty(days, left, rate, cap):
    policy = LatePolicy(percent_per_day=rate, max_percent=cap)
    found = judge(policy, DUE + timedelta(days=days), False, DUE, None, left)
    assert found.percent == min(max(days - left, 0) * rate, cap)
    if found.slip_days:
        assert min((days - found.slip_days + 1) * rate, cap) > found.percent
