"""The questions of the paper quiz."""

from numpy.random import Generator

from sqkit import Conjunction, ExampleOracle, FiniteDistribution, UniformDistribution
from sqkit.checking import Answer
from sqkit.checking.quiz import Topic, TraceQuestion, examples_drawn, one_of

from .public import learn_from_one_sample, passes_test
from .public.learners import ONE_SAMPLE
from .public.testing import BUDGET

_SURE = r"Let $s = 1 - 2\eta$. With probability at least $1 - \delta$,"

one_sample = Topic(
    learn_from_one_sample,
    rf"{_SURE} it learns a conjunction with error at most $\varepsilon$. It may draw "
    rf"${8 * ONE_SAMPLE}d^2\ln(4d/\delta)/(\varepsilon s)^2$ examples.",
)
sequential = Topic(
    passes_test,
    rf"{_SURE} it rejects a hypothesis with error $e \ge \varepsilon$, and accepts one with "
    rf"$e \le \varepsilon/4$. It may draw ${8 * BUDGET}\ln(2/\delta)/(s^2\varepsilon "
    r"\max(e, \varepsilon))$ examples in those cases.",
)


@one_sample.trace
@sequential.trace
def its_first_draw(answer: Answer, rng: Generator) -> TraceQuestion:
    d, epsilon = one_of(rng, 2, 5, 25), one_of(rng, 0.2, 0.1, 0.05)
    delta, eta = one_of(rng, 0.1, 0.02, 0.01, 0.001), one_of(rng, 0.25, 0.4, 0.45)
    first = [Conjunction()] if answer.task == passes_test.name else []
    cube = UniformDistribution(d).rows(4, rng)
    return examples_drawn(
        rf"Let $d = {d}$, $\varepsilon = {epsilon}$, $\delta = {delta}$ and $\eta = {eta}$.",
        lambda examples: answer(*first, examples, epsilon, delta, eta),
        ExampleOracle(Conjunction(), FiniteDistribution(cube), eta, rng),
        first=True,
    )


one_sample.explain(
    r"\.draw\(",
    "Why may all the literals share this sample, when a simulator's queries may not?",
    "All 2d queries are fixed before the sample is drawn, so Hoeffding's bound holds for each.",
    "The union bound needs no independence. A simulator's queries may depend on its sample.",
)
sequential.explain(
    r"\bdelta\b(?!:|, eta\))",
    r"The test looks at its evidence many times. Why does it still fail with at most $\delta$?",
    "For a bad hypothesis the likelihood ratio has mean at most 1, even when it is stopped.",
    "So Markov's inequality bounds its ever reaching 1/δ. Sharing δ among the looks is right too.",
)
