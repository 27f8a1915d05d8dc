"""The questions of the paper quiz."""

from numpy.random import Generator

from sqkit import CNF, Conjunction, ExampleOracle, Sample, UniformDistribution, all_points
from sqkit.checking import Answer, expect_number, expect_type
from sqkit.checking.quiz import LOGARITHMS, Topic, TraceQuestion, examples_drawn, one_of

from .public import eliminate, learn_kcnf, occam_size
from .public.learning import BUDGET

elimination = Topic(
    eliminate,
    "It returns the most specific conjunction that accepts every positive example.",
)
occam = Topic(
    occam_size,
    r"It returns a whole $m$ with $\text{class\_size} \cdot (1 - \varepsilon)^m \le \delta$. A "
    "result of more than twice the least such $m$ counts as **wrong**. It has no other limit.",
)
kcnf = Topic(
    learn_kcnf,
    r"It learns a $k$-CNF with error at most $\varepsilon$, with probability at least "
    rf"$1 - \delta$. With $L = (2d)^k$, it may draw ${BUDGET}L\ln(L/\delta)/\varepsilon$ examples.",
)


@elimination.trace
def on_four_rows(answer: Answer, rng: Generator) -> TraceQuestion:
    x, y = all_points(3)[rng.permutation(8)[:4]], rng.permutation([1, 1, -1, -1])
    found = expect_type(answer(Sample(x, y)), Conjunction)
    rows = (f"{''.join(map(str, row.astype(int)))} ↦ {b:+d}" for row, b in zip(x, y, strict=True))
    return TraceQuestion(
        f"The sample has each of these rows once, written x0 x1 x2 ↦ label: {', '.join(rows)}. "
        "Which literals are in the result?",
        ", ".join(map(str, found)) or "none",
    )


@occam.trace
def for_round_numbers(answer: Answer, rng: Generator) -> TraceQuestion:
    size, epsilon = one_of(rng, 20, 100, 1000, 10**6), one_of(rng, 0.1, 0.05, 0.02, 0.01)
    delta = one_of(rng, 0.1, 0.01, 0.001)
    found = expect_number(answer(size, epsilon, delta))
    return TraceQuestion(
        rf"What is `occam_size({size}, {epsilon}, {delta})`? Within 10% is close enough: "
        rf"{LOGARITHMS}, and $\ln(1 - \varepsilon) \approx -\varepsilon$.",
        f"about {found:,.0f}",
        size=abs(found),
    )


@kcnf.trace
def for_a_tiny_class(answer: Answer, rng: Generator) -> TraceQuestion:
    (d, k), epsilon = one_of(rng, (2, 1), (3, 1), (5, 1), (2, 2)), one_of(rng, 0.1, 0.05, 0.01)
    delta = one_of(rng, 0.1, 0.01, 0.001)
    return examples_drawn(
        rf"Call `learn_kcnf` with $d = {d}$, $k = {k}$, $\varepsilon = {epsilon}$ and "
        rf"$\delta = {delta}$.",
        lambda examples: answer(examples, k, epsilon, delta),
        ExampleOracle(CNF(), UniformDistribution(d), rng=rng),
    )


elimination.explain(
    r"labels",
    "Why can the negative examples be ignored? Can the result accept one, if the target is a "
    "conjunction?",
    "No literal of the target is ever eliminated, as every positive example satisfies it.",
    "So the result accepts only what the target accepts, and no negative example.",
)
occam.explain(
    r"\bclass_size\b",
    "Why does the size of the class enter at all, and why only through its logarithm?",
    "Any bad hypothesis might fit the sample, so a union bound runs over the class.",
    "Each one's chance falls as (1 − ε)^m, exponentially in m, so ln|H|/ε examples pay for all.",
)
kcnf.explain(
    r"\.draw\(",
    "How many hypotheses are there, if there are $N$ clauses? What does that mean for this sample?",
    "A hypothesis is a set of clauses, so there are 2^N.",
    "The sample grows as N/ε (or as N·ln N/ε, clause by clause), and not as ln N/ε.",
)
