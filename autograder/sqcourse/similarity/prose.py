"""The traits of a proof or a comment: short runs of its words, and of its formulas' symbols."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sqcourse.similarity.traits import COMMENT, FORMULA, PICTURE, WORDS, Trait

WORD_RUN, SYMBOL_RUN = 3, 6
STEM = 5
"""The letters of a word that count, so that its ending does not."""

_PICTURE = re.compile(r"attachment:[0-9a-f]{16}")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese
_TOKEN = re.compile(
    rf"\\(?:begin|end)\{{\w+\*?\}}|</?\w+>|\\[A-Za-z]+|[{_UNSPACED}]|[^\W\d_]+|\d+|[<>]=?|[=+≤≥≠−-]"
)

_LETTERS = """alpha beta gamma delta epsilon varepsilon eps zeta eta theta kappa lambda mu nu xi rho
    sigma tau phi varphi chi psi omega ell pr prob"""
_SIGNS = dict.fromkeys(["≤", "<=", "le", "leq", "lt"], "<") | {"−": "-", "ln": "log", "log": "log"}
_SIGNS |= dict.fromkeys(["≥", ">=", "ge", "geq", "gt"], ">")
_SYMBOLS = dict.fromkeys(_LETTERS.split(), "x") | _SIGNS

# Words that light rewording adds, drops or swaps.
_SLIGHT_WORDS = """a an the so thus hence therefore then and we i is are be it its this that these
    those now also just of since because as which"""
_SLIGHT = frozenset(_SLIGHT_WORDS.split())


class _Word(NamedTuple):
    text: str
    is_word: bool
    start: int
    end: int


def traits(text: str) -> Iterator[Trait]:
    """Of a whole proof. A picture is known by its content."""
    for found in _PICTURE.finditer(text):
        yield Trait(hash(found[0]), PICTURE, *found.span())
    tokens = list(_tokens(_PICTURE.sub(lambda found: " " * len(found[0]), text), 0, len(text)))
    yield from _runs([each for each in tokens if each.is_word], WORD_RUN, WORDS)
    yield from _runs([each for each in tokens if not each.is_word], SYMBOL_RUN, FORMULA)


def of_comments(text: str, stretches: Iterable[tuple[int, int]]) -> Iterator[Trait]:
    """Of these stretches of code, read as one passage."""
    words = [each for span in stretches for each in _tokens(text, *span) if each.is_word]
    return _runs(words, WORD_RUN, COMMENT)


def _runs(tokens: Sequence[_Word], length: int, kind: int) -> Iterator[Trait]:
    texts = [token.text for token in tokens]
    for first, last in enumerate(range(length - 1, len(tokens))):
        yield Trait(
            hash(tuple(texts[first : last + 1])), kind, tokens[first].start, tokens[last].end
        )


def _tokens(text: str, start: int, end: int) -> Iterator[_Word]:
    for found in _TOKEN.finditer(text, start, end):
        if plain := _plain(found[0]):
            yield _Word(*plain, *found.span())


@lru_cache(maxsize=50_000)
def _plain(token: str) -> tuple[str, bool] | None:
    """Its form in any notation, and whether it is a word. Every variable is `x`."""
    bare = unicodedata.normalize("NFKC", token).casefold().removeprefix("\\")
    if bare in _SYMBOLS:
        return _SYMBOLS[bare], False
    if bare in _SLIGHT or token[0] == "\\" or (token.startswith("<") and len(token) > 1):
        return None
    if not bare[0].isalpha():
        return bare, False
    if re.match(f"[{_UNSPACED}]", bare):
        return bare, True
    is_greek = all(unicodedata.name(letter, "").startswith("GREEK") for letter in bare[-1:])
    if len(bare) == 1 or (is_greek and len(bare) < 4):
        return "x", False
    return bare[:STEM].removesuffix("s"), True
