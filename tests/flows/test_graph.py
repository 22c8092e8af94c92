"""The stages as Prefect sees them, and what makes one run again."""

import functools
import logging
import shutil
import time

import pytest
from prefect import get_client
from prefect.client.schemas.filters import TaskRunFilter
from prefect.runtime import flow_run

from flows import code
from flows.pipeline import study as graph
from flows.pipeline.run import started
from flows.pipeline.stages import Built
from flows.pipeline.tasks import Ref, stage, together
from flows.synthetic.cohorts import survey
from flows.workspace import Workspace
from ml.errors import InputError
from tests.support import FEW, ONE_MODEL, ROOT, eventually, in_flow, learned, study

SETTINGS = [*ONE_MODEL, FEW, "split.folds=2", "workers=1"]


def cohort_for(*more):
    return survey(study(*SETTINGS, *more), 1, 0.6, [2018])[0]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    home, cohort = tmp_path_factory.mktemp("graph"), cohort_for()

    def analyse():
        with started(Workspace.at(home), cohort.study) as run:
            graph.analyse(run, Ref(Built(None, None, cohort, None)))
        return flow_run.id

    return home, in_flow(analyse)


def test_prefect_has_the_edges_and_no_result(first):
    def finished():
        own = TaskRunFilter(flow_run_id={"any_": [first[1]]})
        with get_client(sync_client=True) as client:
            runs = {run.name: run for run in client.read_task_runs(task_run_filter=own)}
        return "collect" in runs and all(run.state.is_completed() for run in runs.values()) and runs

    runs = eventually(finished)
    names = {run.id: name for name, run in runs.items()}

    def before(name):
        return {names[edge.id] for edges in runs[name].task_inputs.values() for edge in edges}

    assert before("train recommended") == before("outer fold 1") == {"select"}
    assert before("refit") == before("explain recommended") == {"train recommended"}
    assert {"outer fold 1", "outer fold 2", "train age_sex"} <= before("cross-validate")
    assert all(run.state.data is None for run in runs.values())


def test_a_new_exposure_runs_only_its_own_stage(first, caplog):
    with caplog.at_level(logging.INFO, "knhanes"):
        learned(cohort_for("exposure={variable: waist, adjust: [[age, hemoglobin]]}"), first[0])
    assert [m for m in caplog.messages if m.endswith("started")] == ["associations: started"]
    assert "train recommended: unchanged, so reused" in caplog.messages


def test_stages_run_together_and_a_failure_stops_the_others(tmp_path):
    @stage("endless")
    def endless(run):
        list(run.pool(lambda *_: (tmp_path / "begun").touch() or time.sleep(600), None, {0: 0}))

    @stage("faulty")
    def faulty(run):
        eventually((tmp_path / "begun").exists)
        raise InputError("the cause")

    def both():
        with started(Workspace.at(tmp_path), study("workers=2")) as run, together(run) as submit:
            submit(endless)
            submit(faulty)

    with pytest.raises(InputError, match="the cause"):
        in_flow(both)
    assert '"stage": "faulty"' in next(tmp_path.glob("attempts/cvd/*")).read_text()


@pytest.mark.parametrize(
    "path, old, new, affected",
    [
        ("flows/report/factor_figures.py", "\n\ndef ", "\nCAPTION = 1\ndef ", set()),
        ("ml/training/combining.py", "# With few cases", "# With very few cases", set()),
        ("ml/training/combining.py", "RIDGE = 20", "RIDGE = 21", {"train"}),
        ("ml/explanation/summaries.py", "\n\ndef ", "\nNEW = 1\ndef ", {"explain"}),
        ("ml/people.py", "1 - share", "1.0 - share", {"select", "train", "explain", "describe"}),
    ],
)
def test_a_change_of_code_reaches_only_its_stages(path, old, new, affected, tmp_path, monkeypatch):
    def keys():
        monkeypatch.setattr(code, "parsed", functools.cache(code.parsed.__wrapped__))
        names = ("select", "train", "explain", "describe")
        return {(name, code.code_of.__wrapped__(f"ml.stages.{name}")) for name in names}

    for package in code.OURS:
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__py*"))
    monkeypatch.setattr(code, "PACKAGE", tmp_path / "flows")
    before, text = keys(), (tmp_path / path).read_text()
    assert old in text
    (tmp_path / path).write_text(text.replace(old, new, 1))
    assert {name for name, _ in keys() - before} == affected
