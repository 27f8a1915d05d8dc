"""Examples that `sqref.learn_noisy_conjunction` draws, beside other ways to learn a conjunction.

    pip install -e ".[frugal]"
    python benchmarks/frugal.py [--runs 20]

scikit-learn's two models are given as many examples as sqref drew in the same run, with their
default settings and with a few others, of which the best median is shown. Errors are measured on
the clean labels of 20,000 new points.
"""

import argparse
import statistics
import sys
import time

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import sqref
from sqkit import Conjunction, Distribution, ExampleOracle, Literal

EPSILON, DELTA, ETA = 0.1, 0.05, 0.4
MODELS = {
    "tree": [{}, {"max_depth": 4}, {"max_depth": 8}, {"max_leaf_nodes": 8}, {"max_leaf_nodes": 16}],
    "logistic": [{}, {"C": 0.01}],
}


class Drawn(Distribution):
    """Points from a function, which are too many to list."""

    support_size = None

    def __init__(self, d, rows):
        self.d, self._rows = d, rows

    def rows(self, m, rng):
        return self._rows(m, rng)

    def listed(self):
        raise ValueError("These points cannot be listed.")


def product(d, rng):
    """Independent variables with biases of their own, and a target of 6."""
    chances = np.r_[rng.uniform(0.8, 0.95, 6), rng.uniform(0.1, 0.9, d - 6)]
    return 6, lambda m, rng: rng.random((m, d)) < chances


def chain(d, rng):
    """Each variable copies the one before, but for a tenth of the time. The target has 8."""
    first = np.arange(d) == 0
    return (
        8,
        lambda m, rng: np.cumsum(rng.random((m, d)) < np.where(first, 0.2, 0.1), axis=1) % 2 == 0,
    )


def clusters(d, rng):
    """Eight centres, with a twentieth of the variables flipped. Three are near the target of 5."""
    centres = rng.random((8, d)) < 0.5
    centres[:3, :5] = True
    return 5, lambda m, rng: centres[rng.integers(8, size=m)] ^ (rng.random((m, d)) < 0.05)


def long_target(d, rng):
    """Half of the variables are in the target, and each is rarely false."""
    chances = np.where(np.arange(d) < d // 2, 0.5 ** (2 / d), 0.5)
    return d // 2, lambda m, rng: rng.random((m, d)) < chances


FAMILIES = (product, chain, clusters, long_target)


def one_run(family, d, rng):
    """Examples drawn, seconds, and the error of sqref and of each other model."""
    size, rows = family(d, rng)
    target = Conjunction(map(Literal, range(size)))
    examples, start = ExampleOracle(target, Drawn(d, rows), ETA, rng), time.process_time()
    hypothesis = sqref.learn_noisy_conjunction(examples, EPSILON, DELTA, ETA)
    drawn, seconds = examples.drawn, time.process_time() - start
    sample, new = examples.draw(drawn), rows(20_000, rng)
    errors = {"sqref": [np.mean(hypothesis(new) != target(new))]}
    for name, kind in (("tree", DecisionTreeClassifier), ("logistic", LogisticRegression)):
        fitted = (kind(**each).fit(sample.points, sample.labels) for each in MODELS[name])
        errors[name] = [np.mean(each.predict(new) != target(new)) for each in fitted]
    return drawn, seconds, errors


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 50, 200])
    args, met = parser.parse_args(), True
    print("d  family  median examples (most)  exhaustive bound  seconds  misses  median errors")
    for d in args.sizes:
        bound = sqref.bounds.disagreement_size(EPSILON, DELTA, ETA, 3**d + 1)
        for number, family in enumerate(FAMILIES):
            rng = np.random.default_rng([d, number])
            drawn, seconds, errors = zip(
                *(one_run(family, d, rng) for _ in range(args.runs)), strict=True
            )
            medians = {n: np.median([e[n] for e in errors], axis=0).min() for n in errors[0]}
            misses = sum(each["sqref"][0] > EPSILON for each in errors)
            print(
                f"{d:3} {family.__name__:12} {statistics.median(drawn):8,.0f} ({max(drawn):,}) "
                f"{bound:8,} {statistics.median(seconds):5.2f} {misses}/{args.runs} ",
                *(f"{name} {error:.3f}" for name, error in medians.items()),
                flush=True,
            )
            met &= d != 20 or statistics.median(drawn) <= 20_000
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
