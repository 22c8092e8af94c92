"""The settings of the learned stages, and what each level of effort means."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Effort = Literal["quick", "standard", "exhaustive"]
Variant = Literal["selected_balanced", "selected", "balanced", "plain"]

FRAMINGHAM_VARIABLES = (
    "age",
    "is_female",
    "total_cholesterol",
    "hdl_cholesterol",
    "systolic_pressure",
    "is_on_pressure_medicine",
    "is_current_smoker",
    "has_diabetes",
)


def as_list(given: object) -> object:
    if isinstance(given, str):
        return [part.strip() for part in given.split(",")]
    return [given] if isinstance(given, int | float) else given


Names = Annotated[list[str], BeforeValidator(as_list)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class Selection(Section):
    max_vif: float = Field(
        default=4, gt=1, description="The limit of the variance inflation factor."
    )
    alpha: float = Field(
        default=0.05, gt=0, lt=1, description="Boruta's level, over all variables."
    )
    always: Names = Field(
        default=[], description="Predictors that neither VIF nor Boruta may drop."
    )
    vif_drops: Literal["least_useful", "largest"] = Field(
        default="least_useful", description="Which of a collinear set goes."
    )
    learner: Literal["logistic", "boosted", "forest"] = Field(
        default="logistic", description="Boruta's model."
    )
    on_balanced_rows: bool = Field(
        default=False, description="Balance before Boruta, as the paper did."
    )


class Fitting(Section):
    survey_weights: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="How far fits follow the weights. Blank: as the data favour.",
    )
    reduce_skew: bool = Field(
        default=True, description="Pull in extremes, and make skewed measurements symmetric."
    )
    flag_missing: bool = Field(
        default=True, description="Let the models see that a value is missing."
    )


class Balancing(Section):
    target: Literal["two_to_one", "midpoint"] = Field(
        default="two_to_one", description="How far the larger class is undersampled before SMOTE."
    )
    keep_codes: bool = Field(default=True, description="SMOTE makes only values that people have.")


class Evaluation(Section):
    calibrate: bool = Field(default=True, description="Recalibrate probabilities out of fold.")
    threshold_from: Literal["folds", "test"] = Field(
        default="folds", description="Where the threshold is chosen. The paper used the test set."
    )
    replicates: int = Field(
        default=1000, ge=20, le=10_000, description="For the metrics' intervals."
    )
    cross_validate: bool = Field(
        default=True, description="Repeat the procedure, to test on everyone."
    )
    refit: bool = Field(default=True, description="Refit on halves, to give the factors intervals.")


@dataclass(frozen=True)
class Recipe:
    """What every learned stage needs to know."""

    fitting: Fitting = field(default_factory=Fitting)
    balancing: Balancing | None = None
    effort: Effort = "standard"
    seed: int = 0


@dataclass(frozen=True)
class Budget:
    """How much work each stage may do. None means no limit."""

    boruta_trials: int
    boruta_trees: int
    boruta_depth: int
    boruta_explained: int | None
    controls_per_case: int | None
    cases_to_compare: int | None  # held out, before the weaker candidates are dropped
    explained: int | None
    background: int
    pilots: int
    paths: tuple[int, ...]  # the first of these that is accurate enough
    refits: int


BUDGETS: dict[Effort, Budget] = {
    "quick": Budget(
        boruta_trials=24,
        boruta_trees=30,
        boruta_depth=5,
        boruta_explained=300,
        controls_per_case=4,
        cases_to_compare=300,
        explained=300,
        background=128,
        pilots=16,
        paths=(12,),
        refits=6,
    ),
    "standard": Budget(
        boruta_trials=96,
        boruta_trees=100,
        boruta_depth=6,
        boruta_explained=500,
        controls_per_case=8,
        cases_to_compare=300,
        explained=2048,
        background=2048,
        pilots=24,
        paths=(8, 12, 18, 27, 40, 60, 90, 135),
        refits=16,
    ),
    "exhaustive": Budget(
        boruta_trials=1000,
        boruta_trees=1000,
        boruta_depth=10,
        boruta_explained=None,
        controls_per_case=None,
        cases_to_compare=None,
        explained=None,
        background=4096,
        pilots=48,
        paths=(192,),
        refits=50,
    ),
}
