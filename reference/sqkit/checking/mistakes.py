"""Mistakes that any task can have."""

from sqkit.checking.verdicts import Mistake

NOT_ATTEMPTED = Mistake(
    "not_attempted", "Replace the line `raise NotImplementedError()` with your code, and save."
)
MISSING = Mistake("missing_function", "Keep the function's name exactly as the handout gives it.")
BROKEN_CELL = Mistake(
    "broken_cell", "Restart the kernel and run every cell from the top before you hand in."
)
CRASH = Mistake("crash", "Call your function yourself on a small instance like this one.")
WRONG_TYPE = Mistake("wrong_type", "The signature says what to return. Does every path return it?")
NO_RESULT = Mistake("returns_none", "Does every path through your function end in a return?")
BAD_QUERY = Mistake(
    "bad_query", "A query takes all rows at once, and gives each a value between 0 and 1."
)
BAD_ARGUMENT = Mistake("bad_argument", "The error above says which argument to mend, and how.")
OVER_LIMIT = Mistake(
    "over_limit", "Compare what your code asks for with the limits in the handout."
)
TOO_LARGE = Mistake(
    "sample_too_large",
    "Sample sizes here run to billions. Work with a sample's counts, and never list its rows.",
)
FAR_TOO_MANY = Mistake(
    "far_too_many_examples", "Print your sample size beside the budget. Which term is too large?"
)
PRIVATE = Mistake(
    "reads_private_state",
    "An oracle shows only `d` and its `query` or `draw`. The target and the noise rate are hidden.",
)
NOT_OFFERED = Mistake("reads_private_state", "The rest of the oracle is hidden. Ask it instead.")
FORBIDDEN = Mistake(
    "forbidden",
    "Graded code has the packages that the handout lists, and your own files. It cannot reach "
    "other files, the network or other programs.",
)
READS_INPUT = Mistake("reads_input", "Nobody is at the keyboard during a check. Remove input().")
OUT_OF_MEMORY = Mistake(
    "out_of_memory", "Look for an array with an entry for every example, or for every point."
)
TOO_SLOW = Mistake(
    "too_slow",
    "Look for a loop that never ends, or one that draws or visits examples one at a time.",
)
EXITED = Mistake("exited", "Return a value. Do not end the program, or call into unsafe code.")
UNSENDABLE = Mistake("bad_reply", "Return only what the signature asks for.")
NOT_JUDGED = Mistake(
    "not_judged", "Do you pass and return the types that the handout asks for? If so, report this."
)


def of_exception(kind: str, text: str) -> Mistake:
    """What an exception of class `kind` usually means."""
    if kind == "AttributeError" and "View' object" in text:
        return PRIVATE
    if kind == "AttributeError" and " offers only " in text:
        return NOT_OFFERED
    if kind == "SampleTooLarge" and text.startswith("One draw"):
        return FAR_TOO_MANY
    return {
        "NotImplementedError": NOT_ATTEMPTED,
        "QueryError": BAD_QUERY,
        "ArgumentError": BAD_ARGUMENT,
        "LimitError": OVER_LIMIT,
        "SampleTooLarge": TOO_LARGE,
        "MemoryError": OUT_OF_MEMORY,
        "EOFError": READS_INPUT,
        "PermissionError": FORBIDDEN,
        "ModuleNotFoundError": FORBIDDEN,
        "SystemExit": EXITED,
    }.get(kind, CRASH)
