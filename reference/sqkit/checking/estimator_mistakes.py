"""Names an estimator's mistake from how it behaves."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache

from sqkit.checking.problems import Problem
from sqkit.checking.usage import Growth, misgrown
from sqkit.checking.verdicts import Mistake
from sqkit.grid import TableQuery

NO_EXAMPLES = Mistake(
    "draws_nothing", "You drew no examples. They are all that you know of the target."
)
IGNORES_COUNTS = Mistake(
    "ignores_counts",
    "You averaged the distinct rows and ignored their counts. A row may stand for many examples.",
)
NOISY_MEAN = Mistake(
    "tracks_noisy_mean",
    "Your estimate tracks the noisy mean. Noise shrinks one part of the query: undo that.",
)
WRONG_SIGN = Mistake(
    "label_part_negated", "Your estimate is right for the opposite concept. Check your signs."
)
TERMS_ADDED = Mistake(
    "label_terms_added",
    "Your correlation term does not vanish for a query that ignores the label. Check the sign of "
    "each term in it.",
)
NO_LABEL_PART = Mistake(
    "label_part_dropped", "Your estimate does not depend on the labels. Which term did you lose?"
)
DOUBLED = Mistake(
    "label_part_doubled",
    "The part that depends on the label counts twice. Try your split at y = ±1.",
)
SHRUNK_TWICE = Mistake(
    "multiplies_by_signal",
    "Your correction moves the estimate away from the clean value, not back.",
)
WRONG_FACTOR = Mistake(
    "wrong_noise_factor",
    "You correct for noise, but by the wrong factor. Work out E[y] for a fixed x with c(x) = +1.",
)
CORRECTS_ALL = Mistake(
    "corrects_whole_mean",
    "You rescale the whole mean. Noise leaves the part that ignores the label as it is.",
)
BIASED = Mistake(
    "biased_estimate",
    "More examples do not bring your estimate closer. Compute its expectation for one point.",
)
SLOW_IN_TAU = Mistake(
    "too_few_for_tau", "Your sample grows too slowly as τ shrinks. See Hoeffding."
)
SLOW_IN_DELTA = Mistake(
    "too_few_for_delta", "Your sample grows too slowly as δ shrinks. Where does δ enter your bound?"
)
SLOW_IN_NOISE = Mistake(
    "too_few_for_noise",
    "Your sample grows too slowly as η nears ½. Your correction magnifies sampling error too.",
)
SMALL_CONSTANT = Mistake(
    "constant_too_small",
    "Your sample grows at the right rate with τ and δ, so look at its constant: the factors of 2, "
    "the base of the logarithm, and the width of the range of what you average.",
)
REPEATED_POINTS = Mistake(
    "needs_repeated_points",
    "Your estimate is right only when points repeat. Here no vote can recover a point's label.",
)
ONE_SMALL_SAMPLE = Mistake(
    "one_sample_too_small",
    "You draw enough examples in all, but some part of your estimate rests on too few of them. "
    "Does every sample's size depend on τ and δ as it should?",
)
CAPPED = Mistake(
    "sample_capped",
    "Your sample stops growing at some size. Samples are counted, so a large one costs no time.",
)
BOOL_ARITHMETIC = Mistake(
    "bool_arithmetic",
    "It works for real values only. In numpy, True + True is True, True - True is an error, and "
    "0 - 1 is 255 in uint8: convert to floats first.",
)
EQUAL_ROWS = Mistake("loses_equal_rows", "A sample may store one row twice. Do both copies count?")
JUST_SHORT = Mistake(
    "not_sure_enough",
    "Put this run's sample size into Hoeffding's inequality. Do you get δ, once anything that you "
    "do to the estimate afterwards has had its share of τ?",
)
LOSES_VARIABLES = Mistake(
    "loses_variables",
    "Your code is right when the first variables vary, and not when only the last ones do. Do you "
    "pack a row into one integer?",
)
PROBES_ELSEWHERE = Mistake(
    "judges_by_other_points",
    "Your result depends on what χ does at points that are never drawn. The distribution may have "
    "all its mass where your own points never fall.",
)
UNEXPLAINED = Mistake(
    "misses_tolerance", "Try this kind of query yourself, and compare with an exact StatOracle."
)


def is_biased(estimate: float, value: float, eta: float, used: float) -> bool:
    """Whether a miss is over 8 standard deviations of any corrected mean of these examples."""
    return abs(estimate - value) > 0.004 + 4 / ((1 - 2 * eta) * math.sqrt(max(used, 1)))


def of_estimate(
    estimate: float, problem: Problem, chi: TableQuery, eta: float, used: float
) -> Mistake | None:
    """The mistake that leads to this estimate, unless sampling error explains it."""
    if not used:
        return NO_EXAMPLES
    s, noisy = 1 - 2 * eta, problem.mean(chi, eta)
    # Five standard deviations of a corrected mean of these examples.
    if abs(estimate - problem.mean(chi)) < 0.004 + 1.5 / (s * math.sqrt(used)):
        return None
    unweighted = float(chi.table[problem.chances(eta) > 0].mean())

    def keeping(share: float) -> float:
        """The mean if the labels kept this share of their signal."""
        return problem.mean(chi, (1 - share) / 2)

    lookalikes = [(unweighted, IGNORES_COUNTS), (keeping(-1), WRONG_SIGN)]
    lookalikes += [(keeping(0), NO_LABEL_PART), (keeping(2), DOUBLED)]
    on_positives = chi.table * problem.weights * problem.target.table
    lookalikes.append((float(on_positives.sum()), TERMS_ADDED))
    if eta:
        lookalikes += [(noisy, NOISY_MEAN), (keeping(s * s), SHRUNK_TWICE)]
        lookalikes += [(keeping(s / (1 - eta)), WRONG_FACTOR), (keeping(1 / s), WRONG_FACTOR)]
        lookalikes += [(noisy / s, CORRECTS_ALL), ((noisy - eta) / s, CORRECTS_ALL)]
    distance, mistake = min(
        ((abs(_clipped(estimate) - _clipped(value)), mistake) for value, mistake in lookalikes),
        key=lambda pair: pair[0],
    )
    return mistake if distance < 0.003 + 1.5 / (s * math.sqrt(used)) else BIASED


def _clipped(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def _power(base: str, exponent: float) -> str:
    name = {0: "a constant", 0.5: f"√({base})", 1: base, 2: f"({base})²"}.get(round(exponent, 1))
    return name or f"({base})^{exponent:.1f}"


# For each mistake: a parameter, two values of it, their ratio on the theorem's scale, that scale,
# and the theorem's exponent.
_RATES = {
    SLOW_IN_TAU: ("tau", 0.02, 0.002, 10.0, "1/τ", 2),
    SLOW_IN_DELTA: ("delta", 1e-10, 1e-30, 3.0, "ln(1/δ)", 1),
    SLOW_IN_NOISE: ("eta", 0.45, 0.49, 5.0, "1/(1 − 2η)", 2),
}


def of_sample_size(used: Callable[..., float], noisy: bool) -> Mistake | None:
    """The first parameter in which the sample grows more slowly than it must."""
    noise = {"eta": 0.49} if noisy else {}
    most = used(tau=0.001, delta=1e-30, **noise)
    nearly = (used(tau=t, delta=p, **noise) for t, p in ((0.0011, 1e-30), (0.001, 1e-28)))
    if used(tau=0.5, delta=1e-30) < most and all(each == most for each in nearly):
        return CAPPED.given(
            f"You draw {most:,.0f} examples for τ = 0.0011, and no more for τ = 0.001."
        )
    size = cache(lambda **changes: max(used(**changes), 1))
    growths = [  # lower-order terms account for less than 0.3
        Growth(mistake, {name: mild}, {name: hard}, ratio ** (theorem - 0.3))
        for mistake, (name, mild, hard, ratio, _, theorem) in _RATES.items()
        if noisy or name != "eta"
    ]
    slow = misgrown(size, growths)
    if slow is None:
        return None
    name, mild, hard, ratio, base, theorem = _RATES[slow]
    exponent = math.log(size(**{name: hard}) / size(**{name: mild})) / math.log(ratio)
    grows, needs = _power(base, exponent), _power(base, theorem)
    return slow.given(f"Your sample grows like {grows}; the theorem needs {needs}.")
