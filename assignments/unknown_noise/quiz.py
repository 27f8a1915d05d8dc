"""The questions of the paper quiz."""

from numpy.random import Generator

from sqkit import Conjunction, ExampleOracle, Literal, UniformDistribution
from sqkit.checking import Answer, expect_items, expect_number
from sqkit.checking.quiz import Topic, TraceQuestion, examples_drawn, one_of, steady

from .public import additive_grid, estimate_with_guess, select_hypothesis, true_error
from .public.guess import BUDGET as FOR_A_GUESS
from .public.selection import BUDGET as FOR_SELECTION

_SURE = r"with probability at least $1 - \delta$"
_TARGET = Conjunction([Literal(0)])

guess = Topic(
    estimate_with_guess,
    r"Let $s = 1 - 2\eta$ and $s' = 1 - 2 \cdot \text{guess}$. If $|s/s' - 1| \le \tau/2$, it "
    rf"returns the clean mean of a query in $[0, 1]$ to within $\tau$, {_SURE}. It may draw "
    rf"${FOR_A_GUESS // 2}\ln(2/\delta)/(\tau s')^2$ examples.",
)
grid = Topic(
    additive_grid,
    r"With $s_0 = 1 - 2\eta_{\max}$, it returns guesses in $[0, 1/2)$ such that every rate up to "
    r"$\eta_{\max}$ is within $\tau s_0/4$ of one. " + additive_grid.limits,
)
inversion = Topic(
    true_error,
    r"It returns the error of a hypothesis that disagrees this often with labels that are flipped "
    r"at the rate $\eta$. It has no limit.",
)
selection = Topic(
    select_hypothesis,
    r"Of $K$ hypotheses, it returns one whose error is within $\varepsilon$ of the best, "
    rf"{_SURE}. The noise rate is at most $\eta_{{\max}}$, and $s_0 = 1 - 2\eta_{{\max}}$. It may "
    rf"draw ${2 * FOR_SELECTION}K\ln(2K/\delta)/(\varepsilon s_0)^2$ examples.",
)


@guess.trace
def one_estimate(answer: Answer, rng: Generator) -> TraceQuestion:
    tau, delta = one_of(rng, 0.5, 0.2, 0.1), one_of(rng, 0.2, 0.04, 0.02, 0.004)
    rate = one_of(rng, 0.25, 0.4, 0.45)
    return examples_drawn(
        rf"Call it with $\tau = {tau}$, $\delta = {delta}$ and the guess ${rate}$.",
        lambda examples: answer(examples, lambda x, y: y == 1, tau, delta, rate),
        ExampleOracle(_TARGET, UniformDistribution(2), rate, rng),
    )


@grid.trace
def a_short_grid(answer: Answer, rng: Generator) -> TraceQuestion:
    tau, most = one_of(rng, 0.2, 0.3, 0.4, 0.5), one_of(rng, 0.13, 0.17, 0.23, 0.27, 0.31)

    def key(nudge: float) -> str:
        found = sorted(map(expect_number, expect_items(answer(tau * nudge, most), "guesses")))
        return f"{len(found)}; " + " and ".join(f"{each / nudge:.3g}" for each in found[:2])

    text = rf"Let $\tau = {tau}$ and $\eta_{{\max}} = {most}$. How many guesses does it return, "
    return TraceQuestion(f"{text}and which are the two smallest?", steady(key))


@inversion.trace
def one_rate(answer: Answer, rng: Generator) -> TraceQuestion:
    seen, eta = one_of(rng, 0.28, 0.3, 0.34, 0.4, 0.45), one_of(rng, 0.05, 0.1, 0.2, 0.25)
    found = expect_number(answer(seen, eta))
    return TraceQuestion(f"What is `true_error({seen}, {eta})`, to two figures?", f"{found:.2g}")


@selection.trace
def among_a_few(answer: Answer, rng: Generator) -> TraceQuestion:
    count, epsilon = one_of(rng, 2, 5, 10), one_of(rng, 0.5, 0.2, 0.1)
    delta, most = one_of(rng, 0.1, 0.01, 0.001), one_of(rng, 0.25, 0.4, 0.45)
    hypotheses = [Conjunction([Literal(i // 2, not i % 2)]) for i in range(count)]
    return examples_drawn(
        rf"Call it with $K = {count}$, $\varepsilon = {epsilon}$, $\delta = {delta}$ and "
        rf"$\eta_{{\max}} = {most}$.",
        lambda examples: answer(hypotheses, examples, epsilon, delta, most),
        ExampleOracle(_TARGET, UniformDistribution(5), most, rng),
    )


guess.explain(
    r"\.draw\(",
    r"Why may sampling not use up the whole of $\tau$ here, as it may when the rate is known?",
    "A guess that is only close leaves a bias, of |E[g·c]|·|s/s′ − 1|.",
    "That is up to τ/4, and it adds to the sampling error.",
)
grid.explain(
    r"\beta_max\b",
    r"Why must the guesses be closer together when $\eta_{\max}$ is nearer to $1/2$?",
    "The label's part is divided by s′, so what matters is the ratio s/s′.",
    "An error Δ in the rate changes that by about 2Δ/s, which is largest at s₀.",
)
inversion.explain(
    r"\breturn\b",
    r"Derive this. How often does a hypothesis with error $e$ disagree with a noisy label?",
    "It disagrees if it is wrong and the label is kept, or right and the label is flipped.",
    "That is e(1 − η) + (1 − e)η = η + (1 − 2η)e, which is then solved for e.",
)
selection.explain(
    r"\bmin\b|argmin|\breturn\b",
    r"Why can it choose well without knowing $\eta$? What is $\eta_{\max}$ needed for?",
    "Disagreement is η + s·error, so it orders the hypotheses as error does, for any η < 1/2.",
    "Gaps shrink by s, so η_max sets how large the sample must be.",
)
