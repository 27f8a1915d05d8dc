"""The questions of the paper quiz."""

from numpy.random import Generator

from sqkit.checking import Answer, expect_items
from sqkit.checking.attacks import expect_world
from sqkit.checking.quiz import Topic, TraceQuestion, one_of

from .public import break_conditional, break_loose_tolerance

_ATTACK = (
    r"It returns a target, a distribution and a way of answering that force an error above "
    r"$\varepsilon$. It has no limit. A literal's harm is P[it is false and $y = +1$]. "
)

loose = Topic(
    break_loose_tolerance,
    rf"{_ATTACK}The learner asks for each harm with $\tau = \text{{share}} \cdot \varepsilon$, and "
    r"keeps a literal if the answer is at most $\tau$. Also $d \cdot \text{share} \ge 0.6$.",
)
ratio = Topic(
    break_conditional,
    rf"{_ATTACK}The learner asks with $\tau = \varepsilon/(8d)$, and keeps a literal if its harm "
    r"seems at most $\text{share} \cdot \varepsilon/d$ times P[it is false].",
)


@loose.trace
@ratio.trace
def its_weights(answer: Answer, rng: Generator) -> TraceQuestion:
    d, epsilon = one_of(rng, 4, 5, 8, 10), one_of(rng, 0.02, 0.04, 0.1, 0.2)
    attack = expect_items(answer(d, epsilon, 0.2), "an attack")
    assert len(attack) == 3, "It does not return an attack."
    weights = expect_world(attack[0], attack[1], d)[1].weights
    return TraceQuestion(
        rf"Let $d = {d}$, $\varepsilon = {epsilon}$ and share $= 0.2$. What are the probabilities "
        "of the heaviest point and of the lightest that can occur, to three figures?",
        f"{weights.max():.3g} and {weights[weights > 0].min():.3g}",
    )


loose.explain(
    r"Distribution\(",
    "Why is the mass spread over many points? Why would one point not do?",
    "A literal is kept only if its harm is at most 2τ, which is well below ε.",
    "Each light point falsifies another literal, so the harms add up to more than ε.",
)
ratio.explain(
    r"Distribution\(",
    "Which literals does the learner get wrong under this attack, and why?",
    "Literals of the target have harm 0, but an answer that is pushed up says τ.",
    "For a literal that is rarely false, that makes the ratio too large, so it is dropped.",
)
