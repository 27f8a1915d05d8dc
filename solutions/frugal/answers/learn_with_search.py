import math

from sqcourse.authoring import right, wrong

from ..model import learn_from_one_sample, passes_test


def sizes(examples, epsilon, eta, growth=2):
    size, unit = 10 / epsilon, (epsilon * (1 - 2 * eta)) ** -2
    while size < 50 * examples.d**2 * unit:
        yield math.ceil(size)
        size *= growth


@right
def by_squares(search, examples, epsilon, delta, eta):
    for number, size in enumerate(sizes(examples, epsilon, eta, 4), 1):
        found = search(examples.draw(size))
        if passes_test(found, examples, epsilon, delta / (4 * number**2), eta):
            return found
    return learn_from_one_sample(examples, epsilon, delta / 2, eta)


@right
def equal_shares(search, examples, epsilon, delta, eta):
    planned = list(sizes(examples, epsilon, eta, 3))
    for size in planned:
        found = search(examples.draw(size))
        if passes_test(found, examples, epsilon, delta / (len(planned) + 1), eta):
            return found
    return learn_from_one_sample(examples, epsilon, delta / (len(planned) + 1), eta)


@right
def tests_each_result_once(search, examples, epsilon, delta, eta):
    tried = []
    for size in sizes(examples, epsilon, eta):
        found = search(examples.draw(size))
        if found not in tried:
            tried.append(found)
            if passes_test(found, examples, epsilon, delta / 2 ** (len(tried) + 1), eta):
                return found
    return learn_from_one_sample(examples, epsilon, delta / 2, eta)


@wrong(caught_by="trusts_no_search", mistake="trusts_the_search", misses="tests_and_falls_back")
def returns_the_last(search, examples, epsilon, delta, eta):
    for size in sizes(examples, epsilon, eta, 4):
        found = search(examples.draw(size))
        if passes_test(found, examples, epsilon, delta / 100, eta):
            break
    return found


@wrong(caught_by="uses_the_search", mistake="search_not_given_enough", edge=True)
def searches_once(search, examples, epsilon, delta, eta):
    found = search(examples.draw(1000))
    if passes_test(found, examples, epsilon, delta / 2, eta):
        return found
    return learn_from_one_sample(examples, epsilon, delta / 2, eta)
