import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqkit import (
    CNF,
    DNF,
    Clause,
    Conjunction,
    DecisionList,
    FiniteDistribution,
    Literal,
    Parity,
    ProductDistribution,
    Rectangle,
    TableConcept,
    TableQuery,
    UniformDistribution,
    all_literals,
    all_points,
    error,
    from_coordinates,
    from_slides,
    query_from_slides,
    signs,
    to_coordinates,
    to_slides,
)

X = all_points(4)
literal = st.sampled_from(all_literals(4))
group = st.lists(literal, max_size=4)
A, B, C = Literal(0), Literal(1), Literal(2)


def true(each, row):
    return row[each.index] == each.positive


def agrees(formula, by_row):
    labels = formula(X)
    return labels.dtype == np.int64 and labels.tolist() == [1 if by_row(r) else -1 for r in X]


@given(group)
def test_conjunctions_and_clauses_match_their_definitions(literals):
    assert agrees(Conjunction(iter(literals)), lambda row: all(true(e, row) for e in literals))
    assert agrees(Clause(literals), lambda row: any(true(e, row) for e in literals))


@given(st.lists(group, max_size=4))
def test_normal_forms_match_their_definitions(groups):
    assert agrees(CNF(groups), lambda r: all(any(true(e, r) for e in g) for g in groups))
    assert agrees(DNF(groups), lambda r: any(all(true(e, r) for e in g) for g in groups))


@given(st.lists(st.tuples(literal, st.sampled_from([1, -1])), max_size=5), st.sampled_from([1, -1]))
def test_the_first_true_rule_decides(rules, default):
    formula = DecisionList(rules, default)
    assert agrees(formula, lambda r: next((b for e, b in rules if true(e, r)), default) == 1)


@given(st.sets(st.integers(0, 3)))
def test_a_parity_counts_true_variables(indices):
    assert agrees(Parity(indices), lambda row: sum(int(row[i]) for i in indices) % 2)


@given(st.integers(1, 62), st.data())
def test_coordinates_survive_a_round_trip(bits, data):
    z = [[data.draw(st.integers(0, 2**bits - 1)) for _ in range(2)]]
    assert to_coordinates(from_coordinates(z, bits), bits).tolist() == z


def test_the_high_bit_comes_first():
    assert to_coordinates(X, 4).ravel().tolist() == list(range(16))
    assert X[8].tolist() == [True, False, False, False]
    inside = Rectangle([1, 2], [2, 3], bits=2)(X) > 0
    assert np.flatnonzero(inside).tolist() == [6, 7, 10, 11]


def test_tables_read_the_first_variables():
    assert agrees(TableConcept([-1, 1, -1, -1]), lambda row: row[1] and not row[0])
    chi = TableQuery([[0.0, 0.1], [0.2, 0.3]])
    assert chi(X[[0, 8, 0, 8]], np.array([-1, -1, 1, 1])).tolist() == [0.0, 0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (Conjunction([~C, A]), "x0 ∧ ¬x2"),
        (Conjunction(), "true"),
        (Clause(), "false"),
        (CNF([[B], [A, ~C]]), "(x0 ∨ ¬x2) ∧ (x1)"),
        (DNF([[A, B], [C]]), "(x0 ∧ x1) ∨ (x2)"),
        (DecisionList([(~A, 1)]), "if ¬x0 then +1 else -1"),
        (Parity([2, 0]), "x0 ⊕ x2"),
        (Rectangle([1, 0], [2, 3], 2), "[1, 2] × [0, 3]"),
        (Rectangle.empty(2, 2), "the empty rectangle"),
        (Conjunction([A, ~B, ~C]).named(["a=x", "b=y", "tall"]), "a=x ∧ b≠y ∧ ¬tall"),
    ],
)
def test_printing(formula, text):
    assert str(formula) == text


def test_formulas_are_values():
    formula = Conjunction([A, B])
    assert {formula, Conjunction([B, ~~A, A]), formula.named(["p", "q"])} == {formula}
    assert str(formula) == "x0 ∧ x1"
    assert Literal(np.int64(0), np.True_) == A


def test_error_is_exact():
    h, c = Conjunction([A]), Conjunction([A, B])
    assert error(h, c, UniformDistribution(3)) == 0.25
    assert error(h, c, ProductDistribution([0.9, 0.2])) == pytest.approx(0.72)
    assert error(h, c, FiniteDistribution([[1, 0], [1, 1]], [1e308, 1e308])) == 0.5


def test_the_slides_write_true_as_minus_one():
    assert to_slides([True, False]).tolist() == to_slides([1, -1]).tolist() == [-1, 1]
    assert (from_slides(to_slides(X)) == X).all()
    chi = query_from_slides(lambda x, y: x[:, 0] * y)
    assert chi(X, signs(X[:, 1])).tolist() == (X[:, 0] == X[:, 1]).tolist()
    assert not query_from_slides(lambda x, y: y)(X, np.ones(16, int)).any()
