"""The claim that a sample size is large enough for the union bound, and not wasteful.

Each case comes with the sizes that are right for it, so nothing here works one out.
"""

from __future__ import annotations

import operator
from collections.abc import Mapping
from functools import cache
from typing import Any

from sqkit.checking import Answer, Failure, Mistake, diagnosed, mistakes
from sqkit.checking.expect import expect_items, expect_number, on
from sqkit.checking.usage import Growth, misgrown
from sqkit.checking.verdicts import Crash

WASTE = 2
"""A size may be this many times the least. The usual estimate wastes under 1.4 for epsilon ≤ ½."""

NOT_WHOLE = Mistake("not_whole", "A number of examples is whole. Which way is it safe to round?")
ROUNDS_DOWN = Mistake("rounds_down", "You are short by one example. Which way do you round?")
OVERFLOWS = Mistake(
    "overflows",
    "A class can be too large for a float or for numpy. math.log takes an int of any size, "
    "but a quotient or np.log does not.",
)
MULTIPLIES = Mistake(
    "multiplies_logarithms",
    "Your size is too large when the class is large and δ is small at once. "
    "What is the logarithm of a product?",
)
TOO_SMALL = Mistake(
    "constant_too_small", "Your size grows as it should. Check your constant, and your log's base."
)
TOO_LARGE = Mistake("constant_too_large", "Your size grows as it should. Check your constant.")
AT_AN_EXTREME = Mistake(
    "fails_at_an_extreme",
    "Your size is right for milder arguments. Look for a guard, a clamp, or a number that is too "
    "large or too small for a float or for numpy.",
)
SWAPPED = Mistake("swapped", "Each size fits the other class. The order is (proper, improper).")
MISCOUNTS = (
    Mistake(
        "miscounts_terms",
        "Count the different terms for d = 1 by hand, and then the triples of them.",
    ),
    Mistake(
        "miscounts_clauses",
        "Count the clauses for d = 3 by hand, and then the sets of them.",
    ),
)
NO_LOGARITHM = Mistake(
    "no_logarithm", "Your size grows with the size of the class. Solve the inequality for m again."
)

Arguments = tuple[int, float, float]
"""The size of the class or the number of variables, then epsilon and delta."""

Right = tuple[int, int]
"""The least size that is right, and the most."""

# The least sizes of the calls that tell one mistake from another.
LEAST: dict[Arguments, int] = {
    (16, 0.01, 0.1): 505,
    (10**18, 0.01, 0.1): 4354,
    (16, 1e-4, 0.1): 50750,
    (16, 0.01, 1e-30): 7150,
    (10**18, 0.01, 1e-30): 10998,
}
PRICE_OF_DELTA = 6575
"""The further examples that delta = 1e-30 takes over 0.05, at epsilon = 0.01, for any class."""


def off_in(key: str, label: str, too_fast: bool) -> Mistake:
    """The mistake of a size that depends wrongly on one parameter."""
    name, pace = ("fast", "fast") if too_fast else ("slow", "slowly")
    hint = f"Your size grows too {pace} with {label}. Where does that enter your bound?"
    return Mistake(f"too_{name}_in_{key}", hint)


def _growth(key: str, label: str, hard: Mapping[str, Any], times: float = 1) -> Growth:
    """Within a factor of 3 of growing this many times."""
    slow, fast = (off_in(key, label, too_fast) for too_fast in (False, True))
    return Growth(slow, {}, hard, least=times / 3, fast=fast, most=3 * times)


def _call(answer: Answer, huge: bool, *args: Any) -> Any:
    def overflows(crash: Failure) -> Mistake | None:
        in_a_logarithm = huge and "log" in crash.message.split("\n")[0]
        kind = crash.kind if isinstance(crash, Crash) else ""
        return OVERFLOWS if kind == "OverflowError" or in_a_logarithm else None

    with diagnosed(overflows, refining=[mistakes.CRASH]):
        return answer(*args)


def _whole(value: Any) -> float:
    m = expect_number(value)
    if not m.is_integer():
        raise Failure(f"It should return a whole number, not {m:.6g}.", NOT_WHOLE)
    return m


def _fits(m: float, right: Right) -> bool:
    return right[0] <= m <= right[1]


def _complaint(m: float, least: int) -> str:
    if m < least:
        return f"{m:.10g}, which leaves |H|·(1 − ε)^m above δ. The least that will do is {least}."
    return f"{m:.10g}, which is more than {WASTE} times the least that will do, {least}."


def expect_occam(answer: Answer, cases: Mapping[Arguments, Right]) -> None:
    """For each (class size, epsilon, delta), the size is enough and not wasteful."""
    for (size, epsilon, delta), right in cases.items():
        with on(f"|H| = {size:.6g}, ε = {epsilon:g}, δ = {delta:g}."):
            m = _whole(_call(answer, size >= 2**63, size, epsilon, delta))
            if not _fits(m, right):
                mistake = _occam_mistake(answer, m, right[0])
                raise Failure(f"You return {_complaint(m, right[0])}", mistake)


def _occam_mistake(answer: Answer, m: float, least: int) -> Mistake:
    @cache
    def ratio(size: int = 16, epsilon: float = 0.01, delta: float = 0.1) -> float:
        return max(expect_number(answer(size, epsilon, delta)) / LEAST[size, epsilon, delta], 1e-9)

    base = ratio()
    if ratio(size=10**18) > 10**9:
        return NO_LOGARITHM
    growths = [
        _growth("epsilon", "1/ε", {"epsilon": 1e-4}),
        _growth("delta", "1/δ", {"delta": 1e-30}),
        _growth("class", "the size of the class", {"size": 10**18}),
    ]
    # A term that is far off dilutes the others, so the largest drift names the mistake.
    growths.sort(key=lambda each: min(ratio(**each.hard) / base, base / ratio(**each.hard)))
    if drift := misgrown(ratio, growths):
        return drift
    if ratio(size=10**18, delta=1e-30) > 3 * base:
        return MULTIPLIES
    if m > least:
        return TOO_LARGE
    if base >= 1 and ratio(size=10**18) >= 1 and m < 0.99 * least - 1:
        return AT_AN_EXTREME
    return ROUNDS_DOWN if base >= 1 and m == least - 1 else TOO_SMALL


def _pair(answer: Answer, d: int, epsilon: float, delta: float) -> list[float]:
    result = _call(answer, True, d, epsilon, delta)
    if isinstance(result, set) or len(pair := expect_items(result, "a pair of sizes")) != 2:
        raise Failure("It should return two sizes, in order.", mistakes.WRONG_TYPE)
    return [_whole(each) for each in pair]


def expect_both_sizes(answer: Answer, cases: Mapping[Arguments, tuple[Right, Right]]) -> None:
    """For each (d, epsilon, delta), both sizes are enough and not wasteful."""
    for (d, epsilon, delta), rights in cases.items():
        with on(f"d = {d}, ε = {epsilon:g}, δ = {delta:g}."):
            sizes = _pair(answer, d, epsilon, delta)
            for which, name in enumerate(("proper", "improper")):
                if not _fits(sizes[which], rights[which]):
                    # At small d the two sizes are close, so the order is judged at a large one.
                    fit = all(map(_fits, reversed(sizes), rights))
                    swapped = fit and operator.gt(*_pair(answer, 20, epsilon, delta))
                    raise Failure(
                        f"Your {name} size is {_complaint(sizes[which], rights[which][0])}",
                        SWAPPED if swapped else _pair_mistake(answer, which),
                    )


def _pair_mistake(answer: Answer, which: int) -> Mistake:
    @cache
    def size(epsilon: float = 0.01, delta: float = 0.05) -> float:
        return _pair(answer, 4, epsilon, delta)[which]

    def price(delta: float | None = None) -> float:
        return size(delta=delta) - size() if delta else PRICE_OF_DELTA

    if size() > 10**6:
        return NO_LOGARITHM
    # The logarithm of either count about doubles with d, or grows faster.
    at = {d: _pair(answer, d, 0.01, 0.5)[which] for d in (4, 8, 50, 100)}
    if at[8] > 1.7 * at[4] and at[100] < 1.2 * at[50]:
        return AT_AN_EXTREME
    return (
        misgrown(size, [_growth("epsilon", "1/ε", {"epsilon": 1e-4}, times=100)])
        or misgrown(price, [_growth("delta", "1/δ", {"delta": 1e-30})])
        or MISCOUNTS[which]
    )
