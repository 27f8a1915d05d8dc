"""How many others, working alone, have each trait. A ring of copies counts as one author."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from sqcourse.similarity.authors import Cohort
from sqcourse.similarity.traits import COMMENT, NAME, SHAPE, WORDS

MAX_RING = 15
"""An answer that more authors share is taken to be common knowledge."""

MAX_HOLDERS = 2 * MAX_RING
"""A trait that more authors have leads to no pair. That keeps the time linear."""

# Two members of a ring have this share of a part's traits in common, and at least this many.
_ALIKE = {SHAPE: (0.8, 12), WORDS: (0.25, 15), COMMENT: (0.5, 6)}
# This smaller share is enough over all the tasks, or over all the proofs.
_ALIKE_THROUGHOUT = {SHAPE: 0.7, WORDS: 0.15}

Pair = tuple[int, int]


class Rarity:
    """Authors are numbered as in the cohort, so the model is 0.

    `candidates` are the pairs worth weighing. `widespread` has, by part, each answer that too many
    share for them to be a ring. `plain` is the model's code, on which honest work converges.
    """

    def __init__(self, cohort: Cohort) -> None:
        self._authors, self._tasks = cohort.authors, cohort.assignment.task_names
        models = self._authors[0].responses.values()
        self.plain = {key for each in models for key in each.keys_of(SHAPE) | each.keys_of(NAME)}
        self._holders: dict[int, list[int]] = defaultdict(list)
        for number, author in enumerate(self._authors):
            for key in {key for each in author.responses.values() for key in each.keys_of()}:
                self._holders[key].append(number)
        self.candidates = sorted(
            {pair for n in range(len(self._authors)) for pair in self._near(n)}
        )
        self.widespread: dict[str, list[list[int]]] = {}
        links: dict[str, list[Pair]] = defaultdict(list)
        for pair in self.candidates:
            for part in self._alike(*pair):
                links[part].append(pair)
        self._rings = {part: self._families(part, links[part]) for part in cohort.parts}
        self._holding = cache(self._families_with)

    def others(self, key: int, part: str, pair: Pair) -> float:
        """How many have this trait, leaving out the pair and the rings that they are in."""
        if len(self._holders[key]) > MAX_HOLDERS and pair[0]:
            return float("inf")
        ring, families = self._rings[part], self._holding(key, part)
        return len(families) - len({ring[pair[0]], ring[pair[1]]} & families)

    def _families_with(self, key: int, part: str) -> frozenset[int]:
        return frozenset(map(self._rings[part].__getitem__, self._holders[key]))

    def _near(self, number: int) -> Iterator[Pair]:
        """The model, and the few authors who share the most that is rare with this one."""
        shared: dict[int, float] = defaultdict(float)
        for response in self._authors[number].responses.values():
            for key in response.keys_of():
                if len(holders := self._holders[key]) <= MAX_HOLDERS:
                    for other in holders:
                        shared[other] += 1 / len(holders)
        for other in {0, *(each for each, _ in Counter(shared).most_common(MAX_RING + 1))}:
            if other != number:
                yield min(number, other), max(number, other)

    def _alike(self, a: int, b: int) -> set[str]:
        """The parts in which two authors wrote much the same, or all if their whole work is so."""
        ours, theirs = self._authors[a].responses, self._authors[b].responses
        parts = ours.keys() & theirs.keys()
        tasks, found = parts.intersection(self._tasks), set[str]()
        for unit in (*({part} for part in parts), tasks, parts - tasks):
            kind = SHAPE if unit <= tasks else WORDS
            one, other = (
                set[int]().union(*(r[p].keys_of(kind) for p in unit)) for r in (ours, theirs)
            )
            if a:
                one, other = one - self.plain, other - self.plain
            (share, least), linked = _ALIKE[kind], unit
            if len(unit) > 1:
                share, linked = _ALIKE_THROUGHOUT[kind], parts
            if len(one & other) >= max(least, share * (len(one) + len(other)) / 2):
                found |= linked
        return found

    def _families(self, part: str, links: Iterable[Pair]) -> list[int]:
        """However many take the model's own words, they have one source."""
        count, joined = len(self._authors), list[Pair]()
        for members in clusters(links):
            if len(members) <= max(2, min(MAX_RING, 2 * count // 3)):
                joined += [(members[0], each) for each in members]
            elif members[0]:
                self.widespread.setdefault(part, []).append(members)
        groups: dict[str, int] = {}
        for number, author in enumerate(self._authors):
            if author.group:
                joined.append((groups.setdefault(author.group, number), number))
            if self._quotes_the_model(number, part):
                joined.append((0, number))
        first = {each: members[0] for members in clusters(joined) for each in members}
        return [first.get(number, number) for number in range(count)]

    def _quotes_the_model(self, number: int, part: str) -> bool:
        source, response = (self._authors[n].responses.get(part) for n in (0, number))
        if source is None or response is None:
            return False
        kind = COMMENT if part in self._tasks else WORDS
        one, other = source.keys_of(kind), response.keys_of(kind)
        share, least = _ALIKE[kind]
        return len(one & other) >= max(least, share * min(len(one), len(other)))


def clusters(pairs: Iterable[Sequence[int]]) -> list[list[int]]:
    """The sets that these pairs connect, each in order, in the order of their first pairs."""
    neighbours: dict[int, list[int]] = defaultdict(list)
    for one, other in pairs:
        neighbours[one].append(other)
        neighbours[other].append(one)
    found = []
    for start in list(neighbours):
        if start not in neighbours:
            continue
        reached, waiting = set(), [start]
        while waiting:
            reached.add(each := waiting.pop())
            waiting += neighbours.pop(each, [])
        found.append(sorted(reached))
    return found
