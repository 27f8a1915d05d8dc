"""Enters one student's part of a download in the ledger, unless it is there already."""

from __future__ import annotations

from dataclasses import dataclass, field

from msgspec.structs import replace

from sqcourse.intake.staging import Staged
from sqcourse.ledger import hand_ins
from sqcourse.ledger.database import Ledger
from sqcourse.ledger.facts import ASSUMED, HandIn, Receipt
from sqcourse.ledger.verdicts import UNREADABLE, Verdict
from sqcourse.lms import PLAIN

NEW, REPLACED, UNCHANGED, OLDER = "new", "replaced", "unchanged", "older"


@dataclass
class Outcome:
    """What became of a hand-in. `why` explains an older one, and `cause` an unreadable one."""

    student: str
    change: str
    why: str = ""
    cause: str = ""
    doubts: list[str] = field(default_factory=list)
    group: str = ""


def file(ledger: Ledger, name: str, student: str, staged: Staged, force: bool) -> Outcome:
    """`force` files the work even where what is held seems newer."""
    new, receipt = staged.stored(ledger.store)
    held, last = ledger.current(name, student), ledger.get(Receipt, name, student) or Receipt()
    outcome = Outcome(student, NEW, "", staged.cause, staged.doubts, receipt.group)
    why = ""
    if held and not force:
        why = _why_older(new, receipt, held, last, _is_replaced(ledger, name, student, new))
    if held and (new.download == held.download or new.digest == held.digest):
        outcome.change = UNCHANGED
        if not why:
            _update(ledger, name, student, new, receipt, last)
    elif why:
        file_earlier(ledger, name, student, new)
        return Outcome(student, OLDER, why)
    else:
        outcome.change = REPLACED if held else NEW
        hand_ins.add(ledger, name, student, new)
        ledger.put(receipt, name, student)
        if staged.cause:
            ledger.put(Verdict(UNREADABLE, staged.cause), name, student, new.digest)
    return outcome


def file_earlier(ledger: Ledger, name: str, student: str, new: HandIn) -> None:
    """Keep an earlier hand-in beside the one that is held, unless it is kept already."""
    known = ledger.keyed(HandIn, name, student).values()
    same = [each for each in known if each.download == new.download]
    if not any(new.time in (None, each.time) for each in same):
        hand_ins.add(ledger, name, student, new, is_current=False)


def _is_replaced(ledger: Ledger, name: str, student: str, new: HandIn) -> bool:
    held, known = ledger.current(name, student), ledger.keyed(HandIn, name, student).values()
    is_held = held and held.download == new.download
    return not is_held and any(each.download == new.download for each in known)


def _why_older(
    new: HandIn, receipt: Receipt, held: HandIn, last: Receipt, is_replaced: bool
) -> str:
    """Why this hand-in seems to come before the one held, on the best evidence. Else empty."""
    if new.time and held.time and new.time < held.time:
        return "it was handed in earlier"
    if receipt.attachment and last.attachment and receipt.attachment != last.attachment:
        is_earlier = receipt.attachment < last.attachment
        return "Canvas numbers it as an earlier upload" if is_earlier else ""
    if receipt.packed and receipt.layout == last.layout and receipt.packed < last.packed:
        return "its zip is dated earlier"
    if is_replaced and not (new.time and held.time and new.time > held.time):
        return "it was collected before, and replaced since"
    return ""


def _update(
    ledger: Ledger, name: str, student: str, new: HandIn, receipt: Receipt, last: Receipt
) -> None:
    """The same work may come with a time, with a flag that the LMS has changed, or again later."""
    held = updated = ledger.current(name, student)
    assert held and updated
    if new.time and new.time != last.time:  # or else a time that was mended by hand stays
        updated = replace(updated, time=new.time, source=new.source, unclear_time="")
    if held.source == ASSUMED and new.source not in ("", ASSUMED):
        updated = replace(updated, time=new.time, source=new.source)
    if receipt.layout == PLAIN.name and last.layout not in ("", PLAIN.name):
        receipt = last  # a folder knows nothing of the LMS
    else:
        updated = replace(updated, flagged=new.flagged)
    if updated != held:
        is_later = held.time and updated.time and updated.time > held.time
        is_later = is_later and (held.source != ASSUMED or new.source == ASSUMED)
        if not (is_later or (new.flagged and receipt.attachment > last.attachment > 0)):
            hand_ins.withdraw(ledger, name, student)
        hand_ins.add(ledger, name, student, updated)
    ledger.put(replace(receipt, time=new.time or last.time), name, student)
