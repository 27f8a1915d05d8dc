import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import all_literals


def harm(stat, literal, tau, label=1):
    return stat.query(lambda x, y: ~literal(x) & (y == label), tau)


@right
def by_subtraction(stat, epsilon):
    """P[positive] - P[true and positive], with the tolerance split between them."""
    theta = epsilon / (8 * stat.d)
    positive = stat.query(lambda x, y: (1 + y) / 2, theta / 4)
    return [
        each
        for each in all_literals(stat.d)
        if positive - stat.query(lambda x, y, e=each: e(x) * (y > 0), theta / 4) > theta
    ]


@right
def by_correlation(stat, epsilon):
    """A query that ignores the label, and a correlational one."""
    theta = epsilon / (8 * stat.d)
    for each in all_literals(stat.d):
        false = stat.query(lambda x, y, e=each: ~e(x), theta / 2)
        if (false + stat.correlation(lambda x, e=each: ~e(x), theta / 2)) / 2 > theta:
            yield each


@right
def in_one_batch(stat, epsilon):
    """Asks all queries at once, and returns an array of literals."""
    theta, literals = epsilon / (8 * stat.d), np.array(all_literals(stat.d))
    queries = [lambda x, y, e=each: np.where(e(x), 0, y == 1) for each in literals]
    print("asking", len(queries), "queries")
    return literals[stat.query_many(queries, theta / 4) >= 1.2 * theta]


@wrong(caught_by="finds_harmful_literals", mistake="ignores_label", misses="right_probability")
def any_label(stat, epsilon):
    """Counts negative examples too."""
    theta = epsilon / (8 * stat.d)
    return {
        each
        for each in all_literals(stat.d)
        if stat.query(lambda x, y, e=each: ~e(x), theta / 2) > theta
    }


@wrong(caught_by="finds_harmful_literals", mistake="wrong_label", misses="right_probability")
def slides_encoding(stat, epsilon):
    """Takes -1 for true, as in the ±1 encoding of some slides."""
    theta = epsilon / (8 * stat.d)
    return {each for each in all_literals(stat.d) if harm(stat, each, theta / 2, -1) > theta}


@wrong(caught_by="finds_harmful_literals", mistake="returns_complement", misses="right_probability")
def harmless(stat, epsilon):
    """Has the comparison backwards."""
    theta = epsilon / (8 * stat.d)
    return {each for each in all_literals(stat.d) if harm(stat, each, theta / 2) <= theta}


@wrong(caught_by="finds_harmful_literals", mistake="bad_query", misses="right_probability")
def multiplies_by_the_label(stat, epsilon):
    """Treats the labels as 0 and 1, so the query goes negative."""
    theta = epsilon / (8 * stat.d)
    return {
        each
        for each in all_literals(stat.d)
        if stat.query(lambda x, y, e=each: ~e(x) * y, theta / 2) > theta
    }


@wrong(
    caught_by="harmful_at_the_band_edges", mistake="threshold_too_low", misses="right_probability"
)
def conditional_probability(stat, epsilon):
    """Measures P[false | positive]."""
    theta = epsilon / (8 * stat.d)
    positive = stat.query(lambda x, y: y == 1, theta / 8)
    return {each for each in all_literals(stat.d) if harm(stat, each, theta / 8) > theta * positive}


@wrong(
    caught_by="harmful_at_the_band_edges", mistake="ignores_tolerance", misses="room_for_the_oracle"
)
def subtraction_doubles_the_error(stat, epsilon):
    """Adds two answers, each with the whole tolerance."""
    theta = epsilon / (8 * stat.d)
    return {
        each
        for each in all_literals(stat.d)
        if stat.query(lambda x, y, e=each: ~e(x), theta / 2)
        + stat.query(lambda x, y, e=each: e(x) | (y == 1), theta / 2)
        > 1 + theta
    }


@wrong(caught_by="harmful_within_limits", mistake="tolerance_too_fine", edge=True)
def nearly_exact(stat, epsilon):
    """Avoids thinking about the tolerance by making it tiny."""
    theta = epsilon / (8 * stat.d)
    return {each for each in all_literals(stat.d) if harm(stat, each, 1e-9) > theta}


@wrong(caught_by="harmful_within_limits", mistake="too_many_queries", edge=True)
def averages_repeats(stat, epsilon):
    """Asks each query five times, hoping that the errors cancel."""
    theta = epsilon / (8 * stat.d)
    return {
        each
        for each in all_literals(stat.d)
        if np.mean([harm(stat, each, theta / 2) for _ in range(5)]) > theta
    }
