from sqcourse.authoring import right, wrong
from sqkit import StatOracle


@right
def from_the_negatives(stat: StatOracle, tau: float) -> float:
    return 1 - stat.query(lambda x, y: y == -1, tau)


@wrong(caught_by="with_pushed_answers", mistake="off_by_more_than_tau")
def with_twice_the_tolerance(stat: StatOracle, tau: float) -> float:
    return stat.query(lambda x, y: y == 1, 2 * tau)
