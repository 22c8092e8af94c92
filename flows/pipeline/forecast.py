"""A rough forecast of an exhaustive run, from a few fits on a small sample."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from flows.pipeline.cohort import Cohort
from ml.parallel import random_stream
from ml.preparation import Preparation
from ml.selection.stage import trials_for
from ml.selection.trial import hits
from ml.settings import BUDGETS
from ml.training.folds import make_fold
from ml.training.registry import FAMILIES

SAMPLE = 600  # people
POINTS = 3  # of each grid


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def cpu_seconds(cohort: Cohort) -> float:
    """Cost is taken to grow with the rows, and for the exact SVM with their square."""
    study, budget = cohort.study, BUDGETS["exhaustive"]
    everyone = cohort.training.only([v for v in study.candidates if v not in cohort.unavailable])
    rng = random_stream(study.seed, "forecast")
    sides = [
        rng.permutation(np.flatnonzero((everyone.outcome == k) & (everyone.copies > 0)))
        for k in (0, 1)
    ]
    sample = everyone.take(np.r_[sides[0][:SAMPLE], sides[1][: SAMPLE // 4]])
    sample = replace(
        sample, values=Preparation.fit(sample.values, sample.copies).filled(sample.values)
    )
    trials = trials_for(sample, study.selection, study.balancing, budget, study.seed)
    total = timed(hits, trials, 0) * budget.boruta_trials * len(everyone) / len(sample)

    small = make_fold(sample, 0, None, None, study.seed).rows
    sizes = [
        len(
            make_fold(
                everyone, 1, study.balancing if "balanced" in variant else None, None, study.seed
            ).rows.outcome
        )
        for variant in study.variants
    ]
    for name in study.models:
        family, power = FAMILIES[name], 2 if name == "svm" else 1
        points = [family.authors_grid[i] for i in rng.choice(len(family.authors_grid), POINTS)]
        fit = np.mean([timed(family.fit, point, small, 0) for point in points])
        growth = sum((size / len(small.outcome)) ** power for size in sizes)
        total += float(fit) * len(family.authors_grid) * study.split.folds * growth
    return total
