"""The recommended model's test AUC and CPU time, beside AutoGluon's and CatBoost's."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import show, timed
from benchmarks.real.tasks import Task, with_predictors
from ml import roc
from ml.people import People
from ml.procedure import Procedure

PEERS = ("AutoGluon", "CatBoost")
SPLITS = {20_000: 2, 2000: 5, 0: 20}  # by the least number of people
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


def as_frame(people: People, is_test: bool) -> pl.DataFrame:
    values = pl.DataFrame(people.values, people.variables, orient="row").fill_nan(None)
    return values.with_columns(
        pl.col(people.categorical).cast(pl.String).fill_null("missing"),
        outcome=people.outcome,
        is_test=is_test,
    )


def peers(python: Path, training: People, test: People) -> dict[str, dict]:
    with tempfile.TemporaryDirectory() as folder:
        rows, out = Path(folder, "people.parquet"), Path(folder, "found.json")
        pl.concat([as_frame(training, False), as_frame(test, True)]).write_parquet(rows)
        command = [python, "-I", Path(__file__).with_name("peers.py"), rows, out]
        done = subprocess.run(command, env=os.environ | ONE_THREAD, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr)
        return json.loads(out.read_text())


def one_split(python: Path, task: Task, seed: int) -> dict[str, object]:
    cohort = task.cohort(seed)
    training, test = (with_predictors(cohort, side) for side in (cohort.training, cohort.test))
    procedure = Procedure([*cohort.study.models, "logistic"], cohort.study.recipe(False))
    cost, _ = timed(procedure.fit, training)
    found = peers(python, training, test)
    found["ours"] = {"cpu": cost.cpu, "scores": procedure.predict_proba(test)[:, 1]}
    return (
        {"task": task.name, "people": len(training) + len(test)}
        | {way: roc.auc(np.array(result["scores"]), test) for way, result in found.items()}
        | {f"{way} cpu": result["cpu"] for way, result in found.items()}
    )


def lines(splits: pl.DataFrame) -> Iterator[list[str]]:
    def gap(rows: pl.DataFrame, peer: str) -> str:
        gaps = (rows["ours"] - rows[peer]).to_numpy()
        return f"{gaps.mean():+.4f} ({gaps.min():+.4f} to {gaps.max():+.4f})"

    for rows in splits.partition_by("task"):
        mean = rows.mean().row(0, named=True)
        yield [
            rows["task"][0],
            f"{rows['people'][0]:,}",
            str(len(rows)),
            f"{mean['ours']:.4f}",
            *(gap(rows, peer) for peer in PEERS),
            " / ".join(f"{mean[f'{way} cpu']:.0f}" for way in ("ours", *PEERS)),
        ]
    tasks = splits.group_by("task").mean()
    yield [
        "Mean of the tasks",
        "",
        "",
        f"{tasks['ours'].mean():.4f}",
        *(gap(tasks, p) for p in PEERS),
        "",
    ]


def report(pool: Executor, python: Path, tasks: list[Task], first_seed: int) -> None:
    """A small table's test set is noisy and cheap, so it gets more splits."""
    sizes = {task: len(task.cohort(0).eligible_rows) for task in tasks}
    jobs = [
        pool.submit(one_split, python, task, first_seed + k)
        for task in sorted(tasks, key=sizes.get, reverse=True)
        for k in range(next(count for least, count in SPLITS.items() if sizes[task] >= least))
    ]
    header = ["Task", "People", "Splits", "Our AUC", *(f"Less {peer}'s" for peer in PEERS)]
    show(
        "Weighted test AUC: mean (range)",
        [*header, f"CPU s: ours / {' / '.join(PEERS)}"],
        lines(pl.DataFrame([job.result() for job in jobs])),
    )
