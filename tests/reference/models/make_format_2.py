"""Run once for a new model format, and never again: later versions must load what it wrote."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from ml.explanation.values import with_references
from ml.models import CLASSIFIERS
from ml.procedure import Procedure
from ml.settings import BUDGETS, Recipe
from ml.storage.archive import to_bytes
from tests.support import with_region

for name in ("random_forest", "lightgbm"):
    few = CLASSIFIERS[name].candidates[0] | {"n_estimators": 8}
    CLASSIFIERS[name] = replace(CLASSIFIERS[name], candidates=[few])

folder, people, new = Path(__file__).parent, with_region(1200), with_region(40, seed=9).values
models = Procedure([*CLASSIFIERS, "logistic"], Recipe(effort="quick")).fit(people).models_
models = with_references(models, people, BUDGETS["quick"], 0)
members = [replace(m.members[0], share=0.2) for name, m in models.items() if name != "recommended"]
model = replace(models["recommended"], members=members)
(folder / "format_2.skops").write_bytes(to_bytes(model))
rows = pl.DataFrame(new, people.variables, orient="row")
rows.with_columns(probability=model.probability(model.score(new))).write_csv(
    folder / "format_2.csv"
)
