"""The changes that people have made by hand, read from the ledger's events, and the way back.

Undoing puts back the value from before a change. It is an event too, so it can be undone in turn.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from msgspec.structs import replace

from sqcourse.course import CourseError
from sqcourse.ledger.database import KINDS, Event, Ledger
from sqcourse.ledger.facts import Rubric

UNDO = "undo"
MAX_EVENTS = 5000
"""How far back a list looks."""

_ACTIONS = ("mark", "copy", "override", "dismiss", "rubric", "import", "formgrader", UNDO)
_KINDS = ("Mark", "SecondMark", "Rubric", "Dismissal")


@dataclass
class Span:
    """The events from `first` to `last` of one fact. `history` has all that fact's events."""

    first: Event
    last: Event
    history: list[Event]

    @property
    def previous(self) -> Event | None:
        at = self.history.index(self.first)
        return self.history[at - 1] if at else None

    @property
    def before(self) -> Any:
        return self.previous.fact if self.previous else KINDS[self.first.kind]()

    @property
    def stands(self) -> bool:
        """Whether every later change to the fact has been undone."""
        source: dict[int, int] = {}  # for each event, the one that first gave the fact that value
        replaced, latest = {}, 0
        for event in self.history:
            replaced[str(event.id)] = latest
            is_undo = event.action == UNDO and event.why in replaced
            source[event.id] = latest = replaced[event.why] if is_undo else event.id
        return source[self.last.id] == latest


def recent(
    ledger: Ledger, name: str, is_joined: bool = True, **columns: str
) -> Iterator[list[Span]]:
    """Each change, newest first. If `is_joined`, a marker's run of keys on an answer is one."""
    history_of = cache(ledger.history)
    change: list[Span] = []
    for event in ledger.newest(MAX_EVENTS, _ACTIONS, _KINDS, assignment=name, **columns):
        if event.kind == "Rubric" and event.action not in ("rubric", UNDO):
            continue  # the author's, which the first mark stores
        if change and is_joined and _continues(event, change[-1]):
            change[-1].first = event
            continue
        if change and not (event.request and event.request == change[-1].first.request):
            yield change
            change = []
        change.append(Span(event, event, history_of(**event.place)))
    if change:
        yield change


def _continues(event: Event, later: Span) -> bool:
    is_marking = event.action == later.first.action == "mark"
    return is_marking and event.who == later.first.who and event == later.previous


def undo(ledger: Ledger, name: str, ends: Sequence[tuple[int, int]], request: str) -> None:
    """`ends` has the numbers of each span's first and last event. Those that stand are undone."""
    if ledger.history(request=request):
        return
    spans = [_span(ledger, name, first, last) for first, last in ends]
    standing = [span for span in spans if span.stands]
    if not standing:
        raise CourseError("That has been changed since. Undo the later change first.")
    for span in standing:
        event, fact = span.first, span.before
        if isinstance(fact, Rubric):  # marks may still have ticks of the items that go
            fact = replace(fact, last_id=span.history[-1].fact.last_id)
        with ledger.step(UNDO, str(event.id), ledger.who, request):
            ledger.put(fact, name, event.student, event.key)


def retract(ledger: Ledger, name: str, requests: Sequence[str], request: str) -> None:
    """Undo, as one change, whatever the `requests` changed."""
    ends: dict[tuple[str, ...], tuple[int, int]] = {}
    for event in sorted(
        each for made in filter(None, requests) for each in ledger.history(request=made)
    ):
        if event.kind != "Rubric" or event.action == UNDO:
            place = tuple(event.place.values())
            ends[place] = ends.get(place, (event.id,))[0], event.id
    if ends:
        undo(ledger, name, list(ends.values()), request)


def _span(ledger: Ledger, name: str, first: int, last: int) -> Span:
    for event in ledger.history(id=str(first), assignment=name):
        history = ledger.history(**event.place)
        later = [each for each in history if each.id == last >= first]
        if later and event.kind in _KINDS and event.action in _ACTIONS:
            return Span(event, later[0], history)
    raise CourseError("There is no such change.")
