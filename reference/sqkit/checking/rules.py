"""The grader's rules, as a release carries them, so that a student hears of a breach at home."""

from __future__ import annotations

import ast
import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

from sqkit.checking.declare import Task
from sqkit.checking.loading import Limits
from sqkit.reading.statements import Statement, split
from sqkit.reading.work import Work

FILE = "sqkit/rules.json"
PACKAGES = ("numpy", "matplotlib")

SLOW_SHARE = 0.2
"""Of the limit. The model answers take a tenth of this on a public check."""

# An f-string with its own quote or a backslash in braces, which `ast` does not tell from the rest.
NEWER_F_STRING = (
    r"""(?<![\w"'])(?i:r?f|fr)(["'])(?!\1\1)"""
    r"(?:(?!\1)[^{\n]|\{\{|\{(?!\{)(?:(?!\1)[^}\n]){0,200}\}){0,200}\{(?!\{)(?:(?!\1)[^}\n]){0,200}"
    r"(\1|\\).*\}"
)
_BARRED = {
    "starts another process": r"multiprocessing(?!\.(dummy|pool\.ThreadPool|cpu_count))\.\w"
    r"|.*ProcessPoolExecutor|subprocess\.|os\.(system|fork|popen|spawn|exec)",
    "uses the network": r"(socket|urllib\.request|http\.client)\.",
}
_READS = re.compile(r"(\bopen|\.load|loadtxt|genfromtxt|read_text|read_bytes|read_csv)\(")


@dataclass(frozen=True)
class GraderRules:
    """`packages` are the names that graded code may import, beside the standard library's.

    `versions` has the grader's version of each of those, such as 2.4, by pip's name for it.
    """

    python: tuple[int, ...] = sys.version_info[:2]
    packages: tuple[str, ...] = PACKAGES
    limits: Limits = Limits()  # noqa: RUF009
    assignment: str = ""
    versions: dict[str, str] = field(default_factory=dict)

    @classmethod
    def released(cls) -> GraderRules:
        """Those of the release that this kit came in. An installed kit has the defaults."""
        file = Path(__file__).parents[2] / FILE
        if not file.is_file():
            return cls()
        given = json.loads(file.read_bytes())
        python, packages = tuple(given["python"]), tuple(given["packages"])
        return cls(python, packages, Limits(**given["limits"]), versions=given["versions"])

    def differences(self, deprecations: Mapping[str, str]) -> list[str]:
        """Where this machine's versions are not the grader's, and what may not outlast that."""
        lines = [
            f"Warning: {place}, uses something that the grader's version may have dropped. {said}"
            for said, place in deprecations.items()
        ]
        own = {"Python": dotted(sys.version_info)}
        for name in self.versions:
            with suppress(metadata.PackageNotFoundError):
                own[name] = dotted(metadata.version(name).split("."))
        for name, version in {"Python": dotted(self.python), **self.versions}.items():
            if own.get(name, version) != version:
                lines.append(f"Note: you have {name} {own[name]}, and grading has {version}.")
        return lines

    def warnings(self, work: Work, tasks: Sequence[Task]) -> list[str]:
        """What these tasks rely on that works here, and may not in grading."""
        needs = {task: _in_force(work, task.name) for task in tasks}
        code = list(dict.fromkeys(each for needed in needs.values() for each in needed))
        for name, source in work.helpers.items():
            code += split(source, name)[0] if isinstance(source, str) else []
        own = {name.partition("/")[0].removesuffix(".py") for name in work.helpers}
        imported = {alias: name for each in code for alias, name in _imports(each)}
        found = [
            f"Warning: {each.place} {breach}"
            for each in code
            for breach in self._breaches(each, imported, own)
        ]
        found += [
            f"Warning: {task.name} lists a sample's rows. In grading a sample may hold billions of "
            "examples. Use sample.points, .labels and .counts."
            for task, needed in needs.items()
            if task.huge_samples and any(".rows()" in each.source for each in needed)
        ]
        return list(dict.fromkeys(found))

    def _breaches(
        self, statement: Statement, imported: dict[str, str], own: set[str]
    ) -> Iterator[str]:
        allowed = {*sys.stdlib_module_names, *self.packages, *own, "sqkit", "public"}
        for package in {name.partition(".")[0] for _, name in _imports(statement)} - allowed:
            yield (
                f"imports {package}, which the grader may not have. Use the standard library, "
                f"{', '.join(self.packages)} and your own files, or ask your instructor."
            )
        for node in ast.walk(ast.parse(statement.source)):
            if isinstance(node, ast.Call):
                head, dot, rest = ast.unparse(node.func).partition(".")
                for what, pattern in _BARRED.items():
                    if head in imported and re.match(pattern, imported[head] + dot + rest):
                        yield f"{what}, which grading does not allow. Threads are allowed."
        if _READS.search(statement.source):
            yield "opens a file. Grading has only the text files that you hand in and name there."
        try:
            ast.parse(statement.source, feature_version=(3, self.python[1]))
            if self.python < (3, 12) and re.search(NEWER_F_STRING, statement.source):
                raise SyntaxError("An f-string with its own quote or a \\ in braces needs 3.12")
        except SyntaxError as problem:
            yield f"will not run on the grader's Python {dotted(self.python)}. {problem.msg}."

    def slow(self, seconds: dict[str, float]) -> list[str]:
        """A warning for each task whose slowest public check took too much of the limit."""
        most = self.limits.check_seconds
        return [
            f"Warning: a check of {task} took {used:.1f} s. Grading allows {most:g} s for each, on "
            "larger instances. Work on whole arrays, and on a sample's counts."
            for task, used in seconds.items()
            if used > SLOW_SHARE * most
        ]


def dotted(version: Sequence[object]) -> str:
    return ".".join(map(str, version[:2]))


def _in_force(work: Work, task: str) -> list[Statement]:
    """What a task needs, without the earlier versions of each function."""
    latest = {each.function: each for each in work.statements}
    return [each for each in work.needs(task) if not each.function or latest[each.function] is each]


def _imports(statement: Statement) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, and what it stands for. One with a fallback is left out."""
    waiting: list[ast.AST] = [ast.parse(statement.source)]
    while waiting:
        match node := waiting.pop():
            case ast.Import(names):
                for each in names:
                    top = each.name.partition(".")[0]
                    yield (each.asname, each.name) if each.asname else (top, top)
            case ast.ImportFrom(module, names, 0):
                yield from ((each.asname or each.name, f"{module}.{each.name}") for each in names)
            case ast.Try(handlers=[_, *_]):
                waiting += [*node.handlers, *node.orelse, *node.finalbody]
            case _:
                waiting += ast.iter_child_nodes(node)
