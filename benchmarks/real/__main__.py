"""Accuracy, selection and calibration on real people, beside the best peers.

python -m benchmarks.real DATA PEERS_PYTHON [accuracy] [selection] [calibration]

The defaults were tuned on `cvd.csv` and the Korean study `extended`, with seeds below 100.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.measure import machine
from benchmarks.real import accuracy, calibration, selection
from benchmarks.real.tasks import tasks_in, with_predictors
from flows.pipeline import workers

FIRST_SEED = 100
PARTS = ("accuracy", "selection", "calibration")


def main(data: str, peers_python: str, *parts: str) -> None:
    if not (tasks := tasks_in(Path(data))):
        raise SystemExit(f"DATA={data} has no CSV files. docs/validation.md describes them.")
    print("Real people.", machine())
    cohorts = (task.cohort(FIRST_SEED) for task in tasks)
    real = max((with_predictors(c, c.people(c.eligible_rows)) for c in cohorts), key=len)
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


if __name__ == "__main__":
    main(*sys.argv[1:])
