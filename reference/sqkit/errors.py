"""The errors that the kit raises. Each message says how to mend the call."""


class SQError(Exception):
    """Base of every error in the kit."""


class ArgumentError(SQError, ValueError):
    """An argument is outside its range, or of the wrong type."""


class QueryError(ArgumentError):
    """A query or a concept does not return what an oracle needs."""


class SampleTooLarge(ArgumentError):
    """More examples were asked for than can be counted or listed."""


class LimitError(SQError, RuntimeError):
    """An oracle's limit on queries, tolerance or examples was passed."""


class LearnerError(SQError, RuntimeError):
    """A learner got answers that no concept in its class explains."""
