"""Small inputs and shortcuts that several tests share. All data is synthetic."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from prefect import flow
from scipy.special import expit

from flows.ingest.store import Store
from flows.pipeline import study as graph
from flows.pipeline.run import started
from flows.pipeline.stages import Built
from flows.pipeline.tasks import Ref
from flows.study.loading import load_study, parse_overrides
from flows.surveys import surveys
from flows.warehouse import tables
from flows.warehouse.database import reading
from flows.workspace import Workspace
from ml.people import People
from ml.records import stack

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
QUICK = ["effort=quick", "evaluation.replicates=100", "split.folds=3"]
ONE_MODEL = [*QUICK, "models=lightgbm", "variants=selected_balanced"]
NO_REPEATS = ["evaluation.cross_validate=false", "evaluation.refit=false"]
TINY = [*ONE_MODEL, *NO_REPEATS]
BARE = [*TINY, "missing=complete_cases"]
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
FEW = "predictors=age,is_female,bmi,stress,has_hypertension,has_diabetes"


def study(*overrides, name="cvd"):
    return load_study(str(name), parse_overrides(overrides))


def study_from(settings):
    return load_study("cvd", settings)


def in_flow(work, *arguments):
    return flow(name="test")(lambda: work(*arguments))()


def run_study(workspace, settings, source):
    """The whole study in this process, which saves starting workers."""
    settings = settings.model_copy(update={"workers": settings.workers or 1})
    return in_flow(graph.run_study, workspace, settings, source)


def learned(cohort, folder):
    """The tables that the graph makes of a cohort."""

    def analyse():
        with started(Workspace.at(folder), cohort.study) as run:
            found = graph.analyse(run, Ref(Built(None, None, cohort, None)))
            return Ref(stack([future.result().value for future in found]))

    tables = in_flow(analyse).value
    return tables | {"models": tables["models"].drop("arrays")}  # an archive holds addresses


def run(workspace, source, *overrides, name="cvd"):
    return run_study(Workspace.at(workspace), study(*overrides, name=name), source)


def store_in(folder, survey="knhanes"):
    return Store.of(Workspace.at(folder / ".workspace"), surveys()[survey])


def as_options(overrides):
    return [part for override in overrides for part in ("--set", override)]


def knhanes(*arguments, cwd=None, **environment):
    command = [BIN / "knhanes", *map(str, arguments)]
    environment = ENVIRONMENT | environment
    return subprocess.run(command, capture_output=True, text=True, env=environment, cwd=cwd)


def eventually(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while True:
        asked = time.monotonic()
        if found := condition():
            return found
        assert asked < deadline, "timed out"
        time.sleep(0.2 + min(2, 5 * (time.monotonic() - asked)))  # a slow look is repeated less


def query(workspace, sql, name="cvd"):
    with reading(Path(workspace, f"{name}.duckdb")) as connection:
        return tables.read(connection, sql)


def planted(count=3000, seed=0, signal=1.0):
    """`strong`, `flag` and their product cause the outcome. The rest is noise."""
    rng = np.random.default_rng(seed)
    values = np.c_[
        rng.normal(size=count),
        rng.random(count) < 0.3,
        rng.normal(size=count),
        rng.integers(0, 5, count),
    ]
    margin = values[:, 0] + 1.2 * values[:, 1] + 0.4 * values[:, 0] * values[:, 1]
    outcome = (rng.random(count) < expit(-2.6 + signal * margin)).astype(np.int8)
    values[rng.random(count) < 0.05, 2] = np.nan
    copies, psu = rng.integers(1, 5, count), np.arange(count) // 15
    ids = np.array([f"p{i:06}" for i in range(count)], object)
    names = ("strong", "flag", "noise", "noisy_count")
    return People(names, values, ids, outcome, copies * 100.0, copies, psu % 5 + 1, psu)


def with_column(people, name, column):
    return replace(people, variables=(*people.variables, name), values=np.c_[people.values, column])


def with_outcome(people, margin, seed=0):
    draws = np.random.default_rng([seed, 1]).random(len(people))
    return replace(people, outcome=(draws < expit(margin)).astype(np.int8))


def with_region(count=3000, seed=0):
    """As `planted`, and the middle one of five unordered regions raises the risk."""
    people, rng = planted(count, seed), np.random.default_rng([seed, 2])
    region = rng.choice([10, 20, 30, 40, 50], count)
    margin = people.column("strong") + 1.2 * people.column("flag") + 1.5 * (region == 30) - 2.8
    people = with_column(people, "region", np.where(rng.random(count) < 0.03, np.nan, region))
    return replace(with_outcome(people, margin, seed), categorical=("region",))
