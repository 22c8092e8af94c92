import itertools
import subprocess
import sys
import time

import numpy as np
import pytest
from distributed import Client, LocalCluster

from benchmarks.surveys import survey
from flows.pipeline import forecast, workers
from flows.pipeline.cache import Cache, key_of
from flows.pipeline.learning import Learning
from flows.pipeline.study import learn
from ml.settings import Balancing
from ml.training import registry
from ml.training.stage import train
from tests.support import QUICK, planted, study


def learned(cohort, pool):
    return learn(
        Learning(cohort, lambda name, inputs, compute: compute(workers.Dispatcher(name, pool)))
    )


def test_threads_and_a_dask_cluster_that_loses_a_worker_give_the_same_tables():
    cohort, _ = survey(study(*QUICK, "variants=selected_balanced"), 1, 0.6, [2018])
    with workers.threads(1) as one, workers.threads(3) as three:
        expected, threaded = learned(cohort, one), learned(cohort, three)

    cluster = LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs={"dashboard": False}
    )
    command = [
        sys.executable,
        "-m",
        "distributed.cli.dask_worker",
        cluster.scheduler_address,
        "--no-nanny",
    ]
    command += [
        "--nthreads=1",
        "--host=127.0.0.1",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
    ]
    processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
    finished = itertools.count(1)
    try:
        with Client(cluster) as client:
            client.wait_for_workers(2, timeout=90)
        with workers.cluster(cluster.scheduler_address) as pool:

            def losing_a_worker(*arguments):
                for result in pool(*arguments):
                    if next(finished) == 30:  # part-way through the fits
                        processes[0].kill()
                    yield result

            remote = learned(cohort, losing_a_worker)
        assert processes[0].poll() == -9
    finally:
        for process in processes:
            process.kill()
        cluster.close()
    for name, rows in expected.items():
        assert threaded[name].equals(rows), name
        assert remote[name].equals(rows), name


def test_an_exhaustive_search_resumes_where_it_was_stopped(tmp_path, monkeypatch):
    family = registry.FAMILIES["lightgbm"]
    small = registry.Family(family.fit, family.candidates[:1], family.authors_grid[:3])
    monkeypatch.setitem(registry.FAMILIES, "lightgbm", small)
    people, fits = planted(600), []

    def search(stop_after):
        def pool(work, shared, items):
            for i, item in items.items():
                if len(fits) == stop_after:
                    raise KeyboardInterrupt
                fits.append(item)
                yield i, work(shared, item)

        def compute(units):
            return train(
                people,
                ["lightgbm"],
                Balancing(),
                "exhaustive",
                0,
                workers.Dispatcher("train", pool, units),
            )

        return Cache(tmp_path).tables("train", "key", compute)

    with pytest.raises(KeyboardInterrupt):
        search(stop_after=12)
    resumed = search(stop_after=None)
    assert len(fits) == 4 * 5 + 5 + 1  # the grid, the winner's folds and the final fit: none twice
    assert resumed["tuning"].equals(
        train(people, ["lightgbm"], Balancing(), "exhaustive", 0)["tuning"]
    )
    assert not list(tmp_path.rglob("*.npy"))


def test_the_forecast_counts_every_trial_and_fit(monkeypatch):
    cohort, _ = survey(study("models=lightgbm", "variants=plain"), 1, 0.07, [2018])
    monkeypatch.setattr(forecast, "timed", lambda *_: 1.0)
    assert forecast.cpu_seconds(cohort) == pytest.approx(1000 + 576 * 5 * 0.8, rel=0.15)


def test_the_cache_is_keyed_by_content_and_does_not_pile_up(tmp_path):
    people = planted(50)
    assert key_of(people) == key_of(planted(50)) != key_of(people.take(np.arange(49)))
    for key in "abcd":
        Cache(tmp_path).folder("stage", key, lambda folder: time.sleep(0.02))
    assert sorted(path.name for path in (tmp_path / "stage").iterdir()) == ["c", "d"]
