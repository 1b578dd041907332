"""What every public function has in common: its help, and how its errors and notes reach a Python user."""

import inspect
import textwrap
import warnings
from collections.abc import Callable, Iterator
from dataclasses import Field, fields
from difflib import get_close_matches
from functools import wraps
from typing import Any

from .errors import LidgraphError, LidgraphWarning, in_keywords
from .method import Method
from .methods import refuse_other_methods_options
from .options import Settings, flag


def declarations(*classes: type[Settings]) -> dict[str, dict[str, Field]]:
    """Each setting of ``classes``, as declared by each family of methods, or class, that has it."""
    found: dict[str, dict[str, Field]] = {}
    for owner in classes:
        for item in fields(owner):
            if "limits" in item.metadata:
                found.setdefault(item.name, {})[getattr(owner, "family", owner.__name__)] = item
    return found


def choices_of(owners: dict[str, Field]) -> list[str]:
    return [choice for item in owners.values() for choice in item.metadata["limits"].choices]


def defaults_of(owners: dict[str, Field], show: Callable[[Any], str]) -> str:
    """A setting's default, followed by that of each family of methods in which it is another."""
    first, *_ = owners.values()
    others = [
        f"{show(item.default)} for {family}"
        for family, item in owners.items()
        if item.default != first.default and item.name != "method"
    ]
    return "; ".join([first.metadata.get("shown_default") or show(first.default), *others])


def _described(parameters: Any, classes: tuple[type[Settings], ...]) -> Iterator[str]:
    declared = declarations(*classes)
    for name in parameters:
        if owners := declared.get(name):
            first, *_ = owners.values()
            text = in_keywords(first.metadata["limits"].help)
            if choices := choices_of(owners):
                text += f" One of {', '.join(choices)}."
            yield f"{name} : default {defaults_of(owners, repr)}\n" + textwrap.indent(textwrap.fill(text, 96), "    ")


def document(subject: Any, *classes: type[Settings]) -> None:
    """Add to a docstring's parameters those that ``classes`` declare, with the help that the command line has."""
    about, heading, examples = (inspect.getdoc(subject) or "").partition("\nExamples\n")
    own = [name for name in inspect.signature(subject).parameters if f"\n{name} :" not in about]
    if described := list(_described(own, classes)):
        opening = [] if "\nParameters\n" in about else ["", "Parameters", "----------"]
        subject.__doc__ = "\n".join([about.rstrip(), *opening, *described, ""]) + heading + examples


def _refuse_unknown(name: str, keywords: Any, known: list[str]) -> None:
    for keyword in keywords:
        if keyword not in known:
            close = get_close_matches(keyword, known, 1)
            cure = f"Did you mean {flag(close[0])}?" if close else "Leave it out."
            raise LidgraphError(f"{name} has no option {flag(keyword)}. {cure}")


def public[**P, R](*classes: type[Settings]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Mark a function that users call, whose keywords include the settings of ``classes``.

    Its errors name keywords instead of flags, and the notes on its result are also raised as warnings.
    """
    takes_a_method = any(issubclass(owner, Method) for owner in classes)

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        parameters = inspect.signature(function).parameters.values()
        known = [item.name for item in parameters if item.kind != item.POSITIONAL_ONLY and item.name != "self"]

        @wraps(function)
        def call(*arguments: P.args, **keywords: P.kwargs) -> R:
            try:
                _refuse_unknown(function.__name__, keywords, known)
                if takes_a_method:
                    refuse_other_methods_options(keywords)
                result = function(*arguments, **keywords)
            except LidgraphError as error:
                error.names_keywords = True
                raise
            figures = result if isinstance(result, dict) else getattr(result, "attrs", {})
            for note in figures.get("notes", []):
                warnings.warn(in_keywords(note), LidgraphWarning, stacklevel=2)
            return result

        document(call, *classes)
        return call

    return decorate
