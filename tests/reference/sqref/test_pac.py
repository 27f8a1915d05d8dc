"""The noise-free learners meet their guarantees."""

import re
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.stats import binom

import sqkit as kit
import sqref as ref
from sqkit import dnf_search

D = 4
CUBE = kit.all_points(D)
literals = st.sampled_from(kit.all_literals(D))
dnfs = st.lists(st.lists(literals, max_size=4), max_size=3).map(kit.DNF)
TERMS = [kit.Conjunction([kit.Literal(0), ~kit.Literal(0)])] + [
    kit.Conjunction(kit.Literal(i, sign) for i, sign in enumerate(signs) if sign is not None)
    for signs in product([None, True, False], repeat=D)
]


@st.composite
def samples(draw):
    """Any labels at all, and counts that may be 0."""
    row = st.tuples(st.integers(0, 2**D - 1), st.sampled_from([1, -1]), st.integers(0, 3))
    index, labels, counts = np.array(draw(st.lists(row, max_size=14)), int).reshape(-1, 3).T
    return kit.Sample(CUBE[index], labels, counts)


def is_tightest(hypothesis, rivals, sample):
    x, y = sample.rows()
    covering = [rival.holds(CUBE) for rival in rivals if rival.holds(x[y > 0]).all()]
    return (hypothesis.holds(CUBE) == np.all([np.ones(len(CUBE)), *covering], axis=0)).all()


@given(samples())
def test_elimination_is_the_intersection_of_all_conjunctions_that_cover(sample):
    assert is_tightest(ref.eliminate(sample), TERMS, sample)


@given(samples())
def test_the_rectangle_is_the_intersection_of_all_that_cover(sample):
    corners = list(product(range(4), repeat=2))
    boxes = [kit.Rectangle(low, high, 2) for low in corners for high in corners]
    assert is_tightest(ref.tightest_rectangle(sample, 2), boxes, sample)


@given(samples(), st.integers(1, 5))
def test_the_cnf_is_the_intersection_of_all_short_clauses_that_cover(sample, k):
    chosen = combinations_with_replacement(kit.all_literals(D), min(k, D))
    cnf = ref.eliminate_clauses(sample, k)
    assert is_tightest(cnf, map(kit.Clause, chosen), sample)
    assert all(len(clause.literals) <= k for clause in cnf.clauses)


@given(dnfs)
def test_a_dnf_equals_its_cnf(dnf):
    cnf = ref.dnf_to_cnf(dnf)
    assert (cnf(CUBE) == dnf(CUBE)).all()
    assert all(len(clause.literals) <= len(dnf.terms) for clause in cnf.clauses)


@example(306)  # a term of one point beside two larger ones
@given(st.one_of(samples(), st.integers(0, 2**16 - 1)))
def test_the_search_finds_a_three_term_dnf_exactly_when_there_is_one(sample):
    if isinstance(sample, int):
        sample = kit.Sample(CUBE, kit.signs(sample >> np.arange(16) & 1))
    x, y = sample.rows()
    safe = {t.holds(x[y > 0]).tobytes() for t in TERMS if not t.holds(x[y < 0]).any()}
    triples = combinations_with_replacement(safe, 3)
    if any(all(map(any, zip(*triple, strict=True))) for triple in triples):
        found = ref.search_three_term_dnf(sample)
        assert len(found.terms) <= 3
        assert (found(x) == y).all()
    else:
        with pytest.raises(kit.LearnerError, match="No 3-term DNF"):
            ref.search_three_term_dnf(sample)


def test_the_search_gives_up_at_its_limit(monkeypatch):
    monkeypatch.setattr(dnf_search, "MAX_STEPS", 1)
    target = kit.DNF([[kit.Literal(0)], [kit.Literal(1)]])
    with pytest.raises(kit.LimitError, match="gave up"):
        ref.search_three_term_dnf(kit.Sample(CUBE, target(CUBE)))


corner = st.lists(st.integers(0, 3), min_size=2, max_size=2)
LEARNERS = {
    "conjunction": (ref.pac_conjunction, st.sampled_from(TERMS)),
    "rectangle": (
        lambda examples, *accuracy: ref.pac_rectangle(examples, 2, *accuracy),
        st.builds(kit.Rectangle, corner, corner, st.just(2)),
    ),
    "2-CNF": (
        lambda examples, *accuracy: ref.learn_kcnf(examples, 2, *accuracy),
        st.lists(st.lists(literals, min_size=1, max_size=2), max_size=4).map(kit.CNF),
    ),
    "improper": (ref.learn_three_term_dnf, dnfs),
    "proper": (ref.learn_three_term_dnf_properly, dnfs),
}


@pytest.mark.parametrize("name", LEARNERS)
@given(data=st.data(), seed=st.integers(0, 2**32), epsilon=st.floats(0.001, 0.5))
def test_each_learner_is_within_epsilon(name, data, seed, epsilon):
    learn, targets = LEARNERS[name]
    rng, target = np.random.default_rng(seed), data.draw(targets)
    distribution = kit.FiniteDistribution(CUBE, 10 ** rng.uniform(-4, 0, len(CUBE)))
    hypothesis = learn(kit.ExampleOracle(target, distribution, rng=rng), epsilon, 1e-9)
    assert kit.error(hypothesis, target, distribution) <= epsilon


@pytest.mark.parametrize("name", LEARNERS)
def test_a_rare_point_is_missed_no_more_often_than_delta(name):
    epsilon, delta, runs = 0.05, 0.1, 150
    distribution = kit.FiniteDistribution(CUBE[[0, -1]], [1 - 1.01 * epsilon, 1.01 * epsilon])
    target = kit.Conjunction([kit.Literal(0)])  # a rectangle too
    examples = kit.ExampleOracle(target, distribution, rng=0)
    found = (LEARNERS[name][0](examples, epsilon, delta) for _ in range(runs))
    misses = sum(kit.error(each, target, distribution) > epsilon for each in found)
    assert misses <= binom.isf(1e-6, runs, delta)


@pytest.mark.parametrize("name", LEARNERS)
def test_noisy_labels_are_refused(name):
    examples = kit.ExampleOracle(TERMS[5], kit.UniformDistribution(D), 0.2, rng=0)
    with pytest.raises(kit.LearnerError, match="noisy"):
        LEARNERS[name][0](examples, 0.01, 0.01)


def test_one_flipped_label_wrecks_both_tight_fits():
    target = kit.Conjunction(map(kit.Literal, range(D)))
    labels = target(CUBE)
    labels[0] = 1
    sample = kit.Sample(CUBE, labels, [1] + [10**9] * 15)
    for hypothesis in (ref.eliminate(sample), ref.tightest_rectangle(sample, 2)):
        assert kit.error(hypothesis, target, kit.UniformDistribution(D)) == 15 / 16


WIDE = kit.ExampleOracle(TERMS[1], kit.UniformDistribution(200))
BAD = [
    (lambda: ref.eliminate(WIDE), "examples.draw(m)"),
    (lambda: ref.search_three_term_dnf(WIDE), "Draw one first"),
    (lambda: ref.search_three_term_dnf(kit.Sample(np.ones((1, 13)), [1])), "d ≤ 12"),
    (lambda: ref.tightest_rectangle(kit.Sample(CUBE, np.ones(16)), 3), "multiple of 3"),
    (lambda: ref.dnf_to_cnf(kit.CNF()), "Expected a DNF"),
    (lambda: ref.dnf_to_cnf(kit.DNF([kit.all_literals(50)] * 3)), "500,000 clauses"),
    (lambda: ref.learn_kcnf(WIDE, 0, 0.1, 0.1), "k must be at least 1"),
    (lambda: ref.learn_kcnf(WIDE, 3, 0.1, 0.1), "smaller k"),
    (lambda: ref.learn_kcnf(CUBE, 1, 0.1, 0.1), "Expected an example oracle"),
    (lambda: ref.pac_conjunction(WIDE, 0, 0.1), "epsilon must"),
    (lambda: ref.pac_rectangle(WIDE, 3, 0.1, 0.1), "d = 3·bits"),
    (lambda: ref.learn_three_term_dnf_properly(WIDE, 0.1, 0.1), "or learn_three_term_dnf"),
    (lambda: ref.occam_size(0, 0.1, 0.1), "class_size must"),
    (lambda: ref.three_term_sizes(5, 0.1, 1), "delta must"),
    (lambda: ref.pac_bounds.kcnf_size(2000, 1000, 0.1, 0.1), "overflows"),
    (lambda: ref.pac_bounds.vc_lower_size(5, 0.2), "epsilon ≤ 1/8"),
]


@pytest.mark.parametrize(("call", "advice"), BAD, ids=[advice for _, advice in BAD])
def test_a_bad_argument_gets_advice_before_anything_is_drawn(call, advice):
    with pytest.raises(kit.ArgumentError, match=re.escape(advice)):
        call()
    assert WIDE.drawn == 0
