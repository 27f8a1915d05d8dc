from sqcourse.authoring import right, wrong
from sqkit import Conjunction, Literal, all_literals

from ..model import harmful_literals, significant_literals


def harmless(stat, threshold, tau, literals=None):
    return [
        each
        for each in literals or all_literals(stat.d)
        if stat.query(lambda x, y, e=each: ~e(x) & (y == 1), tau) <= threshold
    ]


@right
def one_query_a_literal(stat, epsilon):
    """The largest tolerance that works."""
    tau = epsilon / (2 * max(stat.d, 2))
    return Conjunction(harmless(stat, tau, tau))


@right
def all_but_the_harmful(stat, epsilon):
    """Never asks which literals are significant."""
    harmful = set(harmful_literals(stat, epsilon))
    return Conjunction(each for each in all_literals(stat.d) if each not in harmful)


@right
def greedy(stat, epsilon):
    """Adds a literal if it rejects few of the positives that the hypothesis still accepts."""
    tau, kept = epsilon / (4 * stat.d), []
    for each in all_literals(stat.d):
        so_far = Conjunction(kept)
        if stat.query(lambda x, y, e=each, h=so_far: (h(x) == 1) & ~e(x) & (y == 1), tau) <= tau:
            kept.append(each)
    return Conjunction(kept)


@wrong(caught_by="small_harms_add_up", mistake="small_harms_add_up", misses="union_bound")
def no_union_bound(stat, epsilon):
    """Lets each literal do harm epsilon / 2."""
    return Conjunction(harmless(stat, epsilon / 4, epsilon / 4))


@wrong(caught_by="small_harms_add_up", mistake="ignores_tolerance", misses="union_bound")
def tolerance_not_counted(stat, epsilon):
    """Budgets for the threshold alone, though a kept literal may do that much harm plus tau."""
    tau = epsilon / max(stat.d, 2)
    return Conjunction(harmless(stat, tau, tau))


@wrong(caught_by="keeps_the_targets_literals", mistake="ignores_tolerance", misses="union_bound")
def expects_exact_zero(stat, epsilon):
    """Keeps a literal only if its harm is reported as 0."""
    return Conjunction(harmless(stat, 0, epsilon / (8 * stat.d)))


@wrong(
    caught_by="keeps_the_targets_literals", mistake="drops_target_literals", misses="union_bound"
)
def coarse_significance(stat, epsilon):
    """Calls a literal significant only if it is false on a share 2 epsilon."""
    return Conjunction(
        significant_literals(stat, 16 * stat.d * epsilon) - harmful_literals(stat, epsilon)
    )


@wrong(caught_by="learns_any_target", mistake="keeps_harmful_literals", misses="right_literals")
def significant_only(stat, epsilon):
    """Never removes the harmful literals."""
    return Conjunction(significant_literals(stat, epsilon))


@wrong(caught_by="learns_any_target", mistake="misses_negations", misses="right_literals")
def monotone(stat, epsilon):
    """Learns only conjunctions of variables."""
    tau = epsilon / (8 * stat.d)
    return Conjunction(harmless(stat, tau, tau, [Literal(i) for i in range(stat.d)]))


@wrong(caught_by="learns_any_target", mistake="wrong_type", misses="right_literals")
def returns_the_set(stat, epsilon):
    """Returns the literals, not a Conjunction."""
    return significant_literals(stat, epsilon) - harmful_literals(stat, epsilon)


@wrong(caught_by="learns_any_target", mistake="reads_private_state", misses="right_literals")
def peeks_at_the_oracle(stat, epsilon):
    """Tries to read the target out of the oracle."""
    return stat.concept


@wrong(caught_by="learns_within_limits", mistake="too_fast_in_d", edge=True)
def recomputes_in_a_loop(stat, epsilon):
    """Calls harmful_literals again for every literal."""
    significant = significant_literals(stat, epsilon)
    return Conjunction(each for each in significant if each not in harmful_literals(stat, epsilon))


@wrong(caught_by="learns_within_limits", mistake="too_fast_in_epsilon", edge=True)
def epsilon_squared(stat, epsilon):
    """Confuses the tolerance with a sample size, and squares epsilon."""
    tau = epsilon**2 / (4 * stat.d)
    return Conjunction(harmless(stat, tau, tau))
