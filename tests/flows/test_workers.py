import itertools
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from distributed import LocalCluster

from flows.pipeline import cluster as dask
from flows.pipeline import forecast, workers
from flows.pipeline.cache import Cache, key_of
from flows.pipeline.dispatch import Dispatcher
from flows.pipeline.learning import Learning
from flows.synthetic.cohorts import survey
from ml.errors import InputError
from ml.models import CLASSIFIERS
from ml.procedure import Procedure
from ml.settings import Balancing, Recipe
from tests.support import FEW, QUICK, eventually, learned, planted, study

ENDLESS = """
import contextlib, os, pathlib, sys, time
from flows.pipeline import workers

def work(shared, item):
    os.write(1, b"working\\n")
    time.sleep(600)

pool = workers.Processes(2, pathlib.Path(sys.argv[1]))
with contextlib.suppress(KeyboardInterrupt):
    list(pool(work, None, dict.fromkeys(range(20))))
"""
NO_DASHBOARD = {"dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}


def test_one_process_two_and_a_dask_cluster_that_loses_a_worker_give_the_same_tables(tmp_path):
    settings = study(
        *QUICK, FEW, "variants=selected_balanced", "split.folds=2", "baselines=logistic"
    )
    cohort, _ = survey(settings, 1, 0.6, [2018])

    def tables(name, **changes):
        return learned(replace(cohort, study=settings.model_copy(update=changes)), tmp_path / name)

    with LocalCluster(n_workers=0, host="127.0.0.1", **NO_DASHBOARD) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--no-nanny", "--nthreads=1", "--host=127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0"]
        processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        finished = itertools.count(1)

        def retrieve(self, future):
            if next(finished) == 30:  # part-way through the fits
                processes[0].kill()
            return future.result()

        try:
            expected, spawned = tables("one", workers=1), tables("two", workers=2)
            cluster.wait_for_workers(2, timeout=90)
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(dask.Backend, "retrieve_result_callback", retrieve)
                remote = tables("dask", dask_scheduler=cluster.scheduler_address)
            assert processes[0].poll() == -9
        finally:
            for process in processes:
                process.kill()
    for name, rows in expected.items():
        assert spawned[name].equals(rows), name
        assert remote[name].equals(rows), name


def test_a_worker_of_another_version_and_a_cluster_without_workers_are_named(monkeypatch):
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", **NO_DASHBOARD
    ) as cluster:
        pool = dask.Cluster(cluster.scheduler_address)
        assert list(pool(np.add, 1, {0: 1})) == [(0, 2)]
        with (
            monkeypatch.context() as patch,
            pytest.raises(InputError, match="the same knhanes-cvd"),
        ):
            newer = dask.versions() | {"code": "newer"}
            patch.setattr(dask, "versions", lambda: newer)
            list(pool(np.add, 1, {0: 1}))
        monkeypatch.setattr(dask, "PATIENCE_SECONDS", 1)
        cluster.scale(0)
        eventually(lambda: not pool.client.nthreads())
        with pytest.raises(InputError, match="has no workers"):
            list(pool(np.add, 1, {0: 1}))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])
def test_worker_processes_end_with_their_run_in_the_middle_of_a_unit(tmp_path, ending):
    script = tmp_path / "run.py"
    script.write_text(ENDLESS)
    with subprocess.Popen(
        [sys.executable, script, tmp_path],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as run:
        assert [run.stdout.readline(), run.stdout.readline()] == ["working\n"] * 2
        run.send_signal(ending)
        # The pipes close only when the workers, which share them, have gone too.
        _, errors = run.communicate(timeout=60)
    assert "Traceback" not in errors


def test_a_killed_worker_process_is_reported_plainly(tmp_path):
    pool = workers.Processes(2, tmp_path)
    with pytest.raises(InputError, match="lack of memory"):
        list(pool(lambda *_: os.kill(os.getpid(), signal.SIGKILL), None, {0: 0}))
    pool.stop()


def test_an_exhaustive_search_resumes_where_it_was_stopped(tmp_path, monkeypatch):
    entry = CLASSIFIERS["lightgbm"]
    small = replace(entry, candidates=entry.candidates[:1], authors_grid=entry.authors_grid[:3])
    monkeypatch.setitem(CLASSIFIERS, "lightgbm", small)
    procedure = Procedure(["lightgbm"], Recipe(balancing=Balancing(), effort="exhaustive"), [])
    people, fits = planted(600), []

    def search(stop_after):
        def pool(work, shared, items):
            for i, item in items.items():
                if len(fits) == stop_after:
                    raise KeyboardInterrupt
                fits.append(item)
                yield i, work(shared, item)

        def compute(units):
            run = Dispatcher("train", pool, units)
            return {"tuning": procedure.fit(people, run).tuning_}

        return Cache(tmp_path).tables("train", "key", compute)

    with pytest.raises(KeyboardInterrupt):
        search(stop_after=12)
    resumed = search(stop_after=None)
    assert len(fits) == 4 * 5 + 5 + 1  # the grid, the winner's folds and the final fit: none twice
    assert resumed["tuning"].equals(procedure.fit(people).tuning_)
    assert not list(tmp_path.rglob("*.npy"))


def test_the_forecast_is_what_the_real_trials_and_fits_would_add_up_to(monkeypatch):
    """With a made-up clock, on which a unit costs its rows, or for the SVM their square."""
    settings = study("models=lightgbm,svm", "variants=plain,selected", "effort=exhaustive")
    cohort, _ = survey(settings, 1, 0.3, [2018])
    monkeypatch.setattr(forecast, "ROWS", 800)
    monkeypatch.setattr(forecast, "FEWEST", 1)

    def costs(label, work, shared, items):
        if isinstance(items, range):
            return [len(shared[0].terms.outcome)] * len(items)
        folds = shared[0] if isinstance(shared, tuple) else shared
        return [len(folds[n].rows.outcome) ** (1 + (name == "svm")) for name, _, n in items]

    spent = []

    def counting(label, work, shared, items):
        spent.extend(costs(label, work, shared, items))
        raise InterruptedError

    learning = Learning(cohort, lambda _, stage, *given: stage(*given, counting))
    kept = pl.DataFrame({"variable": ["age"], "is_kept": True, "dropped_by": "vif"})
    for stage in (learning.select, *[lambda: learning.train("selected", kept)] * 2):
        with pytest.raises(InterruptedError):
            stage()
    assert len(spent) == 1000 + 2 * 5 * (579 + 203)
    outer_folds = 5 * sum(spent[-5 * (579 + 203) :])  # each repeats the plain variant
    assert forecast.cpu_seconds(cohort, costs) == pytest.approx(sum(spent) + outer_folds, rel=0.15)


def test_the_forecast_fits_its_sample_however_rare_the_cases():
    outcome = np.arange(60_000) < 15
    rows = forecast.sample(outcome, np.random.default_rng(0))
    assert (outcome[rows].sum(), len(set(rows))) == (15, pytest.approx(4000, abs=20))


def test_the_cache_is_keyed_by_content_and_does_not_pile_up(tmp_path):
    people = planted(50)
    assert key_of(people) == key_of(planted(50)) != key_of(people.take(np.arange(49)))
    for key in "abcd":
        Cache(tmp_path).folder("stage", key, lambda folder: time.sleep(0.02))
    assert sorted(path.name for path in (tmp_path / "stage").iterdir()) == ["c", "d"]
