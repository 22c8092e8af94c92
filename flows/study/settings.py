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
    min_age: float | None = Field(default=19, description="The youngest eligible age.")
    max_age: float | None = Field(default=None, description="The oldest eligible age.")
    sex: Literal["all", "female", "male"] = Field(default="all", description="Who is eligible.")


class Split(Section):
    method: Literal["psu", "temporal", "rows"] = Field(
        default="psu", description="By whole PSUs, by years, or by duplicated rows as in the paper."
    )
    test_share: float = Field(default=0.2, gt=0, lt=1, description="The test set's share.")
    test_from: int | None = Field(default=None, description="A temporal split's first test year.")
    folds: int = Field(default=5, ge=2, le=20, description="Of the training people.")


class Study(Section):
    name: Annotated[str, AfterValidator(usable_name)] = Field(
        description="Names the warehouse and the report."
    )
    years: Years = Field(default=[], description="The survey years to use. Empty: all found.")
    outcome: str | Outcome = Field(
        default="cvd", description="cvd, cvd_ever, stroke, coronary, or your own."
    )
    predictors: Names = Field(default=[], description="Replaces the study's predictors.")
    add_predictors: Names = Field(default=[], description="Further predictors.")
    drop_predictors: Names = Field(default=[], description="Predictors to leave out.")
    variables: dict[str, Variable] = Field(default={}, description="Your own, from raw columns.")
    corrections: list[Correction] = Field(default=[], description="Changes to the codebook.")
    categories: dict[str, list[str]] = Field(
        default={},
        description="Filled in for a prepared table: each text column's categories, in order.",
    )
    population: Population = Field(default=Population(), description="Who is eligible.")
    copies_per_row: int = Field(
        default=3, ge=1, le=100, description="The duplicated cohort's size, per row in the files."
    )
    split: Split = Field(default=Split(), description="The test set and the folds.")
    selection: Selection = Field(default=Selection(), description="VIF and Boruta.")
    fitting: Fitting = Field(default=Fitting(), description="Weights and preparation.")
    balancing: Balancing = Field(default=Balancing(), description="For the balanced variants.")
    evaluation: Evaluation = Field(default=Evaluation(), description="Thresholds and intervals.")
    missing: Literal["impute", "complete_cases"] = Field(
        default="impute", description="How the odds ratios deal with missing values."
    )
    models: Annotated[list[Model], BeforeValidator(as_list)] = Field(
        default_factory=model_names,
        min_length=1,
        description="The classifiers: mlp, svm, random_forest and lightgbm.",
    )
    variants: Annotated[list[Variant], BeforeValidator(as_list)] = Field(
        default=["selected_balanced", "selected", "balanced", "plain"],
        min_length=1,
        description="With or without selection and balancing. The first is the main one.",
    )
    ensemble: bool = Field(default=False, description="Adds the classifiers' plain mean.")
    baselines: Annotated[list[Baseline], BeforeValidator(as_list)] = Field(
        default=["logistic", "age_sex", "framingham"], description="The models to compare with."
    )
    effort: Effort = Field(default="standard", description="How much work each stage may do.")
    seed: int = Field(default=2022, ge=0, lt=2**31, description="For the split and every fit.")
    workers: int | None = Field(default=None, ge=1, description="Blank: every core.")
    dask_scheduler: str | None = Field(
        default=None, description="A Dask cluster's address. People's rows are sent to it."
    )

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
    def inflations(self) -> dict[str, bool]:
        """The paper's settings that inflate results, and whether each is on."""
        return {
            "Copies count as independent people, which inflates the tuning folds' AUC and makes "
            "test intervals and Table 1's p-values too small.": self.is_by_row,
            "Boruta sees balanced, duplicated rows, which lets noise through.": (
                self.selection.on_balanced_rows
            ),
            "The threshold is chosen on the test set, which inflates the G-mean there.": (
                self.evaluation.threshold_from == "test"
            ),
            "Probabilities are not recalibrated, so balancing inflates them.": (
                not self.evaluation.calibrate
            ),
        }

    @property
    def protocol(self) -> str:
        are_on = self.inflations.values()
        return "paper" if all(are_on) else "modified" if any(are_on) else "default"

    @property
    def caveat(self) -> str | None:
        opening = ["This run follows the paper's protocol."] if self.protocol == "paper" else []
        return (
            " ".join(opening + [text for text, is_on in self.inflations.items() if is_on]) or None
        )
