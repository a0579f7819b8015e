"""The error that every entry point raises for bad input, and its two common cases."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

EXTRAS = {
    "duckdb": "formats",
    "pyreadstat": "formats",
    "pandas": "frames",
    "matplotlib": "plots",
    "distributed": "cluster",
}
MOST_CHOICES = 30
"""More would bury the message."""


class InputError(ValueError):
    """Something the user can mend. The message names the place and the remedy."""


def unknown(what: str, name: str, known: Iterable[str], place: str = "") -> InputError:
    """The error for a name that is not among the known ones, with the nearest spelling."""
    by_lower_case = {choice.lower(): choice for choice in sorted(known)}
    choices = list(by_lower_case.values())
    if nearest := get_close_matches(str(name).lower(), by_lower_case, n=1):
        remedy = f"Did you mean {by_lower_case[nearest[0]]!r}?"
    else:
        remedy = f"Choose from: {', '.join(choices[:MOST_CHOICES])}{', ...' if len(choices) > MOST_CHOICES else '.'}"
    return InputError(f"{place + ': ' if place else ''}unknown {what} {name!r}. {remedy}")


def known_names(what: str, names: str | Iterable[str], known: Collection[str], place: str = "") -> list[str]:
    """One name or several, as a list. The first that is not known is refused."""
    chosen = [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
    for name in chosen:
        if name not in known:
            raise unknown(what, name, known, place)
    return chosen


def optional(package: str, purpose: str = "This") -> ModuleType:
    """Import a package that only an extra installs."""
    if not find_spec(package):
        raise InputError(f"{purpose} needs {package}. Install it with: pip install 'satcausal[{EXTRAS[package]}]'")
    return import_module(package)


def first_fault(error: Any, depth: int = 0) -> tuple[str, str]:
    """Of one of pydantic's errors: where, below so many levels, and what."""
    first = error.errors()[0]
    return ".".join(map(str, first["loc"][depth:])), first["msg"]
