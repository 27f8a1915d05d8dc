"""Weighs what each pair has in common, by how rare it is and how much of their work it is."""

from __future__ import annotations

from dataclasses import dataclass, field

from sqcourse.similarity.authors import MODEL, Author, Cohort
from sqcourse.similarity.rarity import Pair, Rarity
from sqcourse.similarity.traits import COMMENT, FORMULA, MARKER, NAME, PICTURE, SHAPE, WORDS

BAR = 30
"""The evidence that flags a pair in a class of 100. No honest pair used for tuning has it."""

LISTED = 0.3
"""A pair with this share of the bar is listed, and not flagged."""

MANY = 10
"""A trait that this many others have counts for nothing."""

_WORTH = {SHAPE: 2, NAME: 0.5, COMMENT: 2, WORDS: 1, FORMULA: 0.6, PICTURE: 2 * BAR}
_SHOWN = 0.03  # of a pair's evidence: a part with less is not shown


@dataclass
class Overlap:
    """What a pair shares in one task or proof. `others` has, for each trait, who else has it."""

    part: str
    evidence: float = 0
    others: dict[int, float] = field(default_factory=dict)
    has_marker: bool = False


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
        self._bar = BAR * min(max(100 / len(self._authors), 1) ** (1 / 3), 2)

    def findings(self) -> list[Resemblance]:
        """Strongest first."""
        found = map(self._weigh, filter(self._is_compared, self.rarity.candidates))
        return sorted((f for f in found if f.strength >= LISTED), key=lambda f: -f.strength)

    def is_too_short(self, number: int) -> bool:
        """Whether even an exact copy of all this author's work would not be flagged."""
        return not self._weigh((number, number)).flagged

    def _is_compared(self, pair: Pair) -> bool:
        a, b = (self._authors[number] for number in pair)
        return any(0 < n <= self.cohort.students for n in pair) and not a.group == b.group != ""

    def _weigh(self, pair: Pair) -> Resemblance:
        a, b = (self._authors[number] for number in pair)
        parts = [part for part in self.cohort.parts if part in a.responses and part in b.responses]
        counted: set[int] = set()
        matches = [self._match(part, pair, counted) for part in parts]
        total = sum(match.evidence for match in matches)
        shown = [match for match in matches if match.evidence > min(total, BAR) * _SHOWN]
        a, b = (a, b) if pair[0] and b.id != MODEL else (b, a)  # a student may have that id
        return Resemblance(pair, a, b, round(total / self._bar, 6), shown)

    def _match(self, part: str, pair: Pair, counted: set[int]) -> Overlap:
        """A trait that was `counted` in an earlier part is a habit, and does not count again."""
        match = Overlap(part)
        ours, theirs = (self._authors[number].responses[part] for number in pair)
        # Each kind is weighed apart, so that new names or comments hide nothing else.
        for kind, worth in _WORTH.items():
            shared = ours.keys_of(kind) & theirs.keys_of(kind)
            if not shared:
                continue
            likeness = 2 * len(shared) / (len(ours.keys_of(kind)) + len(theirs.keys_of(kind)))
            for key in shared - self.rarity.plain if pair[0] else shared:
                if (others := self.rarity.others(key, part, pair)) < MANY:
                    match.others[key] = others
                    if key not in counted:
                        match.evidence += worth * (likeness / (1 + others)) ** 2
        counted.update(match.others)
        if not pair[0] and (markers := ours.keys_of(MARKER) & theirs.keys_of(MARKER)):
            match.has_marker, match.evidence = True, match.evidence + self._bar
            match.others |= dict.fromkeys(markers, 0)
        return match
