"""The judge's side of a check: it calls the student's code, and serves that code's requests.

Nothing that arrives is trusted. A message that a `Worker` would not send stops the check.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Protocol

import numpy as np

from sqkit import errors, validate
from sqkit.checking import mistakes
from sqkit.checking.diagnosis import MAY_MISS, RETURNED_NONE
from sqkit.checking.own_types import Oracle, call_offered, rebuild
from sqkit.checking.values import (
    AS_THEY_ARE,
    Malformed,
    Tree,
    export,
    restore,
    split_keywords,
    with_keywords,
)
from sqkit.checking.verdicts import Crash, Failure, NumberLine, Stopped, Sweep
from sqkit.examples import ExampleOracle
from sqkit.grid import TableQuery
from sqkit.learner import SQLearner
from sqkit.oracles import SimulatedOracle, StatOracle
from sqkit.queries import QueryBatch

MAX_REQUESTS = 100_000
"""Calls to oracles and learners during one call of a task."""

MAX_NESTING = 20

_AS_SENT = (float, np.ndarray)


class Channel(Protocol):
    """Reaches a `Worker`, in this process or another."""

    def exchange(self, request: Tree, serve: Callable[[Tree], Tree]) -> Tree:
        """The worker's reply. Requests that it makes meanwhile go to `serve`."""


def bad_reply(why: object) -> Stopped:
    """The failure for a message that cannot be read."""
    return Stopped(f"Your code's reply could not be used: {why}.", mistakes.UNSENDABLE)


def plain(text: str, most: int) -> str:
    """Text from a student's process, cut short and with nothing that a terminal would act on."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text[:most])


class Foreign:
    """An object of the student's that is not data, such as a function. Calls reach it."""

    def __init__(
        self, conversation: Conversation, handle: int, kind: str, is_callable: bool
    ) -> None:
        self._conversation, self.handle, self.kind, self.is_callable = (
            conversation,
            handle,
            kind,
            is_callable,
        )

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.invoke("", *args, **keywords)

    def invoke(self, method: str, /, *args: Any, **keywords: Any) -> Any:
        """Call one of the object's methods."""
        return self._conversation.request("invoke", self, method, *with_keywords(args, keywords))

    def query_each(self, batch: QueryBatch, tau: float) -> list[float]:
        """Call the object's `query` on each in turn. Tables of one kind share a message."""
        tables = [chi.table for chi in batch if type(chi) is TableQuery]
        answers: Iterable[Any]
        alike = len({(t.shape, t.dtype) for t in tables}) == 1 and tables[0].dtype in AS_THEY_ARE
        if len(tables) == len(batch) and alike:
            answers = self._conversation.request("tables", self, np.array(tables), tau)
            if type(answers) is not list or len(answers) != len(batch):
                raise bad_reply("it does not answer each query")
        else:
            answers = (self.invoke("query", chi, tau) for chi in batch)
        return [validate.real(answer, "What answer(chi, tau) returns") for answer in answers]

    def attribute(self, name: str) -> Any:
        """Read one of the object's attributes."""
        return self._conversation.request("attribute", self, name)

    def __repr__(self) -> str:
        return f"a {self.kind}"


def as_stat(value: Any, d: Any = None) -> Any:
    """A student's own oracle, in the form that any `SQLearner` can query. `d` spares a request."""
    if not isinstance(value, Foreign):
        return value
    d = value.attribute("d") if d is None else d
    return SimulatedOracle(d, partial(value.invoke, "query"), answer_many=value.query_each)


class Conversation:
    """One check's exchanges with a worker. `package` is the one that holds `public`.

    `left_to_chance` says that examples were drawn where one bad run would be the verdict.
    """

    def __init__(self, channel: Channel, package: str = "") -> None:
        self._channel, self._package, self.left_to_chance = channel, package, False
        self._held: list[Any] = []
        self._nesting = self.requests = self.largest_draw = 0

    def request(self, operation: str, *args: Any) -> Any:
        """Have the worker do one operation, and return its result."""
        if not self._nesting:
            self.requests = 0
        if self._nesting > MAX_NESTING:
            raise bad_reply(f"its calls to the check are nested more than {MAX_NESTING} deep")
        self._nesting += 1
        try:
            fields = [export(arg, self._hold) for arg in args]
            reply = self._channel.exchange([operation, *fields], self._serve)
        finally:
            self._nesting -= 1
        match reply:
            case [str("ok"), value]:
                return self._restore(value)
            case [str("raised"), int(handle), str(kind), str(text), str(frames)]:
                raise _crash(handle, plain(kind, 60), plain(text, 600), plain(frames, 1200))
            case [str("missing")] if operation == "task":
                raise Failure(f"Your work defines no function {args[0]}.", mistakes.MISSING)
            case [str("unsendable"), str(why)]:
                raise bad_reply(plain(why, 200))
        raise bad_reply("it is not a reply to the call")

    def _serve(self, request: Tree) -> Tree:
        self.requests += 1
        if self.requests > MAX_REQUESTS:
            message = f"Your code called the oracles more than {MAX_REQUESTS:,} times in one call."
            raise Stopped(message, mistakes.TOO_SLOW)
        handle, method = request[1:3] if len(request) > 2 else (None, None)
        if type(handle) is not int or type(method) is not str or not 0 <= handle < len(self._held):
            raise bad_reply("it asks for something that the check did not hand over")
        args = [each if type(each) in _AS_SENT else self._restore(each) for each in request[3:]]
        if method == "draw" and args and type(args[0]) in (int, float) and 0 <= args[0] < 1e300:
            self.left_to_chance |= not MAY_MISS.get()
            self.largest_draw = max(self.largest_draw, int(args[0]))
        try:
            return ["ok", export(_use(self._held[handle], method, args), self._hold)]
        except errors.SQError as problem:
            kind = next(k for k in type(problem).__mro__ if k.__module__ == errors.__name__)
            return ["refused", kind.__name__, str(problem)]
        except Crash as crash:
            return ["reraise", crash.handle]
        except (Failure, AssertionError) as problem:  # an oracle's verdict, in mid-call
            message = str(problem) or "Your code used an oracle in a way that is not allowed."
            raise Stopped(message, getattr(problem, "mistake", None)) from None

    def _hold(self, value: Any) -> Tree:
        if isinstance(value, Foreign):
            return ["yours", value.handle]
        handle = len(self._held)
        self._held.append(value)
        if isinstance(value, Oracle):
            offers = [[name, callable(getattr(value, name))] for name in value.offers]
            return ["oracle", handle, type(value).__name__, offers]
        if isinstance(value, StatOracle) and not isinstance(value, SimulatedOracle):
            return ["stat", handle, value.d, value._x[: len(value._x) // 2]]
        if isinstance(value, ExampleOracle):
            return ["examples", handle, value.d]
        if isinstance(value, SQLearner):
            return ["learner", handle]
        if callable(value):
            return ["function", handle]
        raise TypeError(
            f"A check cannot pass a {type(value).__name__} to a student's code. Make it a frozen "
            "dataclass in `public`, or a subclass of sqkit.checking.Oracle."
        )

    def _restore(self, tree: Tree) -> Any:
        try:
            return restore(tree, self._resolve)
        except Malformed as problem:
            raise bad_reply(plain(str(problem), 200)) from None

    def _resolve(self, tree: list[Any]) -> Any:
        match tree:
            case ["mine", int(handle), str(kind), bool(is_callable)]:
                return Foreign(self, handle, plain(kind, 60), is_callable)
            case ["yours", int(handle)] if handle >= 0:
                return self._held[handle]
            case ["dataclass", str(name), *values]:
                return rebuild(self._package, name, values, trusted=False)
        raise Malformed("it is not a typed value")


def _use(target: Any, method: str, args: list[Any]) -> Any:
    """Everything that a student's code may do to a check's object."""
    if isinstance(target, Oracle):
        if method[:1] != "." or method[1:] not in target.offers:
            raise bad_reply("it asks for something that the check did not hand over")
        offer = getattr(target, method[1:])
        return call_offered(offer, *split_keywords(args)) if callable(offer) else offer
    match method, args:
        case "query", [values, tau] if isinstance(target, StatOracle):
            return target._query_values(values, tau)
        case "draw", [m] if isinstance(target, ExampleOracle):
            return target.draw(m)
        case "learn", [stat, epsilon, d] if isinstance(target, SQLearner):
            return target(as_stat(stat, d), epsilon)
        case "max_queries" | "min_tolerance", [d, epsilon] if isinstance(target, SQLearner):
            return getattr(target, method)(d, epsilon)
        case "call", _ if callable(target) and not isinstance(target, SQLearner):
            given, keywords = split_keywords(args)
            try:
                return target(*given, **keywords)
            except (TypeError, ValueError, LookupError, AttributeError) as problem:
                # The student chose the arguments, so this is theirs to mend.
                raise errors.ArgumentError(
                    f"The function that you were given cannot take those arguments: {problem}"
                ) from None
    raise bad_reply("it asks for something that the check did not hand over")


def _crash(handle: int, kind: str, text: str, frames: str) -> Crash:
    if kind == "NotImplementedError":
        message = "A function is not written yet."
    else:
        message = f"Your code raised {kind}{': ' if text else '.'}{text}"
    where = "".join(f"\n  {frame}" for frame in frames.splitlines())
    return Crash(message + where, mistakes.of_exception(kind, text), kind, handle)


class Answer:
    """A student's function, as a check sees it. It also gathers what the check measures.

    A check that passes shows its `notes` and `picture`, and earns the `share` of its points.
    `standing` is a place on that picture's axis, which the report plots for the class.
    """

    def __init__(self, conversation: Conversation, task: str) -> None:
        self._conversation, self.task = conversation, task
        self.notes: list[str] = []
        self.share = 1.0
        self.picture: NumberLine | None = None
        self.standing: float | None = None
        self.sweeps: list[Sweep] = []
        self.false_alarm = 0.0

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        RETURNED_NONE.set(False)
        result = self._conversation.request("task", self.task, *with_keywords(args, keywords))
        RETURNED_NONE.set(result is None)
        return result
