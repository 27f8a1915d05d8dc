"""Chooses the column of a gradebook that is an assignment's, or refuses to guess."""

from __future__ import annotations

import re
from collections.abc import Mapping

from sqcourse.course import CourseError
from sqcourse.course.assignment import Assignment
from sqcourse.course.sheets import Sheet, squash, words

_PLAIN = r"(homework|hw|assignment|a|problem|set|ps|pset|week|lab|exercise|sheet|sq|notebook)?\d*"


def choose(
    sheet: Sheet, items: Mapping[int, tuple[str, str]], assignment: Assignment, given: str | None
) -> int | None:
    """`items` has each column's bare title and the LMS's number for it. None if none is like it."""
    bare = {n: squash(title) for n, (title, _) in items.items()}
    if given:
        found = [
            n
            for n, (_, id_) in items.items()
            if given == id_ or squash(sheet.header[n]) == squash(given)
        ]
        found = like = found or [n for n in bare if bare[n] == squash(given)]
    else:
        names = (assignment.name, assignment.title)
        holds = re.compile(
            "|".join(rf"(?<![a-z]){' ?'.join(words(n))}(?![a-z])" for n in names[::-1])
        )
        rests = {n: holds.subn("", " ".join(words(title))) for n, (title, _) in items.items()}
        like = [n for n in bare if bare[n] in map(squash, names)] or [
            n for n in rests if rests[n][1]
        ]
        # "Homework 2: conjunctions" is the assignment. "Reading quiz: conjunctions" may not be.
        found = [
            n
            for n in like
            if bare[n] in map(squash, names)
            or all(re.fullmatch(_PLAIN, w) for w in rests[n][0].split())
        ]
    if len(found) == len(like) == 1:
        return found[0]
    if like or given:
        raise refusal(sheet, items, given or assignment.name, len(like))
    return None


def refusal(
    sheet: Sheet, items: Mapping[int, tuple[str, str]], wanted: str, count: int = 0
) -> CourseError:
    numbered = [n for n, (_, id_) in items.items() if id_] or list(items)
    choices = "; ".join(sheet.header[n] for n in numbered)
    advice = (
        f"Pass --column with one of: {choices}." if choices else "Add one, and download it again."
    )
    return CourseError(
        f"{sheet.name} has {count if count > 1 else 'no'} columns for {wanted}. {advice}"
    )
