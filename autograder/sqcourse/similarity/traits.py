"""A trait is a small piece of an answer, in a form that a disguise does not change."""

from __future__ import annotations

from array import array
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

SHAPE, NAME, COMMENT, WORDS, FORMULA, PICTURE, MARKER = range(7)


class Trait(NamedTuple):
    """`key` is equal wherever the trait recurs. It stands at `text[start:end]`."""

    key: int
    kind: int
    start: int
    end: int


class Response:
    """What one author wrote for one task or proof, without the traits that all were `given`."""

    def __init__(self, text: str, traits: Iterable[Trait], given: Container[int]) -> None:
        self.text, self._packed, self._keys = text, array("q"), dict[int, set[int]]()
        for trait in traits:
            if trait.key not in given:
                self._packed.extend(trait)
                self._keys.setdefault(trait.kind, set()).add(trait.key)

    def keys_of(self, kind: int | None = None) -> set[int]:
        """Of one kind, or of all."""
        return set().union(*self._keys.values()) if kind is None else self._keys.get(kind, set())

    def traits(self) -> Iterator[Trait]:
        return (Trait(*self._packed[at : at + 4]) for at in range(0, len(self._packed), 4))
