"""The code behind the handout's experiment. It is given the student's functions."""

from __future__ import annotations

from typing import Any

import numpy as np

from sqkit import (
    ExampleOracle,
    Rectangle,
    UniformDistribution,
    error,
    threshold_learner,
)


def samples_against_noise(rcn_from_sq: Any, d: int, epsilon: float, delta: float) -> None:
    from sqkit import plots

    learner, uniform = threshold_learner(), UniformDistribution(d)
    target = Rectangle([int(0.7 * 2**d)], [2**d - 1], bits=d)
    etas = np.array([0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.45, 0.47, 0.49])

    def run(eta: float, told: float) -> tuple[int, float]:
        examples = ExampleOracle(target, uniform, eta, rng=0)
        hypothesis = rcn_from_sq(learner, examples, epsilon, delta, told)
        return examples.drawn, error(hypothesis, target, uniform)

    drawn, errors = zip(*[run(eta, told=eta) for eta in etas], strict=True)
    uncorrected = [run(eta, told=0.0)[1] for eta in etas]
    stretch = 1 / (1 - 2 * etas)
    left, right = plots.panels("Samples against noise", "Error against noise")
    left.loglog(stretch, drawn, "o-", label="your reduction")
    left.loglog(stretch, drawn[0] * stretch**2, ":", color="grey", label="slope 2")
    left.set(xlabel="1 / (1 − 2η)", ylabel="examples drawn")
    right.plot(etas, errors, "o-", label="told the true η")
    right.plot(etas, uncorrected, "s-", label="told η = 0")
    right.axhline(epsilon, color="black", linestyle="--", label="ε")
    right.set(xlabel="η", ylabel="error")
    plots.show()
