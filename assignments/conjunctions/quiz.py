"""The questions of the paper quiz."""

from numpy.random import Generator

from sqkit import Conjunction, FiniteDistribution, Literal, StatOracle, all_points
from sqkit.checking import Answer, Failure, expect_items
from sqkit.checking.quiz import Topic, TraceQuestion, one_of, steady

from .public import harmful_literals, learn_conjunction, significant_literals

_BAND = (
    r"With $\theta = \varepsilon/(8d)$, it returns every literal whose P[{}] is above $3\theta/2$, "
    r"and none below $\theta/2$, for all answers within $\tau$. "
)
_LIMITS = r"It may ask $8d$ queries, each with $\tau \ge \varepsilon/(64d)$."
_LIMITS += " (`correlation` asks a query with half of its tolerance.)"

significant = Topic(significant_literals, _BAND.format("false") + _LIMITS)
harmful = Topic(harmful_literals, _BAND.format("false and positive") + _LIMITS)
learner = Topic(
    learn_conjunction,
    r"It returns a conjunction with error at most $\varepsilon$, for every target and "
    rf"distribution and all answers within $\tau$. {_LIMITS}",
)


@significant.trace
@harmful.trace
@learner.trace
def on_four_points(answer: Answer, rng: Generator) -> TraceQuestion:
    epsilon, push = one_of(rng, 0.16, 0.32, 0.48, 0.64, 0.8), one_of(rng, "down", "up")
    light = rng.choice([0.003, 0.007, 0.013, 0.027, 0.043, 0.061, 0.087, 0.13, 0.21], 3, False)
    weights = rng.permutation([*light, round(1 - light.sum(), 3)])
    variable = int(rng.integers(2))
    target = Conjunction([Literal(variable, all_points(2)[weights.argmax(), variable])])
    said: list[str] = []

    def key(nudge: float) -> str:
        def reply(value: float, tau: float) -> float:
            pushed = max(value - tau, 0) if push == "down" else min(value + tau, 1)
            said.append(f"{pushed:.3g}")
            return pushed

        said.clear()
        stat = StatOracle(target, FiniteDistribution(all_points(2), weights), reply)
        found = answer(stat, epsilon * nudge)
        literals = found if isinstance(found, Conjunction) else expect_items(found, "literals")
        if not stat.queries or not all(isinstance(each, Literal) for each in literals):
            raise Failure("It asks no query, or returns something other than literals.")
        listed = ", ".join(map(str, sorted(set(literals)))) or "none"
        return f"τ = {stat.smallest_tau / nudge:.3g}; {listed}"

    cells = " | ".join(f"{each:g}" for each in weights)
    return TraceQuestion(
        rf"Let $d = 2$ and $\varepsilon = {epsilon:g}$, and let the target be {target}. Every "
        rf"answer is $\tau$ too {'low, but at least 0' if push == 'down' else 'high'}. What is the "
        r"smallest $\tau$ that it asks with, and which literals does it return?"
        f"\n\n| x0 x1 | 00 | 01 | 10 | 11 |\n|---|---|---|---|---|\n| probability | {cells} |",
        steady(key),
        f"The oracle answers {', '.join(said[:16])}.",
    )


for topic in (significant, harmful):
    topic.explain(
        r"\.query(_many)?\(",
        r"Could its tolerance be $\theta$, with a suitable threshold? Say why, or why not.",
        "No: a literal just above the band and one just below could get the same answer.",
        "The band is θ wide and an answer may be off either way, so τ is at most θ/2.",
    )
    topic.explain(
        r"\.query(_many)?\(",
        "Could it ask with a coarser tolerance many times, and average the answers? Why?",
        "No: the oracle may err in the same direction each time.",
        "Only the tolerance is promised. The errors are not random, so they need not cancel.",
    )
learner.explain(
    r"\.query(_many)?\(",
    r"Why must its tolerance shrink as $d$ grows, though $\varepsilon$ stays the same?",
    "Each literal that is wrongly kept or dropped can cost about the threshold plus τ.",
    "Up to d (or 2d) such errors add up, by the union bound, and must total at most ε.",
)
learner.explain(
    r"\breturn\b",
    "Can the hypothesis lack a literal of the target? If so, what does that cost? If not, why not?",
    "The answer fits this code: a target's literal has harm 0, so no test of harm drops it.",
    "Either none is dropped, or only those that are rarely false, which admit few negatives.",
)
