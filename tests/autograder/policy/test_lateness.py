"""The policy for late work."""

from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqcourse.course.rules import LatePolicy
from sqcourse.policy.lateness import judge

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
