"""Whatever a worker sends, the judge gets a plain value or a clean failure."""

import io
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec import msgpack

from sqcourse.isolation import wire
from sqkit import (
    CNF,
    DNF,
    Conjunction,
    DecisionList,
    ExampleOracle,
    Literal,
    Parity,
    Rectangle,
    StatOracle,
    UniformDistribution,
    threshold_learner,
)
from sqkit.checking.conversation import Conversation
from sqkit.checking.values import Malformed, export, restore
from sqkit.checking.verdicts import Failure

literals = st.builds(Literal, st.integers(0, 99), st.booleans())
groups = st.lists(st.lists(literals, max_size=3), max_size=3)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
formulas = st.one_of(
    literals,
    st.builds(Conjunction, st.lists(literals)),
    st.builds(CNF, groups),
    st.builds(DNF, groups),
    st.builds(Parity, st.sets(st.integers(0, 50))),
    st.builds(DecisionList, st.lists(st.tuples(literals, st.sampled_from([1, -1])))),
    st.builds(Rectangle, st.just([0, 3]), st.just([5, 2]), st.integers(1, 9)),
)
values = st.recursive(
    scalars | formulas | st.sets(literals),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)
any_array = arrays.arrays(
    st.sampled_from([np.bool_, np.int64, np.float64]), arrays.array_shapes(min_dims=0, min_side=0)
)
TAGS = """ok raised missing unsendable use mine yours list set dict tuple Literal Conjunction Clause
CNF DNF DecisionList Parity Rectangle TableConcept TableQuery Sample query draw learn call
max_queries"""
trees = st.recursive(
    scalars | st.integers(-1, 4) | st.floats() | any_array | st.sampled_from([b"ok", {}, {0: 1}]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.builds(
            lambda tag, rest: [tag, *rest],
            st.sampled_from(TAGS.split()),
            st.lists(inner, max_size=4),
        )
    ),
    max_leaves=8,
)


def no_handles(value):
    raise Malformed("no handles here")


def received(data):
    return wire.receive(io.BytesIO(data))


@given(values)
def test_values_arrive_as_they_left(value):
    assert restore(received(wire.encode(export(value, no_handles))), no_handles) == value


@given(any_array)
def test_arrays_arrive_as_they_left(array):
    arrived = received(wire.encode([array, array.T]))
    np.testing.assert_array_equal(arrived[0], array, strict=True)
    np.testing.assert_array_equal(arrived[1], array.T, strict=True)


@given(st.integers(0, 5), st.integers(1, 4), st.integers(0, 10**15), st.floats(0, 1), st.data())
def test_the_commonest_messages_round_trip_and_survive_damage(n, d, m, tau, data):
    x = data.draw(arrays.arrays(np.bool_, (n, d)))
    y = data.draw(arrays.arrays(np.int64, n))
    for tree in (
        ["ok", tau],
        ["use", d, "draw", m],
        ["use", d, "query", x[:, 0], tau],
        ["invoke", ["yours", d], "query", ["TableQuery", np.ones((2, d), dtype=bool)], tau],
        ["ok", ["Sample", x, y, y // 2, m]],
    ):
        message = bytearray(wire.encode(tree))
        np.testing.assert_equal(received(message), tree)
        message[data.draw(st.integers(0, len(message) - 1))] = data.draw(st.integers(0, 255))
        decodes_or_refuses(bytes(message))


def decodes_or_refuses(data):
    try:
        restore(received(data), no_handles)
    except (Malformed, EOFError):
        return False
    return True


@settings(max_examples=400)
@given(trees, st.data())
def test_a_damaged_message_raises_only_malformed(tree, data):
    message = bytearray(wire.encode(tree))
    assert not decodes_or_refuses(bytes(message[:-1]))
    decodes_or_refuses(bytes(message))
    message[data.draw(st.integers(0, len(message) - 1))] = data.draw(st.integers(0, 255))
    decodes_or_refuses(bytes(message))


def shaped(kind, shape):
    return msgpack.encode(msgpack.Ext(ord(kind), msgpack.encode(shape)))


@pytest.mark.parametrize(
    "text",
    [
        b"\x91" * 100_000 + b"\x01",
        b"\x92\xa4list" * 50 + b"\x01",
        b"\xdd\xff\xff\xff\xff",
        b"\xdf\xff\xff\xff\xff",
        msgpack.encode(msgpack.Ext(0, b"1" * 5000)),
        shaped("f", [2**30, 2**30]),
        shaped("b", [0, 2**30, 2**30]),
        shaped("O", [1]),
        shaped("f", [-1]),
        msgpack.encode({}),
    ],
    ids=lambda packed: packed[:12].hex(),
)
def test_oversized_and_overdeep_messages_are_refused(text):
    assert not decodes_or_refuses(struct.pack("<QQ", len(text), 8) + text + bytes(8))


def test_long_numbers_and_half_characters_arrive_too():
    tree = ["list", -(10**200), "\ud800", 2**64, True, 1.5]
    assert received(wire.encode(tree)) == tree


def test_a_huge_length_is_refused_before_anything_is_read():
    with pytest.raises(Malformed, match="larger than"):
        received(struct.pack("<QQ", 2**60, 0))


class Scripted:
    """A worker that makes one request, and then replies."""

    def __init__(self, request, reply):
        self.request, self.reply, self.first = request, reply, True

    def exchange(self, request, serve):
        if self.first:
            self.first = False
            assert serve(self.request)[0] in ("ok", "refused", "reraise")
        return self.reply


@settings(max_examples=600)
@given(
    st.integers(-1, 4),
    st.sampled_from(["query", "draw", "learn", "call", "max_queries", "_concept", "__init__"]),
    st.lists(trees | st.just(["mine", 0, "Oracle", True]), max_size=2),
    trees | st.builds(lambda value: ["ok", value], trees),
)
def test_no_conversation_becomes_a_graders_error(handle, method, args, reply):
    target, cube = Conjunction([Literal(0)]), UniformDistribution(2)
    handed = [StatOracle(target, cube), ExampleOracle(target, cube), threshold_learner(), np.sum]
    host = Conversation(Scripted(["use", handle, method, *args], reply))
    try:
        host.request("task", "name", *handed)
    except Failure as failure:
        assert failure.mistake
