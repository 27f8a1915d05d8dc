import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import Conjunction, Literal, all_literals


def survivors(x, literals=None):
    return [each for each in literals or all_literals(x.shape[1]) if each(x).all()]


@right
def one_example_at_a_time(sample):
    """Crosses literals off in Python loops."""
    kept = set(all_literals(sample.points.shape[1]))
    for row, label in zip(sample.points, sample.labels, strict=True):
        if label == 1:
            kept -= {Literal(i, not value) for i, value in enumerate(row)}
    return Conjunction(kept)


@right
def constant_columns(sample):
    """Looks for columns that never change, and writes 'false' with two literals."""
    x = sample.points[sample.labels > 0]
    if not len(x):
        return Conjunction([Literal(0), Literal(0, False)])
    return Conjunction(Literal(i, x[0, i]) for i in np.flatnonzero((x == x[0]).all(axis=0)))


@right
def by_means(sample):
    """Keeps the literals whose mean harm is exactly 0."""
    literals = all_literals(sample.points.shape[1])
    if sample.size == 0:
        return Conjunction(literals)
    return Conjunction(e for e in literals if not sample.mean(lambda x, y, e=e: ~e(x) & (y == 1)))


@wrong(
    caught_by="finds_the_most_specific_conjunction",
    mistake="uses_negative_examples",
    misses="tightest_fit",
)
def labels_as_bools(sample):
    """Treats -1 as false, though Python takes it as true."""
    return Conjunction(survivors(sample.points[sample.labels.astype(bool)]))


@wrong(
    caught_by="finds_the_most_specific_conjunction", mistake="wrong_label", misses="tightest_fit"
)
def slides_encoding(sample):
    """Takes -1 for true, as the slides do."""
    return Conjunction(survivors(sample.points[sample.labels == -1]))


@wrong(
    caught_by="finds_the_most_specific_conjunction",
    mistake="misses_negations",
    misses="tightest_fit",
)
def monotone(sample):
    """Starts from the variables alone."""
    variables = [Literal(i) for i in range(sample.points.shape[1])]
    return Conjunction(survivors(sample.points[sample.labels == 1], variables))


@wrong(caught_by="finds_the_most_specific_conjunction", mistake="wrong_sign", misses="tightest_fit")
def removes_the_true_literal(sample):
    """Crosses off what an example satisfies."""
    return Conjunction(survivors(~sample.points[sample.labels == 1]))


@wrong(
    caught_by="finds_the_most_specific_conjunction",
    mistake="rejects_a_positive",
    misses="tightest_fit",
)
def returns_inside_the_loop(sample):
    """Stops after the first positive example."""
    return Conjunction(survivors(sample.points[sample.labels == 1][:1]))


@wrong(caught_by="eliminates_on_any_sample", mistake="no_positive_examples", edge=True)
def empty_for_false(sample):
    """Believes that the empty conjunction is false."""
    x = sample.points[sample.labels == 1]
    return Conjunction(survivors(x) if len(x) else [])


@wrong(caught_by="eliminates_on_any_sample", mistake="ignores_rare_examples", edge=True)
def forgives_outliers(sample):
    """Keeps a literal that under 1% of the examples contradict."""
    literals = all_literals(sample.points.shape[1])
    return Conjunction(
        e for e in literals if sample.mean(lambda x, y, e=e: ~e(x) & (y == 1)) < 0.01
    )


@wrong(caught_by="eliminates_on_any_sample", mistake="sample_too_large", edge=True)
def lists_the_rows(sample):
    """Expands a billion examples."""
    x, y = sample.rows()
    return Conjunction(survivors(x[y == 1]))


@wrong(caught_by="finds_the_most_specific_conjunction", mistake="wrong_type", misses="tightest_fit")
def returns_the_literals(sample):
    """Returns a list."""
    return survivors(sample.points[sample.labels == 1])


@wrong(caught_by="eliminates_on_any_sample", mistake="rejects_a_positive", edge=True)
def first_thousands(sample):
    """Takes 5,000 positive rows to be enough."""
    return Conjunction(survivors(sample.points[sample.labels == 1][:5000]))


@wrong(caught_by="eliminates_on_any_sample", mistake="rejects_a_positive", edge=True)
def takes_zeros_for_nothing(sample):
    """Takes positives that hold no 1 for no positives."""
    rows = sample.points[sample.labels == 1]
    literals = all_literals(sample.points.shape[1])
    return Conjunction(each for each in literals if not rows.any() or each(rows).all())
