"""Every model on the test set."""

from ml.evaluation import stage
from ml.evaluation.predictions import Predictions
from ml.fitted import Key
from ml.parallel import Runner
from ml.records import Tables, record
from ml.stages.given import Tested, Trained


def evaluate(trained: Trained, test: Tested, in_subgroups: list[Key], _: Runner) -> Tables:
    people, replicates = test.people, test.replicates()
    found = {key: Predictions.of(model, people) for key, model in trained.models().items()}
    steps = record(
        "evaluate",
        replicates=test.count,
        as_percentiles=replicates.as_percentiles,
        degrees=replicates.degrees(people),
        threshold_from="folds" if trained.threshold_from is None else "test",
    )
    tables = stage.evaluate(
        found, people, test.groups, replicates, in_subgroups, test.with_framingham
    )
    return tables | {"steps": steps}
