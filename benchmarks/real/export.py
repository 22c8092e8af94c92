"""An exported model beside the stored one, and how near its rows come to the training people."""

import json
from concurrent.futures import Executor

import numpy as np
from sklearn.metrics import pairwise_distances

from benchmarks.measure import show
from benchmarks.real.tasks import Task, with_predictors
from ml.explanation.values import of_probability, with_references
from ml.fitted import RECOMMENDED
from ml.procedure import Procedure
from ml.settings import BUDGETS
from ml.sharing import audit
from ml.sharing.numbers import from_numbers, to_numbers
from ml.sharing.stand_ins import without_people

EXPLAINED = 250


def line(task: Task, seed: int) -> list[str]:
    cohort, budget = task.cohort(seed), BUDGETS["standard"]
    training, test = (with_predictors(cohort, side) for side in (cohort.training, cohort.test))
    procedure = Procedure([*cohort.study.models, "logistic"], cohort.study.recipe(False))
    model = procedure.fit(training).models_[RECOMMENDED]
    stored = with_references({"": model}, training, budget, seed)[""]
    numbers = to_numbers(without_people(stored, training, budget, seed))
    exported = from_numbers(json.loads(json.dumps(numbers, default=np.ndarray.tolist)))
    first, second = (one.probability(one.score(test.values)) for one in (stored, exported))
    old, new = (of_probability(one, test.values[:EXPLAINED]).values for one in (stored, exported))
    people = model.preparation.transform(training.values)
    rows = np.vstack([reference.rows for reference in exported.references])
    gaps = [
        pairwise_distances(side, people).min(axis=1)
        for side in (rows, model.preparation.transform(test.values[:EXPLAINED]))
    ]
    return [
        task.name,
        audit.obstacle(stored, training) or "passes",
        f"{np.abs(first - second).max():.0e}",
        f"{np.corrcoef(old.ravel(), new.ravel())[0, 1]:.3f}",
        f"{np.mean(np.abs(old).argmax(axis=1) == np.abs(new).argmax(axis=1)):.0%}",
        " / ".join(f"{gap.min():.1f}, {np.median(gap):.1f}" for gap in gaps),
    ]


def report(pool: Executor, tasks: list[Task], seed: int) -> None:
    header = ["Task", "Audit", "Largest gap in probability", "Correlation of reasons"]
    header += ["Same first reason", "Least and median distance: background / test people"]
    show("Exported models", header, pool.map(line, tasks, [seed] * len(tasks)))
