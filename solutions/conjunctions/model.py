from sqkit import Conjunction, Literal, StatOracle, all_literals


def significant_literals(stat: StatOracle, epsilon: float) -> set[Literal]:
    """The literals that are false on a noticeable share of all examples.

    With theta = epsilon / (8 d): include each literal whose P[false] exceeds
    3 theta / 2, and none whose P[false] is below theta / 2.
    """
    ### BEGIN SOLUTION
    theta = epsilon / (8 * stat.d)
    significant = set()
    for literal in all_literals(stat.d):
        # An answer within theta / 2 is above theta for one side of the band, below for the other.
        if stat.query(lambda x, y, literal=literal: ~literal(x), theta / 2) > theta:
            significant.add(literal)
    return significant
    ### END SOLUTION


def harmful_literals(stat: StatOracle, epsilon: float) -> set[Literal]:
    """The literals for which "false, and the label is positive" has a noticeable probability.

    With theta = epsilon / (8 d): include each literal whose P[false and positive]
    exceeds 3 theta / 2, and none whose P[false and positive] is below theta / 2.
    """
    ### BEGIN SOLUTION
    theta = epsilon / (8 * stat.d)
    harmful = set()
    for literal in all_literals(stat.d):
        if stat.query(lambda x, y, literal=literal: ~literal(x) & (y == 1), theta / 2) > theta:
            harmful.add(literal)
    return harmful
    ### END SOLUTION


def learn_conjunction(stat: StatOracle, epsilon: float) -> Conjunction:
    """A conjunction whose error is at most epsilon.

    This must hold for every target conjunction, every distribution, and every
    way of answering that stays within the tolerances you ask for.
    """
    ### BEGIN SOLUTION
    return Conjunction(significant_literals(stat, epsilon) - harmful_literals(stat, epsilon))
    ### END SOLUTION
