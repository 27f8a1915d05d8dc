"""The questions of the paper quiz."""

from numpy.random import Generator

from sqkit import ExampleOracle, Parity, TableQuery, UniformDistribution
from sqkit.checking import Answer, expect_number
from sqkit.checking.quiz import Topic, TraceQuestion, examples_drawn, one_of, steady

from .public import count_ruled_out, learn_parity, parity_adversary
from .public.examples import GENEROSITY, SPARE

_TRANSFORM = (
    " Entry $s$ of `walsh_hadamard(v)` is the sum of `v[x]`, negated where $x$ and $s$ share an "
    "odd number of 1s."
)

learner = Topic(
    learn_parity,
    r"From clean, uniform examples it returns the target parity, with probability at least "
    rf"$1 - \delta$. It may draw ${GENEROSITY}(d + \log_2(1/\delta)) + {SPARE}$ examples.",
)
counter = Topic(
    count_ruled_out,
    r"It counts the parities under which the mean of `chi` is more than $\tau$ from its mean with "
    f"a random label. Points are uniform. It has no limit.{_TRANSFORM}",
)
adversary = Topic(
    parity_adversary,
    "It answers a learner's queries, and then names a parity for which every answer was legal, and "
    f"on which the hypothesis has error at least $1/4$. It has no limit.{_TRANSFORM}",
)


@learner.trace
def for_a_power_of_two(answer: Answer, rng: Generator) -> TraceQuestion:
    d, power = int(rng.integers(3, 13)), int(rng.integers(8, 21))
    return examples_drawn(
        rf"Call `learn_parity` with $d = {d}$ and $\delta = 2^{{-{power}}}$.",
        lambda examples: answer(examples, 2.0**-power),
        ExampleOracle(Parity([0]), UniformDistribution(d), rng=rng),
    )


@counter.trace
def on_two_variables(answer: Answer, rng: Generator) -> TraceQuestion:
    table, tau = rng.integers(2, size=(2, 4)), one_of(rng, 0.05, 0.1, 0.2, 0.3)
    rows = (
        f"| $y = {y:+d}$ | {' | '.join(map(str, r))} |" for y, r in zip((-1, 1), table, strict=True)
    )
    found = steady(lambda nudge: expect_number(answer(TableQuery(1.0 * table), 2, tau * nudge)))
    return TraceQuestion(
        rf"What does it return for $d = 2$, $\tau = {tau}$ and this query?"
        "\n\n| x0 x1 | 00 | 01 | 10 | 11 |\n|---|---|---|---|---|\n" + "\n".join(rows),
        f"{found:g}",
    )


learner.explain(
    r"\.draw\(",
    r"Why are $d$ examples not enough, and why does $\delta$ cost only a logarithm?",
    "Random rows may be dependent: each wrong parity fits m of them with probability 2^−m.",
    "A union bound over 2^d parities gives 2^(d − m) ≤ δ, so m = d + log₂(1/δ).",
)
counter.explain(
    r"\btau\b(?!:|\)\s*(->|:))",
    r"However the query is chosen, this count is below $1/(4\tau^2)$. Why?",
    "A parity's gap is a Fourier coefficient of g = (χ(x, 1) − χ(x, −1))/2.",
    "By Parseval their squares add up to E[g²] ≤ 1/4, so few can be above τ.",
)
adversary.explain(
    r"\breturn\b",
    "Why is there always a good parity to name, as long as two are left?",
    "Two different parities disagree on half of the points.",
    "So no hypothesis is within less than 1/4 of both.",
)
