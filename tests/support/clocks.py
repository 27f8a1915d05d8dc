"""Time zones and readings of a clock, for property tests."""

from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo, available_timezones

from hypothesis import strategies as st

ZONES = st.sampled_from(sorted(name for name in available_timezones() if "/" in name)).map(ZoneInfo)
CLOCKS = st.datetimes(datetime(2020, 1, 1), datetime(2036, 1, 1)).map(
    lambda clock: clock.replace(microsecond=0, fold=0)
)

# Their clocks change at 2:00, at midnight, by half an hour, and for Ramadan.
_CHANGING = "America/New_York Europe/Berlin America/Santiago Australia/Lord_Howe Africa/Casablanca"
_DAYS = [datetime(2025, 1, 1) + timedelta(days=n) for n in range(3 * 365)]
_EVES = [
    (zone, day)
    for zone in map(ZoneInfo, _CHANGING.split())
    for day, following in pairwise(_DAYS)
    if zone.utcoffset(day) != zone.utcoffset(following)
]
NEAR_A_CHANGE = st.builds(
    lambda eve, quarters: (eve[0], eve[1] + timedelta(minutes=15 * quarters)),
    st.sampled_from(_EVES),
    st.integers(-300, 100),
)
