import numpy as np

from sqcourse.authoring import right, wrong


def at(chi, x, label):
    return chi(x, np.full(len(x), label))


@right
def g_from_f(chi):
    """Finds g as what f leaves over at y = +1, and returns a list."""

    def f(x):
        return 0.5 * at(chi, x, 1) + 0.5 * at(chi, x, -1)

    return [f, lambda x: at(chi, x, 1) - f(x)]


@right
def python_lists(chi):
    """One row at a time, with float labels."""

    def values(x):
        return [[float(chi(row[None], np.array([y]))[0]) for y in (1.0, -1.0)] for row in x]

    return (
        lambda x: [(plus + minus) / 2 for plus, minus in values(x)],
        lambda x: [(plus - minus) / 2 for plus, minus in values(x)],
    )


@right
def solves_the_equations(chi):
    """Callable objects that solve the two linear equations."""

    class Part:
        def __init__(self, row):
            self.row = row

        def __call__(self, x):
            sides = np.array([at(chi, x, 1), at(chi, x, -1)], dtype=float)
            return np.linalg.solve([[1, 1], [1, -1]], sides)[self.row]

    return Part(0), Part(1)


@wrong(caught_by="decomposes_every_query", mistake="not_a_decomposition", misses="two_labels")
def sign_of_slide_11(chi):
    """Adds the two terms of the correlation."""

    def f(x):
        return at(chi, x, 1) / 2 + at(chi, x, -1) / 2

    return f, f


@wrong(caught_by="decomposes_every_query", mistake="g_negated", misses="two_labels")
def true_is_minus_one(chi):
    """Keeps the slides' encoding of the labels."""
    return (
        lambda x: at(chi, x, -1) / 2 + at(chi, x, 1) / 2,
        lambda x: at(chi, x, -1) / 2 - at(chi, x, 1) / 2,
    )


@wrong(caught_by="decomposes_every_query", mistake="parts_swapped", misses="two_labels")
def g_first(chi):
    """Returns (g, f)."""
    return (
        lambda x: at(chi, x, 1) / 2 - at(chi, x, -1) / 2,
        lambda x: at(chi, x, 1) / 2 + at(chi, x, -1) / 2,
    )


@wrong(caught_by="decomposes_every_query", mistake="part_doubled", misses="two_labels")
def g_not_halved(chi):
    """Takes the whole difference."""
    return (
        lambda x: at(chi, x, 1) / 2 + at(chi, x, -1) / 2,
        lambda x: 1.0 * at(chi, x, 1) - at(chi, x, -1),
    )


@wrong(caught_by="decomposes_every_query", mistake="not_a_decomposition", misses="two_labels")
def for_labels_zero_and_one(chi):
    """The split that would be right if y were 0 or 1."""
    return lambda x: 1.0 * at(chi, x, -1), lambda x: 1.0 * at(chi, x, 1) - at(chi, x, -1)


@wrong(caught_by="decomposes_every_query", mistake="bool_arithmetic", edge=True)
def subtracts_bools(chi):
    """The right formulas, on whatever type chi returns."""
    return (
        lambda x: (at(chi, x, 1) + at(chi, x, -1)) / 2,
        lambda x: (at(chi, x, 1) - at(chi, x, -1)) / 2,
    )


@wrong(caught_by="decomposes_every_query", mistake="bool_arithmetic", edge=True)
def adds_bools(chi):
    """Mends the subtraction, which raised, and not the addition, which did not."""
    return (
        lambda x: (at(chi, x, 1) + at(chi, x, -1)) / 2,
        lambda x: (at(chi, x, 1).astype(float) - at(chi, x, -1)) / 2,
    )


@wrong(caught_by="decomposes_every_query", mistake="bad_argument", misses="two_labels")
def one_label_for_all_rows(chi):
    """Passes a number where the labels belong."""
    return lambda x: chi(x, 1) / 2 + chi(x, -1) / 2, lambda x: chi(x, 1) / 2 - chi(x, -1) / 2


@wrong(caught_by="decomposes_every_query", mistake="fails_special_case", edge=True)
def faint_labels_are_none(chi):
    """Takes g for 0 when the label moves no value by a thousandth."""

    def g(x):
        ones = np.ones(len(x), dtype=int)
        half = (chi(x, ones) * 1.0 - chi(x, -ones)) / 2
        return half * (abs(half).max() > 1e-3)

    return lambda x: chi(x, np.ones(len(x), dtype=int)) - g(x), g


@wrong(caught_by="decomposes_every_query", mistake="fails_on_one_row", edge=True)
def squeezes_its_values(chi):
    """Drops the axis of a single row."""

    def at(x, label):
        return np.squeeze(chi(x, np.full(len(x), label)) * 1.0)

    return lambda x: (at(x, 1) + at(x, -1)) / 2, lambda x: (at(x, 1) - at(x, -1)) / 2
