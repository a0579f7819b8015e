"""How a stream is followed. `OnlineLearner` describes each setting."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from satcausal.core.errors import InputError, unknown
from satcausal.online.methods import Method, method_named
from satcausal.tables.cells import clean

MAX_VARIABLES = 1_000
"""A row's work and the saved state grow with the square of this."""
Rows = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(gt=0, lt=1)]

_REMEDIES = {
    "schedule": 'Give "change", "probabilistic", "demand", a number of rows, or a list of row numbers from 1',
    "categorical": "Give a list of the variables' names",
    "difference": 'Give "plain" or "log", or leave it out',
}
ALARM_LEVEL, PUBLISHED_ALARM_LEVEL = 1e-5, 0.05
"""The windows are tested again and again, so only a strict level keeps false alarms rare."""
WILD = 12.0
"""Standard deviations. A slip of the decimal point goes this far, and heavy tails seldom do."""
SETTLING_ROWS, SETTLING_ROWS_A_VARIABLE = 250, 5
"""A graph from fewer rows would miss too many edges to compare with the last."""
KEPT_ROWS = 10_000
"""Enough to find a correlation of 0.04, and few enough that a graph of mixed columns is quick."""
AXES = 3
"""The detector's columns for each categorical variable."""


class Settings(BaseModel):
    """None stands for a default that depends on the other settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    variables: tuple[str, ...]
    method: str = "ofci"
    test: str = "auto"
    alpha: Share | None = None
    max_depth: Annotated[int, Field(ge=0)] | Literal["auto"] | None = "auto"
    knowledge: dict[str, list[Any]] = {}
    time_limit: Annotated[float, Field(gt=0)] | None = None
    jobs: Rows = 1
    schedule: Literal["change", "probabilistic", "demand"] | Rows | tuple[Rows, ...] = "change"
    settle: Rows | None = None
    rate: Share | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    difference: Literal["plain", "log"] | None = None
    threshold: Annotated[float, Field(ge=0, lt=1)] | None = None
    outliers: Annotated[float, Field(ge=0)] | None = None
    published: bool = False
    damping: Annotated[float, Field(gt=1)] | None = None
    sample_size: Literal["effective", "rows"] | None = None
    forgetting: Share | None = None
    categorical: tuple[str, ...] = ()
    kept_rows: Annotated[int, Field(ge=SETTLING_ROWS)] | None = None

    @field_validator("difference", mode="before")
    @classmethod
    def _difference_as_flag(cls, value: Any) -> Any:
        return "plain" if value is True else None if value is False else value

    @field_validator("categorical", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return () if value is None else [value] if isinstance(value, str) else value

    @field_validator("categorical")
    @classmethod
    def _by_name(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(set(map(clean, names))))

    @field_validator("schedule")
    @classmethod
    def _in_order(cls, value: Any) -> Any:
        return tuple(sorted(set(value))) if isinstance(value, tuple) else value

    @model_validator(mode="after")
    def _honoured(self) -> Self:
        fixed_rate = self.forgetting is not None
        idle = {
            "threshold": fixed_rate and "with forgetting",
            "published": fixed_rate and "with forgetting",
            "outliers": (fixed_rate or self.published) and "with forgetting or published",
            "damping": not self.published and "without published",
            "rate": self.schedule != "probabilistic" and "without the probabilistic schedule",
            "settle": self.schedule != "change" and not self.published and "with this schedule",
            "kept_rows": not self.categorical and "without categorical columns",
        }
        for name, reason in idle.items():
            if reason and getattr(self, name) is not type(self).model_fields[name].default:
                raise InputError(f"{name} has no effect {reason}. Leave it out.")
        needing_numbers = {
            "published": self.published,
            "sample_size": self.sample_size == "rows",
            "the plug-in": self.capabilities.is_plug_in,
        }
        for name, is_given in needing_numbers.items():
            if is_given and self.categorical:
                raise InputError(f"Categorical columns do not work with {name}. Leave one of the two out.")
        return self

    @property
    def capabilities(self) -> Method:
        return method_named(self.method)

    @property
    def ranks(self) -> list[int]:
        """Where each variable stands in an estimate, which has them in the order of their names."""
        rank = {name: place for place, name in enumerate(sorted(self.variables))}
        return [rank[name] for name in self.variables]

    @property
    def watched(self) -> list[str]:
        """The variable behind each column of an estimate."""
        return [*sorted(self.variables), *(name for name in self.categorical for _ in range(AXES - 1))]

    @property
    def most_kept(self) -> int:
        return self.kept_rows or KEPT_ROWS

    @property
    def alarm_level(self) -> float:
        return (
            self.threshold if self.threshold is not None else PUBLISHED_ALARM_LEVEL if self.published else ALARM_LEVEL
        )

    @property
    def wild_beyond(self) -> float:
        """0 keeps every row. With alarms off that is the default, or a leap would shut out all later rows."""
        return self.outliers if self.outliers is not None else WILD if self.alarm_level else 0.0

    @property
    def settling(self) -> int:
        return self.settle or max(SETTLING_ROWS, SETTLING_ROWS_A_VARIABLE * len(self.variables))

    @property
    def tests_with_row_count(self) -> bool:
        if self.sample_size:
            return self.sample_size == "rows"
        return self.published and self.capabilities.published_with_row_count


def checked_settings(options: Mapping[str, Any]) -> Settings:
    try:
        settings = Settings(**options)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            raise first["ctx"]["error"] from None
        name = str(first["loc"][0])
        if name not in Settings.model_fields:
            raise unknown("option", name, Settings.model_fields.keys() - {"variables"}) from None
        remedy = _REMEDIES.get(name, first["msg"].replace("Input", "It"))
        raise InputError(f"{name} is {options[name]!r}. {remedy}.") from None
    names = settings.variables
    if not 2 <= len(names) <= MAX_VARIABLES:
        raise InputError(f"A stream needs 2 to {MAX_VARIABLES:,} variables, not {len(names):,}. Pick its columns.")
    for name in names:
        if not name or names.count(name) > 1:
            raise InputError(f"The name {name!r} is empty or stands twice. Give each variable its own name.")
    for name in settings.categorical:
        if name not in names:
            raise unknown("variable", name, names, "categorical")
    if len(settings.watched) > MAX_VARIABLES:
        raise InputError(
            f"A stream takes {MAX_VARIABLES:,} variables, and a categorical one counts as {AXES}. Pick its columns."
        )
    return settings
