"""The settings of a simulation, checked before anything is drawn."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, ValidationError

from satcausal.core.errors import InputError, unknown
from satcausal.simulation.families import FAMILIES
from satcausal.simulation.random_networks import ModelName
from satcausal.tables.limits import MAX_STUDIES

MAX_VARIABLES = 20_000
MAX_CELLS = 200_000_000
"""1.6 GB of values."""
VARIABLES_A_TARGET = 40
RANDOM_ONLY = ("variables", "model", "degree", "levels")
STUDIES_ONLY = (
    "studies",
    "unmeasured",
    "experiments",
    "targets",
    "intervention",
    "unknown_targets",
    "baseline",
    "selected",
)

Model = TypeVar("Model", bound=BaseModel)


class Design(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """The keywords of `simulate`, which describes them."""

    family: str | None = None
    variables: int = Field(10, ge=2, le=MAX_VARIABLES)
    model: ModelName = "linear"
    degree: float = Field(2, ge=0, le=100)
    confounders: int = Field(0, ge=0, le=MAX_VARIABLES)
    levels: int = Field(2, ge=2, le=100)
    tiles: PositiveInt = 1
    hidden: NonNegativeInt | list[str] = 0
    studies: int = Field(3, ge=1, le=MAX_STUDIES)
    rows: PositiveInt | Annotated[list[PositiveInt], Field(min_length=1, max_length=MAX_STUDIES)] = 1000
    unmeasured: float = Field(0.2, ge=0, lt=1)
    experiments: NonNegativeInt = 0
    targets: PositiveInt = 1
    intervention: Literal["hard", "soft", "activity"] = "hard"
    unknown_targets: bool = False
    baseline: bool | None = None
    selected: NonNegativeInt = 0
    selected_on: PositiveInt | Annotated[list[str], Field(min_length=1)] = 1
    changes: int = Field(0, ge=0, le=MAX_STUDIES)
    changed_edges: PositiveInt = 2
    seed: NonNegativeInt = 0

    @property
    def sizes(self) -> list[int]:
        """The rows of each study, or of each stretch of a stream."""
        return self.rows if isinstance(self.rows, list) else [self.rows] * self.parts

    @property
    def parts(self) -> int:
        if self.changes:
            return self.changes + 1
        return (
            len(self.rows) if isinstance(self.rows, list) and "studies" not in self.model_fields_set else self.studies
        )

    def check(self, *, given_network: bool) -> None:
        """Refuse settings that contradict each other, or that would have no effect."""
        if self.family and FAMILIES[self.family].published != given_network:
            raise InputError(
                f"The family {self.family!r} draws its own network. Leave out network."
                if given_network
                else f"The family {self.family!r} needs that network of bnlearn's. Give its .json file as network."
            )
        idle: list[tuple[bool, Iterable[str], str]] = [
            (given_network, RANDOM_ONLY, "with a given network"),
            (given_network and not self.family, ["confounders"], "with a given network"),
            (self.family is not None, ["model", "tiles", "changes"], "with a family"),
            (self.model != "discrete", ["levels"], "unless the model is discrete"),
            (self.changes > 0, STUDIES_ONLY, "on a stream with changes"),
            ("selected" not in self.model_fields_set, ["selected_on"], "without selected"),
            (self.changes == 0, ["changed_edges"], "without changes"),
            (
                "experiments" not in self.model_fields_set,
                ["targets", "intervention", "unknown_targets", "baseline"],
                "without experiments",
            ),
        ]
        for applies, names, when in idle:
            for name in names:
                if applies and name in self.model_fields_set:
                    raise InputError(f"{name} has no effect {when}. Leave it out.")
        if "degree" in self.model_fields_set and self.degree > self.variables - 1:
            raise InputError(
                f"degree is {self.degree:g}, but {self.variables} variables allow at most {self.variables - 1}. "
                "Lower it, or raise variables."
            )
        if len(self.sizes) != self.parts:
            parts = "stretches of the stream" if self.changes else "studies"
            raise InputError(f"rows has {len(self.sizes)} numbers for {self.parts} {parts}. Give one, or one for each.")
        if self.experiments > self.parts:
            raise InputError(f"experiments is {self.experiments}, but studies is {self.parts}. Raise studies.")
        if (
            self.selected + self.experiments + (self.with_baseline and self.experiments > 0) > self.parts
            and self.selected
        ):
            raise InputError(f"selected is {self.selected}, and no experiment or baseline is selected. Raise studies.")
        if self.unknown_targets and not self.with_baseline:
            raise InputError("Unknown targets can only be found against a baseline. Leave baseline on.")
        if self.with_baseline and self.experiments == self.parts:
            raise InputError(
                "The baseline must be a study without an intervention. Raise studies, or turn baseline off."
            )

    @property
    def with_baseline(self) -> bool:
        return (self.intervention != "hard" or self.unknown_targets) if self.baseline is None else self.baseline


def design_of(settings: Mapping[str, Any]) -> Design:
    """The settings, with their family's defaults for those not given."""
    asked = validated(Design, settings)
    if asked.family is None:
        return asked
    if (family := FAMILIES.get(asked.family)) is None:
        raise unknown("family", asked.family, FAMILIES)
    studies = asked.parts if "studies" in settings or isinstance(asked.rows, list) else family.studies
    defaults: dict[str, Any] = {"studies": studies, "rows": family.rows, "unmeasured": family.unmeasured}
    variables = asked.variables if "variables" in settings else family.variables
    if not family.published:
        defaults |= {"variables": variables, "degree": min(family.degree, variables - 1)}
    if not family.observational:
        defaults |= {"experiments": studies - 1, "targets": max(1, variables // VARIABLES_A_TARGET)}
    return validated(Design, defaults | dict(settings))


def validated(model: type[Model], values: Mapping[str, Any], place: str = "") -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        if first["type"] == "extra_forbidden":
            raise unknown("setting", name, model.model_fields, place) from error
        state = f"is {values[name]!r}. {first['msg']}" if name in values else "is missing. Add it"
        raise InputError(f"{place + ': ' if place else ''}{name} {state}.") from error
