"""One procedure's models, finished for scoring, and SHAP values of the test people."""

from dataclasses import replace

import polars as pl

from ml.explanation import stage
from ml.explanation.values import with_references
from ml.fitted import Model
from ml.models import CLASSIFIERS
from ml.parallel import Runner
from ml.people import People
from ml.records import Tables, record
from ml.settings import Budget
from ml.stages.given import Trained
from ml.storage.archive import to_bytes


def model_row(name: str, model: Model) -> dict[str, object]:
    return {
        "model": name,
        "threshold": model.threshold,
        "calibration_intercept": model.calibration[0],
        "calibration_slope": model.calibration[1],
        "base_value": model.base_value,
        "shap_error": model.shap_error,
        "arrays": to_bytes(model),
    }


def explain(
    name: str,
    trained: Trained,
    training: People,
    test: People | None,
    budget: Budget,
    seed: int,
    run: Runner,
) -> Tables:
    """The models learn the range of every variable of `training`. Without `test`, that is all."""
    ranges = training.ranges
    models = {key[0]: replace(m, training_range=ranges) for key, m in trained.models().items()}
    ready = with_references(models, training, budget, seed, run)
    tables = {"models": pl.DataFrame(map(model_row, ready, ready.values(), strict=True))}
    if test is None:
        return tables
    people = stage.sample(test, budget.explained, seed)
    tables["steps"] = record(
        f"explain {name}",
        people=len(people),
        background=budget.background,
        paths={key: sum(len(r.rows) for r in model.references) for key, model in ready.items()},
        error={key: model.shap_error for key, model in ready.items()},
    )
    return tables | stage.explain(ready, [key for key in ready if key in CLASSIFIERS], people, run)
