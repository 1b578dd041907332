"""Declared settings: one declaration gives the default, the help text and the check.

The command line, the Python API and jobs made in Cypher all build the same classes, so they accept
the same values. Nothing heavy is imported here, because ``--help`` reads these declarations.
"""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Self

from .errors import LidgraphError


@dataclass(frozen=True)
class Limits:
    """What a setting may be. Its type is that of its default; a tuple holds values like its first, or else text."""

    help: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()

    def check(self, name: str, default: Any, value: Any) -> Any:
        """Return ``value`` as the plain Python type of ``default``, or say what is allowed."""
        if isinstance(default, tuple):
            values = value if isinstance(value, list | tuple) else [value]
            if not default:
                return tuple(self.check(name, "", item) for item in values)
            if not values:
                raise LidgraphError(f"{flag(name)} needs at least one value.")
            return tuple(self.check(name, default[0], item) for item in values)
        if isinstance(default, bool):
            allowed, fits = "true or false", isinstance(value, bool)
        elif isinstance(default, str) and not self.choices:
            allowed, fits = "text", isinstance(value, str)
        elif isinstance(default, str):
            allowed, fits = "one of " + ", ".join(self.choices), value in self.choices
        else:
            whole = isinstance(default, int)
            allowed = f"a {'whole number' if whole else 'number'} from {self.low:,} to {self.high:,}"
            fits = _is_number(value, whole) and self.low <= value <= self.high
        if not fits:
            raise LidgraphError(f"{flag(name)} must be {allowed}, not {value!r}.")
        kind: Any = type(default)
        return kind(value)


def _is_number(value: object, whole: bool) -> bool:
    return isinstance(value, Integral if whole else Real) and not isinstance(value, bool)


def flag(name: str) -> str:
    """The command-line spelling of a setting."""
    return "--" + name.replace("_", "-")


def option[T](default: T, help: str, **limits: Any) -> T:
    """Declare a field of a `Settings` class; ``limits`` are the ``low``, ``high`` or ``choices`` of `Limits`."""
    return field(default=default, metadata={"limits": Limits(help, **limits)})


@dataclass(frozen=True)
class Settings:
    """Base of the settings classes: every field is checked on construction."""

    def __post_init__(self) -> None:
        for item in fields(self):
            value = item.metadata["limits"].check(item.name, item.default, getattr(self, item.name))
            object.__setattr__(self, item.name, value)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Build from a call's keywords or a record's JSON. What is absent or None takes its default."""
        return cls(**{item.name: given[item.name] for item in fields(cls) if given.get(item.name) is not None})

    def as_dict(self) -> dict[str, Any]:
        """The settings as they read back from JSON."""
        return {name: list(v) if isinstance(v, tuple) else v for name, v in asdict(self).items()}
