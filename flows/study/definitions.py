"""How a study file defines variables and outcomes of its own."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ml.settings import Names, Section, as_list


def parse_years(given: object) -> list[int]:
    """Accepts 2020, "2007-2018", "2007-2009, 2012" and lists of those."""
    parts = given if isinstance(given, list | tuple) else [given]
    years: set[int] = set()
    for part in (piece for item in parts for piece in str(item).split(",")):
        span = re.fullmatch(r"\s*(20\d\d)\s*(?:[-–~]\s*(20\d\d)\s*)?", part)
        if not span or (span[2] and span[2] < span[1]):
            raise ValueError(f"{part.strip()!r} is not a year or a range such as 2007-2018")
        years.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return sorted(years)


def as_mapping(given: object) -> object:
    """A list of codes stands for themselves."""
    is_list = isinstance(given, list) and all(isinstance(code, int | float) for code in given)
    return {code: code for code in given} if is_list and isinstance(given, list) else given


def as_word(given: object) -> object:
    """YAML reads an unquoted yes or no as true or false."""
    return {True: "yes", False: "no"}[given] if isinstance(given, bool) else given


Years = Annotated[list[int], BeforeValidator(parse_years)]
# 999, or a text such as <0.03.
Code = Annotated[float | str, Field(union_mode="left_to_right"), BeforeValidator(as_word)]


class Variable(Section):
    """A raw column, or a formula over other variables."""

    column: str = ""
    formula: str = ""
    kind: Literal["binary", "ordinal", "continuous", "categorical"]
    label: str | None = None
    unit: str | None = None
    codes: Annotated[dict[Code, float], BeforeValidator(as_mapping)] = {}
    missing: Annotated[list[Code], BeforeValidator(as_list)] = []
    levels: dict[Code, Annotated[str, BeforeValidator(as_word)]] = {}
    reference: Code | None = None
    minimum: float | None = None
    maximum: float | None = None
    years: Years = []

    @model_validator(mode="after")
    def has_one_source(self) -> Self:
        if bool(self.column) == bool(self.formula):
            raise ValueError("a variable has either a column or a formula")
        is_recoded = any(code != value for code, value in self.codes.items())
        if self.formula and (is_recoded or self.missing or self.years):
            raise ValueError("a formula does its own recoding, without codes, missing or years")
        if self.formula and self.kind == "ordinal" and not self.codes:
            self.codes = {code: code for code in self.levels if isinstance(code, float)}
        return self

    @model_validator(mode="after")
    def codes_fit_the_kind(self) -> Self:
        if self.kind == "binary":
            self.codes = self.codes or {0.0: 0.0, 1.0: 1.0}
            if not set(self.codes.values()) <= {0, 1}:
                raise ValueError("a binary variable maps its codes to 0 and 1, as in {1: 1, 2: 0}")
        if self.kind == "ordinal" and not self.codes:
            listing = "levels: {1: Low, 2: High}" if self.formula else "codes: [1, 2, 3]"
            raise ValueError(f"an ordinal variable lists its codes, as in {listing}")
        if both := set(self.codes) & set(self.missing):
            code = str(min(both, key=str)).removesuffix(".0")
            raise ValueError(f"code {code} is under both codes and missing")
        if self.kind == "categorical" and self.codes:
            raise ValueError(
                "a categorical variable has no `codes`. Name each code, as in levels: {1: Seoul}, "
                "and give those that belong together the same name"
            )
        if self.formula and len(set(self.levels.values())) < len(self.levels):
            raise ValueError("give each of a formula's levels a name of its own")
        return self

    @property
    def meanings(self) -> dict[Code, float]:
        """The value of each listed code. Categories of one name take the first one's code."""
        if self.kind != "categorical":
            return self.codes
        first: dict[str, float] = {}
        return {
            code: first.setdefault(name, code)
            for code, name in self.levels.items()
            if isinstance(code, float) and code not in self.missing
        }

    @property
    def reference_code(self) -> float | None:
        """`reference` may be a level's code or its name."""
        named = (v for c, v in self.meanings.items() if self.reference in (c, self.levels.get(c)))
        return next(named, None) if self.reference is not None else None


class Correction(Section):
    """Another column, or further codes, for a variable in some years."""

    variable: str
    years: Years = []
    column: str | None = None
    codes: Annotated[dict[float, float], BeforeValidator(as_mapping)] = {}
    missing: Annotated[list[float], BeforeValidator(as_list)] = []


class Outcome(Section):
    name: str
    label: str | None = None
    any_of: Names = []
    formula: str = ""

    @model_validator(mode="after")
    def has_one_definition(self) -> Self:
        if bool(self.any_of) == bool(self.formula):
            raise ValueError("an outcome has either any_of or a formula")
        return self
