import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import Rectangle, to_coordinates


def box(z, bits):
    if len(z) == 0:
        return Rectangle.empty(z.shape[1], bits)
    return Rectangle(z.min(axis=0), z.max(axis=0), bits)


def positives(sample, bits):
    return to_coordinates(sample.points, bits)[sample.labels == 1]


@right
def grows_from_nothing(sample, bits):
    """Starts inside out, and decodes the bits itself."""
    k = sample.points.shape[1] // bits
    low, high = [2**bits] * k, [-1] * k
    for row in sample.points[sample.labels == 1]:
        for i in range(k):
            value = int("".join(str(int(b)) for b in row[i * bits : (i + 1) * bits]), 2)
            low[i], high[i] = min(low[i], value), max(high[i], value)
    return Rectangle(low, high, bits)


@right
def masked_reductions(sample, bits):
    """Needs no special case."""
    z, mask = to_coordinates(sample.points, bits), (sample.labels == 1)[:, None]
    return Rectangle(z.min(0, where=mask, initial=2**bits), z.max(0, where=mask, initial=0), bits)


@right
def by_sorting(sample, bits):
    """Takes the ends of each sorted column, and puts 'empty' off the grid."""
    z = np.sort(positives(sample, bits), axis=0)
    if not len(z):
        return Rectangle([-5] * z.shape[1], [-2] * z.shape[1], bits)
    return Rectangle(tuple(z[0]), tuple(z[-1]), bits)


@wrong(
    caught_by="finds_the_tightest_rectangle",
    mistake="uses_negative_examples",
    misses="tightest_fit",
)
def boxes_everything(sample, bits):
    """Never looks at the labels."""
    return box(to_coordinates(sample.points, bits), bits)


@wrong(caught_by="finds_the_tightest_rectangle", mistake="off_by_one", misses="tightest_fit")
def half_open(sample, bits):
    """Treats the high end as excluded."""
    found = box(positives(sample, bits), bits)
    return Rectangle(found.low, np.add(found.high, 1), bits)


@wrong(caught_by="finds_the_tightest_rectangle", mistake="not_tightest", misses="tightest_fit")
def low_starts_at_zero(sample, bits):
    """Starts the running minimum at 0."""
    z = positives(sample, bits)
    return Rectangle(z.min(axis=0, initial=0), z.max(axis=0, initial=0), bits)


@wrong(
    caught_by="finds_the_tightest_rectangle", mistake="rejects_a_positive", misses="tightest_fit"
)
def extreme_rows(sample, bits):
    """Takes the least and the greatest row, in dictionary order."""
    rows = positives(sample, bits).tolist()
    return Rectangle(min(rows), max(rows), bits)


@wrong(caught_by="finds_the_tightest_rectangle", mistake="wrong_type", misses="tightest_fit")
def wrong_axis(sample, bits):
    """Reduces along each row."""
    return box(positives(sample, bits).T, bits)


@wrong(caught_by="boxes_any_sample", mistake="no_positive_examples", edge=True)
def needs_a_positive(sample, bits):
    """Takes the minimum of nothing."""
    z = positives(sample, bits)
    return Rectangle(z.min(axis=0), z.max(axis=0), bits)


@wrong(caught_by="boxes_any_sample", mistake="rounded_to_float", edge=True)
def through_floats(sample, bits):
    """Converts to floats so as to start from infinity."""
    return box(positives(sample, bits).astype(float), bits)
