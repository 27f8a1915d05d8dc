"""The only code that catches a failure: to count it as a miss, or to say more about it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from sqkit.checking.mistakes import NO_RESULT
from sqkit.checking.verdicts import Failure, Mistake, Stopped

MAY_MISS = ContextVar("may_miss", default=False)
"""Whether a failure now would be no verdict by itself."""

RETURNED_NONE = ContextVar("returned_none", default=False)
"""Whether the student's function returned None from its last call."""


@contextmanager
def failing(amend: Callable[[Failure], None] = lambda failure: None) -> Iterator[None]:
    """Every way for a check to say no leaves here as a `Failure`, after `amend` has seen it."""
    try:
        try:
            yield
        except AssertionError as problem:
            raise Failure(str(problem).strip() or "Your result does not meet this claim.") from None
        except (TypeError, AttributeError) as problem:
            if RETURNED_NONE.get() and "NoneType" in str(problem):
                raise Failure("Your function returned None.", NO_RESULT) from None
            raise
    except Failure as failure:
        amend(failure)
        raise


def judged(claim: Callable[..., object], *args: object) -> None:
    """Run a check or a trial. One that returned its verdict would always pass."""
    result = claim(*args)
    if isinstance(result, Failure):
        raise result
    if isinstance(result, bool | np.bool_):
        raise TypeError("It returns True or False, which fails nothing. Write assert for return.")


def missed(trial: Callable[[], object]) -> Failure | None:
    """The trial's failure, if any. A crash is a miss too; code that is stopped ends the check."""
    token = MAY_MISS.set(True)
    try:
        with failing():
            trial()
    except Stopped:
        raise
    except Failure as failure:
        return failure
    finally:
        MAY_MISS.reset(token)
    return None


@contextmanager
def diagnosed(
    diagnose: Mistake | Callable[[Failure], Mistake | None],
    refining: Collection[Mistake | None] = (None,),
    otherwise: Mistake | None = None,
) -> Iterator[None]:
    """Name the mistake behind a failure inside, if its mistake so far is one of `refining`.

    `diagnose` may call the answer again, and cannot change the verdict. If it finds nothing, or
    the answer fails its calls too, the failure keeps its mistake, or else gets `otherwise`.
    """

    def attach(failure: Failure) -> None:
        if isinstance(failure, Stopped) or failure.mistake not in refining:
            return
        found: list[Mistake | None] = []
        missed(lambda: found.append(diagnose(failure) if callable(diagnose) else diagnose))
        failure.mistake = next(filter(None, [*found, failure.mistake, otherwise]), None)

    with failing(attach):
        yield


def first_mistake(
    ladder: Iterable[tuple[Callable[[], object], Mistake]],
    refining: Collection[Mistake | None] = (None,),
) -> Mistake | None:
    """The mistake of the first trial that fails, where each needs one thing more than the last.

    A failure whose own mistake is not one of `refining` keeps that.
    """
    for trial, mistake in ladder:
        if failure := missed(trial):
            return mistake if failure.mistake in refining else failure.mistake
    return None
