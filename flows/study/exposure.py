"""The settings of an exposure."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from flows.study.definitions import Code
from ml.settings import Names, Section, as_list

USUAL_GROUPS, MOST_GROUPS = 4, 10


def as_exposure(given: object) -> object:
    return {"variable": given} if given is None or isinstance(given, str) else given


def as_groups(given: object) -> object:
    is_count = isinstance(given, int) and 2 <= given <= MOST_GROUPS
    is_cuts = (
        isinstance(given, list)
        and 0 < len(given) < MOST_GROUPS
        and all(isinstance(cut, int | float) for cut in given)
        and given == sorted(set(given))
    )
    if not (given is None or is_count or is_cuts):
        raise ValueError(f"give a number from 2 to {MOST_GROUPS}, or a rising list of cut points")
    return given


def as_sets(given: object) -> object:
    """One list of names stands for the crude model and that adjustment."""
    names = as_list(given)
    if not isinstance(names, list) or any(isinstance(name, list) for name in names):
        return names
    return [[], names] if names else [[]]


class Exposure(Section):
    variable: str | None = Field(
        default=None, description="The variable whose odds ratios to give."
    )
    per: float = Field(default=1, gt=0, description="The unit of a measurement's odds ratio.")
    groups: Annotated[int | list[float] | None, BeforeValidator(as_groups)] = Field(
        default=None, description="A number of weighted quantiles, or cut points. Blank: 4."
    )
    within: str | None = Field(
        default=None, description="Gives each of its levels, such as each sex, its own quantiles."
    )
    reference: Code | None = Field(
        default=None, description="The group that others are compared with."
    )
    adjust: Annotated[list[Names], BeforeValidator(as_sets)] = Field(
        default=[[]], min_length=1, description="The variables that each model adjusts for."
    )
    subgroups: Names = Field(default=[], description="Variables to split the last model by.")
    describe: Names = Field(default=[], description="Further variables for Table 1.")

    @model_validator(mode="after")
    def has_a_variable(self) -> Self:
        if not self.variable and self.model_dump(exclude_defaults=True):
            raise ValueError("name the exposure under `variable`")
        if self.within and isinstance(self.groups, list):
            raise ValueError("`within` goes with a number of quantiles, and not with cut points")
        self.adjust = [list(dict.fromkeys(names)) for names in self.adjust]
        self.subgroups = list(dict.fromkeys(self.subgroups))
        return self

    @property
    def grouping(self) -> int | list[float]:
        return self.groups or USUAL_GROUPS

    @property
    def covariates(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.adjust for name in names))

    @property
    def modelled(self) -> list[str]:
        names = [self.variable, self.within, *self.covariates, *self.subgroups]
        return list(dict.fromkeys(filter(None, names)))

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(self.modelled + self.describe))
