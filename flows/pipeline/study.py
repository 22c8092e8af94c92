"""The study from files to report, as the graph of the paper's Figure 2. Call it within a flow."""

import logging
from pathlib import Path
from typing import Any

from flows.code import reached_from
from flows.pipeline import stages, workers
from flows.pipeline.cross_validation import repeated_folds
from flows.pipeline.inputs import Inputs
from flows.pipeline.reruns import with_paths
from flows.pipeline.run import Run, started
from flows.pipeline.stages import Built
from flows.pipeline.tasks import Ref, together
from flows.prepared.source import TableSource
from flows.report import folder, output
from flows.study.settings import Study
from flows.workspace import Workspace
from ml.fitted import RECOMMENDED

log = logging.getLogger("knhanes")


def analyse(run: Run, built: Ref[Built]) -> list[Any]:
    """Each stage starts once those that it is given have ended. Returns what is to be published."""
    cohort, previous = built.value.cohort, built.value.previous
    workers.single_threaded()
    run.connect()
    if cohort.study.models and cohort.study.effort == "exhaustive":
        stages.announce(run, built)
    with together(run) as submit:
        found = [submit(stages.associations, built)] if cohort.study.exposure.variable else []
        if not cohort.study.models:
            return [*found, submit(stages.describe, built, None)]
        selected = submit(stages.select, built)
        names = stages.learning(run, built.value).procedures
        trained = {name: submit(stages.train, built, selected, name) for name in names}
        found.append(submit(stages.describe, built, selected))
        folds = [submit(stages.outer_fold, built, selected, n) for n in repeated_folds(cohort)]
        explained = [submit(stages.explain, built, trained[name], name) for name in names]
        models = list(trained.values())
        others = [
            selected,
            submit(stages.evaluate, built, models),
            submit(stages.cross_validate, built, models, folds),
            submit(stages.refit, built, trained[RECOMMENDED]),
        ]
        if previous and previous.new_years(cohort):
            others.append(submit(stages.score_newcomers, built))
        return [submit(stages.collect, built, models, explained, others), *found]


def restore_report(run: Run, run_id: str) -> None:
    if not folder.is_current(run.workspace.report(run.study.name), run_id):
        with run.stage("report"):
            output.rewrite(run.workspace, run.study.name)


def complete(run: Run, inputs: Ref[Inputs]) -> str:
    """Runs what has changed, publishes it, and returns the summary."""
    if (state := run.workspace.state(run.study.name)).get("key") == inputs.value.key:
        log.info("Nothing has changed since run %s.", state["run_id"])
        restore_report(run, state["run_id"])
        summary = state["summary"]
    else:
        # The stages' code is read before it can change.
        reached_from(stages.__name__)
        built = stages.cohort(run, inputs)
        summary = stages.publish(run, built, analyse(run, built)).value
    return with_paths(summary, run.workspace, run.study.name)


def run_study(workspace: Workspace, study: Study, source: Path | TableSource) -> str:
    with started(workspace, study) as run:
        return complete(run, stages.ingest(run, source))
