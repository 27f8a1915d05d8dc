"""The packages that a course allows, as they are installed where it is graded."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from sqcourse.course import CourseError
from sqkit.checking.rules import dotted


def import_names(requirements: Sequence[str]) -> list[str]:
    """What a student imports to use these. Refuses one that the grader would lack."""
    wanted = {canonicalize_name(_installed(each).name) for each in requirements}
    providers = metadata.packages_distributions() if wanted else {}
    return sorted(
        module
        for module, names in providers.items()
        if wanted & set(map(canonicalize_name, names))
        and module.isidentifier()
        and module[0] != "_"
    )


def versions(requirements: Sequence[str]) -> dict[str, str]:
    names = (_installed(each).name for each in requirements)
    return {name: dotted(metadata.version(name).split(".")) for name in names}


def _installed(text: str) -> Requirement:
    try:
        requirement = Requirement(text)
        version = metadata.version(requirement.name)
    except InvalidRequirement:
        raise CourseError(f"course.toml: {text!r} in packages is not as pip writes one.") from None
    except metadata.PackageNotFoundError:
        state = "it is not installed here"
    else:
        if requirement.specifier.contains(version, prereleases=True):
            return requirement
        state = f"version {version} is installed here"
    raise CourseError(
        f"course.toml allows the package {text}, but {state}, so work that uses it would lose "
        f'marks. Run pip install "{text}", or take it out of packages.'
    )
