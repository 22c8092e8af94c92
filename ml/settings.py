"""The settings of the learned stages, and what each level of effort means."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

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


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class Selection(Section):
    max_vif: float = Field(default=4, gt=1)
    alpha: float = Field(default=0.05, gt=0, lt=1)
    learner: Literal["boosted", "forest"] = "boosted"
    on_balanced_rows: bool = False


class Balancing(Section):
    target: Literal["two_to_one", "midpoint"] = "two_to_one"
    keep_codes: bool = True


class Evaluation(Section):
    calibrate: bool = True
    threshold_from: Literal["folds", "test"] = "folds"
    replicates: int = Field(default=1000, ge=20, le=10_000)


@dataclass(frozen=True)
class Budget:
    """How much work each stage may do. None means no limit."""

    boruta_trials: int
    boruta_trees: int
    boruta_depth: int
    boruta_explained: int | None
    controls_per_case: int | None
    finalists: int | None
    explained: int | None
    background: int
    paths: int


BUDGETS: dict[Effort, Budget] = {
    "quick": Budget(
        boruta_trials=24,
        boruta_trees=30,
        boruta_depth=5,
        boruta_explained=300,
        controls_per_case=4,
        finalists=1,
        explained=300,
        background=128,
        paths=12,
    ),
    "standard": Budget(
        boruta_trials=160,
        boruta_trees=100,
        boruta_depth=6,
        boruta_explained=500,
        controls_per_case=8,
        finalists=2,
        explained=4352,
        background=2048,
        paths=40,
    ),
    "exhaustive": Budget(
        boruta_trials=1000,
        boruta_trees=1000,
        boruta_depth=10,
        boruta_explained=None,
        controls_per_case=None,
        finalists=None,
        explained=None,
        background=4096,
        paths=192,
    ),
}
