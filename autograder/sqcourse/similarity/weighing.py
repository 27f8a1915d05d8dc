"""Weighs what each pair has in common, by how rare it is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from sqcourse.similarity.authors import MODEL, Author, Cohort
from sqcourse.similarity.rarity import Pair, Rarity
from sqcourse.similarity.traits import (
    COMMENT,
    FORMULA,
    MARKER,
    NAME,
    PICTURE,
    SHAPE,
    WORDS,
    Response,
)

BAR = 21
"""The evidence that flags a pair in a class of 100, in runs of words that only they have."""

LISTED = 0.5
"""A pair with this share of the bar is listed, and not flagged."""

MANY = 10
"""A trait that this many others have counts for nothing."""

# By kind: the worth of a trait that only the pair has, and the power of 1 + others that divides it.
# Few ways to write a step exist, so a third author's use of a shape says less than of a phrase.
_WORTH = {SHAPE: (4, 1), NAME: (0.5, 2), COMMENT: (2, 2), WORDS: (1, 2), FORMULA: (0.6, 2)}
_WORTH |= {PICTURE: (2 * BAR, 2)}
_RING = 0.3  # the rest of a ring, of any size, counts as this many others: it may be convergence
_MISTAKE = BAR / 2
_SLIGHT = 0.1  # of the bar


@dataclass
class Overlap:
    """What a pair shares in one task or proof. `others` has, for each trait, who else has it."""

    part: str
    evidence: float = 0
    others: dict[int, float] = field(default_factory=dict)
    has_marker: bool = False
    mistake: str = ""
    others_mistaken: int = 0


@dataclass(frozen=True)
class Resemblance:
    """A pair of authors. `strength` is 1 at the bar. `b` may be the model or an earlier student."""

    pair: Pair
    a: Author
    b: Author
    strength: float
    matches: list[Overlap]

    @property
    def flagged(self) -> bool:
        return self.strength >= 1


class Scales:
    """Weighs the pairs of one cohort."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort, self.rarity, self._authors = cohort, Rarity(cohort), cohort.authors
        # In a small class, what is natural may be rare by chance.
        self._bar = BAR * min(max(100 / len(self._authors), 1) ** (1 / 3), 1.5)
        self.too_short = cache(self._too_short)
        self._mistaken: dict[tuple[str, str], set[int]] = defaultdict(set)
        for number, author in enumerate(self._authors):
            for part, mistake in author.mistakes.items():
                self._mistaken[part, mistake].add(self.rarity.ring(part, number))

    def findings(self) -> list[Resemblance]:
        """Strongest first."""
        pairs = filter(self._is_compared, self.rarity.candidates)
        found = (self._weigh(pair) for pair in pairs if self._at_most(pair) >= LISTED * self._bar)
        return sorted((f for f in found if f.strength >= LISTED), key=lambda f: -f.strength)

    def untold(self) -> list[Author]:
        """The students of whose work nothing can be told."""
        students = enumerate(self._authors[1 : self.cohort.students + 1], 1)
        return [each for n, each in students if 0 < len(self.too_short(n)) == len(each.responses)]

    def _too_short(self, number: int) -> list[str]:
        """The parts whose copy would add next to nothing, or all if theirs would not be flagged."""
        parts = self._authors[number].responses
        worth = {part: self._match(part, (number, number), 1, set())[1] for part in parts}
        is_hopeless = sum(worth.values()) < self._bar
        return [part for part in worth if is_hopeless or worth[part] < _SLIGHT * self._bar]

    def _is_compared(self, pair: Pair) -> bool:
        a, b = (self._authors[number] for number in pair)
        return any(0 < n <= self.cohort.students for n in pair) and not a.group == b.group != ""

    def _at_most(self, pair: Pair) -> float:
        """A quick bound on the evidence, which rules most pairs out."""
        a, b = (self._authors[number] for number in pair)
        most = _MISTAKE * len(a.mistakes.items() & b.mistakes.items())
        for part in a.responses.keys() & b.responses.keys():
            ours, theirs = a.responses[part], b.responses[part]
            if ours.keys_of(MARKER):
                most += self._bar
            for kind in _WORTH:
                for key in ours.keys_of(kind) & theirs.keys_of(kind):
                    most += _weight(kind, self.rarity.others(key, part, pair))
        return most

    def _weigh(self, pair: Pair) -> Resemblance:
        a, b = (self._authors[number] for number in pair)
        matches, counted, total = [], set[object](), 0.0
        parts = [part for part in self.cohort.parts if part in a.responses and part in b.responses]
        likeness = _likeness((a.responses[part], b.responses[part]) for part in parts)
        for part in parts:
            ours, theirs = a.responses[part], b.responses[part]
            match, added = self._match(part, pair, likeness, counted)
            total += added
            mistake = a.mistakes.get(part)
            if mistake and mistake == b.mistakes.get(part) and match.evidence >= 1:
                rings = {self.rarity.ring(part, number) for number in pair}
                if (others := len(self._mistaken[part, mistake] - rings)) < MANY:
                    match.mistake, match.others_mistaken = mistake, others
                    match.evidence += _MISTAKE / (1 + others)
                    if mistake not in counted:
                        total += _MISTAKE / (1 + others)
                    counted.add(mistake)
            if not pair[0] and (markers := ours.keys_of(MARKER) & theirs.keys_of(MARKER)):
                match.has_marker, match.evidence = True, match.evidence + self._bar
                match.others |= dict.fromkeys(markers, 0)
                total += self._bar
            matches.append(match)
        least = min(_SLIGHT * self._bar, total / (2 * len(self.cohort.parts)))
        shown = [match for match in matches if match.evidence > least]
        a, b = (a, b) if pair[0] and b.id != MODEL else (b, a)  # a student may have that id
        return Resemblance(pair, a, b, round(total / self._bar, 6), shown)

    def _match(
        self, part: str, pair: Pair, likeness: float, counted: set[object]
    ) -> tuple[Overlap, float]:
        """Also what it adds to the traits `counted` so far: a habit counts in one part only."""
        match, added = Overlap(part), 0.0
        ours, theirs = (self._authors[number].responses[part] for number in pair)
        here = _likeness([(ours, theirs)])
        # Each row is weighed apart, so that new names or comments hide nothing else. Honest
        # students often take one unusual way through a task, but seldom through all.
        for kinds, share, is_text in (
            ((SHAPE,), here * likeness**3, False),
            ((NAME,), here, False),
            ((COMMENT,), here, True),
            ((WORDS, FORMULA), 1.0, True),
            ((PICTURE,), 1.0, True),
        ):
            shared = {
                key: kind for kind in kinds for key in ours.keys_of(kind) & theirs.keys_of(kind)
            }
            others = {key: self.rarity.others(key, part, pair) for key in shared}
            weights = {
                key: _weight(kind, others[key], self.rarity.is_spread(key, part, pair))
                for key, kind in shared.items()
                if others[key] < MANY and not (pair[0] and key in self.rarity.plain)
            }
            if not weights:
                continue
            if is_text:
                # Two plain texts share many common phrases, and so a few rare ones by chance.
                rare = sum(_WORTH[kind][0] / (1 + others[key]) for key, kind in shared.items())
                share *= rare / sum(_WORTH[kind][0] for kind in shared.values())
            match.others |= {key: others[key] for key in weights}
            match.evidence += share * sum(weights.values())
            added += share * sum(weights[key] for key in weights.keys() - counted)
            counted |= weights.keys()
        return match, added


def _weight(kind: int, others: float, is_spread: bool = False) -> float:
    worth, power = _WORTH[kind]
    return worth / (1 + others + (_RING if is_spread else 0)) ** power


def _likeness(answers: Iterable[tuple[Response, Response]]) -> float:
    """The share of their shapes that these answers have in common."""
    shapes = [(ours.keys_of(SHAPE), theirs.keys_of(SHAPE)) for ours, theirs in answers]
    shared = 2 * sum(len(one & other) for one, other in shapes)
    return shared / sum(len(one) + len(other) for one, other in shapes) if shared else 0
