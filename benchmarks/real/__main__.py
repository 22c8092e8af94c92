"""Accuracy, selection, calibration, intervals and SHAP on real people.

python -m benchmarks.real DATA PEERS_PYTHON [PART ...]

The defaults were tuned on `cvd.csv` and the Korean study `extended`, with seeds below 100.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.measure import machine
from benchmarks.real import (
    accuracy,
    against_r,
    calibration,
    coverage,
    export,
    exposure,
    odds,
    ranks,
    selection,
)
from benchmarks.real.tasks import tasks_in, with_predictors
from benchmarks.stages import Stages
from flows.pipeline import workers

FIRST_SEED = 100
FOR_EXACT_SHAP = 10_000  # people, at most: all of them are the reference's background
PARTS = (
    "accuracy",
    "selection",
    "calibration",
    "auc",
    "odds",
    "exposure",
    "ranks",
    "export",
    "shap",
    "r",
)


def main(data: str, peers_python: str, *parts: str) -> None:
    if not (tasks := tasks_in(Path(data))):
        raise SystemExit(f"DATA={data} has no CSV files. docs/validation.md describes them.")
    print("Real people.", machine())
    first = tasks[0].cohort(FIRST_SEED)
    real = with_predictors(first, first.people(first.eligible_rows))
    # Each job has one core to itself, and its CPU time is that of its own process.
    with ProcessPoolExecutor(
        workers.cores(), get_context("spawn"), workers.single_threaded
    ) as pool:
        if "accuracy" in (parts or PARTS):
            accuracy.report(pool, Path(peers_python), tasks, FIRST_SEED)
        if "selection" in (parts or PARTS):
            selection.report(pool, real, range(FIRST_SEED, FIRST_SEED + 20))
        if "calibration" in (parts or PARTS):
            calibration.report(pool, real, range(FIRST_SEED, FIRST_SEED + 20))
        if "auc" in (parts or PARTS):
            coverage.report_auc(pool, real, range(FIRST_SEED, FIRST_SEED + 150))
            coverage.report_noise(pool, real, range(FIRST_SEED, FIRST_SEED + 100))
        if "odds" in (parts or PARTS):
            odds.report(pool, real, range(FIRST_SEED, FIRST_SEED + 160))
        if "exposure" in (parts or PARTS):
            exposure.report(pool, real, range(FIRST_SEED, FIRST_SEED + 400))
        if "ranks" in (parts or PARTS):
            ranks.report_halves(pool, real, first.strata, FIRST_SEED)
            ranks.report(pool, real, range(FIRST_SEED, FIRST_SEED + 50))
        if "export" in (parts or PARTS):
            chosen = [task for task in tasks if task.study or task.path.stem.startswith("cvd")]
            export.report(pool, chosen, FIRST_SEED)
    if "shap" in (parts or PARTS):
        workers.single_threaded()
        task, cohort = next(
            (t, c) for t in tasks if len((c := t.cohort(FIRST_SEED)).eligible_rows) < FOR_EXACT_SHAP
        )
        Stages(cohort).report(f"Against stock libraries, on {task.name}", with_intervals=False)
    if "r" in (parts or PARTS):
        against_r.report(tasks[0].path)


if __name__ == "__main__":
    main(*sys.argv[1:])
