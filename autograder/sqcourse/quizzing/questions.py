"""Sets one question of each kind on a listing. Every key comes from running that listing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.random import Generator

from sqcourse.isolation.judging import Grading
from sqcourse.ledger.facts import Asked
from sqcourse.quizzing.listings import Edit, Listing, Unusable
from sqkit.checking import mistakes
from sqkit.checking.conversation import Answer, plain
from sqkit.checking.declare import CORRECTNESS, Check
from sqkit.checking.judge import Judge
from sqkit.checking.quiz import Topic, Trace, TraceQuestion
from sqkit.checking.verdicts import CheckResult, Mistake

TRACE, CHANGE, EXPLAIN = "trace", "change", "explain"
WRONG, OVER, RIGHT = "wrong", "over budget", "still right"
MAX_KEY = 100
"""Characters."""

SECONDS = 2
"""For one run. Code that needs more cannot be followed by hand."""

_EDITS_TRIED = 3
_FACTORS = {WRONG: (4, 10, 30), OVER: (30, 1000), RIGHT: (2, 3)}
_ACCIDENTS = {each.name for each in vars(mistakes).values() if isinstance(each, Mistake)}
_CHOICES = (
    "Is it now **wrong** for some input that it must handle, right but **over budget**, or "
    "**still right** and within its limits?"
)


class _UntilFailure(Judge):
    """Skips every check after one that fails."""

    _failed: CheckResult | None = None

    def _one(self, check: Check, seconds: float) -> CheckResult:
        if self._failed:
            return self._failed
        result = super()._one(check, seconds)
        self._failed = None if result.passed else result
        return result


@dataclass
class Examiner:
    """Asks about one listing. No two of its questions edit the same line."""

    grading: Grading
    topic: Topic
    listing: Listing
    rng: Generator

    def __post_init__(self) -> None:
        self._edited: set[int] = set()
        self._explained: set[str] = set()

    def _first_failure(self, listing: Listing, checks: Sequence[Check]) -> CheckResult | None:
        grading = self.grading
        limits = replace(grading.limits, check_seconds=min(grading.limits.check_seconds, SECONDS))
        work = grading.assignment.equipped(listing.work())
        results = _UntilFailure(grading.runtime(), work, grading.seed, limits).run(checks)
        return next((each for each in results if not each.passed or each.credit is not None), None)

    def _shuffled(self, edits: Iterator[Edit]) -> list[Edit]:
        free = [each for each in edits if each.line not in self._edited]
        return [free[number] for number in self.rng.permutation(len(free))]

    def _scaled(self, edit: Edit, factors: Sequence[float]) -> Edit:
        return replace(
            edit, factor=float(self.rng.choice(factors)) ** int(self.rng.choice([1, -1]))
        )

    def _about(self, edit: Edit) -> str:
        self._edited.add(edit.line)
        return f"the boxed {'word or sign' if edit.swap else 'number'} in line {edit.line} {edit}"

    def _now(self, edit: Edit) -> str:
        return f"Line {edit.line} is then: {self.listing.edited(edit).lines[edit.line - 1].strip()}"

    def run_trace(self, ask: Trace, listing: Listing, seed: int) -> TraceQuestion:
        """It is run twice, under other seeds for the student's own randomness."""
        found: list[TraceQuestion] = []

        def claim(answer: Answer, _: Generator) -> None:
            found.append(ask(answer, np.random.default_rng(seed)))
            if not isinstance(found[-1], TraceQuestion):
                raise TypeError("A trace must return a TraceQuestion.")

        check = Check(ask.__name__, listing.task, TRACE, 0, "", claim, False, self.topic.origin)
        if failure := self._first_failure(listing, [check, replace(check, name="again")]):
            is_endless = failure.mistake == mistakes.TOO_SLOW.name
            why = failure.message.partition("\n")[0]
            raise Unusable("does not end" if is_endless else f"fails on a small instance ({why})")
        if found[0].key != found[1].key:
            raise Unusable("gives another result each time")
        if len(found[0].key) > MAX_KEY:
            raise Unusable("gives a result that is too long")
        return found[0]

    def trace(self) -> Asked | None:
        """Where it can, it changes the code a little, so that only the code gives the answer."""
        if not self.topic.traces:
            return None
        ask = self.topic.traces[int(self.rng.integers(len(self.topic.traces)))]
        for attempt in (1, 2):
            seed = int(self.rng.integers(2**62))
            try:
                unchanged = self.run_trace(ask, self.listing, seed)
                break
            except Unusable as problem:
                if attempt == 2 or "a tie" not in str(problem):
                    raise
        numbers = [self._scaled(each, (2, 4, 5)) for each in self._shuffled(self.listing.numbers())]
        for edit in islice(numbers or self._shuffled(self.listing.swaps()), _EDITS_TRIED + 1):
            try:
                changed = self.run_trace(ask, self.listing.edited(edit), seed)
            except Unusable:
                continue
            sizes = sorted([changed.size, unchanged.size])
            if changed.key != unchanged.key and sizes[1] >= 1.4 * sizes[0]:
                text = f"Suppose that {self._about(edit)}. {changed.text}"
                return _asked(
                    TRACE, text, changed.key, f"{self._now(edit)}\n{changed.working}", edit
                )
        return _asked(TRACE, unchanged.text, unchanged.key, unchanged.working)

    def _verdict(self, edit: Edit) -> tuple[str, str] | None:
        """With its reason, or None if it is not certain.

        A failed check is a proof. A pass is not, so a stronger edit must be right too.
        """
        own = [each for each in self.grading.assignment.hidden if each.task == self.listing.task]
        right = [each for each in own if each.kind == CORRECTNESS]
        limits = [each for each in own if each.kind != CORRECTNESS]
        failure = self._first_failure(self.listing.edited(edit), [*right, *limits])
        if failure and (failure.passed or failure.mistake in _ACCIDENTS):
            return None
        if failure:
            instance = failure.message.partition("\nHint: ")[0]
            return (WRONG if failure.kind == CORRECTNESS else OVER), instance
        stronger = replace(edit, factor=edit.factor * (2 if edit.factor > 1 else 0.5))
        if edit.swap or self._first_failure(self.listing.edited(stronger), right):
            return None
        return RIGHT, "It passes every check, and is right after twice that change too."

    def change(self) -> Asked | None:
        """For code that is right as it stands. It aims at a verdict that is drawn beforehand."""
        wanted = str(self.rng.choice([WRONG, OVER, RIGHT]))
        places = self._shuffled(self.listing.numbers()) * _EDITS_TRIED
        edits = [self._scaled(each, _FACTORS[wanted]) for each in places[:_EDITS_TRIED]]
        found = None
        for edit in dict.fromkeys(edits or self._shuffled(self.listing.swaps())[:_EDITS_TRIED]):
            if verdict := self._verdict(edit):
                found = edit, *verdict
                if verdict[0] in (wanted, RIGHT) or edit.swap:  # a pass is the dearest to find
                    break
        if not found:
            return None
        edit, key, reason = found
        text = f"Suppose that {self._about(edit)}. Judge `{self.listing.task}`. {_CHOICES}"
        return _asked(CHANGE, text, key, f"{self._now(edit)}\n{reason}", edit)

    def explain(self) -> Asked | None:
        for number in self.rng.permutation(len(self.topic.explanations)):
            each = self.topic.explanations[number]
            lines = [
                n for n, line in enumerate(self.listing.lines, 1) if re.search(each.pattern, line)
            ]
            if lines and each.text not in self._explained:
                self._explained.add(each.text)
                return explanation(f"Look at line {lines[-1]}. {each.text}", each.rubric)
        return None


def explanation(text: str, rubric: Sequence[str]) -> Asked:
    return _asked(EXPLAIN, text, "An equal share for each:", "\n".join(f"• {x}" for x in rubric))


def _asked(kind: str, text: str, key: str, working: str, edit: Edit | None = None) -> Asked:
    box = (edit.line, edit.start, edit.end) if edit else None
    return Asked(kind, text, plain(key, MAX_KEY), plain(working.strip(), 700), box)
