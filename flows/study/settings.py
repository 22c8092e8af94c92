"""The settings of a study. Every default is that of `cvd`, apart from its predictors."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ml.settings import (
    Balancing,
    Effort,
    Evaluation,
    Fitting,
    Names,
    Recipe,
    Section,
    Selection,
    Variant,
    as_list,
)

# DuckDB names a database after its file, and cannot tell it from a schema of the same name.
TAKEN_NAMES = {"main", "temp", "system", "memory", "raw", "codebook", "staging", "intermediate"}
TAKEN_NAMES |= {"cohort", "results", "report"}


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


def usable_name(name: str) -> str:
    if not re.fullmatch(r"[^\W\d][\w-]{0,60}", name) or name.lower() in TAKEN_NAMES:
        raise ValueError(
            f"{name!r} cannot name a study. Start with a letter, use letters, digits, _ and -, "
            "and avoid the names of the warehouse's schemas"
        )
    return name


def model_names() -> list[str]:
    from ml.models import CLASSIFIERS  # slow to import, and not every command has a study

    return list(CLASSIFIERS)


def known_model(name: str) -> str:
    if name not in (names := model_names()):
        raise ValueError(f"{name!r} is not one of {', '.join(names)}")
    return name


Years = Annotated[list[int], BeforeValidator(parse_years)]
# 999, or a text such as <0.03.
Code = Annotated[float | str, Field(union_mode="left_to_right"), BeforeValidator(as_word)]
Model = Annotated[str, AfterValidator(known_model)]
Baseline = Literal["age_sex", "logistic", "framingham"]


class Variable(Section):
    """A raw column, as a predictor or a part of the outcome."""

    column: str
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
    def codes_fit_the_kind(self) -> Self:
        if self.kind == "binary":
            self.codes = self.codes or {0.0: 0.0, 1.0: 1.0}
            if not set(self.codes.values()) <= {0, 1}:
                raise ValueError("a binary variable maps its codes to 0 and 1, as in {1: 1, 2: 0}")
        if self.kind == "ordinal" and not self.codes:
            raise ValueError("an ordinal variable lists its codes, as in codes: [1, 2, 3]")
        if both := set(self.codes) & set(self.missing):
            code = str(min(both, key=str)).removesuffix(".0")
            raise ValueError(f"code {code} is under both codes and missing")
        if self.kind == "categorical" and self.codes:
            raise ValueError("a categorical variable names its codes, as in levels: {1: Seoul}")
        return self

    @property
    def meanings(self) -> dict[Code, float]:
        """The value of each listed code. A category's code stands for itself."""
        if self.kind != "categorical":
            return self.codes
        return {
            code: code
            for code in self.levels
            if isinstance(code, float) and code not in self.missing
        }

    @property
    def reference_code(self) -> float | None:
        """`reference` may be a level's code or its name."""
        named = (c for c in self.meanings if self.reference in (c, self.levels.get(c)))
        return next(map(float, named), None) if self.reference is not None else None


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
    any_of: Names = Field(min_length=1)


class Population(Section):
    min_age: float | None = 19
    max_age: float | None = None
    sex: Literal["all", "female", "male"] = "all"


class Split(Section):
    method: Literal["psu", "temporal", "rows"] = "psu"
    test_share: float = Field(default=0.2, gt=0, lt=1)
    test_from: int | None = None
    folds: int = Field(default=5, ge=2, le=20)


class Study(Section):
    name: Annotated[str, AfterValidator(usable_name)]
    years: Years = []
    outcome: str | Outcome = "cvd"
    predictors: Names = []
    add_predictors: Names = []
    drop_predictors: Names = []
    variables: dict[str, Variable] = {}
    corrections: list[Correction] = []
    # Filled in for a prepared table: each text column's categories, in the order of their codes.
    categories: dict[str, list[str]] = {}
    population: Population = Population()
    copies_per_row: int = Field(default=3, ge=1, le=100)
    split: Split = Split()
    selection: Selection = Selection()
    fitting: Fitting = Fitting()
    balancing: Balancing = Balancing()
    evaluation: Evaluation = Evaluation()
    models: Annotated[list[Model], BeforeValidator(as_list)] = Field(
        default_factory=model_names, min_length=1
    )
    variants: Annotated[list[Variant], BeforeValidator(as_list)] = Field(
        default=["selected_balanced", "selected", "balanced", "plain"], min_length=1
    )
    ensemble: bool = False
    baselines: Annotated[list[Baseline], BeforeValidator(as_list)] = [
        "logistic",
        "age_sex",
        "framingham",
    ]
    effort: Effort = "standard"
    seed: int = Field(default=2022, ge=0, lt=2**31)
    workers: int | None = Field(default=None, ge=1)
    dask_scheduler: str | None = None

    @model_validator(mode="after")
    def without_repeats(self) -> Self:
        self.models = list(dict.fromkeys(self.models))
        self.variants = list(dict.fromkeys(self.variants))
        self.baselines = list(dict.fromkeys(self.baselines))
        return self

    @property
    def candidates(self) -> list[str]:
        listed = dict.fromkeys(self.predictors + self.add_predictors)
        return [name for name in listed if name not in self.drop_predictors]

    def recipe(self, is_balanced: bool) -> Recipe:
        return Recipe(self.fitting, self.balancing if is_balanced else None, self.effort, self.seed)

    @property
    def is_by_row(self) -> bool:
        """Whether each copy counts as an independent person, as in the paper."""
        return self.split.method == "rows"

    @property
    def has_framingham(self) -> bool:
        """The score means something only for the bundled, cardiovascular outcomes."""
        return "framingham" in self.baselines and isinstance(self.outcome, str)

    @property
    def result_settings(self) -> str:
        """The settings that can change a result, as JSON."""
        return self.model_dump_json(exclude={"workers", "dask_scheduler"})

    @property
    def caveat(self) -> str | None:
        inflations = {
            "Copies count as independent people, which inflates cross-validated AUC and makes "
            "intervals and p-values too small.": self.is_by_row,
            "Boruta sees balanced, duplicated rows, which lets noise through.": (
                self.selection.on_balanced_rows
            ),
            "The threshold is chosen on the test set, which inflates the G-mean.": (
                self.evaluation.threshold_from == "test"
            ),
            "Probabilities are not recalibrated, so balancing inflates them.": (
                not self.evaluation.calibrate
            ),
        }
        found = [text for text, applies in inflations.items() if applies]
        return " ".join(["This run follows the paper's protocol.", *found]) if found else None
