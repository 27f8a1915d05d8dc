from sqcourse.authoring import right, wrong


@right
def every_time(stat, tau, queries):
    for _ in range(queries):
        stat.query(lambda x, y: ~x[:, -1], tau)


@right
def in_one_batch(stat, tau, queries):
    stat.query_many([lambda x, y: x.sum(axis=1) % 2] * queries, tau)


@right
def each_variable_in_turn(stat, tau, queries):
    for number in range(queries):
        if abs(stat.query(lambda x, y, i=number % stat.d: x[:, i], tau) - 0.5) > 1.01 * tau:
            break


@wrong(caught_by="exposes_the_union_bound", mistake="few_queries", misses="many_chances")
def asks_once(stat, tau, queries):
    stat.query(lambda x, y: x[:, 0], tau)


@wrong(caught_by="exposes_the_union_bound", mistake="steady_queries", misses="many_chances")
def asks_for_the_label(stat, tau, queries):
    for _ in range(queries):
        stat.query(lambda x, y: y == 1, tau)
