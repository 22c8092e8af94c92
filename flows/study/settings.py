"""The settings of a study. Every default is that of `cvd`, apart from its predictors."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from flows.project import seed
from flows.study.definitions import Correction, Outcome, Variable, Years
from flows.study.exposure import Exposure, as_exposure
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


Model = Annotated[str, AfterValidator(known_model)]
Baseline = Literal["age_sex", "logistic", "framingham"]


class Population(Section):
    min_age: float | None = Field(default=19, description="The youngest eligible age.")
    max_age: float | None = Field(default=None, description="The oldest eligible age.")
    sex: Literal["all", "female", "male"] = Field(default="all", description="Who is eligible.")
    require: Annotated[
        dict[Annotated[str, AfterValidator(usable_label)], str], BeforeValidator(as_conditions)
    ] = Field(default={}, description="Further conditions, each a label and a formula.")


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
