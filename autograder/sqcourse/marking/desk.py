"""One assignment at the desk: its marking guide, and each hand-in under an alias."""

from __future__ import annotations

import hmac
import secrets
from dataclasses import dataclass
from functools import cached_property

from sqcourse.authoring import handout, rubrics
from sqcourse.bridge.term import Term
from sqcourse.building import page
from sqcourse.course import CourseError, catalogue
from sqcourse.ledger.database import Ledger
from sqcourse.ledger.facts import DeskSettings, Item
from sqcourse.policy.attempts import Attempt
from sqcourse.policy.results import Result


@dataclass(frozen=True)
class Guide:
    """A question and its model proof, typeset, and the author's rubric."""

    question: str
    model: str
    items: tuple[Item, ...]


@dataclass
class DeskEntry:
    """A hand-in that could count. `id` is all that a marker's browser knows it by."""

    id: str
    result: Result
    attempt: Attempt

    @property
    def is_latest(self) -> bool:
        return self.attempt is self.result.attempts[-1]


def settings(ledger: Ledger) -> DeskSettings:
    if not (found := ledger.get(DeskSettings)):
        with ledger.step("desk"):
            found = ledger.get(DeskSettings) or DeskSettings(secrets.token_hex(32))
            ledger.put(found)
    return found


class Desk:
    def __init__(self, term: Term, name: str) -> None:
        self.term, self.ledger, self.name = term, term.ledger, name
        self.assignment = term.course.assignment(name)
        self._aliases: dict[str, str] = {}
        self._entries: tuple[object, dict[str, DeskEntry]] = None, {}

    def alias(self, text: str) -> str:
        if text not in self._aliases:
            secret, message = settings(self.ledger).secret, f"{self.name}\0{text}"
            digest = hmac.digest(secret.encode(), message.encode(), "sha256")
            self._aliases[text] = digest.hex()[:12]
        return self._aliases[text]

    def entries(self) -> dict[str, DeskEntry]:
        """Each student's or group's latest hand-in, and then any earlier ones."""
        rules = self.term.rules(self.name)
        if self._entries[0] != (self.ledger.last_event, rules):
            found = []
            for result in self.term.results.everyone(self.name):
                if result.rivals and result.holder == result.student.id:
                    *earlier, latest = result.rivals
                    found.append(DeskEntry(self.alias(result.holder), result, latest))
                    found += [
                        DeskEntry(self.alias(f"{a.student}\0{a.number}"), result, a)
                        for a in earlier
                    ]
            self._entries = (self.ledger.last_event, rules), {each.id: each for each in found}
        return self._entries[1]

    def entry(self, id_: str) -> DeskEntry:
        if found := self.entries().get(id_):
            return found
        raise CourseError("There is no such submission now. Reload the page.")

    def entries_of(self, student: str) -> list[DeskEntry]:
        """The student's or their group's, the latest first."""
        holder = self.term.result(self.name, student).holder
        return [each for each in self.entries().values() if each.result.holder == holder]

    @cached_property
    def guides(self) -> dict[str, Guide]:
        text = handout.render(self.term.course, self.assignment)
        points = {p.name: p.points for p in catalogue.of_source(self.assignment.source).proofs}
        parts = {
            p.name: rubrics.split(text.proof(p.name), points[p.name])
            for p in self.assignment.proofs
        }
        typeset = page.questions(text, {name: model for name, (model, _) in parts.items()})
        return {
            name: Guide(*typeset[name], tuple(Item(n, *item) for n, item in enumerate(items, 1)))
            for name, (_, items) in parts.items()
        }
