"""Options, checked once at the entry and passed on so that none is ever ignored."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, Literal, TypeVar

from satcausal.core.errors import InputError, unknown

DEFAULT_ALPHA = 0.01
Depth = int | Literal["auto"] | None
"""The largest conditioning set. None is no limit; "auto" goes as deep as a budget for each pair allows."""
Method = TypeVar("Method")


@dataclass(frozen=True)
class Testing:
    """How studies are tested. Making one checks it, so that nothing below the entry has to.

    `test` is a name or a subclass of `IndependenceTest`. An `alpha` of None leaves the level to the method.
    """

    __test__ = False  # not a class of pytest's

    test: str | type = "auto"
    alpha: float | None = None
    max_depth: Depth = "auto"
    min_rows_per_cell: float | None = None
    argue: bool | str = False

    def __post_init__(self) -> None:
        for name, value in plain_values(vars(self)).items():
            object.__setattr__(self, name, value)
        test, depth, rows = self.test, self.max_depth, self.min_rows_per_cell
        if not isinstance(test, str) and not (isinstance(test, type) and hasattr(test, "name")):
            raise InputError(f"test is {test!r}. Give a name, or a subclass of IndependenceTest that sets `name`.")
        if self.alpha is not None:
            check_level(self.alpha)
        if depth not in (None, "auto") and not (isinstance(depth, int) and depth >= 0):
            raise InputError(f"max_depth is {depth!r}. Give a whole number from 0, 'auto', or None for no limit.")
        if rows is not None and not (isinstance(rows, int | float) and 0 <= rows < math.inf):
            raise InputError(f"min_rows_per_cell is {rows!r}. Give a number from 0.")

    @classmethod
    def split(cls, options: Mapping[str, Any]) -> tuple["Testing", dict[str, Any]]:
        """Those of the options that are about tests, and the rest."""
        rest = plain_values(options)
        return cls(**{name: rest.pop(name) for name in TESTING if name in rest}), rest

    @property
    def level(self) -> float:
        return DEFAULT_ALPHA if self.alpha is None else self.alpha

    @property
    def deepest(self) -> int | None:
        """`max_depth` for a search that has no budget, and so takes "auto" for no limit."""
        return self.max_depth if isinstance(self.max_depth, int) else None

    @property
    def settings(self) -> dict[str, Any]:
        """As a record keeps them."""
        return vars(self) | {"test": getattr(self.test, "name", self.test), "alpha": self.level}


TESTING = tuple(part.name for part in fields(Testing))


def plain_values(options: Mapping[str, Any]) -> dict[str, Any]:
    """NumPy's numbers and arrays become Python's, which compare as expected and can be saved."""
    return {name: value.tolist() if hasattr(value, "tolist") else value for name, value in options.items()}


def check_level(alpha: float) -> None:
    if not (isinstance(alpha, float | Real) and 0 < alpha < 1):
        raise InputError(f"alpha is {alpha!r}. Give a level between 0 and 1, such as 0.01.")


def whole_number(name: str, value: Any, least: int = 0, most: int | None = None) -> int:
    if not isinstance(value, Integral) or value < least or (most is not None and int(value) > most):
        bounds = f"of {least} or more" if most is None else f"from {least} to {most:,}"
        raise InputError(f"{name} is {value!r}. Give a whole number {bounds}.")
    return int(value)


def pick(method: str, table: Mapping[str, Method]) -> Method:
    if method not in table:
        raise unknown("method", method, table)
    return table[method]


def keywords(function: Callable[..., Any]) -> dict[str, Any]:
    """A method's own options, which are its keyword-only parameters, with their defaults."""
    parameters = inspect.signature(function).parameters.values()
    return {part.name: part.default for part in parameters if part.kind is part.KEYWORD_ONLY}


def honoured(
    method: str, function: Callable[..., Any], options: Mapping[str, Any], shared: Sequence[str] = ()
) -> dict[str, Any]:
    """The method's defaults, overlaid with the options. One that it lacks is refused, naming the `shared` ones too."""
    defaults = keywords(function)
    for name in options:
        if name not in defaults:
            offered = ", ".join([*shared, *defaults]) or "none"
            raise InputError(f"The method {method!r} cannot honour {name!r}. Leave it out; its options are: {offered}.")
    return {name: value for name, value in defaults.items() if value is not inspect.Parameter.empty} | plain_values(
        options
    )


def method_options(
    method: str, function: Callable[..., Any], options: Mapping[str, Any]
) -> tuple[Testing, dict[str, Any]]:
    """How to test, and the method's own options."""
    testing, own = Testing.split(options)
    return testing, honoured(method, function, own, TESTING)
