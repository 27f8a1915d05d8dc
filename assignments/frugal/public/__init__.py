"""The tasks, and their public checks."""

from numpy.random import Generator

from sqkit.checking import SAMPLE_USAGE, Answer, Range, Task
from sqkit.checking.budgets import Recorded
from sqkit.checking.conjunction_worlds import expect_sure, odd_worlds, stars
from sqkit.checking.guarantees import expect_learns

from . import ladder, learners, testing
from .learners import ONE_SAMPLE, SEARCH, TESTS, directly
from .testing import Suspect, at_the_edges

_TEST = [
    Range("epsilon", r"\varepsilon", 0.01, 0.3),
    Range("delta", r"\delta", 1e-30, 0.1),
    Range("eta", r"\eta", 0, 0.45),
]
_LEARN = [Range("d", "d", 1, 60), *_TEST]
_HUGE = " A sample may hold billions of examples, so use its stored rows and their counts."

learn_from_one_sample = Task(
    "learn_from_one_sample",
    f"One call may draw {ONE_SAMPLE}$B$ examples, where $B$ is just what Hoeffding's inequality "
    f"gives in the proof above.{_HUGE}",
    ranges=_LEARN,
    huge_samples=True,
)
passes_test = Task(
    "passes_test",
    r"Let $m$ be the number of examples that two-sided Hoeffding needs to estimate a "
    r"probability to within $s\varepsilon/4$, except with probability $\delta$. With probability "
    rf"at least $1 - \delta$, a call may draw ${testing.BUDGET}m$ examples if "
    rf"$e \le \varepsilon/4$, and ${testing.BUDGET}m\varepsilon/e$ if $e \ge \varepsilon$. "
    "In between there is no budget, but the call must end.",
    ranges=_TEST,
)
learn_with_search = Task(
    "learn_with_search",
    r"Suppose that `search` returns the target when its sample has at least $n$ examples, and "
    r"until then a hypothesis with error at least $1/2$. With probability at least $1 - \delta$, a "
    rf"call may then draw ${SEARCH}n + {TESTS}m$ examples, with the $m$ of `passes_test`. You are "
    rf"not told $n$. For that search, ${4 * ONE_SAMPLE}B + {TESTS}m$ is a limit too.",
    ranges=_LEARN,
    huge_samples=True,
)
learn_frugally = Task("learn_frugally", _HUGE.strip(), True, _LEARN, huge_samples=True)


@learn_from_one_sample.check
def learns_hard_instances(answer: Answer, rng: Generator) -> None:
    """Learns under noise when many literals each matter a little."""
    learners.expect_one_sample_learns(
        answer, [*odd_worlds(rng), *stars(12, 0.1, 1e-3, 0.45, rng)], rng
    )
    expect_sure(answer, directly(answer), 0.3, rng)


@learn_from_one_sample.check(kind=SAMPLE_USAGE)
def shares_its_sample(answer: Answer, rng: Generator) -> None:
    """Keeps to the budget as d, 1/epsilon and the noise grow."""
    learners.expect_one_sample_budget(answer, Recorded(__file__, "one_sample"), [], rng)


@passes_test.check
def tells_good_from_bad(answer: Answer, rng: Generator) -> None:
    """Rejects an error of epsilon, and accepts one of epsilon/4."""
    testing.expect_decided(answer, at_the_edges(0.1, 1e-3, 0.3), rng, patience=5)
    testing.expect_sure(answer, 0.2, 0.2, rng)


@passes_test.check(kind=SAMPLE_USAGE)
def rejects_quickly(answer: Answer, rng: Generator) -> None:
    """Keeps to the budget, which is small for a hypothesis that is far from good."""
    testing.expect_decided(answer, at_the_edges(0.2, 0.01, 0.1), rng)
    suspects = [*at_the_edges(0.01, 0.01, 0.3), Suspect(0.9, 0.01, 0.01, 0.3)]
    testing.expect_short(answer, Recorded(__file__, "test"), suspects, rng)


@learn_with_search.check
def survives_a_useless_search(answer: Answer, rng: Generator) -> None:
    """Keeps its guarantee when the search is always wrong."""
    learners.expect_search_distrusted(answer, stars(5, 0.1, 1e-3, 0.2, rng), rng)


@learn_with_search.check(kind=SAMPLE_USAGE)
def gains_from_a_good_search(answer: Answer, rng: Generator) -> None:
    """Keeps to the budget, however many examples the search needs."""
    learners.expect_search_distrusted(answer, stars(2, 0.2, 0.01, 0.1, rng), rng)
    m, b = Recorded(__file__, "test")(0.1, 0.01, 0.3), Recorded(__file__, "one_sample")
    world, most = next(stars(60, 0.1, 0.01, 0.3, rng)), 4 * ONE_SAMPLE * b(60, 0.1, 0.01, 0.3)
    learners.expect_search_used(answer, world, m, most, rng)


@learn_frugally.check
def climbs_the_ladder(answer: Answer, rng: Generator) -> None:
    """Learns hard instances, and reaches at least one tier."""
    expect_learns(
        answer, directly(answer), [*odd_worlds(rng), *stars(30, 0.02, 1e-3, 0.4, rng)], rng
    )
    ladder.climb(answer, rng)
    answer.share = 1  # a self-check has no points to share
