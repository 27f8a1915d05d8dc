"""Learn which mushrooms are edible from noisy labels, given your copy of UCI Mushroom.

Examples are drawn from the file's rows with replacement, and each draw has fresh noise. Accuracy
is measured on the same rows with their true labels, so it says nothing of other mushrooms.
"""

import argparse
import sys
import time

import sqref
from sqkit import ExampleOracle, SQError, error, read_mushroom
from sqkit.concepts import Formula

PUBLISHED = 0.9941
"""The accuracy of Duch et al.'s first two rules, found without noise."""


def learn(path: str, eta: float, epsilon: float, seed: int) -> bool:
    table, delta, accuracies = read_mushroom(path), 0.05, {}
    print(f"Read {table}. eta = {eta}, epsilon = {epsilon}, delta = {delta}.")
    learners = {
        "decision list": sqref.decision_list_learner(),
        "conjunction": sqref.conjunction_learner(),  # "edible" is none, so this has no guarantee
    }
    for name, learner in learners.items():
        tolerant = sqref.from_sq(learner, eta=eta)
        print(f"\n{name}\n  plan: {tolerant.plan(table.distribution.d, epsilon, delta)}")
        examples = ExampleOracle(table.target, table.distribution, eta, rng=seed)
        start = time.process_time()
        hypothesis = tolerant(examples, epsilon, delta)
        seconds = time.process_time() - start
        wrong = error(hypothesis, table.target, table.distribution)
        accuracies[name] = 1 - wrong
        print(
            f"  used: {examples.drawn:.3g} examples, {examples.calls} draws, {seconds:.2f} s of CPU"
        )
        print(
            f"  accuracy {1 - wrong:.2%}: {wrong * table.distribution.support_size:.0f} rows wrong"
        )
        assert isinstance(hypothesis, Formula)
        print(f"  {hypothesis.named(table.names)}".replace(" else ", "\n  else "))
    return accuracies["decision list"] >= PUBLISHED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", help="agaricus-lepiota.data (DOI 10.24432/C5959T)")
    parser.add_argument("--eta", type=float, default=0.4)
    parser.add_argument("--epsilon", type=float, default=0.005)
    parser.add_argument("--seed", type=int, default=0)
    try:
        if not learn(**vars(parser.parse_args())):
            sys.exit(f"The decision list is less accurate than the published {PUBLISHED:.2%}.")
    except SQError as problem:
        sys.exit(str(problem))


if __name__ == "__main__":
    main()
