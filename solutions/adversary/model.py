import numpy as np

from sqkit import Conjunction, FiniteDistribution, Literal, StatOracle, all_points, error


def break_averaging(d: int, epsilon: float, repeats: int) -> tuple:
    """An attack (target, distribution, way) that breaks `averaging`."""
    ### BEGIN SOLUTION
    # Every answer is at least tau, and so is their mean. That is above theta, so x0 is dropped.
    points = [[True] * d, [False] * d]
    return Conjunction([Literal(0)]), FiniteDistribution(points), "up"
    ### END SOLUTION


def break_loose_tolerance(d: int, epsilon: float, share: float) -> tuple:
    """An attack (target, distribution, way) that breaks `loose_tolerance`."""
    ### BEGIN SOLUTION
    # Each x_i has harm 1.1 epsilon / d, which is below 2 tau. So all are kept.
    points = ~np.eye(d + 1, d, k=-1, dtype=bool)  # 11…1, and then its neighbours
    weights = [1 - 1.1 * epsilon] + [1.1 * epsilon / d] * d
    return Conjunction([]), FiniteDistribution(points, weights), "down"
    ### END SOLUTION


def break_conditional(d: int, epsilon: float, share: float) -> tuple:
    """An attack (target, distribution, way) that breaks `conditional`."""
    ### BEGIN SOLUTION
    # A harm of 0 is answered with tau. That is too much for a literal that is false on less
    # than about 1 / (8 share) of the mass, so every literal of the target is dropped.
    points = ~np.eye(d + 1, d, k=-1, dtype=bool)  # 11…1, and then its neighbours
    weights = [1 - 1.1 * epsilon] + [1.1 * epsilon / d] * d
    return Conjunction(Literal(i) for i in range(d)), FiniteDistribution(points, weights), "up"
    ### END SOLUTION


def break_no_union_bound(stat: StatOracle, tau: float, queries: int) -> None:
    """Ask at most `queries` queries, so that `no_union_bound` is off by more than tau on one."""
    ### BEGIN SOLUTION
    for _ in range(queries):
        if abs(stat.query(lambda x, y: x[:, 0], tau) - 0.5) > 1.001 * tau:  # a fair coin
            return
    ### END SOLUTION


def break_reused_sample(stat: StatOracle, tau: float, queries: int) -> None:
    """Ask at most `queries` queries, so that `reused_sample` is off by more than tau on one."""
    ### BEGIN SOLUTION
    points = all_points(stat.d)
    shares = [stat.query(lambda x, y, p=point: (x == p).all(axis=1), tau) for point in points]
    common = points[np.array(shares) > 1 / len(points)]
    # Each of these points is a little too common in the sample, and the excesses add up.
    stat.query(lambda x, y: (x[:, None] == common).all(axis=2).any(axis=1), tau)
    ### END SOLUTION


def break_wrong_rate(tau: float, eta: float, guess: float) -> tuple:
    """(target, distribution, chi), for which `wrong_rate` is off by more than tau."""
    ### BEGIN SOLUTION
    # The label's part is scaled by s / s'. Make it as large as keeps the estimate at most 1.
    lean = min(1, (1 - 2 * guess) / (1 - 2 * eta))
    return Conjunction([]), FiniteDistribution([[True]]), lambda x, y: (1 + lean * y) / 2
    ### END SOLUTION


def convict(learner, d: int, epsilon: float, rng: np.random.Generator) -> tuple | None:
    """An attack (target, distribution, way) that breaks `learner`, or None."""

    ### BEGIN SOLUTION
    def star(masses, sign):
        """The point that is `sign` everywhere, with the mass that its neighbours leave."""
        centre = np.full(d, sign)
        points = np.vstack([centre, centre ^ np.eye(d, dtype=bool)])
        return FiniteDistribution(points, [1 - masses.sum(), *masses])

    just_over, attacks = np.full(d, 1.02 * epsilon / d), []
    for sign in (True, False):
        full = Conjunction(Literal(i, sign) for i in range(d))
        attacks += [
            (Conjunction([]), star(just_over, sign), "down"),  # small harms
            (full, star(just_over, sign), "up"),  # literals that look harmful
            (full, star(just_over, sign), "down"),  # few negatives, and small losses
            (full, star(1 / d - just_over, sign), "down"),  # few positives
            (Conjunction([Literal(0), ~Literal(0)]), star(0 * just_over, sign), "exact"),
        ]
    attacks += [(full, star(alone / 2, False), "exact") for alone in np.eye(d)]
    for target, distribution, way in attacks:
        if error(learner.run(target, distribution, way), target, distribution) > epsilon:
            return target, distribution, way
    return None
    ### END SOLUTION
