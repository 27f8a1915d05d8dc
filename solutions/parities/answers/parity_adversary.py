import random

import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import Parity, StatOracle, UniformDistribution, all_points
from sqkit.fourier import nth_parity, walsh_hadamard


class Book:
    """The parities that are left, and the steps that most adversaries share."""

    def __init__(self, d):
        self.d, self.x, self.left = d, all_points(d), np.ones(2**d, dtype=bool)

    def look(self, chi):
        ones = np.ones(len(self.x), dtype=int)
        positive, negative = chi(self.x, ones) * 1.0, chi(self.x, -ones) * 1.0
        return (positive + negative).mean() / 2, walsh_hadamard(negative - positive) / 2 / len(ones)

    def answer(self, chi, tau):
        blind, gaps = self.look(chi)
        self.left &= abs(gaps) <= tau
        return blind

    def answering(self, keeps):
        def answer(chi, tau):
            blind, gaps = self.look(chi)
            self.left &= keeps(gaps, tau)
            return blind

        return answer

    def errors(self, hypothesis):
        return (1 + walsh_hadamard(hypothesis(self.x)) / len(self.x)) / 2

    def farthest(self, hypothesis):
        return nth_parity(np.where(self.left, self.errors(hypothesis), -1).argmax(), self.d)


@right
def keeps_the_most(d):
    """Gives whichever answer keeps most parities, usually at the very end of some interval."""
    book = Book(d)

    def answer(chi, tau):
        blind, gaps = book.look(chi)
        values = np.sort(blind + gaps[book.left])
        kept = np.searchsorted(values, values + 2 * tau + 1e-12, "right") - np.arange(len(values))
        said = values[kept.argmax()] + tau
        book.left &= abs(blind + gaps - said) <= tau + 1e-11
        return said

    return [answer, book.farthest]


@right
def decides_at_the_end(d):
    """Only records the game, and then tries parities in random order by the definitions."""
    x, record = all_points(d), []

    def answer(chi, tau):
        blind = np.mean([chi(x, np.full(len(x), label)) for label in (1, -1)])
        record.append((chi, tau, blind))
        return blind

    def name_target(hypothesis):
        for mask in np.random.permutation(x):
            parity = Parity(np.flatnonzero(mask))
            y = parity(x)
            legal = all(abs(chi(x, y).mean() - said) <= tau for chi, tau, said in record)
            if legal and np.mean(hypothesis(x) != y) >= 0.25:
                return parity

    return answer, name_target


@right
def with_a_table(d):
    """Keeps the truth tables of the parities left, and chooses between the first two only."""
    x = all_points(d)
    tables = {s: x[:, x[s]].sum(axis=1) % 2 == 1 for s in range(2**d)}

    def answer(chi, tau):
        positive, negative = (chi(x, np.full(len(x), label)).astype(float) for label in (1, -1))
        blind = float(positive.mean() + negative.mean()) / 2
        for s, true in list(tables.items()):
            if abs(np.where(true, positive, negative).mean() - blind) > tau:
                del tables[s]
        return blind

    def name_target(hypothesis):
        s = max(list(tables)[:2], key=lambda s: np.sum(tables[s] != (hypothesis(x) > 0)))
        return Parity(np.flatnonzero(x[s]))

    return answer, name_target


@wrong(
    caught_by="defeats_adaptive_learners",
    mistake="answers_give_too_much_away",
    misses="blind_answers",
)
def follows_a_survivor(d):
    """Answers truthfully for the first parity that is left."""
    book = Book(d)

    def answer(chi, tau):
        blind, gaps = book.look(chi)
        gap = gaps[book.left.argmax()]
        book.left &= abs(gaps - gap) <= tau
        return blind + gap

    return answer, book.farthest


@wrong(caught_by="defeats_simple_learners", mistake="names_a_near_parity", misses="blind_answers")
def honest_oracle(d):
    """Fixes a random target at the start."""
    target = nth_parity(random.randrange(2**d), d)
    return StatOracle(target, UniformDistribution(d)).query, lambda hypothesis: target


@wrong(
    caught_by="defeats_adaptive_learners", mistake="answer_fits_no_parity", misses="blind_answers"
)
def always_one_half(d):
    """Takes every query to be a correlation."""
    book = Book(d)

    def answer(chi, tau):
        book.answer(chi, tau)
        return 0.5

    return answer, book.farthest


@wrong(
    caught_by="defeats_awkward_learners",
    mistake="answers_give_too_much_away",
    misses="blind_answers",
)
def sum_of_both_labels(d):
    """Does not halve the sum over the two labels."""
    book = Book(d)
    return lambda chi, tau: 2 * book.answer(chi, tau), book.farthest


@wrong(
    caught_by="defeats_simple_learners", mistake="names_a_ruled_out_parity", misses="blind_answers"
)
def no_records(d):
    """Names the farthest of all parities, whatever it has said."""
    book = Book(d)
    return lambda chi, tau: book.look(chi)[0], book.farthest


@wrong(
    caught_by="defeats_simple_learners", mistake="names_a_ruled_out_parity", misses="blind_answers"
)
def last_query_only(d):
    """Has = for &=."""
    book = Book(d)

    def answer(chi, tau):
        blind, gaps = book.look(chi)
        book.left = abs(gaps) <= tau
        return blind

    return answer, book.farthest


@wrong(
    caught_by="defeats_awkward_learners", mistake="names_a_ruled_out_parity", misses="blind_answers"
)
def low_bit_first(d):
    """Reads a parity's number from the wrong end."""
    book = Book(d)
    return book.answer, lambda h: Parity(d - 1 - i for i in book.farthest(h).indices)


@wrong(
    caught_by="defeats_awkward_learners", mistake="names_a_ruled_out_parity", misses="blind_answers"
)
def twice_the_tolerance(d):
    """Compares each gap with the interval's width."""
    book = Book(d)
    return book.answering(lambda gaps, tau: abs(gaps) <= 2 * tau), book.farthest


@wrong(caught_by="defeats_awkward_learners", mistake="one_sided", misses="blind_answers")
def no_absolute_value(d):
    """Rules out only values that are too high."""
    book = Book(d)
    return book.answering(lambda gaps, tau: gaps <= tau), book.farthest


@wrong(caught_by="defeats_awkward_learners", mistake="discards_ties", edge=True)
def strictly_inside(d):
    """Gives up a parity whose gap is exactly tau."""
    book = Book(d)
    return book.answering(lambda gaps, tau: abs(gaps) < tau), book.farthest


@wrong(
    caught_by="defeats_awkward_learners", mistake="discards_legal_parities", misses="blind_answers"
)
def doubled_gaps(d):
    """Has the gaps of a ±1 query."""
    book = Book(d)
    return book.answering(lambda gaps, tau: abs(2 * gaps) <= tau), book.farthest


@wrong(caught_by="defeats_awkward_learners", mistake="one_tolerance", edge=True)
def first_tolerance(d):
    """Takes every query to have the first one's tolerance."""
    book, tolerances = Book(d), []

    def answer(chi, tau):
        tolerances.append(tau)
        return book.answer(chi, tolerances[0])

    return answer, book.farthest


@wrong(caught_by="defeats_simple_learners", mistake="names_a_near_parity", misses="blind_answers")
def first_survivor(d):
    """Does not look at the hypothesis."""
    book = Book(d)
    return book.answer, lambda hypothesis: nth_parity(book.left.argmax(), d)


@wrong(caught_by="defeats_simple_learners", mistake="names_a_near_parity", misses="blind_answers")
def random_survivor(d):
    """Trusts that many parities are left."""
    book = Book(d)
    return book.answer, lambda h: nth_parity(np.random.choice(np.flatnonzero(book.left)), d)


@wrong(caught_by="defeats_simple_learners", mistake="names_a_near_parity", misses="blind_answers")
def transform_sign(d):
    """Takes the transform for a correlation with parities, and so names the nearest."""
    book = Book(d)
    return book.answer, lambda hypothesis: book.farthest(lambda x: -hypothesis(x))


@wrong(caught_by="defeats_awkward_learners", mistake="assumes_a_parity", misses="blind_answers")
def any_that_differs(d):
    """Names the first survivor that is not the hypothesis."""
    book = Book(d)
    return book.answer, lambda h: nth_parity((book.left & (book.errors(h) > 0)).argmax(), d)


@wrong(caught_by="defeats_awkward_learners", mistake="wants_more_than_a_quarter", edge=True)
def strictly_far(d):
    """Looks for an error above 1/4."""
    book = Book(d)
    return book.answer, lambda h: nth_parity(
        np.flatnonzero(book.left & (book.errors(h) > 0.25))[0], d
    )


@wrong(caught_by="defeats_simple_learners", mistake="wrong_type", misses="blind_answers")
def negates_the_hypothesis(d):
    """Names a concept that is far, but is no parity."""
    return Book(d).answer, lambda hypothesis: lambda x: -hypothesis(x)


@wrong(caught_by="defeats_simple_learners", mistake="wrong_type", misses="blind_answers")
def variable_out_of_range(d):
    """Names a parity that no query could have seen."""
    return Book(d).answer, lambda hypothesis: Parity([d])


@wrong(caught_by="defeats_simple_learners", mistake="wrong_type", misses="blind_answers")
def answers_nan(d):
    """No comparison with NaN is true, so none could find it too far off."""
    return lambda chi, tau: float("nan"), Book(d).farthest


@wrong(caught_by="defeats_awkward_learners", mistake="rounds_errors", edge=True)
def floor_division(d):
    """Divides the transform with //, so that all errors below 1/2 tie."""
    book = Book(d)

    def name_target(hypothesis):
        errors = (1 + walsh_hadamard(hypothesis(book.x)) // 2**d) / 2
        return nth_parity(np.where(book.left, errors, -1).argmax(), d)

    return book.answer, name_target


@wrong(caught_by="defeats_awkward_learners", mistake="loses_track", edge=True)
def divides_by_2d(d):
    """Has 2d for 2^d, so that from d = 7 an error can fall below the mark for ruled out."""
    book = Book(d)

    def name_target(hypothesis):
        errors = (1 + walsh_hadamard(hypothesis(book.x)) / (2 * d)) / 2
        return nth_parity(np.where(book.left, errors, -1).argmax(), d)

    return book.answer, name_target


@wrong(caught_by="defeats_awkward_learners", mistake="rules_out_by_another_value", edge=True)
def tidies_its_answer(d):
    """Rounds the blind value after it has ruled parities out by the exact one."""
    book = Book(d)
    answer = book.answering(lambda gaps, tau: abs(gaps) <= tau + 1e-12)
    return lambda chi, tau: round(answer(chi, tau), 6), book.farthest


@wrong(caught_by="defeats_awkward_learners", mistake="one_tolerance", edge=True)
def repeats_an_old_answer(d):
    """Answers a repeated query as before, and rules nothing out at its new tolerance."""
    book, last = Book(d), {}

    def answer(chi, tau):
        if last.get("chi") is not chi:
            last.update(chi=chi, said=book.answer(chi, tau))
        return last["said"]

    return answer, book.farthest
