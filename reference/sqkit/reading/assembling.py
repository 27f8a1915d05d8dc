"""Joins to one file what it needs of the others: what it runs, imports or leaves to them."""

import posixpath
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from sqkit.reading.statements import BrokenStatement, Statement, split
from sqkit.reading.work import (
    MAX_CODE_CHARACTERS,
    Unreadable,
    Work,
    decode,
    parse_work,
    require_utf_8,
)

MAX_HELPER_CHARACTERS = 2_000_000
MAX_RUNS = 20

Files = Mapping[str, bytes]
"""A submission: each file's content, by its path with forward slashes."""

_INSTALLED = sys.stdlib_module_names | {"numpy", "matplotlib", "scipy", "sqkit", "public"}


def with_runs(work: Work, files: Files) -> Work:
    """`work`, with the statements of each file that it `%run`s in that line's place."""
    if not any(statement.runs for statement in work.statements):
        return work
    problems, helpers, ran = list(work.problems), dict(work.helpers), [work.name]
    written = {name: str(source).encode() for name, source in helpers.items()}
    known = {**files, **written}

    def spliced(statements: list[Statement]) -> Iterator[Statement]:
        for each in statements:
            if not each.runs:
                yield each
                continue
            name = file_named(run_paths(each.runs), work.name, known)
            try:
                if name is None:
                    raise Unreadable("That file was not handed in.")
                if name == work.name or len(ran) > MAX_RUNS:
                    raise Unreadable(f"It runs itself, or over {MAX_RUNS} files are run.")
                ran.append(name)
                other = _named(parse_work(name, known[name], work.tasks))
            except Unreadable as problem:
                message = f"{each.place} cannot %run {each.runs[:100]}. {problem}"
                problems.append(BrokenStatement(each.place, frozenset("*"), message))
                continue
            problems.extend(other.problems)
            helpers.update(other.helpers)
            yield from (replace(inner, cell=each.cell) for inner in spliced(other.statements))

    statements = list(spliced(work.statements))
    return replace(work, statements=statements, problems=problems, helpers=helpers).without_stubs()


def run_paths(path: str) -> list[str]:
    return [path, f"{path}.py", f"{path}.ipynb"]


def file_named(paths: Sequence[str], beside: str, files: Files) -> str | None:
    """The file that one of these paths means. An LMS keeps no folders, so a name may decide."""
    wanted = [path.replace("\\", "/") for path in paths]
    exact = [posixpath.normpath(posixpath.join(posixpath.dirname(beside), each)) for each in wanted]
    names = [posixpath.basename(each) for each in wanted]
    by_name = (name for name in files if posixpath.basename(name) in names)
    return next((name for name in exact if name in files), None) or next(by_name, None)


def _named(work: Work) -> Work:
    """Its cells' numbers would pass for those of the notebook that it joins."""
    if not work.is_notebook:
        return work
    of = f" of {PurePosixPath(work.name).name}"
    return replace(
        work,
        statements=[replace(each, place=each.place + of) for each in work.statements],
        problems=[
            replace(p, place=p.place + of, message=p.message.replace(p.place, p.place + of, 1))
            for p in work.problems
        ],
    )


def with_tasks_of(others: Sequence[Work], work: Work, files: Files) -> Work:
    """`work`, with each task that only another file has worked on."""
    for other in map(_named, others):
        tasks = sorted(other.answers.keys() - work.answers.keys())
        if not tasks:
            continue
        needed = {statement for task in tasks for statement in other.needs(task)}
        taken = [
            replace(each, cell=None)
            for each in other.statements
            if each in needed and not each.is_stub and each.function not in work.answers
        ]
        work = replace(
            work,
            statements=taken + work.statements,
            problems=work.problems + [p for p in other.problems if p.binds & set(tasks)],
            helpers=helpers_of(other, files) | other.helpers | work.helpers,
            notes=[*work.notes, f"Took {' and '.join(tasks)} from {other.name}."],
        ).without_stubs()
    return work


def helpers_of(work: Work, files: Files) -> dict[str, str | bytes]:
    """The modules that `work` imports, directly or through one another, and the data they name."""
    modules, helpers = _modules(work, files), dict[str, str | bytes]()
    sources = [statement.source for statement in work.statements]
    waiting = [module for statement in work.statements for module in statement.modules]
    folders = {PurePosixPath(work.name).parent: PurePosixPath()}  # each, with where it is put
    while waiting:
        for path, name in modules.pop(waiting.pop(), {}).items():
            source = decode(files[name])
            if name.endswith(".ipynb"):  # as import_ipynb lets a student do
                source = "\n".join(s.source for s in parse_work(name, files[name], ()).statements)
            helpers[path] = source
            folders.setdefault(PurePosixPath(name).parent, PurePosixPath(path).parent)
            sources.append(source)
            if (
                len(source) > MAX_CODE_CHARACTERS
                or sum(map(len, helpers.values())) > MAX_HELPER_CHARACTERS
            ):
                raise Unreadable(f"The modules that {work.name} imports are too large.")
            statements, problems = split(source, name)
            require_utf_8(name, files[name], problems)
            waiting += [module for each in statements for module in each.modules]
    code = "\n".join(sources)
    for name, data in files.items():
        file = PurePosixPath(name)
        is_data = file.suffix not in ("", ".py", ".ipynb")
        if is_data and any(f"{file.name}{quote}" in code for quote in "'\""):
            places = (
                to / file.relative_to(f) for f, to in folders.items() if file.is_relative_to(f)
            )
            helpers |= dict.fromkeys(map(PurePosixPath.as_posix, places), data)
    return helpers


def _modules(work: Work, files: Files) -> dict[str, dict[str, str]]:
    """For each name to import, its files: the path to give each, and the one that it came by.

    What lies beside the work comes first. Any other folder stands for a change to `sys.path`.
    """
    parent, found = PurePosixPath(work.name).parent, dict[str, dict[str, str]]()
    paths = [PurePosixPath(n) for n in files if n.endswith((".py", ".ipynb")) and n != work.name]
    roots: dict[str, PurePosixPath] = {}
    candidates = sorted(
        ((path.suffix != ".py", root != parent, len(root.parts)), path, root)
        for path in paths
        for root in path.parents
    )
    for (is_notebook, elsewhere, _), path, root in candidates:
        relative = path.relative_to(root).with_suffix(".py")
        module = relative.parts[0].removesuffix(".py")
        shadows = (elsewhere or is_notebook) and module in _INSTALLED
        is_spare = is_notebook and (module in found or len(relative.parts) > 1)
        if not (shadows or is_spare) and roots.setdefault(module, root) == root:
            found.setdefault(module, {})[relative.as_posix()] = path.as_posix()
    return found
