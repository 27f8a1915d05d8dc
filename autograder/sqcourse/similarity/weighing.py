"""Weighs what each pair has in common, by how rare it is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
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

BAR = 15
"""The evidence that flags a pair in a class of 100, in runs of words that only they have."""

LISTED = 0.5
"""A pair with this share of the bar is listed, and not flagged."""

MANY = 5
"""A trait that this many others have counts for nothing."""

# By kind: the worth of a trait that only the pair has, and the power of 1 + others that divides it.
# Few ways to write a step exist, so a third author's use of a shape says less than of a phrase.
_WORTH = {SHAPE: (1.5, 1), NAME: (0.5, 2), COMMENT: (2, 2), WORDS: (1, 2), FORMULA: (0.3, 2)}
_WORTH |= {PICTURE: (2 * BAR, 2)}
_RING = 0.3  # the rest of a ring, of any size, counts as this many others: it may be convergence
_MISTAKE = BAR / 2
_SLIGHT = 0.1  # of the bar

Weights = dict[int, tuple[float, bool]]
"""Each trait's weight, and whether a third member of the pair's ring has it."""


@dataclass
class Match:
    """What a pair shares in one task or proof. `others` has, for each trait, who else has it."""

    part: str
    evidence: float = 0
    others: dict[int, float] = field(default_factory=dict)
    has_marker: bool = False
    mistake: str = ""
    others_mistaken: int = 0


@dataclass(frozen=True)
class Finding:
    """A pair of authors. `strength` is 1 at the bar. `b` may be the model or an earlier student."""

    pair: Pair
    a: Author
    b: Author
    strength: float
    matches: list[Match]

    @property
    def flagged(self) -> bool:
        return self.strength >= 1


class Scales:
    """Weighs the pairs of one cohort."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort, self.rarity, self._authors = cohort, Rarity(cohort), cohort.authors
        # In a small class, what is natural may be rare by chance.
        self._bar = BAR * min(max(100 / len(self._authors), 1) ** 0.25, 1.5)
        self.too_short = cache(self._too_short)
        self._mistaken: dict[tuple[str, str], set[int]] = defaultdict(set)
        for number, author in enumerate(self._authors):
            for part, mistake in author.mistakes.items():
                self._mistaken[part, mistake].add(self.rarity.ring(part, number))

    def findings(self) -> list[Finding]:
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
        worth = {
            part: sum(
                w for each in self._weights(response, part, (number,) * 2) for w, _ in each.values()
            )
            for part, response in self._authors[number].responses.items()
        }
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
            most += self._bar * bool(ours.keys_of(MARKER))
            for kind, (worth, power) in _WORTH.items():
                for key in ours.keys_of(kind) & theirs.keys_of(kind):
                    most += worth / (1 + self.rarity.others(key, part, pair)) ** power
        return most

    def _weigh(self, pair: Pair) -> Finding:
        a, b = (self._authors[number] for number in pair)
        matches, counted, total = [], set[object](), 0.0
        for part in (p for p in self.cohort.parts if p in a.responses and p in b.responses):
            match, (ours, theirs) = Match(part), (each.responses[part] for each in (a, b))
            for one, other in zip(
                *(self._weights(r, part, pair) for r in (ours, theirs)), strict=True
            ):
                if shared := one.keys() & other.keys():
                    match.others |= {key: self.rarity.others(key, part, pair) for key in shared}
                    match.evidence += _evidence(one, other, set())
                    total += _evidence(one, other, counted)  # a habit counts in one task only
                    counted |= shared
            mistake = a.mistakes.get(part)
            if mistake and mistake == b.mistakes.get(part) and match.evidence >= 1:
                rings = {self.rarity.ring(part, number) for number in pair}
                if (others := len(self._mistaken[part, mistake] - rings)) < MANY:
                    match.mistake, match.others_mistaken = mistake, others
                    match.evidence += _MISTAKE / (1 + others)
                    total += _MISTAKE / (1 + others) * (mistake not in counted)
                    counted.add(mistake)
            if not pair[0] and (markers := ours.keys_of(MARKER) & theirs.keys_of(MARKER)):
                match.has_marker, match.evidence = True, match.evidence + self._bar
                match.others |= dict.fromkeys(markers, 0)
                total += self._bar
            matches.append(match)
        least = min(_SLIGHT * self._bar, total / (2 * len(self.cohort.parts)))
        shown = [match for match in matches if match.evidence > least]
        a, b = (a, b) if pair[0] and b.id != MODEL else (b, a)  # a student may have that id
        return Finding(pair, a, b, round(total / self._bar, 6), shown)

    def _weights(self, response: Response, part: str, pair: Pair) -> Iterator[Weights]:
        """Each kind is weighed apart, so that new names or comments hide nothing else."""
        for kinds in ((SHAPE,), (NAME,), (COMMENT,), (WORDS, FORMULA), (PICTURE,)):
            weights = {}
            for kind in kinds:
                worth, power = _WORTH[kind]
                for key in response.keys_of(kind):
                    others = self.rarity.others(key, part, pair)
                    if others < MANY and not (pair[0] and key in self.rarity.plain):
                        is_spread = self.rarity.is_spread(key, part, pair)
                        weights[key] = worth / (1 + others + _RING * is_spread) ** power, is_spread
            yield weights


def _evidence(one: Weights, other: Weights, counted: set[object]) -> float:
    """What is shared, times its share of all that is rare in the two answers.

    What one of them lacks, but another in their ring has, is no sign of working alone.
    """
    both = one.keys() & other.keys()
    shared = sum(one[key][0] for key in both - counted)
    apart = (each[key] for each in (one, other) for key in each.keys() - both - counted)
    own = sum(weight for weight, is_spread in apart if not is_spread)
    return shared**2 / (shared + own / 2) if shared else 0.0
