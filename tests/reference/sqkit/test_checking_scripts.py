"""A probe's queries, where several travel in one message."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqkit import QueryBatch, SimulatedOracle
from sqkit.checking import scripts
from sqkit.checking.conversation import Conversation, Foreign
from sqkit.checking.probes import Probe
from sqkit.checking.problems import Problem
from sqkit.checking.verdicts import Stopped

PROBLEM = Problem.random(1, np.random.default_rng(0))


@given(st.integers(0, 400))
def test_batches_hold_each_query_once_and_in_order(count):
    def one(chi, tau):
        return chi + tau

    ask = scripts.Ask(one, lambda queries, tau: [one(chi, tau) for chi in queries])
    expected = [number + 0.5 for number in range(count)]
    assert ask.each(range(count), 0.5) == scripts.Ask(one).each(range(count), 0.5) == expected


@given(st.integers(1, 300))
def test_a_probe_names_its_first_bad_answer_and_soon_stops(first_bad):
    stat = SimulatedOracle(1, lambda chi, tau: 0.5 if next(numbers) < first_bad else 0.9)
    numbers = iter(range(1, 301))
    probe = Probe(PROBLEM, scripts.repeating(PROBLEM, 300, 0.1), 300, 0.1, 0.2)
    assert not probe.succeeded(probe(stat, 0.2))
    assert probe.miss.number == first_bad
    assert stat.queries <= min(2 * first_bad, first_bad + scripts.LARGEST_BATCH)


@pytest.mark.parametrize("reply", [None, 0.5, "ab", ["list", 0.5], ["list", 0.5, 0.5, 0.5]])
def test_a_reply_must_answer_each_query_of_a_batch(reply):
    host = Conversation(SimpleNamespace(exchange=lambda request, serve: ["ok", reply]))
    with pytest.raises(Stopped, match="does not answer each query"):
        Foreign(host, 0, "Oracle", False).query_each(QueryBatch([scripts.coin(PROBLEM)] * 2), 0.1)
