"""Judging hypotheses by noisy examples."""

from collections.abc import Iterable

from sqkit import ArgumentError, Concept, ExampleOracle, Sample, validate
from sqkit.queries import labels_of
from sqref import bounds
from sqref.arguments import example_dimension


def true_error(disagreement: float, eta: float) -> float:
    """The error of a hypothesis that disagrees this often with labels flipped at rate eta.

    It inverts disagreement = eta + s·error. It does not clip, so a measured rate stays unbiased.
    """
    rate, eta = validate.real(disagreement, "disagreement"), validate.noise_rate(eta)
    if not 0 <= rate <= 1:
        raise ArgumentError(f"disagreement is a probability, from 0 to 1, not {rate:g}.")
    return (rate - eta) / bounds.signal(eta)


def disagreements(hypothesis: Concept, sample: Sample) -> int:
    """How many of the sample's labels differ from the hypothesis."""
    return int(sample.counts[labels_of(hypothesis, sample.points) != sample.labels].sum())


def select_hypothesis(
    hypotheses: Iterable[Concept],
    examples: ExampleOracle,
    epsilon: float,
    delta: float,
    eta_max: float,
) -> Concept:
    """One of `hypotheses` whose error is within epsilon of the best, with chance ≥ 1 - delta."""
    if callable(hypotheses):
        raise ArgumentError("hypotheses must be a list, not one hypothesis. Put it in [ ].")
    candidates: list[Concept] = validate.items(hypotheses, object, "hypotheses")
    if not candidates or not all(map(callable, candidates)):
        raise ArgumentError("hypotheses must list at least one concept, each a function of x.")
    example_dimension(examples)
    sample = examples.draw(bounds.selection_size(epsilon, delta, eta_max, len(candidates)))
    return min(candidates, key=lambda hypothesis: disagreements(hypothesis, sample))
