"""Reads every time of handing in, without a guess, and counts days by the course's clock."""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from sqcourse.course.sheets import words

MAX_CHARACTERS = 100

# English, German, French and Spanish.
_MONTHS = (
    "january januar janvier enero jan",
    "february februar fevrier febrero feb",
    "march marz mars marzo mar",
    "april avril abril apr",
    "may mai mayo",
    "june juni juin junio jun",
    "july juli juillet julio jul",
    "august aout agosto aug",
    "september septembre septiembre sep sept",
    "october oktober octobre octubre oct",
    "november novembre noviembre nov",
    "december dezember decembre diciembre dec",
)
_FILLERS = """monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
    montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi
    samedi dimanche lunes martes miercoles jueves viernes sabado domingo de at"""

_TIME = re.compile(
    r"(?P<date>.*?[^\d:])T?(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?(?: ?(?P<half>[AaPp])\.? ?[Mm]\b\.?)?"
    r"(?P<rest>.*)"
)
_OFFSET = re.compile(r"(?:UTC|GMT|Z)?(?: ?([-+])(\d\d?)(?::?([0-5]\d))?)?")


class UnclearTime(Exception):
    """The message says why the text is not one moment, and starts in lower case."""


def parse(text: str, zone: tzinfo, default: tzinfo | None = None) -> datetime:
    """The moment, in UTC. With no zone of its own, it is in `default`, or else the course's `zone`.

    In the hour that the clocks repeat it is the earlier moment, which can cost a student nothing.
    """
    found = _TIME.fullmatch(" ".join(text.split())) if len(text) <= MAX_CHARACTERS else None
    if not found:
        raise UnclearTime("it needs a date and a time of day")
    day, rest = found["date"].removesuffix("T"), found["rest"]
    if year := re.search(r" \d{4}\b", rest):  # as `date` and git write it
        day, rest = day + year[0], rest.replace(year[0], "", 1)
    hour = int(found["hour"])
    if found["half"]:
        if not 1 <= hour <= 12:
            raise UnclearTime(f"there is no hour {hour} with AM or PM")
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    seconds = int(found["second"] or 0), int((found["fraction"] or "").ljust(6, "0")[:6])
    try:
        clock = datetime(*_date(day).timetuple()[:3], hour, int(found["minute"]), *seconds)
        own = _zone(rest.strip(), clock, zone) if rest else default or zone
        moment = clock.replace(tzinfo=own).astimezone(timezone.utc)
    except (ValueError, OverflowError):
        raise UnclearTime("there is no such date or time") from None
    if moment.astimezone(own).replace(tzinfo=None) != clock:
        raise UnclearTime(f"the clocks of {own} skip that time")
    return moment


def _date(text: str) -> date:
    figures, said = re.findall(r"\d+", text), set(words(re.sub(r"\d+(st|nd|rd|th)?", " ", text)))
    months = [n for n, names in enumerate(_MONTHS, 1) if said & set(names.split())]
    if unknown := said - set(" ".join([*_MONTHS, _FILLERS]).split()):
        raise UnclearTime(f"{min(unknown)} is no month in English, German, French or Spanish")
    years = [int(each) for each in figures if len(each) == 4]
    others = [int(each) for each in figures if len(each) != 4]
    if len(years) != 1 or not 1970 <= years[0] < 9000 or len(months + others) != 2 or not others:
        raise UnclearTime("it needs a day, a month and a year of four figures")
    if months or len(figures[0]) == 4:
        return date(years[0], *months, *others)
    if max(others) <= 12 and others[0] != others[1]:
        raise UnclearTime("either number could be the month")
    return date(years[0], min(others), max(others))


def _zone(name: str, clock: datetime, zone: tzinfo) -> tzinfo:
    """GMT+2 is east of Greenwich. An abbreviation is the course's own, or has only one meaning."""
    if found := _OFFSET.fullmatch(name.upper()):
        offset = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    if "/" in name and name in _zones():
        return _zones()[name]
    offsets = _offsets(name, clock, [zone]) or _offsets(name, clock, list(_zones().values()))
    if len(offsets) != 1:
        raise UnclearTime(f"{name} is not one time zone on that date")
    return timezone(offsets.pop())


def _offsets(name: str, clock: datetime, zones: list[tzinfo]) -> set[timedelta]:
    readings = (clock.replace(tzinfo=zone, fold=fold) for zone in zones for fold in (0, 1))
    return {each.utcoffset() or timedelta() for each in readings if each.tzname() == name}


@cache
def _zones() -> dict[str, tzinfo]:
    return {name: ZoneInfo(name) for name in available_timezones()}


def later(moment: datetime, length: timedelta, zone: tzinfo) -> datetime:
    """Whole days follow the clock, so 23:59 stays 23:59. Of two readings, the later is taken."""
    if length.days:
        clock = moment.astimezone(zone) + timedelta(days=length.days)
        moment = max(clock.replace(fold=fold).astimezone(timezone.utc) for fold in (0, 1))
    return moment.astimezone(timezone.utc) + (length - timedelta(days=length.days))
