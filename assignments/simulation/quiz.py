"""The questions of the paper quiz."""

from numpy.random import Generator

from sqkit import Conjunction, ExampleOracle, Literal, SQLearner, StatOracle, UniformDistribution
from sqkit.checking import Answer
from sqkit.checking.quiz import Topic, TraceQuestion, examples_drawn, one_of

from .public import estimate_noisy_query, estimate_query, pac_from_sq, rcn_from_sq
from .public.claims import BUDGET

_SURE = r", with probability at least $1 - \delta$. "
_ESTIMATES = r"It returns the clean mean of a query in $[0, 1]$ to within $\tau$" + _SURE
_REDUCES = r"It answers all of a learner's $M$ queries within their tolerances" + _SURE
_NOISE = r"Labels are flipped at the rate $\eta$, and $s = 1 - 2\eta$. "
_TARGET = Conjunction([Literal(0)])

clean = Topic(
    estimate_query, rf"{_ESTIMATES}It may draw ${BUDGET // 2}\ln(2/\delta)/\tau^2$ examples."
)
noisy = Topic(
    estimate_noisy_query,
    rf"{_NOISE}{_ESTIMATES}It may draw ${BUDGET // 2}\ln(2/\delta)/(\tau s)^2$ examples.",
)
pac = Topic(pac_from_sq, rf"{_REDUCES}It may draw ${BUDGET // 2}M\ln(2M/\delta)/\tau^2$ examples.")
rcn = Topic(
    rcn_from_sq,
    rf"{_NOISE}{_REDUCES}It may draw ${BUDGET // 2}M\ln(2M/\delta)/(\tau s)^2$ examples.",
)


def _setting(answer: Answer, rng: Generator) -> tuple[float, float, list[float], str]:
    tau, delta = one_of(rng, 0.5, 0.2, 0.1, 0.05), one_of(rng, 0.2, 0.1, 0.02, 0.01, 0.002)
    is_noisy = answer.task in (estimate_noisy_query.name, rcn_from_sq.name)
    rate = [one_of(rng, 0.25, 0.4, 0.45)] if is_noisy else []
    return (
        tau,
        delta,
        rate,
        rf"$\delta = {delta:g}$" + "".join(rf" and $\eta = {e:g}$" for e in rate),
    )


@clean.trace
@noisy.trace
def one_estimate(answer: Answer, rng: Generator) -> TraceQuestion:
    tau, delta, rate, spelt = _setting(answer, rng)
    return examples_drawn(
        rf"Call `{answer.task}` with $\tau = {tau:g}$, {spelt}.",
        lambda examples: answer(examples, lambda x, y: y == 1, tau, delta, *rate),
        ExampleOracle(_TARGET, UniformDistribution(2), sum(rate), rng),
    )


@pac.trace
@rcn.trace
def a_whole_run(answer: Answer, rng: Generator) -> TraceQuestion:
    (tau, delta, rate, spelt), most = _setting(answer, rng), one_of(rng, 2, 5, 10, 100)

    def learn(stat: StatOracle, epsilon: float) -> Conjunction:
        stat.query(lambda x, y: y == 1, tau)
        stat.query(lambda x, y: x[:, 1] & (y == 1), tau)
        return _TARGET

    learner = SQLearner(learn, lambda d, epsilon: most, lambda d, epsilon: tau)
    return examples_drawn(
        rf"A learner declares $M = {most}$ and the tolerance ${tau:g}$, and asks just 2 different "
        rf"queries, both with it. Call `{answer.task}` with $\varepsilon = 0.1$, {spelt}.",
        lambda examples: answer(learner, examples, 0.1, delta, *rate),
        ExampleOracle(_TARGET, UniformDistribution(2), sum(rate), rng),
    )


clean.explain(
    r"\blog\b",
    r"Where does this logarithm come from? Why is the size not proportional to $1/\delta$?",
    "Hoeffding's inequality bounds the chance of a miss by 2·exp(−2mτ²).",
    "That falls exponentially in m, so solving for m gives ln(2/δ).",
)
noisy.explain(
    r"\beta\b(?!:|\)\s*(->|:))",
    r"Why does the sample have to grow as $\eta$ nears $1/2$, and how fast?",
    "Noise shrinks the label's part by s, so undoing it divides the sampling error by s too.",
    "That part needs the accuracy τ·s, which takes 1/s² times the examples.",
)
noisy.explain(
    r"\breturn\b",
    "Why would it be wrong to divide the whole noisy mean of the query by $s$?",
    "A query is f(x) + g(x)·y, and noise does not touch the part f.",
    "Only E[g·y] shrinks by s, so dividing everything would inflate E[f].",
)
for topic in (pac, rcn):
    topic.explain(
        r"max_queries",
        "Why does the reduction need this number? What would go wrong without it?",
        "All M answers must be right at once, so each gets δ/M, by the union bound.",
        "With δ for each, some answer could be wrong with probability up to Mδ.",
    )
    topic.explain(
        r"\.draw\(",
        "Could one sample, drawn at the start, serve all of the learner's queries? Why?",
        "Not in general: a later query may depend on earlier answers, and so on that sample.",
        "Hoeffding's inequality needs the query to be fixed before its examples are drawn.",
    )
