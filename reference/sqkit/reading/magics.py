"""IPython's magics, as a notebook holds them and as a script exported from one spells them."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

WRAPS_PYTHON = re.compile(r"\s*%%(time|timeit|capture|prun)\b.*")
KEEPS_NOTHING = re.compile(r"\s*%%timeit\b")
WRITES_FILE = re.compile(
    r"\s*%%(?:writefile|file)\s+(?:-[-\w]+ +)?(?:\./)?((?:\w+/)*\w+\.\w+)(.*)\n"
)
APPENDS = re.compile(r"\s(-a|--append)\s")
RUNS = re.compile(r"pass  # %run (.+)")

_TIMED = re.compile(r"(\s*(?:[\w, ]+=\s*)?)%time\s+(.*)")
_RUN = re.compile(r"""%?run\s+(?:-\w+\s+)*(?:"([^"]+)"|'([^']+)'|(\S+)).*""")
_SETS = re.compile(r"%(?:set_)?env +(\w+)[= ](.*)")
_MAGIC = re.compile(r"(\s*)(?:(?:[\w, ]+=\s*)?[%!].*|\?.*|[\w.]+\?\??\s*|(?:pip|conda) install .*)")

_EXPORTED_LINE = re.compile(r"(?m)get_ipython\(\)\.(run_line_magic|system|getoutput)(\(.*\)) *$")
_EXPORTED_CELL = re.compile(
    r"(?m)^get_ipython\(\)\.run_cell_magic(\(.*\)) *$"  # by Jupyter
    r"|^# Commented out IPython magic.*\n(# %%.*(?:\n#.*)*)"  # by Colab
)


def as_python(line: str) -> str | None:
    """What stands for a line that Python refuses, if it is a magic."""
    if timed := _TIMED.fullmatch(line):
        return timed[1] + timed[2]
    if run := _RUN.fullmatch(line):
        return f"pass  # %run {run[1] or run[2] or run[3]}"
    if setting := _SETS.fullmatch(line):
        return f"__import__('os').environ[{setting[1]!r}] = {setting[2].strip()!r}"
    magic = _MAGIC.fullmatch(line)
    return f"{magic[1]}pass" if magic else None


def restored(source: str) -> str:
    """Each line magic as it was typed, and a pasted session without its prompts."""
    if source.lstrip().startswith(">>> "):
        source = re.sub(r"(?m)^ *(>>>|\.\.\.)( |$)", "", source)

    def typed(call: re.Match[str]) -> str:
        words = _strings(call[2])
        return (
            f"{'%' if call[1] == 'run_line_magic' else '!'}{' '.join(words)}" if words else call[0]
        )

    return _EXPORTED_LINE.sub(typed, source)


def pieces(script: str, name: str) -> Iterator[tuple[str, str, int]]:
    """A script's text and each cell that it quotes, in order: source, place and lines before."""
    start = line = 0
    for found in _EXPORTED_CELL.finditer(script):
        if found[2]:
            cell = re.sub(r"(?m)^# ?", "", found[2])
        elif len(words := _strings(found[1])) == 3:
            cell = "%%{} {}\n{}".format(*words)
        else:
            continue
        yield script[start : found.start()], name, line
        line += script.count("\n", start, found.end())
        yield cell, f"the cell that ends at line {line + 1} of {name}", 0
        start = found.end()
    yield script[start:], name, line


def _strings(arguments: str) -> list[str]:
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        given = ast.literal_eval(arguments)
        words = list(given) if isinstance(given, tuple) else [given]
        if all(isinstance(word, str) for word in words):
            return [word.encode(errors="replace").decode() for word in words]
    return []
