"""How many examples a learner takes at the handout's setting, in tiers and as a picture."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit import Conjunction, FiniteDistribution, Literal
from sqkit.checking import Answer, Failure, Mistake, NumberLine
from sqkit.checking.guarantees import World, tiers_reached

from .learners import directly

TIERS = (50_000, 400_000, 3_000_000)
RUNGS = {"exhaustive": 1.2e4, "first rung": 5.9e7, "lecture": 3.7e11}
NO_TIER = Mistake("no_tier", "That is no fewer than a guarantee for the worst case needs.")


def everyday(rng: Generator) -> Iterator[World]:
    """At the handout's setting, on 300 random points."""
    for about, size, bias, skew in (
        ("uniform", 2, 0.5, 0),
        ("biased", 5, 0.87, 0),
        ("skewed", 9, 0.93, 4),
    ):
        centre = rng.random(20) < 0.5
        points = (rng.random((300, 20)) < bias) == centre
        target = Conjunction(Literal(int(i), centre[i]) for i in rng.permutation(20)[:size])
        yield World(
            about, target, FiniteDistribution(points, rng.random(300) ** skew), 0.1, 0.05, 0.4
        )


def picture(runs: Mapping[str, Sequence[int]]) -> NumberLine:
    return NumberLine(
        "Examples drawn, from 1,000 to 10¹² on a logarithmic scale",
        *(3, 12),
        ticks=[(math.log10(size), name) for name, size in RUNGS.items()],
        zones=[
            (3, math.log10(tier), "the three tiers, of which darker is better") for tier in TIERS
        ],
        rows=[
            (name, np.log10(np.maximum(sizes, 1)).tolist(), [])
            for name, sizes in runs.items()
            if sizes
        ],
    )


def climb(answer: Answer, rng: Generator) -> None:
    """Each tier earns an equal share."""
    reached, runs = tiers_reached(answer, directly(answer), list(everyday(rng)), TIERS, rng)
    median = statistics.median([size for sizes in runs.values() for size in sizes] or [1])
    found = f"Your median is {median:,.0f} examples, which reaches {reached} of the 3 tiers."
    answer.picture, answer.standing = picture(runs), math.log10(median or 1)
    if not reached:
        raise Failure(found, NO_TIER, answer.picture)
    answer.notes.append(found)
    answer.share = reached / len(TIERS)


def show(learners: Mapping[str, Callable[..., Any]]) -> None:
    """The handout's experiment. A learner that is not written yet is left out."""
    from sqkit import plots

    rng, runs = np.random.default_rng(0), dict[str, list[int]]()
    for name, learner in learners.items():
        try:
            for world in [each for _ in range(4) for each in everyday(rng)]:
                learner(examples := world.examples(rng), world.epsilon, world.delta, world.eta)
                runs.setdefault(name, []).append(examples.drawn)
        except NotImplementedError:
            print(f"{name} needs a task that is not written yet.")
    if runs:
        plots.show_number_line(picture(runs))
