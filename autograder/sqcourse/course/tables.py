"""Reads TOML settings, and refuses anything in them that would be silently ignored."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

import tomli

from sqcourse.course.errors import nearest

MAX_BYTES = 1_000_000


class Invalid(Exception):
    """What is wrong with a settings file. `key` is the name that it is about, if there is one."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key


def read(text: str) -> dict[str, Any]:
    if len(text) > MAX_BYTES:
        raise Invalid("it is larger than 1 MB.")
    try:
        return tomli.loads(text)
    except (tomli.TOMLDecodeError, RecursionError) as problem:
        raise Invalid(
            f'it is not valid TOML: {problem}. Text goes in straight quotes ("), a decimal takes '
            "a point, a date looks like 2027-01-31T23:59:00, and spaces are plain."
        ) from None


def table(value: Any, where: str, known: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Invalid(f"{where} must be a table.")
    for key in value:
        if known is not None and key not in known:
            raise Invalid(f"{where} has the unknown name {key!r}. {nearest(key, known)}", key)
    return value


def numbers(value: Any, where: str, ranges: Mapping[str, tuple[float, float]]) -> dict[str, Any]:
    found = table(value, where, ranges)
    for key, number in found.items():
        low, high = ranges[key]
        if type(number) not in (int, float) or not low <= number <= high:
            rule = f"must be a number from {low} to {high}, with no quotes."
            raise Invalid(f"{key} in {where} {rule}", key)
    return found
