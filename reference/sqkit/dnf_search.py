"""The exhaustive search for a 3-term DNF, which the experiment of `pac` runs at toy size."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sqkit.concepts import DNF, Literal, all_literals
from sqkit.errors import ArgumentError, LearnerError, LimitError
from sqkit.examples import Sample

MAX_VARIABLES = 12
"""Each further variable multiplies the terms to try."""

MAX_STEPS = 20_000_000
"""Terms looked at while combining them: some seconds. Only a hard sample comes near it."""

Term = tuple[Literal, ...]


def _as_bits(rows: NDArray[np.bool_]) -> int:
    """A set of examples as one integer, with a bit for each."""
    return int.from_bytes(np.packbits(rows).tobytes(), "big")


def _safe_terms(x: NDArray[np.bool_], positives: int, negatives: int) -> Iterator[tuple[int, Term]]:
    """The terms that accept some positive example and no negative one, with what they accept."""
    columns = [(literal, _as_bits(literal(x))) for literal in all_literals(x.shape[1])]

    def extend(term: Term, accepted: int, variable: int) -> Iterator[tuple[int, Term]]:
        if not accepted & positives:
            return
        if not accepted & negatives:
            yield accepted, term
            return
        for literal, true in columns[2 * variable :]:
            yield from extend((*term, literal), accepted & true, literal.index + 1)

    return extend((), positives | negatives, 0)


def search_three_term_dnf(sample: Sample) -> DNF:
    """A DNF of at most three terms that agrees with every example, found by trying them all."""
    if not isinstance(sample, Sample):
        raise ArgumentError(f"Expected a Sample, not a {type(sample).__name__}. Draw one first.")
    if sample.points.shape[1] > MAX_VARIABLES:
        raise ArgumentError(f"The search takes exponential time: use d ≤ {MAX_VARIABLES}.")
    rows = np.unique(np.c_[sample.points, sample.labels > 0][sample.counts > 0], axis=0)
    positives, negatives = _as_bits(rows[:, -1]), _as_bits(~rows[:, -1])
    safe = sorted(_safe_terms(rows[:, :-1], positives, negatives), key=lambda t: -t[0].bit_count())
    steps = 0

    def cover(left: int, most: int) -> list[Term] | None:
        nonlocal steps
        if not left:
            return []
        one = left & -left  # some term must accept this example, so only those are tried
        for accepted, term in safe:
            steps += 1
            if steps > MAX_STEPS:
                raise LimitError(f"The search gave up after {MAX_STEPS:,} steps. Use a smaller d.")
            if accepted.bit_count() + (most - 1) * safe[0][0].bit_count() < left.bit_count():
                break  # too small even with the largest terms beside it, as are all that follow
            if accepted & one and (rest := cover(left & ~accepted, most - 1)) is not None:
                return [term, *rest]
        return None

    terms = cover(positives, 3)
    if terms is None:
        raise LearnerError("No 3-term DNF agrees with these examples. Are some labels noisy?")
    return DNF(terms)
