"""An author's own types: oracles, which stay with the judge, and frozen dataclasses, which cross.

The judge holds whatever a worker sends for either to the author's annotations.
"""

from __future__ import annotations

import collections.abc as abc
import dataclasses
import importlib
import inspect
import re
import typing
from types import UnionType
from typing import Any, ClassVar

import numpy as np

from sqkit import validate
from sqkit.errors import ArgumentError

_PUBLIC = re.compile(r"(?:^|\.)(public(?:\.\w+)*)$")
_COLLECTIONS = (list, tuple, set, frozenset, abc.Sequence, abc.Iterable, abc.Collection, abc.Set)


class Oracle:
    """The base of an author's own oracle. It never leaves the judge.

    `offers` names the methods that a student's code may call, and the attributes that it may read.
    """

    offers: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        if isinstance(cls.offers, str) or not cls.offers:
            raise TypeError(
                f"{cls.__name__} must name what students may use, as in offers = ('d', 'label')."
            )


def shared_class(given: type) -> tuple[type, str] | None:
    """The frozen dataclass of `public` that a class is or extends, with its name there."""
    if hasattr(given, "__dataclass_fields__") and not issubclass(given, Oracle):
        for kind in given.__mro__:
            module = _PUBLIC.search(kind.__module__)
            frozen = getattr(vars(kind).get("__dataclass_params__"), "frozen", False)
            if module and frozen and kind.__qualname__.isidentifier():
                return kind, f"{module[1]}.{kind.__name__}"
    return None


def field_names(kind: type) -> list[str]:
    """What a dataclass is made from."""
    return [each.name for each in dataclasses.fields(kind) if each.init]


def rebuild(package: str, name: str, values: list[Any], trusted: bool) -> Any:
    """The instance that `shared_class` named, where `public` is inside `package`."""
    module, _, short = name.rpartition(".")
    if not _PUBLIC.fullmatch(module) or module.startswith("."):
        raise ValueError(name)
    kind = getattr(importlib.import_module(f"{package}.{module}".lstrip(".")), short)
    if shared_class(kind) != (kind, name):
        raise ValueError(name)
    hints, fields = typing.get_type_hints(kind), dict(zip(field_names(kind), values, strict=True))
    for key, value in fields.items():
        try:
            fields[key] = conform(value, hints[key], f"{short}.{key}")
        except ArgumentError:
            if not trusted:  # the judge's oracles arrive as views, which are of other classes
                raise
    return kind(**fields)


def call_offered(method: Any, args: list[Any], keywords: dict[str, Any]) -> Any:
    """Call an oracle's method. Only arguments that do not fit it are the student's error."""
    try:
        bound = inspect.signature(method).bind(*args, **keywords)
    except TypeError as problem:
        raise ArgumentError(f"{method.__name__} cannot take those arguments: {problem}") from None
    hints = typing.get_type_hints(method)
    for name, value in bound.arguments.items():
        if name in hints and bound.signature.parameters[name].kind.name[:3] != "VAR":
            bound.arguments[name] = conform(value, hints[name], name)
    return method(*bound.args, **bound.kwargs)


def conform(value: Any, hint: Any, name: str) -> Any:
    """`value` as the annotated type, if that loses nothing. Else raises `ArgumentError`."""
    origin, args = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin in (typing.Union, UnionType):
        for option in sorted(args, key=lambda each: each is not type(value)):
            try:
                return conform(value, option, name)
            except ArgumentError:
                continue
    elif origin is typing.Literal:
        if any(type(value) is type(each) and value == each for each in args):
            return value
    elif origin is float:
        return value if type(value) is float else validate.real(value, name)
    elif origin is int:
        return validate.whole(value, name, least=-(10**300))
    elif origin is bool and type(value) is int and value in (0, 1):
        return bool(value)
    elif origin is np.ndarray:
        return _array(value, typing.get_args(args[-1]) if args else (), name)
    elif origin in _COLLECTIONS and isinstance(value, list | tuple | set | np.ndarray):
        members = value.tolist() if isinstance(value, np.ndarray) else list(value)
        fixed = origin is tuple and args and args[-1] is not ...
        hints = args if fixed else [args[0] if args else Any] * len(members)
        loses_order = type(value) is set and origin in (list, tuple, abc.Sequence)
        if len(hints) == len(members) and not loses_order:
            build = origin if origin in _COLLECTIONS[:4] else set if type(value) is set else list
            return build(
                conform(*pair, f"Each of {name}") for pair in zip(members, hints, strict=True)
            )
    elif origin in (dict, abc.Mapping) and isinstance(value, dict) and args:
        return {conform(k, args[0], name): conform(v, args[1], name) for k, v in value.items()}
    elif origin not in _COLLECTIONS and (not _is_class(origin) or isinstance(value, origin)):
        return value
    wanted = re.sub(r"(\w+\.)+", "", hint.__name__ if hint is origin else str(hint))
    raise ArgumentError(f"{name} must be of type {wanted}, not {type(value).__name__}.")


def _is_class(origin: Any) -> bool:
    return isinstance(origin, type) and origin is not Any and not getattr(origin, "_is_protocol", 0)


def _array(value: Any, dtype: tuple[Any, ...], name: str) -> Any:
    try:
        array = np.asarray(value)
    except ValueError:
        raise ArgumentError(f"The rows of {name} must all have the same length.") from None
    if array.dtype.kind not in "biuf" or not array.ndim:
        raise ArgumentError(f"{name} must be an array of numbers or bools.")
    if not dtype or dtype[0] not in (np.bool_, np.int64, np.float64):
        return array
    converted = array.astype(dtype[0])
    if not np.array_equal(converted, array, equal_nan=True):
        raise ArgumentError(f"{name} must hold only values of type {converted.dtype}.")
    return converted
