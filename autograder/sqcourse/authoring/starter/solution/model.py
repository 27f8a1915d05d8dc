from sqkit import StatOracle


def positive_rate(stat: StatOracle, tau: float) -> float:
    """P[c(x) = +1], to within tau."""
    ### BEGIN SOLUTION
    return stat.query(lambda x, y: y == 1, tau)
    ### END SOLUTION
