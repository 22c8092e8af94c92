"""AutoGluon and CatBoost on one split. They need pandas 2, so this runs in its own environment.

    python peers.py PEOPLE.parquet OUT.json

Both are fitted without the survey weights, which cost them accuracy.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from autogluon.tabular import TabularPredictor
from catboost import CatBoostClassifier

MEMBERS = {
    "GBM": [{}, {"extra_trees": True, "ag_args": {"name_suffix": "XT"}}],
    **{name: {} for name in ("CAT", "XGB", "RF", "XT", "LR")},
}


def autogluon(values: pd.DataFrame, outcome: pd.Series, folder: str) -> TabularPredictor:
    return TabularPredictor("outcome", eval_metric="roc_auc", path=folder, verbosity=0).fit(
        values.assign(outcome=outcome),
        hyperparameters=MEMBERS,
        num_cpus=1,
        num_gpus=0,
        num_bag_folds=5,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},  # and so without Ray
    )


def catboost(values: pd.DataFrame, outcome: pd.Series, folder: str) -> CatBoostClassifier:
    categories = list(values.select_dtypes("category"))
    model = CatBoostClassifier(thread_count=1, verbose=False, train_dir=folder)
    return model.fit(values, outcome, cat_features=categories)


def main(source: str, out: str) -> None:
    values = pd.read_parquet(source)
    outcome, is_test = values.pop("outcome"), values.pop("is_test")
    values = values.astype(dict.fromkeys(values.select_dtypes("object"), "category"))
    found = {}
    for name, fit in {"AutoGluon": autogluon, "CatBoost": catboost}.items():
        with tempfile.TemporaryDirectory() as folder:
            started = time.process_time()
            model = fit(values[~is_test], outcome[~is_test], folder)
            cpu = time.process_time() - started
            scores = pd.DataFrame(model.predict_proba(values[is_test]))[1]
        found[name] = {"cpu": cpu, "scores": scores.tolist()}
    Path(out).write_text(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
