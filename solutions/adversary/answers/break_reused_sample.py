import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import (
    TableQuery,
    all_points,
)


def table(values):
    return TableQuery([values, values])


@right
def by_tables(stat, tau, queries):
    shares = np.array([stat.query(table(row), tau) for row in np.eye(2**stat.d)])
    stat.query(table(shares < shares.mean()), tau)


@right
def by_running_totals(stat, tau, queries):
    size = 2**stat.d
    totals = [stat.query(table(np.arange(size) <= last), tau) for last in range(size)]
    stat.query(table(np.diff([0, *totals]) > 1 / size), tau)


@right
def by_parities(stat, tau, queries):
    points = all_points(stat.d).astype(int)
    odd = points @ points.T % 2
    leans = np.array([stat.query(table(row), tau) - row.mean() for row in odd])
    stat.query(table(leans @ (2 * odd - 1) > 0), tau)


@wrong(caught_by="overfits_the_sample", mistake="no_overfitting", misses="adaptivity")
def fixed_in_advance(stat, tau, queries):
    for _ in range(8):
        stat.query(table(np.random.permutation(2**stat.d) % 2), tau)


@wrong(caught_by="overfits_the_sample", mistake="no_overfitting", misses="adaptivity")
def ten_points(stat, tau, queries):
    rows = np.eye(2**stat.d)[:10]
    shares = np.array([stat.query(table(row), tau) for row in rows])
    stat.query(table(rows[shares > 2.0**-stat.d].sum(axis=0)), tau)
