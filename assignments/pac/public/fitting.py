"""Samples built round a known tightest fit, and the claim that an answer finds that fit."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit.arrays import Points
from sqkit.checking import Answer, Failure, Mistake, diagnosed, missed, mistakes
from sqkit.checking.expect import expect_type, on, shown
from sqkit.concepts import Conjunction, Literal, signs
from sqkit.examples import Sample
from sqkit.grid import Rectangle, all_points, from_coordinates, to_coordinates

NO_POSITIVES = Mistake(
    "no_positive_examples", "No example is positive here. Which points must your result accept?"
)
WRONG_LABEL = Mistake("wrong_label", "You fit the negative examples. Positive means y = +1.")
USES_NEGATIVES = Mistake(
    "uses_negative_examples",
    "Without the negative examples your result is right. They should not change it; "
    "and -1 counts as true in Python.",
)
IGNORES_RARE = Mistake(
    "ignores_rare_examples",
    "With every count set to 1 your result is right. An example seen once counts in full.",
)
MISSES_NEGATIONS = Mistake("misses_negations", "There are 2d literals. You consider only half.")
WRONG_SIGN = Mistake("wrong_sign", "Each of your literals is the negation of a right one.")
OFF_BY_ONE = Mistake("off_by_one", "A side is off by one. A Rectangle includes both of its ends.")
ROUNDED = Mistake("rounded_to_float", "A float holds 53 bits. Keep coordinates as integers.")
REJECTS_POSITIVE = Mistake(
    "rejects_a_positive", "Your result rejects a positive example. Does each one have its say?"
)
NOT_TIGHTEST = Mistake(
    "not_tightest", "Your result accepts points that no positive example forces it to accept."
)


@dataclass(frozen=True)
class FittedSample:
    """Rows, and the fit that they were built round. `bits` is 0 for a conjunction."""

    x: Points
    positive: Any
    counts: Any
    fit: Conjunction | Rectangle
    bits: int = 0

    def __str__(self) -> str:
        rows = to_coordinates(self.x, self.bits) if self.bits else self.x.astype(int)

        def listed(chosen: Any) -> str:
            written = (
                tuple(r) if self.bits else "".join(map(str, r)) for r in chosen[:60].tolist()
            )
            return shown(", ".join(map(str, written)) or "none", 100)

        size = f"k = {rows.shape[1]}, bits = {self.bits}" if self.bits else f"d = {rows.shape[1]}"
        positives, negatives = listed(rows[self.positive]), listed(rows[~self.positive])
        uneven = f" The largest count is {self.counts.max():,}." if (self.counts > 1).any() else ""
        size += f", {len(rows):,} rows" * (len(rows) > 60)
        return f"{size}. Positive examples: {positives}. Negative: {negatives}.{uneven}"

    def lopsided(self) -> FittedSample:
        """One positive row is drawn a billion times, and every other row once."""
        counts = np.ones(len(self.x), dtype=np.int64)
        counts[self.positive.argmax()] = 10**9
        return replace(self, counts=counts)

    def crowded(self) -> FittedSample:
        """The rows lie amid thousands of copies of one positive row."""
        copies = np.full(6000, self.positive.argmax())
        rows = np.r_[copies, np.arange(len(self.x)), copies]
        return replace(self, x=self.x[rows], positive=self.positive[rows], counts=self.counts[rows])

    def contradicted(self) -> FittedSample:
        """Each positive row appears as a negative one too."""
        x = np.vstack([self.x, self.x[self.positive]])
        positive = np.r_[self.positive, np.zeros(len(x) - len(self.x), dtype=np.bool_)]
        return replace(self, x=x, positive=positive, counts=np.ones(len(x), dtype=np.int64))

    def without_positives(self) -> FittedSample:
        keep = ~self.positive
        k = self.x.shape[1] // (self.bits or 1)
        nothing = Rectangle.empty(k, self.bits) if self.bits else NEVER
        return FittedSample(
            self.x[keep], self.positive[keep], self.counts[keep], nothing, self.bits
        )


NEVER = Conjunction([Literal(0), ~Literal(0)])


def _shuffled(x: Points, fit: Conjunction | Rectangle, bits: int, rng: Generator) -> FittedSample:
    x = rng.permutation(x)
    return FittedSample(x, fit.holds(x), np.ones(len(x), dtype=np.int64), fit, bits)


def conjunction_case(d: int, size: int, rng: Generator) -> FittedSample:
    """A centre and its d neighbours, labelled by `size` literals of the centre, of both signs."""
    order = rng.permutation(d)
    centre = np.argsort(order) % 2 == 0
    fit = Conjunction(Literal(int(i), bool(centre[i])) for i in order[:size])
    return _shuffled(np.vstack([centre, centre ^ np.eye(d, dtype=np.bool_)]), fit, 0, rng)


def whole_cube(d: int) -> FittedSample:
    """Every point, positive. Counts of rows are then powers of two, where small integers wrap."""
    ones = np.ones(2**d, dtype=np.int64)
    return FittedSample(all_points(d), ones > 0, ones, Conjunction())


def rectangle_case(k: int, bits: int, rng: Generator, *, whole: bool = False) -> FittedSample:
    """An inner point, one on each face and, unless the box is `whole`, one far beyond each face."""
    top = 2**bits - 1
    if whole:
        low, high, inner = np.zeros(k, np.int64), np.full(k, top), np.full(k, top // 2)
    else:  # bits ≥ 4. The ends are odd, so that a float cannot hold the large ones.
        low = rng.integers(3, top // 2 - 1, k) | 1
        high = rng.integers(top // 2 + 2, top - 3, k) | 1
        inner = (low + high) // 2
    ends = [low, high] if whole else [low, high, np.zeros(k, np.int64), np.full(k, top)]
    z = np.vstack([inner, *(np.where(np.eye(k, dtype=np.bool_), end, inner) for end in ends)])
    return _shuffled(from_coordinates(z, bits), Rectangle(low, high, bits), bits, rng)


def point_case(k: int, bits: int, rng: Generator, at: int | None = None) -> FittedSample:
    """One positive example, perhaps `at` this value throughout, and the opposite as a negative."""
    z = rng.integers(2**bits, size=(1, k)) if at is None else np.full((1, k), at)
    x = from_coordinates(z, bits)
    return _shuffled(np.vstack([x, ~x]), Rectangle(z[0], z[0], bits), bits, rng)


def expect_variables(literals: Iterable[Literal], d: int) -> None:
    """Every literal is on one of the d variables."""
    if any(literal.index >= d for literal in literals):
        message = f"Your result uses a variable that is not among x0 to x{d - 1}."
        raise Failure(message, mistakes.WRONG_TYPE)


def _result(answer: Answer, case: FittedSample) -> Conjunction | Rectangle:
    """What the answer returns, in a form that is equal for equal sets of points."""
    sample, d = Sample(case.x, signs(case.positive), case.counts), case.x.shape[1]
    if not case.bits:
        found = expect_type(answer(sample), Conjunction)
        expect_variables(found.literals, d)
        return NEVER if any(~each in found.literals for each in found.literals) else found
    box, k = expect_type(answer(sample, case.bits), Rectangle), d // case.bits
    if (len(box.low), box.bits) != (k, case.bits):
        message = f"Your rectangle has k = {len(box.low)} and bits = {box.bits}."
        raise Failure(message, mistakes.WRONG_TYPE)
    low, high = np.maximum(box.low, 0), np.minimum(box.high, 2**box.bits - 1)
    return Rectangle.empty(k, box.bits) if (low > high).any() else Rectangle(low, high, box.bits)


def expect_tightest(answer: Answer, cases: Iterable[FittedSample]) -> None:
    """The result accepts exactly the points that the tightest fit does."""
    for case in cases:
        with on(case):
            with diagnosed(NO_POSITIVES, refining=[] if case.positive.any() else [mistakes.CRASH]):
                found = _result(answer, case)
            if found != case.fit:
                mine, right = (
                    "always false" if each == NEVER else shown(each) for each in (found, case.fit)
                )
                message = f"Your result is {mine}, but the tightest fit is {right}."
                if mine == right:  # both were cut short
                    message = f"That is not the tightest fit: {_difference(found, case.fit)}."
                raise Failure(message, _mistake(answer, case, found))


def _difference(found: Any, fit: Any) -> str:
    if isinstance(fit, Conjunction):
        odd = min(found.literals ^ fit.literals)
        return f"it {'lacks' if odd in fit.literals else 'should not have'} {odd}"
    yours, right = (list(zip(each.low, each.high, strict=True)) for each in (found, fit))
    side = next(i for i in range(len(right)) if yours[i] != right[i])
    return f"side {side} is {list(yours[side])}, and should be {list(right[side])}"


def _expect_result(answer: Answer, case: FittedSample, fit: Conjunction | Rectangle) -> None:
    assert _result(answer, case) == fit


def _mistake(answer: Answer, case: FittedSample, found: Conjunction | Rectangle) -> Mistake:
    if not case.positive.any():
        return NO_POSITIVES
    keep, fit = case.positive, case.fit
    changed = [
        (replace(case, counts=np.ones_like(case.counts)), IGNORES_RARE),
        (
            replace(case, x=case.x[keep], positive=keep[keep], counts=case.counts[keep]),
            USES_NEGATIVES,
        ),
        (replace(case, positive=~keep), WRONG_LABEL),
    ]
    for other, mistake in changed:
        if not missed(partial(_expect_result, answer, other, fit)):
            return mistake
    if isinstance(found, Conjunction) and isinstance(fit, Conjunction):
        if found.literals and found.literals == {each for each in fit if each.positive}:
            return MISSES_NEGATIONS
        if found.literals == {~each for each in fit}:
            return WRONG_SIGN
    if isinstance(found, Rectangle) and isinstance(fit, Rectangle) and found.low <= found.high:
        gaps = np.subtract(found.low + found.high, fit.low + fit.high).reshape(2, -1)
        if case.bits > 53 and abs(gaps).max() < 2 ** (case.bits - 53):
            return ROUNDED
        if abs(gaps).max() == 1 and (gaps == gaps[:, :1]).all():
            return OFF_BY_ONE
    return NOT_TIGHTEST if found.holds(case.x[keep]).all() else REJECTS_POSITIVE
