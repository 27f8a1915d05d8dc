"""What a disguise changes, a trait does not."""

import ast
import keyword
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqcourse.authoring import known_answers
from sqcourse.similarity import code, prose
from sqcourse.similarity.rarity import clusters
from sqcourse.similarity.traits import COMMENT, SHAPE

SOURCES = [each.source for each in known_answers.load("parities")]


def keys(traits, kind=None):
    return {each.key for each in traits if kind in (None, each.kind)}


def shapes(source):
    return keys(code.traits(source), SHAPE)


@given(st.sampled_from(SOURCES), st.from_regex(r"_[a-zé]{1,5}", fullmatch=True))
def test_new_names_and_layout_change_no_shape(source, ending):
    tree = ast.parse(source)
    own = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
    for node in ast.walk(tree):
        for field in ("id", "arg", "name"):
            if getattr(node, field, None) in own:
                setattr(node, field, getattr(node, field) + ending)
    renamed = ast.unparse(tree)
    assert shapes(renamed) == shapes(source) != set()
    assert all(0 <= each.start < each.end <= len(renamed) for each in code.traits(renamed))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ask(lambda x: g(x) + 1)", "def f(z):\n    '''Help.'''\n    return 1 + g(z)\nask(f)"),
        ("a = f(1)\nb = g(2)\nh(a > b)", "b = g(2)  # first\na = f(1)\nh(b < a)"),
        ("step = f(1.0) / 2\ng(step)", "g(f(1) / 2)"),
        ("g([f(v) for v in w if v > 1])", "u = []\nfor v in w:\n  if v > 1: u.append(f(v))\ng(u)"),
    ],
)
def test_these_are_the_same_code(one, other):
    assert shapes(one) == shapes(other) != shapes(one.replace("1", "3"))


def test_one_choice_changes_few_shapes_however_deep_it_lies():
    one, other = (f"a(b(c(d(e(f(g({leaf})))))))" for leaf in (1, 2))
    assert len(shapes(one) - shapes(other)) == 1 + code.DEPTH


def test_a_comment_is_the_same_however_it_is_wrapped():
    one = code.traits("x = 1  # Each literal pays its own bill\n")
    other = code.traits("# each literal pays\nx = 1\n#   its own bills.\n")
    assert keys(one, COMMENT) == keys(other, COMMENT) != set()


def test_notation_and_light_rewording_change_no_trait():
    one = r"So the survivor vetoes at most $\frac{3\theta}{2} + \tau \leq 2d$ of **positive** mass."
    other = "Hence a survivor vetoes at most 3t/2 + ε <= 2n of the positive mass"
    assert keys(prose.traits(one)) == keys(prose.traits(other.replace("<=", "≤"))) != set()
    assert keys(prose.traits(one)) == keys(prose.traits(other))


@pytest.mark.parametrize(
    "text", ["每个文字最多否决一半的正例", "Каждый литерал отвергает мало примеров"]
)
def test_a_proof_in_another_script_has_traits(text):
    assert len(keys(prose.traits(text))) >= 3


@given(st.text() | st.lists(st.sampled_from([*keyword.kwlist, *"$\\{}<>ﬁİ \n"])).map("".join))
def test_any_text_is_a_proof(text):
    for each in prose.traits(text):
        assert 0 <= each.start < each.end <= len(text) and re.search(r"\S", text[each.start :])


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12))))
def test_clusters_are_the_connected_sets(pairs):
    expected = []
    for pair in pairs:
        touching = [each for each in expected if each & set(pair)]
        expected = [each for each in expected if each not in touching] + [
            set(pair).union(*touching)
        ]
    assert sorted(clusters(pairs)) == sorted(map(sorted, expected))
