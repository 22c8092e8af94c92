"""Run from a checkout of version 0.2.0, with this folder as its argument. All data is synthetic."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from ml.scorers.model import from_bytes, to_bytes
from ml.training.registry import FAMILIES, Family
from ml.training.stage import train

from ml.explanation.stage import with_references
from ml.settings import BUDGETS, Balancing
from tests.support import planted

CHANGED = {
    "forest_without_splits": ("random_forest", {"rows_per_tree": 0.03, "trees": 30}),
    "random_forest": ("random_forest", {"trees": 8}),
    "lightgbm": ("lightgbm", {"num_iterations": 20}),
    "svm": ("svm", {"centers": 30}),
}
AUTHORS = {
    "sigmoid_svm": ("svm", {"C": 0.1, "kernel": "sigmoid", "gamma": 0.1}),
    "deep_forest": ("random_forest", {"n_estimators": 2, "max_depth": 12}),
}
points = {name: (m, FAMILIES[m].candidates[0] | more) for name, (m, more) in CHANGED.items()}
for name, (model, point) in (points | AUTHORS).items():
    FAMILIES[name] = Family(FAMILIES[model].fit, [point])

folder, people, new = Path(sys.argv[1]), planted(500), planted(40, seed=9).values
models = {}
for names in (["mlp", "random_forest"], [*CHANGED, *AUTHORS, "logistic"]):
    rows = train(people, names, Balancing(), "quick", 0, ensemble="mlp" in names)["models"]
    found = {name: from_bytes(data) for name, data in rows["model", "arrays"].iter_rows()}
    models |= with_references(found, people, replace(BUDGETS["quick"], background=64), 0)
for name, model in models.items():
    (folder / f"{name}.npz").write_bytes(to_bytes(model))
expected = {name: model.probability(model.score(new)) for name, model in models.items()}
pl.DataFrame(dict(zip(people.variables, np.transpose(new), strict=True)) | expected).write_csv(
    folder / "format_1.csv"
)
