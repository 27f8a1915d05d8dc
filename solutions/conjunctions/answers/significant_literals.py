import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import Literal, all_literals


def falsity(stat, literal, tau):
    return stat.query(lambda x, y: ~literal(x), tau)


@right
def one_query_a_variable(stat, epsilon):
    """One answer serves a variable and its negation. Returns a list."""
    theta = epsilon / (8 * stat.d)
    found = []
    for i in range(stat.d):
        true = stat.query(lambda x, y, i=i: x[:, i], theta / 2)
        found += [Literal(i)] * (1 - true > theta) + [Literal(i, False)] * (true > theta)
    return found


@right
def finest_tolerance_and_loops(stat, epsilon):
    """Uses the smallest tolerance allowed, another threshold, and a loop over the rows."""
    return frozenset(
        Literal(i, sign)
        for i in np.arange(stat.d)
        for sign in (np.True_, np.False_)
        if stat.query(
            lambda x, y, i=i, sign=sign: [float(row[i] != sign) for row in x],
            np.float64(epsilon) / 64 / stat.d,
        )
        >= 0.7 * epsilon / (8 * stat.d)
    )


@right
def every_query_allowed(stat, epsilon):
    """Asks each query four times, which is exactly the limit, and takes the median."""
    theta = epsilon / (8 * stat.d)
    return tuple(
        each
        for each in all_literals(stat.d)
        if np.median([falsity(stat, each, theta / 3) for _ in range(4)]) > theta
    )


@wrong(
    caught_by="significant_at_the_band_edges",
    mistake="tolerance_too_large",
    misses="room_for_the_oracle",
)
def tolerance_equals_threshold(stat, epsilon):
    """Asks with tau = theta, as if the answers identified the literals exactly."""
    theta = epsilon / (8 * stat.d)
    return {each for each in all_literals(stat.d) if falsity(stat, each, theta) > theta}


@wrong(
    caught_by="significant_at_the_band_edges",
    mistake="ignores_tolerance",
    misses="room_for_the_oracle",
)
def threshold_at_the_upper_edge(stat, epsilon):
    """Copies the contract's 3 theta / 2 as the threshold."""
    theta = epsilon / (8 * stat.d)
    return {each for each in all_literals(stat.d) if falsity(stat, each, theta / 8) > 1.5 * theta}


@wrong(
    caught_by="significant_at_the_band_edges",
    mistake="ignores_tolerance",
    misses="room_for_the_oracle",
)
def threshold_at_the_lower_edge(stat, epsilon):
    """Copies the contract's theta / 2 as the threshold."""
    theta = epsilon / (8 * stat.d)
    return {each for each in all_literals(stat.d) if falsity(stat, each, theta / 8) >= theta / 2}


@wrong(
    caught_by="significant_at_the_band_edges",
    mistake="threshold_too_high",
    misses="right_probability",
)
def theta_without_d(stat, epsilon):
    """Drops d from theta."""
    theta = epsilon / 8
    return {each for each in all_literals(stat.d) if falsity(stat, each, theta / 2) > theta}


@wrong(
    caught_by="finds_significant_literals", mistake="misses_negations", misses="right_probability"
)
def variables_only(stat, epsilon):
    """Forgets the negated literals."""
    theta = epsilon / (8 * stat.d)
    return {each for each in map(Literal, range(stat.d)) if falsity(stat, each, theta / 2) > theta}


@wrong(
    caught_by="finds_significant_literals",
    mistake="measures_true_not_false",
    misses="right_probability",
)
def counts_true(stat, epsilon):
    """Measures P[true]."""
    theta = epsilon / (8 * stat.d)
    return {each for each in all_literals(stat.d) if falsity(stat, ~each, theta / 2) > theta}


@wrong(caught_by="finds_significant_literals", mistake="asks_nothing", misses="right_probability")
def everything(stat, epsilon):
    """Returns every literal without asking."""
    return set(all_literals(stat.d))


@wrong(caught_by="finds_significant_literals", mistake="bad_query", misses="right_probability")
def written_for_one_row(stat, epsilon):
    """Indexes x as if it were one example."""
    theta = epsilon / (8 * stat.d)
    return {
        each
        for each in all_literals(stat.d)
        if stat.query(lambda x, y, e=each: x[e.index] != e.positive, theta / 2) > theta
    }


@wrong(caught_by="significant_within_limits", mistake="too_fast_in_d", edge=True)
def tolerance_shrinks_with_d_squared(stat, epsilon):
    """Divides the tolerance by d twice."""
    theta = epsilon / (8 * stat.d)
    return {
        each for each in all_literals(stat.d) if falsity(stat, each, theta / 2 / stat.d) > theta
    }


@wrong(caught_by="significant_at_the_band_edges", edge=True)
def each_label_alone(stat, epsilon):
    """Tests the mass on each label by itself, and never adds the two."""
    theta = epsilon / (8 * stat.d)

    def is_large(literal, label):
        return stat.query(lambda x, y: ~literal(x) & (y == label), theta / 2) > theta

    return {each for each in all_literals(stat.d) if is_large(each, 1) or is_large(each, -1)}
