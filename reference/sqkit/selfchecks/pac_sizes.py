"""The claim that a sample size is large enough for the union bound, and not wasteful."""

from __future__ import annotations

import math
import operator
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cache
from itertools import combinations
from typing import Any

from sqkit.checking import Answer, Failure, Mistake, mistakes
from sqkit.checking.expect import expect_items, expect_number, on
from sqkit.checking.verdicts import Crash
from sqkit.concepts import Conjunction, all_literals
from sqkit.grid import all_points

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

Counts = Callable[[int], tuple[float, float]]
"""For d variables, ln|H| of the proper class and of the improper one."""


def off_in(key: str, label: str, too_fast: bool) -> Mistake:
    """The mistake of a size that depends wrongly on one parameter."""
    name, pace = ("fast", "fast") if too_fast else ("slow", "slowly")
    hint = f"Your size grows too {pace} with {label}. Where does that enter your bound?"
    return Mistake(f"too_{name}_in_{key}", hint)


def least_size(log_class: float, epsilon: float, delta: float, ties: int = 1) -> int:
    """The first m that meets the definition. A tie within rounding meets it, unless ties = -1."""
    rounding = ties * (1e-9 + 1e-11 * log_class)

    def enough(m: int) -> bool:
        return log_class + m * math.log1p(-epsilon) <= math.log(delta) + rounding

    return bisect_left(range(10**15), True, key=enough)


@cache
def listed_counts(d: int) -> tuple[float, float]:
    """`Counts` by listing the terms and the clauses, for a tiny d."""
    literals, cube = all_literals(d), all_points(d)
    subsets = ([e for e, b in zip(literals, bits, strict=True) if b] for bits in all_points(2 * d))
    terms = {Conjunction(subset)(cube).tobytes() for subset in subsets}
    clauses = [c for c in combinations(literals, 3) if len({each.index for each in c}) == 3]
    return math.log(len(terms) ** 3), math.log(1 << len(clauses))


def _call(answer: Answer, huge: bool, *args: Any) -> Any:
    try:
        return answer(*args)
    except Crash as crash:
        if crash.kind == "OverflowError" or (huge and "log" in crash.message.split("\n")[0]):
            crash.mistake = OVERFLOWS
        raise


def _whole(value: Any) -> float:
    m = expect_number(value)
    if not m.is_integer():
        raise Failure(f"It should return a whole number, not {m:.6g}.", NOT_WHOLE)
    return m


def _fits(m: float, log_class: float, epsilon: float, delta: float) -> bool:
    """Rounding goes the answer's way at both ends."""
    most = WASTE * least_size(log_class, epsilon, delta, ties=-1)
    return least_size(log_class, epsilon, delta) <= m <= most


def _complaint(m: float, least: int) -> str:
    if m < least:
        return f"{m:.10g}, which leaves |H|·(1 − ε)^m above δ. The least that will do is {least}."
    return f"{m:.10g}, which is more than {WASTE} times the least that will do, {least}."


def _drift(base: float, probes: dict[tuple[str, str], float]) -> Mistake | None:
    """The parameter, if any, that moves the ratio of a size to the least far from `base`."""
    moved = {key: max(ratio, 1e-9) / max(base, 1e-9) for key, ratio in probes.items()}
    key = max(moved, key=lambda each: abs(math.log(max(moved[each], 1e-300))))
    return None if 1 / 3 < moved[key] < 3 else off_in(*key, too_fast=moved[key] > 1)


def expect_occam(answer: Answer, settings: Iterable[tuple[int, float, float]]) -> None:
    """For each (class size, epsilon, delta), the size is enough and not wasteful."""
    for size, epsilon, delta in settings:
        with on(f"|H| = {size:.6g}, ε = {epsilon:g}, δ = {delta:g}."):
            m = _whole(_call(answer, size >= 2**63, size, epsilon, delta))
            if not _fits(m, math.log(size), epsilon, delta):
                least = least_size(math.log(size), epsilon, delta)
                raise Failure(
                    f"You return {_complaint(m, least)}", _occam_mistake(answer, m, least)
                )


def _occam_mistake(answer: Answer, m: float, least: int) -> Mistake:
    def ratio(size: int = 16, epsilon: float = 0.01, delta: float = 0.1) -> float:
        return expect_number(answer(size, epsilon, delta)) / least_size(
            math.log(size), epsilon, delta
        )

    base = ratio()
    if ratio(size=10**18) > 10**9:
        return NO_LOGARITHM
    probes = {
        ("class", "the size of the class"): ratio(size=10**18),
        ("epsilon", "1/ε"): ratio(epsilon=1e-4),
        ("delta", "1/δ"): ratio(delta=1e-30),
    }
    if drift := _drift(base, probes):
        return drift
    if ratio(size=10**18, delta=1e-30) > 3 * base:
        return MULTIPLIES
    if m > least:
        return TOO_LARGE
    return ROUNDS_DOWN if base >= 1 and m == least - 1 else TOO_SMALL


def _pair(answer: Answer, d: int, epsilon: float, delta: float) -> list[float]:
    result = _call(answer, True, d, epsilon, delta)
    if isinstance(result, set) or len(pair := expect_items(result, "a pair of sizes")) != 2:
        raise Failure("It should return two sizes, in order.", mistakes.WRONG_TYPE)
    return [_whole(each) for each in pair]


def expect_both_sizes(
    answer: Answer, settings: Iterable[tuple[int, float, float]], counts: Counts
) -> None:
    """For each (d, epsilon, delta), both sizes are enough and not wasteful."""
    for d, epsilon, delta in settings:
        with on(f"d = {d}, ε = {epsilon:g}, δ = {delta:g}."):
            sizes = _pair(answer, d, epsilon, delta)
            logs = counts(d)
            for which, name in enumerate(("proper", "improper")):
                if not _fits(sizes[which], logs[which], epsilon, delta):
                    least = least_size(logs[which], epsilon, delta)
                    # At small d the two sizes are close, so the order is judged at a large one.
                    fit = all(_fits(sizes[1 - i], logs[i], epsilon, delta) for i in (0, 1))
                    swapped = fit and operator.gt(*_pair(answer, 20, epsilon, delta))
                    raise Failure(
                        f"Your {name} size is {_complaint(sizes[which], least)}",
                        SWAPPED if swapped else _pair_mistake(answer, which),
                    )


def _pair_mistake(answer: Answer, which: int) -> Mistake:
    def size(d: int = 4, epsilon: float = 0.01, delta: float = 0.05) -> float:
        return _pair(answer, d, epsilon, delta)[which]

    base = size()
    if base > 10**6:
        return NO_LOGARITHM
    if drift := _drift(base, {("epsilon", "1/ε"): size(epsilon=1e-4) / 100}):
        return drift
    # The price of a smaller delta does not depend on how the class is counted.
    price = least_size(0, 0.01, 1e-30) - least_size(0, 0.01, 0.05)
    return _drift(price, {("delta", "1/δ"): size(delta=1e-30) - base}) or MISCOUNTS[which]
