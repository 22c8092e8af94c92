"""The settings of a study. Every default is that of `cvd`, apart from its predictors."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from flows.project import seed
from flows.surveys import DEFAULT, surveys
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
FLOW_STEPS = {
    "in_files",
    "pooled",
    "duplicated",
    "in_scope",
    "eligible",
    "train",
    "test",
    "removed",
}
MOST_GROUPS = 10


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


def usable_label(label: str) -> str:
    if label in FLOW_STEPS or not label.strip():
        raise ValueError(f"{label!r} cannot label a requirement. Say it in a few words")
    return label


def as_conditions(given: object) -> object:
    if not isinstance(given, dict):
        raise ValueError(
            "give each condition a label, as in {Fasted for 8 hours: fasting_hours >= 8}"
        )
    return given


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


def model_names() -> list[str]:
    from ml.models import CLASSIFIERS  # slow to import, and not every command has a study

    return list(CLASSIFIERS)


def known_model(name: str) -> str:
    if name not in (names := model_names()):
        raise ValueError(f"{name!r} is not one of {', '.join(names)}")
    return name


def known_survey(name: str) -> str:
    if name.lower() not in surveys():
        raise ValueError(f"{name!r} is not one of {', '.join(surveys())}")
    return name.lower()


Years = Annotated[list[int], BeforeValidator(parse_years)]
# 999, or a text such as <0.03.
Code = Annotated[float | str, Field(union_mode="left_to_right"), BeforeValidator(as_word)]
Model = Annotated[str, AfterValidator(known_model)]
Baseline = Literal["age_sex", "logistic", "framingham"]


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


class Population(Section):
    min_age: float | None = Field(default=19, description="The youngest eligible age.")
    max_age: float | None = Field(default=None, description="The oldest eligible age.")
    sex: Literal["all", "female", "male"] = Field(default="all", description="Who is eligible.")
    require: Annotated[
        dict[Annotated[str, AfterValidator(usable_label)], str], BeforeValidator(as_conditions)
    ] = Field(default={}, description="Further conditions, each a label and a formula.")


USUAL_GROUPS = 4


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
    survey: Annotated[str, AfterValidator(known_survey)] = Field(
        default=DEFAULT, description="Whose files to read: knhanes or nhanes."
    )
    years: Years = Field(default=[], description="The survey years to use. Empty: all found.")
    outcome: str | Outcome = Field(
        default="cvd",
        description="cvd, cvd_ever, stroke, coronary, a yes/no variable, or your own.",
    )
    predictors: Names = Field(default=[], description="Replaces the study's predictors.")
    add_predictors: Names = Field(default=[], description="Further predictors.")
    drop_predictors: Names = Field(default=[], description="Predictors to leave out.")
    variables: dict[str, Variable] = Field(
        default={}, description="Your own, from columns or formulas."
    )
    allow_overlap: Names = Field(
        default=[], description="Variables to use although they enter the outcome's definition."
    )
    weight: str | None = Field(
        default=None, description="The weight's column. Blank: the one that the variables call for."
    )
    exposure: Annotated[Exposure, BeforeValidator(as_exposure)] = Field(
        default=Exposure(), description="One variable's association with the outcome."
    )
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
        description="The classifiers: mlp, svm, random_forest and lightgbm. Or none.",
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

    @model_validator(mode="after")
    def with_cycles_by_first_year(self) -> Self:
        first_year = surveys()[self.survey].survey_year
        dated: list[Study | Variable | Correction] = [self, *self.variables.values()]
        for part in [*dated, *self.corrections]:
            part.years[:] = sorted(set(map(first_year, part.years)))
        if self.split.test_from:
            self.split.test_from = first_year(self.split.test_from)
        return self

    @property
    def has_predictors(self) -> bool:
        """A study of an exposure alone has no use for them."""
        return bool(self.models) or not self.exposure.variable

    @property
    def candidates(self) -> list[str]:
        listed = dict.fromkeys(self.predictors + self.add_predictors if self.has_predictors else ())
        return [name for name in listed if name not in self.drop_predictors]

    def recipe(self, is_balanced: bool) -> Recipe:
        return Recipe(self.fitting, self.balancing if is_balanced else None, self.effort, self.seed)

    @property
    def is_by_row(self) -> bool:
        """Whether each copy counts as an independent person, as in the paper."""
        return bool(self.models) and self.split.method == "rows"

    @property
    def has_bundled_outcome(self) -> bool:
        return any(row["outcome"] == self.outcome for row in seed("outcomes"))

    @property
    def has_framingham(self) -> bool:
        """The score means something only for the bundled, cardiovascular outcomes."""
        return bool(self.models) and "framingham" in self.baselines and self.has_bundled_outcome

    @property
    def result_settings(self) -> str:
        """The settings that can change a result, as JSON."""
        return self.model_dump_json(exclude={"workers", "dask_scheduler"})

    @property
    def inflations(self) -> dict[str, bool]:
        """The paper's settings that inflate results, and whether each is on."""
        settings = {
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
        return {text: is_on and bool(self.models) for text, is_on in settings.items()}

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
