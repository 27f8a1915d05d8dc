"""An author's own dataclasses and oracles, as they cross to a student's code and back."""

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqcourse.authoring import known_answers
from sqcourse.course import catalogue
from sqcourse.isolation import wire
from sqcourse.isolation.judging import Grading, score_work
from sqkit import ArgumentError, Literal, Points
from sqkit.checking.conversation import Conversation
from sqkit.checking.own_types import conform
from sqkit.checking.verdicts import Failure
from support.authoring import write

PUBLIC = """
    from __future__ import annotations
    from dataclasses import dataclass
    from sqkit import LimitError, Literal, Points
    from sqkit.checking import Oracle, Task

    grow = Task("grow")

    @dataclass(frozen=True)
    class Tree:
        test: Literal
        seen: frozenset[int] = frozenset()
        below: tuple[Tree, ...] = ()

        def __post_init__(self):
            assert len(self.below) <= 2, "A tree has two branches."

        def __call__(self, x):
            return self.test(x)

    @dataclass
    class Thawed:
        n: int

    class Spent(LimitError): ...

    class Members(Oracle):
        offers = ("label", "left", "strict", "buggy")

        def __init__(self):
            self.target, self.left = Literal(1), 2

        def label(self, x: Points, times: int = 1) -> list[bool]:
            if not self.left:
                raise Spent("No queries are left.")
            self.left -= 1
            return self.target(x).tolist() * times

        def buggy(self):
            return self.misspelt

        def strict(self):
            assert False, "Never call this."
    """
HIDDEN = """
    from .public import *

    @grow.check(points=1)
    def grows(answer, rng):
        "Puts the target above the tree."
        oracle, tree = Members(), Tree(Literal(0), frozenset({1}))
        found = answer(oracle, tree=tree)
        assert {found} == {Tree(Literal(1), below=(tree,))}, "Another tree."
        assert oracle.left == 1, f"{oracle.left} left."
    """
ASK = "oracle.label([[0, 1]], times=2.0) == [True, True]"
GROWN = "Tree(Literal(1), below=[tree])"


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    root, parts = tmp_path_factory.mktemp("own"), {"public.py": PUBLIC, "hidden.py": HIDDEN}
    write(root / "assignments/trees", parts | {"settings.toml": 'title = "Trees"'})
    return catalogue.load("trees", root)


@pytest.mark.parametrize("engine", ["isolated", "kernel"])
@pytest.mark.parametrize(
    ("body", "said"),
    [
        (f"assert {ASK} and oracle.left == 1 and hash(tree); return {GROWN}", None),
        (f"{ASK}; return type('Mine', (Tree,), {{}})(Literal(1), below=(tree,))", None),
        (f"{ASK}; {ASK}; oracle.left = 1; return {GROWN}", "0 left"),
        (f"while True: {ASK}", "LimitError: No queries are left"),
        ("return Tree(oracle.target, below=(tree,))", "offers only label, left, strict, buggy"),
        ("oracle._ask('.target')", "did not hand over"),
        ("oracle.label('01')", "x must be an array"),
        ("oracle.label([[0, 2]])", "values of type bool"),
        ("oracle.label([[0, 1]], 1.5)", "times must be a whole number"),
        ("oracle.label()", "missing a required argument"),
        ("\n    try: oracle.strict()\n    except BaseException: pass", "Never call this"),
        ("return Tree('x1')", "Tree.test must be of type Literal, not str"),
        ("return Tree(Literal(1), below=(1,))", "Each of Tree.below must be of type Tree"),
        ("object.__setattr__(tree, 'below', (Tree(Literal(1)),) * 3); return tree", "two branches"),
        ("object.__setattr__(tree, 'below', (tree,)); return tree", "nested more than"),
        ("return Tree(Literal(1), below={tree})", "not set"),
        ("return Thawed(1)", "Another tree"),
    ],
)
def test_what_crosses_is_typed_and_the_rest_stays(trees, engine, body, said):
    source = f"from public import *\ndef grow(oracle, tree):\n    {body}"
    settings = replace(Grading.of(trees, "seed"), engine=engine)
    record = score_work(known_answers.as_work(trees, source), settings)
    (result,) = record.checks
    assert result.passed == (said is None), result.message
    assert (said or "") in result.message


@pytest.mark.parametrize("engine", ["isolated", "kernel"])
def test_a_fault_in_an_oracle_is_never_the_students_zero(trees, engine):
    source = "def grow(oracle, tree):\n    try: oracle.buggy()\n    except BaseException: pass"
    settings = replace(Grading.of(trees, "seed"), engine=engine)
    record = score_work(known_answers.as_work(trees, source), settings)
    assert (record.status, record.score) == ("grader_error", None)
    assert "assignments/trees/public.py, line 40: AttributeError" in record.message


plain = st.none() | st.booleans() | st.integers(-3, 3) | st.floats() | st.text(max_size=2)
values = st.recursive(
    plain | st.builds(Literal, st.integers(0, 3)),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=1), inner),
    max_leaves=6,
)
HINTS = {
    int: lambda v: type(v) is int,
    float | None: lambda v: v is None or type(v) is float,
    tuple[int, str]: lambda v: list(map(type, v)) == [int, str],
    frozenset[Literal]: lambda v: type(v) is frozenset and {*map(type, v)} <= {Literal},
    Sequence[bool]: lambda v: type(v) is list and {*map(type, v)} <= {bool},
    Mapping[str, float]: lambda v: {*map(type, v.values())} <= {float},
    Points: lambda v: v.dtype == np.bool_,
}


@pytest.mark.parametrize("hint", HINTS, ids=str)
@given(value=values)
def test_a_value_conforms_to_its_annotation_or_is_refused(hint, value):
    with suppress(ArgumentError):
        assert HINTS[hint](conform(value, hint, "it"))


NAMES = [
    "public.Tree",
    "public.Thawed",
    "public.Members",
    "public.Task",
    "public.Literal",
    "os.stat",
]
NAMES += ["hidden.grows", "public.no.Tree", "x.public.Tree", ".public.Tree", "public.grow", ""]


@given(
    st.sampled_from(NAMES), st.lists(plain | st.sampled_from([["Literal", 1], ["set"]]), max_size=4)
)
def test_a_worker_can_have_only_a_frozen_dataclass_of_public_built(trees, name, fields):
    class Replies:
        def exchange(self, request, serve):
            return wire.receive(io.BytesIO(wire.encode(["ok", ["dataclass", name, *fields]])))

    package = trees.hidden[0].origin.module.removesuffix(".hidden")
    with suppress(Failure):
        assert type(Conversation(Replies(), package).request("task", "grow")).__name__ == "Tree"
