"""How a setting is declared, checked and documented. The settings are in ``options``."""

import inspect
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from napari_cosparse.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])


class Option(NamedTuple):
    """What a setting means and which values it takes. A default of None means automatic."""

    default: Any
    kind: type
    help: str
    choices: tuple[str, ...] = ()
    least: float = 0
    most: float = math.inf
    several: bool = False  # takes a sequence too
    advanced: bool = False  # folded away in a dock

    def checked(self, name: str, value: Any) -> Any:
        """The value as plain Python, or an error that says what would do."""
        if value is None and self.default is None:
            return None
        if self.several and not isinstance(value, str) and getattr(value, "__len__", None):
            single = self._replace(several=False, default=0)
            return tuple(single.checked(name, item) for item in value)
        if self.kind is bool:
            valid, wanted = value in (True, False), "True or False"
        elif self.kind is Path:
            valid, wanted = isinstance(value, str | PathLike), "a file's name"
        elif self.kind is str:
            valid = isinstance(value, str) and (not self.choices or value in self.choices)
            wanted = f"one of {', '.join(self.choices)}" if self.choices else "text"
        else:
            number = isinstance(value, Integral if self.kind is int else Real)
            valid = number and self.least <= value <= self.most and math.isfinite(value)
            wanted = f"a {'whole ' * (self.kind is int)}number from {self.least:g}"
            wanted += f" to {self.most:g}" if self.most < math.inf else " up"
        if not valid:
            raise InputError(f"The setting {name} must be {wanted}, not {value!r}.")
        return self.kind(value)


def option(default: Any, kind: type, help: str, **details: Any) -> Any:
    """Declare a field of an :class:`Options` class."""
    return field(default=default, metadata={"option": Option(default, kind, help, **details)})


@dataclass(frozen=True, kw_only=True)
class Options:
    """A job's settings, checked on creation."""

    def __post_init__(self) -> None:
        for name, declared in self.declared():
            object.__setattr__(self, name, declared.checked(name, getattr(self, name)))

    @classmethod
    def declared(cls) -> Iterator[tuple[str, Option]]:
        """Each setting's name and declaration."""
        return ((entry.name, entry.metadata["option"]) for entry in fields(cls))

    @classmethod
    def document(cls, function: Function) -> Function:
        """List the settings in the docstring of a function that takes them as keywords."""
        entries = (
            f"{name} : {o.kind.__name__} = {o.default!r}\n    {o.help}"
            for name, o in cls.declared()
        )
        heading = "\n\nOther Parameters\n----------------\n"
        function.__doc__ = (inspect.getdoc(function) or "") + heading + "\n".join(entries)
        return function


def same_as(options: type[Options], name: str) -> Any:
    """Declare a field as another class does."""
    return option(**dict(options.declared())[name]._asdict())
