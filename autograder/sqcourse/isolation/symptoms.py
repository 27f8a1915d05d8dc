"""Three causes that any task can have: state kept between calls, a cap, and rounding."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqkit.checking.conversation import Answer, Conversation
from sqkit.checking.diagnosis import missed
from sqkit.checking.verdicts import Mistake
from sqkit.examples import ExampleOracle
from sqkit.learner import SQLearner
from sqkit.reading.work import Work

KEEPS_STATE = Mistake(
    "keeps_state",
    "Something is kept from one call to the next: a cache, a global, a default argument, or an "
    "id() that Python has since given to another object. What does its key leave out?",
    "When nothing is kept between calls, your code passes this check.",
)
CAPPED = Mistake("sample_capped", "It stops growing at a fixed size. Look for a cap, or a guard.")
ROUNDED = Mistake("rounds_results", "Your results are rounded. What does that leave of the margin?")

MAX_CALLS = 2000
"""That are remembered of one check."""

_LEAST_CAP, _LEAST_VALUES, _MOST_PLACES = 1000, 6, 5
_MAY_KEEP = re.compile(r"(?m)^\s*(@|global |nonlocal )|\bid\(|\w\.\w+ *[-+|]?= |^def [^:]*=")


@dataclass
class Call:
    """`size` is that of its largest draw, or else of what it returned."""

    args: tuple[Any, ...]
    keywords: dict[str, Any]
    result: Any = None
    size: int = 0
    requests: int = 0


class WatchedAnswer(Answer):
    """Remembers each call."""

    def __init__(self, conversation: Conversation, task: str) -> None:
        super().__init__(conversation, task)
        self.calls: list[Call] = []

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        call, self._conversation.largest_draw = Call(args, keywords), 0
        if len(self.calls) < MAX_CALLS:
            self.calls.append(call)
        call.result = result = super().__call__(*args, **keywords)
        call.requests = self._conversation.requests
        if self._conversation.largest_draw:
            call.size = self._conversation.largest_draw
        elif type(result) is int:
            call.size = result
        elif type(result) is list and result and type(result[-1]) is float:
            call.size = len(result)
        return result


def may_keep_state(work: Work, task: str) -> bool:
    """False only if the source plainly has nowhere to keep any. It spares most work a rerun."""
    own_modules = any(not name.startswith("public") for name in work.helpers)
    return own_modules or any(
        not (each.function or each.modules) or _MAY_KEEP.search(each.source)
        for each in work.needs(task)
    )


def cap(answer: WatchedAnswer, calls: Sequence[Call]) -> Mistake | None:
    """Whether the largest of these calls has a round size, which no harder call goes beyond."""
    largest = max(calls, key=lambda call: call.size, default=Call((), {}))
    size, harder = largest.size, list(_harder(largest))
    is_round = any(len(str(size - more).rstrip("0")) < 3 for more in (0, 1, 2))
    if size < _LEAST_CAP or not harder or not (is_round or size.bit_count() == 1):
        return None
    if any(isinstance(each, SQLearner) for each in largest.args):  # its tolerance cannot be varied
        return None
    for args in harder:
        missed(lambda args=args: answer(*args, **largest.keywords))  # type: ignore[misc]
    sizes = [call.size for call in answer.calls]
    if max(sizes) != size or all(call.size == size for call in [*calls, *answer.calls]):
        return None
    if any(call.requests > largest.requests for call in answer.calls):  # it draws in pieces
        return None
    draws = any(isinstance(each, ExampleOracle) for each in largest.args)
    what = "sample" if draws else "result"
    return CAPPED.given(
        f"Your {what} reaches a size of {size:,}, and no harder call makes it larger."
    )


def _harder(call: Call) -> Iterator[list[Any]]:
    for place, value in enumerate(call.args):
        if isinstance(value, float) and 0 < value < 1:
            yield [*call.args[:place], value * 0.7, *call.args[place + 1 :]]


def rounding(calls: Sequence[Call]) -> Mistake | None:
    """Whether many different fractional results all lie on one decimal grid."""
    values = {each.result for each in calls if type(each.result) is float and each.result % 1}
    for places in range(1, _MOST_PLACES + 1):
        if len(values) >= _LEAST_VALUES and all(abs(v - round(v, places)) < 1e-12 for v in values):
            return ROUNDED.given(
                f"All {len(values)} of your results are multiples of {10**-places:g}."
            )
    return None
