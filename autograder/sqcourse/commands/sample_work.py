"""Answers to `conjunctions` for the demo's fictional students. A language model wrote them."""

ORIGINAL = {
    "significant_literals": """def significant_literals(stat, epsilon):
    cutoff = epsilon / stat.d / 8
    kept = []
    for column in range(stat.d):
        # one question settles both signs, since the two chances add up to one
        ones = stat.query(lambda x, y: x[:, column], 0.4 * cutoff)
        kept += [Literal(column)] * (1 - ones > cutoff) + [~Literal(column)] * (ones > cutoff)
    return set(kept)""",
    "proof_error": r"""Start from $S$ and throw away whatever is in $H$. I split the blame for each
mistake among the literals. A positive point gets turned away only when some surviving literal
vetoes it, and a survivor vetoes at most $3\theta/2$ of the mass. A negative point sneaks through
only when we forgot a literal of the target. Such a literal never vetoes a positive point, so it was
lost for being outside $S$, and it lets at most $3\theta/2$ sneak through. Nobody is blamed
twice, so the bill comes to $2d \cdot 3\theta/2 < \varepsilon$.""",
    "proof_one_query": r"""Ask each literal how much positive mass it would veto, and hire it
when the reply is at most $\tau$. The target's own literals veto none, so even a spiteful oracle
cannot get them fired, and every negative point stays locked out. Anyone else whom we hire by
accident does damage of at most $2\tau$, and there are only $2d$ applicants.""",
}

COPY = {
    "significant_literals": """def significant_literals(stat, epsilon):
    result = []
    theta = epsilon / stat.d / 8
    for i in range(stat.d):

        def is_set(x, y):
            return x[:, i]

        p = stat.query(is_set, theta * 0.4)
        result += [Literal(i)] * (theta < 1 - p) + [~Literal(i)] * (theta < p)
    return set(result)""",
    "proof_error": """We start from A and throw away whatever is in B, and split the blame for every
mistake among the literals. A negative point sneaks through only if we forgot a literal of the
target. Such a literal never vetoes a positive point, hence it was lost for being outside A, and it
lets at most 3θ/2 sneak through. A positive point gets turned away only when a surviving literal
vetoes it, and a survivor vetoes at most 3θ/2 of the mass. Nobody is blamed twice, therefore the
bill comes to 2d·3θ/2 < ε.""",
    "proof_one_query": """We ask each literal how much positive mass it would veto and hire it
if the reply is at most t. The target's own literals veto none, thus even a nasty oracle cannot
get them fired, and all negative points stay locked out. Anyone else that we hire by accident does
damage of at most 2t, and there are just 2d applicants.""",
}
