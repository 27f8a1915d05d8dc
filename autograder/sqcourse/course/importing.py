"""Imports an assignment's `public` and `hidden`, and says where the import went wrong."""

from __future__ import annotations

import ast
import atexit
import sys
import tempfile
import threading
import traceback
from collections.abc import Mapping
from contextlib import redirect_stdout
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

from sqcourse.course import files, sources
from sqcourse.course.errors import CourseError, FileError
from sqcourse.course.sources import Source, at_line
from sqkit.checking.declare import import_whole
from sqkit.checking.kernel_engine import write_helpers

FINDING_FILES = (
    "Find a data file by Path(__file__).with_name(…). Students receive only public: to give them "
    "a file, make public a folder that holds it."
)

_LOCK = threading.Lock()  # a Dask worker runs jobs in threads


def parse(code: str | bytes, place: str) -> ast.Module:
    """An author's Python file. `place` is its path."""
    try:
        return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError) as problem:
        line = getattr(problem, "lineno", None)
        why = str(getattr(problem, "msg", problem))
        advice = "Save it as UTF-8." if "null bytes" in why or "decode" in why else "Mend it."
        raise FileError(
            at_line(place, line), f"Python cannot read this ({why}). {advice}"
        ) from None


def imported(source: Source) -> str:
    """The name of a package that holds both modules."""
    is_shipped = not source.is_own and source.name in sources.folders(None)
    if is_shipped and sources.find(source.name).digest == source.digest:
        return _import(source, f"sqcourse_assignments.{source.name}", ("public", "hidden"))
    return _import(source, _package(source, source.files), ("public", "hidden"))


def with_quiz(source: Source) -> str:
    """The same package, with any `quiz.py` imported too."""
    return _import(source, imported(source), ("quiz",) if "quiz.py" in source.files else ())


def public_alone(source: Source) -> str:
    """The name of a package with `public` as a student has it, beside none of the other files."""
    return _import(source, _package(source, source.public), ("public",))


def _package(source: Source, contents: Mapping[str, bytes]) -> str:
    """A private copy of these files, named after their content, so that editions never mix."""
    package = f"sqcourse_own_{files.digest({source.name: b'', **contents})[:16]}"
    with _LOCK:
        if package not in sys.modules:
            for name in (name for name in contents if name.endswith(".py")):
                parse(contents[name], source.place(name))
            scratch = Path(tempfile.mkdtemp(prefix="sqcourse-"))
            atexit.register(files.remove, scratch)
            folder = scratch / "assignments" / source.name
            write_helpers(contents, folder)
            spec = ModuleSpec(package, None, is_package=True)
            spec.submodule_search_locations = [str(folder)]
            sys.modules[package] = module_from_spec(spec)
    return package


def _import(source: Source, package: str, modules: tuple[str, ...]) -> str:
    if source.is_own and not __debug__:
        raise CourseError("Python is set to skip every assert. Unset PYTHONOPTIMIZE, and omit -O.")
    for module in modules:
        forms = [file for file in (f"{module}.py", f"{module}/__init__.py") if file in source.files]
        if len(forms) != 1 or (
            f"{module}.py" in forms and any(f.startswith(f"{module}/") for f in source.files)
        ):
            role = "tasks and public checks" if module == "public" else "checks that carry points"
            raise FileError(
                source.place(f"{module}.py"),
                f"the {role} go either in this file, or in a folder {module}/ with an "
                "__init__.py. Have exactly one of the two.",
            )
        try:
            with redirect_stdout(sys.stderr):
                import_whole(f"{package}.{module}")
        except (Exception, SystemExit) as problem:
            raise _file_error(source, package, forms[0], problem) from None
    return package


def _file_error(source: Source, package: str, entry: str, problem: BaseException) -> FileError:
    place, inside = source.place(entry), f"assignments/{source.name}/"
    for frame, line in traceback.walk_tb(problem.__traceback__):
        _, found, file = Path(frame.f_code.co_filename).as_posix().rpartition(inside)
        place = source.place(file, line) if found else place
    text = str(problem).replace(package, "")
    for folder in getattr(sys.modules.get(package), "__path__", ()):
        text = text.replace(folder, inside[:-1])
    name = str(getattr(problem, "name", "")).partition(".")[0]
    advice = ""
    if isinstance(problem, ModuleNotFoundError) and any(
        Path(file).stem == name or name in Path(file).parts for file in source.files
    ):
        advice = f" The assignment's own modules take a dot, as in `from .{name} import …`."
    if isinstance(problem, FileNotFoundError):
        advice = f" {FINDING_FILES}"
    return FileError(place, f"{type(problem).__name__}: {text.rstrip('.')}.{advice}")
